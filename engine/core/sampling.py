"""Seeded samples of rows, and fingerprints by which equal rows are found."""

from collections.abc import Sequence

import numpy as np

from engine.core.work import Work, blocks


def sample_rows(rows: int, most: int, seed: int) -> np.ndarray:
    """Up to `most` places among `rows`, in order."""
    return np.arange(rows) if rows <= most else np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


ROWS_IN_CACHE = 16_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(columns: Sequence[np.ndarray], work: Work) -> np.ndarray:
    prints = np.zeros(len(columns[0]), np.uint64)
    for block in blocks(len(prints), ROWS_IN_CACHE):
        own = prints[block]
        for column in columns:
            work.check()
            values = column[block] + 0.0  # a copy, in which -0 is 0
            values[np.isnan(values)] = np.inf
            own ^= values.view(np.uint64)
            # Twice, since round numbers differ in their top bits only, and a product carries nothing down.
            for _ in range(2):
                own ^= own >> np.uint64(32)
                own *= _MIXER
    return prints
