import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures, scale

import engine
from tests.engine.algorithms.noted import params_of
from tests.invented import fit_all, labels, matrix_table, mixed_frame, numbers, table_of


def test_least_squares_matches_statsmodels_with_categories():
    frame = mixed_frame().dropna()
    run = engine.train(engine.Table.from_frame(frame), "amount", "least_squares", inputs=["dose", "weight", "ward"])
    commonest = frame.ward.value_counts().index[0]
    reference = smf.ols(f"amount ~ dose + weight + C(ward, Treatment({commonest!r}))", frame).fit()
    found = engine.coefficients(run.model)
    ours, theirs = np.argsort(found.values), np.argsort(reference.params.to_numpy())
    assert found.values[ours] == pytest.approx(reference.params.to_numpy()[theirs])
    assert found.errors[ours] == pytest.approx(reference.bse.to_numpy()[theirs])
    assert found.p_values[ours] == pytest.approx(reference.pvalues.to_numpy()[theirs])
    assert (found.values - found.margins)[ours] == pytest.approx(reference.conf_int()[0].to_numpy()[theirs])


def test_least_squares_solves_the_normal_equations_with_the_transpose():
    matrix, signal = numbers()
    found = engine.coefficients(fit_all(matrix_table(matrix, signal), "least_squares", intercept=False).model)
    assert found.values == pytest.approx([0, *np.linalg.inv(matrix.T @ matrix) @ matrix.T @ signal])


def test_a_redundant_column_changes_nothing_and_is_named():
    matrix, signal = numbers(width=2)
    run = fit_all(table_of(a=matrix[:, 0], copy=matrix[:, 0] * 1.8 + 32, b=matrix[:, 1], y=signal), "least_squares")
    found, reference = engine.coefficients(run.model), sm.OLS(signal, sm.add_constant(matrix)).fit()
    assert found.values[[0, 1, 3]] == pytest.approx(reference.params)
    assert found.errors[[0, 1, 3]] == pytest.approx(reference.bse)
    assert np.isnan(found.values[2]) and params_of(run, "redundant_terms_dropped") == {"terms": ["copy"]}


def test_powers_and_products_come_back_in_the_columns_own_units():
    matrix, signal = numbers(width=2)
    found = engine.coefficients(fit_all(matrix_table(matrix, signal), "least_squares", degree=3, products=True).model)
    reference = sm.OLS(signal, PolynomialFeatures(3).fit_transform(matrix)).fit()
    assert found.names[3:6] == ("x0²", "x0 × x1", "x1²")
    assert found.values == pytest.approx(reference.params)
    assert found.errors == pytest.approx(reference.bse)


def test_coefficients_through_components_still_give_the_predictions():
    matrix, signal = numbers()
    table = matrix_table(matrix, signal)
    model = fit_all(table, "least_squares", components=2).model
    assert sm.add_constant(matrix) @ engine.coefficients(model).values == pytest.approx(model.predict(table).values)


def test_a_date_has_its_coefficient_per_day():
    days = np.arange(40.0) ** 1.5
    table = table_of(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"), y=2.5 * days + 0.5)
    assert engine.coefficients(fit_all(table, "least_squares").model).values[1] == pytest.approx(2.5)


NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Longley", "Filip", *(f"Wampler{n}" for n in range(1, 6))]


@pytest.mark.parametrize("name", NIST)
def test_nist_sets_reach_their_suggested_digits(shared, name):
    wanted = json.loads((shared / "data/nist/certified.json").read_text())["sets"][name]
    table = engine.read_table(shared / "data/nist" / wanted["file"])
    model = fit_all(
        table, "least_squares", intercept=wanted["intercept"], degree=wanted["polynomial_degree"] or 1
    ).model
    values = engine.coefficients(model).values[not wanted["intercept"] :]
    assert values == pytest.approx(wanted["coefficients"], rel=10.0 ** -wanted["suggested_min_digits"], abs=0)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("solver", "within"), [("quasi_newton", 2e-4), ("gradient", 1e-2), ("stochastic", 5e-2)])
@pytest.mark.parametrize("kind", ["l2", "l1"])
def test_penalised_logistic_matches_scikit_learn(classes, solver, within, kind):
    matrix, signal = numbers()
    table, answers = matrix_table(matrix, labels(signal, classes)), labels(signal, classes)
    model = fit_all(table, "logistic", regularisation=kind, penalty=4, solver=solver).model
    reference = LogisticRegression(C=0.25, l1_ratio=float(kind == "l1"), solver="saga", tol=1e-10, max_iter=100_000)
    expected = reference.fit(scale(matrix), answers).predict_proba(scale(matrix))
    assert model.predict(table).probabilities == pytest.approx(expected, abs=within)


def test_balanced_logistic_on_raw_columns_keeps_the_probabilities_of_scikit_learns_unweighted_one():
    matrix, signal = numbers()
    table = matrix_table(matrix, labels(signal, 3))
    model = fit_all(table, "logistic", penalty=1, class_weights="balanced", normalise=False).model
    reference = LogisticRegression(solver="newton-cg", tol=1e-10).fit(matrix, labels(signal, 3))
    assert model.predict(table).probabilities == pytest.approx(reference.predict_proba(matrix), abs=2e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_unpenalised_logistic_matches_statsmodels(classes):
    matrix, signal = numbers(rows=400)
    answers = labels(signal + np.random.default_rng(1).normal(scale=2, size=400), classes)
    model = fit_all(matrix_table(matrix, answers), "logistic", regularisation="none").model
    reference = sm.MNLogit(answers, sm.add_constant(matrix)).fit(disp=False)
    for place, label in enumerate(model.classes[1:]):
        found = engine.coefficients(model, label)
        assert found.values == pytest.approx(reference.params[:, place], rel=1e-6)
        assert found.errors == pytest.approx(reference.bse[:, place], rel=1e-5)
        assert found.p_values == pytest.approx(reference.pvalues[:, place], rel=1e-3)


def test_separable_classes_get_a_warning_and_no_standard_errors():
    run = fit_all(table_of(x=np.arange(40.0), y=["a"] * 20 + ["b"] * 20), "logistic", regularisation="none")
    found = engine.coefficients(run.model)
    assert np.isfinite(run.model.predictor.weights).all() and found.unbounded.all() and np.isnan(found.errors).all()
    assert any(note.warning and note.code == "logistic_separated" for note in run.notes)


def test_a_labels_odds_ratio_is_against_the_commonest_label():
    ward = ["a"] * 60 + ["b"] * 40
    table = table_of(ward=ward, y=["yes"] * 20 + ["no"] * 40 + ["yes"] * 30 + ["no"] * 10)
    found = engine.coefficients(fit_all(table, "logistic", penalty=1e-4).model)
    assert found.names[1] == "ward = b (vs a)"
    assert np.exp(found.values) == pytest.approx([0.5, 6], rel=1e-3)
