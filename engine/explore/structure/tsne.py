"""t-SNE on each row's nearest neighbours, with Barnes and Hut's approximation of the repulsion."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from engine.core.compiled import kernel, lean_kernel
from engine.core.work import Work, blocks
from engine.predictors.nearest import NearestSearch
from engine.preprocessing.pca import principal_components

EARLY_STEPS, STEPS, EXAGGERATION = 250, 750, 12
# A group of points acts as one from a distance of its own size over this.
ANGLE = 0.5
LONGEST_STEP = 5.0
ROWS_PER_BLOCK = 1_000
NEIGHBOURS_FOR_PLACING = 5


def _conditional(squares: np.ndarray, perplexity: float) -> np.ndarray:
    """Each row's chances of picking its neighbours, by a Gaussian whose width bisection finds."""
    beyond = squares - squares[:, :1]
    beyond /= np.maximum(beyond.mean(axis=1, keepdims=True), 1e-300)
    log_precision = np.zeros((len(squares), 1))
    for step in 16 / 2 ** np.arange(22):
        energies = beyond * np.exp(log_precision)
        weights = np.exp(-np.minimum(energies, 80))
        totals = weights.sum(axis=1, keepdims=True)
        entropy = np.log(totals) + (weights * energies.clip(max=80)).sum(axis=1, keepdims=True) / totals
        log_precision += np.where(entropy > np.log(perplexity), step, -step)
    return weights / totals


def affinities(matrix: np.ndarray, perplexity: float, work: Work) -> sparse.csr_array:
    """Symmetric, and summing to 1."""
    count = len(matrix)
    perplexity = max(min(perplexity, (count - 1) / 3), 1)
    nearest = min(int(3 * perplexity + 1), count - 1)
    indices, squares = NearestSearch(matrix).find(matrix, nearest + 1, work.part(0, 0.7))
    others = indices != np.arange(count)[:, None]
    others[others.all(axis=1), -1] = False  # among many copies, a row may not find itself
    squares = squares[others].reshape(count, nearest)
    chances = work.part(0.7, 1).map(lambda rows: _conditional(squares[rows], perplexity), blocks(count, ROWS_PER_BLOCK))
    starts = np.arange(count + 1) * nearest
    picks = sparse.csr_array((np.concatenate(chances).ravel(), indices[others], starts), (count, count))
    return sparse.csr_array((picks + picks.T) / (2 * count))


@kernel
def _build(places: np.ndarray, order: np.ndarray, nodes: np.ndarray, sizes: np.ndarray) -> None:
    """Halves each box along its longer side, down to single points. A node of m points is followed by its 2m - 2.

    A line of `nodes` is the centre, and the squared distance from which the node acts as one point.
    """
    starts = np.zeros(len(sizes), np.int64)
    sizes[0] = len(order)
    for node in range(len(sizes)):
        start, end = starts[node], starts[node] + sizes[node]
        left, right, low, high, sum_x, sum_y = np.inf, -np.inf, np.inf, -np.inf, 0.0, 0.0
        for at in range(start, end):
            x, y = places[order[at], 0], places[order[at], 1]
            left, right, low, high = min(left, x), max(right, x), min(low, y), max(high, y)
            sum_x, sum_y = sum_x + x, sum_y + y
        nodes[node, 0], nodes[node, 1] = sum_x / sizes[node], sum_y / sizes[node]
        nodes[node, 2] = (max(right - left, high - low) / ANGLE) ** 2
        if sizes[node] > 1:
            side, cut = (0, (left + right) / 2) if right - left > high - low else (1, (low + high) / 2)
            middle = start
            for at in range(start, end):
                if places[order[at], side] < cut:
                    order[at], order[middle] = order[middle], order[at]
                    middle += 1
            if middle in (start, end):
                middle = (start + end) // 2
            second = node + 2 * (middle - start)
            starts[node + 1], sizes[node + 1], starts[second], sizes[second] = (
                start,
                middle - start,
                middle,
                end - middle,
            )


