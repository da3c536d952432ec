"""Published figures for support vector machines."""

from collections.abc import Callable
from pathlib import Path

import engine

DIGITS = Path(__file__).parents[2] / "resources" / "samples" / "digits.csv"


def digits_svm() -> float:
    frame = engine.read_table(DIGITS).frame
    seen, unseen = engine.Table.from_frame(frame.iloc[:898]), engine.Table.from_frame(frame.iloc[898:])
    settings = {"c": 1, "gamma": 0.001, "normalise": False, "probabilities": False}
    run = engine.train(seen, "digit", "svm", settings, task="classification", validation=engine.TestTable(unseen))
    return run.scores["accuracy"]


FIGURES: dict[str, Callable[[], float]] = {"digits_svm": digits_svm}
SLOW: set[str] = set()
