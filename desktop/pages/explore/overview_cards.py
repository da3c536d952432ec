"""What is painted on the card of a finding, and on that of a column."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from desktop.pages.explore.overview_grid import CardGrid
from desktop.plots.colours import faded, stroke
from desktop.services.icons import icon
from desktop.services.theme import Theme
from desktop.widgets.grid import LEFT, RIGHT
from desktop.widgets.text import one_line
from engine.api.tables import Column, Summary, summary_of
from engine.core import wording

if TYPE_CHECKING:
    from engine.api.pictures import Finding, Miniature, MiniMarks

CENTRE = Qt.AlignmentFlag.AlignCenter
WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop
HEADINGS = {
    "relation": ("chart-scatter-plot", "Relation"),
    "groups": ("chart-bar", "Groups differ"),
    "trend": ("trending-up", "Change over time"),
    "season": ("calendar-sync", "Season"),
    "reversal": ("swap-vertical", "Reverses within groups"),
    "odd_rows": ("alert-circle-outline", "Odd rows"),
    "gaps": ("checkerboard", "Gaps go together"),
}
KIND_ICONS = {"number": "numeric", "category": "shape-outline", "date": "calendar-outline", "text": "text"}
CHART_LINES = 7.5
LEVELS_SHOWN = 4


def _font(painter: QPainter, base: QFont, small: bool = False, bold: bool = False) -> None:
    font = QFont(base)
    font.setPointSizeF(base.pointSizeF() * (0.9 if small else 1))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    painter.setFont(font)


def _write(painter: QPainter, area: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = LEFT) -> float:
    """One line, shortened to fit. Gives the width that it took."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(one_line(text[:300]), Qt.TextElideMode.ElideRight, int(area.width()) + 1)
    painter.setPen(QColor(colour))
    painter.drawText(area, align | Qt.TextFlag.TextDontClip, text)
    return metrics.horizontalAdvance(text)


def _line_of(area: QRectF, number: float, height: float) -> QRectF:
    return QRectF(area.left(), area.top() + number * height, area.width(), height)


def _headed(painter: QPainter, line: QRectF, icon_name: str) -> QRectF:
    """Draws the icon, and gives the rest of the line."""
    side = int(line.height())
    icon(icon_name).paint(painter, QRect(int(line.left()), int(line.top()), side, side))
    return line.adjusted(side + 5, 0, 0, 0)


class FindingCards(CardGrid["Finding"]):
    least_width = 19
    most_across = 3

    def spoken(self, subject: Finding) -> str:
        return subject.text

    def tip(self, subject: Finding) -> str:
        return "Open this chart"

    def inner_height(self, width: int) -> int:
        metrics, room = self.fontMetrics(), QRect(0, 0, width, 10_000)
        words = max((metrics.boundingRect(room, WRAPPED, each.text).height() for each in self.subjects), default=0)
        return round((CHART_LINES + 1.7) * metrics.height()) + words

    def paint_card(self, painter: QPainter, area: QRectF, subject: Finding) -> None:
        theme, height = self.theme, self.fontMetrics().height()
        icon_name, heading = HEADINGS[subject.kind]
        _font(painter, self.font(), bold=True)
        _write(painter, _headed(painter, _line_of(area, 0, height), icon_name), heading, theme.ink)
        _font(painter, self.font())
        painter.drawText(area.adjusted(0, (CHART_LINES + 1.7) * height, 0, 4), WRAPPED, subject.text)
        _font(painter, self.font(), small=True)
        chart = QRectF(area.left(), area.top() + 1.3 * height, area.width(), CHART_LINES * height)
        _paint_miniature(painter, chart, subject.miniature, theme)