@lean_kernel
def _forces(
    places: np.ndarray,
    nodes: np.ndarray,
    sizes: np.ndarray,
    starts: np.ndarray,
    partners: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
    rows: np.ndarray,
) -> None:
    """A row's line of `out` gets its attraction, its repulsion before scaling, and its part of the scale."""
    for row in rows:
        x, y = places[row, 0], places[row, 1]
        pull_x = pull_y = push_x = push_y = total = 0.0
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            across, up = x - places[partners[at], 0], y - places[partners[at], 1]
            pull = weights[at] / (1 + across * across + up * up)
            pull_x, pull_y = pull_x + pull * across, pull_y + pull * up
        node = 0
        while node < len(sizes):
            across, up = x - nodes[node, 0], y - nodes[node, 1]
            square = across * across + up * up
            if square < nodes[node, 2]:
                node += 1
                continue
            likeness = 1 / (1 + square)
            mass = sizes[node] * likeness
            total, push_x, push_y = total + mass, push_x + mass * likeness * across, push_y + mass * likeness * up
            node += 2 * sizes[node] - 1
        out[row, 0], out[row, 1], out[row, 2], out[row, 3], out[row, 4] = pull_x, pull_y, push_x, push_y, total - 1


class Tsne:
    """A map in the making. One that was stopped goes on from where it was, to the same end."""

    def __init__(self, matrix: np.ndarray, perplexity: float, seed: int, work: Work) -> None:
        joint = affinities(matrix, perplexity, work)
        self._links = joint.indptr.astype(np.int64), joint.indices.astype(np.uint32), joint.data.astype(np.float32)
        # Starting from the principal components keeps the broad layout; the jitter parts identical rows.
        scores = principal_components(matrix, 2, work).project(matrix)
        places = np.random.default_rng(seed).normal(0, 1e-6, (len(matrix), 2))
        places[:, : scores.shape[1]] += 1e-4 * scores / (scores[:, 0].std() or 1)
        # Only ever replaced whole, as a stopped job may take one more step beside its successor.
        self._state = 0, places, np.zeros_like(places), np.ones_like(places)

    def gradient(self, places: np.ndarray, exaggeration: float, work: Work) -> np.ndarray:
        """Of the Kullback-Leibler divergence."""
        count = len(places)
        order, nodes, sizes = np.arange(count), np.empty((2 * count - 1, 3)), np.empty(2 * count - 1, np.int64)
        out = np.empty((count, 5))
        _build(places, order, nodes, sizes)
        pieces = (order[rows] for rows in blocks(count, ROWS_PER_BLOCK))
        work.quiet().map(partial(_forces, places, nodes, sizes, *self._links, out), pieces)
        return 4 * (exaggeration * out[:, :2] - out[:, 2:4] / out[:, 4].sum())

    def settle(self, show: Callable[[np.ndarray], None], work: Work) -> np.ndarray:
        done, places, speeds, gains = self._state
        for step in range(done, STEPS):
            work.report(step / STEPS)
            exaggeration, momentum = (EXAGGERATION, 0.5) if step < EARLY_STEPS else (1, 0.8)
            slopes = self.gradient(places, exaggeration, work)
            gains = np.maximum(np.where(speeds * slopes < 0, gains + 0.2, gains * 0.8), 0.01)
            speeds = momentum * speeds - len(places) / exaggeration / 4 * gains * slopes
            speeds *= LONGEST_STEP / np.maximum(np.hypot(*speeds.T), LONGEST_STEP)[:, None]
            places = places + speeds
            places -= places.mean(axis=0)
            self._state = step + 1, places, speeds, gains
            show(places)
        return places


def place_beside(search: NearestSearch, places: np.ndarray, matrix: np.ndarray, work: Work) -> np.ndarray:
    """Rows that were not mapped go among their nearest mapped rows; those far from the very nearest hardly count."""
    indices, squares = search.find(matrix, NEIGHBOURS_FOR_PLACING, work)
    near = places[indices]
    weights = 1 / (squares + 1e-12) / (1 + ((near - near[:, :1]) ** 2).sum(axis=2))
    return (near * weights[..., None]).sum(axis=1) / weights.sum(axis=1, keepdims=True)
