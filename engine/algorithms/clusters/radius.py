"""Choosing DBSCAN's radius.

One spanning tree holds the clusters at every radius. Peaks of density count only if the valley between them is deeper
than chance would make it, and the radius is the one that best sets those peaks apart.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components

from engine.core.compiled import lean_kernel
from engine.core.work import Work
from engine.predictors.nearest import NearestSearch

RADII_TRIED = 60
SMALLEST_SHARE = 0.01
# Groups that are apart only while fewer of the rows than this are core rows say little about the table.
LEAST_CORE_SHARE = 0.25
# Shared out among all the rows, though neighbours are far from independent tests, so it is stricter than it looks.
CHANCE = 0.5
# A cluster ends where the rows lie this many times more thinly than is usual within it. A lone mass keeps more.
THINNING, THINNING_ALONE = 4, 10
LEAST_WIDENING = 1.5
NEIGHBOURS_FOR_DIMENSION = 10


class SpanningTree(NamedTuple):
    """A row is a core row from the radius in `cores`, and is joined to its parent from that in `lengths`."""

    cores: np.ndarray
    parents: np.ndarray
    lengths: np.ndarray

    def components(self, radius: float) -> np.ndarray:
        """Each row's, or -1 if it is no core row."""
        joined, count = np.flatnonzero(self.lengths <= radius), len(self.cores)
        graph = sparse.coo_array((np.ones(len(joined)), (joined, self.parents[joined])), (count, count))
        return np.where(self.cores <= radius, connected_components(graph, directed=False)[1], -1)


@lean_kernel
def _span(
    rows: np.ndarray, cores: np.ndarray, waiting: np.ndarray, parents: np.ndarray, lengths: np.ndarray, stop: np.ndarray
) -> None:
    """Prim's algorithm on squared mutual reachability, from the last row."""
    last = len(rows) - 1
    for left in range(len(rows) - 1, 0, -1):
        if stop[0]:
            return
        best, shortest = 0, np.inf
        for place in range(left):
            row = waiting[place]
            least = max(cores[row], cores[last])
            if least < lengths[row]:
                distance = 0.0
                for column in range(rows.shape[1]):
                    distance += (rows[row, column] - rows[last, column]) ** 2
                if distance < lengths[row]:
                    lengths[row], parents[row] = max(distance, least), last
            if lengths[row] < shortest:
                best, shortest = place, lengths[row]
        last = waiting[best]
        waiting[best] = waiting[left - 1]


