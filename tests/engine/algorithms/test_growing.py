"""Every node of a full tree against a search of all splits, so that large and small nodes are both judged."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from engine.algorithms.algorithm import TrainingData
from engine.algorithms.trees import tree
from engine.algorithms.trees.forest import grow_forest
from engine.algorithms.trees.tree import Grower, assemble, bootstrap, random_state
from engine.core.work import Work
from engine.predictors.trees import LEAF

SLOTS = 4


def data_of(matrix, answers, classes=0, slot_counts=None):
    slot_counts = np.zeros(matrix.shape[1], int) if slot_counts is None else np.array(slot_counts)
    answers = answers.astype(np.int32 if classes else float)
    return TrainingData(np.asfortranarray(matrix, float), answers, classes, np.ones(len(answers)), slot_counts, (), 0)


def mixed(classes, rows=90, seed=0, categorical=True):
    """Many values, few values with gaps, and a category with gaps."""
    random = np.random.default_rng(seed)
    matrix = np.column_stack([random.normal(size=rows), *random.integers(SLOTS, size=(2, rows))])
    signal = matrix[:, 0] + matrix[:, 2] % 2 + random.normal(size=rows)
    matrix[:, 1:][random.random((rows, 2)) < 0.2] = np.nan
    answers = np.argsort(np.argsort(signal)) * classes // rows if classes else signal
    return data_of(matrix, answers, classes, [0, 0, SLOTS * categorical])


def impurity(answers, weights, criterion):
    if criterion == "squared":
        return weights @ (answers - np.average(answers, weights=weights)) ** 2
    if criterion == "absolute":
        return (np.abs(answers[:, None] - answers) @ weights).min()
    totals = np.bincount(answers, weights)
    shares = totals[totals > 0] / totals.sum()
    by_name = {"gini": 1 - shares @ shares, "entropy": -shares @ np.log2(shares), "misclassification": 1 - shares.max()}
    return by_name[criterion] * totals.sum()


def all_sides(matrix, slot_counts):
    for values, slots in zip(matrix.T, slot_counts, strict=True):
        if slots:
            chosen = [np.isin(values, some) for size in range(SLOTS) for some in combinations(range(SLOTS), size + 1)]
        else:
            chosen = [values <= cut for cut in np.unique(values)]
        yield from (left | (np.isnan(values) & gaps) for left in chosen for gaps in (True, False))


def grown(data, weights=None, **settings):
    grower, weights = Grower(data, settings, Work()), data.weights if weights is None else weights
    nodes, order = grower.grow(weights, random_state(0, 0))
    return nodes, order, assemble([grower.finish(nodes, order, weights)])


@pytest.mark.parametrize(("min_leaf", "weighted"), [(1, False), (1, True), (3, True)])
@pytest.mark.parametrize(
    ("criterion", "classes"),
    [("gini", 2), ("gini", 5), ("entropy", 2), ("misclassification", 3), ("squared", 0), ("absolute", 0)],
)
def test_every_node_has_the_best_of_all_splits(criterion, classes, min_leaf, weighted):
    # The best sets of a category are sure to be found only for two classes or a mean, and leaves of any size.
    data = mixed(classes, categorical=classes <= 2 and criterion != "absolute" and min_leaf == 1)
    weights = np.random.default_rng(1).choice([0, 0.37, 1, 2.9], len(data.answers)) if weighted else data.weights
    nodes, order, predictor = grown(data, weights, criterion=criterion, min_leaf=min_leaf)
    assert sorted(order) == list(np.flatnonzero(weights))

    def impurity_of(*parts):
        return sum(impurity(data.answers[rows], weights[rows], criterion) for rows in parts)

    held = [order[start:end] for start, end in zip(nodes.starts, nodes.ends, strict=True)]
    for node, rows in enumerate(held):
        sides = all_sides(data.matrix[rows], data.slot_counts)
        sides = [left for left in sides if min_leaf <= left.sum() <= len(rows) - min_leaf]
        if not classes:
            assert nodes.costs[node] == pytest.approx(impurity_of(rows), rel=1e-6, abs=1e-12)
        if nodes.columns[node] == LEAF:
            assert len(rows) >= min_leaf and (not sides or len(set(data.answers[rows])) == 1)
            assert (predictor.leaves(data.matrix[rows], 0) == node).all()
            continue
        least, child = min(impurity_of(rows[left], rows[~left]) for left in sides), nodes.children[node]
        assert impurity_of(held[child], held[child + 1]) == pytest.approx(least, rel=1e-5, abs=1e-9)
        assert nodes.gains[node] == pytest.approx(impurity_of(rows) - least, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("copies", [1, 10])
def test_what_a_node_never_saw_follows_its_heavier_side(copies):
    matrix, answers = np.repeat([[0], [1], [1]], copies, axis=0), np.repeat([0, 1, 1], copies)
    for slots, unseen in ((0, [[np.nan]]), (3, [[np.nan], [2.0]])):
        for weight, expected in ((1, 1), (3, 0)):
            predictor = grown(data_of(matrix, answers, slot_counts=[slots]), np.where(answers, 1.0, weight))[2]
            assert (predictor.predict(np.array(unseen), Work()) == expected).all()


@pytest.mark.parametrize("copies", [1, 10])
@pytest.mark.parametrize("classes", [0, 2])
def test_categories_that_tell_only_together_are_still_split(classes, copies):
    matrix = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], copies, axis=0)
    data = data_of(matrix, matrix.sum(axis=1) % 2, classes, [2, 2])
    assert np.array_equal(grown(data)[2].predict(matrix, Work())[:, -1], data.answers)


@pytest.mark.parametrize(("unit", "origin"), [(2.0**-400, 0), (2.0**400, 0), (1, 1.7e9)])
def test_the_unit_and_origin_of_the_answers_change_no_split(unit, origin):
    data = mixed(0)
    data = replace(data, answers=(data.answers * 2**20).round() / 2**20)
    plain, moved = (grown(each, min_leaf=4)[0] for each in (data, replace(data, answers=data.answers * unit + origin)))
    assert np.sort(moved.gains) / unit**2 == pytest.approx(np.sort(plain.gains), rel=1e-4)


def test_a_cut_is_found_among_more_bins_than_a_signed_code_could_name():
    values = np.random.default_rng(0).permutation(60_000)
    nodes = grown(data_of(values[:, None], values > 50_000, 2), thresholds="exact")[0]
    assert list(nodes.thresholds) == [50_000.5, 0, 0]


def test_a_wide_table_is_read_as_a_narrow_one_is(monkeypatch):
    matrix = np.random.default_rng(0).normal(size=(200, 70)).round()
    data, forests = data_of(matrix, matrix[:, 3] + matrix[:, 68]), []
    for widest in (0, 100):
        monkeypatch.setattr(tree, "WIDEST_BY_ROWS", widest)
        forests.append(grow_forest(data, 3, Work()))
    np.testing.assert_equal(vars(forests[0][0]), vars(forests[1][0]))
    assert set(np.argsort(forests[0][1])[-2:]) == {3, 68}


@pytest.mark.parametrize("classes", [0, 2, 5])
def test_a_tree_owes_nothing_to_those_grown_before_it(classes):
    data = mixed(classes, rows=400)

    def last_of(streams):
        grower, states = Grower(data, {}, Work(), 2), [random_state(0, stream) for stream in streams]
        return vars([grower.tree(bootstrap(data, state), state) for state in states][streams.index(0)])

    np.testing.assert_equal(last_of([1, 2, 0, 3]), last_of([0]))


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_merging_twins_leaves_each_leaf_of_a_forest_with_the_mean_of_its_drawn_rows(classes):
    random = np.random.default_rng(0)
    matrix = random.integers(5, size=(3_000, 2))
    data = data_of(matrix, random.binomial(classes - 1 if classes else 40, (1 + matrix[:, 0]) / 7), classes)
    grower, weights = Grower(data, {"max_depth": 3}, Work(), 1), bootstrap(data, random_state(0, 0))
    assert len(grower.answers) < 1_000
    predictor = assemble([grower.tree(weights, random_state(0, 1))])
    leaves, outputs = predictor.leaves(data.matrix, 0), predictor.predict(data.matrix, Work())
    wanted = np.eye(classes)[data.answers] if classes else data.answers[:, None]
    assert len(set(leaves)) > 3
    for rows in (np.flatnonzero(leaves == leaf) for leaf in set(leaves)):
        assert outputs[rows[0]] == pytest.approx(np.average(wanted[rows], axis=0, weights=weights[rows]))
