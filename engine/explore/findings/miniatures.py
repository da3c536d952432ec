"""The small picture on a finding's card: a few hundred marks in the unit square."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core import wording
from engine.core.charts import Colour
from engine.core.sampling import sample_rows
from engine.explore.findings.variables import shown
from engine.tables.column import Column

MOST_DOTS = 350
MOST_BANDS = 6
MOST_STEPS = 20
Ticks = tuple[tuple[float, str], ...]


@dataclass(frozen=True, eq=False)
class MiniMarks:
    """Each row of `places` is x and y, with y upwards; for bars, two opposite corners. Rings mark odd rows."""

    shape: Literal["dots", "rings", "line", "bars"]
    places: np.ndarray
    colour: Colour = "accent"
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Miniature:
    marks: tuple[MiniMarks, ...]
    x_name: str = ""
    y_name: str = ""
    x_ticks: Ticks = ()
    y_ticks: Ticks = ()
    legend: tuple[tuple[Colour, str], ...] = ()


@dataclass(frozen=True, eq=False)
class Extent:
    """The stretch of a column that a picture shows."""

    column: Column
    low: float
    high: float

    @classmethod
    def of(cls, column: Column, values: np.ndarray, whole: bool = False) -> "Extent":
        """Unless `whole`, without a far tail that would squeeze the rest into a corner."""
        least, low, high, most = np.quantile(values, [0, 0.02, 0.98, 1]).tolist()
        if whole or low == high:
            return cls(column, least, most)
        return cls(column, max(least, low - (high - low) / 2), min(most, high + (high - low) / 2))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) / (self.high - self.low) if self.high > self.low else np.full(values.shape, 0.5)

    @property
    def ticks(self) -> Ticks:
        """A sign says that the column goes on beyond that end."""
        low, high = shown(self.column, self.low), shown(self.column, self.high)
        if self.column.continuous:
            least, most = (shown(self.column, each) for each in self.column.extremes)
            low, high = "≤ " * (low != least) + low, "≥ " * (high != most) + high
        return ((0.0, low), (1.0, high))


def framed(x: Extent, y: Extent, *marks: MiniMarks, legend: tuple[tuple[Colour, str], ...] = ()) -> Miniature:
    return Miniature(marks, x.column.name, y.column.name, x.ticks, y.ticks, legend)


def dots(x: np.ndarray, y: np.ndarray, colour: Colour = "accent", most: int = MOST_DOTS) -> MiniMarks:
    """A sample of those within the picture, shaken a little where many share a value."""
    rows = sample_rows(len(x), most, 0)
    places, shaking = np.column_stack([x[rows], y[rows]]), np.random.default_rng(0)
    places = places[((places >= 0) & (places <= 1)).all(axis=1)]
    for axis in places.T:
        if len(np.unique(axis)) <= min(10, len(axis) / 3):
            axis += shaking.uniform(-0.03, 0.03, len(axis))
    return MiniMarks("dots", places, colour, 0.45)


def line(x: np.ndarray, y: np.ndarray, colour: Colour = "ink") -> MiniMarks:
    return MiniMarks("line", np.column_stack([x, y]).clip(0, 1), colour)


def running(x: np.ndarray, y: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """The typical x and y in each of up to so many slices of x. Ties stay together."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    cuts = np.unique(np.searchsorted(x, x[np.arange(1, steps) * len(x) // steps]))
    cuts = cuts[cuts > 0]
    typical = _typical(y)
    return np.array([np.median(part) for part in np.split(x, cuts)]), np.array(list(map(typical, np.split(y, cuts))))


def _typical(values: np.ndarray) -> Callable[[np.ndarray], float]:
    """Medians of a few tied values would hardly move."""
    return np.mean if len(np.unique(values[:2_000])) <= 10 else np.median


def _bands(names: Sequence[str]) -> tuple[np.ndarray, float, Ticks]:
    """The middles of bands from the top down, half the thickness of a bar in one, and their labels."""
    middles = 1 - (np.arange(len(names)) + 0.5) / len(names)
    return middles, min(0.32 / len(names), 0.12), tuple(zip(middles.tolist(), names, strict=True))


def extremes(values: np.ndarray) -> np.ndarray:
    """The places of all the values if they are few, or else of the highest and the lowest."""
    if len(values) <= MOST_BANDS:
        return np.arange(len(values))
    order = np.argsort(-values, kind="stable")
    return np.append(order[: MOST_BANDS // 2], order[-MOST_BANDS // 2 :])


def boxes(column: Column, by: str, names: Sequence[str], groups: Sequence[np.ndarray]) -> Miniature:
    """The middle half of each group's values, with a line over the middle nine tenths."""
    quantiles = np.array([np.quantile(values, [0.05, 0.25, 0.5, 0.75, 0.95]) for values in groups])
    extent = Extent.of(column, quantiles.ravel(), whole=True)
    (first, lower, median, upper, last), (middles, half, ticks) = extent(quantiles).T, _bands(names)
    marks = (
        MiniMarks("bars", np.column_stack([first, middles, last, middles]), "neutral"),
        MiniMarks("bars", np.column_stack([lower, middles - half, upper, middles + half])),
        MiniMarks("bars", np.column_stack([median - 0.003, middles - half, median + 0.003, middles + half]), "ink"),
    )
    return Miniature(marks, column.name, by, extent.ticks, ticks)


def share_bars(of: str, by: str, names: Sequence[str], shares: np.ndarray) -> Miniature:
    middles, half, ticks = _bands(names)
    top = min(1.0, np.ceil(shares.max() * 10) / 10)
    ends = [
        np.column_stack([0 * middles, middles - half, end, middles + half]) for end in (1 + 0 * shares, shares / top)
    ]
    marks = (MiniMarks("bars", ends[0], "neutral", 0.2), MiniMarks("bars", ends[1]))
    return Miniature(marks, of, by, ((0.0, "0%"), (1.0, wording.percent(top))), ticks)


def gap_strips(columns: Sequence[Column]) -> Miniature:
    """A strip for each column, across the rows in which any has a gap."""
    gaps = np.array([column.gaps for column in columns[:MOST_BANDS]])
    gaps = gaps[:, gaps.any(axis=0)]
    name, gaps = f"{wording.count(gaps.shape[1], 'row')} with a gap", gaps[:, sample_rows(gaps.shape[1], 200, 0)]
    gaps = gaps[:, np.lexsort((*~gaps[::-1], -gaps.sum(axis=0)))]
    middles, half, ticks = _bands([column.name for column in columns[:MOST_BANDS]])
    bars = [
        (start / len(strip), middle - half, end / len(strip), middle + half)
        for middle, strip in zip(middles, gaps, strict=True)
        for start, end in np.flatnonzero(np.diff(strip, prepend=False, append=False)).reshape(-1, 2)
    ]
    whole = np.column_stack([0 * middles, middles - half, 1 + 0 * middles, middles + half])
    return Miniature((MiniMarks("bars", whole, "neutral", 0.2), MiniMarks("bars", np.array(bars))), name, y_ticks=ticks)
