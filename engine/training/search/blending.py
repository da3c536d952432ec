"""Choosing among tried models: one, or a weighted mean of several that err on different rows."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.validation.out_of_fold import OutOfFold

MOST_MEMBERS = 8
SMALLEST_WEIGHT = 0.04
STEPS = 20
# Selection is repeated on resampled rows. Few rows then spread the weight, as they cannot tell the good models apart.
MOST_RESAMPLES, ROWS_IN_ALL_RESAMPLES = 20, 12_000
LEAST_CHANCE = 1e-9


class Evidence:
    """For each model and each tested row: the probability that it gave the true class, or how far it missed."""

    def __init__(self, tested: list[OutOfFold]) -> None:
        first = tested[0]
        self._classes = bool(first.classes)
        if self._classes:
            self._values = np.array([each.outputs[np.arange(len(each)), each.actual] for each in tested])
        else:
            misses = np.array([each.outputs[:, 0] - each.actual for each in tested])
            self._values = (misses / (np.abs(misses).max(axis=1).min() or 1.0)).clip(-1e15, 1e15)
        self._values = self._values.astype(np.float32)
        # The tests of one row are resampled together.
        self._units = np.unique(first.rows, return_inverse=True)[1]

    def _losses(self, values: np.ndarray) -> np.ndarray:
        return -np.log(values + np.float32(LEAST_CHANCE)) if self._classes else values**2

    def weights(self, among: np.ndarray, rows: np.ndarray, quick: bool = False) -> np.ndarray:
        """Greedy ensemble selection (Caruana and others, 2004) of the models `among`, by the `rows`. Both are masks."""
        random, places = np.random.default_rng(0), np.flatnonzero(rows)
        places = np.sort(random.permutation(places)[:ROWS_IN_ALL_RESAMPLES])
        values, units = self._values[np.ix_(among, places)], self._units[places]
        resamples = 1 if quick else int(np.clip(ROWS_IN_ALL_RESAMPLES // max(len(places), 1), 1, MOST_RESAMPLES))
        counts = random.exponential(size=(resamples, units.max(initial=0) + 1))[:, units].astype(np.float32)
        counts = counts if resamples > 1 else np.ones_like(counts)
        sums, picks = np.zeros_like(counts), np.zeros(len(values))
        for step in range(1, STEPS + 1):
            losses = self._losses((sums[:, None] + values) / np.float32(step))
            best = np.einsum("smr,sr->sm", losses, counts).argmin(axis=1)
            sums += values[best]
            picks += np.bincount(best, minlength=len(values))
        weights = np.zeros(len(among))
        weights[among] = picks / picks.sum()
        return weights

    def blend(
        self,
        among: np.ndarray,
        rows: np.ndarray,
        seconds: np.ndarray,
        affordable: Callable[[np.ndarray], bool],
        assured: Sequence[int] = (),
    ) -> np.ndarray:
        """Weights for a few models, whose `seconds` are `affordable` together if any one's are.

        Where saving time leaves them worse than one of the `assured` models, that one is taken, however slow.
        """
        among = among.copy()
        while True:
            weights = self.weights(among, rows)
            weights[np.argsort(-weights, kind="stable")[MOST_MEMBERS:]] = 0
            weights[weights < min(SMALLEST_WEIGHT, weights.max())] = 0
            if among.sum() == 1 or affordable(seconds[weights > 0]):
                break
            among[np.where(weights > 0, seconds / np.maximum(weights, SMALLEST_WEIGHT), -1).argmax()] = False
        choices = np.vstack([weights / weights.sum(), np.eye(len(among))[[] if among.all() else list(assured)]])
        return choices[self._losses(choices @ self._values[:, rows]).sum(axis=1).argmin()]