def _resolution(rows: np.ndarray) -> float:
    """The widest step of a column of counts or ratings. A smaller radius would make a cluster of each value."""
    steps = (np.diff(np.unique(values)) for values in rows.T)
    usual = (np.sort(each)[(len(each) - 1) // 2] for each in steps if len(each) > 1)
    return 1.01 * float(max(usual, default=0.0))


def _dimension(squares: np.ndarray, width: int) -> float:
    """In how many directions the rows spread locally, by Levina and Bickel's estimate."""
    apart = squares[squares[:, 1] > 0, 1:]
    mean = np.log(apart[:, -1:] / apart[:, :-1]).mean() / 2 if len(apart) and apart.shape[1] > 1 else 0
    return float(np.clip(1 / mean, 1, width)) if mean > 0 else 1.0


def _peaks(tree: SpanningTree, fewest: int, dimension: float) -> tuple[list[int], list[float]]:
    """The densest row of each group that stands apart, and the radii at which such groups join."""
    count = len(tree.cores)
    owners, members, proven = list(range(count)), [[row] for row in range(count)], [False] * count
    peaks, joins, smallest = [], [], max(fewest, SMALLEST_SHARE * count)
    # In many directions, most of a group's rows lie far below its peak.
    dense_part = 0.5 if dimension < 3 else 0.25

    def stands_apart(group: int, radius: float) -> bool:
        """At its own density, would a ball as empty as the one in the valley turn up anywhere by chance?"""
        if proven[group]:
            return True
        size, ratio = len(members[group]), radius / np.quantile(tree.cores[members[group]], dense_part)
        expected = fewest * np.exp(min(dimension * np.log(ratio), 20))
        # Negative binomial rather than Poisson, as the density of a small group is known only roughly.
        return bool(special.nbdtr(fewest - 1, size, size / (size + expected)) * count < CHANCE)

    for row in np.argsort(tree.lengths, kind="stable")[:-1].tolist():
        small, large = sorted((owners[row], owners[tree.parents[row]]), key=lambda group: len(members[group]))
        radius = float(tree.lengths[row])
        if len(members[small]) >= smallest and stands_apart(small, radius) and stands_apart(large, radius):
            fresh = (members[group] for group in (small, large) if not proven[group])
            peaks += [own[int(tree.cores[own].argmin())] for own in fresh]
            joins.append(radius)
            proven[large] = True
        proven[large] |= proven[small]
        for each in members[small]:
            owners[each] = large
        members[large] += members[small]
        members[small] = []
    return peaks, joins


def _rounded(radii: np.ndarray) -> list[float]:
    """So that the one chosen can be typed in again."""
    return sorted({float(f"{radius:.3g}") for radius in radii})


def choose_radius(rows: np.ndarray, fewest: int, work: Work) -> float:
    """`fewest` rows within the radius, itself included, make a core row. The rows must not all be the same."""
    count = len(rows)
    nearest = min(max(fewest, NEIGHBOURS_FOR_DIMENSION + 1), count)
    squares = NearestSearch(rows).find(rows, nearest, work.part(0, 0.4))[1]
    cores, parents, lengths = squares[:, fewest - 1].copy(), np.zeros(count, np.int64), np.full(count, np.inf)
    _span(rows, cores, np.arange(count), parents, lengths, work.stop_flag)
    work.report(0.8)
    shortest = np.sqrt(lengths[lengths > 0].min())
    floor = _resolution(rows) or float(min(shortest, np.ptp(rows, axis=0).max()) / 4)
    tree = SpanningTree(np.sqrt(cores).clip(floor), parents, np.sqrt(lengths).clip(floor))
    dimension = _dimension(squares[:, : NEIGHBOURS_FOR_DIMENSION + 1], rows.shape[1])
    peaks, joins = _peaks(tree, fewest, dimension)
    least = float(np.quantile(tree.cores, LEAST_CORE_SHARE))
    tried = np.append(np.geomspace(least, max([least, *joins]), RADII_TRIED), 0.98 * np.array(joins))
    radii = [radius for radius in _rounded(tried) if least <= radius < max(joins, default=0)]
    widening = max((THINNING if radii else THINNING_ALONE) ** (1 / dimension), LEAST_WIDENING)
    if not radii:
        radii = _rounded(np.median(tree.cores) * widening * np.linspace(1, LEAST_WIDENING, 6))
        return min(radii, key=lambda radius: len(np.unique(np.append(tree.components(radius), -1))))

    def judge(radius: float) -> tuple[float, int, int]:
        """A score that grows with the peaks set apart and the rows in them; their number; that of other clusters."""
        work.check()
        components = tree.components(radius)
        sizes = np.bincount(components[components >= 0], minlength=count)
        real = np.isin(np.arange(count), components[peaks])
        stray = sizes[~real & (sizes > 0)]
        return np.sqrt(sizes[real]).sum() - np.sqrt(stray + fewest).sum() / 2, int(real.sum()), len(stray)

    judged = {radius: judge(radius) for radius in radii}
    best = max(judged, key=lambda radius: judged[radius][0])
    # That reaches nearly across the valley, and so takes in noise. The same clusters may be had with less.
    components = tree.components(best)
    usual = [np.median(tree.cores[components == each]) for each in set(components[peaks].tolist()) - {-1}]
    enough, (_, real, stray) = widening * max(usual, default=best), judged[best]
    alike = (radius for radius, each in judged.items() if each[1] == real and each[2] <= stray)
    return next((radius for radius in alike if enough <= radius < best), best)
