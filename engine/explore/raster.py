"""Points too many to draw one by one, counted into an image of the part that is in view."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

Span = tuple[float, float]

LONE_OPACITY = 0.5


@dataclass(frozen=True, eq=False)
class Raster:
    """`pixels[j, i]` is the RGBA colour at the j-th y and the i-th x of equal cells that fill the spans."""

    pixels: np.ndarray
    x_span: Span
    y_span: Span


class Cloud:
    """Finite points, each with an index into `palette` (rows of RGB).

    The first `ordered` colours of the palette are steps of a scale: where such points meet they take the
    colour of their mean, which can still be read off the colour bar. Any other colours are blended.
    """

    def __init__(self, x: np.ndarray, y: np.ndarray, codes: np.ndarray, palette: np.ndarray, ordered: int = 0) -> None:
        self.x, self.y, self.codes, self.palette = x, y, codes, palette
        self._ordered = ordered

    def within(self, x_span: Span, y_span: Span) -> np.ndarray:
        """A mask of the points inside the spans."""
        return (self.x >= x_span[0]) & (self.x <= x_span[1]) & (self.y >= y_span[0]) & (self.y <= y_span[1])

    def nearest(self, x: float, y: float, x_reach: float, y_reach: float) -> tuple[int, float] | None:
        """The closest point within reach, and its distance as a share of the reach."""
        near = np.flatnonzero(self.within((x - x_reach, x + x_reach), (y - y_reach, y + y_reach)))
        distances = np.hypot((self.x[near] - x) / x_reach, (self.y[near] - y) / y_reach)
        if not near.size or distances.min() > 1:
            return None
        return int(near[distances.argmin()]), float(distances.min())

    def raster(self, x_span: Span, y_span: Span, columns: int, rows: int, dot: int = 2) -> Raster:
        """An image that covers the spans at about `columns` by `rows`, in which a point is `dot` cells across."""
        column, x_span = _cells(self.x, x_span, columns, dot)
        cell, y_span = _cells(self.y, y_span, rows, dot)
        shape = (rows + dot + 2, columns + dot + 2)
        cell *= shape[1]
        cell += column
        cell = cell.astype(np.intp)

        def total(weights: np.ndarray | None = None) -> np.ndarray:
            sums = np.bincount(cell, weights, shape[0] * shape[1]).astype(np.float32)
            return _spread(sums.reshape(shape)[1:-1, 1:-1], dot).ravel()

        counts = total()
        filled = np.flatnonzero(counts)
        pixels = np.zeros((counts.size, 4), np.uint8)
        if filled.size:
            sums = [total(weights)[filled] for weights in self._weights]
            pixels[filled, :3] = self._colours(sums)
            crowding = np.log(counts[filled]) / math.log(max(counts.max(), 8))
            pixels[filled, 3] = 255 * (LONE_OPACITY + (1 - LONE_OPACITY) * np.minimum(crowding, 1))
        return Raster(pixels.reshape(rows + 1, columns + 1, 4), x_span, y_span)

    @cached_property
    def _weights(self) -> list[np.ndarray]:
        """What must be summed in each cell to find its colour."""
        if self._ordered:
            on_scale = (self.codes < self._ordered).astype(float)
            return [on_scale, on_scale * self.codes]
        if len(self.palette) == 1:
            return []
        # A point of a rare class counts for more, or a common class would wash it out wherever they meet.
        weight = 1 / np.sqrt(np.maximum(np.bincount(self.codes, minlength=len(self.palette)), 1))
        return [weight[self.codes], *((weight * channel)[self.codes] for channel in self.palette.T)]

    def _colours(self, sums: list[np.ndarray]) -> np.ndarray:
        if self._ordered:
            on_scale, steps = sums
            means = np.rint(steps / np.maximum(on_scale, 1)).astype(np.intp)
            return self.palette[np.where(on_scale > 0, means, -1)]
        if not sums:
            return self.palette[0]
        return np.rint(np.column_stack(sums[1:]) / sums[0][:, None])


def mixed(indices: np.ndarray) -> np.ndarray:
    """The indices in an order that favours no class, and in which any two keep their order as the view moves."""
    return indices[np.argsort(indices.astype(np.uint32) * np.uint32(2654435761))]


def _cells(values: np.ndarray, span: Span, count: int, dot: int) -> tuple[np.ndarray, Span]:
    """Each value's cell, with a spare one at either end for all that is out of view, and the image's span."""
    size = (span[1] - span[0]) / count
    # Cells keep their place among the data, so that the image does not shimmer as it is dragged.
    start = math.floor(span[0] / size) * size
    cells = values - (start - size * (dot + 1) / 2)
    cells /= size
    np.clip(cells, 0, count + dot + 1, out=cells)
    return np.floor(cells, out=cells), (start, start + size * (count + 1))


def _spread(sums: np.ndarray, dot: int) -> np.ndarray:
    """The sum of every `dot` by `dot` block."""
    rows, columns = sums.shape[0] - dot + 1, sums.shape[1] - dot + 1
    down = np.add.reduce([sums[shift : shift + rows] for shift in range(dot)])
    return np.add.reduce([down[:, shift : shift + columns] for shift in range(dot)])
