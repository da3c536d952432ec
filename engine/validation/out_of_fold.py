"""Predictions for rows that the model making them did not train on."""

from dataclasses import dataclass, replace

import numpy as np

from engine.predictors.decision import Cut, decide
from engine.validation.metrics import score_classes, score_numbers
from engine.validation.survival_metrics import discordance, score_risks

FEWEST_ROWS_FOR_SPREAD = 5

# One split's rows, their answers, and the outputs for them.
Tested = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """`outputs` has a column for each of `classes`, or one of numbers. `folds` says which split tested each row.

    In survival, `actual` has two columns, as in `TrainingData`, and the outputs are risks.
    `groups` numbers the rows that were kept together, if any were.
    """

    rows: np.ndarray
    actual: np.ndarray
    outputs: np.ndarray
    folds: np.ndarray
    classes: tuple[str, ...]
    cut: Cut | None = None
    groups: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def predicted(self) -> np.ndarray:
        return decide(self.outputs, self.cut) if self.classes else self.outputs[:, 0]

    def scores(self, positive: str = "", constant: bool = False) -> dict[str, float]:
        """A `constant` guess ranks no row above another, whatever small differences there are between folds."""
        if self.actual.ndim == 2:
            scores = score_risks(self.actual, self.predicted, self.folds)
            return scores | {"hazard_ratio": 1.0} if constant else scores
        if not self.classes:
            return score_numbers(self.actual, self.outputs[:, 0])
        scores = score_classes(self.actual, self.outputs, self.classes.index(positive) if positive else None, self.cut)
        return scores | {"roc_auc": 0.5} if constant and "roc_auc" in scores else scores

    def take(self, which: np.ndarray) -> "OutOfFold":
        rows, actual, outputs, folds = (each[which] for each in (self.rows, self.actual, self.outputs, self.folds))
        groups = None if self.groups is None else self.groups[which]
        return replace(self, rows=rows, actual=actual, outputs=outputs, folds=folds, groups=groups)

    def followed_by(self, other: "OutOfFold") -> "OutOfFold":
        """With further tests of the same rows, as later folds."""
        later = replace(other, folds=other.folds + self.folds.max() + 1)
        parts = ((each.rows, each.actual, each.outputs, each.folds) for each in (self, later))
        rows, actual, outputs, folds = map(np.concatenate, zip(*parts, strict=True))
        return replace(self, rows=rows, actual=actual, outputs=outputs, folds=folds)

    def spreads(self, names: tuple[str, ...]) -> dict[str, float]:
        """The standard deviation of these scores between folds."""
        sizes = np.bincount(self.folds)
        if len(sizes) < 2 or sizes.min() < FEWEST_ROWS_FOR_SPREAD:
            return {}
        by_fold = [self.take(self.folds == fold).scores() for fold in range(len(sizes))]
        everywhere = [name for name in names if all(name in scores for scores in by_fold)]
        return {name: float(np.std([scores[name] for scores in by_fold], ddof=1)) for name in everywhere}

    def grouped(self, rows: np.ndarray, groups: np.ndarray | None) -> "OutOfFold":
        """With its rows' groups, given the group of each of a dataset's `rows`."""
        if groups is None:
            return self
        return replace(self, groups=np.unique(groups[np.searchsorted(rows, self.rows)], return_inverse=True)[1])

    def losses(self, score: str = "") -> np.ndarray:
        """What each row adds to the error: 1 for a wrong class, the squared miss, or its misordered pairs.

        That is for the first headline score; `score` may name the second.
        """
        if self.actual.ndim == 2:
            return discordance(self.actual, self.predicted, self.folds)
        if not self.classes:
            return np.abs(self.predicted - self.actual) ** (1 if score == "mae" else 2)
        wrong = (self.predicted != self.actual).astype(float)
        return wrong / np.bincount(self.actual)[self.actual] if score == "balanced_accuracy" else wrong


def gather(parts: list[Tested], classes: tuple[str, ...], cut: Cut | None = None) -> OutOfFold:
    """Each split's rows, answers and outputs, put back in the table's order."""
    rows, actual, outputs = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    folds = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
    outputs = np.pad(outputs, ((0, 0), (0, max(len(classes) - outputs.shape[1], 0))))
    return OutOfFold(rows, actual, outputs, folds, classes, cut).take(np.argsort(rows, kind="stable"))
