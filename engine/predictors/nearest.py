"""Exact search for the nearest stored rows. Of equally near rows, the earlier counts."""

import numpy as np
from scipy.spatial import KDTree

from engine.core.compiled import kernel, lean_kernel
from engine.core.work import Work, blocks

# Distances this close are equal but for rounding.
TIE = 1e-12
QUERIES_PER_BLOCK = 192
ROWS_PER_BLOCK = 1_024
WIDEST_FOR_KD_TREE = 7
FEWEST_FOR_KD_TREE = 4_000
STRETCH = 64


class NearestSearch:
    def __init__(self, rows: np.ndarray) -> None:
        self._rows = np.ascontiguousarray(rows)
        self._centre = rows.mean(axis=0)
        centred = self._rows - self._centre
        self._size = float(np.abs(centred).max(initial=0.0)) or 1.0
        self._rough = self._roughly(self._rows)
        # A last column makes one matrix product give |row|² - 2 row·query, less a margin for its rounding.
        self._margin = 2.0**-22 * (rows.shape[1] + 4)
        self._rough[:, -1] = _squared_norms(self._rough) * (1 - self._margin)
        low_and_long = 0 < rows.shape[1] <= WIDEST_FOR_KD_TREE and len(rows) >= FEWEST_FOR_KD_TREE
        self._tree = KDTree(self._rows, balanced_tree=False) if low_and_long else None

    def _roughly(self, matrix: np.ndarray) -> np.ndarray:
        rough = np.zeros((len(matrix), matrix.shape[1] + 1), np.float32)
        rough[:, :-1] = np.clip((matrix - self._centre) / self._size, -1e15, 1e15)
        return rough

    def find(self, queries: np.ndarray, count: int, work: Work) -> tuple[np.ndarray, np.ndarray]:
        """The indices and squared distances of each query's `count` nearest rows, nearest first."""
        indices, distances = np.empty((len(queries), count), np.int64), np.empty((len(queries), count))

        def search(block: slice) -> None:
            some = np.array(queries[block], order="C")
            found, near, unsure = self._by_tree(some, count)
            if unsure.any():
                found[unsure], near[unsure] = self._by_scan(some[unsure], count, work)
            indices[block], distances[block] = found, near

        work.map(search, blocks(len(queries), QUERIES_PER_BLOCK))
        return indices, distances

    def _by_tree(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A KD-tree breaks ties as it likes, so queries that meet one are marked for the scan."""
        if self._tree is None or count >= len(self._rows):
            shape = (len(queries), count)
            return np.empty(shape, np.int64), np.empty(shape), np.ones(len(queries), bool)
        distances, indices = self._tree.query(queries, count + 1)
        tied = (distances[:, :-1] >= distances[:, 1:] * (1 - TIE)).any(axis=1)
        return indices[:, :-1], distances[:, :-1] ** 2, tied

    def _by_scan(self, queries: np.ndarray, count: int, work: Work) -> tuple[np.ndarray, np.ndarray]:
        rough = self._roughly(queries)
        norms = _squared_norms(rough) * (1 - self._margin)
        rough *= -2
        rough[:, -1] = 1
        indices, distances = np.zeros((len(queries), count), np.int64), np.full((len(queries), count), np.inf)
        _scan(queries, rough, norms, self._rows, self._rough, self._size**-2, indices, distances, work.stop_flag)
        work.check()
        return indices, distances


def _squared_norms(rough: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rough, rough, dtype=np.float64)


@kernel
def _scan(
    queries: np.ndarray,
    rough_queries: np.ndarray,
    norms: np.ndarray,
    rows: np.ndarray,
    rough_rows: np.ndarray,
    to_rough: float,
    indices: np.ndarray,
    distances: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Single precision rules most rows out at the speed of a matrix product; the rest are measured exactly."""
    for first in range(0, len(rows), ROWS_PER_BLOCK):
        if stop[0]:
            return
        bounds = np.dot(rough_queries, rough_rows[first : first + ROWS_PER_BLOCK].T)
        _keep_nearest(queries, norms, rows, first, bounds, to_rough, indices, distances)


@lean_kernel
def _keep_nearest(
    queries: np.ndarray,
    norms: np.ndarray,
    rows: np.ndarray,
    first: int,
    bounds: np.ndarray,
    to_rough: float,
    indices: np.ndarray,
    distances: np.ndarray,
) -> None:
    last = distances.shape[1] - 1
    for query in range(len(queries)):
        limit = np.float32(distances[query, last] * to_rough - norms[query])
        for start in range(0, bounds.shape[1], STRETCH):
            stretch = bounds[query, start : start + STRETCH]
            hopeful = np.int32(0)
            for offset in range(len(stretch)):  # branch-free, so it runs on vector units
                hopeful |= np.int32(stretch[offset] <= limit)
            if not hopeful:
                continue
            for offset in range(len(stretch)):
                if stretch[offset] > limit:
                    continue
                row, distance = first + start + offset, 0.0
                for column in range(rows.shape[1]):
                    distance += (rows[row, column] - queries[query, column]) ** 2
                place = last + 1
                while place > 0 and distance < distances[query, place - 1] * (1 - TIE):
                    place -= 1
                    if place < last:
                        distances[query, place + 1] = distances[query, place]
                        indices[query, place + 1] = indices[query, place]
                if place <= last:
                    distances[query, place], indices[query, place] = distance, row
                    limit = np.float32(distances[query, last] * to_rough - norms[query])
