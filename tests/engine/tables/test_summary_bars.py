import numpy as np
import pytest

from engine.tables.summary import summary_of
from tests.invented import table_of


@pytest.mark.parametrize("count", [15, 16, 20, 28, 100])
def test_evenly_spread_whole_numbers_show_no_spike(count):
    assert set(summary_of(table_of(units=np.arange(1.0, count + 1))["units"]).spark) == {1}
