"""Allowing for many tests."""

import numpy as np


def holm(p: np.ndarray) -> np.ndarray:
    """NaN is no test. That of statsmodels collects garbage, which a worker thread must never do."""
    order, adjusted = np.argsort(p)[: np.count_nonzero(~np.isnan(p))], np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
