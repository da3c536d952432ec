"""Cutting a grown tree back: to a number of leaves, or by cost and complexity."""

import heapq
from typing import NamedTuple

import numpy as np

from engine.algorithms.algorithm import TrainingData
from engine.algorithms.trees.nodes import ABSOLUTE, SQUARED, Nodes
from engine.algorithms.trees.tree import Grower, Tree, assemble
from engine.core.compiled import lean_kernel
from engine.core.notes import Note, Retrain
from engine.core.settings import Values
from engine.core.splitting import Split
from engine.predictors.trees import LEAF

# The strengths that validation chooses from: what a leaf must save, as a share of the root's cost.
CANDIDATES = np.append(0, np.geomspace(1e-6, 1, 85))
INNER_FOLDS = 5
# Past this many rows, one inner split judges the pruning well enough.
MOST_ROWS_FOR_INNER_FOLDS = 20_000
LOPSIDED = 2


class Losses(NamedTuple):
    """For each strength of pruning, the mean loss on unseen rows and its standard error."""

    means: np.ndarray
    errors: np.ndarray

    @classmethod
    def of(cls, sums: np.ndarray, squares: np.ndarray, rows: int) -> "Losses":
        means = sums / rows
        return cls(means, np.sqrt(np.maximum(squares / rows - means**2, 0) / rows))


def inner_fold_count(rows: int) -> int:
    return min(INNER_FOLDS, rows) if rows <= MOST_ROWS_FOR_INNER_FOLDS else 1


def inner_splits(data: TrainingData) -> list[Split]:
    return data.inner_splits(INNER_FOLDS)[: inner_fold_count(len(data.answers))]


