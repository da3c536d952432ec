"""How good predictions are."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core import wording
from engine.predictors.decision import Cut, decide

SMALLEST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Score:
    """A score that is not `in_units` of the target is shown to three decimals."""

    label: str
    help: str
    in_units: bool = False
    abbreviation: str = ""

    @property
    def short(self) -> str:
        return self.abbreviation or self.label

    def show(self, value: float) -> str:
        return wording.number(value) if self.in_units or abs(value) >= 1_000 else f"{round(value, 3) + 0.0:.3f}"


SCORES = {
    "accuracy": Score("Accuracy", "The share of rows that were given the right class."),
    "balanced_accuracy": Score(
        "Balanced accuracy", "Accuracy with each class counting equally, however rare.", abbreviation="Balanced"
    ),
    "misclassification_rate": Score("Misclassification rate", "The share of rows that were given a wrong class."),
    "precision": Score("Precision", "Of the rows said to be in the class, the share that are."),
    "recall": Score("Recall (sensitivity)", "Of the rows that are in the class, the share that were found."),
    "specificity": Score("Specificity", "Of the rows that are not in the class, the share that were kept out of it."),
    "f1": Score("F1", "Precision and recall in one figure, which is high only if both are."),
    "roc_auc": Score("ROC area", "How often a row of the class ranks above one outside it: 0.5 is chance, 1 perfect."),
    "log_loss": Score("Log loss", "Punishes confident mistakes. Lower is better, and 0 is perfect."),
    "r2": Score("R²", "The share of the variation that is explained: 1 is perfect, 0 no better than the mean."),
    "mae": Score("Mean absolute error", "How far off a prediction is on average, in the target's units.", True, "MAE"),
    "rmse": Score("RMSE", "Root mean squared error: like MAE, but large misses count for more.", True),
    "mse": Score("MSE", "The mean of the squared errors.", True),
    "concordance": Score(
        "Concordance", "How often, of two rows, the one whose event came first has the higher risk: 0.5 is chance."
    ),
    "hazard_ratio": Score(
        "Riskier vs safer half",
        "How many times as often events befall the half of the rows that the model calls riskier as the other half.",
    ),
    "silhouette": Score(
        "Silhouette", "How much nearer rows are to their own cluster than to the next: 1 is far apart, 0 overlapping."
    ),
    "explained": Score(
        "Variation explained", "The share of the rows' spread that lies between clusters.", abbreviation="Explained"
    ),
    "within_squares": Score("Within-cluster sum of squares", "The squared distances of rows from their centres.", True),
}
OF_ONE_CLASS = ("precision", "recall", "specificity", "f1", "roc_auc")


def score_of(name: str, positive: str) -> Score:
    """As it must be named for a model with this positive class. With none, a class's score is the mean over all."""
    score = SCORES[name]
    if positive or name not in OF_ONE_CLASS:
        return score
    return replace(score, label=f"{score.label}, macro average", help=f"{score.help} Averaged over the classes.")


def confusion(actual: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Rows are the actual classes, columns the predicted."""
    return np.bincount(actual.astype(np.int64) * classes + predicted, minlength=classes**2).reshape(classes, classes)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.maximum(whole, 1)


def class_scores(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Each class against the rest. A share of nothing is 0."""
    hits, actual, predicted = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    others = matrix.sum() - actual
    return {
        "precision": _share(hits, predicted),
        "recall": _share(hits, actual),
        "specificity": _share(others - (predicted - hits), others),
        "f1": _share(2 * hits, actual + predicted),
    }


def threshold_counts(members: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives as the threshold falls through each distinct probability, starting from none."""
    thresholds = np.unique(chances)[::-1]
    sides = np.sort(chances[members]), np.sort(chances[~members])
    true, false = (np.append(0, len(side) - np.searchsorted(side, thresholds)) for side in sides)
    return true, false


def roc_area(members: np.ndarray, chances: np.ndarray) -> float:
    if members.all() or not members.any():
        return np.nan
    true, false = threshold_counts(members, chances)
    return float(np.trapezoid(true / true[-1], false / false[-1]))


def roc_area_error(members: int, rows: int) -> float:
    """The standard error of a ROC area that is a half but for chance."""
    return float(np.sqrt((rows + 1) / (12 * members * (rows - members))))


def score_classes(
    actual: np.ndarray, chances: np.ndarray, positive: int | None, cut: Cut | None = None
) -> dict[str, float]:
    """Precision and its kin are the positive class's or, with none, the mean over the classes."""
    matrix = confusion(actual, decide(chances, cut), chances.shape[1])
    each, present = class_scores(matrix), np.flatnonzero(matrix.sum(axis=1))
    involved = np.flatnonzero(matrix.sum(axis=0) + matrix.sum(axis=1)) if positive is None else [positive]
    accuracy = np.trace(matrix) / len(actual)
    scores = {"accuracy": accuracy, "balanced_accuracy": each["recall"][present].mean()}
    scores["misclassification_rate"] = 1 - accuracy
    scores |= {name: values[involved].mean() for name, values in each.items()}
    ranked = present if positive is None else [positive]
    scores["roc_auc"] = np.mean([roc_area(actual == label, chances[:, label]) for label in ranked])
    scores["log_loss"] = -np.log(np.maximum(chances[np.arange(len(actual)), actual], SMALLEST_PROBABILITY)).mean()
    return _defined(scores)


def score_numbers(actual: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    errors = actual - predicted
    with np.errstate(over="ignore"):
        mse = np.mean(errors**2)
    r2 = 1 - mse / actual.var() if actual.min() < actual.max() else np.nan
    return _defined({"r2": r2, "mae": np.abs(errors).mean(), "rmse": np.sqrt(mse), "mse": mse})


def _defined(scores: dict[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in scores.items() if np.isfinite(value)}
