"""Checks on what is loaded from a file, which may have been damaged or altered."""

import numpy as np


class IntegrityError(Exception):
    """A stored record's parts do not fit together."""


def require(condition: object) -> None:
    if not condition:
        raise IntegrityError


def require_array(array: np.ndarray, dtype: type, *shape: int | None) -> None:
    """None stands for any length. Floats must be finite."""
    require(array.dtype == dtype and array.ndim == len(shape))
    require(all(wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)))
    require(array.dtype.kind != "f" or np.isfinite(array).all())


def require_within(indices: np.ndarray, low: int, end: int) -> None:
    require(((low <= indices) & (indices < end)).all())


def require_shares(shares: np.ndarray, count: int) -> None:
    require_array(shares, np.float64, count)
    require(((shares >= 0) & (shares <= 1)).all() and abs(shares.sum() - 1) < 1e-9)
