import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB

import engine
from tests.invented import fit_all, labels, matrix_table, numbers, table_of


def fit(table, **settings):
    return fit_all(table, "naive_bayes", calibrate=False, **settings)


@pytest.mark.parametrize("priors", ["data", "equal"])
def test_numbers_and_categories_multiply_as_scikit_learns_two_models_do(priors):
    matrix, signal = numbers(rows=300)
    answers, codes = labels(signal, 3), np.digitize(matrix[:, 4], [-1, 3, 8])
    table = table_of(kind=np.array(list("pqrs"))[codes], u=matrix[:, 0], v=matrix[:, 1], y=answers)
    bells = GaussianNB(priors=[1 / 3] * 3 if priors == "equal" else None, var_smoothing=0).fit(matrix[:, :2], answers)
    counts = CategoricalNB(alpha=0.5, fit_prior=False).fit(codes[:, None], answers)
    expected = bells.predict_proba(matrix[:, :2]) * counts.predict_proba(codes[:, None])
    found = fit(table, priors=priors, smoothing=0.5).model.predict(table).probabilities
    assert found == pytest.approx(expected / expected.sum(axis=1, keepdims=True))


def test_a_gap_or_an_unseen_label_says_nothing():
    matrix, signal = numbers()
    columns = {"u": matrix[:, 0], "v": matrix[:, 1], "kind": np.where(matrix[:, 2] > 3, "p", "q")}
    whole = fit(table_of(**columns, y=labels(signal, 2))).model
    alone = fit(table_of(u=matrix[:, 0], y=labels(signal, 2))).model
    new = table_of(u=[1.0, 4.0, 2.0], v=[np.nan] * 3, kind=["new", "newer", "p"])
    assert whole.predict(new).probabilities[:2] == pytest.approx(alone.predict(new).probabilities[:2])


def test_units_do_not_matter():
    matrix, signal = numbers()
    tables = [matrix_table(matrix * units, labels(signal, 3)) for units in (1, [1e-9, 1, 1e12, 1, 1])]
    plain, rescaled = (fit(table).model.predict(table).probabilities for table in tables)
    assert rescaled == pytest.approx(plain)


def test_a_number_that_is_constant_in_one_class_is_widened_with_a_note():
    run = fit(table_of(dose=[0.0] * 10 + list(np.linspace(4.5, 9, 10)), y=["a"] * 10 + ["b"] * 10))
    assert list(run.model.predict(table_of(dose=[0.05, 5])).values) == ["a", "b"]
    assert any(note.code == "variance_floored" and note.columns == ("dose",) for note in run.notes)


def test_the_profile_is_each_classs_normal_curve():
    matrix, signal = numbers()
    answers = labels(signal, 2)
    run = fit(matrix_table(matrix, answers))
    curves = engine.run_views(run)["class_profiles"].draw(run, {"input": "x2"}).layers[-2:]
    for curve, label in zip(curves, "ab", strict=True):
        own = matrix[answers == label, 2]
        assert curve.x[curve.y.argmax()] == pytest.approx(own.mean())
        assert curve.y.max() == pytest.approx(1 / np.sqrt(2 * np.pi * own.var()))
