from dataclasses import replace

import numpy as np
import pytest

from engine.algorithms.algorithm import TrainingData
from engine.algorithms.trees.forest import bag, grow_forest
from engine.algorithms.trees.out_of_bag import trees_left_out
from engine.core.splitting import RowStructure
from engine.core.work import Work
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY

ROWS, TREES = 400, 9


def walked(trees, tree, row):
    node = trees.roots[tree]
    while trees.columns[node] != LEAF:
        value, threshold = row[trees.columns[node]], trees.thresholds[node]
        if np.isnan(value):
            left = trees.flags[node] & GAP_GOES_LEFT
        elif trees.flags[node] & ON_CATEGORY:
            left = int(trees.sets[int(threshold), int(value) // 64]) >> int(value) % 64 & 1
        else:
            left = value <= threshold
        node = trees.children[node] + (not left)
    return trees.values[trees.children[node]]


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("classes", [0, 3])
def test_a_row_has_the_mean_answer_of_the_trees_that_never_drew_it(classes, grouped):
    random = np.random.default_rng(0)
    matrix = np.column_stack([random.normal(size=(ROWS, 2)) * 1e30, random.integers(100, size=ROWS)])
    matrix[::7, 0] = np.nan
    answers = random.integers(classes, size=ROWS, dtype=np.int32) if classes else random.normal(size=ROWS)
    data = TrainingData(matrix, answers, classes, np.ones(ROWS), np.array([0, 0, 100]), ("a", "b", "c"), 5)
    data = replace(data, structure=RowStructure(random.integers(150, size=ROWS))) if grouped else data
    trees = grow_forest(data, TREES, Work())[0]
    unseen = np.array([bag(data, tree) == 0 for tree in range(TREES)])
    rows, outputs = trees_left_out(trees, data, Work())
    assert rows.tolist() == np.flatnonzero(unseen.any(axis=0)).tolist()
    each = ([walked(trees, tree, matrix[row]) for tree in np.flatnonzero(unseen[:, row])] for row in rows)
    np.testing.assert_allclose(outputs, [np.mean(own, axis=0) for own in each], atol=1e-12)
