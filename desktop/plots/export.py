"""One chart or several as PNG, TIFF, SVG or PDF, or on the clipboard, laid out afresh at the size asked for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, cast

import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QTransform,
)
from PySide6.QtSvg import QSvgGenerator

from desktop.plots.figure import Figure
from desktop.plots.finish import Finish
from desktop.plots.lettering import Face, Words, one_line
from desktop.plots.page import SCREEN_DPI, Paper
from desktop.plots.rulers import ViewRange
from desktop.services.theme import LIGHT
from engine.core.charts import Branches, Chart
from engine.core.errors import InputError
from engine.core.work import Work

Format = Literal["png", "tiff", "svg", "pdf", "csv"]

MM_PER_INCH, POINTS_PER_INCH = 25.4, 72
FOOTNOTE_PIXELS, FOOTNOTE_MARGIN = 11, 12
# Fine enough that a page in whole dots is the size asked for: 10 to the millimetre.
VECTOR_DPI = 254
# Qt's quality for PNG is how little it compresses; its default takes seconds over a poster.
PNG_QUALITY = 70
# Qt's number for it. It loses nothing, and is what journals ask for.
LZW = 1
OF_PIXELS = ("png", "tiff")
HEADING_PIXELS = 16
# In screen pixels: what each chart of a mosaic is given on the clipboard, on a page up to this many times the usual.
ROOMY_TILE, LARGEST_COPY = QSize(400, 280), 2.5
# Grey letters and axes would be printed as a screen of dots.
PRINT = replace(LIGHT, ink="#000000", faint_ink="#000000")
USUAL_FINISH = Finish()


@dataclass(frozen=True)
class Mosaic:
    """Charts on one page. Each has its rectangle, in shares of the page below the title."""

    title: str
    tiles: tuple[tuple[Chart, QRectF], ...]


def charts_in(picture: Chart | Mosaic) -> list[Chart]:
    return [chart for chart, _ in picture.tiles] if isinstance(picture, Mosaic) else [picture]


def room_in(picture: Chart | Mosaic, page: QSize, wanted: QSize) -> float:
    """How many times the `wanted` size fits into the smallest of the picture's charts."""
    tiles = [tile for _, tile in picture.tiles] if isinstance(picture, Mosaic) else []
    return min(
        min(tile.width() * page.width() / wanted.width(), tile.height() * page.height() / wanted.height())
        for tile in tiles or [QRectF(0, 0, 1, 1)]
    )


@dataclass(frozen=True)
class ExportChoice:
    """`format` is also the file's extension. `dpi` matters only to PNG and TIFF."""

    format: Format = "png"
    width_mm: float = 160
    height_mm: float = 100
    dpi: int = 300
    finish: Finish = USUAL_FINISH

    def dots(self, dpi: float) -> QSize:
        return QSize(round(self.width_mm / MM_PER_INCH * dpi), round(self.height_mm / MM_PER_INCH * dpi))

    @property
    def layout_size(self) -> QSize:
        """In screen pixels: the size at which the chart's letters come out as large as asked for."""
        return self.dots(POINTS_PER_INCH / self.finish.points_per_pixel)


def render_chart(chart: Chart | Mosaic, choice: ExportChoice, view_range: ViewRange | None = None) -> bytes:
    """The file's contents. Call it on the GUI thread. Numbers are saved by `engine.files.chart_numbers` instead."""
    if choice.format in OF_PIXELS:
        return encoded(image_of_chart(chart, choice, view_range), choice.format)
    paint = _painting(chart, choice, view_range)
    if choice.format == "svg":
        return svg_of(chart.title, choice, paint)
    if choice.format != "pdf":
        raise ValueError(f"{choice.format} is not a picture format")
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    _fill(_pdf(buffer, choice, one_line(chart.title)), choice, paint)
    return bytes(buffer.data().data())


def encoded(image: QImage, format: Format) -> bytes:
    """As PNG or TIFF. Any thread may call it."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QImageWriter(buffer, format.encode())
    if format == "png":
        writer.setQuality(PNG_QUALITY)
    else:
        writer.setCompression(LZW)
    if not writer.write(image):
        raise InputError(f"This copy of Fitscope could not make a {format.upper()} file; choose another format.")
    return bytes(buffer.data().data())


def svg_of(title: str, choice: ExportChoice, paint: Callable[[QPainter], None]) -> bytes:
    """What `paint` draws in screen pixels. Any thread may call it."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    _fill(_svg(buffer, choice, one_line(title)), choice, paint)
    # A control character in a label would make the whole file unreadable as XML.
    contents = re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" ", bytes(buffer.data().data()))
    # Only Qt knows a foundry in brackets. Where our font is missing, readers would choose one with serifs.
    return re.sub(rb'(font-family="[^"]+?)( \[[^"]*\])?"', rb'\1, sans-serif"', contents)


def copy_chart(chart: Chart | Mosaic, view_range: ViewRange | None = None) -> None:
    usual = ExportChoice()
    share = min(max(room_in(chart, usual.layout_size, ROOMY_TILE), 1 / LARGEST_COPY), 1)
    choice = replace(usual, width_mm=usual.width_mm / share, height_mm=usual.height_mm / share)
    QGuiApplication.clipboard().setImage(image_of_chart(chart, choice, view_range))