def _paint_miniature(painter: QPainter, area: QRectF, picture: Miniature, theme: Theme) -> None:
    metrics = painter.fontMetrics()
    height, top = metrics.height(), _line_of(area, 0, metrics.height())
    widest = max((metrics.horizontalAdvance(one_line(text[:300])) for _, text in picture.y_ticks), default=0)
    margin = min(widest, area.width() * 0.36)
    frame = area.adjusted(margin + 6, height + 2 if picture.y_name else 0, 0, -height - 2)
    plot = frame.adjusted(4, 3, -4, -4)

    taken = _write(
        painter, top.adjusted(0, 0, -top.width() / 2 * bool(picture.legend), 0), picture.y_name, theme.faint_ink
    )
    _paint_legend(painter, top.adjusted(taken + 12, 0, 0, 0), picture, theme)
    for place, text in picture.y_ticks:
        middle = min(max(plot.bottom() - place * plot.height(), frame.top() + height / 2), frame.bottom() - height / 2)
        _write(painter, QRectF(area.left(), middle - height / 2, margin, height), text, theme.faint_ink, RIGHT)
    below, end = QRectF(frame.left(), frame.bottom() + 2, frame.width(), height), 0.0
    for place, text in picture.x_ticks:
        part = below.adjusted(below.width() * 0.66 * place, 0, -below.width() * 0.66 * (1 - place), 0)
        end = max(end, _write(painter, part, text, theme.faint_ink, RIGHT if place else LEFT))
    _write(painter, below.adjusted(end + 8, 0, -end - 8, 0), picture.x_name, theme.faint_ink, CENTRE)
    painter.setPen(stroke(theme.line))
    painter.drawPolyline([frame.topLeft(), frame.bottomLeft(), frame.bottomRight()])
    for marks in picture.marks:
        _paint_marks(painter, plot, marks, theme)


def _paint_legend(painter: QPainter, line: QRectF, picture: Miniature, theme: Theme) -> None:
    """All of it or none, since a part would mislead; the full chart has it."""
    names = [wording.shortened(one_line(name), 14) for _, name in picture.legend]
    widths = [painter.fontMetrics().horizontalAdvance(name) + 18 for name in names]
    if (left := line.right() - sum(widths) + 8) < line.left():
        return
    for (colour, _), name, width in zip(picture.legend, names, widths, strict=True):
        painter.fillRect(QRectF(left, line.center().y() - 3.5, 7, 7), theme.colour(colour))
        _write(painter, QRectF(left + 10, line.top(), width, line.height()), name, theme.faint_ink)
        left += width


def _paint_marks(painter: QPainter, plot: QRectF, marks: MiniMarks, theme: Theme) -> None:
    colour = faded(theme.warning if marks.shape == "rings" else theme.colour(marks.colour), marks.opacity)
    places = marks.places.reshape(-1, 2) * (plot.width(), -plot.height()) + (plot.left(), plot.bottom())
    points = [QPointF(x, y) for x, y in places.tolist()]
    pen = stroke(colour, 3.6 if marks.shape == "dots" else 1.8)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    painter.setPen(pen)
    if marks.shape == "dots":
        painter.drawPoints(points)
    elif marks.shape == "line":
        painter.drawPolyline(points)
    elif marks.shape == "rings":
        painter.setBrush(faded(colour, 0.4))
        for point in points:
            painter.drawEllipse(point, 3.5, 3.5)
    else:
        for corner, opposite in zip(points[::2], points[1::2], strict=True):
            painter.fillRect(QRectF(corner, opposite).normalized().adjusted(-0.3, -0.5, 0.3, 0.5), colour)


class ColumnCards(CardGrid[Column]):
    _label_lines = 0

    def spoken(self, subject: Column) -> str:
        return ", ".join(filter(None, [subject.name, subject.description, subject.kind, _gaps(subject)]))

    def tip(self, subject: Column) -> str:
        facts = (f"{name}: {value}" for name, value in summary_of(subject).facts())
        return "\n".join(filter(None, [subject.name, subject.description, *facts]))

    def show_columns(self, columns: tuple[Column, ...]) -> None:
        self._label_lines = int(any(each.description for each in columns))
        self.show_cards(columns)

    def inner_height(self, width: int) -> int:
        return round((self._label_lines + LEVELS_SHOWN + 3.9) * self.fontMetrics().height())

    def paint_card(self, painter: QPainter, area: QRectF, subject: Column) -> None:
        theme, height, summary = self.theme, self.fontMetrics().height(), summary_of(subject)
        _font(painter, self.font(), bold=True)
        _write(painter, _headed(painter, _line_of(area, 0, height), KIND_ICONS[subject.kind]), subject.name, theme.ink)
        _font(painter, self.font(), small=True)
        _write(painter, _line_of(area, 1.1, height), summary.gloss, theme.ink)
        area = area.adjusted(0, self._label_lines * height, 0, 0)
        facts = _line_of(area, 1.1, height)
        taken = _write(painter, facts, subject.kind.capitalize(), theme.faint_ink)
        gaps_ink = theme.warning if summary.gaps else theme.faint_ink
        _write(painter, facts.adjusted(taken + 8, 0, 0, 0), _gaps(subject), gaps_ink, RIGHT)
        picture = QRectF(area.left(), area.top() + 2.5 * height, area.width(), (LEVELS_SHOWN + 0.2) * height)
        if summary.gaps == summary.rows:
            _write(painter, picture, "No values", theme.faint_ink, CENTRE)
            return
        (_paint_histogram if subject.continuous else _paint_levels)(painter, picture, summary, theme)
        figures = _key_figures(summary)
        whole = " · ".join(figures)  # a figure cut short would read as another
        fits = painter.fontMetrics().horizontalAdvance(whole) <= area.width()
        _write(painter, _line_of(area, LEVELS_SHOWN + 2.9, height), whole if fits else figures[0], theme.ink)


