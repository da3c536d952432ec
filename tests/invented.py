"""Small invented tables whose right answers are known."""

import numpy as np
import pandas as pd

import engine

WARDS = {"north": -1.5, "south": 0.0, "<east>": 1.5}


def table_of(**columns):
    return engine.Table.from_frame(pd.DataFrame(columns))


def matrix_table(matrix, answers):
    return table_of(**{f"x{place}": column for place, column in enumerate(matrix.T)}, y=answers)


def fit_all(table, key, /, work=None, **settings):
    """The last column from every other, with no rows held out."""
    *inputs, target = table.names
    return engine.train(table, target, key, settings, inputs, validation=None, work=work)


def numbers(rows=200, width=5, seed=0):
    """Correlated columns on different scales, and a noisy signal in them."""
    random = np.random.default_rng(seed)
    standard = random.normal(size=(rows, width)) + 0.5 * random.normal(size=(rows, 1))
    signal = standard @ random.normal(size=width) + random.normal(size=rows)
    return standard * np.arange(1, width + 1) + 3, signal


def labels(signal, classes):
    cuts = np.quantile(signal, np.linspace(0, 1, classes + 1)[1:-1] ** 1.3)
    return np.array(list("abcdefgh"))[np.searchsorted(cuts, signal)]


def mixed_frame(rows=240, seed=0):
    """Every kind of input, with gaps, and an outcome for each task. A straight line separates its classes."""
    random = np.random.default_rng(seed)
    group = random.integers(3, size=rows)
    dose = group * 5 + random.uniform(-1.5, 1.5, rows)
    ward = random.choice(list(WARDS), rows)
    amount = dose + pd.Series(ward).map(WARDS) + random.normal(scale=0.3, size=rows)
    return pd.DataFrame(
        {
            "dose": dose,
            "level": group * -40 + random.uniform(-12, 12, rows),
            "weight": np.where(random.random(rows) < 0.1, np.nan, random.normal(70, 10, rows)),
            "ward": pd.Categorical(np.where(random.random(rows) < 0.05, None, ward)),
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(400, size=rows), "D"),
            "outcome": np.array(["low", "mid", "=high"])[group],
            "amount": amount,
            "days": (400 * np.exp(-0.3 * dose + random.normal(scale=0.2, size=rows))).round(1),
            "ended": np.where(random.random(rows) < 0.8, "died", "alive"),
        }
    )


INPUTS = ["dose", "level", "weight", "ward", "seen"]
# What `train` needs to be told about `mixed_frame` for each task.
QUESTIONS = {
    "classification": {"target": "outcome"},
    "regression": {"target": "amount"},
    "survival": {"target": "days", "event": "ended"},
    "clustering": {},
}


def train_mixed(key, task, frame=None, **options):
    table = engine.Table.from_frame(mixed_frame() if frame is None else frame)
    return engine.train(table, algorithm=key, task=task, **{"inputs": INPUTS} | QUESTIONS[task] | options)


def cells_of(table, name=None):
    """One column as the window shows it, or all of them by name. A gap is empty."""
    if name is None:
        return {each: cells_of(table, each) for each in table.names}
    return [table[name].text_at(row) for row in range(len(table))]
