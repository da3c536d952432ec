"""Whether there are enough rows, in all and in each class."""

import numpy as np

from engine import wording
from engine.notes import Note
from engine.offers import Offer
from engine.settings import Values
from engine.tables.column import Column

FEWEST_ROWS_TO_JUDGE = 30
RARE_CLASS = 5
LOPSIDED = 6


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


def balance_notes(answers: Column, settings: Values, threshold: float | None = None) -> list[Note]:
    """Classes that are too rare to learn at all have a note of their own. A threshold is a remedy, as weights are."""
    if not answers.levels:
        return []
    counts = np.bincount(answers.data)
    rarest = int(np.where(counts < RARE_CLASS, len(answers), counts).argmin())
    if counts[rarest] < RARE_CLASS or counts.max() < LOPSIDED * counts[rarest]:
        return []
    text = (
        f"The classes of {wording.quoted(answers.name)} are unbalanced: {wording.quoted(answers.levels[rarest])} is "
        f"{wording.percent(counts[rarest] / len(answers))} of the rows, so a model can miss them all and still look "
        "accurate; go by balanced accuracy."
    )
    if threshold is not None:
        return [Note(text, (answers.name,))]
    weights = settings.get("class_weights")
    weigh = Offer("Weigh the classes equally", {"settings": {"class_weights": "balanced"}})
    offers = (weigh,) if weights == "none" else ()
    return [Note(text, (answers.name,), warning=weights != "balanced", offers=offers)]
