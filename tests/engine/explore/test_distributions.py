import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import engine

RANDOM = np.random.default_rng(0)
SKEWED = RANDOM.gamma(3, 2, 400)
COUNTS = RANDOM.poisson(3, 300)
SHARES = np.linspace(0.001, 0.999, 40)


def test_pmf_and_ecdf_count_ties_and_leave_out_gaps():
    values = [3, 1, None, 3, 2.5, 3]
    assert [list(part) for part in engine.pmf(values)] == [[1, 2.5, 3], [0.2, 0.2, 0.6]]
    assert [list(part) for part in engine.pmf(["b", "a", None, "b", "b"])] == [["a", "b"], [0.25, 0.75]]
    reference = stats.ecdf(COUNTS).cdf
    assert np.array(engine.ecdf(COUNTS)) == pytest.approx(np.array([reference.quantiles, reference.probabilities]))


@pytest.mark.parametrize(("ours", "numpys"), [("root", "sqrt"), ("freedman_diaconis", "fd"), (7, 7)])
def test_histogram_densities_match_numpy(ours, numpys):
    edges, heights = engine.histogram(SKEWED, ours, "density")
    expected = np.histogram(SKEWED, numpys, density=True)
    assert (heights, edges) == (pytest.approx(expected[0]), pytest.approx(expected[1]))


def test_bins_hold_their_left_edge_and_the_last_also_its_right():
    assert list(engine.histogram([0, 0.5, 0.5, 1, 1.5], 3)[1]) == [1, 2, 2]


@pytest.mark.parametrize("window", ["gaussian", "rectangular"])
def test_a_density_is_the_same_curve_in_any_units(window):
    assert engine.kde_bandwidth(SKEWED) == pytest.approx((4 * SKEWED.std(ddof=1) ** 5 / (3 * len(SKEWED))) ** 0.2)
    (metres, per_metre), (millimetres, per_millimetre) = (engine.kde(SKEWED * by, window=window) for by in (1, 1_000))
    assert millimetres == pytest.approx(metres * 1_000)
    assert per_millimetre == pytest.approx(per_metre / 1_000)
    assert np.trapezoid(per_metre, metres) == pytest.approx(1, abs=0.01)


def test_the_robust_bandwidth_ignores_an_outlier():
    assert engine.kde_bandwidth([*SKEWED, 1e6], rule="robust") == pytest.approx(
        0.9 * stats.iqr([*SKEWED, 1e6]) / 1.34 * 401**-0.2
    )


def test_a_far_outlier_does_not_blur_the_density():
    values = np.array([*SKEWED, 1e9, -1e7])
    points, heights = engine.kde(values, 0.5)
    assert heights == pytest.approx(stats.norm(values, 0.5).pdf(points[:, None]).mean(axis=1), abs=1e-4)
    assert np.trapezoid(heights, points) == pytest.approx(1, abs=1e-3)


def test_principal_components_do_not_depend_on_where_zero_is():
    along = np.random.default_rng(1).normal(size=(200, 2)) * [3, 0.3] @ np.array([[1, -1], [1, 1]])
    matrix = along + 500  # uncentred, the first component would point at the cloud, across its length
    found = engine.pca(engine.Table.from_frame(pd.DataFrame(matrix, columns=["a", "b"])), normalise=False)
    assert abs(found.loadings[:, 0] @ [1, -1]) == pytest.approx(2**0.5, abs=1e-3)
    assert found.components.variances == pytest.approx(np.linalg.eigvalsh(np.cov(along.T, bias=True))[::-1])


@pytest.mark.parametrize("power", [1, 8, 0.01])
@pytest.mark.parametrize(
    ("family", "reference", "fixed", "parameters"),
    [
        ("normal", stats.norm, {}, lambda mean, spread: [mean, spread]),
        ("log_normal", stats.lognorm, {"floc": 0}, lambda spread, _, scale: [np.log(scale), spread]),
        ("exponential", stats.expon, {"floc": 0}, lambda _, scale: [1 / scale]),
        ("gamma", stats.gamma, {"floc": 0}, lambda shape, _, scale: [shape, scale]),
        ("uniform", stats.uniform, {}, lambda low, width: [low, low + width]),
    ],
)
def test_continuous_fits_match_scipy(family, reference, fixed, parameters, power):
    values = SKEWED**power
    fit, found = engine.fit_distribution(values, family), reference.fit(values, **fixed)
    frozen = reference(*found)
    assert list(fit.parameters.values()) == pytest.approx(parameters(*found), rel=1e-8)
    assert fit.log_likelihood == pytest.approx(frozen.logpdf(values).sum(), rel=1e-9)
    assert fit.aic == pytest.approx(2 * len(parameters(*found)) - 2 * fit.log_likelihood)
    assert fit.distribution.quantile(SHARES) == pytest.approx(frozen.ppf(SHARES))
    assert fit.largest_gap == pytest.approx(stats.kstest(values, frozen.cdf).statistic, abs=1e-3)


