"""Whether there are enough rows, in all and in each class, and the headline scores that follow from that."""

import numpy as np

from engine.core import wording
from engine.core.notes import UNEVEN_CLASSES, Note, Retrain
from engine.core.settings import Values
from engine.tables.column import Column
from engine.validation.dataset import Dataset

FEWEST_ROWS_TO_JUDGE = 30
RARE_CLASS = 5
# From 70 to 30, a model can miss much of the smaller class and still look accurate.
UNEVEN = 2.3


def size_notes(rows: int, inputs: int) -> list[Note]:
    if inputs >= rows:
        text = f"With {inputs:,} input columns and only {rows:,} rows, a model can fit mere noise; trust only its test."
        return [Note(text, warning=True)]
    if rows < FEWEST_ROWS_TO_JUDGE:
        text = f"With only {rows} rows, the scores are rough: other rows could give quite different ones."
        return [Note(text, warning=True)]
    return []


def rare_class_notes(answers: Column) -> list[Note]:
    counts = np.bincount(answers.data)
    rare = [
        f"{wording.quoted(answers.levels[code])} ({wording.count(int(counts[code]), 'row')})"
        for code in np.flatnonzero(counts < RARE_CLASS)
    ]
    if not rare:
        return []
    text = (
        f"In {wording.quoted(answers.name)}, {wording.listed(rare)} {'is' if len(rare) == 1 else 'are'} kept but too "
        "rare to learn or to test reliably."
    )
    return [Note(text, (answers.name,), warning=True)]


def rare_class(counts: np.ndarray) -> int | None:
    """The code of the rarest, if the classes are uneven. Those too rare to learn have a note of their own."""
    rarest = int(np.where(counts < RARE_CLASS, counts.sum(), counts).argmin())
    return rarest if counts.max() >= UNEVEN * counts[rarest] >= UNEVEN * RARE_CLASS else None


def balance_notes(answers: Column, settings: Values) -> list[Note]:
    if settings.get("class_weights") != "none" or (rare := rare_class(counts := np.bincount(answers.data))) is None:
        return []
    text = (
        f"{wording.quoted(answers.levels[rare])} is only {wording.percent(counts[rare] / len(answers))} of the rows; "
        "weighing the classes equally finds more of it, with more false alarms."
    )
    weigh = Retrain("Weigh the classes equally", {"settings": {"class_weights": "balanced"}})
    return [Note(text, (answers.name,), fixes=(weigh,), code=UNEVEN_CLASSES)]


def headlines(dataset: Dataset) -> tuple[str, ...]:
    """The first ranks the runs. With uneven classes, accuracy would reward a model for missing the rare one."""
    if (rare := rare_code(dataset)) is None:
        return dataset.task.headlines
    if len(dataset.classes) > 2:
        return "balanced_accuracy", "accuracy"
    return "balanced_accuracy", "recall" if dataset.classes[rare] == dataset.positive else "specificity"


def rare_code(dataset: Dataset) -> int | None:
    if "rare" not in (memo := dataset.answer_column.memo):
        memo["rare"] = rare_class(np.bincount(dataset.answer_column.data)) if dataset.classes else None
    return memo["rare"]
