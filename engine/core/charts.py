"""Pictures as plain data. The engine describes them; the desktop knows how to draw each kind of layer.

All text here is plain text, never markup. Dates are Unix seconds. NaN is left undrawn.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from engine.core.notes import QuickFix

# A whole number is a place in the class palette, so that a class keeps its colour in every picture.
# A float is a tone on a rating scale, from 0 at the lowest through 0.5 to 1.
Colour = int | float | Literal["accent", "neutral", "ink"]
NO_GROUP = -1
GAP_NAME = "(gap)"
NOISE_NAME = "Noise"
DAY = 86_400
# Past this size, the distance between two values may not be a number.
LARGEST_DRAWN = 1e300
FIVE_NUMBERS = ("Lower whisker", "Lower quartile", "Median", "Upper quartile", "Upper whisker")


@dataclass(frozen=True)
class Axis:
    """`ticks` names the positions 0, 1, 2... of a category axis. `span` is the range to show at first.

    On a `log` axis, layers and `span` still hold the values themselves. A `sparse` category axis runs in order, so
    that a few of its names are enough. An `unsigned` axis shows sizes to both sides of 0.
    """

    label: str = ""
    kind: Literal["number", "whole", "date", "category", "hidden"] = "number"
    ticks: tuple[str, ...] = ()
    span: tuple[float, float] | None = None
    log: bool = False
    reverse: bool = False
    sparse: bool = False
    unsigned: bool = False


@dataclass(frozen=True)
class Scale:
    """A continuous colour scale, drawn as a colour bar. A diverging one is pale in the middle."""

    label: str
    low: float
    high: float
    diverging: bool = False
    dates: bool = False


@dataclass(frozen=True, eq=False)
class Members:
    """The rows behind a layer's marks, by which they are selected: table row `rows[k]` is in mark `marks[k]`.

    A mark is a bar, a box, a point that stands for many rows, or a cell counted along the lines of its matrix.
    A row may be in several.
    """

    rows: np.ndarray
    marks: np.ndarray

    def rows_in(self, marks: np.ndarray) -> np.ndarray:
        return self.rows[np.isin(self.marks, marks, kind="table")] if len(marks) else self.rows[:0]

    def tally(self, count: int, selection: np.ndarray | None = None) -> np.ndarray:
        """How many rows each of `count` marks has: in all, or among those that `selection` marks."""
        return np.bincount(self.marks if selection is None else self.marks[selection[self.rows]], minlength=count)


@dataclass(frozen=True, eq=False)
class Points:
    """Coloured by `groups` (indices into the chart's `groups`), by `shades` (on its `scale`), or all by `colour`.

    `rows` gives each point's row of the table, from 0. Rings mark out points that another layer draws.
    `drawn_at` moves the points, as jitter does, without changing what they read. `latent` ones show only when selected.
    `sizes` set their areas, and `low` and `high` are whiskers.
    """

    x: np.ndarray
    y: np.ndarray
    name: str = ""
    colour: Colour = "accent"
    groups: np.ndarray | None = None
    shades: np.ndarray | None = None
    rows: np.ndarray | None = None
    rings: bool = False
    drawn_at: tuple[np.ndarray, np.ndarray] | None = None
    latent: bool = False
    members: Members | None = None
    sizes: np.ndarray | None = None
    low: np.ndarray | None = None
    high: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Line:
    """With `steps`, each y holds until the next x. NaN breaks the line. `low` and `high` shade a band around it.

    A `cased` line is edged in the paper's colour, to stand out from points of its own.
    A `guide` only leads the eye, and has no numbers to export.

    A survival curve has a stroke across it at each x in `censored`. Its `exits` are the rising times at which its rows
    left it, from which the number at risk is printed under each tick of the axis.
    """

    x: np.ndarray
    y: np.ndarray
    name: str = ""
    colour: Colour = "accent"
    steps: bool = False
    dashed: bool = False
    dots: bool = False
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    members: Members | None = None
    cased: bool = False
    guide: bool = False
    censored: np.ndarray | None = None
    exits: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Bars:
    """Bars centred on `positions`, reaching from `bases` (or 0) for `lengths`. `low` and `high` are whiskers.

    `translucent` bars let those of another layer show through. Bars of unequal width have `edges` between them.
    """

    positions: np.ndarray
    lengths: np.ndarray
    width: float = 0.8
    name: str = ""
    colour: Colour = "accent"
    horizontal: bool = False
    translucent: bool = False
    outlined: bool = True
    bases: np.ndarray | None = None
    low: np.ndarray | None = None
    high: np.ndarray | None = None
    members: Members | None = None
    edges: np.ndarray | None = None

    @property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        if self.edges is not None:
            return self.edges[:-1], self.edges[1:]
        return self.positions - self.width / 2, self.positions + self.width / 2


@dataclass(frozen=True, eq=False)
class Boxes:
    """Upright boxes: each row of `five` holds the `FIVE_NUMBERS` of one.

    With `outlines` they are violins: each has values, and its breadth at them as a share of `width`.
    """

    positions: np.ndarray
    five: np.ndarray
    members: Members
    width: float = 0.8
    name: str = ""
    colour: Colour = "accent"
    outlines: tuple[tuple[np.ndarray, np.ndarray], ...] = ()


@dataclass(frozen=True, eq=False)
class Surface:
    """A grid of equal cells that fill the spans, behind the other layers. `values[j, i]` is the j-th y, i-th x.

    Without `groups`, values are on the chart's `scale`. With them, each cell takes a tint of its
    group's colour, stronger where its value (a probability) is higher. With `even_as_drawn`, the cells along a log
    axis are equal in logs.
    """

    values: np.ndarray
    x_span: tuple[float, float]
    y_span: tuple[float, float]
    name: str
    groups: np.ndarray | None = None
    even_as_drawn: bool = False


@dataclass(frozen=True, eq=False)
class Cells:
    """A matrix on two category axes: `values[j, i]` is printed in its cell, where it fits, as `pattern` formats it.

    The cell's colour is its entry of `shades` (or its value) on the chart's `scale`, or from 0 to 1 if it has none.
    """

    values: np.ndarray
    name: str
    pattern: str = "{:,.0f}"
    shades: np.ndarray | None = None
    members: Members | None = None


@dataclass(frozen=True, eq=False)
class Labels:
    """Words at points, or `beside` them on the right; with `arrows`, each is at the tip of an arrow from the origin.

    A `guide` has no numbers to export.
    """

    x: np.ndarray
    y: np.ndarray
    texts: tuple[str, ...]
    colour: Colour = "ink"
    arrows: bool = False
    beside: bool = False
    guide: bool = False


@dataclass(frozen=True, eq=False)
class Gallery:
    """Small pictures in rows, alone on hidden axes. `values[picture, y, x, channel]` has its top line first.

    One channel is coloured on the chart's `scale`, or else runs from black to white over `span`; three are red,
    green and blue. `signals` have a height of 1, and are drawn as a line for each channel.
    Under each picture stand its `texts`, one for each of `headings`. `patterns` put them into words, as in 'row {}';
    the last few texts may have none, and are then for the read-out and the exported numbers only.
    """

    values: np.ndarray
    name: str
    span: tuple[float, float]
    headings: tuple[str, ...]
    texts: tuple[tuple[str, ...], ...]
    patterns: tuple[str, ...]
    signals: bool = False


@dataclass(frozen=True, eq=False)
class Branches:
    """A tree of boxes, alone on hidden axes with y reversed. Each comes after its parent; the root's is -1.

    A box shows its question and reply, then its answer and remark; `details` is for the pointer. `leaves` counts
    those that it leads to, drawn or not. `values` holds its share of each of the chart's `groups`, or one number on
    its `scale`. The branches of `folded` boxes are hidden; None folds whatever would not fit.
    """

    parents: np.ndarray
    questions: tuple[str, ...]
    replies: tuple[str, ...]
    answers: tuple[str, ...]
    remarks: tuple[str, ...]
    details: tuple[str, ...]
    rows: np.ndarray
    leaves: np.ndarray
    values: np.ndarray
    folded: frozenset[int] | None = None


@dataclass(frozen=True, eq=False)
class Panel:
    """A small plot in one cell of two category axes. `layer` is on the panel's own axes, which must have spans."""

    column: int
    line: int
    x: Axis
    y: Axis
    layer: Points | Bars | Labels | Surface


Layer = Points | Line | Bars | Boxes | Panel | Surface | Cells | Labels | Gallery | Branches


@dataclass(frozen=True)
class Facets:
    """Small multiples on shared axes, one for each value of the column `label`.

    `panels` has a place among the `titles` for each of the chart's layers. Any layers beyond it are in every panel.
    """

    label: str
    titles: tuple[str, ...]
    panels: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Chart:
    """The legend lists `groups`, the i-th in palette colour i, and then every named line, bars and plain points.

    A point in `NO_GROUP` is grey and listed as a gap. `caption` says in plain words what the picture shows.
    `automatic` holds the values taken by options that were left automatic.
    `footnote` is what the picture would mislead without; unlike the caption, it is printed in exports.
    `rows_of` is the table whose rows the layers name, if it is not the one explored or trained on.
    `selection` marks those of its rows that are highlighted.

    The rest is the user's styling. `colours` puts others, as '#rrggbb', in place of some of the palette's.
    Each of `references` is a line through a value of one axis, or of that axis in every panel, with its label.
    """

    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    caption: str = ""
    groups: tuple[str, ...] = ()
    groups_label: str = ""
    scale: Scale | None = None
    equal_axes: bool = False
    automatic: tuple[tuple[str, float], ...] = ()
    footnote: str = ""
    fixes: tuple[QuickFix, ...] = ()
    facets: Facets | None = None
    rows_of: Any = None
    selection: np.ndarray | None = None
    colours: tuple[tuple[Colour, str], ...] = ()
    references: tuple[tuple[Literal["x", "y"], float, str], ...] = ()
    greyscale: bool = False
    gap_name: str = GAP_NAME

    @property
    def noise(self) -> Colour | None:
        """The colour that stands for the rows outside every cluster, and so is drawn grey."""
        named: dict[str, Colour] = {
            each.name: each.colour for each in self.layers if isinstance(each, Line | Bars | Boxes)
        }
        named |= {name: place for place, name in enumerate(self.groups)}
        return named.get(NOISE_NAME) if any(name.startswith("Cluster ") for name in named) else None


@dataclass(frozen=True, eq=False)
class Sheet:
    """A picture that is a small table. Cells are text or numbers; `hints` explains each heading.

    `table_rows`, if its lines stand for rows of the table, joins them to the selection.
    """

    title: str
    headings: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]
    caption: str = ""
    hints: tuple[str, ...] = ()
    fixes: tuple[QuickFix, ...] = ()
    table_rows: tuple[int, ...] = ()


Picture = Chart | Sheet
