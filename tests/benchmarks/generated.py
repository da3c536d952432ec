"""Tables of any size, the same every time. The answers come last."""

import numpy as np
import pandas as pd

import engine

TELLING = 10
# What `engine.train` is told of each task's table.
QUESTIONS = {
    "classification": {"target": "y", "task": "classification"},
    "regression": {"target": "y", "task": "regression"},
    "survival": {"target": "y", "event": "ended"},
    "clustering": {},
}


def generated(task, rows, columns=20):
    """Ten columns tell of the answer, in straight and in curved ways, and the others are noise."""
    random = np.random.default_rng(0)
    x = random.standard_normal((columns, rows))
    if task == "clustering":
        x[:TELLING] += 1.5 * np.random.default_rng(1).normal(size=(TELLING, 8))[:, random.integers(8, size=rows)]
    frame = pd.DataFrame(x.T, copy=False).add_prefix("x")
    signal = np.linspace(1, 0.2, TELLING) @ x[:TELLING] + x[0] * x[1] + 1.5 * np.sin(2 * x[2]) + np.abs(x[3]) - 0.8
    signal += random.normal(0, 0.5, rows)
    if task == "classification":
        return frame.assign(y=pd.Categorical.from_codes((signal > 0).astype(int), ["no", "yes"]))
    if task == "survival":
        lasts, watched = random.exponential(365 * np.exp(-signal / 2)), random.exponential(1_000, rows)
        return frame.assign(ended=(lasts <= watched).astype(float), y=np.ceil(np.minimum(lasts, watched)))
    return frame.assign(y=signal) if task == "regression" else frame


def generated_table(task, rows, columns=20):
    return engine.Table.from_frame(generated(task, rows, columns), "generated")
