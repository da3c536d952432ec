"""Seeded samples of rows, and fingerprints by which equal rows are found."""

from collections.abc import Sequence

import numpy as np

from engine.core.work import Work


def sample_rows(rows: int, most: int, seed: int) -> np.ndarray:
    """Up to `most` places among `rows`, in order."""
    return np.arange(rows) if rows <= most else np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


_MIXER = np.uint64(0x9E3779B97F4A7C15)


def fingerprints(columns: Sequence[np.ndarray], work: Work) -> np.ndarray:
    prints = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        work.check()
        values = column + 0.0  # a copy, in which -0 is 0
        values[np.isnan(values)] = np.inf
        prints ^= values.view(np.uint64)
        # Twice, since round numbers differ in their top bits only, and a product carries nothing down.
        for _ in range(2):
            prints ^= prints >> np.uint64(32)
            prints *= _MIXER
    return prints
