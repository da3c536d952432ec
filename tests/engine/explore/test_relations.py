import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import engine
from engine.core.charts import Bars, Boxes, Line, Panel, Points
from engine.explore.raster import enclosed
from engine.explore.trends import fit_trend
from engine.export.chart_numbers import save_numbers
from tests.invented import mixed_frame, table_of

FRAME = mixed_frame()
TABLE = engine.Table.from_frame(FRAME)


def draw(key, table=TABLE, **chosen):
    return engine.TABLE_VIEWS[key].draw(table, chosen)


def layers(chart, kind):
    return [layer for layer in chart.layers if isinstance(layer, kind)]


def exported(chart, tmp_path):
    save_numbers(chart, tmp_path / "numbers.csv")
    return pd.read_csv(tmp_path / "numbers.csv")


def test_boxes_hold_the_quartiles_and_whiskers_stop_at_the_last_row_within_the_fence(tmp_path):
    numbers = exported(draw("box", column="weight", by="ward"), tmp_path).dropna(subset="Median").set_index("ward")
    expected = FRAME.groupby(FRAME.ward.astype(object).fillna("(gap)")).weight.describe().loc[numbers.index]
    ours = numbers[["Rows", "Lower quartile", "Median", "Upper quartile"]]
    assert len(ours) == 4 and ours.to_numpy() == pytest.approx(expected[["count", "25%", "50%", "75%"]].to_numpy())
    chart = draw("box", table_of(stay=[1, 2, 3, 4, 5, 6, 7, 13, 30.0]), points=False)
    assert chart.layers[0].five.tolist() == [[1, 3, 5, 7, 13]]
    assert [layer.y.tolist() for layer in layers(chart, Points) if not layer.latent] == [[30]]


def test_a_violin_is_the_density_within_the_rows_range():
    ((along, breadths),) = layers(draw("violin", column="dose", by=None), Boxes)[0].outlines
    bandwidth = 0.9 * min(FRAME.dose.std(), stats.iqr(FRAME.dose) / 1.34) / len(FRAME) ** 0.2
    expected = stats.gaussian_kde(FRAME.dose, bandwidth / FRAME.dose.std())(along)
    assert (along[0], along[-1]) == (FRAME.dose.min(), FRAME.dose.max())
    assert breadths == pytest.approx(expected / expected.max(), abs=1e-3)


def test_trends_match_statsmodels():
    x, y = 1.7e9 + FRAME.dose.to_numpy() * 1e5, FRAME.days.to_numpy()
    straight, smooth = fit_trend(x, y, "straight"), fit_trend(x, y, "smooth")
    band = sm.OLS(y, sm.add_constant(x - 1.7e9)).fit().get_prediction(sm.add_constant(straight.x - 1.7e9)).conf_int()
    assert np.column_stack([straight.y - straight.margin, straight.y + straight.margin]) == pytest.approx(band)
    assert smooth.y == pytest.approx(sm.nonparametric.lowess(y, x - 1.7e9, 0.5, 0, xvals=smooth.x - 1.7e9), rel=1e-4)


def test_a_smooth_trend_of_many_rows_follows_the_exact_one_and_ties_do_no_harm():
    random = np.random.default_rng(0)
    x = random.uniform(0, 6, 7_000)
    y = np.sin(x) + random.normal(size=len(x))
    trend = fit_trend(x, y, "smooth")
    assert trend.y == pytest.approx(sm.nonparametric.lowess(y, x, 0.5, 0, xvals=trend.x), abs=0.005)
    tied = fit_trend(np.repeat([0.0, 1], 50), np.repeat([3.0, 5], 50), "smooth")
    assert tied.x.tolist() == [0, 1] and tied.y == pytest.approx([3, 5])


def test_log_axes_fit_the_trend_as_drawn_and_say_what_they_leave_out():
    x = np.array([0, -1, 1, 2, 5, 10, 300])
    chart = draw("scatter", table_of(x=x, y=3.0 * x**2), x="x", y="y", log_x=True, log_y=True, trend="straight")
    points, line = chart.layers
    assert points.rows.tolist() == [2, 3, 4, 5, 6] and "2 rows" in chart.footnote
    assert line.y == pytest.approx(3 * line.x**2)
    with pytest.raises(engine.InputError, match="above 0"):
        draw("histogram", table_of(x=[-1.0, 0]), log=True)


