"""From the data's values to places in the plot, and from places to pixels."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF

from engine.core import wording
from engine.core.charts import DAY, LARGEST_DRAWN, Axis

Span = tuple[float, float]
ViewRange = tuple[Span, Span]

PADDING = 0.04
# More values than this are not copied without need.
MANY = 10_000


@dataclass(frozen=True, eq=False)
class Reach:
    """Values that must be in view along one axis. Nothing is added beyond `flush` ones, such as the foot of a bar."""

    values: ArrayLike
    flush: bool = False
    padding: float = PADDING


@dataclass(frozen=True)
class Ruler:
    """Places run from 0 to about 1 across the first view, because Qt's transforms fail on dates and tiny values."""

    axis: Axis
    origin: float
    unit: float
    length: float = 1.0

    @classmethod
    def covering(cls, axis: Axis, reaches: Iterable[Reach]) -> "Ruler":
        low, high = _first_span(axis, reaches)
        return cls(axis, low, high - low)

    def with_unit(self, unit: float) -> "Ruler":
        return replace(self, unit=unit, length=self.length * self.unit / unit)

    def place(self, values: ArrayLike) -> np.ndarray:
        """NaN for whatever cannot be drawn."""
        with np.errstate(over="ignore"):
            places = _straightened(self.axis, values) - self.origin
            places /= self.unit
        return places

    def value(self, place: float) -> float:
        straight = place * self.unit + self.origin
        return 10 ** min(max(straight, -300), 300) if self.axis.log else straight

    @property
    def narrowest(self) -> float:
        """Zooming stops before neighbouring ticks become the same number."""
        return min(max(1e-6, abs(self.origin) / self.unit * 1e-13), self.length)

    def reading(self, value: float, digits: int = 6) -> str:
        if self.axis.kind == "date":
            return wording.date(round(value))
        if self.axis.kind == "category":
            return self.axis.ticks[round(value)] if 0 <= round(value) < len(self.axis.ticks) else ""
        if not self.axis.log and value:
            # Values far from zero need more figures before they differ.
            digits = min(max(digits, 3 + math.ceil(math.log10(abs(value)) - math.log10(abs(self.unit)))), 15)
        return wording.number(value, digits, wording.are_years(self.value(0), self.value(self.length), self.axis.label))

    def labelled(self, text: str) -> str:
        """A line of a read-out; empty where the axis means nothing."""
        if self.axis.kind == "hidden" or not text:
            return ""
        return f"{self.axis.label}: {text}" if self.axis.label else text

    def describe(self, value: float, digits: int = 6) -> str:
        return self.labelled(self.reading(float(value), digits))


@dataclass(frozen=True)
class Viewport:
    """The places that are in view, and the pixels that they fill."""

    area: QRectF
    x: Span
    y: Span
    x_reverse: bool
    y_reverse: bool

    @property
    def x_scale(self) -> float:
        return self.area.width() / (self.x[1] - self.x[0]) * (-1 if self.x_reverse else 1)

    @property
    def y_scale(self) -> float:
        return self.area.height() / (self.y[1] - self.y[0]) * (1 if self.y_reverse else -1)

    def across(self, places: ArrayLike) -> np.ndarray:
        return self.area.left() + (np.asarray(places) - self.x[self.x_reverse]) * self.x_scale

    def down(self, places: ArrayLike) -> np.ndarray:
        return self.area.top() + (np.asarray(places) - self.y[not self.y_reverse]) * self.y_scale

    def pixel(self, x: ArrayLike, y: ArrayLike) -> QPointF:
        return QPointF(float(self.across(x)), float(self.down(y)))

    def part(self, window: ViewRange) -> "Viewport | None":
        """As much of those places as is in view."""
        x, y = ((max(a[0], b[0]), min(a[1], b[1])) for a, b in zip((self.x, self.y), window, strict=True))
        if x[0] >= x[1] or y[0] >= y[1]:
            return None
        return replace(self, area=QRectF(self.pixel(x[0], y[0]), self.pixel(x[1], y[1])).normalized(), x=x, y=y)

    def place(self, pixel: QPointF) -> tuple[float, float]:
        return (
            self.x[self.x_reverse] + (pixel.x() - self.area.left()) / self.x_scale,
            self.y[not self.y_reverse] + (pixel.y() - self.area.top()) / self.y_scale,
        )


def _straightened(axis: Axis, values: ArrayLike) -> np.ndarray:
    numbers = np.asarray(values, float)
    if axis.log:
        return np.log10(np.where((numbers > 0) & (numbers < np.inf), numbers, np.nan))
    if numbers.size > MANY and all(abs(end) <= LARGEST_DRAWN for end in _extremes(numbers)):
        return numbers
    return np.where(np.abs(numbers) <= LARGEST_DRAWN, numbers, np.nan)


def _extremes(numbers: np.ndarray) -> Span:
    """Passing over NaN, unless there is nothing else."""
    return float(np.fmin.reduce(numbers, None, initial=np.nan)), float(np.fmax.reduce(numbers, None, initial=np.nan))


def _ends(axis: Axis, values: ArrayLike) -> Span | None:
    numbers = np.asarray(values, float)
    low, high = _straightened(axis, _extremes(numbers)).tolist()
    if math.isnan(low) or math.isnan(high):  # the axis cannot show them all
        low, high = _extremes(_straightened(axis, numbers))
    return None if math.isnan(low) else (low, high)


def _first_span(axis: Axis, reaches: Iterable[Reach]) -> Span:
    if axis.span and (asked := _ends(axis, axis.span)) and asked[0] < asked[1]:
        return asked
    if axis.kind == "category" and axis.ticks:
        return -0.5, len(axis.ticks) - 0.5
    found = [(ends, reach) for reach in reaches if (ends := _ends(axis, reach.values))]
    if not found:
        return 0.0, DAY if axis.kind == "date" else 1.0
    low, high = min(ends[0] for ends, _ in found), max(ends[1] for ends, _ in found)
    if high - low <= max(abs(low) * 1e-14, 1 / LARGEST_DRAWN):
        half = DAY if axis.kind == "date" else abs(low) * 0.1 if abs(low) > 1 / LARGEST_DRAWN else 1.0
        half = max(half, 1.0) if axis.log or axis.kind == "whole" else half
        return low - half, high + half
    padding = max(reach.padding for _, reach in found) * (high - low)
    # Bars that grow from zero stand on the axis even where a curve also touches zero.
    flush = [end for ends, reach in found if reach.flush for end in ends]
    return low - (0 if low in flush else padding), high + (0 if high in flush else padding)
