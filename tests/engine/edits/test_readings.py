from itertools import pairwise

import pytest

from engine.edits import history
from tests.invented import table_of


@pytest.mark.parametrize(("room", "in_reach"), [(100, 3), (2, 2), (0, 1)])
def test_undo_reaches_as_many_readings_as_fit_and_always_the_last(monkeypatch, room, in_reach):
    readings = [history.History(table_of(dose=[1.0, 2.0, 3.0])) for _ in range(4)]
    monkeypatch.setattr(history, "MOST_SPARE_BYTES", room * readings[0].source["dose"].nbytes)
    for old, new in pairwise(readings):
        new.take_place_of(old)
    reached = [readings[-1]]
    while earlier := reached[-1].reading_to_undo:
        reached.append(earlier)
    assert reached == readings[::-1][: in_reach + 1]
