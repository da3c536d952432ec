import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.ordering import OrderLabels
from engine.edits.pivots.groups import Grouping, usual_grouping
from engine.edits.pivots.measures import usual_aggregate
from engine.edits.pivots.table import PivotSpec, pivot_table
from engine.edits.step import perform
from tests.invented import cells_of, mixed_frame, table_of

FRAME = mixed_frame()
TABLE = engine.Table.from_frame(FRAME)
# pandas is given gaps as a label, which sorts last.
PLAIN = FRAME.assign(ward=FRAME.ward.astype(object).fillna("~"))
REFERENCES = {"q1": lambda values: values.quantile(0.25), "q3": lambda values: values.quantile(0.75)}


def numbers(table, skipped):
    return np.column_stack([each.data for each in table.columns[skipped:]])


@pytest.mark.parametrize("summary", ["mean", "median", "sum", "min", "max", "std", "count", "nunique", "q1", "q3"])
def test_cells_and_totals_are_those_of_pandas(summary):
    ours = engine.pivot(TABLE, ["ward", "ended"], ["outcome"], "weight", summary, totals=True)
    expected = PLAIN.pivot_table(
        "weight", ["ward", "ended"], "outcome", REFERENCES.get(summary, summary), margins=True, dropna=False
    )
    assert ours.names == ("ward", "ended", "=high", "low", "mid", "Total")
    assert cells_of(ours, "ward")[-3:] == ["(gap)", "(gap)", "Total"]
    expected = expected.fillna(0) if summary in ("count", "nunique") else expected
    # A total of nothing is 0 to pandas, and a gap here.
    np.testing.assert_allclose(numbers(ours, 2), expected.replace(0, np.nan) if summary == "sum" else expected)


def test_a_plain_pivot_keeps_the_kinds_and_gaps_of_its_fields():
    table = table_of(dose=[2.0, 10.0, np.nan, 2.0], year=[2023, 2024, 2024, 2023], amount=[1.0, 2.0, 3.0, 5.0])
    wide = engine.pivot(table, rows=["dose"], columns=["year"], values="amount")
    assert wide.kinds["dose"] == "number"
    assert cells_of(wide) == {"dose": ["2", "10", ""], "2023": ["3", "", ""], "2024": ["", "2", "3"]}
    assert cells_of(engine.pivot(table, "year")) == {"year": ["2023", "2024"], "n": ["2", "2"]}
    assert cells_of(engine.pivot(table, values="amount", summary=["sum", "max"])) == {
        "amount total": ["11"],
        "amount maximum": ["5"],
    }


@pytest.mark.parametrize(("base", "normalize"), [("column", "columns"), ("row", "index"), ("all", "all")])
def test_percentages_are_those_of_a_crosstab(base, normalize):
    ours = engine.pivot(TABLE, "ward", "outcome", summary="percent", percent_of=base, totals=True)
    expected = 100 * pd.crosstab(PLAIN.ward, PLAIN.outcome, normalize=normalize, margins=True).to_numpy()
    np.testing.assert_allclose(numbers(ours, 1)[: len(expected), : expected.shape[1]], expected)
    assert numbers(ours, 1)[-1, -1] == pytest.approx(100)


def test_subtotals_come_from_the_rows_and_follow_their_groups():
    spec = PivotSpec((Grouping("outcome"), Grouping("ended")), (), ("dose",), ("median",), subtotals=True)
    pivot = pivot_table(TABLE, spec, engine.Work())
    assert [pivot.rows.labels(line) for line in (1, 2, 9)] == [["=high", "died"], ["=high", "Total"], ["Total", ""]]
    expected = [*FRAME.groupby("outcome").dose.median(), FRAME.dose.median()]
    np.testing.assert_allclose(pivot.as_table()["dose"].data[pivot.rows.totals], expected)
    assert (pivot.members(2, 0) == (FRAME.outcome == "=high")).all()


@pytest.mark.parametrize(
    ("period", "pattern"),
    [("day", "%Y-%m-%d"), ("week", "%G-W%V"), ("month", "%Y-%m"), ("quarter", ""), ("year", "%Y")],
)
def test_dates_fall_in_the_calendars_periods(period, pattern):
    days = pd.date_range("1968-12-20 13:00", "1971-01-10", freq="31h").append(pd.DatetimeIndex([None]))
    labels = days.strftime(pattern) if pattern else days.to_period("Q").strftime("%Y Q%q")
    expected = pd.Series(labels[:-1]).value_counts().sort_index()
    ours = engine.pivot(table_of(at=days), [("at", period)])
    assert cells_of(ours, f"at ({period})") == [*expected.index, ""]
    assert ours["n"].data.tolist() == [*expected, 1]


