"""Published figures for single trees."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

import engine

BENCH = Path(__file__).parents[3] / "shared" / "data" / "bench"
BREIMAN_TARGETS = {"glass": "type", "ionosphere": "radar_return", "pima_diabetes": "diabetes"}


def _error(learned, unseen, target, algorithm="cart", **options):
    return (
        1 - engine.train(learned, target, algorithm, validation=engine.TestTable(unseen), **options).scores["accuracy"]
    )


@cache
def _weather():
    return engine.first_question(engine.train(engine.read_table(BENCH / "weather.csv"), "play", "id3", validation=None))


def _adult():
    """Without the rows that have gaps, as the donors ran it."""
    tables = [engine.read_table(BENCH / f"adult.{part}.csv") for part in ("train", "test")]
    learned, unseen = (table.take(np.flatnonzero(table.frame.notna().all(axis=1))) for table in tables)
    return _error(learned, unseen, "income", "c45")


def _spam():
    """The book grows its tree by entropy, and prunes it to the simplest within a standard error of the best."""
    table = engine.read_table(BENCH / "spam.csv")
    test = (table.frame["split"] == "test").to_numpy(bool)
    learned, unseen = table.take(np.flatnonzero(~test)), table.take(np.flatnonzero(test))
    settings = {"criterion": "entropy", "pruning_rule": "simplest"}
    return _error(learned, unseen, "class", settings=settings, inputs=table.names[:-2])


def _breiman(name):
    table, errors = engine.read_table(BENCH / f"{name}.csv"), []
    for seed in range(100):
        unseen, learned = np.split(np.random.default_rng(seed).permutation(len(table)), [round(len(table) / 10)])
        errors.append(_error(table.take(learned), table.take(unseen), BREIMAN_TARGETS[name], seed=seed))
    return 100 * float(np.mean(errors))


def _letter():
    table = engine.read_table(BENCH / "letter.csv")
    return 100 * _error(table.take(np.arange(15_000)), table.take(np.arange(15_000, 20_000)), "letter")


FIGURES: dict[str, Callable[[], float | list[float]]] = {
    "weather_entropy": lambda: _weather().entropy,
    "weather_gain": lambda: _weather().gains.tolist(),
    "weather_gain_ratio": lambda: _weather().gain_ratios.tolist(),
    "adult_c45": _adult,
    "spam_tree": _spam,
    **{f"breiman1996_{name}_tree": partial(_breiman, name) for name in BREIMAN_TARGETS},
    "breiman1996_letter_tree": _letter,
}
SLOW: set[str] = {f"breiman1996_{name}_tree" for name in BREIMAN_TARGETS}
