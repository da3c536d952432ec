import re

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

import engine
from engine.algorithms.algorithm import CALIBRATE
from engine.algorithms.calibration import fit_calibration
from tests.invented import fit_all, matrix_table, table_of

CALIBRATED = [key for key, entry in engine.ALGORITHMS.items() if CALIBRATE.name in (s.name for s in entry.settings)]


def echoes(rows, seed):
    """Six inputs that nearly repeat one another, and the true chance of the second class."""
    random = np.random.default_rng(seed)
    signal = random.normal(size=rows)
    matrix, chance = signal[:, None] + 0.2 * random.normal(size=(rows, 6)), expit(2 * signal - 1)
    return matrix_table(matrix, np.where(random.random(rows) < chance, "b", "a")), chance


@pytest.mark.parametrize("key", CALIBRATED)
def test_it_keeps_the_classes_never_claims_certainty_and_does_no_harm(key):
    (table, _), (new, _) = echoes(600, 0), echoes(3_000, 1)
    on, off = (fit_all(table, key, calibrate=flag).model.predict(new) for flag in (True, False))
    assert list(on.values) == list(off.values)
    assert 0 < on.probabilities.min() <= on.probabilities.max() < 1
    assert log_loss(new.frame.y, on.probabilities) < log_loss(new.frame.y, off.probabilities.clip(0, 1)) + 0.005


@pytest.mark.parametrize(("key", "settings"), [("naive_bayes", {}), ("knn", {"neighbours": 5})])
def test_an_overconfident_method_comes_to_mean_what_it_says(key, settings):
    (table, _), (new, chance) = echoes(6_000, 0), echoes(5_000, 1)
    said = fit_all(table, key, **settings).model.predict(new).probabilities[:, 1]
    for rows in (said < 0.15, said > 0.7):
        assert said[rows].mean() == pytest.approx(chance[rows].mean(), abs=0.04)


def test_odds_that_are_right_are_left_alone_and_doubled_ones_are_halved():
    random = np.random.default_rng(0)
    scores = random.normal(0, 2, 5_000)
    answers = (random.random(5_000) < expit(scores)).astype(int)
    true, doubled = (expit(np.outer(scores, [-by, by])) for by in (1, 2))
    assert not fit_calibration(true, answers, 5_000, False, engine.Work()).reshapes
    assert fit_calibration(doubled, answers, 5_000, False, engine.Work()).apply(doubled) == pytest.approx(
        true, abs=0.03
    )


@pytest.mark.parametrize("key", ["random_forest", "knn", "cart", "c45"])
def test_knowing_a_group_by_heart_earns_no_confidence(key):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), 6)
    matrix = random.normal(size=(100, 3))[groups] + 0.001 * random.normal(size=(600, 3))
    table = table_of(**dict(zip("abc", matrix.T, strict=True)), who=groups, y=random.choice(["p", "q"], 100)[groups])
    run = engine.train(table, "y", key, inputs=list("abc"), validation=engine.KFold(2, "who"))
    assert run.scores["log_loss"] < np.log(2) + 0.1


def test_equal_priors_are_not_drawn_back_to_the_datas():
    assert fit_all(echoes(200, 0)[0], "lda", priors="equal").model.adjustment is None


def test_the_equation_states_the_calibration():
    matrix = np.random.default_rng(0).standard_cauchy((400, 2))
    table = matrix_table(matrix, np.where(matrix.sum(axis=1) > 0, "b", "a"))
    model = fit_all(table, "lda").model
    remark = next(line for line in engine.equation(model).splitlines() if "calibrates" in line)
    _, bend, _, *slopes, kept, added = map(float, re.findall(r"\d[\d.]*(?:e-\d+)?(?<!\.)", remark))
    own = fit_all(table, "lda", calibrate=False).model.predict(table).probabilities
    usual = own.min(axis=1) > 1e-50
    weights = (1 + bend * np.log(own[usual].max(axis=1, keepdims=True) / own[usual])) ** (-np.array(slopes) / bend)
    expected = weights / weights.sum(axis=1, keepdims=True) * kept + added
    assert model.predict(table).probabilities[usual] == pytest.approx(expected, abs=1e-5)
