"""The solvers and the automatic penalty. Agreement with other libraries is in test_linear_references."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale

import engine
from engine.algorithms.linear.descent import SOLVERS
from engine.algorithms.linear.log_loss import ROWS_PER_BATCH, LogLoss
from tests.invented import fit_all, labels, matrix_table, numbers, table_of


def fit(matrix, answers, work=None, **settings):
    return fit_all(matrix_table(matrix, answers), "logistic", work, **settings)


def drawn_from(weights, rows):
    random = np.random.default_rng(1)
    matrix = random.normal(size=(rows, len(weights)))
    return matrix, np.where(random.random(rows) < expit(matrix @ weights), "b", "a")


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_loss_is_drawn_live_and_falls_from_chance_to_the_models_own(solver):
    (matrix, signal), sketches = numbers(), []
    answers = labels(signal, 3)
    run = fit(matrix, answers, engine.Work(on_sketch=sketches.append), solver=solver, penalty=2)
    losses = engine.run_views(run)["descent"].draw(run).layers[0].y
    chances = run.model.predict(matrix_table(matrix, 0)).probabilities
    assert losses[0] == pytest.approx(np.log(3)) and (np.diff(losses) <= 1e-12).all()
    assert losses[-1] == pytest.approx(log_loss(answers, chances) + (run.model.predictor.weights**2).sum() / 200)
    assert list(sketches[1]().layers[0].y) == list(losses[:3]) and len(sketches) == len(losses) - 1


@pytest.mark.parametrize("solver", SOLVERS)
def test_l1_gives_the_same_exact_zeros_as_scikit_learn(solver):
    matrix, answers = drawn_from([2, -1.5, 1, 0, 0, 0, 0, 0], 300)
    reference = LogisticRegression(C=1 / 20, l1_ratio=1, solver="saga", tol=1e-9).fit(scale(matrix), answers)
    found = engine.coefficients(fit(matrix, answers, regularisation="l1", penalty=20, solver=solver).model)
    assert list(found.values[1:] == 0) == list(reference.coef_[0] == 0) and (reference.coef_ == 0).sum() >= 4


@pytest.mark.parametrize("solver", ["gradient", "stochastic"])
def test_every_solver_reaches_the_same_unpenalised_fit(solver):
    matrix, answers = drawn_from([1, -1, 0.5], 300)
    ours, usual = (
        engine.coefficients(fit(matrix, answers, regularisation="none", solver=each).model)
        for each in (solver, "quasi_newton")
    )
    assert ours.intervals == pytest.approx(usual.intervals)


@pytest.mark.parametrize("solver", SOLVERS)
def test_constant_inputs_leave_the_classes_shares(solver):
    table = table_of(x=[1.0] * 40, y=["a"] * 10 + ["b"] * 30)
    run = engine.train(table, "y", "logistic", {"regularisation": "none", "solver": solver}, ["x"], validation=None)
    assert run.model.predict(table).probabilities[0] == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize("classes", [2, 3])
def test_a_stochastic_step_follows_the_slope_of_its_batch(classes):
    random = np.random.default_rng(0)
    matrix, answers = random.normal(size=(ROWS_PER_BATCH, 4)), random.integers(classes, size=ROWS_PER_BATCH)
    loss = LogLoss(matrix, answers.astype(np.int32), random.uniform(0.5, 1.5, ROWS_PER_BATCH), classes, engine.Work())
    start = random.normal(size=loss.shape)
    moved = loss.stochastic_pass(start, random.permutation(ROWS_PER_BATCH), 0.3, np.zeros(5), np.zeros(5))
    assert moved == pytest.approx(start - 0.3 * loss(start)[1])


@pytest.mark.parametrize("solver", SOLVERS)
def test_running_out_of_steps_is_a_warning_whose_offer_mends_it(solver):
    matrix, answers = drawn_from([1, -1, 0.5], 300)
    (note,) = (note for note in fit(matrix, answers, solver=solver, iterations=2).notes if note.warning)
    assert (note.code, note.params) == ("logistic_not_converged", {"steps": 2})
    assert not any(
        note.warning for note in fit(matrix, answers, solver=solver, **note.fixes[-1].changes["settings"]).notes
    )


@pytest.mark.parametrize("size", [0.1, 0.3, 1.0])
def test_the_automatic_penalty_is_near_one_over_the_true_coefficients_variance(size):
    weights = size * np.resize([1, -1], 40)
    penalty = fit(*drawn_from(weights, 1_500)).model.details["penalty"][0]
    assert 0.5 < penalty * size**2 < 2


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_label_with_one_outcome_leaves_the_other_intervals_as_they_are_without_its_rows(solver):
    matrix, answers = drawn_from([1, -1], 200)
    answers[:3] = "b"
    table = table_of(u=matrix[:, 0], v=matrix[:, 1], ward=["small"] * 3 + ["main"] * 197, y=answers)
    run = engine.train(table, "y", "logistic", {"regularisation": "none", "solver": solver}, validation=None)
    found, reference = engine.coefficients(run.model, "b"), sm.Logit(answers[3:] == "b", sm.add_constant(matrix[3:]))
    assert pytest.approx(reference.fit(disp=False).conf_int(), abs=1e-5) == found.intervals[:, :3].T
    assert list(found.unbounded) == [False, False, False, True] and np.isnan(found.errors[3])
    assert any(note.warning and "ward = small" in note.params.get("terms", ()) for note in run.notes)
    chart = engine.run_views(run)["coefficients"].draw(run)
    assert sorted(chart.y.ticks) == ["u", "v"] and "ward = small" in chart.footnote
