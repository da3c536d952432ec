"""Dealing rows into training and test parts. Outer tests and the inner ones of algorithms all come from here."""

from dataclasses import dataclass

import numpy as np

# Where both groups and time are kept apart, each block of time is tested in this many parts.
GROUP_FOLDS_IN_A_BLOCK = 3


@dataclass(frozen=True, eq=False)
class Split:
    """Places among some rows. Training takes all that are not tested, unless `train` says otherwise."""

    test: np.ndarray
    train: np.ndarray | None = None
    validate: np.ndarray | None = None

    def training(self, rows: int) -> np.ndarray:
        return np.delete(np.arange(rows), self.test) if self.train is None else self.train

    def masks(self, rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Of the training rows, and of the tested ones."""
        train, test = np.zeros((2, rows), bool)
        train[self.training(rows)] = test[self.test] = True
        return train, test


@dataclass(frozen=True, eq=False)
class RowStructure:
    """How rows depend on one another: those that share a number of `groups` stay together, and `times` orders them."""

    groups: np.ndarray | None = None
    times: np.ndarray | None = None

    @property
    def independent(self) -> bool:
        return self.groups is None and self.times is None

    def take(self, places: np.ndarray) -> "RowStructure":
        groups = None if self.groups is None else np.unique(self.groups[places], return_inverse=True)[1]
        return RowStructure(groups, None if self.times is None else self.times[places])

    def splits(self, rows: int, count: int, seed: int, strata: np.ndarray | None = None) -> list[Split]:
        """`count` folds, each with a fair share of the `strata`, or blocks of time. Empty if rows cannot part."""
        if self.times is None:
            return _folds(rows, count, seed, strata, self.groups)
        blocks = _blocks(self.times, count)
        if self.groups is None:
            return blocks
        folds = [each.masks(rows) for each in _folds(rows, GROUP_FOLDS_IN_A_BLOCK, seed, None, self.groups)]
        pairs = ((block.test, block.training(rows), *fold) for block in blocks for fold in folds)
        both = (Split(later[unseen[later]], earlier[seen[earlier]]) for later, earlier, seen, unseen in pairs)
        return [each for each in both if len(each.test) and len(each.training(rows))]


def dealing_order(rows: int, seed: int, strata: np.ndarray | None) -> np.ndarray:
    """The rows shuffled, with each stratum together: even steps through it then take a fair share of every one."""
    order = np.random.default_rng(seed).permutation(rows)
    # numpy sorts such short numbers by counting.
    return order if strata is None else order[np.argsort(strata.astype(np.int16)[order], kind="stable")]


def _folds(rows: int, count: int, seed: int, strata: np.ndarray | None, groups: np.ndarray | None) -> list[Split]:
    if groups is None:
        order = dealing_order(rows, seed, strata)
        return [Split(np.sort(order[fold::count])) for fold in range(min(count, rows))] if rows > 1 else []
    sizes = np.bincount(groups)
    count, order = min(count, len(sizes)), np.random.default_rng(seed).permutation(len(sizes))
    kinds = np.zeros(len(sizes)) if strata is None else np.bincount(groups, strata) / sizes
    # Of each stratum the largest first, dealt forth and back, which keeps the folds about equal.
    turn, fold_of = np.arange(len(sizes)) % (2 * count), np.empty(len(sizes), np.int64)
    fold_of[order[np.lexsort((-sizes[order], kinds[order]))]] = np.minimum(turn, 2 * count - 1 - turn)
    return [Split(np.flatnonzero(fold_of[groups] == fold)) for fold in range(count)] if count > 1 else []


def _blocks(times: np.ndarray, count: int) -> list[Split]:
    """Each is tested on all that came before it. Rows of one moment stay in one block."""
    order = np.argsort(times, kind="stable")
    ordered = times[order]
    cuts = np.unique(np.searchsorted(ordered, ordered[np.arange(count) * len(order) // count]))[1:]
    stretches = zip(cuts, [*cuts[1:], len(order)], strict=False)
    return [Split(np.sort(order[start:end]), np.sort(order[:start])) for start, end in stretches]
