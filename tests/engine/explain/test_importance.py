from dataclasses import replace

import numpy as np
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score

import engine
from engine.explain.inspection import importance
from engine.explain.inspection.case import judge_case
from engine.explain.inspection.permutation import SHORTLIST, shuffle_inputs
from engine.validation.pipeline import FittedPipeline
from tests.invented import matrix_table, numbers, train_mixed


@pytest.fixture
def wide():
    matrix = np.random.default_rng(0).normal(size=(2_000, 200))
    return engine.train(
        matrix_table(matrix, 2 * matrix[:, 150] + matrix[:, 7]), "y", "ridge", validation=engine.HoldOut()
    )


def test_importance_matches_scikit_learn_on_a_test_table():
    matrix, signal = numbers(3_000, 4)
    taught, tested = slice(0, 1_000), slice(1_000, None)
    validation = engine.TestTable(matrix_table(matrix[tested], signal[tested]))
    run = engine.train(matrix_table(matrix[taught], signal[taught]), "y", "least_squares", validation=validation)
    peer = LinearRegression().fit(matrix[taught], signal[taught])
    expected = permutation_importance(peer, matrix[tested], signal[tested], n_repeats=20, random_state=0)
    drops, errors = engine.permutation_importance(run)
    assert (np.abs(drops - expected.importances_mean) < 3 * errors).all()


def test_a_tight_budget_is_kept_and_still_finds_the_inputs_that_matter(wide, monkeypatch):
    asked, outputs = [], FittedPipeline.outputs
    monkeypatch.setattr(
        FittedPipeline, "outputs", lambda self, raw, work: asked.append(len(raw)) or outputs(self, raw, work)
    )
    found = shuffle_inputs(wide, 20_000 * wide.model.seconds_per_row, engine.Work())
    assert sum(asked) < 21_000 and len(found.places) == SHORTLIST
    leaders = np.argsort(-found.drops)[:2]
    assert found.places[leaders].tolist() == [150, 7]
    assert (np.abs(found.drops[leaders] - [1.6, 0.4]) < 3 * found.errors[leaders]).all()


def test_the_picture_says_when_some_inputs_were_not_measured(wide, monkeypatch):
    assert importance.IMPORTANCE.draw(replace(wide)).footnote == ""
    monkeypatch.setattr(importance, "SECONDS", 0.01)
    chart = importance.IMPORTANCE.draw(wide)
    assert chart.y.ticks[:2] == ("x150", "x7") and "Of 200 inputs, only the 30" in chart.footnote


def test_no_leader_is_named_among_useless_inputs():
    matrix = np.random.default_rng(0).normal(size=(400, 4))
    run = engine.train(matrix_table(matrix[:, :3], matrix[:, 3]), "y", "ridge")
    assert importance.IMPORTANCE.draw(run).caption.startswith("No input by itself")


@pytest.mark.parametrize(("key", "place"), [("cart", "importance"), ("random_forest", "forest_importance")])
def test_impurity_is_offered_in_one_place(key, place):
    run = train_mixed(key, "classification", validation=None)
    views = {name: view for name, view in engine.run_views(run).items() if "importance" in name}
    offering = [name for name, view in views.items() for each in view.options(run) if "impurity" in dict(each.choices)]
    assert offering == [place]


def test_importance_and_a_typed_case_follow_the_models_threshold():
    x = np.random.default_rng(0).normal(size=(600, 2))
    run = engine.train(matrix_table(x[:, :1], np.where(x.sum(axis=1) > 0, "yes", "no")), "y", "logistic")
    lenient = replace(run, model=replace(run.model, threshold=1e-9))
    assert engine.permutation_importance(run)[0][0] > 0.2 and engine.permutation_importance(lenient)[0][0] == 0
    case = judge_case(lenient.model, {"x0": -1}, 90, engine.Work())
    assert case.answer.startswith("Chance that y is yes: ") and case.uncertainty.endswith("its answer is “yes”.")


def test_two_classes_are_judged_by_the_roc_area_which_shows_what_never_tips_the_answer():
    random = np.random.default_rng(0)
    x = random.normal(size=(4_000, 2))
    rare = random.random(len(x)) < 1 / (1 + np.exp(3 - 0.7 * x[:, 0]))
    run = engine.train(matrix_table(x, np.where(rare, "yes", "no")), "y", "logistic")
    chart = importance.IMPORTANCE.draw(run)
    assert chart.x.label == "Drop in ROC area" and chart.caption.startswith("It relies most on “x0”")
    # Without its one useful input, a model ranks at random.
    assert chart.layers[0].lengths == pytest.approx([roc_auc_score(rare, x[:, 0]) - 0.5, 0], abs=0.025)


def test_importance_is_twice_the_share_of_variance_that_an_independent_input_explains():
    matrix = np.random.default_rng(0).normal(size=(3_000, 3))
    run = engine.train(matrix_table(matrix, matrix @ [2, 1, 0]), "y", "least_squares")
    assert engine.permutation_importance(run)[0] == pytest.approx([1.6, 0.4, 0], abs=0.08)


def test_importance_is_not_fooled_by_what_a_forest_memorised():
    random = np.random.default_rng(0)
    run = engine.train(matrix_table(random.normal(size=(400, 2)), random.choice(["a", "b"], 400)), "y")
    assert np.abs(engine.permutation_importance(run)[0]).max() < 0.06
