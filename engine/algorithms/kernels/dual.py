"""The one problem behind every margin, and how its solutions become a fitted machine."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.core.work import Work
from engine.predictors.kernels import Kernel, KernelMachine, class_pairs


@dataclass(frozen=True, eq=False)
class Dual:
    """Maximise targets'm - epsilon |m|_1 - m'Km / 2 over multipliers m from `low` to `high` that sum to zero.

    K is the kernel between the rows. A row's decision is its entry of Km, plus an intercept.
    """

    rows: np.ndarray
    targets: np.ndarray
    low: np.ndarray
    high: np.ndarray
    epsilon: float = 0.0

    @classmethod
    def of_sides(cls, rows: np.ndarray, second: np.ndarray, limits: np.ndarray) -> "Dual":
        """`second` marks the rows whose decisions should be above zero."""
        return cls(rows, np.where(second, 1.0, -1.0), np.where(second, 0.0, -limits), np.where(second, limits, 0.0))

    def take(self, which: np.ndarray) -> "Dual":
        return Dual(self.rows[which], self.targets[which], self.low[which], self.high[which], self.epsilon)


@dataclass(frozen=True, eq=False)
class Solution:
    """`steepness` is the length of the weights in the kernel's space: the margin is 2 / steepness wide.

    Only a linear kernel has `weights`. They are more exact than those which its multipliers would give.
    """

    multipliers: np.ndarray
    intercept: float
    steepness: float
    converged: bool
    weights: np.ndarray | None = None


Solver = Callable[[Dual, Work], Solution]


@dataclass(frozen=True, eq=False)
class Support:
    """A solution cut down to its support vectors, and which training rows those are."""

    rows: np.ndarray
    solution: Solution

    @classmethod
    def of(cls, rows: np.ndarray, solution: Solution) -> "Support":
        used = solution.multipliers != 0
        return cls(rows[used], replace(solution, multipliers=solution.multipliers[used]))


def solve_pairs(
    matrix: np.ndarray, members: list[np.ndarray], limits: np.ndarray, solver: Solver, work: Work
) -> list[Support]:
    """`members` lists the rows to use of each class."""
    pairs = class_pairs(len(members))

    def solve(pair: tuple[int, int]) -> Support:
        first, second = (members[code] for code in pair)
        rows = np.concatenate([first, second])
        dual = Dual.of_sides(matrix[rows], np.arange(len(rows)) >= len(first), limits[rows])
        return Support.of(rows, solver(dual, work if len(pairs) == 1 else work.quiet()))

    return work.map(solve, pairs)


def assemble(kernel: Kernel, matrix: np.ndarray, groups: np.ndarray, supports: list[Support]) -> KernelMachine:
    """`groups` is each row's class, or 0 throughout for a number."""
    count = int(groups.max()) + 1
    intercepts = np.array([each.solution.intercept for each in supports])
    if kernel.name == "linear":
        weights = np.array([each.solution.weights for each in supports]).T.copy()
        return KernelMachine(kernel, np.empty((0, matrix.shape[1])), np.zeros(count, np.int64), weights, intercepts)
    rows = np.unique(np.concatenate([each.rows for each in supports]))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    place_of = np.zeros(len(matrix), np.int64)
    place_of[rows] = np.arange(len(rows))
    weights = np.zeros((len(rows), max(count - 1, 1)))
    for (first, second), each in zip(class_pairs(count) or [(0, 1)], supports, strict=True):
        opponent = np.where(groups[each.rows] == first, second - 1, first)
        weights[place_of[each.rows], opponent] = each.solution.multipliers
    sizes = np.bincount(groups[rows], minlength=count).astype(np.int64)
    return KernelMachine(kernel, np.ascontiguousarray(matrix[rows]), sizes, weights, intercepts)


def support_details(supports: list[Support]) -> dict[str, np.ndarray]:
    """For each decision in turn: the places of its support vectors among the training rows, and its steepness."""
    return {
        "support_rows": np.concatenate([each.rows for each in supports]).astype(np.int32),
        "support_counts": np.array([len(each.rows) for each in supports], np.int64),
        "steepness": np.array([each.solution.steepness for each in supports]),
    }
