"""A category of many labels as numbers: how far each label's answers lie from those of all the rows."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.splitting import RowStructure, Split
from engine.core.work import Work
from engine.preprocessing.categories import entries_of
from engine.preprocessing.inputs import Input, Raw

FEWEST_LABELS = 10
MOST_CLASSES = 8
FOLDS = 10
MOST_SHRINKAGE = 200


@dataclass(frozen=True, eq=False)
class Supervision:
    """The training rows' answers, as in `TrainingData`, for the steps of preparation that learn from them."""

    answers: np.ndarray
    classes: int
    structure: RowStructure
    seed: int

    def folds(self, count: int) -> list[Split]:
        """Every row is in one. What a step learns for a training row must come from the others alone."""
        asked = len(self.answers), count, self.seed + 1
        return RowStructure(self.structure.groups).splits(*asked) or RowStructure().splits(*asked)

    def targets(self, most: int) -> np.ndarray:
        """Centred columns: the number, the second of two classes, or the `most` commonest of more."""
        if not self.classes:
            columns = self.answers[:, None] / (np.abs(self.answers).max() or 1.0)
        else:
            commonest = np.argsort(-np.bincount(self.answers), kind="stable")[:most]
            columns = (self.answers[:, None] == (commonest if self.classes > 2 else [1])).astype(float)
        return (columns - columns.mean(axis=0)) / np.where(columns.std(axis=0) > 0, columns.std(axis=0), 1)


@dataclass(frozen=True, eq=False)
class TargetStatistic:
    """`values` has entries as `Category.slots` has, in standard deviations of the answer. An unseen label has 0."""

    source: int
    values: np.ndarray

    def of(self, raw: Raw) -> np.ndarray:
        return self.values[entries_of(raw[:, self.source], "", len(self.values) - 2)]


def fit_target_statistics(
    raw: Raw, inputs: tuple[Input, ...], sources: list[int], supervision: Supervision, work: Work
) -> list[tuple[TargetStatistic, np.ndarray]]:
    """Each statistic with its column for the training rows, in which no row has seen its own answer."""
    sources = [source for source in sources if len(inputs[source].levels) + 2 >= FEWEST_LABELS]
    entries = {source: entries_of(raw[:, source], "", len(inputs[source].levels)) for source in sources}
    entries = {source: each for source, each in entries.items() if np.count_nonzero(np.bincount(each)) >= FEWEST_LABELS}
    if not entries:
        return []
    fitted, groups = [], supervision.structure.groups
    # The subjects' own label is an input only if the user insists, and then it is to tell of those already met.
    subjects = [source for source, codes in entries.items() if groups is not None and _same_parts(codes, groups)]
    work.check()
    by_group = _fold_of_each(supervision)
    by_row = _fold_of_each(replace(supervision, structure=RowStructure())) if subjects else by_group
    for target in supervision.targets(MOST_CLASSES).T:
        for source, codes in entries.items():
            work.check()
            size = len(inputs[source].levels) + 2
            counts, sums = np.bincount(codes, minlength=size), np.bincount(codes, target, size)
            prior, cells = _prior_rows(counts, sums), codes * FOLDS + (by_row if source in subjects else by_group)
            own_counts, own_sums = (np.bincount(cells, each, size * FOLDS).reshape(size, -1) for each in (None, target))
            of_others = (sums[:, None] - own_sums) / (counts[:, None] - own_counts + prior)
            fitted.append((TargetStatistic(source, sums / (counts + prior)), of_others.ravel()[cells]))
    return fitted


def _fold_of_each(supervision: Supervision) -> np.ndarray:
    folds = np.zeros(len(supervision.answers), np.uint8)
    for place, fold in enumerate(supervision.folds(FOLDS)):
        folds[fold.test] = place
    return folds


def _same_parts(codes: np.ndarray, groups: np.ndarray) -> bool:
    labels, parts = (np.count_nonzero(np.bincount(each)) for each in (codes, groups))
    return bool(labels == parts and labels == len(np.unique(codes * (groups.max() + 1) + groups)))


def _prior_rows(counts: np.ndarray, sums: np.ndarray) -> float:
    """The variance within labels over that between them, by one-way analysis of variance of a standardised target."""
    counts, sums = counts[counts > 0], sums[counts > 0]
    rows, labels, between = counts.sum(), len(counts), (sums**2 / counts).sum()
    within = max(rows - between, 0) / max(rows - labels, 1)
    spread = (between - (labels - 1) * within) / (rows - (counts**2).sum() / rows)
    return float(np.clip(within / spread, 1, MOST_SHRINKAGE)) if spread > 0 else MOST_SHRINKAGE
