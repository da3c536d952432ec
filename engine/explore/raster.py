"""Many points at once: counted into pixels, or picked by an outline."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from engine.core.compiled import kernel
from engine.core.work import blocks

Span = tuple[float, float]

LONE_OPACITY = 0.5
# Simulated data is often made with a seed such as 0, and would line up with chance drawn from the same one.
UNUSUAL_SEED = 7_340_921
# Room for the steps of over 100 million points in one pixel, and for their count above that.
STEP_BITS = 35
# Points take their lots in turn from a list of this length, so that nothing need be stored for each point.
LOTS = 2**18
# Heights are logarithms in whole steps, which from the middle one stay within 31 bits.
HEIGHT_STEPS, MIDDLE_HEIGHT = 2**24, 2**30
POINTS_AT_A_TIME = 2**16


@dataclass(frozen=True, eq=False)
class Raster:
    """`pixels[j, i]` is the RGBA colour at the j-th y and the i-th x of equal cells that fill the spans."""

    pixels: np.ndarray
    x_span: Span
    y_span: Span


@dataclass(frozen=True, eq=False)
class Colouring:
    """Each point's index into `palette` (rows of RGB). The panels of a scatter matrix share one.

    The first `ordered` colours of the palette are steps of a scale: where such points meet they take the
    colour of their mean, which can still be read off the colour bar. Otherwise one of them is on top.
    """

    codes: np.ndarray
    palette: np.ndarray
    ordered: int = 0

    @cached_property
    def handicaps(self) -> np.ndarray:
        """Of each colour. A point's height is its lot less this, and the highest is on top.

        Where classes meet, each is then on top in proportion to how much of it lies there. So a rare class shows
        through a common one, and no colour appears that the legend lacks.
        """
        counts = np.zeros(len(self.palette), np.int64)
        if not self.ordered and len(counts) > 1:
            for block in blocks(len(self.codes), POINTS_AT_A_TIME):
                counts += np.bincount(self.codes[block], minlength=len(counts))
        return (np.log(np.maximum(counts, 1)) * HEIGHT_STEPS).astype(np.int64)

    @cached_property
    def keys(self) -> np.ndarray:
        """Two numbers for each colour. On a scale they are summed: 1 and the step. Else they are height and code."""
        codes = np.arange(len(self.palette), dtype=np.int64)
        if self.ordered:
            return np.where(codes < self.ordered, codes + (1 << STEP_BITS), 0)
        return ((MIDDLE_HEIGHT - self.handicaps) << 32) | codes


@cache
def _lots() -> np.ndarray:
    return (np.random.default_rng(UNUSUAL_SEED).gumbel(size=LOTS) * HEIGHT_STEPS).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points that `shown` marks, or all. One at NaN is nowhere."""

    x: np.ndarray
    y: np.ndarray
    colouring: Colouring
    shown: np.ndarray | None = None

    def within(self, x_span: Span, y_span: Span, enough: float = math.inf) -> np.ndarray:
        """The indices of the points inside the spans. The search may end once it has more than `enough`."""
        parts, count = [np.empty(0, np.intp)], 0
        for block in blocks(len(self.x), POINTS_AT_A_TIME):
            x, y = self.x[block], self.y[block]
            inside = (x >= x_span[0]) & (x <= x_span[1]) & (y >= y_span[0]) & (y <= y_span[1])
            parts.append(np.flatnonzero(inside if self.shown is None else inside & self.shown[block]) + block.start)
            if (count := count + len(parts[-1])) > enough:
                break
        return np.concatenate(parts)

    def nearest(self, x: float, y: float, x_reach: float, y_reach: float) -> tuple[int, float] | None:
        """The closest point within reach, and its distance as a share of the reach."""
        near = self.within((x - x_reach, x + x_reach), (y - y_reach, y + y_reach))
        distances = np.hypot((self.x[near] - x) / x_reach, (self.y[near] - y) / y_reach)
        if not near.size or distances.min() > 1:
            return None
        return int(near[distances.argmin()]), float(distances.min())

    def stacked(self, indices: np.ndarray) -> np.ndarray:
        """These points in the order in which to draw them."""
        return indices[np.argsort(_lots()[indices % LOTS] - self.colouring.handicaps[self.colouring.codes[indices]])]

    def raster(self, x_span: Span, y_span: Span, columns: int, rows: int, dot: int = 2) -> Raster:
        """An image that covers the spans at about `columns` by `rows`, in which a point is `dot` cells across."""
        x_grid, x_span = _grid(x_span, columns, dot)
        y_grid, y_span = _grid(y_span, rows, dot)
        pixels = np.zeros((rows + 1, columns + 1, 4), np.uint8)
        cells = np.zeros((rows + dot, columns + dot, 2), np.int64)
        shown = np.ones(len(self.x), bool) if self.shown is None else self.shown
        codes, summed = np.ascontiguousarray(self.colouring.codes, np.int32), self.colouring.ordered > 0
        _gather(self.x, self.y, shown, codes, self.colouring.keys, _lots(), summed, x_grid, y_grid, cells)
        _colour(cells, self.colouring.palette, summed, dot, pixels)
        return Raster(pixels, x_span, y_span)


