import numpy as np
import pandas as pd
import pytest
from scipy import stats

import engine
from engine.core.charts import Bars, Boxes, Cells, Chart, Labels, Line, Points
from engine.edits.conditions import Condition
from engine.explore.builder.board import Board
from engine.explore.builder.choosing import as_view, spec_for, suited
from engine.explore.builder.drawing import Subset, build
from engine.explore.builder.spec import ChartSpec
from tests.invented import mixed_frame, table_of
from tests.projects import assert_can_be_stored

FRAME = mixed_frame()
TABLE = engine.Table.from_frame(FRAME)
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def built(spec, table=TABLE):
    return build(Subset(table, table), spec, engine.Work())


def chart_of(*slots, table=TABLE, view="", split=None, size=None, **options):
    return built(ChartSpec(*slots, size=size, split=split, view=view, options=options), table).drawing.picture


def layers(chart, kind):
    """Each with the title of its panel."""
    panels = [chart.facets.titles[at] for at in chart.facets.panels] if chart.facets else [""] * len(chart.layers)
    return [(panel, layer) for panel, layer in zip(panels, chart.layers, strict=True) if isinstance(layer, kind)]


def daily(first, last, **more):
    days = pd.date_range(first, last)
    return engine.Table.from_frame(pd.DataFrame({"day": days, "sales": np.arange(len(days)) % 7 + 1.5} | more))


@pytest.mark.parametrize(
    ("names", "key"),
    [
        (["dose"], "histogram"),
        (["ward"], "counts"),
        (["dose", "level"], "scatter"),
        (["ward", "dose", "level"], "scatter"),
        (["ward", "dose"], "box"),
        (["ward", "dose", "outcome"], "box"),
        (["ward", "outcome"], "counts"),
        (["dose", "seen"], "timeline"),
        (["ward", "seen"], "timeline"),
        (["dose", "level", "days"], "matrix"),
    ],
)
def test_picked_columns_get_a_chart_that_shows_them_all(names, key):
    spec = spec_for(TABLE, names, ChartSpec())
    first = built(spec)
    assert (first.view, first.unused, sorted(spec.columns)) == (key, (), sorted(names))
    for other in first.suited:
        assert not isinstance(built(as_view(TABLE, spec, other)).drawing.picture, str), other


@pytest.mark.parametrize("key", sorted(set(engine.TABLE_VIEWS) - {"ratings", "words"}))
def test_every_picture_is_reached_from_any_column(key):
    for name in ("dose", "ward", "seen"):
        result = built(as_view(TABLE, ChartSpec(name), key))
        assert result.view == key and not isinstance(result.drawing.picture, str), name


@pytest.mark.parametrize("errors", ["interval", "error", "deviation"])
def test_means_and_their_error_bars_agree_with_pandas_and_scipy(errors):
    chart = chart_of("ward", "dose", "outcome", view="means", errors=errors)
    assert len(chart.layers) == FRAME.outcome.nunique()
    for _, points in layers(chart, Points):
        for at, mean, high in zip(points.x, points.y, points.high, strict=True):
            own = FRAME.dose[(FRAME.ward == chart.x.ticks[round(at)]) & (FRAME.outcome == points.name)].dropna()
            interval = stats.ttest_1samp(own, 0).confidence_interval().high - own.mean()
            margin = {"interval": interval, "error": own.sem(), "deviation": own.std()}[errors]
            assert (mean, high - mean) == pytest.approx((own.mean(), margin))


def test_each_panel_holds_its_own_rows_and_says_its_n():
    chart = chart_of("outcome", "dose", split="ward")
    for panel, boxes in layers(chart, Boxes):
        assert set(FRAME.ward.astype(object).fillna("(gap)")[boxes.members.rows]) == {panel}
    counts = [int(text.removeprefix("n=")) for _, labels in layers(chart, Labels) for text in labels.texts]
    assert sum(counts) == FRAME.dose.count()
    assert_can_be_stored(chart)


def test_stacked_bars_add_up_and_shares_reach_a_hundred():
    counts, shares = (chart_of("outcome", "ward", view=view) for view in ("counts", "shares"))
    for chart, whole in ((counts, FRAME.outcome.value_counts()[list(counts.y.ticks)].tolist()), (shares, [100] * 3)):
        last = chart.layers[-1]
        assert sum(bars.lengths for _, bars in layers(chart, Bars)) == pytest.approx(whole)
        assert last.bases + last.lengths == pytest.approx(whole)


def test_a_heat_map_is_the_pivot_of_its_means():
    chart = chart_of("ward", "outcome", "dose")
    ((_, cells),) = layers(chart, Cells)
    wanted = FRAME.pivot_table("dose", "outcome", "ward", observed=True).loc[list(chart.y.ticks)]
    assert cells.values[:, [chart.x.ticks.index(name) for name in wanted]] == pytest.approx(wanted.to_numpy())


def test_the_others_are_the_smallest_by_what_is_plotted():
    cities = [f"town {at}" for at in range(40) for _ in range(3)] + ["capital"]
    table = table_of(city=pd.Categorical(cities), sales=[1.5] * 120 + [900.5])
    chart = chart_of("city", "sales", table=table)
    assert chart.y.ticks[0] == "capital" and chart.y.ticks[-1].endswith("others)")
    assert chart.layers[0].lengths.sum() == pytest.approx(1080.5)
    assert "others" not in chart_of("city", table=table).caption


