from itertools import combinations

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import engine
from engine.predictors.trees import LEAF
from tests.invented import fit_all, labels, matrix_table, numbers, table_of


def tree(table, **settings):
    return fit_all(table, "cart", **{"pruning": 0} | settings).model


def impurity(answers, criterion):
    """Weighted by the number of rows."""
    if criterion in ("squared", "absolute"):
        return answers.var() * len(answers) if criterion == "squared" else np.abs(answers - np.median(answers)).sum()
    shares = np.unique(answers, return_counts=True)[1] / len(answers)
    by_name = {"gini": 1 - (shares**2).sum(), "entropy": entropy(shares, base=2), "misclassification": 1 - shares.max()}
    return by_name[criterion] * len(answers)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("criterion", "classes"),
    [("gini", 2), ("gini", 4), ("entropy", 3), ("misclassification", 3), ("squared", 0), ("absolute", 0)],
)
def test_a_split_gains_as_much_as_the_best_of_all_splits(criterion, classes, seed):
    matrix, signal = numbers(rows=70, width=3, seed=seed)
    matrix = matrix.round()
    matrix[np.random.default_rng(seed).random(matrix.shape) < 0.15] = np.nan
    answers = labels(signal, classes) if classes else signal
    sides = [(x <= cut) | (np.isnan(x) & gaps) for x in matrix.T for cut in np.unique(x) for gaps in (True, False)]
    sides = [left for left in sides if 3 <= left.sum() <= 67]
    least = min(impurity(answers[left], criterion) + impurity(answers[~left], criterion) for left in sides)
    model = tree(matrix_table(matrix, answers), criterion=criterion, max_depth=1, min_leaf=3)
    left = model.predictor.leaves(matrix, 0) == 1
    assert impurity(answers[left], criterion) + impurity(answers[~left], criterion) == pytest.approx(least)
    assert model.details["gains"].sum() == pytest.approx(impurity(answers, criterion) - least, abs=1e-4)


def test_entropy_is_minus_the_sum_of_p_log_p():
    model = tree(table_of(x=[0.0] * 9 + [1.0] * 5, y=["a"] * 9 + ["b"] * 5), criterion="entropy")
    assert model.details["gains"].sum() / 14 == pytest.approx(0.940286, abs=1e-6)


@pytest.mark.parametrize("criterion", ["gini", "squared"])
def test_a_category_is_split_into_its_best_two_sets(criterion):
    random = np.random.default_rng(0)
    ward = random.integers(7, size=300)
    signal = random.normal(size=7)[ward] + random.normal(size=300)
    answers = labels(signal, 2) if criterion == "gini" else signal
    sides = [np.isin(ward, some) for size in range(1, 4) for some in combinations(range(7), size)]
    least = min(impurity(answers[left], criterion) + impurity(answers[~left], criterion) for left in sides)
    table = table_of(ward=[f"w{code}" for code in ward], y=answers)
    result = tree(table, max_depth=1).predict(table)
    side = result.values if result.probabilities is None else result.probabilities[:, 0]
    assert sum(impurity(answers[side == each], criterion) for each in np.unique(side)) == pytest.approx(least)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"max_depth": 4, "min_leaf": 8}, {"max_depth": 4, "min_samples_leaf": 8}),
        ({"leaves": 9}, {"max_leaf_nodes": 9}),
        ({"criterion": "absolute", "max_depth": 2}, {"criterion": "absolute_error", "max_depth": 2}),
        ({"pruning": 0.01}, {"ccp_alpha": 0.01}),
    ],
)
def test_regression_trees_match_scikit_learn(ours, theirs):
    matrix, signal = numbers(rows=401)
    signal /= signal.std()  # so that a share of the root's cost is scikit-learn's alpha
    queries = numbers(seed=1)[0]
    expected = DecisionTreeRegressor(**theirs, random_state=0).fit(matrix, signal).predict(queries)
    assert tree(matrix_table(matrix, signal), **ours).predict(matrix_table(queries, 0)).values == pytest.approx(
        expected
    )


def test_a_balanced_class_tree_matches_scikit_learn():
    matrix, signal = numbers(rows=400)
    table, answers = matrix_table(matrix, labels(signal, 3)), labels(signal, 3)
    reference = DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0).fit(matrix, answers)
    found = tree(table, max_depth=3, class_weights="balanced", calibrate=False).predict(table)
    assert found.values.tolist() == reference.predict(matrix).tolist()
    unweighted = reference.predict_proba(matrix) * np.unique(answers, return_counts=True)[1]
    assert found.probabilities == pytest.approx(unweighted / unweighted.sum(axis=1, keepdims=True))


def test_being_a_gap_can_itself_be_the_signal():
    x = np.where(np.arange(60) % 2, np.nan, np.arange(60.0))
    model = tree(table_of(x=x, y=np.where(np.isnan(x), "gap", "filled")))
    assert list(model.predict(table_of(x=[np.nan, 3.0, 1e9])).values) == ["gap", "filled", "filled"]


def test_timestamps_a_second_apart_are_told_apart():
    table = table_of(x=1.7e9 + np.arange(80.0), y=np.arange(80) * 0.5)
    assert tree(table).predict(table).values == pytest.approx(np.arange(80) * 0.5)


def test_pruning_by_validation_finds_the_one_real_split():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(600, 4))
    answers = np.where((matrix[:, 2] > 0) ^ (random.random(600) < 0.15), "a", "b")
    assert list(tree(matrix_table(matrix, answers), pruning=None).predictor.columns) == [2, LEAF, LEAF]


@pytest.mark.parametrize(("classes", "reference"), [(3, RandomForestClassifier), (0, RandomForestRegressor)])
def test_a_forest_on_quantile_bins_scores_as_well_as_scikit_learns(classes, reference):
    matrix, signal = numbers(rows=9_000, width=6)
    answers = labels(signal, classes) if classes else signal
    test = engine.TestTable(matrix_table(matrix[6_000:], answers[6_000:]))
    run = engine.train(matrix_table(matrix[:6_000], answers[:6_000]), "y", settings={"trees": 40}, validation=test)
    theirs = reference(40, random_state=0).fit(matrix[:6_000], answers[:6_000]).score(matrix[6_000:], answers[6_000:])
    assert run.scores["accuracy" if classes else "r2"] > theirs - 0.015


def test_a_forest_reaches_the_known_accuracy_on_adult(shared):
    train, test = (engine.read_table(shared / f"data/bench/adult.{part}.csv") for part in ("train", "test"))
    assert engine.train(train, "income", validation=engine.TestTable(test)).scores["accuracy"] > 0.85
