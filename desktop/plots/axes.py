"""The ticks, label and grid lines of one axis, arranged so that no words overlap."""

import itertools
import math
from dataclasses import dataclass, field, replace

from PySide6.QtCore import QPointF, QRectF

from desktop.plots.lettering import END, MIDDLE, Face, Faces, Words, fitted
from desktop.plots.rulers import Ruler, Span, Viewport
from desktop.plots.ticks import Tick, ticks

TICK_LENGTH = 4
TICK_GAP = 7
LABEL_GAP = 5
SLANT = math.sqrt(0.5)
# Of a line's height, the least that names may stand apart.
LINE_SHARE = 0.92
SHORTEST_LEVEL_NAME = 90
MOST_LINES_IN_A_NAME = 3
SMALLEST_NAME = 9
# The share of a figure's width that names may take, in a narrow figure and in one as wide as a page's text.
NARROW_SHARE, WIDE_SHARE, WIDE_FIGURE = 0.3, 0.4, 480


@dataclass
class AxisMarks:
    """`pixels` are where the ticks, which stand for `values`, cross the axis."""

    values: list[float] = field(default_factory=list)
    pixels: list[float] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)
    label: list[Words] = field(default_factory=list)


class LeftAxis:
    """Measured first, for `panels` that are each about `length` high; then placed against the plot's final area."""

    def __init__(self, ruler: Ruler, span: Span, length: float, faces: Faces, figure: QRectF, panels: int = 1) -> None:
        self._ruler, self._faces, self._lines = ruler, faces, 1
        low, high = map(ruler.value, span)
        if ruler.axis.kind == "category":
            slot = length / (high - low)
            self._faces = faces = faces if ruler.axis.sparse else replace(faces, small=_shrunk(faces.small, slot))
            self._ticks = _thinned(ticks(ruler.axis, low, high, 0), faces.small.height * LINE_SHARE / slot)
            self._lines = min(max(int(slot / faces.small.height), 1), MOST_LINES_IN_A_NAME)
        else:
            self._ticks = _spaced(ruler, span, length, min(max(int(length / 32), 4), 10), faces.small, level=False)
        share = WIDE_SHARE if figure.width() >= WIDE_FIGURE else NARROW_SHARE
        self._room = min(_widest(self._ticks, faces.small), figure.width() * share)
        self._label = faces.label.wrapped(ruler.axis.label, length * panels + 20)
        # In steps, so that the plot does not tremble as the numbers change.
        self._ticks_width = math.ceil((self._room + TICK_GAP) / 8) * 8 if self._ticks else 0
        self.thickness = self._ticks_width + len(self._label) * faces.label.height + LABEL_GAP

    def marks(self, view: Viewport) -> AxisMarks:
        marks, area, face = AxisMarks(), view.area, self._faces.label
        cut = self._faces.small.best_cut([text for _, text in self._ticks], self._room)
        for value, text in self._ticks:
            y = float(view.down(self._ruler.place(value)))
            if area.top() - 1 <= y <= area.bottom() + 1:
                marks.values.append(value)
                marks.pixels.append(y)
                at = QPointF(area.left() - TICK_GAP, y)
                marks.words += self._wrapped(text, at) or [
                    fitted(text, self._room, at, self._faces.small, END, cut=cut)
                ]
        for index, line in enumerate(self._label):
            at = QPointF(area.left() - self.thickness + (index + 0.5) * face.height, area.center().y())
            marks.label.append(Words(line, at, face, MIDDLE, -90, self._ruler.axis.label if "…" in line else ""))
        return marks

    def _wrapped(self, text: str, at: QPointF) -> list[Words]:
        """Nothing unless a name that is too long for one line can be shown whole on several."""
        face = self._faces.small
        if self._lines == 1 or face.width(text) <= self._room:
            return []
        lines = [line.replace("_ ", "_") for line in face.wrapped(text.replace("_", "_ "), self._room, self._lines)]
        if any("…" in line for line in lines):
            return []
        top = at - QPointF(0, (len(lines) - 1) / 2 * face.height)
        return [Words(line, top + QPointF(0, index * face.height), face, END) for index, line in enumerate(lines)]


