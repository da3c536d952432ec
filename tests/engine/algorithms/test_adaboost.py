import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from engine.explain.inspection.importance import impurity_importance
from tests.invented import fit_all, labels, matrix_table, numbers, table_of


def boost(table, **settings):
    return fit_all(table, "adaboost", **settings)


@pytest.mark.parametrize(("classes", "rate"), [(2, 1), (4, 1), (3, 0.4)])
def test_samme_matches_scikit_learn(classes, rate):
    matrix, signal = numbers(rows=300)
    table = matrix_table(matrix, labels(signal, classes))
    run = boost(table, trees=15, max_depth=1, min_leaf=1, learning_rate=rate)
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=15, learning_rate=rate)
    peer.fit(matrix, labels(signal, classes))
    assert run.model.predictor.weights == pytest.approx(peer.estimator_weights_ / peer.estimator_weights_.sum())
    assert list(run.model.predict(table).values) == list(peer.predict(matrix))
    assert impurity_importance(run) == pytest.approx(peer.feature_importances_)


@pytest.mark.parametrize(("loss", "shaped"), [("linear", abs), ("exponential", lambda miss: 1 - np.exp(-miss))])
def test_r2_matches_a_plain_version(loss, shaped):
    matrix, signal = numbers(rows=300, width=3)
    random, weights, answers, says = np.random.default_rng(0), np.full(300, 1 / 300), [], []
    for _ in range(9):
        tree = DecisionTreeRegressor(max_depth=2).fit(matrix, signal, random.multinomial(300, weights))
        answers.append(tree.predict(matrix))
        losses = shaped(abs(answers[-1] - signal) / abs(answers[-1] - signal).max())
        beta = (weights @ losses) / (1 - weights @ losses)
        says.append(-np.log(beta))
        weights = weights * beta ** (1 - losses) / (weights @ beta ** (1 - losses))
    medians = np.quantile(answers, 0.5, axis=0, weights=says, method="inverted_cdf")
    table = matrix_table(matrix, signal)
    model = boost(table, trees=9, max_depth=2, min_leaf=1, loss=loss).model
    assert model.predict(table).values == pytest.approx(medians)


@pytest.mark.parametrize("depth", [1, 6])
def test_probabilities_are_near_the_true_ones_with_shallow_or_deep_trees(depth):
    random = np.random.default_rng(0)
    matrix = random.normal(size=(3_000, 3))
    truth = expit(matrix @ [2, 1, 0])
    table = matrix_table(matrix, np.where(random.random(3_000) < truth, "b", "a"))
    model = boost(table.take(np.arange(2_000)), max_depth=depth, trees=40).model
    said, truth = model.predict(table).probabilities[2_000:, 1], truth[2_000:]
    for rows in np.array_split(np.argsort(said), 4):
        assert said[rows].mean() == pytest.approx(truth[rows].mean(), abs=0.07)


def test_a_tree_with_no_error_ends_the_boosting_and_says_so():
    matrix, signal = numbers()
    run = boost(matrix_table(matrix, labels(signal, 2)), max_depth=None, min_leaf=1)
    assert run.model.predictor.rounds == 1 and run.notes[-1].code == "adaboost_ended_without_mistakes"
    assert run.notes[-1].fixes[0].changes == {"settings": {"max_depth": 3}}


def test_a_tree_no_better_than_guessing_ends_it_too():
    table = table_of(a=[0.5, 0.5, 1.5, 1.5] * 10, b=[0.5, 1.5] * 20, y=[*"xyyx"] * 10)
    run = boost(table, max_depth=1)
    assert run.model.predictor.rounds == 1
    deeper = boost(table, **run.notes[-1].fixes[0].changes["settings"])
    assert list(deeper.model.predict(table).values) == [*"xyyx"] * 10
