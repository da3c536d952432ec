import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.columns import ChangeKind, RemoveColumns, RenameColumn
from engine.edits.combining import AppendTable, JoinTable
from engine.edits.conditions import Condition, find
from engine.edits.forms import Form
from engine.edits.grouping import STATISTICS, Summarise
from engine.edits.picked import EditCell, KeepSelection, LabelSelection
from engine.edits.preview import preview
from engine.edits.recoding import BinNumbers, FillGaps, MergeCategories
from engine.edits.registry import EDITS
from engine.edits.rows import DropGaps, FilterRows, RemoveDuplicates, SampleRows
from engine.edits.step import perform
from tests.invented import cells_of, mixed_frame, table_of

FRAME = mixed_frame()
TABLE = engine.Table.from_frame(FRAME)


def after(table, *steps):
    for step in steps:
        table = perform(step, table)[0]
    return table


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (Condition("weight", "over", "70"), FRAME.weight > 70),
        (Condition("weight", "at_most", "70"), FRAME.weight <= 70),
        (Condition("weight", "gap"), FRAME.weight.isna()),
        (Condition("ward", "is_not", "<east>"), FRAME.ward != "<east>"),
        (Condition("ward", "contains", "TH"), FRAME.ward.isin(["north", "south"])),
        (Condition("seen", "under", "2024-06-01"), FRAME.seen < "2024-06-01"),
        (Condition("ward", "one_of", values=("north", "")), (FRAME.ward == "north") | FRAME.ward.isna()),
        (Condition("ward", "none_of", values=("north", "south")), ~FRAME.ward.isin(["north", "south"])),
        (Condition("days", "one_of", values=("3", str(FRAME.days[0]))), FRAME.days.isin([3, FRAME.days[0]])),
        (Condition("weight", "top", "10"), FRAME.weight.rank(method="min", ascending=False) <= 10),
        (Condition("seen", "bottom", "30"), FRAME.seen.rank(method="min") <= 30),
        (Condition("weight", "top", "1,000"), FRAME.weight.notna()),
        (Condition("ward", "top", "1"), FRAME.ward == FRAME.ward.mode()[0]),
    ],
)
def test_a_filter_keeps_the_rows_that_pandas_does(condition, expected):
    for keep in (True, False):
        table, note = perform(FilterRows((condition,), keep), TABLE)
        assert table["dose"].data.tolist() == FRAME.dose[expected == keep].tolist()
        assert note.params["rows"] == (expected != keep).sum()


def test_conditions_combine_and_lost_gaps_are_counted():
    both = (Condition("weight", "over", "70"), Condition("ward", "is", "north"))
    assert len(after(TABLE, FilterRows(both))) == ((FRAME.weight > 70) & (FRAME.ward == "north")).sum()
    assert len(after(TABLE, FilterRows(both, True, False))) == ((FRAME.weight > 70) | (FRAME.ward == "north")).sum()
    assert f"{FRAME.weight.isna().sum()} of those removed had a gap" in perform(FilterRows(both[:1]), TABLE)[1].text


def test_the_top_is_of_the_rows_that_meet_the_other_conditions():
    table = after(TABLE, FilterRows((Condition("dose", "top", "3"), Condition("outcome", "is", "low"))))
    assert sorted(table["dose"].data) == sorted(FRAME.dose[FRAME.outcome == "low"].nlargest(3))
    for unclear in (Condition("dose", "top", "0"), Condition("dose", "top", "1.5"), Condition("ward", "one_of")):
        with pytest.raises(engine.InputError, match=r"how many|Give the values"):
            unclear.rows(TABLE)


def test_a_day_holds_all_its_moments(read):
    table = read("at,n\n2024-01-30 23:00,1\n2024-01-31 09:30,2\n2024-02-01 00:00,3\n")
    assert Condition("at", "at_most", "2024-01-31").rows(table).tolist() == [True, True, False]


def test_gaps_duplicates_and_samples():
    assert len(after(TABLE, DropGaps(("weight", "ward")))) == len(FRAME.dropna())
    unique = after(TABLE, RemoveDuplicates(("ward", "outcome")))
    assert unique["dose"].data.tolist() == FRAME.drop_duplicates(["ward", "outcome"]).dose.tolist()
    one, same, other = (after(TABLE, SampleRows(30, seed))["dose"].data.tolist() for seed in (1, 1, 2))
    assert len(set(one)) == 30 and one == same != other


def test_summaries_agree_with_pandas():
    table = after(TABLE, Summarise(("ward", "outcome"), ("weight",), tuple(STATISTICS)))
    expected = FRAME.groupby([FRAME.ward.astype(object).fillna(""), "outcome"]).weight.agg([*STATISTICS, "size"])
    assert len(table) == len(expected)
    for row, key in enumerate(zip(cells_of(table, "ward"), cells_of(table, "outcome"), strict=True)):
        found = [table[name].data[row] for name in (*(f"weight {each}" for each in STATISTICS.values()), "rows")]
        np.testing.assert_allclose(found, expected.loc[key])


