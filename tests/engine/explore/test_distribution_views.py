from itertools import product

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import stats

import engine
from engine.core.charts import Chart
from tests.invented import mixed_frame, table_of

VIEWS = engine.TABLE_VIEWS


def test_each_colour_of_a_pmf_and_an_ecdf_has_its_own_shares():
    table = table_of(visits=[0, 0, 2, 1, 2, None], ward=list("aaabbb"))
    first, second = VIEWS["pmf"].draw(table, {"column": "visits", "colour": "ward"}).layers
    assert (list(first.positions.round()), list(first.lengths)) == ([0, 2], pytest.approx([200 / 3, 100 / 3]))
    assert (list(second.positions.round()), list(second.lengths)) == ([1, 2], [50, 50])
    chart = VIEWS["ecdf"].draw(table, {"column": "visits", "colour": "ward"})
    line = chart.layers[1]
    assert (line.steps, list(line.x[1:-1]), list(line.y)) == (True, [1, 2], [0, 50, 100, 100])
    assert "1 row with a gap" in chart.caption


def test_a_pmf_names_each_value_exactly_and_never_as_a_range():
    chart = VIEWS["pmf"].draw(table_of(dose=[0.5, 2.5, 0.5, 100]))
    assert (chart.x.ticks, list(chart.layers[0].lengths)) == (("0.5", "2.5", "100"), [50, 25, 25])
    (points,) = VIEWS["pmf"].draw(table_of(dose=np.arange(50) / 4)).layers
    assert (list(points.x), list(points.y)) == (list(np.arange(50) / 4), [2] * 50)


@pytest.mark.parametrize("family", ["normal", "gamma", "uniform", "poisson"])
def test_a_fitted_curve_covers_as_many_rows_as_the_bars(family):
    table = table_of(count=np.random.default_rng(0).poisson(200, 1_000))
    bars, line = VIEWS["fits"].draw(table, {"family": family}).layers
    rows = line.y.sum() if line.dots else np.trapezoid(line.y, line.x) / bars.width
    assert (bars.lengths.sum(), rows) == (1_000, pytest.approx(1_000, rel=0.01))


def test_a_qq_plot_pairs_sorted_rows_with_quantiles_and_keeps_the_extremes():
    values = np.random.default_rng(0).normal(size=5_000)
    points = VIEWS["fits"].draw(table_of(x=values), {"show": "qq", "family": "normal"}).layers[0]
    shares = (stats.rankdata(values)[points.rows] - 0.5) / len(values)
    assert points.x == pytest.approx(stats.norm(values.mean(), values.std()).ppf(shares))
    assert list(points.y) == list(values[points.rows]) and len(points.y) <= 1_000
    assert list(points.y[-50:]) == list(np.sort(values)[-50:])


def test_the_best_of_poor_fits_is_called_poor_and_the_table_says_why_others_are_missing():
    values = np.random.default_rng(0).normal([-3, 3], 0.5, (200, 2)).ravel()
    assert "poor match" in VIEWS["fits"].draw(table_of(x=values)).footnote
    sheet, best = VIEWS["fits"].draw(table_of(x=values), {"show": "table"}), engine.fit_distributions(values)[0]
    assert sheet.rows[0][:5] == ("Uniform", "continuous", best.aic, 0, best.log_likelihood)
    assert len(sheet.rows) == 9 and "above zero" in {row[0]: row[-1] for row in sheet.rows}["Gamma"]


def test_the_three_curves_peak_at_the_expectation_the_estimate_and_the_average():
    table = table_of(fell=["yes"] * 6 + ["no"] * 14)
    chart = VIEWS["prior"].draw(table, {"share": 10, "worth": 20})
    assert [line.x[line.y.argmax()] for line in chart.layers] == pytest.approx([10, 20, 30])
    assert "(MAP) is 20%" in chart.caption


def _variants(view, table, name):
    """Every combination of the listed choices, with sliders at each end."""
    options = [each for each in view.attempt(table, {"column": name}, engine.Work()).options if each.name != "column"]
    lists = {each.name: [value for value, _ in each.choices] for each in options if each.name in ("show", "family")}
    ends = [{}, *({each.name: getattr(each, end) for each in options if each.slider} for end in ("low", "high"))]
    for *chosen, sliders in product(*lists.values(), ends if ends[1] else [{}]):
        yield view.attempt(table, {"column": name, **dict(zip(lists, chosen, strict=True)), **sliders}, engine.Work())


def _check_every_variant(table):
    for key, name in product(("pmf", "ecdf", "fits", "prior"), table.names):
        for drawing in _variants(VIEWS[key], table, name):
            picture = drawing.picture
            assert picture.endswith(".") if isinstance(picture, str) else picture.caption.endswith(".")
            assert all(each.low < each.high for each in drawing.options)
            if isinstance(picture, Chart):
                assert np.isfinite([*(picture.x.span or ()), *(picture.y.span or ())]).all()


@pytest.mark.parametrize("rows", [1, 2, 60])
def test_every_kind_of_column_is_drawn_or_refused_in_words(rows):
    frame = mixed_frame(rows)
    odd = {"empty": np.nan, "same": 2.5, "zero": 0, "flag": frame.dose > 5, "name": [f"n{row}" for row in range(rows)]}
    sizes = {"huge": frame.dose * 1e200, "tiny": frame.dose.abs() * 1e-200, "far": frame.dose + 1.7e9}
    _check_every_variant(engine.Table.from_frame(frame.assign(**odd, **sizes, count=frame.dose.abs().round())))


@settings(max_examples=15, phases=[Phase.generate])
@given(st.lists(st.floats(-1e100, 1e100, allow_subnormal=False) | st.integers(0, 5), min_size=1, max_size=8))
def test_any_numbers_are_drawn_or_refused_in_words(values):
    _check_every_variant(table_of(x=np.array(values, float), positive=np.abs(np.array(values, float))))
