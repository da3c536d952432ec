import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import integrate, optimize, stats
from statsmodels.tools.eval_measures import aicc

import engine
from engine.explore.curves.fitting import fit_curve
from engine.explore.curves.forms import FORMS, polynomial
from tests.invented import table_of

X = np.linspace(0.5, 40, 60)
NOISE = np.random.default_rng(0).normal(size=len(X))
# Each as a textbook writes it, with true values in the order of the fit's own parameters.
TEXTBOOK = {
    "line": (lambda x, a, c: c + a * x, [2, -7]),
    "exponential": (lambda x, a, c, k: c + a * np.exp(k * x), [80, 20, -0.15]),
    "power": (lambda x, a, c, n: c + a * x**n, [3, 5, 1.7]),
    "logarithm": (lambda x, a, c: c + a * np.log(x), [4, 1]),
    "saturation": (lambda x, a, c, k: c + a * x / (k + x), [12, 1, 6]),
    "sigmoid": (lambda x, a, c, m, w: c + a / (1 + np.exp((m - x) / w)), [-5_000, 5_300, 27, 1.5]),
    "dose_response": (lambda x, a, c, k, n: c + a * x**n / (k**n + x**n), [-90, 100, 8, 2.5]),
    "gaussian": (lambda x, a, c, m, w: c + a * np.exp(-((x - m) ** 2) / (2 * (w / 2.354820045) ** 2)), [-3, 9, 11, 2]),
    "lorentzian": (lambda x, a, c, m, w: c + a * (w / 2) ** 2 / ((x - m) ** 2 + (w / 2) ** 2), [0.4, 0.05, 30, 5]),
}


def fitted(key, x, y, constant=True, relative=False):
    return fit_curve(x, y, FORMS[key], constant, relative, engine.Work())


def measured(key):
    function, truth = TEXTBOOK[key]
    return (y := function(X, *truth)) + NOISE * np.ptp(y) / 200


def draw(table, **chosen):
    return engine.TABLE_VIEWS["curve"].draw(table, {"x": "x", "y": "y"} | chosen)


def calculated(text, x):
    """The equation as someone would type it into a calculator."""
    typed = text.removeprefix("y = ").replace("·", "*").replace("^", "**")
    for power, raised in enumerate("²³⁴⁵⁶", 2):
        typed = typed.replace(raised, f"**{power}")
    return eval(typed, {"x": x, "exp": np.exp, "ln": np.log})


@pytest.mark.parametrize("relative", [False, True])
@pytest.mark.parametrize("key", TEXTBOOK)
def test_parameters_and_errors_match_scipy_started_at_the_truth(key, relative):
    (function, truth), y = TEXTBOOK[key], measured(key)
    values, covariance = optimize.curve_fit(function, X, y, truth, np.abs(y) if relative else None, ftol=1e-14)
    fit, errors = fitted(key, X, y, relative=relative), np.sqrt(np.diag(covariance))
    found = fit.estimates[: len(truth)]
    assert (fit.parameters - values) / errors == pytest.approx(0, abs=1e-3)
    assert [each.error for each in found] == pytest.approx(errors, rel=1e-3)
    assert [each.high - each.value for each in found] == pytest.approx(
        errors * stats.t.ppf(0.975, 60 - len(truth)), 1e-3
    )
    assert calculated(fit.text, X) == pytest.approx(fit.at(X), abs=np.ptp(y) / 900)
    assert relative or not fit.strays


@pytest.mark.parametrize("key", ["exponential", "sigmoid", "gaussian"])
@pytest.mark.parametrize(("unit", "start", "size"), [(1e-9, 0, 1e12), (60, 1.7e9, 1e-15), (-1, -2_000, 1)])
def test_the_same_curve_is_found_in_any_units(key, unit, start, size):
    x, y = start + X * unit, measured(key)
    usual, moved = fitted(key, X, y), fitted(key, x, y * size)
    assert moved.at(x) / size == pytest.approx(usual.at(X), rel=1e-5)
    assert moved.margin(x) / size == pytest.approx(usual.margin(X), rel=1e-3)
    assert calculated(moved.text, x) / size == pytest.approx(usual.at(X), abs=np.ptp(y) / 900)


@pytest.mark.parametrize("key", ["sigmoid", "dose_response"])
@pytest.mark.parametrize("height", [7, -7])
@pytest.mark.parametrize("bend", [2, -2])
def test_without_a_constant_a_step_may_start_or_end_at_zero(key, height, bend):
    y = TEXTBOOK[key][0](X, height, 0, 15, bend)
    assert fitted(key, X, y, constant=False).parameters == pytest.approx([height, 15, bend])


def test_a_polynomial_and_its_band_match_statsmodels():
    y, design = measured("sigmoid"), np.c_[X, X**2, X**3, np.ones(len(X))]
    fit, reference = fit_curve(X, y, polynomial(3), True, False, engine.Work()), sm.OLS(y, design).fit()
    assert np.array([(each.low, each.high) for each in fit.estimates]) == pytest.approx(reference.conf_int())
    assert np.c_[fit.at(X) - fit.margin(X), fit.at(X) + fit.margin(X)] == pytest.approx(
        reference.get_prediction(design).conf_int()
    )
    assert (fit.r2, fit.aicc) == pytest.approx((reference.rsquared, aicc(reference.llf, 60, 5))) and fit.strays


