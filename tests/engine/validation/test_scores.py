import numpy as np
import pytest
from sklearn import metrics

from engine.validation.metrics import score_classes, score_numbers


def predictions(classes):
    random = np.random.default_rng(0)
    actual = random.integers(classes, size=300)
    votes = random.integers(1, 5, size=(300, classes)) + np.eye(classes)[actual] * 1.5  # coarse, so that there are ties
    return actual, votes / votes.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (4, None)])
def test_class_scores_match_scikit_learn(classes, positive):
    actual, chances = predictions(classes)
    said = chances.argmax(axis=1)
    how = {"average": "macro"} if positive is None else {"pos_label": positive}
    others = range(classes) if positive is None else [positive]
    assert score_classes(actual, chances, positive) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(actual, said),
            "balanced_accuracy": metrics.balanced_accuracy_score(actual, said),
            "misclassification_rate": metrics.zero_one_loss(actual, said),
            "precision": metrics.precision_score(actual, said, **how),
            "recall": metrics.recall_score(actual, said, **how),
            "specificity": np.mean([metrics.recall_score(actual != k, said != k) for k in others]),
            "f1": metrics.f1_score(actual, said, **how),
            "roc_auc": np.mean([metrics.roc_auc_score(actual == k, chances[:, k]) for k in others]),
            "log_loss": metrics.log_loss(actual, chances),
        }
    )


def test_the_actual_positives_are_true_positives_and_false_negatives():
    true_positives, false_negatives, false_positives, true_negatives = 6, 4, 2, 8
    counts = [true_positives, false_negatives, false_positives, true_negatives]
    scores = score_classes(np.repeat([1, 1, 0, 0], counts), np.eye(2)[np.repeat([1, 0, 1, 0], counts)], 1)
    assert (scores["recall"], scores["precision"], scores["specificity"]) == (0.6, 0.75, 0.8)


def test_number_scores_match_scikit_learn():
    actual, said = np.random.default_rng(0).normal(size=(2, 100))
    assert score_numbers(actual, said) == pytest.approx(
        {
            "r2": metrics.r2_score(actual, said),
            "mae": metrics.mean_absolute_error(actual, said),
            "mse": metrics.mean_squared_error(actual, said),
            "rmse": metrics.root_mean_squared_error(actual, said),
        }
    )


def test_an_undefined_score_is_left_out():
    assert "r2" not in score_numbers(np.ones(5), np.arange(5.0))
    assert "roc_auc" not in score_classes(np.zeros(5, int), np.full((5, 2), 0.5), 1)
