"""A forest beside its training rows, and how much worse each tree does out of bag with an input shuffled."""

from functools import partial

import numpy as np

from engine.algorithms.algorithm import TrainingData
from engine.algorithms.trees.forest import bag
from engine.core.compiled import lean_kernel
from engine.core.errors import InputError
from engine.core.notes import Retrain
from engine.core.work import Work, blocks
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, ON_CATEGORY, SET_WORDS, Trees
from engine.training.run import Run

TRY_A_FOREST = Retrain("Train a random forest", {"algorithm": "random_forest"})


def require_bags(run: Run) -> None:
    if not isinstance(run, Run):
        raise InputError("This needs the training rows, which a model does not keep; give the run instead.")
    if "out_of_bag" not in run.pipeline.algorithm.pictures:
        raise InputError(
            f"{run.pipeline.algorithm.label} leaves no rows out of a bag; train a random forest, or use bagging.",
            (TRY_A_FOREST,),
        )


def trees_of(run: Run) -> Trees:
    require_bags(run)
    if not isinstance(run.model.predictor, Trees):
        raise InputError("This needs a model made of trees; bag trees, or train a random forest.", (TRY_A_FOREST,))
    return run.model.predictor


def bags_are_fair(run: Run) -> bool:
    """Bags are drawn by whole groups, but know nothing of time. Stored runs may predate even the first."""
    structure = run.dataset.structure
    return structure.times is None and (
        structure.groups is not None or not (run.validation and run.validation.keeps_apart)
    )


ROWS_PER_BLOCK = 2_048


def unseen_rows(data: TrainingData, tree: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a tree never drew, and for each the one that lends it a value."""
    rows = np.flatnonzero(bag(data, tree) == 0)
    return rows, np.random.default_rng([data.seed, tree]).permutation(rows)


def loss_rises(trees: Trees, data: TrainingData, owners: np.ndarray, wanted: np.ndarray, work: Work) -> np.ndarray:
    """For each `wanted` row and each input, the accuracy or R² lost, as a mean over the trees that never drew the row.

    `owners` gives the input behind each column. A row that every tree drew has NaN.
    """
    matrix, answers = np.ascontiguousarray(data.matrix), data.answers.astype(np.float64)
    said = trees.values.argmax(axis=1).astype(np.float64) if data.classes else trees.values[:, 0].copy()
    nodes = trees.columns, trees.thresholds, trees.flags, trees.children, trees.sets
    places = np.full(len(matrix), -1)
    places[wanted] = np.arange(len(wanted))
    rises, judges = np.zeros((len(wanted), owners.max() + 1)), np.zeros(len(wanted))

    def add(root: int, trials: np.ndarray, block: slice) -> None:
        tried_for = np.full(rises.shape[1], -1)
        _add_rises(nodes, root, said, data.classes > 0, matrix, answers, owners, trials[block], tried_for, rises)

    for tree, root in enumerate(trees.roots):
        work.report(tree / len(trees.roots))
        rows, lenders = unseen_rows(data, tree)
        trials = np.column_stack([rows, lenders, places[rows]])[places[rows] >= 0]
        work.quiet().map(partial(add, int(root), trials), blocks(len(trials), ROWS_PER_BLOCK))
        judges[trials[:, 2]] += 1
    rises /= np.where(judges > 0, judges, np.nan)[:, None]
    rises /= 1.0 if data.classes else answers.var() or 1.0
    return rises


@lean_kernel
def _child(nodes: tuple[np.ndarray, ...], node: int, value: float) -> int:
    """One step down, by the rule of `Trees`."""
    _, thresholds, flags, children, sets = nodes
    if np.isnan(value):
        right = flags[node] & GAP_GOES_LEFT == 0
    elif flags[node] & ON_CATEGORY:
        slot = int(value) & (64 * SET_WORDS - 1)
        right = sets[int(thresholds[node]), slot >> 6] >> np.uint64(slot & 63) & np.uint64(1) == 0
    else:
        right = value > thresholds[node]
    return children[node] + right


@lean_kernel
def _add_rises(
    nodes: tuple[np.ndarray, ...],
    root: int,
    said: np.ndarray,
    classes: bool,
    matrix: np.ndarray,
    answers: np.ndarray,
    owners: np.ndarray,
    trials: np.ndarray,
    tried_for: np.ndarray,
    rises: np.ndarray,
) -> None:
    """Only the inputs on a row's own path can change its leaf, and only from where they first appear."""
    columns, children = nodes[0], nodes[3]
    for trial in range(len(trials)):
        row, lender, place = trials[trial, 0], trials[trial, 1], trials[trial, 2]
        node = root
        while columns[node] != LEAF:
            node = _child(nodes, node, matrix[row, columns[node]])
        before, node = said[children[node]] - answers[row], root
        while columns[node] != LEAF:
            owner = owners[columns[node]]
            if tried_for[owner] != row:
                tried_for[owner], other = row, node
                while columns[other] != LEAF:
                    source = lender if owners[columns[other]] == owner else row
                    other = _child(nodes, other, matrix[source, columns[other]])
                after = said[children[other]] - answers[row]
                rises[place, owner] += int(after != 0) - int(before != 0) if classes else after**2 - before**2
            node = _child(nodes, node, matrix[row, columns[node]])
