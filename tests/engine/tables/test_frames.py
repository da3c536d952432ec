import datetime

import numpy as np
import pandas as pd
import pytest

from engine.core.errors import InputError
from engine.tables.table import Table


@pytest.mark.parametrize(
    ("values", "kind", "meant"),
    [
        ([1, 2], "number", ["1", "2"]),
        (pd.array([1, None], "Int64"), "number", ["1", ""]),
        (pd.array([1.5, None], object), "number", ["1.5", ""]),
        ([None, None], "number", ["", ""]),
        (pd.to_timedelta(["1min", None]), "number", ["60", ""]),
        ([True, False], "category", ["True", "False"]),
        ([True, None], "category", ["True", ""]),
        (pd.Categorical([10, None, 2], [2, 5, 10]), "category", ["10", "", "2"]),
        (pd.Categorical([None, None]), "category", ["", ""]),
        (["NA", "", None, "7"], "category", ["NA", "", "", "7"]),
        (["a", 1], "category", ["a", "1"]),
        (list("abcdefghij"), "text", list("abcdefghij")),
        (pd.to_datetime(["2024-03-25 01:00+01:00", None]), "date", ["2024-03-25", ""]),
        ([datetime.date(2024, 3, 25), None], "date", ["2024-03-25", ""]),
    ],
)
def test_kinds_follow_dtypes(shown, values, kind, meant):
    table = Table.from_frame(pd.DataFrame({"x": values}))
    assert (table["x"].kind, shown(table["x"]), table.notes) == (kind, meant, ())


def test_infinities_become_gaps_and_the_frame_is_not_shared(shown):
    frame = pd.DataFrame({"x": [1.0, np.inf], "y": [1.0, 2.0]})
    table = Table.from_frame(frame)
    frame.iloc[0] = 9.0
    assert shown(table["x"]) + shown(table["y"]) == ["1", "", "1", "2"]
    assert [(note.code, note.columns) for note in table.notes] == [("infinite_cells", ("x",))]
    assert frame["x"][1] == np.inf


def test_names_become_distinct_strings():
    assert Table.from_frame(pd.DataFrame([[1, 2, 3]], columns=[0, "0", ""])).names == ("0", "0 (2)", "Column 3")


@pytest.mark.parametrize("frame", [[[1]], pd.DataFrame(), pd.DataFrame({"x": []})])
def test_refusals(frame):
    with pytest.raises(InputError, match="DataFrame"):
        Table.from_frame(frame)
