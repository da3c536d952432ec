import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.calibration import CalibratedClassifierCV
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, SVR

import engine
from engine.algorithms.kernels import kernel_ridge, separating, smo, straight
from engine.algorithms.kernels.dual import Dual
from engine.core.integrity import IntegrityError
from engine.predictors.kernels import Kernel, exponentiate
from tests.engine.algorithms.noted import codes
from tests.invented import labels, matrix_table, numbers

KERNELS = {
    "linear": {"kernel": "linear"},
    "polynomial": {"kernel": "poly", "gamma": 0.2, "coef0": 1, "degree": 3},
    "rbf": {"kernel": "rbf", "gamma": 0.2},
}


def fitted(matrix, answers, key, **settings):
    return engine.train(matrix_table(matrix, answers), "y", key, settings, validation=None)


def outputs(run, matrix):
    return run.model.outputs(matrix, engine.Work())


def waves(rows, seed=0):
    random = np.random.default_rng(seed)
    matrix = scale(random.normal(size=(rows, 3)))
    return matrix, np.sin(2 * matrix[:, 0]) + matrix[:, 1] * matrix[:, 2] + 0.3 * random.normal(size=rows)


@pytest.mark.parametrize("weights", ["none", "balanced"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_every_pairs_decision_matches_scikit_learn(kernel, weights):
    matrix, signal = numbers()
    answers, scaled = labels(signal, 4), scale(matrix)
    run = fitted(matrix, answers, "svm", kernel=kernel, gamma=0.2, c=1.5, class_weights=weights)
    balance = None if weights == "none" else weights
    peer = SVC(C=1.5, tol=1e-6, class_weight=balance, decision_function_shape="ovo", **KERNELS[kernel])
    expected = -peer.fit(scaled, answers).decision_function(scaled)
    assert run.model.predictor.decisions(scaled, engine.Work()) == pytest.approx(expected, abs=0.01, rel=0.01)
    assert len(set(run.model.details["support_rows"]) ^ set(peer.support_)) <= 2


@pytest.mark.parametrize("kernel", KERNELS)
def test_regression_matches_scikit_learn_in_the_targets_units(kernel):
    matrix, signal = waves(200)
    run = fitted(matrix, 1e6 + 1e4 * scale(signal), "svm", kernel=kernel, gamma=0.2, c=1, epsilon=0.2)
    expected = SVR(epsilon=0.2, tol=1e-6, **KERNELS[kernel]).fit(matrix, scale(signal)).predict(matrix)
    assert (outputs(run, matrix)[:, 0] - 1e6) / 1e4 == pytest.approx(expected, abs=0.01)


def test_the_exponential_matches_numpys_and_keeps_gaps():
    values = np.append(np.linspace(-120, 1, 10_001), [-np.inf, np.nan])
    expected = np.exp(values.clip(-100, 0))
    exponentiate(values)
    assert values == pytest.approx(expected, rel=1e-13, abs=0, nan_ok=True)


def test_a_small_cache_bounds_memory_and_leaves_the_answer_alone(monkeypatch):
    matrix, signal = waves(3_000)
    dual = Dual.of_sides(matrix, signal > 0, np.full(len(matrix), 30.0))
    kernel = Kernel("rbf", 0.5)
    smo.solve_smo(dual.take(np.arange(50)), kernel, engine.Work())  # so that compiling is not counted
    monkeypatch.setattr(smo, "CACHE_CELLS", 100_000)
    tracemalloc.start()
    found = smo.solve_smo(dual, kernel, engine.Work())
    optimum = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.converged and optimum < len(matrix) ** 2
    decisions = rbf_kernel(matrix, gamma=0.5) @ found.multipliers + found.intercept
    peer = SVC(C=30, gamma=0.5, tol=1e-5).fit(matrix, signal > 0)
    assert decisions == pytest.approx(peer.decision_function(matrix), abs=0.02, rel=0.01)


@pytest.mark.parametrize("task", ["classes", "rare class", "numbers"])
def test_the_linear_solver_closes_the_duality_gap_on_a_long_table(task):
    matrix, signal = numbers(2 * straight.MOST_ROWS_AT_ONCE)
    matrix, limits = scale(matrix), np.ones(len(matrix))
    dual = Dual.of_sides(matrix, signal > np.quantile(signal, 0.5 if task == "classes" else 0.9998), limits)
    if task == "numbers":
        dual = Dual(matrix, scale(signal), -limits, limits, 0.1)
    found = straight.solve_straight(dual, engine.Work())
    residuals, multipliers = dual.targets - matrix @ found.weights - found.intercept, found.multipliers
    loss = np.maximum(np.abs(residuals) - dual.epsilon, 0) @ np.abs(np.where(residuals > 0, dual.high, dual.low))
    bound = dual.targets @ multipliers - dual.epsilon * np.abs(multipliers).sum()
    assert ((dual.low <= multipliers) & (multipliers <= dual.high)).all() and abs(multipliers.sum()) < 1e-4
    assert loss + found.steepness**2 / 2 == pytest.approx(bound - np.square(multipliers @ matrix).sum() / 2, rel=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_calibration_is_as_good_as_platts_and_changes_no_answer(classes):
    matrix, signal = numbers(6_000)
    answers = labels(signal, classes)
    runs = [fitted(matrix[:1_000], answers[:1_000], "svm", probabilities=flag) for flag in (True, False)]
    calibrated, rough = (outputs(run, matrix[1_000:]) for run in runs)
    assert np.array_equal(calibrated.argmax(axis=1), rough.argmax(axis=1))
    peer = CalibratedClassifierCV(make_pipeline(StandardScaler(), SVC(C=2)), ensemble=False)
    expected = peer.fit(matrix[:1_000], answers[:1_000]).predict_proba(matrix[1_000:])
    assert log_loss(answers[1_000:], calibrated) < 1.02 * log_loss(answers[1_000:], expected)
    assert ["svm_not_calibrated" in codes(run) for run in runs] == [False, True]


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_hard_margin_is_the_limit_of_the_soft_one(kernel):
    matrix = np.random.default_rng(0).normal(size=(1_500, 3))
    matrix = matrix[np.abs(matrix.sum(axis=1)) > 0.1]
    answers, scaled = np.where(matrix.sum(axis=1) > 0, "b", "a"), scale(matrix)
    run = fitted(matrix, answers, "hard_svm", kernel=kernel, gamma=0.2, probabilities=False)
    expected = SVC(C=1e8, tol=1e-6, **KERNELS[kernel]).fit(scaled, answers).decision_function(scaled)
    near, chances = np.abs(expected) < 5, outputs(run, matrix)
    assert np.log(chances[near, 1] / chances[near, 0]) / 2 == pytest.approx(expected[near], abs=0.05)


def test_the_verdict_on_separability_agrees_with_a_linear_programme():
    verdicts = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        matrix, sides = random.normal(size=(24, 12)), np.resize([-1, 1], 24)
        bounds = -sides[:, None] * np.column_stack([matrix, np.ones(24)])
        verdicts.append(linprog(np.zeros(13), bounds, -np.ones(24), bounds=(None, None)).success)
        try:
            run = fitted(matrix, np.where(sides > 0, "b", "a"), "hard_svm", probabilities=False)
        except engine.InputError:
            assert not verdicts[-1], seed
        else:
            assert verdicts[-1] and np.array_equal(outputs(run, matrix).argmax(axis=1), sides > 0), seed
    assert 5 < sum(verdicts) < 25


@pytest.mark.parametrize(
    ("kernel", "repeats", "cause"), [("linear", 1, "overlap"), ("rbf", 2, "same inputs"), ("rbf", 1, "entangled")]
)
def test_a_refused_hard_margin_offers_a_soft_one_that_trains(kernel, repeats, cause, monkeypatch):
    monkeypatch.setattr(separating, "MOST_SUPPORT", 100)
    random = np.random.default_rng(0)
    table = matrix_table(np.tile(random.normal(size=(700, 12)), (repeats, 1)), random.choice(["a", "b"], 700 * repeats))
    with pytest.raises(engine.InputError, match=f"{cause}.*; use .*svm") as refusal:
        engine.train(table, "y", "hard_svm", {"kernel": kernel})
    run = engine.train(table, "y", validation=None, **refusal.value.fixes[0].changes)
    assert (run.algorithm, run.model.settings["kernel"]) == ("svm", kernel)


def test_a_curved_search_gives_up_early_on_a_long_noisy_table(monkeypatch):
    sizes, curved = [], separating._curved
    monkeypatch.setattr(separating, "_curved", lambda dual, *rest: sizes.append(len(dual.rows)) or curved(dual, *rest))
    matrix, signal = numbers(50_000, 20)
    with pytest.raises(engine.InputError, match="entangled"):
        fitted(matrix, labels(signal, 2), "hard_svm", kernel="rbf")
    assert max(sizes) < 2_000


def test_a_curved_search_that_is_improving_goes_on_to_the_end(monkeypatch):
    monkeypatch.setattr(separating, "MOST_SUPPORT", 300)
    monkeypatch.setattr(separating, "FAIR_SUPPORT", 0)
    matrix = np.random.default_rng(0).normal(size=(15_000, 5))
    inside = (matrix**2).sum(axis=1) < 4.35
    run = fitted(matrix, np.where(inside, "b", "a"), "hard_svm", kernel="rbf", probabilities=False)
    assert np.array_equal(outputs(run, matrix).argmax(axis=1), inside)


def test_one_stray_row_in_a_long_table_is_enough_for_a_refusal():
    matrix = np.random.default_rng(0).normal(size=(20_000, 4))
    answers = matrix[:, 0] > 0
    run = fitted(matrix, np.where(answers, "b", "a"), "hard_svm")
    assert np.array_equal(outputs(run, matrix).argmax(axis=1), answers)
    matrix[answers.argmax()] = [-1, 0, 0, 0]
    with pytest.raises(engine.InputError, match="overlap"):
        fitted(matrix, np.where(answers, "b", "a"), "hard_svm")


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel_ridge_matches_scikit_learn(kernel):
    matrix, signal = waves(450)
    run = fitted(matrix, signal + 50, "kernel_ridge", kernel=kernel, gamma=0.2, penalty=0.3)
    peer = Ridge(0.3) if kernel == "linear" else KernelRidge(0.3, **KERNELS[kernel])
    expected = peer.fit(matrix, signal - signal.mean()).predict(matrix) + signal.mean() + 50
    assert outputs(run, matrix)[:, 0] == pytest.approx(expected, abs=1e-7)


def test_the_leave_one_out_shortcut_equals_leaving_each_row_out():
    matrix, signal = waves(25)
    likeness, errors = rbf_kernel(matrix), []
    system = np.block([[likeness + 0.4 * np.eye(25), np.ones((25, 1))], [np.ones(25), 0]])
    for row in range(25):
        rest = np.arange(26) != row
        errors.append(
            system[row, rest] @ np.linalg.solve(system[rest][:, rest], np.append(signal, 0)[rest]) - signal[row]
        )
    assert kernel_ridge.leave_one_out_errors(likeness, signal, np.array([0.4])) == pytest.approx(
        np.square(errors).mean()
    )


def test_past_its_stated_size_kernel_ridge_approximates_and_says_so(monkeypatch):
    (matrix, signal), (unseen, truth) = waves(1_300), waves(1_000, seed=1)
    exact = fitted(matrix, signal, "kernel_ridge")
    monkeypatch.setattr(kernel_ridge, "MOST_EXACT_ROWS", 1_000)
    monkeypatch.setattr(kernel_ridge, "USUAL_CENTRES", 500)
    rough = fitted(matrix, signal, "kernel_ridge")
    assert [len(run.model.predictor.centres) for run in (exact, rough)] == [1_300, 500]
    assert ["kernel_ridge_approximated" in codes(run) for run in (exact, rough)] == [False, True]
    errors = [np.square(outputs(run, unseen)[:, 0] - truth).mean() for run in (exact, rough)]
    assert errors[1] < 1.15 * errors[0] < 0.2  # the noise alone gives 0.09


def test_a_machine_whose_parts_do_not_fit_is_unsound():
    matrix, signal = numbers(60)
    shape = fitted(matrix, labels(signal, 3), "svm").model.predictor
    shape.verify(5, 3)
    for damage in (
        {"group_sizes": shape.group_sizes + 1},
        {"weights": shape.weights[1:]},
        {"intercepts": shape.intercepts[1:]},
        {"kernel": Kernel("polynomial", 1.0, 10**9)},
    ):
        with pytest.raises(IntegrityError):
            replace(shape, **damage).verify(5, 3)


@pytest.mark.parametrize(("key", "classes"), [("svm", 0), ("svm", 2), ("kernel_ridge", 0)])
def test_linear_coefficients_offer_a_method_of_the_same_task_that_has_intervals(key, classes):
    matrix, signal = numbers()
    run = fitted(matrix, labels(signal, classes) if classes else signal, key, kernel="linear")
    (fix,) = engine.run_views(run)["coefficients"].draw(run).fixes
    again = engine.train(run.dataset.table, "y", task=run.task, validation=None, **fix.changes)
    assert np.isfinite(engine.coefficients(again.model).errors).all()
