from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

import engine
from engine.training.train import run_training
from tests.invented import labels, numbers, table_of


@pytest.fixture(scope="module")
def patients():
    matrix, signal = numbers(width=2)
    return table_of(age=matrix[:, 1] * 5, smoker=(matrix[:, 0] > 3) * 1.0, y=labels(signal, 2))


def draw(run, **chosen):
    return engine.run_views(run)["coefficients"].draw(run, chosen | {"class": "b"})


@pytest.mark.parametrize("step", ["spread", "unit"])
def test_odds_ratios_and_whiskers_match_statsmodels_and_yes_or_no_rises_by_one(patients, step):
    frame = patients.frame
    inputs = frame[["age", "smoker"]].astype(float)
    reference = sm.Logit((frame.y == "b").astype(float), sm.add_constant(inputs)).fit(disp=False)
    chart = draw(engine.train(patients, "y", "logistic", {"regularisation": "none"}, validation=None), step=step)
    (bars,), names = chart.layers, list(chart.y.ticks)
    rises = np.array([inputs.age.std(ddof=0) if (name, step) == ("age", "spread") else 1 for name in names])
    assert bars.bases + bars.lengths == pytest.approx(np.exp(reference.params[names].to_numpy() * rises))
    assert np.array([bars.low, bars.high]) == pytest.approx(
        np.exp(reference.conf_int().loc[names].to_numpy().T * rises)
    )
    assert not chart.fixes


@pytest.mark.parametrize(
    ("key", "settings"),
    [("logistic", {}), ("lda", {})],
)
def test_a_fit_without_intervals_offers_one_that_has_them(patients, key, settings):
    (fix,) = draw(engine.train(patients, "y", key, settings, validation=None), show="table").fixes
    key, settings = fix.changes.get("algorithm", key), settings | fix.changes["settings"]
    assert "p-value" in draw(engine.train(patients, "y", key, settings, validation=None), show="table").headings


def test_an_offer_on_a_tuned_run_names_the_method_so_that_the_search_is_not_repeated(patients):
    run = engine.tune(patients, "y", "logistic", vary={"penalty": [1, 10]}, validation=None)
    assert draw(run).fixes[0].changes["algorithm"] == "logistic"


def wards(rare="C"):
    """Nobody in the rare ward has the outcome b."""
    random = np.random.default_rng(0)
    ward, age = np.repeat(["A", "B", rare], [150, 120, 30]), random.normal(size=300)
    y = np.where((random.random(300) < 1 / (1 + np.exp(-age))) & (ward != rare), "b", "a")
    return table_of(age=age, ward=ward, y=y)


@pytest.mark.parametrize("weights", ["none", "balanced"])
@pytest.mark.parametrize("forgotten", [(), ("flat_root", "error_root", "settled")])
def test_a_separated_level_has_no_odds_ratio_anywhere(weights, forgotten):
    run = engine.train(wards(), "y", "logistic", {"regularisation": "none", "class_weights": weights}, validation=None)
    details = {name: value for name, value in run.model.details.items() if name not in forgotten}
    run = replace(run, model=replace(run.model, details=details))
    found, name = engine.coefficients(run.model, "b"), "ward = C (vs A)"
    assert [each for each, flat in zip(found.names, found.unbounded, strict=True) if flat] == [name]
    figures = np.array([found.values, found.odds_ratios, found.p_values, *found.intervals])
    assert np.isnan(figures[:, -1]).all() and np.isfinite(figures[:2, :-1]).all()
    sheet, chart = draw(run, show="table"), draw(run)
    _, coefficient, ratio, *rest = sheet.rows[-1]
    assert ratio == "no estimate" and np.isnan([coefficient, *rest]).all() and "repeat" not in sheet.caption
    assert name not in chart.y.ticks and name in chart.footnote and name in sheet.caption


@pytest.mark.parametrize("weights", ["none", "balanced"])
def test_classes_that_are_split_perfectly_have_no_odds_ratios_and_a_way_to_get_some(weights):
    table = table_of(x=np.arange(40) / 7, y=["a"] * 25 + ["b"] * 15)
    settings = {"regularisation": "none", "class_weights": weights}
    run = engine.train(table, "y", "logistic", settings, ["x"], validation=None)
    assert np.isnan(engine.coefficients(run.model).odds_ratios).all()
    picture = draw(run)
    assert [row[2] for row in picture.rows] == ["no estimate"] * 2
    again = run_training(run.request.changed(picture.fixes[0].changes))
    assert np.isfinite(engine.coefficients(again.model).odds_ratios).all()
