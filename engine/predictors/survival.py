"""Trees whose leaves hold a cumulative hazard."""

from dataclasses import dataclass

import numpy as np

from engine.core.compiled import lean_kernel
from engine.core.integrity import require, require_array, require_within
from engine.core.work import Work, blocks
from engine.predictors.predictor import Predictor
from engine.predictors.trees import Trees

ROWS_PER_BLOCK = 2_048


@dataclass(frozen=True, eq=False)
class SurvivalTrees(Predictor):
    """`trees` gives the risk: a row's cumulative hazard, averaged over `times`, at which training saw events.

    The leaf that names row i of the trees' values owns `places` and `jumps` from `starts[i]` to `starts[i + 1]`:
    at each of those places in `times`, its hazard rises by that jump.
    """

    trees: Trees
    times: np.ndarray
    starts: np.ndarray
    places: np.ndarray
    jumps: np.ndarray

    @property
    def seconds_per_row(self) -> float:
        return self.trees.seconds_per_row

    def predict(self, matrix: np.ndarray, work: Work) -> np.ndarray:
        return self.trees.predict(matrix, work)

    def survival(self, matrix: np.ndarray, moments: np.ndarray, work: Work) -> np.ndarray:
        """Each row's chance of being free of the event at each of the rising `moments`."""
        felt_from = np.searchsorted(moments, self.times)
        rises = np.zeros((len(matrix), len(moments) + 1))

        def add(block: slice) -> None:
            rows = np.array(matrix[block], order="C")
            for tree in range(len(self.trees.roots)):
                work.check()
                leaves = self.trees.children[self.trees.leaves(rows, tree)]
                _add_jumps(leaves, self.starts, self.places, self.jumps, felt_from, rises[block])

        work.map(add, blocks(len(matrix), ROWS_PER_BLOCK))
        return np.exp(-np.cumsum(rises[:, :-1], axis=1) / len(self.trees.roots))

    def verify(self, width: int, outputs: int) -> None:
        self.trees.verify(width, outputs)
        require_array(self.times, np.float64, None)
        require_array(self.starts, np.int64, len(self.trees.values) + 1)
        require_array(self.places, np.int32, None)
        require_array(self.jumps, np.float64, len(self.places))
        require_within(self.starts, 0, len(self.places) + 1)
        require_within(self.places, 0, len(self.times))
        require(len(self.trees.roots) and len(self.times) and (self.jumps >= 0).all())


@lean_kernel
def _add_jumps(
    leaves: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
    jumps: np.ndarray,
    felt_from: np.ndarray,
    rises: np.ndarray,
) -> None:
    for row in range(len(leaves)):
        for entry in range(starts[leaves[row]], starts[leaves[row] + 1]):
            rises[row, felt_from[places[entry]]] += jumps[entry]
