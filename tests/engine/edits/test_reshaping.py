import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.conditions import Condition
from engine.edits.formulas.formula import AddFormula, ReplaceByFormula
from engine.edits.history import History, replay
from engine.edits.ordering import OrderLabels
from engine.edits.repeating import repeat_steps
from engine.edits.reshaping import ToLong, ToWide
from engine.edits.rows import FilterRows
from engine.edits.step import perform
from engine.storage.project import Project
from tests.invented import cells_of, mixed_frame, table_of

WIDE = pd.DataFrame({"id": ["b", "a", None], "week 2": [1.0, np.nan, 3.0], "start": [4.0, 5.0, 6.0]})


def after(table, *steps):
    return replay(steps, table, engine.Work())


def test_long_is_what_pandas_melts():
    long = engine.to_long(engine.Table.from_frame(WIDE), keep=["id"])
    expected = WIDE.melt("id", var_name="name")
    assert long.names == ("id", "name", "value") and long["name"].levels == ("week 2", "start")
    assert cells_of(long) == cells_of(engine.Table.from_frame(expected))


def test_wide_undoes_long():
    table = engine.Table.from_frame(WIDE)
    for drop_gaps in (False, True):
        back = after(table, ToLong(("id",), drop_gaps=drop_gaps), ToWide(("id",), "name", ("value",)))
        assert back.names == table.names and back.kinds == table.kinds
        assert sorted(zip(*cells_of(back).values(), strict=True)) == sorted(zip(*cells_of(table).values(), strict=True))


def test_rows_that_share_a_cell_are_refused_or_summarised():
    frame = mixed_frame()
    table = engine.Table.from_frame(frame)
    with pytest.raises(engine.InputError, match="would share a cell"):
        perform(ToWide(("ended",), "outcome", ("dose",)), table)
    wide, note = perform(ToWide(("ended",), "outcome", ("dose", "weight"), "median"), table)
    expected = frame.pivot_table(["dose", "weight"], "ended", "outcome", "median").loc[frame.ended.unique()]
    assert wide.names[1:] == tuple(map(" ".join, expected.columns)) and "“level”" in note.text
    np.testing.assert_allclose(wide.frame.iloc[:, 1:], expected)


def test_a_scale_keeps_its_order_both_ways():
    scale = ("poor", "middling", "grand")
    table = table_of(id=[1, 2, 3], q1=["grand", "poor", "middling"], q2=["grand", None, "poor"])
    long = after(table, OrderLabels("q1", scale), ToLong(("id",)))
    assert long["value"].levels == long["value"].style.scale == scale
    assert after(long, ToWide(("id",), "name", ("value",)))["q2"].levels == ("poor", "grand")


def test_columns_that_do_not_belong_together_are_warned_of(read):
    long = engine.to_long(read("name,a,b\nx,1.50,up\ny,2,down\n"), "name")
    assert cells_of(long, "value") == ["1.50", "2", "up", "down"] and long.names[1] == "name_2"
    assert long.notes[0].warning and "differ in kind" in long.notes[0].text
    assert "units differ" in engine.to_long(read("a,b\n1 kg,2 cm\n3 kg,4 cm\n")).notes[0].text
    assert engine.to_long(read("id,a,b\nx,,1.5\ny,,2\n"), "id")["value"].kind == "number"


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (ToLong(tuple(WIDE)), "none is left"),
        (ToLong(("id",), "ID"), "already a column"),
        (ToLong(("id",), "x", "x"), "already a column"),
        (ToWide(("start",), "id", ()), "Tick the column"),
        (ToWide((), "start", ("id",), "mean"), "has no mean"),
    ],
)
def test_what_cannot_be_reshaped_is_refused(step, reason):
    with pytest.raises(engine.InputError, match=reason):
        perform(step, engine.Table.from_frame(WIDE))


def test_the_steps_are_stored_and_take_in_a_newer_files_columns(read, tmp_path):
    history = History(read("id,jan,feb\nx,1,2\ny,3,4\nz,5,6\n"))
    for step in (
        FilterRows((Condition("id", "one_of", values=("x", "y")),)),
        ToLong(("id",), "month", "sales"),
        ReplaceByFormula("sales", "sales * 10"),
        AddFormula("rise", "sales - PREVIOUS(sales, month, id)"),
        ToWide(("id",), "month", ("rise",), "sum"),
    ):
        history.add(*perform(step, history.table))
    engine.save_project(Project((history.track(),)), tmp_path / "a.fsproject")
    (track,) = engine.load_project(tmp_path / "a.fsproject").tracks
    assert track.steps == tuple(history.steps) and cells_of(track.table) == cells_of(history.table)
    newer = repeat_steps(track.steps, read("id,jan,feb,mar\nx,1,2,4\ny,3,4,1\n"))[0].table
    assert cells_of(newer) == {"id": ["x", "y"], "jan": ["", ""], "feb": ["10", "10"], "mar": ["20", "-30"]}