@pytest.mark.parametrize("power", [1, 8, 0.01])
def test_weibull_matches_scipy(power):
    """scipy only searches for this one, so it is started at our answer and must find none better."""
    fit = engine.fit_distribution(values := SKEWED**power, "weibull")
    shape, scale = fit.parameters.values()
    frozen = stats.weibull_min(shape, 0, scale)
    assert stats.weibull_min.fit(values, shape, floc=0, scale=scale) == pytest.approx((shape, 0, scale), rel=1e-4)
    assert fit.log_likelihood == pytest.approx(frozen.logpdf(values).sum(), rel=1e-9)
    assert fit.distribution.quantile(SHARES) == pytest.approx(frozen.ppf(SHARES))
    assert fit.distribution.cdf(values) == pytest.approx(frozen.cdf(values))


def test_a_gamma_fitted_far_from_zero_is_as_likely_as_the_normal_that_it_approaches():
    values = np.random.default_rng(0).normal(1.7e9, 100, 500)
    gamma, normal = (engine.fit_distribution(values, family) for family in ("gamma", "normal"))
    assert gamma.log_likelihood == pytest.approx(normal.log_likelihood, abs=1e-3)


@pytest.mark.parametrize("times", [1, 100_000])
def test_poisson_matches_scipy(times):
    counts = COUNTS * times
    fit, frozen = engine.fit_distribution(counts, "poisson"), stats.poisson(counts.mean())
    assert fit.parameters == pytest.approx({"mean": counts.mean()})
    assert fit.aic == pytest.approx(2 - 2 * frozen.logpmf(counts).sum())
    assert list(fit.distribution.quantile(SHARES)) == list(frozen.ppf(SHARES))


def test_labels_get_their_shares():
    fit = engine.fit_distributions(["yes"] * 3 + ["no"] * 7)[0]
    assert (fit.family, fit.distribution.outcome, fit.parameters) == ("bernoulli", "yes", {"probability": 0.3})
    assert fit.aic == pytest.approx(2 - 2 * stats.bernoulli(0.3).logpmf([1] * 3 + [0] * 7).sum())
    (fit,) = engine.fit_distributions(list("aaaaabbbcc"))
    assert fit.parameters == {"a": 0.5, "b": 0.3, "c": 0.2}
    assert fit.aic == pytest.approx(4 + 2 * 10 * stats.entropy([5, 3, 2]))
    assert engine.fit_distribution([0] * 20, "bernoulli").parameters == {"probability": 0}


@pytest.mark.parametrize(
    ("family", "draw"),
    [
        ("normal", lambda random: random.normal(50, 10, 2_000)),
        ("normal", lambda random: random.normal(170, 30, 2_000).round()),
        ("log_normal", lambda random: random.lognormal(size=2_000)),
        ("exponential", lambda random: random.exponential(5, 2_000)),
        ("gamma", lambda random: random.gamma(3, size=2_000)),
        ("weibull", lambda random: 300 * random.weibull(9, 2_000)),
        ("uniform", lambda random: random.uniform(-1, 4, 2_000)),
        ("poisson", lambda random: random.poisson(4, 2_000)),
        # In the last three a density has the lowest AIC of all, which means nothing.
        ("poisson", lambda random: random.poisson(0.3, 2_000)),
        ("bernoulli", lambda random: random.integers(2, size=2_000)),
        ("categorical", lambda random: random.choice([0.1, 0.2, 0.5], 2_000)),
    ],
)
def test_the_family_that_made_the_values_comes_first(family, draw):
    fits = engine.fit_distributions(draw(np.random.default_rng(1)))
    assert (fits[0].family, fits[0].poor) == (family, False)
    for kind in (True, False):
        scores = [round(fit.aic, 6) for fit in fits if fit.discrete == kind]
        assert scores == sorted(scores)


def _conjugates(family, rows, average):
    """The textbook distribution of the parameter, after this many rows with this average."""
    return {
        "normal": lambda: stats.norm(average, SKEWED.std() / rows**0.5),
        "exponential": lambda: stats.gamma(rows + 1, scale=1 / (rows * average)),
        "poisson": lambda: stats.gamma(rows * average + 1, scale=1 / rows),
    }[family]()


