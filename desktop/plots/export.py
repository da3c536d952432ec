"""A chart as PNG, SVG or PDF, or on the clipboard, laid out afresh at the size asked for."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QColor, QGuiApplication, QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from desktop.plots.figure import Figure
from desktop.plots.lettering import Face, one_line
from desktop.plots.page import SCREEN_DPI, Page
from desktop.plots.rulers import ViewRange
from desktop.theme import LIGHT, Theme
from engine.charts import Branches, Chart

Format = Literal["png", "svg", "pdf", "csv"]

CM_PER_INCH = 2.54
# Fine enough that a page in whole dots is the size asked for: 100 to the centimetre.
FOOTNOTE_PIXELS, FOOTNOTE_MARGIN = 10, 12
VECTOR_DPI = 254
# Qt's quality for PNG is how little it compresses; its default takes seconds over a poster.
PNG_QUALITY = 70


@dataclass(frozen=True)
class ExportChoice:
    """`format` is also the file's extension. `dpi` matters only to PNG."""

    format: Format = "png"
    width_cm: float = 16.0
    height_cm: float = 10.0
    dpi: int = 300

    def dots(self, dpi: float) -> QSize:
        return QSize(round(self.width_cm / CM_PER_INCH * dpi), round(self.height_cm / CM_PER_INCH * dpi))


def render_chart(
    chart: Chart, choice: ExportChoice, view_range: ViewRange | None = None, theme: Theme = LIGHT
) -> bytes:
    """The file's contents. Call it on the GUI thread. Numbers are saved by `engine.files.chart_numbers` instead."""
    if choice.format == "svg":
        size = choice.dots(SCREEN_DPI)
        return svg_of(chart.title, choice, lambda target: paint_chart(target, chart, size, view_range, theme), theme)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if choice.format == "png":
        writer = QImageWriter(buffer, b"png")
        writer.setQuality(PNG_QUALITY)
        writer.write(_image(chart, choice, view_range, theme))
    elif choice.format == "pdf":
        _draw(_pdf(buffer, choice, one_line(chart.title)), chart, choice, view_range, theme)
    else:
        raise ValueError(f"{choice.format} is not a picture format")
    return bytes(buffer.data().data())


def svg_of(title: str, choice: ExportChoice, paint: Callable[[QPainter], None], theme: Theme = LIGHT) -> bytes:
    """What `paint` draws in screen pixels. Any thread may call it."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    with _painter(_svg(buffer, choice, one_line(title)), choice.dots(SCREEN_DPI), theme) as target:
        paint(target)
    # A control character in a label would make the whole file unreadable as XML.
    contents = re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" ", bytes(buffer.data().data()))
    # Where our font is missing, readers would otherwise choose one with serifs.
    return re.sub(rb'(font-family="[^"]+)"', rb'\1, sans-serif"', contents)


def copy_chart(chart: Chart, view_range: ViewRange | None = None) -> None:
    QGuiApplication.clipboard().setImage(_image(chart, ExportChoice(), view_range, LIGHT))


def _image(chart: Chart, choice: ExportChoice, view_range: ViewRange | None, theme: Theme) -> QImage:
    image = QImage(choice.dots(choice.dpi), QImage.Format.Format_RGB32)
    image.fill(QColor(theme.paper))
    _draw(image, chart, choice, view_range, theme)
    dots_per_metre = round(choice.dpi / CM_PER_INCH * 100)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return image


def _svg(buffer: QBuffer, choice: ExportChoice, title: str) -> QPaintDevice:
    # The default, SVG Tiny, cannot clip.
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    svg.setOutputDevice(buffer)
    svg.setResolution(VECTOR_DPI)
    svg.setSize(choice.dots(VECTOR_DPI))
    svg.setViewBox(QRectF(0, 0, svg.width(), svg.height()))
    svg.setTitle(title)
    svg.setDescription("")
    return svg


def _pdf(buffer: QBuffer, choice: ExportChoice, title: str) -> QPaintDevice:
    pdf = QPdfWriter(buffer)
    millimetres = QSizeF(choice.width_cm, choice.height_cm) * 10
    pdf.setPageSize(QPageSize(millimetres, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setResolution(VECTOR_DPI)
    pdf.setTitle(title)
    pdf.setCreator("Fitscope")
    return pdf


def _draw(device: QPaintDevice, chart: Chart, choice: ExportChoice, view_range: ViewRange | None, theme: Theme) -> None:
    size = choice.dots(SCREEN_DPI)
    with _painter(device, size, theme) as target:
        paint_chart(target, chart, size, view_range, theme)


@contextmanager
def _painter(device: QPaintDevice, size: QSize, theme: Theme) -> Iterator[QPainter]:
    """On blank paper, and scaled so that `size` screen pixels fill it."""
    with QPainter(device) as target:
        target.fillRect(QRectF(0, 0, device.width(), device.height()), QColor(theme.paper))
        scale = min(device.width() / size.width(), device.height() / size.height())
        target.scale(scale, scale)
        yield target


def paint_chart(target: QPainter, chart: Chart, size: QSize, view_range: ViewRange | None, theme: Theme) -> None:
    face = Face(FOOTNOTE_PIXELS)
    highlighted = "" if chart.selection is None else " Selected rows are highlighted."
    footnote = face.wrapped(f"{chart.footnote}{highlighted}".strip(), size.width() - 2 * FOOTNOTE_MARGIN, most_lines=4)
    whole = QRectF(0, 0, size.width(), size.height() - (len(footnote) + 0.5 * bool(footnote)) * face.height)
    canvas = pg.GraphicsView(background=None)
    try:
        figure = Figure(canvas, theme, for_export=True)
        figure.setGeometry(whole)
        # A tree is cut down by folding it; the page is another shape, and its edge would cut through boxes.
        figure.draw(chart, theme, None if any(isinstance(layer, Branches) for layer in chart.layers) else view_range)
        canvas.scene().prepareForPaint()
        target.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        page = Page(target, size)
        with QPainter(page) as painter:
            canvas.scene().render(painter, whole, whole)
            painter.setFont(face.font)
            painter.setPen(QColor(theme.faint_ink))
            for place, line in enumerate(footnote):
                painter.drawText(QPointF(FOOTNOTE_MARGIN, whole.bottom() + (place + 0.8) * face.height), line)
        figure.clear()
    finally:
        shiboken6.delete(canvas)
