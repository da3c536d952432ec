"""Which values are equal, and their order."""

import numpy as np

# Counting is quicker than sorting while there are at most this many possible values for each that is there.
MOST_SPARSE = 4


def tally(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value's place among the distinct ones in order, and how often each of those occurs."""
    if (steps := _whole_steps(values)) is None:
        return np.unique(values, return_inverse=True, return_counts=True)[1:]
    counts = np.bincount(steps)
    present = np.flatnonzero(counts)
    places = np.empty(len(counts), np.intp)
    places[present] = np.arange(len(present))
    return places[steps], counts[present]


def codes_of(values: np.ndarray) -> np.ndarray:
    return tally(values)[0]


def _whole_steps(values: np.ndarray) -> np.ndarray | None:
    """How far each is above the lowest, if all are whole and close together. Minus infinity is one below the rest."""
    if not len(values):
        return None
    low, high = float(values.min()), float(values.max())
    if low == -np.inf < high:
        low = float(values[values > low].min()) - 1
        values = np.maximum(values, low)
    if not (high - low <= MOST_SPARSE * len(values) and abs(low) < 2**52):
        return None
    whole = values.astype(np.intp)
    return whole - int(low) if values.dtype.kind != "f" or (whole == values).all() else None