def test_a_join_counts_what_did_not_match(read):
    people = read("id,age\n007,30\n7,40\n009,50\n,60\n")
    labs = read("ID,age,level\n009,1,2.5\n007,2,3.5\n011,3,4.5\n", "labs.csv")
    table, note = perform(JoinTable(labs.name, labs.columns, "id", "ID"), people)
    assert (cells_of(table, "level"), cells_of(table, "age_2")) == (["3.5", "", "2.5", ""], ["2", "", "1", ""])
    assert "2 of 4 rows found a match; 2 did not" in note.text and "1 row of labs.csv matched nothing" in note.text
    assert cells_of(after(people, JoinTable(labs.name, labs.columns, "id", "ID", False)), "age") == ["30", "50"]
    with pytest.raises(engine.InputError, match="more than once"):
        perform(JoinTable("twice", labs.take(np.array([0, 0])).columns, "id", "ID"), people)


def test_appending_matches_names_and_loses_no_cell(read):
    top, below = read("ward,dose\n1,2.5\n2,3\n"), read("Dose,ward,note\n4,2B,x\n5,ICU,y\n", "b.csv")
    table, note = perform(AppendTable(below.name, below.columns), top)
    assert cells_of(table) == {
        "ward": ["1", "2", "2B", "ICU"],
        "dose": ["2.5", "3", "4", "5"],
        "note": ["", "", "x", "y"],
    }
    assert note.warning and "“note”" in note.text and "“ward”" in note.text


def test_labels_are_merged_all_at_once():
    table = table_of(sex=pd.Categorical(["Male", "Male", "male", "F", "M", None]))
    merged = after(table, MergeCategories("sex", ("male", "F", "M", "Male"), ("M", "M", "F", "")))
    assert cells_of(merged, "sex") == ["", "", "M", "M", "F", ""] and merged["sex"].levels == ("F", "M")


def test_bins_hold_their_lower_cut():
    table = after(table_of(age=[5, 18, 64.9, 65, np.nan]), BinNumbers("age", "band", "cuts", cuts=(65, 18)))
    assert cells_of(table, "band") == ["under 18", "18 to under 65", "18 to under 65", "65 and over", ""]
    quarters = after(TABLE, BinNumbers("dose", "band", "count", 4))["band"]
    assert quarters.data.tolist() == pd.qcut(FRAME.dose, 4, labels=False).tolist()
    assert max(map(len, quarters.levels)) < 22


@pytest.mark.parametrize("method", ["median", "mean"])
def test_gaps_are_filled_as_by_pandas(method):
    filled = after(TABLE, FillGaps("weight", method))["weight"].data
    np.testing.assert_allclose(filled, FRAME.weight.fillna(FRAME.weight.agg(method)), rtol=1e-14)


def test_an_edited_cell_outlasts_a_change_of_kind(read):
    source = read("dose;n\n1,5;1\n2,5;2\n")
    table = after(source, EditCell("dose", 0, "7.25"), ChangeKind("dose", "category"), ChangeKind("dose", "number"))
    assert cells_of(table, "dose") == ["7.25", "2.5"] and cells_of(source, "dose") == ["1.5", "2.5"]
    assert table["n"] is source["n"]


def test_a_selection_is_kept_removed_or_labelled():
    table, rows = table_of(x=[1, 2, 3]), np.array([True, False, True])
    assert [cells_of(after(table, KeepSelection(rows, keep)), "x") for keep in (True, False)] == [["1", "3"], ["2"]]
    labelled = after(table, LabelSelection(rows, "g", "odd"), LabelSelection(~rows, "g", "even"))
    assert cells_of(labelled, "g") == ["odd", "even", "odd"]


def test_find_matches_part_of_a_label_and_the_whole_of_a_number():
    found = find(table_of(code=["A12", "b", "c"], n=[112, 12, 3]), "12", engine.Work())
    assert (found.count, found.rows.tolist()) == (2, [True, True, False])


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (FilterRows((Condition("dose", "over", "1e9"),)), "no rows"),
        (FilterRows((Condition("dose", "over", "1,250"),)), "two ways"),
        (FilterRows((Condition("seen", "over", "01/02/2024"),)), "two ways"),
        (EditCell("dose", 0, "lots"), "not a number"),
        (EditCell("dose", 240, "1"), "same rows"),
        (RenameColumn("dose", "Ward"), "already a column"),
        (RemoveColumns(TABLE.names), "every column"),
        (FillGaps("ward", "mean"), "commonest"),
        (BinNumbers("ward", "b", "count"), "Only numbers"),
    ],
)
def test_what_cannot_be_done_is_refused(step, reason):
    with pytest.raises(engine.InputError, match=reason):
        perform(step, TABLE)


@pytest.mark.parametrize("key", sorted(set(EDITS) - {"formula", "rename", "merge", "join"}))
def test_a_forms_first_answers_can_be_previewed(key):
    column = "dose" if key in ("bin", "kind") else "ward"
    step = EDITS[key].step.from_form(Form(TABLE, column, [TABLE], FRAME.dose.to_numpy() > 5))
    assert preview(step, TABLE, engine.Work()).note == perform(step, TABLE)[1]
