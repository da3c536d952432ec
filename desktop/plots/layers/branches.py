"""A tree diagram. The first view fits whatever is unfolded, and the words zoom with the boxes."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform
from PySide6.QtWidgets import QGraphicsItem

from desktop.plots.colours import STEPS, UNIT_SCALE, faded, ramp, steps_on, stroke
from desktop.plots.greyscale import corners_of, paint_hatching
from desktop.plots.layers.stage import ON_BAR, PixelItem, Reaches, Readout, Stage
from desktop.plots.layers.tree_layout import (
    BADGE_ROOM,
    COLUMN_GAP,
    PADDING,
    SMALLEST_READABLE,
    TEXT_PIXELS,
    Layout,
    Planner,
)
from desktop.plots.lettering import CUTS, MIDDLE, Words
from desktop.plots.rulers import Reach, ViewRange
from engine.core import wording
from engine.core.charts import Branches, Chart, Scale

LARGEST_FIRST_SCALE = 1.2
SMALLEST_WORDS = 0.4
STRIP_HEIGHT, BADGE_HEIGHT = 4, 14
THICKEST_LINK = 7
MOST_SHARES_READ = 6


class Diagram:
    """One layer as it is folded, and its place in the view."""

    def __init__(self, layer: Branches, stage: Stage) -> None:
        self.layer, self._stage, self._planner = layer, stage, Planner(layer, stage.font)
        self._small = self._planner.face.varied(TEXT_PIXELS - 2)
        self._room: QSizeF | None = None
        self._folded, self._layout = frozenset[int](), self._planner.layout((0,))

    @property
    def layout(self) -> Layout:
        self._arrange()
        return self._layout

    def _arrange(self) -> None:
        room = self._stage.viewport().area.size()
        if room != self._room:
            asked = self.layer.folded
            self._room, self._folded = room, self._planner.folded_to_fit(room) if asked is None else asked
            self._layout = self._planner.layout(self._folded)

    def as_folded(self, toggled: int | None = None) -> Chart:
        """The chart with its folds written in, so that it looks the same at any size."""
        self._arrange()
        folded = self._folded if toggled is None else self._folded ^ {toggled}
        chart = self._stage.chart
        scale = chart.scale and Scale(**vars(chart.scale))  # as data, not as it is drawn
        return replace(chart, layers=(replace(self.layer, folded=folded),), scale=scale)

    def to_pixels(self) -> QTransform:
        view, size = self._stage.viewport(), self.layout.size
        scale, middle = self._first_scale() / (view.x[1] - view.x[0]), view.pixel(0.5, 0.5)
        transform = QTransform.fromTranslate(middle.x(), middle.y()).scale(scale, scale)
        return transform.translate(-size.width() / 2, -size.height() / 2)

    def node_at(self, pixel: QPointF) -> int | None:
        if not self._stage.viewport().area.contains(pixel):
            return None
        at = self.to_pixels().inverted()[0].map(pixel)
        for node, box in self.layout.boxes.items():
            badge = self._badge(node, box)
            if box.contains(at) or (badge and badge[0].contains(at)):
                return node
        return None

    def foldable_at(self, pixel: QPointF) -> int | None:
        node = self.node_at(pixel)
        return node if node is not None and self._planner.branches[node] else None

    def view_keeping(self, node: int, pixel: QPointF, scale: float) -> ViewRange | None:
        """The first view if that is readable. Otherwise one at `scale` with the node as near to `pixel` as shows
        its branches.
        """
        area, layout = self._stage.viewport().area, self.layout
        if self._first_scale() >= SMALLEST_READABLE:
            return None
        scale, box = max(scale, SMALLEST_READABLE), layout.boxes[node]
        wanted = box
        for branch in self._planner.branches[node] if node in layout.unfolded else ():
            wanted = wanted.united(layout.boxes[branch].adjusted(0, -PADDING, BADGE_ROOM, PADDING))
        origin = pixel - box.center() * scale
        x = max(min(origin.x(), area.right() - wanted.right() * scale), area.left() - wanted.left() * scale)
        y = origin.y()
        if wanted.height() * scale <= area.height():
            y = max(min(y, area.bottom() - wanted.bottom() * scale), area.top() - wanted.top() * scale)
        span = self._first_scale() / scale
        left = 0.5 - (x + layout.size.width() / 2 * scale - area.left()) / area.width() * span
        top = 0.5 - (y + layout.size.height() / 2 * scale - area.top()) / area.height() * span
        return (left, left + span), (top, top + span)

    def paint(self, painter: QPainter, *_: object) -> None:
        transform, layout = self.to_pixels(), self.layout
        seen = transform.inverted()[0].mapRect(self._stage.viewport().area).adjusted(-BADGE_ROOM, 0, 0, 0)
        painter.setWorldTransform(transform)
        for node, box in layout.boxes.items():
            if node:
                self._paint_link(painter, node, layout.boxes[self.layer.parents[node]], box, seen)
        wordy = transform.m11() >= SMALLEST_WORDS or self._stage.for_export
        for node, box in layout.boxes.items():
            if not box.intersects(seen):
                continue
            if wordy:
                self._paint_box(painter, node, box)
                self._paint_words(painter, node, box)
            else:
                painter.fillRect(box, self._colour(node))

    def _first_scale(self) -> float:
        return min(self.layout.scale_to_fit(self._stage.viewport().area.size()), LARGEST_FIRST_SCALE)

    def _colour(self, node: int) -> QColor:
        chart, values = self._stage.chart, self.layer.values[node]
        if chart.groups:
            return self._stage.theme.colour(int(values.argmax()))
        scale = chart.scale or UNIT_SCALE
        return QColor(*ramp(scale)[min(steps_on(scale, values)[0], STEPS - 1)].tolist())

    def _badge(self, node: int, box: QRectF) -> tuple[QRectF, str] | None:
        if self.layer.leaves[node] == 1:
            return None
        text = "−" if node in self._layout.unfolded else f"+{self.layer.leaves[node]:,}"
        width = max(self._small.width(text) + 8, BADGE_HEIGHT)
        return QRectF(box.right() - 3, box.center().y() - BADGE_HEIGHT / 2, width, BADGE_HEIGHT), text

    def _paint_link(self, painter: QPainter, node: int, parent: QRectF, box: QRectF, seen: QRectF) -> None:
        if not parent.united(box).intersects(seen):
            return
        start, end = QPointF(parent.right(), parent.center().y()), QPointF(box.left(), box.center().y())
        link, bend = QPainterPath(start), QPointF(COLUMN_GAP * 0.7, 0)
        link.cubicTo(start + bend, end - bend, end)
        width = 1 + (THICKEST_LINK - 1) * self.layer.rows[node] / self.layer.rows[0]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(stroke(self._stage.theme.neutral, width))
        painter.drawPath(link)

    def _paint_box(self, painter: QPainter, node: int, box: QRectF) -> None:
        theme, colour, leaf = self._stage.theme, self._colour(node), self.layer.leaves[node] == 1
        painter.setPen(stroke(colour if leaf else theme.neutral))
        painter.setBrush(faded(colour, 0.18) if leaf else QColor(theme.stripe))
        painter.drawRect(box)
        left, top = box.left(), box.bottom() - STRIP_HEIGHT
        shares = self.layer.values[node] if self._stage.chart.groups else np.ones(1)
        for group in np.flatnonzero(shares).tolist():
            strip = QRectF(left, top, shares[group] * box.width(), STRIP_HEIGHT)
            painter.fillRect(strip, theme.colour(group) if self._stage.chart.groups else colour)
            paint_hatching(painter, *corners_of(left, strip.right(), top, strip.bottom()), strip, theme, group)
            left = strip.right()
        if badge := self._badge(node, box):
            inviting = node not in self._layout.unfolded and bool(self._planner.branches[node])
            painter.setPen(stroke(theme.accent if inviting else theme.neutral))
            painter.setBrush(QColor(theme.accent if inviting else theme.paper))
            painter.drawRoundedRect(badge[0], BADGE_HEIGHT / 2, BADGE_HEIGHT / 2)
            words = Words(badge[1], badge[0].center(), self._small, MIDDLE)
            words.paint(painter, theme.on_accent if inviting else theme.ink)

    def _paint_words(self, painter: QPainter, node: int, box: QRectF) -> None:
        layer, theme, face = self.layer, self._stage.theme, self._planner.face
        lines = (
            (9.5, layer.questions[node], face, layer.replies[node], theme.ink),
            (25, layer.answers[node], self._planner.bold, layer.remarks[node], theme.faint_ink),
        )
        room = box.width() - 2.7 * PADDING
        for down, first, first_face, second, second_ink in lines:
            # Where both cannot fit, the first part gives way down to two fifths of the line.
            first = first_face.elided(first, max(room - face.width(second), 0.4 * room), CUTS[1])
            at, taken = box.topLeft() + QPointF(PADDING, down), first_face.width(first)
            Words(first, at, first_face).paint(painter, theme.ink)
            Words(face.elided(second, room - taken), at + QPointF(taken + 0.7 * PADDING, 0), face).paint(
                painter, second_ink
            )


class DiagramItem(PixelItem):
    def __init__(self, diagram: Diagram, stage: Stage) -> None:
        super().__init__(stage, diagram.paint)
        self.diagram = diagram


def diagram_on(stage: Stage) -> Diagram | None:
    items = stage.box.childGroup.childItems()
    return next((item.diagram for item in items if isinstance(item, DiagramItem)), None)


def reach(layer: Branches) -> Reaches:
    whole = Reach([0.0, 1.0], flush=True)
    return [whole], [whole]


def draw(layer: Branches, stage: Stage) -> list[QGraphicsItem]:
    return [DiagramItem(Diagram(layer, stage), stage)]


def read(layer: Branches, stage: Stage, pixel: QPointF) -> Readout | None:
    diagram = diagram_on(stage)
    node = diagram.node_at(pixel) if diagram else None
    if node is None:
        return None
    lines, shares, groups = [layer.details[node]], layer.values[node], stage.chart.groups
    for group in np.argsort(-shares, kind="stable")[:MOST_SHARES_READ] if groups else ():
        lines += [f"{groups[group]}: {wording.percent(round(shares[group], 9))}"] if shares[group] else []
    if layer.leaves[node] > 1:
        lines.append(f"Further questions lead to {layer.leaves[node]:,} answers.")
    return Readout(ON_BAR, lines)