def test_a_log_histogram_has_bins_of_equal_ratio(tmp_path):
    numbers = exported(draw("histogram", column="days", log=True, bins=7, window="none"), tmp_path)
    edges = np.geomspace(FRAME.days.min(), FRAME.days.max(), 8)
    assert numbers["days (from)"].to_numpy() == pytest.approx(edges[:-1])
    assert numbers.Rows.tolist() == np.histogram(FRAME.days, edges)[0].tolist()


def test_jitter_moves_the_points_but_not_their_values():
    x = np.repeat([10.0, 20, 30], 50)
    (points,) = draw("scatter", table_of(x=x, y=x), x="x", y="y", jitter=True).layers
    assert (points.x == x).all() and len(set(points.drawn_at[0])) == 150
    assert np.abs(points.drawn_at[0] - x).max() < 5


@pytest.mark.parametrize("measure", ["pearson", "spearman"])
def test_correlations_match_pandas_pair_by_pair(measure):
    frame = FRAME[["dose", "level", "weight", "days"]].assign(
        ties=FRAME.amount.round().where(FRAME.dose > 3), far=FRAME.level + 1e9, flat=np.where(FRAME.dose > 3, 0.1, 7)
    )
    chart = draw("correlations", engine.Table.from_frame(frame), columns=list(frame), measure=measure)
    assert chart.layers[0].values == pytest.approx(frame.corr(measure).to_numpy(), abs=1e-6, nan_ok=True)


def test_the_matrix_has_every_pair_and_exports_each_column_once(tmp_path):
    chart = draw("matrix", columns=["dose", "weight", "days"], colour="outcome")
    pairs = [(each.x.label, each.y.label) for each in layers(chart, Panel) if isinstance(each.layer, Points)]
    assert pairs == [("dose", "weight"), ("dose", "days"), ("weight", "days")]
    numbers = exported(chart, tmp_path)
    assert list(numbers) == ["Table row", "dose", "weight", "days", "outcome"]
    assert numbers.weight.to_numpy() == pytest.approx(FRAME.weight.to_numpy(), nan_ok=True)


def test_the_cross_table_counts_gaps_but_tests_without_them():
    chart = draw("cross_table", down="outcome", across="ward")
    expected = pd.crosstab(FRAME.outcome, FRAME.ward.astype(object).fillna("(gap)"))
    totalled = expected.assign(**{"(all)": expected.sum(axis=1)})
    totalled.loc["(all)"] = totalled.sum()
    totalled = totalled.loc[list(chart.y.ticks), list(chart.x.ticks)]
    assert (chart.layers[0].values == totalled).all(axis=None)
    shares = draw("cross_table", down="outcome", across="ward", show="line").layers[0].values
    assert shares == pytest.approx(totalled.div(totalled["(all)"], axis=0).to_numpy())
    test = sm.stats.Table(expected.drop(columns="(gap)").to_numpy()).test_nominal_association()
    assert f"χ² = {test.statistic:.1f}, 4 df, p = {test.pvalue:.3f}" in chart.caption
    assert "too few rows" in draw("cross_table", table_of(a=list("xxyy"), b=list("uvuv"))).caption


@pytest.mark.parametrize(("period", "rule"), [("day", "D"), ("week", "W-MON"), ("month", "MS"), ("year", "YS")])
@pytest.mark.parametrize(("value", "summary"), [("amount", "mean"), ("amount", "median"), (None, "size")])
def test_a_line_over_time_matches_pandas_and_keeps_empty_periods(period, rule, value, summary):
    chart = draw("timeline", value=value, period=period, **({"summary": summary} if value else {}))
    line, y = chart.layers[0], chart.layers[0].y.copy()
    for part in layers(chart, Points):
        y[np.searchsorted(line.x, part.x)] = part.y
    expected = FRAME.set_index("seen").amount.resample(rule, closed="left", label="left").agg(summary)
    assert list(pd.to_datetime(chart.x.ticks or line.x * 1e9)) == list(expected.index)
    assert y == pytest.approx(expected.to_numpy(), nan_ok=True)


def test_the_density_is_a_product_of_bells_with_scotts_bandwidth():
    surface = draw("density", x="dose", y="amount").layers[0]
    x, y = (np.linspace(*span, 513)[1::2, None] for span in (surface.x_span, surface.y_span))
    across, up = (
        stats.norm.pdf(at, column, column.std() * len(column) ** (-1 / 6))
        for at, column in ((x, FRAME.dose), (y, FRAME.amount))
    )
    assert surface.values == pytest.approx(100 * (up @ across.T) / (up @ across.T).max(), abs=1)