def image_of_chart(chart: Chart | Mosaic, choice: ExportChoice, view_range: ViewRange | None = None) -> QImage:
    image = QImage(choice.dots(choice.dpi), QImage.Format.Format_RGB32)
    _fill(image, choice, _painting(chart, choice, view_range))
    if choice.finish.greyscale or all(each.greyscale for each in charts_in(chart)):
        image = image.convertToFormat(QImage.Format.Format_Grayscale8)
    dots_per_metre = round(choice.dpi / MM_PER_INCH * 1_000)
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
    millimetres = QSizeF(choice.width_mm, choice.height_mm)
    pdf.setPageSize(QPageSize(millimetres, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    pdf.setResolution(VECTOR_DPI)
    pdf.setTitle(title)
    pdf.setCreator("Fitscope")
    return pdf


def _painting(chart: Chart | Mosaic, choice: ExportChoice, view_range: ViewRange | None) -> Callable[[QPainter], None]:
    if isinstance(chart, Mosaic):
        return lambda target: _paint_mosaic(target, chart, choice.layout_size, choice.finish)
    return lambda target: paint_chart(target, chart, choice.layout_size, view_range, choice.finish)


def _fill(device: QPaintDevice, choice: ExportChoice, paint: Callable[[QPainter], None]) -> None:
    with QPainter(device) as target:
        target.fillRect(QRectF(0, 0, device.width(), device.height()), QColor(PRINT.paper))
        scale = min(device.width() / choice.layout_size.width(), device.height() / choice.layout_size.height())
        target.scale(scale, scale)
        paint(target)


def _paint_mosaic(target: QPainter, mosaic: Mosaic, size: QSize, finish: Finish) -> None:
    """A finish without a title still leaves each chart its own, as nothing else tells them apart."""
    face = Face(HEADING_PIXELS, bold=True, family=finish.font)
    title = face.wrapped(mosaic.title if finish.title else "", size.width() - 2 * FOOTNOTE_MARGIN)
    paper = Paper(target, size, finish.line_factor)
    with QPainter(paper) as painter:
        for place, line in enumerate(title):
            Words(line, QPointF(FOOTNOTE_MARGIN, (place + 0.8) * face.height), face).paint(painter, PRINT.ink)
    top = (len(title) + 0.4 * bool(title)) * face.height
    page = QTransform.fromTranslate(0, top).scale(size.width(), size.height() - top)
    for chart, tile in mosaic.tiles:
        box = page.mapRect(tile)
        target.save()
        target.translate(box.topLeft())
        paint_chart(target, chart, box.size().toSize(), None, replace(finish, title=True))
        target.restore()


def paint_chart(
    target: QPainter, chart: Chart, size: QSize, view_range: ViewRange | None, finish: Finish = USUAL_FINISH
) -> None:
    """`size` is in screen pixels, which `target` is scaled to fill its page with."""
    face, chart = Face(FOOTNOTE_PIXELS, family=finish.font), chart if finish.title else replace(chart, title="")
    chart = replace(chart, greyscale=True) if finish.greyscale else chart
    remarks = chart.footnote + (" Selected rows are highlighted." if chart.selection is not None else "")
    footnote = face.wrapped(remarks if finish.footnote else "", size.width() - 2 * FOOTNOTE_MARGIN, most_lines=4)
    whole = QRectF(0, 0, size.width(), size.height() - (len(footnote) + 0.5 * bool(footnote)) * face.height)
    canvas = pg.GraphicsView(background=None)
    try:
        figure = Figure(canvas, PRINT, finish)
        figure.setGeometry(whole)
        # A tree is cut down by folding it; the page is another shape, and its edge would cut through boxes.
        figure.draw(chart, PRINT, None if any(isinstance(layer, Branches) for layer in chart.layers) else view_range)
        canvas.scene().prepareForPaint()
        target.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering)
        page = Paper(target, size, finish.line_factor)
        with QPainter(page) as painter:
            canvas.scene().render(painter, whole, whole)
            painter.setFont(face.font)
            painter.setPen(QColor(PRINT.ink))
            for place, line in enumerate(footnote):
                painter.drawText(QPointF(FOOTNOTE_MARGIN, whole.bottom() + (place + 0.8) * face.height), line)
        figure.clear()
    finally:
        shiboken6.delete(canvas)


class Recording:
    """It stands in for the painter. Qt's own QPicture would replay in one call that can be neither stopped nor shared
    with the window, and rescales text by the screen's resolution.
    """

    def __init__(self, chart: Chart, size: QSize, view_range: ViewRange | None) -> None:
        self.size = size
        self._calls: list[tuple[str, tuple[Any, ...], dict[str, Any]]] = []
        paint_chart(cast(QPainter, self), chart, size, view_range)

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *arguments, **named: self._calls.append((name, arguments, named))

    def play(self, painter: QPainter, work: Work) -> None:
        painter.save()
        for name, arguments, named in self._calls:
            work.check()
            getattr(painter, name)(*arguments, **named)
        painter.restore()


def recorded_png(recording: Recording, choice: ExportChoice, work: Work) -> bytes:
    image = QImage(choice.dots(choice.dpi), QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        painter.scale(choice.dpi / SCREEN_DPI, choice.dpi / SCREEN_DPI)
        recording.play(painter, work)
    dots_per_metre = round(choice.dpi / MM_PER_INCH * 1_000)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return encoded(image, "png")
