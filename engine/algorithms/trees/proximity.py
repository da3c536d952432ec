"""How alike a forest finds two rows: the share of its trees in which they stay together.

The square matrix of proximities is never made. It is `together @ together.T`, where `together` is sparse.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from engine.core.compiled import lean_kernel
from engine.core.work import Work
from engine.predictors.trees import LEAF, Trees

MOST_ROWS_SOLVED_WHOLE = 200


def groups_in(trees: Trees, tree: int, rows: np.ndarray, smallest: int) -> tuple[np.ndarray, np.ndarray]:
    """The group of each node of one tree, and that of each row. A group is named by its topmost node.

    A fully grown tree parts nearly every row from every other, so nodes with at most `smallest` rows are not divided.
    """
    first, end = trees.roots[tree], np.append(trees.roots, len(trees.columns))[tree + 1]
    reached = trees.leaves(rows, tree) - first
    sizes, groups = np.bincount(reached, minlength=end - first), np.arange(first, end)
    _merge_small_nodes(trees.columns[first:end], trees.children[first:end] - first, sizes, smallest, groups)
    return groups, groups[reached]


@lean_kernel
def _merge_small_nodes(
    columns: np.ndarray, children: np.ndarray, sizes: np.ndarray, smallest: int, groups: np.ndarray
) -> None:
    for node in range(len(columns) - 1, -1, -1):
        if columns[node] != LEAF:
            sizes[node] = sizes[children[node]] + sizes[children[node] + 1]
    for node in range(len(columns)):
        if columns[node] != LEAF and sizes[node] <= smallest:
            groups[children[node]] = groups[children[node] + 1] = groups[node]


def memberships(groups: np.ndarray, counted: np.ndarray) -> sparse.csr_array:
    """`together`, from each row's group in each tree. Only the `counted` pairs of row and tree take part.

    Every row must be counted in some tree.
    """
    counts, places = counted.sum(axis=1), np.cumsum(np.bincount(groups.ravel()) > 0) - 1
    entries = np.repeat(counts**-0.5, counts), places[groups[counted]], np.append(0, np.cumsum(counts))
    return sparse.csr_array(entries, (len(groups), places[-1] + 1))


def main_directions(together: sparse.csr_array, without: np.ndarray, count: int, work: Work) -> np.ndarray:
    """The leading eigenvectors of the proximities, at right angles to `without`, each times its eigenvalue's root."""
    rows, unit = together.shape[0], without / np.linalg.norm(without)

    def multiply(vector: np.ndarray) -> np.ndarray:
        work.check()
        product = together @ (together.T @ (vector - unit * (unit @ vector)))
        return product - unit * (unit @ product)

    start = np.random.default_rng(0).normal(size=rows)
    if count == 0 or np.linalg.norm(multiply(start)) < 1e-9:  # then no tree parts any two rows
        return np.zeros((rows, count))
    if rows <= max(MOST_ROWS_SOLVED_WHOLE, 2 * count):
        values, vectors = np.linalg.eigh([multiply(each) for each in np.eye(rows)])
    else:
        values, vectors = eigsh(LinearOperator((rows, rows), multiply, dtype=float), count, v0=start, tol=1e-8)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    return vectors * signs * np.sqrt(np.maximum(values, 0))