@pytest.mark.parametrize("name", ["Norris", "Pontius", "NoInt1", "Wampler3", "Wampler4"])
def test_polynomials_match_the_certified_values(shared, name):
    known = json.loads((shared / "data" / "nist" / "certified.json").read_text())["sets"][name]
    frame = pd.read_csv(shared / "data" / "nist" / known["file"], dtype=float)
    form, constant = polynomial(known["polynomial_degree"]), known["intercept"]
    fit = fit_curve(frame.x.to_numpy(), frame.y.to_numpy(), form, constant, False, engine.Work())
    assert np.roll(fit.parameters, constant) == pytest.approx(known["coefficients"], rel=1e-6)
    assert np.roll([each.error for each in fit.estimates], constant) == pytest.approx(known["standard_errors"], 1e-6)


def test_an_equation_far_from_zero_keeps_the_figures_that_it_needs():
    years = np.arange(1990.0, 2025)
    fit = fit_curve(years, np.sin(years / 5), polynomial(5), True, False, engine.Work())
    assert "(x - 1990)⁵" in fit.text and calculated(fit.text, years) == pytest.approx(fit.at(years), abs=0.002)


@pytest.mark.parametrize("key", ["gaussian", "lorentzian"])
def test_a_peaks_area_is_the_integral_above_its_baseline(key):
    fit = fitted(key, X, measured(key))
    height, _, _, width = fit.parameters
    area = integrate.quad(TEXTBOOK[key][0], -np.inf, np.inf, (height, 0, 0, width))[0]
    assert fit.estimates[-1].value == pytest.approx(area)


def test_a_half_life_has_the_relative_error_of_its_rate():
    *_, rate, half_life = fitted("exponential", X, measured("exponential")).estimates
    assert (half_life.value, half_life.error / half_life.value) == pytest.approx(
        (np.log(0.5) / rate.value, -rate.error / rate.value)
    )


def test_a_narrow_peak_is_found_among_many_rows_and_all_of_them_are_fitted():
    random = np.random.default_rng(0)
    x, (function, _) = random.uniform(0, 1_000, 20_000), TEXTBOOK["gaussian"]
    y = function(x, 5, 1, 613, 4) + random.normal(0, 0.3, len(x))
    assert fitted("gaussian", x, y).parameters == pytest.approx(
        optimize.curve_fit(function, x, y, [5, 1, 613, 4])[0], 1e-5
    )


@pytest.mark.parametrize("key", ["sigmoid", "gaussian", "saturation"])
def test_parameters_that_the_rows_do_not_settle_get_no_interval(key):
    table = table_of(x=X, y=3 * X if key == "saturation" else np.exp(X / 9))
    chart = draw(table, form=key)
    assert "do not settle" in chart.caption and "not settled" in chart.footnote and chart.layers[-1].low is None
    assert {row[2] for row in draw(table, form=key, show="parameters").rows} == {""}


@pytest.mark.parametrize("key", ["exponential", "sigmoid", "lorentzian"])
def test_the_curve_that_made_the_rows_is_ranked_first(key):
    assert draw(table_of(x=X, y=measured(key)), show="rivals").rows[0][:2] == (FORMS[key].label, "0.0")


def test_a_simpler_curve_is_named_where_a_richer_one_wins_by_luck():
    assert "Straight line is simpler" in draw(table_of(x=X, y=measured("line")), show="rivals").caption
    assert draw(table_of(x=X, y=3 * X + 1), show="rivals").caption.startswith("Straight line fits best. Prefer")


def test_each_colour_is_fitted_within_the_range_and_a_log_axis_changes_only_the_view():
    x = np.r_[0:8.0, 0:8, 1]
    table = table_of(x=x, y=np.where(x > 5, 99, np.r_[1 + 2 * x[:8], 4 - x[8:]]), alloy=[*"a" * 8, *"b" * 8, "c"])
    chosen = {"colour": "alloy", "to": 5, "log_x": True}
    sheet = draw(table, show="parameters", **chosen)
    assert [row[2] for row in sheet.rows if row[1] in ("a", "c", "N")] == ["2", "1", "6", "-1", "4", "6"]
    assert "13 of 17 rows" in sheet.caption and "No curve for “c”" in sheet.caption
    assert [(line.name, line.x[0], round(line.x[-1])) for line in draw(table, **chosen).layers[1:]] == [
        ("a", 1, 5),
        ("b", 1, 5),
    ]
    assert draw(table, show="residuals", **chosen).layers[0].y == pytest.approx(np.zeros(12), abs=1e-12)


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ({"form": "logarithm"}, "above 0, and 2 rows are not"),
        ({"form": "sigmoid"}, "needs 5 rows"),
        ({"relative": True}, "share of 0"),
        ({"from": 9}, "runs from -1 to 2"),
        ({"from": 0}, "do not vary"),
    ],
)
def test_what_cannot_be_fitted_is_refused_in_words(chosen, words):
    with pytest.raises(engine.InputError, match=words):
        draw(table_of(x=[-1.0, 0, 1, 2], y=[0.0, 3, 3, 3]), **chosen)
