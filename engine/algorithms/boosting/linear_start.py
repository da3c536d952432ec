"""A penalised linear model for boosting to start from. Trees need many steps to follow a plain slope."""

from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import TrainingData
from engine.algorithms.linear.logistic import LOGISTIC
from engine.algorithms.linear.ridge import RIDGE
from engine.core.sampling import sample_rows
from engine.core.settings import resolve
from engine.core.tasks import Task
from engine.core.work import Work, blocks
from engine.predictors.linear import Linear
from engine.predictors.ramps import Ramps

MOST_ROWS = 10_000
# Counted once for each score.
MOST_COEFFICIENTS = 600
MOST_SLOTS = 30
# In standard deviations. A number counts no further out, so that a few rows cannot set its slope.
REACH = 4
SLOT_SIZE = 1.5
LARGEST = 1e150
ROWS_PER_BLOCK = 20_000

# The ramps, and the scores to which they are added.
Start = tuple[Ramps, np.ndarray]


class LinearStart:
    """A number is one ramp. A category has one between each slot and the next, so that each gets its own effect."""

    def __init__(self, data: TrainingData, seed: int) -> None:
        self._data = data
        sample = data.matrix[sample_rows(len(data.matrix), MOST_ROWS, seed)]
        spans = [
            (column, *span)
            for column, slots in enumerate(data.slot_counts)
            for span in _spans(sample[:, column], slots)
        ]
        columns, lows, highs = np.array(spans, float).reshape(-1, 3).T.copy()
        self._ramps = Ramps(columns.astype(np.int64), lows, highs, np.full(len(spans), np.nan), np.empty(0))
        self._algorithm, task = (LOGISTIC if data.classes else RIDGE), Task.with_classes(data.classes)
        self._settings = resolve(self._algorithm.settings_for(task), {}, "")
        self.usable = 0 < len(spans) * (data.classes if data.classes > 2 else 1) <= MOST_COEFFICIENTS
        if self.usable:
            heights = self._ramps.heights(sample)
            self._ramps = replace(self._ramps, fills=np.nanmean(heights, axis=0))
            self._to_terms = self._terms(np.nanstd(heights, axis=0))

    def _terms(self, spreads: np.ndarray) -> np.ndarray:
        """From the ramps to standardised numbers and one-hot slots, whose coefficients can share one penalty."""
        parts, columns = [], self._ramps.columns
        for column in np.unique(columns):
            own = np.eye(len(columns))[:, columns == column]
            slots = self._data.slot_counts[column]
            parts.append(-SLOT_SIZE * np.diff(own, prepend=0, append=0) if slots else own / spreads[columns == column])
        return np.hstack(parts)

    def fit(self, rows: np.ndarray, work: Work) -> Start:
        """The first fit chooses the penalty, and the others keep it."""
        data, fills = self._data, self._ramps.fills
        if len(rows) > MOST_ROWS:
            some = rows[sample_rows(len(rows), MOST_ROWS, data.seed)]
            rows = np.union1d(some, np.concatenate(data.members(rows, 1 / len(rows))) if data.classes else some)
        terms = np.asfortranarray((self._ramps.heights(data.matrix[rows]) - fills) @ self._to_terms)
        width, structure = terms.shape[1], data.structure.take(rows)
        given = data.answers[rows], data.classes, data.weights[rows], np.zeros(width, np.int32), ("",) * width
        fit = self._algorithm.fit(TrainingData(terms, *given, data.seed, structure=structure), self._settings, work)
        self._settings = {**self._settings, **fit.tuned}
        assert isinstance(fit.predictor, Linear)
        weights = self._to_terms @ fit.predictor.weights
        return replace(self._ramps, weights=weights), fit.predictor.intercepts - fills @ weights

    def scores(self, start: Start) -> np.ndarray:
        matrix, (ramps, base) = self._data.matrix, start
        return base + np.concatenate([ramps.scores(matrix[rows]) for rows in blocks(len(matrix), ROWS_PER_BLOCK)])


def _spans(values: np.ndarray, slots: int) -> list[tuple[float, float]]:
    known = values[~np.isnan(values)]
    if not len(known) or known.min() == known.max() or not 1 / LARGEST < np.abs(known).max() < LARGEST:
        return []
    if slots:
        return [(slot, slot + 1) for slot in range(slots - 1)] if slots <= MOST_SLOTS else []
    reach = REACH * known.std()
    return [(max(known.min(), known.mean() - reach), min(known.max(), known.mean() + reach))]
