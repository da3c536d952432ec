"""Cells unlike any in training: labels that it never saw, and values far outside its range."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from engine.core.notes import Note
from engine.preprocessing.inputs import Input
from engine.preprocessing.matching import UNSEEN, row_numbers
from engine.preprocessing.summaries import Summaries
from engine.tables.column import GAP_CODE

# Far is further beyond an end of the training range than this share of its width.
FAR = 0.25
MOST_NOTES = 3
NAMED_IN_A_ROW = 3


def _far(raw: np.ndarray, inputs: Sequence[Input], summaries: Summaries | None) -> Iterator[tuple[int, np.ndarray]]:
    """Each input that has values far outside, with their rows."""
    for place, each in enumerate(inputs):
        if summaries and each.continuous and summaries.gap_shares[place] < 1:
            low, high = float(summaries.lows[place]), float(summaries.highs[place])
            margin = FAR * high - FAR * low
            rows = np.flatnonzero((raw[:, place] < low - margin) | (raw[:, place] > high + margin))
            if len(rows):
                yield place, rows


def training_range(each: Input, summaries: Summaries, place: int) -> str:
    return f"{each.show(summaries.lows[place])} to {each.show(summaries.highs[place])}"


def range_notes(raw: np.ndarray, inputs: Sequence[Input], summaries: Summaries | None) -> list[Note]:
    if summaries is None:
        return []
    found, notes = list(_far(raw, inputs, summaries)), []
    for place, rows in found[:MOST_NOTES]:
        each = inputs[place]
        code = "input_out_of_range_in_rows" if len(raw) > 1 else "input_out_of_range"
        span, value = training_range(each, summaries, place), each.show(raw[rows[0], place])
        note = Note.of(code, [each.name], warning=True, span=span, value=value, rows=row_numbers(rows), count=len(rows))
        notes.append(note)
    if names := tuple(inputs[place].name for place, _ in found[MOST_NOTES:]):
        notes.append(Note.of("more_inputs_out_of_range", names, warning=True))
    return notes


def row_warnings(raw: np.ndarray, inputs: Sequence[Input], summaries: Summaries | None) -> tuple[np.ndarray, pa.Array]:
    """What is out of range in each row, as codes into texts. A row with nothing of the sort has a gap."""
    unseen = ((place, np.flatnonzero(raw[:, place] == UNSEEN)) for place, each in enumerate(inputs) if each.levels)
    # For each row: how many inputs are out of range, then the first few of them.
    marks = np.zeros((len(raw), 1 + NAMED_IN_A_ROW), np.int32)
    for source in (unseen, _far(raw, inputs, summaries)):
        for place, rows in source:
            marks[rows, 0] += 1
            rows = rows[marks[rows, 0] <= NAMED_IN_A_ROW]
            marks[rows, marks[rows, 0]] = place
    flagged, codes = np.flatnonzero(marks[:, 0]), np.full(len(raw), GAP_CODE, np.int32)
    patterns, which = np.unique(marks[flagged], axis=0, return_inverse=True)
    codes[flagged] = which.ravel()
    texts = []
    for count, *places in patterns.tolist():
        faults = [
            f"{'far outside training' if inputs[place].continuous else 'unseen label'}: {inputs[place].name}"
            for place in places[:count]
        ]
        texts.append("; ".join(faults) + (f"; {count - len(faults):,} more" if count > len(faults) else ""))
    return codes, pa.array(texts, pa.string())
