"""Cutting a grown tree back: to a number of leaves, or by cost and complexity."""

import heapq

import numpy as np

from engine.algorithms.trees import growing
from engine.algorithms.trees.growing import Nodes
from engine.algorithms.trees.tree import Grower, Tree, assemble
from engine.compiled import lean_kernel
from engine.models.trees import LEAF

# The strengths that validation chooses from: what a leaf must save, as a share of the root's cost.
CANDIDATES = np.append(0, np.geomspace(1e-6, 0.5, 80))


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


def held_out_costs(
    grower: Grower, nodes: Nodes, rows: np.ndarray, answers: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The loss on these unseen rows of the tree pruned at each of `CANDIDATES`."""
    leaf = nodes.columns == LEAF
    bare = Tree(*nodes[:3], np.where(leaf, 0, nodes.children), nodes.sets, np.zeros((1, 1)), np.empty(0))
    parents = np.full(len(leaf), -1)
    parents[nodes.children[~leaf]] = parents[nodes.children[~leaf] + 1] = np.flatnonzero(~leaf)
    losses = np.zeros(len(leaf))
    reached = assemble([bare]).leaves(rows, 0)
    _add_losses(reached, parents, nodes.answers, answers, weights, grower.rules.criterion, losses)
    split, totals = np.empty(len(leaf), bool), np.empty((len(leaf), 2))
    return np.array([_prune(nodes.columns, nodes.children, nodes.costs, losses, s, split, totals) for s in CANDIDATES])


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
    """For every node on each row's path, what the row would lose if the tree ended there."""
    for row in range(len(reached)):
        node = np.int64(reached[row])
        while node >= 0:
            miss = abs(guesses[node] - answers[row])
            loss = (
                miss**2 if criterion == growing.SQUARED else miss if criterion == growing.ABSOLUTE else min(miss, 1.0)
            )
            losses[node] += weights[row] * loss
            node = parents[node]
