"""A seeded sample of rows, for work that would be too slow on all of them."""

import numpy as np


def sample_rows(rows: int, most: int, seed: int) -> np.ndarray:
    """Up to `most` places among `rows`, in order."""
    return np.arange(rows) if rows <= most else np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
