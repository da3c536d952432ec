"""Which columns make sensible inputs when the user has not said."""

import re
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from engine.core.notes import Note
from engine.preprocessing.text.recognising import is_free_text
from engine.tables.column import Column
from engine.tables.table import Table

ID_WORDS = {"id", "uuid", "guid", "mrn", "rowid", "identifier", "pid", "uid"}
SERIAL_WORDS = ID_WORDS | {"no", "nr", "num", "number", "index", "idx", "key", "code", "serial", "ref", "row", "#"}
SERIAL_NAMES = {"patient", "subject", "participant", "case", "record", "sample", "customer", "respondent", "obs"}
MEASURE_WORDS = {"year", "month", "week", "day", "days", "hour", "time", "age", "dose", "step", "period", "t", "x"}
FEWEST_ROWS_TO_TELL = 10
# Measurements so close together would give this many ties; labels give none. Sorted ones need less proof.
TIES_EXPECTED, TIES_EXPECTED_IF_SORTED = 10, 3
FEWEST_SORTED, FEWEST_DIGITS = 30, 5
ROWS_SAMPLED = 2_000

# Each reason, with the code of its note.
REASONS = {"empty": "empty_inputs", "constant": "constant_inputs", "text": "text_inputs", "an ID": "id_inputs"}


def unsuitable(column: Column, images: bool = False, words: bool = False) -> str | None:
    """The key in `REASONS` under which this column is left out, if any. `images` need their blank pixels too.

    Free text suits only what can learn from its `words`.
    """
    if "unsuitable" not in column.memo:
        column.memo["unsuitable"] = _judge(column)
    reason = column.memo["unsuitable"]
    if words and reason == "text" and is_free_text(column):
        return None
    return None if images and reason == "constant" and column.kind == "number" else reason


def name_words(name: str) -> list[str]:
    """In lower case, however they were joined: 'PatientID' and 'patient_id' give the same two."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _judge(column: Column) -> str | None:
    if column.gap_count == len(column):
        return "empty"
    filled = column.data[~column.gaps] if column.gap_count else column.data
    # A single label with gaps is a tick box: ticked or not.
    if filled.min() == filled.max() and not (column.gap_count and (column.kind == "category" or filled[0] == 1)):
        return "constant"
    if column.kind == "text":
        return "text"
    return "an ID" if _looks_like_id(column, filled) else None


def _looks_like_id(column: Column, filled: np.ndarray) -> bool:
    sample = filled[:ROWS_SAMPLED]
    if column.kind == "date" or len(filled) < FEWEST_ROWS_TO_TELL or (sample != np.round(sample)).any():
        return False
    words = name_words(column.name) or ["row"]
    distinct = len(np.unique(sample))
    if words[-1] in ID_WORDS or words[0] in ID_WORDS:
        return distinct > min(50, len(sample) / 2)
    if distinct < len(sample) or column.kind != "number":
        return False
    if words[-1] in SERIAL_WORDS or (len(words) == 1 and words[0] in SERIAL_NAMES):
        return True
    return not MEASURE_WORDS.intersection(words) and not are_years(filled) and _numbers_rows(filled)


def is_plainly_id(column: Column) -> bool:
    named = not (SERIAL_WORDS | SERIAL_NAMES).isdisjoint(name_words(column.name))
    return named or bool(column.data[0] in (0, 1) and (np.diff(column.data) == 1).all())


def _numbers_rows(values: np.ndarray) -> bool:
    """Whether these whole numbers all differ as only labels would."""
    steps, spacing = np.diff(values), np.diff(np.sort(values))
    if (steps == 1).all():  # a short run from elsewhere may be heights or ages
        return bool(len(values) >= 100 or values[0] % 100 <= 1 or values[0] > 1_000)
    # Even steps of another size are the settings of an experiment.
    if spacing.min() == 0 or spacing.min() == spacing.max() > 1 or np.abs(values).max() > 2**53:
        return False
    in_order = (steps > 0).all() or (steps < 0).all()
    ties = len(values) / 2 / np.mean(np.sort(spacing)[: max(len(spacing) * 9 // 10, 1)])
    # Numbering starts near 1 or at a round number, where sizes and prices start anywhere.
    if ties < len(values) / 5 and values.min() > np.ptp(values) / 10 and values.max() > 2 * values.min():
        ties = 0
    if not in_order or len(values) < FEWEST_SORTED:
        return bool(ties >= TIES_EXPECTED)
    low, high = (f"{each:.0f}" for each in (values.min(), values.max()))
    unix_seconds = len(low) == 10 and low[0] == "1"
    return bool(ties >= TIES_EXPECTED_IF_SORTED) or (len(low) == len(high) >= FEWEST_DIGITS and not unix_seconds)


def are_years(values: np.ndarray) -> bool:
    """Calendar years. Fractions of one count only in order, as a series has them."""
    if values.min() < 1700 or values.max() > 2100:
        return False
    return bool((values == np.round(values)).all() or (np.diff(values) > 0).all())


def usable_inputs(
    table: Table, outcomes: Collection[str] = (), images: bool = False, words: bool = False
) -> tuple[list[str], list[Note]]:
    """The columns, other than `outcomes`, that a model can learn from, and notes on the rest."""
    by_reason = defaultdict(list)
    for column in table.columns:
        if column.name not in outcomes:
            by_reason[unsuitable(column, images, words)].append(column.name)
    usable = by_reason.pop(None, [])
    return usable, [Note.of(REASONS[str(reason)], names) for reason, names in by_reason.items()]
