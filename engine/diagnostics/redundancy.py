"""Inputs that add nothing: those that say the same as another, and IDs or free text that were chosen anyway."""

import numpy as np

from engine.core.notes import Note
from engine.core.work import Work
from engine.diagnostics.evidence import ranks, values_at
from engine.diagnostics.leaks import leave_out
from engine.preprocessing.screening import unsuitable
from engine.validation.dataset import Dataset

ROWS_SAMPLED = 1_000
MOST_CORRELATED = 1_000
# Columns that hardly vary agree by chance.
FEWEST_UNUSUAL = 10
# A change of units survives rounding in the first; the second keeps shared outliers from passing for one.
SAME_LINE, NEARLY_SAME_ORDER = 0.9995, 0.99
MOST_NOTES = 3


def identifier_notes(dataset: Dataset) -> list[Note]:
    columns = (dataset.table[each.name] for each in dataset.columns)
    names = [each.name for each in columns if unsuitable(each, words=True) in ("an ID", "text")]
    return [Note.of("id_may_leak", names, warning=True, fixes=leave_out(dataset, names))] if names else []


def redundancy_notes(dataset: Dataset, work: Work) -> list[Note]:
    sets = _redundant_sets(dataset, work)
    if len(sets) <= MOST_NOTES:
        return [Note.of("redundant_inputs", names, fixes=leave_out(dataset, names[1:])) for names in sets]
    spare = [name for names in sets for name in names[1:]]
    return [Note.of("many_redundant_inputs", spare, fixes=leave_out(dataset, spare))]


def _redundant_sets(dataset: Dataset, work: Work) -> list[list[str]]:
    size = len(dataset.rows)
    rows = np.random.default_rng(0).choice(size, min(size, ROWS_SAMPLED), replace=False)
    first_with: dict[bytes, str] = {}
    sets: dict[str, list[str]] = {}
    numbers: dict[str, tuple[np.ndarray, np.ndarray]] = {}
    for column in dataset.columns:
        work.check()
        values = values_at(column, rows)
        _, firsts, places, counts = np.unique(values, return_index=True, return_inverse=True, return_counts=True)
        if len(rows) - counts.max() < FEWEST_UNUSUAL:
            continue
        # A recoding sorts the rows into the same groups; a function such as the logarithm keeps their order.
        recurring = len(rows) - len(counts) >= max(FEWEST_UNUSUAL, len(rows) / 2)
        patterns = [firsts[places]] if recurring else ([places, len(counts) - 1 - places] if column.continuous else [])
        key = min((pattern.tobytes() for pattern in patterns), default=column.name.encode())
        first = first_with.setdefault(key, column.name)
        sets.setdefault(first, []).append(column.name)
        if first == column.name and column.continuous and len(numbers) < MOST_CORRELATED:
            known = np.isfinite(values)
            filled = np.where(known, values, np.median(values[known]))
            numbers[column.name] = _unit(filled), _unit(ranks(filled))
    names = list(numbers)
    if len(names) > 1:
        lines = np.array([line for line, _ in numbers.values()])
        for one, other in np.argwhere(np.triu(np.abs(lines @ lines.T) >= SAME_LINE, 1)):
            first, second = names[one], names[other]
            if first in sets and second in sets and abs(numbers[first][1] @ numbers[second][1]) >= NEARLY_SAME_ORDER:
                sets[first] += sets.pop(second)
    return [each for each in sets.values() if len(each) > 1]


def _unit(values: np.ndarray) -> np.ndarray:
    """Centred and of length 1, so that the product of two is their correlation."""
    scaled = values / (np.abs(values).max() or 1)
    scaled -= scaled.mean()
    return scaled / (np.linalg.norm(scaled) or 1)
