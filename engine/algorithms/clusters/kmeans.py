"""k-means: k-means++ starts, then Lloyd's steps, with Hamerly's bounds to skip the rows that cannot move."""

from typing import NamedTuple

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.clusters.numbering import CLUSTER_COUNT, largest_first
from engine.core.compiled import lean_kernel
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.tasks import CLUSTERS
from engine.core.work import Work, blocks
from engine.predictors.neighbours import Centres

ROWS_FOR_RESTARTS = 5_000
MOST_STEPS = 300
CELLS_PER_BLOCK = 500_000
# Beyond this many rows, it is enough that the centres have all but stopped.
ROWS_SETTLED_EXACTLY = 5_000
SETTLED = 1e-4


class Clustering(NamedTuple):
    centres: np.ndarray
    labels: np.ndarray
    within: float


@lean_kernel
def _distance(rows: np.ndarray, row: int, centres: np.ndarray, centre: int) -> float:
    """Squared. Four running sums, so that each addition need not wait for the last."""
    first = second = third = fourth = 0.0
    whole = rows.shape[1] // 4 * 4
    for column in range(0, whole, 4):
        first += (rows[row, column] - centres[centre, column]) ** 2
        second += (rows[row, column + 1] - centres[centre, column + 1]) ** 2
        third += (rows[row, column + 2] - centres[centre, column + 2]) ** 2
        fourth += (rows[row, column + 3] - centres[centre, column + 3]) ** 2
    for column in range(whole, rows.shape[1]):
        first += (rows[row, column] - centres[centre, column]) ** 2
    return first + second + third + fourth


@lean_kernel
def _measure(rows: np.ndarray, centres: np.ndarray, labels: np.ndarray, distances: np.ndarray) -> None:
    for row in range(len(rows)):
        distances[row] = _distance(rows, row, centres, labels[row])


@lean_kernel
def _reassign(
    rows: np.ndarray, centres: np.ndarray, moves: np.ndarray, labels: np.ndarray, leads: np.ndarray, totals: np.ndarray
) -> int:
    """`leads` is at least how much nearer a row is to its own centre than to any other. `totals` ends in counts."""
    changed, furthest, width = 0, 0.0, rows.shape[1]
    for move in moves:
        furthest = max(furthest, move)
    for row in range(len(rows)):
        old = labels[row]
        leads[row] -= moves[max(old, 0)] + furthest
        if leads[row] > 0:
            continue
        nearest, best, second = 0, np.inf, np.inf
        for centre in range(len(centres)):
            distance = _distance(rows, row, centres, centre)
            second = min(second, max(distance, best))
            nearest = centre if distance < best else nearest
            best = min(best, distance)
        leads[row] = np.sqrt(second) - np.sqrt(best)
        if nearest != old:
            changed, labels[row] = changed + 1, nearest
            for column in range(width + 1):
                value = rows[row, column] if column < width else 1.0
                totals[nearest, column] += value
                if old >= 0:
                    totals[old, column] -= value
    return changed


def _distances(rows: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> np.ndarray:
    distances = np.empty(len(rows))
    _measure(rows, centres, labels, distances)
    return distances


def _spread_out(rows: np.ndarray, count: int, random: np.random.Generator, work: Work) -> np.ndarray:
    """Each further centre is the best of a few rows, drawn in proportion to their squared distance from the rest."""

    def distances_to(row: int) -> np.ndarray:
        return _distances(rows, rows, np.full(len(rows), row, np.int32))

    chosen = [int(random.integers(len(rows)))]
    nearest = distances_to(chosen[0])
    while len(chosen) < count and nearest.any():
        work.check()
        running = np.cumsum(nearest)
        drawn = np.searchsorted(running, (1 - random.random(2 + int(np.log(count)))) * running[-1])
        trials = [np.minimum(nearest, distances_to(row)) for row in drawn]
        best = int(np.argmin([trial.sum() for trial in trials]))
        chosen.append(int(drawn[best]))
        nearest = trials[best]
    return rows[chosen]


def _settle(rows: np.ndarray, start: np.ndarray, tolerance: float, work: Work) -> Clustering:
    pieces = blocks(len(rows), CELLS_PER_BLOCK // rows.shape[1])
    labels, leads = np.full(len(rows), -1, np.int32), np.zeros(len(rows))
    totals = np.zeros((len(pieces), len(start), rows.shape[1] + 1))
    centres, moves, quiet = start.copy(), np.zeros(len(start)), work.quiet()

    def reassign(place: int) -> int:
        piece = pieces[place]
        return _reassign(rows[piece], centres, moves, labels[piece], leads[piece], totals[place])

    for step in range(MOST_STEPS):
        work.report(step / (step + 15))
        changed = sum(quiet.map(reassign, range(len(pieces)))) if len(pieces) > 1 else reassign(0)
        if not changed or (step and moves @ moves <= tolerance) or step == MOST_STEPS - 1:
            break
        summed = totals.sum(axis=0)
        means = np.where(summed[:, -1:] > 0, summed[:, :-1] / np.maximum(summed[:, -1:], 1), centres)
        moves[:] = np.linalg.norm(means - centres, axis=1)
        centres[:] = means
    return Clustering(centres, labels, float(_distances(rows, centres, labels).sum()))


def k_means(matrix: np.ndarray, count: int, restarts: int, seed: int, work: Work) -> Clustering:
    """The restarts compete on a sample, and the best goes on to all the rows."""
    rows = np.ascontiguousarray(matrix)
    some = rows[sample_rows(len(rows), max(ROWS_FOR_RESTARTS, 200 * count), seed)]
    tolerance = SETTLED * some.var(axis=0).mean() if len(rows) > ROWS_SETTLED_EXACTLY else 0.0

    def attempt(restart: int) -> Clustering:
        start = _spread_out(some, count, np.random.default_rng([seed, restart]), work)
        return _settle(some, start, 10 * tolerance, work.quiet())

    best = min(work.part(0, 0.5).map(attempt, range(restarts)), key=lambda each: each.within)
    return _settle(rows, best.centres, tolerance, work.part(0.5, 1)) if tolerance or len(some) < len(rows) else best


def fit_kmeans(data: TrainingData, settings: Values, work: Work) -> Fit:
    found = k_means(data.matrix, settings["clusters"], settings["restarts"], data.seed, work)
    labels, order = largest_first(found.labels)
    return Fit(Centres(found.centres[order]), labels=labels)


def _cost(size: Size, settings: Values) -> Cost:
    rows = size.rows + settings["restarts"] * min(size.rows, max(ROWS_FOR_RESTARTS, 200 * settings["clusters"]))
    return Cost(rows * size.width * settings["clusters"] * 1e-8, 24 * size.rows * size.width)


KMEANS = Algorithm(
    key="kmeans",
    label="k-means",
    family="Clustering",
    tasks=CLUSTERS,
    approach="groups",
    summary="Puts each row with the nearest of a few centres, and moves the centres to the middle of their rows.",
    works_well="Quick at any size, and best for round groups of like spread.",
    fit=fit_kmeans,
    coding="one_hot",
    particulars=f"Starts are drawn by k-means++. Beyond {ROWS_FOR_RESTARTS:,} rows they compete on a sample, and the "
    "best is then refined on every row.",
    own_settings=(
        CLUSTER_COUNT,
        Setting(
            "restarts",
            "Restarts",
            "It starts this many times from different centres, and keeps the tightest result.",
            kind="whole",
            default=10,
            low=1,
            high=1_000,
            advanced=True,
        ),
    ),
    pictures=("elbow",),
    cost=_cost,
)
