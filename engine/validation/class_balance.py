"""Whether there are enough rows, in all and in each class, and the headline scores that follow from that."""

import numpy as np

from engine.core.notes import Note, Retrain, sentence
from engine.core.settings import Values
from engine.tables.column import Column
from engine.validation.dataset import Dataset

FEWEST_ROWS_TO_JUDGE = 30
RARE_CLASS = 5
# From 70 to 30, a model can miss much of the smaller class and still look accurate.
UNEVEN = 2.3
# A fifth of so many pins a score down, and testing the other fifths would take three times as long.
ROWS_FOR_ONE_TEST, MEMBERS_FOR_ONE_TEST = 1_000_000, 5_000


def size_notes(rows: int, inputs: int) -> list[Note]:
    if inputs >= rows:
        return [Note.of("more_inputs_than_rows", warning=True, inputs=inputs, rows=rows)]
    if rows < FEWEST_ROWS_TO_JUDGE:
        return [Note.of("few_rows", warning=True, rows=rows)]
    return []


def one_test_is_enough(dataset: Dataset, rows: int) -> bool:
    """For a sample of this many of its rows."""
    if rows < ROWS_FOR_ONE_TEST or not dataset.task.supervised:
        return False
    rarest = 1 if dataset.strata is None else np.bincount(dataset.strata.astype(np.intp)).min() / len(dataset.rows)
    return bool(rows * rarest >= MEMBERS_FOR_ONE_TEST)


def rare_class_notes(answers: Column) -> list[Note]:
    counts = np.bincount(answers.data)
    rare = [
        sentence("rare_classes.each", label=answers.levels[code], rows=int(counts[code]))
        for code in np.flatnonzero(counts < RARE_CLASS)
    ]
    return [Note.of("rare_classes", [answers.name], warning=True, classes=rare)] if rare else []


def rare_class(counts: np.ndarray) -> int | None:
    """The code of the rarest, if the classes are uneven. Those too rare to learn have a note of their own."""
    rarest = int(np.where(counts < RARE_CLASS, counts.sum(), counts).argmin())
    return rarest if counts.max() >= UNEVEN * counts[rarest] >= UNEVEN * RARE_CLASS else None


def balance_notes(answers: Column, settings: Values) -> list[Note]:
    if settings.get("class_weights") != "none" or (rare := rare_class(counts := np.bincount(answers.data))) is None:
        return []
    label, share = answers.levels[rare], counts[rare] / len(answers)
    weigh = Retrain("Weigh the classes equally", {"settings": {"class_weights": "balanced"}})
    return [Note.of("uneven_classes", [answers.name], fixes=[weigh], label=label, share=share)]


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