@pytest.mark.parametrize(
    ("period", "rule"), [("day", "D"), ("week", "W-SUN"), ("month", "MS"), ("quarter", "QS"), ("year", "YS")]
)
def test_totals_over_time_agree_with_pandas(period, rule):
    table = daily("2021-02-10", "2023-05-17")
    wanted = pd.Series(table["sales"].data, pd.date_range("2021-02-10", "2023-05-17")).resample(rule).sum()
    chart = chart_of("day", "sales", table=table, period=period)
    drawn = {x: y for each in chart.layers for x, y in zip(each.x, each.y, strict=True) if np.isfinite(y)}
    assert [drawn[x] for x in sorted(drawn)] == pytest.approx(wanted.tolist())


def test_a_part_year_is_set_apart_and_a_whole_one_is_not():
    chart = chart_of("day", "sales", table=daily("2021-01-01", "2023-03-31"), period="year")
    solid = next(line for _, line in layers(chart, Line) if not line.dashed)
    assert chart.x.ticks == ("2021", "2022", "2023") and np.isnan(solid.y).tolist() == [False, False, True]
    assert "2023 is only part of a year" in chart.footnote and chart.layers[-1].name == "Part year"
    assert_can_be_stored(chart)
    assert not chart_of("day", "sales", table=daily("2021-01-01", "2023-12-31"), period="year").footnote


def test_ratings_diverge_from_the_middle_of_the_neutral_answers(read):
    answers = {"food": [0, 1, 2, 2, 3, 4, 4, 4], "care": [0, 0, 0, 1, 1, 2, 3, 4]}
    table = read(pd.DataFrame(answers).map(AGREEMENT.__getitem__).assign(age=range(8)).to_csv(index=False))
    chart = built(as_view(table, ChartSpec("care"), "ratings"), table).drawing.picture
    bars = {each.name: each for each in chart.layers}
    assert chart.y.ticks == ("food", "care") and list(bars) == AGREEMENT
    assert bars["Neutral"].bases == pytest.approx([-12.5, -6.25])
    assert bars["Strongly agree"].bases + bars["Strongly agree"].lengths == pytest.approx([62.5, 31.25])


AWKWARD = table_of(
    code=pd.Categorical([f"c{at % 1_000}" for at in range(2_000)]),
    blank=np.full(2_000, np.nan),
    half=np.where(np.arange(2_000) % 2, np.nan, np.arange(2_000) / 7),
    side=pd.Categorical(["left", "right"] * 1_000),
)


@pytest.mark.parametrize("x", AWKWARD.names)
@pytest.mark.parametrize("other", AWKWARD.names)
@pytest.mark.parametrize("slot", ["y", "colour", "size", "split"])
def test_empty_panels_a_thousand_levels_and_gaps_get_a_picture_or_a_sentence(x, other, slot):
    spec = ChartSpec(x, **{slot: other})
    for key in ("", *(key for key in suited(AWKWARD, spec) if key not in ("fits", "prior", "curve", "related"))):
        picture = built(ChartSpec(x, **{slot: other}, view=key), AWKWARD).drawing.picture
        if isinstance(picture, Chart):
            assert len(picture.facets.titles if picture.facets else ()) <= 16 and len(picture.layers) < 200
            assert_can_be_stored(picture)
        else:
            assert picture.endswith(".")


def test_a_filtered_chart_names_the_rows_of_the_whole_table():
    board = Board((ChartSpec("dose", "level"), ChartSpec("outcome")), (Condition("ward", "is", "north"),))
    subset, north = board.subset(TABLE, engine.Work()), FRAME.ward == "north"
    scatter, counts = (build(subset, spec, engine.Work()).drawing.picture for spec in board.charts)
    points = scatter.layers[0]
    assert north[points.rows].all() and (FRAME.dose[points.rows] == points.x).all()
    assert sorted(counts.layers[0].members.rows) == np.flatnonzero(north).tolist()
    assert board.filter_remark(subset).startswith(f"Only {north.sum()} of {len(FRAME)} rows")


def test_every_finding_opens_as_a_chart_of_its_columns(samples):
    for name in ("penguins", "auto_mpg"):
        table = engine.read_table(samples / f"{name}.csv")
        for finding in engine.findings(table):
            result = built(finding.spec, table)
            assert isinstance(result.drawing.picture, Chart) and not result.unused, finding.text
            assert finding.spec.view in ("", result.view), finding.text


@pytest.mark.parametrize("condition", [("gone", "is", "a"), ("ward", "is", "gone"), ("ward", "over", "3")])
def test_a_filter_that_no_longer_fits_is_off_and_says_so(condition):
    board = Board(filters=(Condition(*condition), Condition("dose", "over")))
    subset = board.subset(TABLE, engine.Work())
    assert subset.table is TABLE and board.filter_remark(subset).endswith("no longer fits the table, and is off.")


def test_a_heat_map_takes_the_columns_that_are_in_the_slots():
    spec = as_view(TABLE, ChartSpec("ward", "level", "outcome"), "heat_map")
    assert (spec.x, spec.y, spec.colour) == ("ward", "outcome", "level")


def test_dates_are_split_by_period_and_a_part_month_is_marked_among_the_seasons():
    table = daily("2021-01-01", "2021-11-05")
    assert chart_of("sales", table=table, split="day").facets.titles[:2] == ("2021-01", "2021-02")
    seasons = chart_of("day", "sales", table=table, period="month_of_year")
    assert [points.x.tolist() for _, points in layers(seasons, Points)] == [[10], []]
