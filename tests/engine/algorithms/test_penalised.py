import numpy as np
import pytest
from sklearn.linear_model import Lasso, Ridge, RidgeCV, lasso_path
from sklearn.preprocessing import scale

import engine
from tests.engine.algorithms.noted import codes
from tests.invented import fit_all, matrix_table, numbers, train_mixed

SIZES = [(200, 5), (60, 40), (30, 250)]


def fit(matrix, answers, key, **settings):
    return fit_all(matrix_table(matrix, answers), key, **settings)


def terms(reference):
    return np.append(reference.intercept_, reference.coef_)


@pytest.mark.parametrize(("rows", "width"), SIZES)
@pytest.mark.parametrize("penalty", [1e-3, 30])
def test_ridge_matches_scikit_learn(rows, width, penalty):
    matrix, signal = numbers(rows, width)
    found = engine.coefficients(fit(matrix, signal, "ridge", penalty=penalty, normalise=False).model)
    assert found.values == pytest.approx(terms(Ridge(penalty, solver="svd").fit(matrix, signal)), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(("rows", "width"), SIZES)
@pytest.mark.parametrize("penalty", [5, 60])
def test_lasso_matches_scikit_learn_and_has_its_zeros(rows, width, penalty):
    matrix, signal = numbers(rows, width)
    matrix = scale(matrix)
    found = engine.coefficients(fit(matrix, signal, "lasso", penalty=penalty).model)
    reference = Lasso(penalty / (2 * rows), tol=1e-13, max_iter=1_000_000).fit(matrix, signal)
    assert found.values == pytest.approx(terms(reference), abs=1e-7)
    assert np.array_equal(found.values[1:] == 0, reference.coef_ == 0)


def test_lasso_reaches_its_minimum_on_columns_that_nearly_repeat():
    x = np.linspace(0, 1, 80)
    matrix, answers = scale(x[:, None] ** np.arange(1, 11)), np.sin(7 * x)
    model = fit(matrix, answers, "lasso", penalty=1e-3).model
    weights = engine.coefficients(model).values[1:]
    slopes = 2 * matrix.T @ (answers - model.predict(matrix_table(matrix, 0)).values)
    assert slopes[weights != 0] == pytest.approx(1e-3 * np.sign(weights[weights != 0]), rel=1e-3)
    assert np.abs(slopes).max() < 1.001e-3


@pytest.mark.parametrize(("rows", "width"), SIZES)
def test_ridges_automatic_penalty_has_the_least_leave_one_out_error(rows, width):
    matrix, signal = numbers(rows, width)
    run = fit(matrix, signal, "ridge")
    details = run.model.details
    reference = RidgeCV(details["penalties"], store_cv_results=True).fit(scale(matrix), signal)
    assert details["inner_errors"] == pytest.approx(reference.cv_results_.mean(axis=0), rel=1e-5)
    assert details["penalty"][0] == pytest.approx(reference.alpha_)
    assert "penalty_chosen_by_inner_cv" in codes(run)


@pytest.mark.parametrize(("rows", "width"), [(30, 4), (20, 250)])
def test_lassos_inner_errors_are_those_of_refitting_each_fold(rows, width):
    matrix, signal = numbers(rows, width)
    matrix, folds = scale(matrix), 10 if width <= 200 else 5
    details = fit(matrix, signal, "lasso").model.details
    fold_of, misses = np.argsort(np.random.default_rng(0).permutation(rows)) % folds, np.empty(rows)
    for fold in range(folds):
        out = fold_of == fold
        reference = Lasso(details["penalties"][6] / (2 * rows), tol=1e-10, max_iter=100_000)
        misses[out] = reference.fit(matrix[~out], signal[~out]).predict(matrix[out]) - signal[out]
    assert details["inner_errors"][6] == pytest.approx((misses**2).mean(), rel=1e-3)


def test_the_automatic_lasso_finds_the_few_inputs_that_matter():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(80, 120))
    values = engine.coefficients(fit(matrix, matrix[:, :3] @ [3, -2, 2] + random.normal(size=80), "lasso").model).values
    assert values[1:4] == pytest.approx([3, -2, 2], abs=0.5)
    assert np.count_nonzero(values[4:]) < 30


@pytest.mark.parametrize("key", ["ridge", "lasso"])
def test_no_penalty_is_least_squares_with_its_errors(key):
    ours = engine.coefficients(train_mixed(key, "regression", settings={"penalty": 0}, validation=None).model)
    plain = engine.coefficients(train_mixed("least_squares", "regression", validation=None).model)
    assert np.array([ours.values, ours.errors]) == pytest.approx(np.array([plain.values, plain.errors]))


@pytest.mark.parametrize("key", ["ridge", "lasso"])
def test_the_path_picture_matches_scikit_learn(key):
    matrix, signal = numbers()
    run = fit(matrix, signal, key, penalty=7)
    *lines, marker = engine.run_views(run)["penalty_path"].draw(run).layers
    penalties, drawn = lines[0].x, np.array([line.y for line in sorted(lines, key=lambda line: line.name)])
    if key == "ridge":
        expected = np.transpose([Ridge(each).fit(scale(matrix), signal).coef_ for each in penalties])
    else:
        expected = lasso_path(scale(matrix), signal - signal.mean(), alphas=penalties / 400, tol=1e-10)[1]
    assert drawn == pytest.approx(expected, abs=1e-4)
    assert list(marker.x) == [7, 7]
