"""Which points lie inside an outline drawn by hand."""

import numpy as np

BANDS = 4_096


def enclosed(x: np.ndarray, y: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """The indices of the points that `outline`, rows of x and y, winds around. Going round twice does no harm."""
    (left, low), (right, high) = outline.min(axis=0), outline.max(axis=0)
    if not (left < right and low < high):
        return np.empty(0, np.intp)

    def band_of(heights: np.ndarray) -> np.ndarray:
        return ((heights - low) / (high - low) * BANDS).astype(np.uint16)

    # Sorted into level bands, the points that an edge can pass are one slice.
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= low) & (y <= high))
    bands = band_of(y[near])
    near = near[np.argsort(bands, kind="stable")]
    starts = np.append(0, np.cumsum(np.bincount(bands, minlength=BANDS + 1)))
    x, y, turns = x[near], y[near], np.zeros(len(near), np.int32)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, -1, axis=0), strict=True):
        if y0 != y1:
            first, last = sorted(band_of(np.array([y0, y1])).tolist())
            part = slice(starts[first], starts[last + 1])
            passed = ((y[part] >= y0) != (y[part] >= y1)) & (x[part] < x0 + (y[part] - y0) * ((x1 - x0) / (y1 - y0)))
            turns[part] += passed * np.int32(1 if y1 > y0 else -1)
    return np.sort(near[turns != 0])
