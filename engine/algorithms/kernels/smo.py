"""Sequential minimal optimisation of the dual, for curved kernels. Rows that have settled are set aside."""

import numpy as np

from engine.algorithms.kernels.dual import Dual, Solution
from engine.algorithms.kernels.pair_steps import COLUMNS_PER_PASS, NOWHERE, take_steps
from engine.core.work import Work, blocks
from engine.predictors.kernels import Kernel

TOLERANCE = 1e-3
CACHE_CELLS = 64_000_000
CELLS_PER_MOVE = 100_000
STEPS_PER_ROUND = 1_000
# Setting rows aside means repacking the cache, which pays only when this share or less is left.
SHARE_LEFT = 0.6
FEWEST_TO_SHRINK = 400
# From this width, BLAS makes the whole kernel sooner than single rows can make the part that is needed.
WIDE = 150

MULTIPLIER, RESIDUAL, RISE, FALL = range(4)


class _Active:
    """The rows still in play, with a bounded cache of their likenesses to each other."""

    def __init__(self, dual: Dual, kernel: Kernel, state: np.ndarray, work: Work) -> None:
        count, width = dual.rows.shape
        self.places, self.state = np.arange(count), state.copy()
        self._epsilon, self._work = dual.epsilon, work
        self._power = 0 if kernel.name == "rbf" else kernel.power
        self._columns = np.zeros((width + -width % COLUMNS_PER_PASS, count), np.float32)
        if self._power:
            self._columns[:width] = dual.rows.T * np.sqrt(kernel.gamma)
        else:
            self._columns[:width] = (dual.rows - dual.rows.mean(axis=0)).T * np.sqrt(kernel.gamma / np.log(2))
        if width >= WIDE and count**2 <= CACHE_CELLS:
            self._store = kernel.between(dual.rows, dual.rows, work, np.float32).ravel()
            self._index(self.places)
        else:
            self._store = np.empty(min(count**2, max(CACHE_CELLS, 2 * count)), np.float32)
            self._index(self.places[:0])

    def _index(self, cached: np.ndarray) -> None:
        """Records that the first slots hold these rows, and that the rest are free."""
        count = len(self.places)
        self._owners = np.full(min(len(self._store) // count, count), NOWHERE)
        self._owners[: len(cached)] = cached
        self._slot_of = np.full(count, NOWHERE)
        self._slot_of[cached] = np.arange(len(cached))
        self._hand = np.array([len(cached)])

    @property
    def _cache(self) -> np.ndarray:
        return self._store[: len(self._owners) * len(self.places)].reshape(len(self._owners), -1)

    def advance(self, most: int) -> int:
        cache = self._cache, self._slot_of, self._owners, self._hand
        return take_steps(
            self._columns, self._power, self.state, self._epsilon, *cache, most, TOLERANCE, self._work.stop_flag
        )

    def keep(self, wanted: np.ndarray) -> None:
        kept = np.flatnonzero(wanted)
        slots = np.flatnonzero((self._owners != NOWHERE) & wanted[self._owners])
        cache, narrower = self._cache, self._store[: len(slots) * len(kept)].reshape(len(slots), len(kept))
        for some in blocks(len(slots), CELLS_PER_MOVE // len(self.places)):
            self._work.check()
            narrower[some] = cache[slots[some]].take(kept, axis=1)  # rows move forwards, so none is overwritten unread
        self.places, self.state = self.places[kept], self.state.take(kept, axis=1)
        self._columns = self._columns.take(kept, axis=1)
        self._index(np.searchsorted(kept, self._owners[slots]))


def _extremes(state: np.ndarray) -> tuple[float, float]:
    """The most that raising a multiplier gains, and the least that lowering one loses. They meet at the optimum."""
    return float((state[RESIDUAL] + state[RISE]).max()), float((state[RESIDUAL] + state[FALL]).min())


def _in_play(state: np.ndarray) -> np.ndarray:
    gain, loss = _extremes(state)
    spare = 10 * TOLERANCE  # rows set aside too eagerly must be brought back, at the price of a fresh cache
    return (state[RESIDUAL] + state[RISE] >= loss - spare) | (state[RESIDUAL] + state[FALL] <= gain + spare)


def solve_smo(dual: Dual, kernel: Kernel, work: Work, most_steps: int | None = None) -> Solution:
    count = len(dual.rows)
    rise, fall = np.where(dual.high > 0, -dual.epsilon, -np.inf), np.where(dual.low < 0, dual.epsilon, np.inf)
    state = np.array([np.zeros(count), dual.targets, rise, fall, dual.low, dual.high, kernel.own(dual.rows)])
    most_steps = 2_000_000 + 100 * count if most_steps is None else most_steps
    steps, (gain, loss) = 0, _extremes(state)
    while gain - loss > 1.001 * TOLERANCE and steps < most_steps:
        active = _Active(dual, kernel, state, work)
        set_aside: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        taken = wanted = 0
        while taken == wanted and steps < most_steps:
            wanted = max(STEPS_PER_ROUND, 2_000_000 // len(active.places))
            taken = active.advance(wanted)
            steps += max(taken, 1)
            work.report(steps / (steps + count / 3))  # the number of steps is not known beforehand
            if taken == wanted and len(active.places) >= FEWEST_TO_SHRINK:
                playing = _in_play(active.state)
                if 2 <= playing.sum() <= SHARE_LEFT * len(playing):
                    state[:, active.places] = active.state
                    rest = active.places[playing]
                    set_aside.append((active.places[~playing], rest, state[MULTIPLIER, rest]))
                    active.keep(playing)
        state[:, active.places] = active.state
        del active
        for idle, rest, before in set_aside:
            changes = state[MULTIPLIER, rest] - before
            moved = np.flatnonzero(changes)
            state[RESIDUAL, idle] -= kernel.sums(dual.rows[idle], dual.rows[rest[moved]], changes[moved], work.quiet())
        gain, loss = _extremes(state)

    multipliers, free = state[MULTIPLIER].copy(), state[RISE] == state[FALL]
    free &= multipliers != 0
    intercept = float((state[RESIDUAL] + state[RISE])[free].mean()) if free.any() else (gain + loss) / 2
    steepness = np.sqrt(max(multipliers @ (dual.targets - state[RESIDUAL]), 0))
    return Solution(multipliers, intercept, float(steepness), gain - loss <= 1.001 * TOLERANCE)
