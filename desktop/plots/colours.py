"""Colour scales, and colours as arrays."""

from functools import cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPen

from desktop.services.theme import Theme
from engine.core import wording
from engine.core.charts import NO_GROUP, Scale

STEPS = 256
UNIT_SCALE = Scale("", 0.0, 1.0)
# ColorBrewer's blue to red, whose ends stay apart in every common kind of colour blindness.
DIVERGING = ("#2166ac", "#4393c3", "#92c5de", "#d1e5f0", "#f7f7f7", "#fddbc7", "#f4a582", "#d6604d", "#b2182b")
GREYS = ("#f0f0f0", "#141414")


class GreyScale(Scale):
    """A scale as it is drawn without hue: darker is higher, even on a diverging one, whose ends would look alike."""


def rgb(colour: QColor | str) -> np.ndarray:
    colour = QColor(colour)
    return np.array([colour.red(), colour.green(), colour.blue()], np.uint8)


def faded(colour: QColor | str, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


def stroke(colour: QColor | str, width: float = 1.0) -> QPen:
    return QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)


def ramp(scale: Scale) -> np.ndarray:
    """`STEPS` rows of RGB, from low to high."""
    return _ramp(GREYS if isinstance(scale, GreyScale) else DIVERGING if scale.diverging else ())


@cache
def _ramp(stops: tuple[str, ...]) -> np.ndarray:
    import pyqtgraph as pg  # the Overview's cards use this module, and are painted before it has loaded

    colours = pg.ColorMap(None, stops) if stops else pg.colormap.get("viridis")
    return colours.getLookupTable(nPts=STEPS, alpha=False)


def steps_on(scale: Scale, values: np.ndarray) -> np.ndarray:
    """Each value's row of the ramp; a gap is `STEPS`, one past the end."""
    values = np.asarray(values, float)
    width = scale.high - scale.low
    shares = (values - scale.low) / width if 0 < width < np.inf else np.full(values.shape, 0.5)
    return np.where(np.isnan(values), STEPS, np.rint(np.clip(shares, 0, 1) * (STEPS - 1))).astype(np.int32)


def scale_reading(scale: Scale | None, value: float) -> str:
    if np.isnan(value):
        return "gap"
    if scale and scale.dates:
        return wording.date(np.rint(value))
    return wording.number(float(value), year=bool(scale and wording.are_years(scale.low, scale.high, scale.label)))


def class_palette(theme: Theme, count: int) -> np.ndarray:
    """The RGB of `count` classes and then of a gap, so that `NO_GROUP` indexes it too."""
    return np.array([rgb(theme.colour(index)) for index in (*range(count), NO_GROUP)])


def image_of(pixels: np.ndarray) -> QImage:
    """An image that owns a copy of the RGBA array."""
    pixels = np.ascontiguousarray(pixels, np.uint8)
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.shape[1] * 4, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
