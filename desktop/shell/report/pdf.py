"""A report on pages, with its charts as vector drawings. It is safe on a worker.

QTextDocument would lay the pages out in one call that holds the interpreter lock, which stalls the window for long
tables. It also needs timers that our workers lack, and cannot keep a heading or a chart with what follows it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPageSize, QPainter, QPdfWriter, QTextLayout

from desktop.plots.export import VECTOR_DPI, Recording
from desktop.plots.page import SCREEN_DPI
from desktop.services.theme import LIGHT
from desktop.shell.report.typesetting import CELL_PADDING, TextStyle, bands, set_text
from desktop.widgets.text import one_line
from engine.api.documents import Block, Items, Plot, Report, ReportTable, Text
from engine.core.work import Work

MARGIN, INDENT, GAP = 72, 24, 10
# A row or a paragraph up to this tall is never split between pages.
TALLEST_UNSPLIT = 300
BODY = TextStyle(12, LIGHT.ink)
CELL = TextStyle(10, LIGHT.ink)
BOLD_CELL = replace(CELL, bold=True)
SUBHEADING = TextStyle(12, LIGHT.ink, bold=True, before=6, after=4)
STYLES = {
    "title": TextStyle(23, LIGHT.ink, bold=True, after=2),
    "heading": TextStyle(16, LIGHT.accent, bold=True, before=14),
    "subheading": SUBHEADING,
    "table_title": SUBHEADING,
    "body": BODY,
    "strong": replace(BODY, bold=True),
    "faint": TextStyle(10, LIGHT.faint_ink, after=GAP),
    "warning": BODY,
}


@dataclass(frozen=True)
class PrintedCell:
    text: QTextLayout
    left: float
    width: float
    on_right: bool = False


@dataclass(frozen=True)
class Row:
    """Cells side by side; a paragraph is a row of one. One that `leads` stays on the page of the next."""

    cells: Sequence[PrintedCell]
    style: TextStyle
    padding: float = 0
    paper: str = ""
    ruled: bool = False
    leads: bool = False
    headings: "Row | None" = None

    @property
    def lines(self) -> int:
        return max(cell.text.lineCount() for cell in self.cells)

    @property
    def height(self) -> float:
        return self.style.before + self.lines * self.style.line_height + 2 * self.padding + self.style.after


def pdf_of(report: Report, recordings: Mapping[Plot, Recording], work: Work) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    american = QLocale.system().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    pdf.setPageSize(QPageSize.PageSizeId.Letter if american else QPageSize.PageSizeId.A4)
    pdf.setPageMargins(QMarginsF())
    pdf.setResolution(VECTOR_DPI)
    pdf.setTitle(one_line(report.title))
    pdf.setCreator("Fitscope")
    with QPainter(pdf) as painter:
        pages = _Pages(pdf, painter, one_line(report.title))
        parts: list[Row | Recording] = []
        for block in report.blocks:
            work.check()
            parts += [recordings[block]] if isinstance(block, Plot) else []
            parts += _rows(block, pages.width)
        for place, part in enumerate(parts):
            work.report(place / len(parts))
            pages.make_room(_needed(parts, place), part.headings if isinstance(part, Row) else None)
            if isinstance(part, Row):
                pages.write(part)
            else:
                pages.draw(part, work)
    return bytes(buffer.data().data())


def _needed(parts: Sequence[Row | Recording], place: int) -> float:
    """The height of this part and of those that must share its page."""
    part = parts[place]
    height = min(part.height, TALLEST_UNSPLIT) if isinstance(part, Row) else part.size.height()
    leads = place + 1 < len(parts) and (not isinstance(part, Row) or part.leads)
    return height + _needed(parts, place + 1) if leads else height


def _rows(block: Block, width: float) -> list[Row]:
    def cell(text: str, style: TextStyle, left: float, room: float, on_right: bool = False) -> PrintedCell:
        return PrintedCell(set_text(text, style, room), left, room, on_right)

    if isinstance(block, Text):
        style = STYLES[block.look]
        if block.look == "warning":
            return [Row([cell(block.words, style, GAP, width - 2 * GAP)], style, CELL_PADDING, LIGHT.warning_paper)]
        leads = block.look in ("heading", "subheading", "table_title")
        return [Row([cell(block.words, style, 0, width)], style, leads=leads)]
    if isinstance(block, Items):
        marks = [f"{place}." if block.numbered else "•" for place in range(1, len(block.lines) + 1)]
        indent = max(INDENT, 9 * len(marks[-1]) + 6) if marks else 0
        return [
            Row(
                [cell(mark, BODY, 0, indent - 6, True), cell(line, BODY, indent, width - indent)],
                replace(BODY, after=3),
            )
            for mark, line in zip(marks, block.lines, strict=True)
        ]
    rows: list[Row] = []
    if isinstance(block, ReportTable):
        for widths in bands(block, BOLD_CELL, width):
            rows += _table(block, widths)
    if block.caption:
        rows[-1:] = [replace(row, leads=True, style=replace(row.style, after=4)) for row in rows[-1:]]
        rows += _rows(Text(block.caption, "faint"), width)
    return rows


def _table(grid: ReportTable, widths: Mapping[int, float]) -> list[Row]:
    def row(texts: Sequence[str], style: TextStyle) -> Row:
        cells, left = [], 0.0
        for place, width in widths.items():
            room = width - 2 * CELL_PADDING
            cells.append(
                PrintedCell(set_text(texts[place], style, room), left + CELL_PADDING, room, grid.figures[place])
            )
            left += width
        return Row(cells, replace(style, after=0), padding=2.5, ruled=True)

    headings = replace(row(grid.headings, BOLD_CELL), paper=LIGHT.window, leads=True)
    repeated = headings if headings.height < TALLEST_UNSPLIT else None
    rows = [headings]
    for place, texts in enumerate(grid.rows):
        # Neither the first row nor the last is left alone on a page.
        leads = place < len(grid.rows) - 1 and place in (0, len(grid.rows) - 2)
        rows.append(replace(row(texts, BOLD_CELL if place == grid.marked else CELL), headings=repeated, leads=leads))
    rows[-1] = replace(rows[-1], style=replace(rows[-1].style, after=GAP), leads=False)
    return rows


class _Pages:
    def __init__(self, pdf: QPdfWriter, painter: QPainter, title: str) -> None:
        self._pdf, self._painter, self._title = pdf, painter, title
        scale = VECTOR_DPI / SCREEN_DPI
        self.width, self._height = pdf.width() / scale - 2 * MARGIN, pdf.height() / scale - 2 * MARGIN
        painter.scale(scale, scale)
        painter.translate(MARGIN, MARGIN)
        self._top, self._number = 0.0, 1
        self._foot()

    def make_room(self, height: float, headings: Row | None = None) -> None:
        """What no page could hold starts where it is."""
        if self._top + height > self._height >= height:
            self._turn()
            if headings:
                self.write(headings)

    def write(self, row: Row) -> None:
        painter, style = self._painter, row.style
        self._top += style.before if self._top else 0
        self._fill(row.padding, row.paper)
        for number in range(row.lines):
            self.make_room(style.line_height)
            top = self._top
            self._fill(style.line_height, row.paper)
            painter.setPen(QColor(style.colour))
            for cell in row.cells:
                if number < cell.text.lineCount():
                    line = cell.text.lineAt(number)
                    left = cell.left + (cell.width - line.naturalTextWidth()) * cell.on_right
                    line.draw(painter, QPointF(left, top + (style.line_height - line.height()) / 2))
        self._fill(row.padding, row.paper)
        if row.ruled:
            painter.fillRect(QRectF(0, self._top - 0.6, self.width, 0.6), QColor(LIGHT.line))
        self._top += style.after

    def draw(self, recording: Recording, work: Work) -> None:
        self.make_room(recording.size.height())
        self._painter.save()
        self._painter.translate((self.width - recording.size.width()) / 2, self._top)
        recording.play(self._painter, work)
        self._painter.restore()
        self._top += recording.size.height()

    def _fill(self, height: float, paper: str) -> None:
        if paper:  # strips overlap a little, or readers show seams between them
            self._painter.fillRect(QRectF(0, self._top - 0.5, self.width, height + 0.5), QColor(paper))
        self._top += height

    def _turn(self) -> None:
        self._pdf.newPage()
        self._top, self._number = 0.0, self._number + 1
        self._foot()

    def _foot(self) -> None:
        style, line = STYLES["faint"], QRectF(0, self._height + MARGIN / 3, self.width, MARGIN / 3)
        title = QFontMetricsF(style.font).elidedText(self._title, Qt.TextElideMode.ElideRight, self.width - MARGIN)
        self._painter.setFont(style.font)
        self._painter.setPen(QColor(style.colour))
        self._painter.drawText(line, Qt.AlignmentFlag.AlignLeft, title)
        self._painter.drawText(line, Qt.AlignmentFlag.AlignRight, f"Page {self._number}")