def _gaps(column: Column) -> str:
    gaps = column.gap_count
    return f"{wording.count(gaps, 'gap')} ({wording.percent(gaps / len(column))})" if gaps else "no gaps"


def _figure(summary: Summary, name: str) -> str:
    value, low, high = (summary.statistics[each] for each in (name, "minimum", "maximum"))
    if summary.kind == "date":
        return wording.date(round(value))[:10]
    if summary.clock:
        return wording.clock(round(value * 3_600) / 3_600, summary.clock == "seconds")
    return wording.number(value, 4 if abs(value) >= 1 else 3, wording.are_years(low, high, summary.name))


def _key_figures(summary: Summary) -> list[str]:
    if summary.distinct == 1:
        return ["One value only"]
    if summary.kind == "number":
        return [f"Median {_figure(summary, 'median')}", f"mean {_figure(summary, 'mean')}"]
    if summary.distinct == summary.rows - summary.gaps:
        return [f"{summary.distinct:,} values, all different"]
    return [f"{summary.distinct:,} different values"]


def _paint_histogram(painter: QPainter, area: QRectF, summary: Summary, theme: Theme) -> None:
    height = painter.fontMetrics().height()
    floor, last = round(area.bottom() - height - 1), len(summary.spark) - 1
    width = min(area.width() / (last + 1) - 1.5, 2.5 * height)
    for place, share in enumerate(summary.spark):
        tall = max(share * (floor - area.top()), 1.5 if share else 0.0)
        bar = QRectF(area.left() + (place / last if last else 0.5) * (area.width() - width), floor - tall, width, tall)
        painter.fillRect(bar.toRect(), QColor(theme.accent))
    painter.fillRect(QRectF(area.left(), floor, area.width(), 1).toRect(), QColor(theme.line))
    below, half = QRectF(area.left(), floor + 2, area.width(), height), area.width() / 2
    if summary.distinct == 1:
        _write(painter, below, _figure(summary, "minimum"), theme.faint_ink, CENTRE)
    else:
        _write(painter, below.adjusted(0, 0, -half, 0), _figure(summary, "minimum"), theme.faint_ink)
        _write(painter, below.adjusted(half, 0, 0, 0), _figure(summary, "maximum"), theme.faint_ink, RIGHT)


def _paint_levels(painter: QPainter, area: QRectF, summary: Summary, theme: Theme) -> None:
    """The commonest labels, each on a bar of its share of the filled rows."""
    for place, (name, rows) in enumerate(summary.commonest[:LEVELS_SHOWN]):
        line, share = _line_of(area, place, area.height() / LEVELS_SHOWN), rows / (summary.rows - summary.gaps)
        bar = line.adjusted(0, 1, 0, -1)
        painter.fillRect(bar.toRect(), faded(theme.neutral, 0.12))
        painter.fillRect(bar.adjusted(0, 0, (share - 1) * bar.width(), 0).toRect(), faded(theme.accent, 0.35))
        percent = wording.percent(share) if summary.commonest[0][1] > 1 else ""
        taken = _write(painter, line.adjusted(0, 0, -4, 0), percent, theme.ink, RIGHT)
        _write(painter, line.adjusted(4, 0, -taken - 12, 0), name, theme.ink)
