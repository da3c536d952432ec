"""How a row of number columns is folded into an image or a signal."""

import math

import numpy as np

from engine.algorithms.networks.plan import Extent
from engine.core import wording
from engine.core.charts import Gallery
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices

SMALLEST_COLOUR_SIDE = 8
MOST_CHANNELS = 100
_IN_AN_IMAGE = ("layout", ("auto", "image"))

LAYOUT_SETTINGS = (
    Setting(
        "layout",
        "Each row is",
        "The number columns, in the table's order, fill an image line by line, or form one signal.",
        kind="choice",
        default="auto",
        choices=choices(auto="Guessed", image="An image", signal="A signal"),
    ),
    Setting("height", "Height", "In pixels.", kind="whole", low=1, high=10_000, auto="automatic", when=_IN_AN_IMAGE),
    Setting(
        "width",
        "Width",
        "In pixels.",
        kind="whole",
        low=1,
        high=10_000,
        auto="automatic",
        when=_IN_AN_IMAGE,
        advanced=True,
    ),
    Setting(
        "channels",
        "Channels",
        "Values for each pixel or step: 1 for grey, 3 for colour, or one for each sensor.",
        kind="whole",
        low=1,
        high=MOST_CHANNELS,
        auto="automatic",
        advanced=True,
    ),
    Setting(
        "channel_order",
        "Channel order",
        "Whether the columns give all channels of each pixel together, or one whole channel after another.",
        kind="choice",
        default="together",
        choices=choices(together="Pixel by pixel", apart="One at a time"),
        advanced=True,
    ),
)


def image_extent(count: int, settings: Values) -> Extent:
    """Of `count` columns. Whatever the settings leave open is worked out from the rest."""
    if count == 0:
        raise InputError(
            "A convolutional network needs number columns to form its image or signal, and none of the inputs is "
            "one; choose such columns, or another method."
        )
    layout, channels = settings["layout"], settings["channels"]
    height, width = (1, None) if layout == "signal" else (settings["height"], settings["width"])
    if height and width:
        extent = height, width, channels or max(count // (height * width), 1)
    elif side := height or width:
        channels = channels or (3 if count == 3 * side**2 and side >= SMALLEST_COLOUR_SIDE else 1)
        other = count // (side * channels)
        extent = height or other, width or other, channels
    else:
        colour = count >= 3 * SMALLEST_COLOUR_SIDE**2 and count == 3 * math.isqrt(count // 3) ** 2
        channels = channels or (3 if colour else 1)
        side = math.isqrt(count // channels)
        square = side**2 * channels == count
        extent = (side, side, channels) if square or layout == "image" else (1, count // channels, channels)
    if math.prod(extent) != count or extent[2] > MOST_CHANNELS:
        raise InputError(_misfit(count, layout, height, width, channels or 1))
    return extent


def _misfit(count: int, layout: str, height: int | None, width: int | None, channels: int) -> str:
    columns = f"The {wording.count(count, 'number column')}"
    if count % channels:
        return f"{columns} cannot be shared equally among {channels} channels; change the channels or the inputs."
    pixels = count // channels
    sides = [f"{side:,} {word}" for side, word in ((height, "high"), (width, "wide")) if side]
    wanted = f"an image {' and '.join(sides)}" if sides else "a square image"
    heights = [side for side in range(math.isqrt(pixels), 1, -1) if pixels % side == 0]
    if not heights:
        return f"{columns} cannot fill {wanted}; check that the inputs are just the pixels, or read them as a signal."
    sizes = wording.listed((f"{side:,} × {pixels // side:,}" for side in heights[:3]), last="or")
    return f"{columns} cannot fill {wanted}; set a height and width that fit, such as {sizes}, or change the inputs."


def fold(columns: np.ndarray, settings: Values) -> np.ndarray:
    """These column numbers, indexed by height, width and channel."""
    height, width, channels = image_extent(len(columns), settings)
    if settings["channel_order"] == "together":
        return columns.reshape(height, width, channels)
    return np.moveaxis(columns.reshape(channels, height, width), 0, -1).copy()


def gallery_of(
    images: np.ndarray, headings: tuple[str, ...], texts: tuple[tuple[str, ...], ...], patterns: tuple[str, ...]
) -> Gallery:
    """Folded rows in the table's own units, all on one scale."""
    known = images[~np.isnan(images)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    span = low, high if high > low else low + max(abs(low), 1)
    return Gallery(images, "Value", span, headings, texts, patterns, signals=images.shape[1] == 1)


def describe(extent: tuple[int, ...]) -> str:
    """'an image of 28 × 28', 'a signal of 120 steps in 3 channels'."""
    height, width, channels = extent
    form = f"a signal of {wording.count(width, 'step')}" if height == 1 else f"an image of {height:,} × {width:,}"
    return form + (f" in {channels} channels" if channels > 1 else "")
