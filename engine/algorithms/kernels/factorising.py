"""Symmetric linear algebra in slices, so that Stop is heeded and the threads share the work."""

from functools import partial

import numpy as np
from scipy import linalg

from engine.core.work import Work, blocks

PANEL = 192
FLOPS_PER_SLICE = 1_000_000_000


def add_products(total: np.ndarray, matrix: np.ndarray, work: Work) -> None:
    """Adds the lower triangle of matrix' matrix to `total`. What lies above the diagonal is not to be relied on."""
    width = matrix.shape[1]

    def add(panel: slice) -> None:
        for rows in blocks(len(matrix), FLOPS_PER_SLICE // (2 * min(PANEL, width) * width + 1_000)):
            work.check()
            total[panel, : panel.stop] += matrix[rows, panel].T @ matrix[rows, : panel.stop]

    work.quiet().map(add, blocks(width, PANEL)[::-1])


def factorise(matrix: np.ndarray, ridge: float, work: Work) -> np.ndarray:
    """Overwrites a lower triangle with the Cholesky factor of matrix + ridge I.

    The diagonal is also raised by its own rounding error, without which a singular matrix might have no factor.
    """
    size = len(matrix)
    matrix[np.diag_indices(size)] = matrix.diagonal() * (1 + (size + 10) * 1e-15) + ridge

    def finish(panel: slice, inverse: np.ndarray, rows: slice) -> None:
        done = slice(0, panel.start)
        matrix[rows, panel] = (matrix[rows, panel] - matrix[rows, done] @ matrix[panel, done].T) @ inverse.T

    for panel in blocks(size, PANEL):
        work.report(panel.start / size)
        left = matrix[panel, : panel.start]
        corner = matrix[panel, panel] = np.linalg.cholesky(matrix[panel, panel] - left @ left.T)
        if below := [slice(panel.stop + rows.start, panel.stop + rows.stop) for rows in blocks(size - panel.stop, 512)]:
            work.quiet().map(partial(finish, panel, linalg.lapack.dtrtri(corner, lower=True)[0]), below)
    return matrix


def solve_with(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solves LL'x = right, where L is the lower triangle of `factor`."""
    return linalg.cho_solve((factor.T, False), right, check_finite=False)