def warm_up() -> None:
    """Compiles or loads the kernels, which the window would otherwise wait for as it paints."""
    colouring = Colouring(np.zeros(1, np.intp), np.zeros((1, 3), np.uint8))
    Cloud(np.zeros(1), np.zeros(1), colouring).raster((0, 1), (0, 1), 1, 1)


def _grid(span: Span, count: int, dot: int) -> tuple[Span, Span]:
    """Where the cells start and how many there are to a unit; and the image's span."""
    size = (span[1] - span[0]) / count
    # Cells keep their place among the data, so that the image does not shimmer as it is dragged.
    start = math.floor(span[0] / size) * size
    return (start - size * (dot - 1) / 2, 1 / size), (start, start + size * (count + 1))


@kernel
def _gather(
    x: np.ndarray,
    y: np.ndarray,
    shown: np.ndarray,
    codes: np.ndarray,
    keys: np.ndarray,
    lots: np.ndarray,
    summed: bool,
    x_grid: Span,
    y_grid: Span,
    cells: np.ndarray,
) -> None:
    """Gives each cell its count of points, and their keys' sum, or the greatest with its lot added to the height."""
    for point in range(len(x)):
        across, up = (x[point] - x_grid[0]) * x_grid[1], (y[point] - y_grid[0]) * y_grid[1]
        if shown[point] and 0 <= across < cells.shape[1] and 0 <= up < cells.shape[0]:
            # Unsigned indices spare the tests for negative ones.
            j, i, key = np.uint32(up), np.uint32(across), keys[np.uint32(codes[point])]
            raised = key + (np.int64(lots[point & (LOTS - 1)]) << 32)
            cells[j, i, 0] += 1
            cells[j, i, 1] = cells[j, i, 1] + key if summed else max(cells[j, i, 1], raised)


@kernel
def _colour(cells: np.ndarray, palette: np.ndarray, summed: bool, dot: int, pixels: np.ndarray) -> None:
    """Each pixel stands for a block of `dot` by `dot` cells. The blocks' counts replace the cells' own."""
    most = 8
    for j in range(pixels.shape[0]):
        for i in range(pixels.shape[1]):
            count, key = 0, 0
            for row in range(j, j + dot):
                for column in range(i, i + dot):
                    count += cells[row, column, 0]
                    key = key + cells[row, column, 1] if summed else max(key, cells[row, column, 1])
            cells[j, i, 0], most = count, max(most, count)
            if count:
                code = key & 0xFFFFFFFF
                if summed:
                    on_scale, steps = key >> STEP_BITS, key & ((1 << STEP_BITS) - 1)
                    code = int(steps / on_scale + 0.5) if on_scale else len(palette) - 1
                for channel in range(3):
                    pixels[j, i, channel] = palette[code, channel]
    for j in range(pixels.shape[0]):
        for i in range(pixels.shape[1]):
            if cells[j, i, 0]:
                crowding = math.log(cells[j, i, 0]) / math.log(most)
                pixels[j, i, 3] = int(255 * (LONE_OPACITY + (1 - LONE_OPACITY) * crowding))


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
