import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import engine
from engine.core.charts import Bars, Line
from engine.explore import density
from engine.tables.summary import summarise
from tests.invented import matrix_table, mixed_frame, numbers, table_of


@pytest.mark.parametrize("rows", [40, 5_000])
def test_kde_matches_scipy(rows):
    values = np.random.default_rng(0).lognormal(size=rows)
    points, heights = engine.kde(values)
    expected = stats.gaussian_kde(values, "silverman")(points)
    assert np.abs(heights - expected).max() < 1e-3 * expected.max()


def test_the_bandwidth_follows_the_columns_units():
    values = np.random.default_rng(0).normal(size=100)
    assert density.usual_bandwidth(values) == pytest.approx((4 * values.std(ddof=1) ** 5 / 300) ** 0.2)
    assert density.usual_bandwidth(values * 1e80) == pytest.approx(density.usual_bandwidth(values) * 1e80)


def test_the_rectangular_window_counts_rows_within_half_a_bandwidth():
    values = np.random.default_rng(0).normal(size=100)
    points, heights = engine.kde(values, 0.8, "rectangular")
    assert heights == pytest.approx((np.abs(points[:, None] - values) <= 0.4).mean(axis=1) / 0.8)


@pytest.mark.parametrize(("ours", "numpys"), [("root", "sqrt"), ("sturges", "sturges"), ("freedman_diaconis", "fd")])
def test_bin_rules_match_numpy(ours, numpys):
    values = np.random.default_rng(0).normal(size=700)
    assert density.bin_edges(values, density.rule_bins(values, ours)) == pytest.approx(
        np.histogram_bin_edges(values, numpys)
    )


def test_whole_numbers_share_bins_evenly():
    values = np.arange(1.0, 13)
    assert list(density.bin_counts(values, density.bin_edges(values, 5))) == [3, 3, 3, 3]
    assert list(density.bin_counts(values, density.bin_edges(values, 40))) == [1] * 12


def test_a_coloured_histogram_counts_every_filled_row_once_and_curves_match_their_bars():
    frame = mixed_frame()
    chart = engine.TABLE_VIEWS["histogram"].draw(engine.Table.from_frame(frame), {"column": "weight", "colour": "ward"})
    bars = {layer.name: layer for layer in chart.layers if isinstance(layer, Bars)}
    expected = frame.dropna(subset="weight").ward.astype(object).fillna("(gap)").value_counts().to_dict()
    assert {name: layer.lengths.sum() for name, layer in bars.items()} == expected
    for curve in (layer for layer in chart.layers if isinstance(layer, Line)):
        assert np.trapezoid(curve.y, curve.x) == pytest.approx(expected[curve.name] * bars[curve.name].width, rel=1e-3)
    assert f"{frame.weight.isna().sum()} rows with a gap" in chart.footnote


def test_counts_are_commonest_first_with_gaps_last():
    chart = engine.TABLE_VIEWS["counts"].draw(table_of(ward=["a", None, None, "b", "b", "b", None, None]))
    assert (chart.y.ticks, list(chart.layers[0].lengths)) == (("b", "a", "(gap)"), [3, 1, 4])


@pytest.mark.parametrize(("rows", "width"), [(200, 5), (6, 9)])
@pytest.mark.parametrize("normalise", [True, False])
def test_pca_centres_first_and_matches_scikit_learn(rows, width, normalise):
    matrix = numbers(rows, width)[0] + 1_000
    found = engine.pca(matrix_table(matrix, "same"), normalise=normalise)
    seen = scale(matrix) if normalise else matrix
    reference = PCA(4, svd_solver="full").fit(seen)
    assert found.shares[:4] == pytest.approx(reference.explained_variance_ratio_)
    assert found.loadings[:, :4] == pytest.approx(reference.components_.T)
    assert found.scores[:, :4] == pytest.approx(reference.transform(seen))


def test_a_summary_matches_pandas():
    frame = mixed_frame()
    summary, expected = summarise(engine.Table.from_frame(frame)["weight"]), frame.weight.describe()
    assert list(summary.statistics.values()) == pytest.approx(list(expected)[1:])
    assert (summary.gaps, summary.distinct) == (frame.weight.isna().sum(), frame.weight.nunique())


@pytest.mark.parametrize("key", engine.TABLE_VIEWS)
@pytest.mark.parametrize("rows", [1, 3, 80])
def test_every_picture_takes_every_kind_of_column_or_says_why_not(key, rows):
    frame = mixed_frame(rows).assign(empty=np.nan, same=2.5, name=[f"n{row}" for row in range(rows)])
    table, view = engine.Table.from_frame(frame.assign(huge=frame.dose * 1e200)), engine.TABLE_VIEWS[key]
    for option in view.attempt(table, {}, engine.Work()).options:
        for value, _ in option.choices:
            picture = view.attempt(table, {option.name: value}, engine.Work()).picture
            assert picture.endswith(".") if isinstance(picture, str) else picture.title and picture.caption


def test_quarters_have_names_of_their_own_and_none_is_empty():
    table = table_of(close=1 + np.arange(21) * 2e-6, tied=np.minimum(np.arange(21.0), 12) + 0.5)
    close, tied = (engine.TABLE_VIEWS["cross_table"].draw(table, {"down": name}).y.ticks[:-1] for name in table.names)
    assert close == ("up to 1.00001", "over 1.00001, up to 1.00002", "over 1.00002, up to 1.00003", "over 1.00003")
    assert tied == ("up to 5.5", "over 5.5, up to 10.5", "over 10.5, up to 12.5")


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("key", ["histogram", "box", "scatter", "density", "timeline", "matrix", "pmf", "ecdf", "fits"])
def test_numbers_too_large_for_an_axis_are_refused_rather_than_left_out(key):
    values = np.linspace(-0.8, 0.9, 40) * 1e308
    with pytest.raises(engine.InputError, match="too large to draw"):
        engine.TABLE_VIEWS[key].draw(table_of(a=values, b=values))
