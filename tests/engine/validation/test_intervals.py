import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from engine.validation.out_of_fold import OutOfFold
from engine.validation.significance import intervals

REPEATS = 300


def held_out(actual, outputs, classes=(), groups=None):
    return OutOfFold(np.arange(len(actual)), actual, outputs, np.zeros(len(actual), int), classes, groups=groups)


def classes(random, rows):
    actual = (random.random(rows) < 0.25).astype(int)
    right = random.random(rows) < np.where(actual, 0.6, 0.9)
    return held_out(actual, np.eye(2)[np.where(right, actual, 1 - actual)], ("no", "yes"))


def groups_that_err_together(random, rows):
    groups = np.arange(rows) // 5
    right = (random.random(rows) < 0.8)[groups]
    return held_out(np.zeros(rows, int), np.eye(2)[np.where(right, 0, 1)], ("no", "yes"), groups)


def numbers(random, rows):
    predicted = random.normal(size=rows)
    return held_out(predicted + random.laplace(scale=0.5, size=rows), predicted[:, None])


def risks(random, rows, strength=1):
    risk = random.normal(size=rows)
    times, ends = random.exponential(np.exp(-strength * risk)), random.exponential(3, rows)
    return held_out(np.column_stack([np.minimum(times, ends), times < ends]), risk[:, None])


def weak_risks(random, rows):
    return risks(random, rows, 0.3)


def coverage(draw, name):
    random = np.random.default_rng(0)
    truth = draw(random, 50_000).scores()[name]
    low, high = np.array([intervals(draw(random, 150))[name] for _ in range(REPEATS)]).T
    return np.mean((low <= truth) & (truth <= high))


@pytest.mark.parametrize(
    ("draw", "name"),
    [
        (classes, "accuracy"),
        (classes, "balanced_accuracy"),
        (groups_that_err_together, "accuracy"),
        (numbers, "r2"),
        (numbers, "mae"),
        (risks, "concordance"),
        (weak_risks, "hazard_ratio"),
    ],
)
def test_an_interval_holds_the_true_score_about_95_times_in_100(draw, name):
    assert 0.91 <= coverage(draw, name) <= 0.99


def test_the_interval_on_a_large_hazard_ratio_errs_on_the_wide_side():
    assert coverage(risks, "hazard_ratio") >= 0.95


def test_the_interval_on_accuracy_is_wilsons():
    some = classes(np.random.default_rng(0), 80)
    expected = proportion_confint(np.sum(some.predicted == some.actual), 80, method="wilson")
    assert intervals(some)["accuracy"] == pytest.approx(expected, abs=1e-4)


def test_a_perfect_score_on_few_rows_is_not_called_certain():
    actual = np.arange(10) % 2
    assert intervals(held_out(actual, np.eye(2)[actual], ("no", "yes")))["accuracy"] == pytest.approx((0.722, 1), 1e-3)
    assert intervals(held_out(actual[:4], np.eye(2)[actual[:4]], ("no", "yes"))) == {}