def best_strength(losses: Losses, simplest: bool) -> float:
    """The one with the least loss or, for the `simplest` tree, the strongest within a standard error of that."""
    # The middle of the equally good strengths: the strongest of them is one step from being too strong.
    equals = np.flatnonzero(losses.means <= losses.means.min() * (1 + 1e-9))
    best = equals[len(equals) // 2]
    if simplest:
        close = np.flatnonzero(losses.means <= losses.means[best] + losses.errors[best])[-1]
        best = close if close > equals[-1] else best
    return float(CANDIDATES[best])


def bare_tree_notes(nodes: int, data: TrainingData, settings: Values) -> tuple[Note, ...]:
    """A warning if the tree is only its root."""
    if nodes > 1:
        return ()
    sizes = data.class_totals() if data.classes else np.ones(1)
    if settings.get("class_weights") != "none" or sizes.max() < LOPSIDED * sizes.min():
        return (Note.of("tree_is_only_root", warning=True),)
    fix = Retrain("Balance the classes", {"settings": {"class_weights": "balanced"}})
    return (Note.of("tree_is_only_root_with_rare_class", warning=True, fixes=(fix,)),)


def best_leaves(nodes: Nodes, most: int) -> Nodes:
    """The tree that growing the most rewarding split first would have reached at `most` leaves."""
    split = np.zeros(len(nodes.columns), bool)
    waiting = [(0.0, 0)] if nodes.columns[0] != LEAF else []
    for _ in range(most - 1):
        if not waiting:
            break
        _, node = heapq.heappop(waiting)
        split[node] = True
        for child in (nodes.children[node], nodes.children[node] + 1):
            if nodes.columns[child] != LEAF:
                heapq.heappush(waiting, (-nodes.gains[child], child))
    return _keeping(nodes, split)


def pruned(nodes: Nodes, strength: float) -> Nodes:
    """The subtree with the least cost + strength x root's cost x leaves."""
    split = np.empty(len(nodes.columns), bool)
    _prune(nodes.columns, nodes.children, nodes.costs, nodes.costs, strength, split, np.empty((len(split), 2)))
    return _keeping(nodes, split)


def leaf_totals(nodes: Nodes, amounts: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """For the tree pruned at each strength, the sum over its leaves of an amount that every node has."""
    split, totals = np.empty(len(amounts), bool), np.empty((len(amounts), 2))
    return np.array([_prune(nodes.columns, nodes.children, nodes.costs, amounts, s, split, totals) for s in strengths])


def held_out_losses(
    grower: Grower, data: TrainingData, trials: list[Nodes], splits: list[Split], strengths: np.ndarray = CANDIDATES
) -> Losses:
    """Of each trial tree on the test rows of its split, pruned at each strength."""
    # Losses are squared for their spread, which could overflow in the target's own units.
    unit = max(trial.costs[0] for trial in trials) or 1.0
    sums = np.zeros((2, len(strengths)))
    for nodes, split in zip(trials, splits, strict=True):
        leaf, unseen = nodes.columns == LEAF, split.test
        bare = Tree(*nodes[:3], np.where(leaf, 0, nodes.children), nodes.sets, np.zeros((1, 1)), np.empty(0))
        reached, losses = assemble([bare]).leaves(data.matrix[unseen], 0), np.zeros((2, len(leaf)))
        parents = np.full(len(leaf), -1)
        parents[nodes.children[~leaf]] = parents[nodes.children[~leaf] + 1] = np.flatnonzero(~leaf)
        answers, weights = grower.answers[unseen], data.weights[unseen] / unit
        _add_losses(reached, parents, nodes.answers, answers, weights, grower.rules.criterion, losses)
        sums += [leaf_totals(nodes, amounts, strengths) for amounts in losses]
    means, errors = Losses.of(sums[0], sums[1], sum(len(split.test) for split in splits))
    return Losses(means * unit, errors * unit)


def _keeping(nodes: Nodes, split: np.ndarray) -> Nodes:
    """Only the nodes that the root reaches through those marked in `split`."""
    kept = np.zeros(len(split), bool)
    _mark_reached(nodes.children, split, kept)
    cut = nodes._replace(
        columns=np.where(split, nodes.columns, LEAF),
        flags=nodes.flags * split,
        children=(np.cumsum(kept, dtype=np.int32) - 1)[nodes.children] * split,
        gains=nodes.gains * split,
    )
    return Nodes(*(array if array is nodes.sets else array[kept] for array in cut))


@lean_kernel
def _mark_reached(children: np.ndarray, split: np.ndarray, kept: np.ndarray) -> None:
    kept[0] = True
    for node in range(len(split)):
        if kept[node] and split[node]:
            kept[children[node]] = kept[children[node] + 1] = True


@lean_kernel
def _prune(
    columns: np.ndarray,
    children: np.ndarray,
    costs: np.ndarray,
    losses: np.ndarray,
    strength: float,
    split: np.ndarray,
    totals: np.ndarray,
) -> float:
    """Marks the splits worth keeping, from the leaves up, and gives the sum of `losses` over the leaves left."""
    for node in range(len(columns) - 1, -1, -1):
        left = children[node]
        totals[node, 0], totals[node, 1] = costs[node] + strength * costs[0], losses[node]
        split[node] = columns[node] != LEAF and totals[left, 0] + totals[left + 1, 0] < totals[node, 0] * (1 - 1e-12)
        if split[node]:
            totals[node, 0], totals[node, 1] = (
                totals[left, 0] + totals[left + 1, 0],
                totals[left, 1] + totals[left + 1, 1],
            )
    return totals[0, 1]


@lean_kernel
def _add_losses(
    reached: np.ndarray,
    parents: np.ndarray,
    guesses: np.ndarray,
    answers: np.ndarray,
    weights: np.ndarray,
    criterion: int,
    losses: np.ndarray,
) -> None:
    """For every node on each row's path, what the row would lose if the tree ended there, and the square of that."""
    for row in range(len(reached)):
        node = np.int64(reached[row])
        while node >= 0:
            miss = abs(guesses[node] - answers[row])
            loss = miss**2 if criterion == SQUARED else miss if criterion == ABSOLUTE else min(miss, 1.0)
            losses[0, node] += weights[row] * loss
            losses[1, node] += (weights[row] * loss) ** 2
            node = parents[node]
