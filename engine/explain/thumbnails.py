"""Charts reduced to a few marks, for the list of pictures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from engine.core.charts import Axis, Bars, Cells, Chart, Colour, Layer, Line, Picture, Points, Surface
from engine.core.views import View
from engine.core.work import Work
from engine.training.run import Run

MOST_LAYERS, MOST_POINTS, MOST_BARS, MOST_CELLS_ACROSS = 16, 120, 30, 14
# These only rearrange what the run already holds. Any other gets its thumbnail once the user has looked at it.
QUICK = {"confusion", "roc", "precision_recall", "calibration", "threshold", "predicted", "residuals"}
QUICK |= {"descent", "mistakes", "loss", "boosting_loss"}
MOST_QUICK_VALUES = 50_000


@dataclass(frozen=True, eq=False)
class Mark:
    """In a unit square with y upwards. A box has two corners, and NaN breaks a line."""

    kind: Literal["dots", "line", "box"]
    x: np.ndarray
    y: np.ndarray
    colour: Colour
    strength: float = 1.0


Thumbnail = tuple[Mark, ...]


def thumbnail_of(picture: Picture | str) -> Thumbnail:
    """Empty for what cannot be told at that size, such as a table or a tree."""
    if not isinstance(picture, Chart):
        return ()
    marks = [mark for layer in picture.layers[:MOST_LAYERS] for mark in _marks(layer)]
    if not marks:
        return ()
    marks = [replace(mark, colour="neutral") if mark.colour == picture.noise else mark for mark in marks]
    across, up = _placed(picture.x, [mark.x for mark in marks]), _placed(picture.y, [mark.y for mark in marks])
    return tuple(replace(mark, x=x, y=y) for mark, x, y in zip(marks, across, up, strict=True))


def has_quick_thumbnail(view: View[Any], subject: object) -> bool:
    tested = subject.held_out if isinstance(subject, Run) else None
    return view.key in QUICK and tested is not None and tested.outputs.size <= MOST_QUICK_VALUES


def quick_thumbnails(views: Iterable[View[Any]], subject: object, work: Work) -> dict[str, Thumbnail]:
    """By key, for those views whose picture costs next to nothing."""
    quick = (view for view in views if has_quick_thumbnail(view, subject))
    return {view.key: thumbnail_of(view.attempt(subject, {}, work).picture) for view in quick}


def _some(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _marks(layer: Layer) -> Iterator[Mark]:
    if isinstance(layer, Points) and not layer.rings and not layer.latent:
        kept, (x, y) = _some(len(layer.x), MOST_POINTS), layer.drawn_at or (layer.x, layer.y)
        if layer.groups is None:
            yield Mark("dots", x[kept], y[kept], layer.colour)
            return
        for group in np.unique(layer.groups[kept]).tolist():
            own = kept[layer.groups[kept] == group]
            yield Mark("dots", x[own], y[own], group)
    elif isinstance(layer, Line):
        kept = _some(len(layer.x), MOST_POINTS)
        yield Mark("line", layer.x[kept], layer.y[kept], layer.colour, 0.5 if layer.dashed else 1)
    elif isinstance(layer, Bars):
        sides = np.column_stack(layer.sides)
        for bar in range(min(len(sides), MOST_BARS)):
            reach = np.array([0, layer.lengths[bar]]) + (0 if layer.bases is None else layer.bases[bar])
            x, y = (reach, sides[bar]) if layer.horizontal else (sides[bar], reach)
            yield Mark("box", x, y, layer.colour)
    elif isinstance(layer, Cells):
        lines, columns = layer.values.shape
        shades = layer.values if layer.shades is None else layer.shades
        yield from _grid(shades, None, (-0.5, columns - 0.5), (-0.5, lines - 0.5), 1)
    elif isinstance(layer, Surface):
        yield from _grid(layer.values, layer.groups, layer.x_span, layer.y_span, 0.45)


def _grid(
    values: np.ndarray, groups: np.ndarray | None, across: tuple[float, float], up: tuple[float, float], most: float
) -> Iterator[Mark]:
    lines, columns = (_some(count, MOST_CELLS_ACROSS) for count in values.shape)
    x, y = np.linspace(*across, len(columns) + 1), np.linspace(*up, len(lines) + 1)
    (shades,) = _placed(Axis(), [values[np.ix_(lines, columns)]])
    for (line, column), shade in np.ndenumerate(np.nan_to_num(shades)):
        colour: Colour = "accent" if groups is None else int(groups[lines[line], columns[column]])
        strength = 0.1 + 0.9 * shade if groups is None else 0.6
        yield Mark("box", x[column : column + 2], y[line : line + 2], colour, most * strength)


def _placed(axis: Axis, parts: list[np.ndarray]) -> list[np.ndarray]:
    """From 0 to 1 over all the parts together."""
    with np.errstate(all="ignore"):
        parts = [np.log10(part) if axis.log else part.astype(float) for part in parts]
        values = np.concatenate([part[np.isfinite(part)] for part in parts])
        low, high = (values.min(), values.max()) if len(values) else (0, 0)
        places = [(part - low) / (high - low) if high > low else part * 0 + 0.5 for part in parts]
    return [np.where(np.isfinite(each), 1 - each if axis.reverse else each, np.nan) for each in places]