def test_the_ranking_finds_curves_and_categories_and_passes_over_noise_and_ids():
    random = np.random.default_rng(0)
    x, ward = random.uniform(-1, 1, 900), random.integers(3, size=900)
    table = table_of(
        id=np.arange(900), noise=random.random(900), ward=np.array(list("abc"))[ward], x=x, y=x**2 + (ward == 1) / 3
    )
    chart = draw("related", table, column="y")
    assert chart.y.ticks == ("x", "ward", "noise")
    assert chart.layers[0].lengths == pytest.approx([74, 22, 0], abs=5)


def test_one_gap_in_many_rows_shows_on_the_map_where_it_lies():
    values = np.arange(40_000.0)
    chart = draw("gap_map", table_of(full=values, gappy=np.where(values == 12_345, np.nan, 1)))
    (cells,) = chart.layers
    assert chart.y.ticks == ("gappy",) and chart.x.ticks[cells.values.argmax()] == "12,301 to 12,400"
    assert cells.shades.max() >= 0.3 and cells.members.rows.tolist() == [12_345]


@pytest.mark.parametrize(
    ("key", "chosen"),
    [("histogram", {"column": "weight"}), ("counts", {"column": "ended"}), ("pmf", {"column": "ended"})],
)
def test_a_bar_names_the_rows_that_it_counts(key, chosen):
    for bars in layers(chart := draw(key, colour="outcome", **chosen), Bars):
        counts = bars.members.tally(len(bars.lengths))
        assert counts / counts.sum() == pytest.approx(bars.lengths / bars.lengths.sum())
        own = FRAME.iloc[bars.members.rows_in([tallest := counts.argmax()])]
        assert set(own.outcome) == {bars.name}
        if key == "histogram":
            assert own.weight.between(*(side[tallest] for side in bars.sides)).all()
        else:
            assert set(own.ended) == {(chart.y if bars.horizontal else chart.x).ticks[round(bars.positions[tallest])]}


def test_a_step_of_the_cumulative_line_names_its_rows():
    (line,) = layers(draw("ecdf", column="weight"), Line)
    assert (line.x[line.members.marks] == FRAME.weight[line.members.rows]).all()


def test_a_lasso_holds_exactly_the_points_inside_however_often_it_goes_round():
    x, y = np.random.default_rng(0).uniform(-2, 2, (2, 20_000))
    diamond = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]])
    inside = np.flatnonzero(np.abs(x) + np.abs(y) < 1).tolist()
    for outline in (diamond, diamond[::-1], np.vstack([diamond, diamond])):
        assert enclosed(x, y, outline).tolist() == inside
    notched = np.array([[0.0, 0], [1, 0], [1, 1], [0.5, 0.5], [0, 1]])
    expected = (x > 0) & (x < 1) & (y > 0) & (y < 0.5 + np.abs(x - 0.5))
    assert enclosed(x, y, notched).tolist() == np.flatnonzero(expected).tolist()
    assert not enclosed(x, y, diamond[:1]).size


@pytest.mark.parametrize("key", ["histogram", "box", "violin", "scatter", "density", "timeline"])
@pytest.mark.parametrize(
    "values", [[5.0], [0, 0, 0], [-1, 0, 1, 1], [1e-300, 1, 1e200, 1e200], [1, 1, 1, 1, np.nan, 9]]
)
@pytest.mark.parametrize("trend", ["straight", "smooth"])
def test_every_switch_copes_with_awkward_values(key, values, trend):
    switches = dict.fromkeys(["log", "log_x", "log_y", "log_height", "jitter", "points"], True) | {"trend": trend}
    picture = engine.TABLE_VIEWS[key].attempt(table_of(a=values, b=values), switches, engine.Work()).picture
    assert picture.endswith(".") if isinstance(picture, str) else picture.layers


@pytest.mark.parametrize(("noise", "share"), [(0.001, 0.03), (1, 0.5)])
def test_a_close_trend_follows_a_sharp_bend_only_where_it_stands_out_from_noise(noise, share):
    x = np.linspace(-8, 8, 400)
    y = np.tanh(2 * x) + noise * np.random.default_rng(0).normal(size=len(x))
    trend = fit_trend(x, y, "smooth", close=True)
    assert trend.y == pytest.approx(sm.nonparametric.lowess(y, x, share, 0, xvals=trend.x), abs=0.005)
