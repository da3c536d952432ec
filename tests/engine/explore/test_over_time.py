"""Sales by period: year on year, several numbers at once, and totals."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.core.charts import Bars, Line, Points
from engine.explore.builder.choosing import as_view, spec_for
from engine.explore.builder.drawing import Subset, build
from engine.explore.builder.spec import ChartSpec

DAYS = pd.date_range("2022-03-01", "2024-02-10")
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "day": DAYS,
        "sales": RANDOM.uniform(500, 900, len(DAYS)),
        "costs": np.where(np.arange(len(DAYS)) % 5, RANDOM.uniform(200, 400, len(DAYS)), np.nan),
        "price": RANDOM.uniform(1, 2, len(DAYS)),
        "shop": RANDOM.choice(["north", "south"], len(DAYS)),
    }
)
TABLE = engine.Table.from_frame(FRAME)


def drawn(spec, table=TABLE, **options):
    return build(Subset(table, table), ChartSpec(**vars(spec) | {"options": options}), engine.Work()).drawing.picture


def lines(chart):
    return {each.name: each for each in chart.layers if isinstance(each, Line) and not each.guide}


@pytest.mark.parametrize(("colour", "period"), [(None, "year_on_year"), ("day", "month_of_year")])
def test_each_year_gets_a_line_through_its_own_months(colour, period):
    chart = drawn(ChartSpec("day", "sales", colour), period=period)
    expected, years = FRAME.groupby([DAYS.year, DAYS.month]).sales.sum(), lines(chart)
    assert list(years) == ["2022", "2023", "2024"]
    assert years["2022"].x.tolist() == list(range(2, 12))
    for year in (2022, 2023):
        assert years[str(year)].y == pytest.approx(expected[year].to_numpy())
    (part,) = (each for each in chart.layers if isinstance(each, Points) and len(each.x))
    assert (part.name, part.x.tolist(), part.y[0]) == ("2024", [1], pytest.approx(expected[2024, 2]))
    assert set(DAYS[years["2023"].members.rows_in(np.array([4]))].strftime("%Y-%m")) == {"2023-05"}


def test_year_on_year_counts_no_month_before_the_first_row_and_moves_colours_to_panels():
    assert lines(drawn(ChartSpec("day"), period="year_on_year"))["2022"].y[:2].tolist() == [31, 30]
    assert drawn(ChartSpec("day", "sales", "shop"), period="year_on_year").facets.titles == ("north", "south")


def test_a_date_with_several_numbers_gives_a_line_for_each_from_its_own_rows():
    found = lines(drawn(spec_for(TABLE, ["sales", "day", "costs"], ChartSpec()), period="month"))
    expected = FRAME.groupby(DAYS.to_period("M"))[["sales", "costs"]].sum()
    assert list(found) == ["sales", "costs"]
    for name, line in found.items():
        assert line.y[:-1] == pytest.approx(expected[name].to_numpy()[:-1])


def test_numbers_of_very_different_sizes_are_shown_against_their_averages():
    chart = drawn(spec_for(TABLE, ["day", "sales", "costs", "price"], ChartSpec()))
    assert chart.y.label == "% of its average"
    assert lines(chart)["price"].y == pytest.approx(100 * FRAME.price / FRAME.price.mean())


def test_months_of_four_and_five_weeks_are_remarked_on_in_totals_only():
    weekly, spec = engine.Table.from_frame(FRAME[::7]), ChartSpec("day", "sales")
    assert "four weeks" in drawn(spec, weekly, period="month").footnote
    assert "four weeks" not in drawn(spec, weekly, period="month", summary="mean").footnote
    assert "four weeks" not in drawn(spec, period="month").footnote


def test_totals_keep_a_date_and_go_by_its_periods():
    chart = drawn(as_view(TABLE, ChartSpec("day", "sales"), "totals"))
    (bars,) = (each for each in chart.layers if isinstance(each, Bars))
    assert bars.lengths == pytest.approx(FRAME.groupby(DAYS.to_period("M")).sales.sum().to_numpy())
    assert chart.y.ticks[0] == "2022-03" and "2024-02-10" in chart.footnote


def test_totals_say_when_another_group_has_more_per_row():
    frame = pd.DataFrame({"offer": ["no"] * 8 + ["yes"] * 2, "sales": [*range(10, 18), 20, 30]})
    assert "“yes” has the most: 25" in drawn(ChartSpec("offer", "sales"), engine.Table.from_frame(frame)).caption
