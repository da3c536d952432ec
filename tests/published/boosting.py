"""Published test errors of AdaBoost and gradient boosting."""

from collections.abc import Callable
from functools import partial

import numpy as np

import engine
from tests.conftest import ROOT

BENCH = ROOT.parent / "shared" / "data" / "bench"
DEEP_TREES = {"trees": 50, "max_depth": 8, "min_leaf": 2}
TARGETS = {
    "glass": "type",
    "sonar": "object",
    "ionosphere": "radar_return",
    "pima_diabetes": "diabetes",
    "vehicle": "class",
}


def error(table, target, algorithm, settings, tested, inputs=None):
    """The share of the `tested` rows that a model of the other rows gets wrong."""
    training, test = table.take(np.flatnonzero(~tested)), engine.TestTable(table.take(np.flatnonzero(tested)))
    return 1 - engine.train(training, target, algorithm, settings, inputs, "classification", test).scores["accuracy"]


def adaboost_on_random_splits(name: str) -> float:
    table, random = engine.read_table(BENCH / f"{name}.csv"), np.random.default_rng(0)
    tenths = (random.permutation(len(table)) < round(len(table) / 10) for _ in range(100))
    return 100 * float(np.mean([error(table, TARGETS[name], "adaboost", DEEP_TREES, tested) for tested in tenths]))


def adaboost_on_letter() -> float:
    table = engine.read_table(BENCH / "letter.csv")
    return 100 * error(table, "letter", "adaboost", DEEP_TREES | {"max_depth": None}, np.arange(len(table)) >= 15_000)


def gradient_boosting_on_spam() -> float:
    table = engine.read_table(BENCH / "spam.csv")
    inputs = [name for name in table.names if name not in ("class", "split")]
    return error(table, "class", "gradient_boosting", {}, (table.frame["split"] == "test").to_numpy(), inputs)


FIGURES: dict[str, Callable[[], float]] = {
    "spam_gradient_boosting": gradient_boosting_on_spam,
    "breiman2001_letter_adaboost": adaboost_on_letter,
    **{f"breiman2001_{name}_adaboost": partial(adaboost_on_random_splits, name) for name in TARGETS},
}
SLOW = {f"breiman2001_{name}_adaboost" for name in TARGETS}
