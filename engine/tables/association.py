"""How much one column says about another, whatever their kinds."""

import numpy as np

from engine.tables.column import Column

MOST_GROUPS = 10


def association(column: Column, other: Column, rows: np.ndarray) -> float:
    """From 0 to 1: the share of `other`'s variation that groups of `column` explain, less what chance would."""
    rows = rows[~other.gaps[rows]] if other.gap_count else rows
    groups, answers = _groups(column, rows), other.data[rows]
    sizes = np.bincount(groups)
    if len(sizes) < 2 or len(sizes) >= len(rows) or answers.min() == answers.max():
        return 0.0
    if other.continuous:
        centred = answers / np.abs(answers).max()
        centred -= centred.mean()
        explained, total = (np.bincount(groups, centred) ** 2 / sizes).sum(), (centred**2).sum()
    else:
        cells, counts = np.unique(groups * other.level_count + answers, return_counts=True)
        by_chance = (np.bincount(answers) ** 2).sum() / len(rows)
        explained, total = (counts**2 / sizes[cells // other.level_count]).sum() - by_chance, len(rows) - by_chance
    return max(1 - (1 - explained / total) * (len(rows) - 1) / (len(rows) - len(sizes)), 0.0) if total else 0.0


def _groups(column: Column, rows: np.ndarray) -> np.ndarray:
    values = column.data[rows]
    if column.continuous and len(filled := np.sort(values[~np.isnan(values)])):
        edges = filled[np.arange(MOST_GROUPS) * len(filled) // MOST_GROUPS]
        values = np.where(np.isnan(values), -1, np.searchsorted(edges, values))
    return np.unique(values, return_inverse=True)[1]
