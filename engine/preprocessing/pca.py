"""Principal components, for the picture and for the preparation step alike."""

from dataclasses import dataclass

import numpy as np

from engine.core.work import Work, blocks

CELLS_PER_BLOCK = 2_000_000


@dataclass(frozen=True, eq=False)
class Components:
    """`loadings[:, k]` is the k-th direction and `variances[k]` the variance along it, out of `total_variance`."""

    centre: np.ndarray
    loadings: np.ndarray
    variances: np.ndarray
    total_variance: float

    @property
    def shares(self) -> np.ndarray:
        return self.variances / self.total_variance if self.total_variance else self.variances

    def project(self, matrix: np.ndarray) -> np.ndarray:
        return (matrix - self.centre) @ self.loadings


def covariance(matrix: np.ndarray, centre: np.ndarray, work: Work, weights: np.ndarray | None = None) -> np.ndarray:
    """With divisor N, or the sum of the weights."""
    total = np.zeros((matrix.shape[1],) * 2)
    for rows in blocks(len(matrix), CELLS_PER_BLOCK // max(matrix.shape[1], 1)):
        work.check()
        centred = matrix[rows] - centre
        if weights is not None:
            centred *= np.sqrt(weights[rows, None])
        total += centred.T @ centred
    return total / (len(matrix) if weights is None else weights.sum())


def principal_components(matrix: np.ndarray, most: int, work: Work) -> Components:
    """Largest variance first. Each direction's largest loading is made positive, which fixes its sign."""
    rows, width = matrix.shape
    centre = matrix.mean(axis=0)
    if width <= rows:
        variances, directions = np.linalg.eigh(covariance(matrix, centre, work))
        variances, directions = np.maximum(variances[::-1], 0), directions[:, ::-1]
    else:
        _, singular, transposed = np.linalg.svd(matrix - centre, full_matrices=False)
        variances, directions = singular**2 / rows, transposed.T
    directions = directions[:, :most]
    largest = np.argmax(np.abs(directions).round(10), axis=0)
    signs = np.sign(directions[largest, np.arange(directions.shape[1])])
    return Components(centre, directions * signs, variances[:most].copy(), float(variances.sum()))