def test_bands_include_their_lower_end():
    ours = engine.pivot(table_of(x=[-0.1, 0.3, 0.35, 0.8]), [("x", "bands")])
    assert cells_of(ours) == {
        "x (bands)": ["−0.1 to under 0", "0.3 to under 0.4", "0.8 to under 0.9"],
        "n": ["1", "2", "1"],
    }


def test_an_order_of_labels_holds_down_and_across():
    table = perform(OrderLabels("outcome", ("low", "mid", "=high")), TABLE)[0]
    assert engine.pivot(table, "ended", "outcome").names[1:] == ("low", "mid", "=high")
    down = engine.pivot(table, "outcome")["outcome"]
    assert down.levels == down.style.scale == ("low", "mid", "=high")


def test_labels_that_clash_get_names_of_their_own():
    table = table_of(a=["x", "x", "y", "y"], b=["a", "Total", "total", "a"])
    assert engine.pivot(table, "a", "b", totals=True).names == ("a", "a_2", "Total", "total_2", "Total_3")


def test_columns_of_gaps_make_one_group_and_are_counted():
    table = (
        table_of(at=pd.to_datetime([None, None]), x=[np.nan, np.nan]).with_kind("x", "number").with_kind("at", "date")
    )
    ours = engine.pivot(table, [("at", "week")], [("x", "bands")], "x")
    assert cells_of(ours) == {"at (week)": [""], "(gap)": [""]}
    assert [note.params["gaps"] for note in ours.notes] == [{"x": 2}]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"rows": ["wards"]}, "did you mean “ward”"),
        ({"rows": [("ward", "month")]}, "only dates have periods"),
        ({"rows": "ward", "values": "outcome"}, "needs a column of numbers"),
        ({"rows": "ward", "summary": "sum"}, "needs a column of numbers"),
        ({"values": "dose", "summary": "average"}, "no summary named"),
        ({"rows": "ward", "percent_of": "it"}, "Percentages can be of"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(arguments, reason):
    with pytest.raises(engine.InputError, match=reason):
        engine.pivot(TABLE, **arguments)


def test_no_rows_and_too_many_cells_are_refused():
    with pytest.raises(engine.InputError, match="has no rows"):
        engine.pivot(TABLE.take(np.arange(0)), "ward")
    with pytest.raises(engine.InputError, match="3,000 rows by 3,000 columns"):
        engine.pivot(table_of(a=np.arange(3_000), b=np.arange(3_000)), "a", "b")


def test_the_usual_choices_suit_the_column():
    assert [usual_grouping(TABLE[name]).by for name in ("seen", "dose", "ward")] == ["month", "bands", ""]
    assert [usual_aggregate(TABLE[name]) for name in ("amount", "weight", "ward")] == ["sum", "mean", "nunique"]


def test_stored_choices_come_back_and_nonsense_is_passed_over():
    spec = PivotSpec((Grouping("seen", "week"),), (Grouping("ward"),), ("dose",), ("q1",), False, True, "row")
    assert PivotSpec.of_options(spec.as_options()) == spec
    odd = {"rows": 3, "columns": [["ward", "hour"], [1]], "summaries": ["mode"], "values": ["gone"], "percent_of": []}
    assert PivotSpec.of_options(odd).within(TABLE) == PivotSpec(columns=(Grouping("ward"),))


@pytest.mark.parametrize(("by", "name"), [("weekday", "day_name"), ("month of year", "month_name")])
def test_dates_are_grouped_by_weekday_and_month_in_the_calendars_order(by, name):
    days = pd.Series(pd.date_range("1969-03-05", "1970-06-30"))
    found = engine.pivot(table_of(day=days), [("day", by)], summary="size")
    expected = days.groupby([days.dt.weekday if by == "weekday" else days.dt.month, getattr(days.dt, name)()]).size()
    assert cells_of(found, found.names[0]) == expected.index.get_level_values(1).tolist()
    assert found.columns[1].data.tolist() == expected.tolist()
