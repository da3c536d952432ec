import numpy as np
import pytest
import statsmodels.api as sm

import engine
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
    assert not chart.offers


@pytest.mark.parametrize(
    ("key", "settings"),
    [("logistic", {}), ("logistic", {"regularisation": "none", "class_weights": "balanced"}), ("lda", {})],
)
def test_a_fit_without_intervals_offers_one_that_has_them(patients, key, settings):
    (offer,) = draw(engine.train(patients, "y", key, settings, validation=None), show="table").offers
    key, settings = offer.changes.get("algorithm", key), settings | offer.changes["settings"]
    assert "p-value" in draw(engine.train(patients, "y", key, settings, validation=None), show="table").headings


def test_an_offer_on_a_tuned_run_names_the_method_so_that_the_search_is_not_repeated(patients):
    run = engine.tune(patients, "y", "logistic", vary={"penalty": [1, 10]}, validation=None)
    assert draw(run).offers[0].changes["algorithm"] == "logistic"
