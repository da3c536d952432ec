import pytest

from desktop.plots.ticks import ticks
from engine.core.charts import Axis

NUMBER, WHOLE, DATE, LOG = Axis(), Axis(kind="whole"), Axis(kind="date"), Axis(log=True)


@pytest.mark.parametrize(
    ("axis", "low", "high", "expected"),
    [
        (NUMBER, -0.001, 0.001, "-0.0010|-0.0005|0.0000|0.0005|0.0010"),
        (NUMBER, 0, 3e6, "0|1,000,000|2,000,000|3,000,000"),
        (NUMBER, 0, 3e20, "0|1e+20|2e+20|3e+20"),
        (WHOLE, -0.1, 1.2, "0|1"),
        (WHOLE, 2006.9, 2009.1, "2007|2008|2009"),
        (LOG, 0.01, 100, "0.01|0.1|1|10|100"),
        (LOG, 1, 10, "1|2|5|10"),
        (DATE, 0, 7200 * 3, "1970-01-01 00:00|1970-01-01 02:00|1970-01-01 04:00|1970-01-01 06:00"),
        (DATE, 1.7e9, 1.71e9, "Dec 2023|Jan 2024|Feb 2024|Mar 2024"),
        (DATE, -2e9, 0, "1920|1940|1960"),
        (DATE, -1e15, 1e15, "5000"),
    ],
)
def test_ticks_are_round_and_plain(axis, low, high, expected):
    assert "|".join(text for _, text in ticks(axis, low, high, 4)) == expected
