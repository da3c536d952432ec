import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chi2, multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import engine
from tests.invented import labels, matrix_table, numbers, table_of


def probabilities(key, matrix, answers, **settings):
    table = matrix_table(matrix, answers)
    return (
        engine.train(table, "y", key, {"calibrate": False, **(settings or {})}, validation=None)
        .model.predict(table)
        .probabilities
    )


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
    assert any(note.code == f"{run.algorithm}_shrunk" for note in run.notes)


def test_in_qda_a_rare_label_does_not_outvote_a_telling_number():
    random = np.random.default_rng(0)
    ill = random.random(3_000) < 0.25
    # Each rare ward is a little rarer among the ill, and some have none of them.
    ward = np.where(random.random(3_000) < np.where(ill, 0.03, 0.1), random.integers(1, 41, 3_000), 0)
    table = table_of(dose=2 * ill + random.normal(size=3_000), ward=[f"w{code}" for code in ward], y=ill)
    with_ward, alone = (engine.train(table, "y", "qda", inputs=inputs) for inputs in (["dose", "ward"], ["dose"]))
    assert with_ward.scores["accuracy"] > alone.scores["accuracy"] - 0.02 > 0.83


def test_two_class_lda_is_a_sigmoid_with_the_pooled_inverse_times_the_difference_of_means():
    matrix, signal = numbers()
    answers = labels(signal, 2)
    first, second = (matrix[answers == label] for label in "ab")
    pooled = sum(len(group) * np.cov(group.T, ddof=0) for group in (first, second)) / len(matrix)
    found = engine.coefficients(engine.train(matrix_table(matrix, answers), "y", "lda", validation=None).model, "b")
    assert found.values[1:] == pytest.approx(np.linalg.solve(pooled, second.mean(axis=0) - first.mean(axis=0)))


def draw(key, view, matrix, answers, **chosen):
    run = engine.train(matrix_table(matrix, answers), "y", key, validation=None)
    return engine.run_views(run)[view].draw(run, chosen)


def test_the_projection_matches_scikit_learn_but_for_sign():
    matrix, signal = numbers()
    answers = labels(signal, 4)
    reference = LinearDiscriminantAnalysis(solver="eigen").fit(matrix, answers)
    expected = reference.transform(matrix)[:, :2]
    chart = draw("lda", "discriminants", matrix, answers)
    points = chart.layers[0]
    assert pytest.approx(np.abs(expected - expected.mean(axis=0))) == np.abs([points.x, points.y]).T
    assert f"{reference.explained_variance_ratio_[0]:.0%}" in chart.x.label


def test_the_boundary_on_the_single_axis_is_where_the_model_changes_its_answer():
    matrix, signal = numbers()
    answers = labels(signal, 2)
    reference = LinearDiscriminantAnalysis(solver="eigen").fit(matrix, answers)
    places, scores = reference.transform(matrix)[:, 0], reference.decision_function(matrix)
    slope, level = np.polyfit(places - places.mean(), scores, 1)
    assert draw("lda", "discriminants", matrix, answers).layers[-1].x[0] == pytest.approx(-level / abs(slope))


@pytest.mark.parametrize("shapes", ["shared", "separate"])
def test_an_ellipse_is_the_95_percent_contour_of_its_class(shapes):
    matrix, signal = numbers(width=2)
    answers = labels(signal, 2)
    groups = [matrix[answers == label] for label in "ab"]
    pooled = sum(len(group) * np.cov(group.T, ddof=0) for group in groups) / len(matrix)
    _, *lines = draw("qda", "class_ellipses", matrix, answers, x="x0", y="x1", shapes=shapes).layers
    for line, group in zip(lines, groups, strict=True):
        offsets = np.column_stack([line.x, line.y]) - group.mean(axis=0)
        inverse = np.linalg.inv(pooled if shapes == "shared" else np.cov(group.T, ddof=0))
        assert np.einsum("ni,ij,nj->n", offsets, inverse, offsets) == pytest.approx(chi2.ppf(0.95, 2))