@pytest.mark.parametrize(
    ("family", "values", "log_likelihood"),
    [
        ("normal", SKEWED, lambda mean: stats.norm(mean, SKEWED.std()).logpdf(SKEWED).sum()),
        ("exponential", SKEWED, lambda rate: stats.expon(scale=1 / rate).logpdf(SKEWED).sum()),
        ("poisson", COUNTS, lambda mean: stats.poisson(mean).logpmf(COUNTS).sum()),
    ],
)
def test_the_map_estimate_maximises_prior_times_likelihood(family, values, log_likelihood):
    update, prior = engine.map_average(values, 4.5, 60, family), _conjugates(family, 60, 4.5)
    turned = (lambda x: 1 / x) if family == "exponential" else (lambda x: x)
    best = optimize.minimize_scalar(
        lambda x: -prior.logpdf(turned(x)) - log_likelihood(turned(x)), bounds=(1, 10), options={"xatol": 1e-9}
    )
    assert update.estimate == pytest.approx(best.x)
    x = update.estimate * np.array([0.95, 1.02, 1.1])
    seen = [log_likelihood(turned(each)) - log_likelihood(turned(values.mean())) for each in x]
    assert np.log(update.likelihood.height(x)) == pytest.approx(seen)
    assert update.prior.height(x) == pytest.approx(prior.pdf(turned(x)) / prior.pdf(turned(4.5)))
    ratios = update.posterior.height(x) / (update.prior.height(x) * update.likelihood.height(x))
    assert ratios == pytest.approx(ratios[0])
    posterior = _conjugates(family, len(values) + 60, update.estimate)
    assert update.interval == pytest.approx(sorted(turned(np.array(posterior.interval(0.95)))))


def test_shares_follow_the_beta_and_the_dirichlet():
    update, beta = engine.map_shares([0] * 20, {1: 0.3}, 10)["1"], stats.beta(1 + 3, 1 + 7 + 20)
    assert (update.estimate, update.interval) == (pytest.approx(0.1), pytest.approx(beta.interval(0.95)))
    assert update.posterior.height(SHARES) == pytest.approx(beta.pdf(SHARES) / beta.pdf(0.1))

    updates = engine.map_shares(list("aaaaabbbcc"), {"c": 0.6}, 20)
    weights = 1 + np.array([4, 4, 12]) + [5, 3, 2]
    assert [each.estimate for each in updates.values()] == pytest.approx((weights - 1) / (weights - 1).sum())
    draws = stats.dirichlet(weights).rvs(50_000, random_state=0)
    assert updates["c"].interval == pytest.approx(np.quantile(draws[:, 2], [0.025, 0.975]), abs=0.004)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: engine.kde([]), "no values"),
        (lambda: engine.kde([np.nan]), "is empty"),
        (lambda: engine.kde(np.ones((3, 2))), "single column"),
        (lambda: engine.kde(["a", "b", "a"]), "holds labels"),
        (lambda: engine.kde([2, 2]), "all the same"),
        (lambda: engine.kde(SKEWED, 0), "above zero"),
        (lambda: engine.kde(SKEWED, window="box"), "gaussian or rectangular"),
        (lambda: engine.histogram(SKEWED, 2.5), "whole number"),
        (lambda: engine.histogram(SKEWED, "scott"), "sturges"),
        (lambda: engine.fit_distributions([2.5, 2.5]), "same value in every row"),
        (lambda: engine.fit_distribution([0, 1, 2], "gamma"), "every value above zero"),
        (lambda: engine.fit_distribution(SKEWED, "poisson"), "needs counts"),
        (lambda: engine.map_average(COUNTS, -1, 5, "poisson"), "above zero"),
        (lambda: engine.map_average(SKEWED, np.nan, 5), "must be a number"),
        (lambda: engine.map_average(SKEWED, 1, 0), "above zero"),
        (lambda: engine.map_shares(SKEWED, {}, 5), "cannot describe"),
        (lambda: engine.map_shares(list("aabb"), {"c": 0.5}, 5), "a or b"),
        (lambda: engine.map_shares(list("aabb"), {"a": 30}, 5), "from 0 to 1"),
        (lambda: engine.map_shares(list("aabb"), {"a": 0.5, "b": 0.2}, 5), "add up to 0.7"),
    ],
)
def test_bad_input_is_refused_in_words(call, words):
    with pytest.raises(engine.InputError, match=words):
        call()
