"""A table that lists each combination once, with a column that counts the cases which it stands for."""

from collections.abc import Sequence

import numpy as np

from engine.core.notes import Note, Retrain, sentence
from engine.core.sampling import fingerprints
from engine.core.work import Work
from engine.tables.column import Column
from engine.tables.table import Table
from engine.validation.vocabulary import COUNTS, words_of

MOST_ROWS, MOST_COLUMNS, MOST_LEVELS = 50_000, 20, 30
ROWS_GLANCED = 300
# Beyond this the counts are scaled down together, which keeps their proportions.
MOST_CASES = 200_000
# Of all the combinations that the other columns allow, the share that must have a row.
FULL, FULL_IF_NAMED = 0.9, 0.1


def count_column(table: Table, target: str) -> Column | None:
    """The same inputs must come with several answers: otherwise the count may be a mere measurement."""
    if len(table) > MOST_ROWS or not 2 < len(table.columns) <= MOST_COLUMNS:
        return None
    if (
        sum(
            len(np.unique(each.data[:ROWS_GLANCED])) > MOST_LEVELS and not _numbers_rows(each) for each in table.columns
        )
        > 1
    ):
        return None  # quick, and settles most tables
    levels = {each.name: len(np.unique(each.data)) for each in table.columns}
    numbers = [each for each in table.columns if each.name != target and could_count(each)]
    # A row number beside them is no part of the combinations.
    unnumbered = [each for each in table.columns if not _numbers_rows(each)]
    for column in sorted(numbers, key=lambda each: (not _is_named(each), -levels[each.name])):
        others = [each for each in unnumbered if each is not column]
        sizes = [levels[each.name] for each in others]
        if len(others) < 2 or max(sizes) > MOST_LEVELS or table[target] not in others:
            continue
        full = len(table) >= (FULL_IF_NAMED if _is_named(column) else FULL) * np.prod(sizes, dtype=float)
        if not (full and (_is_named(column) or _vary(column.data))):
            continue
        inputs = [each for each in others if each.name != target]
        if _combinations(others) == len(table) and _combinations(inputs) <= 0.7 * len(table):
            return column
    return None


def _combinations(columns: Sequence[Column]) -> int:
    return len(np.unique(fingerprints([each.data for each in columns], Work())))


def could_count(column: Column) -> bool:
    data = column.data
    whole = column.kind == "number" and not column.gap_count and (data == np.round(data)).all()
    return bool(whole and data.min() >= 0 and 1 < data.max() > data.min() and not _numbers_rows(column))


def _numbers_rows(column: Column) -> bool:
    return column.kind == "number" and bool((np.diff(column.data) == 1).all())


def _is_named(column: Column) -> bool:
    return not COUNTS.isdisjoint(words_of(column.name))


def _vary(counts: np.ndarray) -> bool:
    """Counts of cases differ by factors, where the measurements of a designed experiment stay near their mean."""
    return bool(counts.std() >= counts.mean() / 2)


def counted_rows(counts: Column, rows: np.ndarray, inputs: Sequence[str]) -> tuple[np.ndarray, Note]:
    """Each row as often as it counts, so that every method, fold and score treats its cases as cases."""
    own = counts.data[rows]
    total = own.sum()
    scaled = np.round(own * min(MOST_CASES / total, 1))
    repeated = np.repeat(rows, np.maximum(scaled, own > 0).astype(np.int64))
    fewer = sentence("rows_counted.fewer", cases=len(repeated)) if total > MOST_CASES else ""
    fix, reason = Retrain("Use it as an input", {"inputs": [*inputs, counts.name]}), sentence("column.counts")
    note = Note.of("rows_counted", [counts.name], fixes=[fix], reason=reason, rows=len(rows), cases=total, fewer=fewer)
    return repeated, note