class BottomAxis:
    """Category names stay level, on up to two lines, where they can be read so; otherwise they slant.

    Ticks leave room for words that are `under` them, and that wide.
    """

    def __init__(self, ruler: Ruler, span: Span, length: float, faces: Faces, figure: QRectF, under: float = 0) -> None:
        self._ruler, self._faces, self._figure = ruler, faces, figure
        face = faces.small
        low, high = map(ruler.value, span)
        self._slanted, self._room, depth = False, figure.width(), face.height
        if ruler.axis.kind == "category":
            self._ticks = ticks(ruler.axis, low, high, 0)
            slot, widest = length / (high - low), _widest(self._ticks, face)
            if ruler.axis.sparse and widest < length / 3:
                self._ticks = _thinned(self._ticks, (widest + 3 * face.height) / slot)
            elif widest <= 2 * face.height:
                self._ticks = _thinned(self._ticks, (widest + 6) / slot)
            elif slot - 8 >= min(widest, SHORTEST_LEVEL_NAME):
                self._room = slot - 8
                depth *= max((len(face.wrapped(text, self._room)) for _, text in self._ticks), default=1)
            else:
                self._ticks = _thinned(self._ticks, face.height * LINE_SHARE / SLANT / slot)
                self._slanted, self._room = True, min(widest, figure.height() * 0.24 / SLANT)
                depth = (self._room + face.height) * SLANT
        else:
            self._ticks = _spaced(ruler, span, length, min(max(int(length / 45), 4), 12), face, True, under)
        self._cut = face.best_cut([text for _, text in self._ticks], self._room)
        self._ticks_height = depth + TICK_GAP if self._ticks else 0
        self.thickness = self._ticks_height + (faces.label.height + LABEL_GAP / 2 if ruler.axis.label else 0)

    def marks(self, view: Viewport) -> AxisMarks:
        marks, area = AxisMarks(), view.area
        for value, text in self._ticks:
            x = float(view.across(self._ruler.place(value)))
            if area.left() - 1 <= x <= area.right() + 1:
                marks.values.append(value)
                marks.pixels.append(x)
                marks.words += self._tick_words(text, x, area.bottom() + TICK_GAP + 1)
        if self._ruler.axis.label:
            face, middle = self._faces.label, area.center().x()
            at = QPointF(middle, area.bottom() + self.thickness - face.height / 2)
            room = 2 * min(middle, self._figure.right() - middle) - 8
            marks.label.append(fitted(self._ruler.axis.label, room, at, face, MIDDLE))
        return marks

    def _tick_words(self, text: str, x: float, top: float) -> list[Words]:
        face = self._faces.small
        if self._slanted:
            room = min(self._room, x / SLANT - face.height / 2)
            return [fitted(text, room, QPointF(x + 2, top + 2), face, END, -45, self._cut)]
        found = []
        for index, line in enumerate(face.wrapped(text, self._room)):
            half = face.width(line) / 2 + 1
            at = QPointF(min(max(x, half), self._figure.right() - half), top + (index + 0.5) * face.height)
            found.append(Words(line, at, face, MIDDLE, full=text if "…" in line else ""))
        return found


def _widest(found: list[Tick], face: Face) -> float:
    # Measuring thousands of names would slow every frame; the longest few decide.
    longest = sorted((text for _, text in found), key=len)[-40:]
    return max(map(face.width, longest), default=0.0)


def _shrunk(face: Face, slot: float) -> Face:
    """Smaller, if that is enough for every name to be shown."""
    smaller = map(face.varied, range(face.font.pixelSize() - 1, SMALLEST_NAME - 1, -1))
    return next((each for each in itertools.chain([face], smaller) if each.height * LINE_SHARE <= slot), face)


def _thinned(found: list[Tick], slots_needed: float) -> list[Tick]:
    stride = max(math.ceil(slots_needed), 1)
    return [tick for tick in found if tick[0] % stride == 0]


def _spaced(
    ruler: Ruler, span: Span, length: float, most: int, face: Face, level: bool, under: float = 0
) -> list[Tick]:
    """The finest round ticks, up to `most`, that leave air between their words."""
    low, high = map(ruler.value, span)
    found: list[Tick] = []
    for count in range(most, 0, -1):
        found = ticks(ruler.axis, low, high, count) or found[:1]
        found = [(value, text.lstrip("-−")) for value, text in found] if ruler.axis.unsigned else found
        pixels = ruler.place([value for value, _ in found]) * length / (span[1] - span[0])
        needed = max(_widest(found, face), under) + 16 if level else face.height + 2
        if all(after - before >= needed for before, after in itertools.pairwise(pixels)):
            break
    return found
