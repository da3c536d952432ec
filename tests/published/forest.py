"""The published figures for random forests and bagging."""

import math
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

import engine

BENCH = Path(__file__).parents[3] / "shared" / "data" / "bench"
TARGETS = {
    "glass": "type",
    "sonar": "object",
    "ionosphere": "radar_return",
    "pima_diabetes": "diabetes",
    "vehicle": "class",
    "letter": "letter",
}


@cache
def _table(name):
    return engine.read_table(BENCH / f"{name}.csv")


def _splits(name):
    """Letter has one fixed split; the others have 100 random ones, with a tenth held out."""
    table = _table(name)
    if name == "letter":
        yield table.take(np.arange(15_000)), table.take(np.arange(15_000, len(table)))
        return
    random = np.random.default_rng(0)
    for _ in range(100):
        test, train = np.split(random.permutation(len(table)), [round(len(table) / 10)])
        yield table.take(train), table.take(test)


def _percent_wrong(name, learn):
    errors = []
    for seed, (train, test) in enumerate(_splits(name)):
        run = learn(partial(engine.train, train, TARGETS[name], validation=None, seed=seed), len(train.names) - 1)
        errors.append(np.mean(run.model.predict(test).values != test.frame[TARGETS[name]].to_numpy()))
    return 100 * float(np.mean(errors))


def _single(train, width):
    return train("random_forest", {"trees": 100, "columns_per_split": 1})


def _selection(train, width):
    runs = [train("random_forest", {"trees": 100, "columns_per_split": n}) for n in (1, int(math.log2(width) + 1))]
    return max(runs, key=lambda run: engine.out_of_bag(run).scores["accuracy"])


def _bagging(train, width):
    return train("bagging", {"copies": 50})


def _spam():
    table = _table("spam")
    held_out = (table.frame["split"] == "test").to_numpy()
    train, test = (table.take(np.flatnonzero(rows)) for rows in (~held_out, held_out))
    inputs = [name for name in table.names if name not in ("class", "split")]
    run = engine.train(train, "class", "random_forest", {"trees": 500}, inputs, validation=engine.TestTable(test))
    return run.scores["misclassification_rate"]


FIGURES: dict[str, Callable[[], float]] = {
    "spam_forest": _spam,
    **{f"breiman2001_{name}_forest_single": partial(_percent_wrong, name, _single) for name in TARGETS},
    **{f"breiman2001_{name}_forest_selection": partial(_percent_wrong, name, _selection) for name in TARGETS},
    **{
        f"breiman1996_{name}_bagging": partial(_percent_wrong, name, _bagging)
        for name in ("glass", "ionosphere", "pima_diabetes", "letter")
    },
}
SLOW = {key for key in FIGURES if "spam" not in key and "letter" not in key}
