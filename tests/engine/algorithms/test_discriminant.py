import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import engine
from tests.invented import labels, matrix_table, numbers


def probabilities(key, matrix, answers, **settings):
    table = matrix_table(matrix, answers)
    return engine.train(table, "y", key, settings, validation=None).model.predict(table).probabilities


@pytest.mark.parametrize("classes", [2, 4])
def test_lda_matches_scikit_learn(classes):
    matrix, signal = numbers()
    answers = labels(signal, classes)
    reference = LinearDiscriminantAnalysis(solver="lsqr").fit(matrix, answers)
    assert probabilities("lda", matrix, answers) == pytest.approx(reference.predict_proba(matrix), abs=1e-9)


@pytest.mark.parametrize("priors", ["data", "equal"])
def test_qda_is_bayes_rule_on_scipys_normal_densities(priors):
    matrix, signal = numbers()
    answers = labels(signal, 3)
    groups = [matrix[answers == label] for label in "abc"]
    weighted = np.column_stack(
        [
            multivariate_normal(group.mean(axis=0), np.cov(group.T, ddof=0)).pdf(matrix)
            * (len(group) if priors == "data" else 1)
            for group in groups
        ]
    )
    expected = weighted / weighted.sum(axis=1, keepdims=True)
    assert probabilities("qda", matrix, answers, priors=priors) == pytest.approx(expected, abs=1e-9)


def test_two_class_qda_has_the_quadratic_form():
    matrix, signal = numbers()
    answers = labels(signal, 2)
    groups = [matrix[answers == label] for label in "ab"]
    m0, m1 = (group.mean(axis=0) for group in groups)
    i0, i1 = (np.linalg.inv(np.cov(group.T, ddof=0)) for group in groups)
    b = (m0 @ i0 @ m0 - m1 @ i1 @ m1) / 2 + np.log(np.linalg.det(i1) / np.linalg.det(i0)) / 2
    b += np.log(len(groups[1]) / len(groups[0]))
    form = np.einsum("ni,ij,nj->n", matrix, (i0 - i1) / 2, matrix) + matrix @ (i1 @ m1 - i0 @ m0) + b
    assert probabilities("qda", matrix, answers)[:, 1] == pytest.approx(expit(form), abs=1e-9)


@pytest.mark.parametrize("key", ["lda", "qda"])
def test_a_singular_covariance_is_shrunk_with_a_note(key):
    matrix, signal = numbers()
    run = engine.train(matrix_table(np.hstack([matrix, matrix[:, :1]]), labels(signal, 2)), "y", key)
    assert run.scores["accuracy"] > 0.7
    assert any("shrinkage" in str(note) for note in run.notes)
