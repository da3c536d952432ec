"""A paint device that passes a scene on to a page, in terms that every file format gets right.

Drawn directly, a scene's pens keep their width in device pixels and its paths stay in the data's coordinates,
which gives hairlines in a large PNG, broad bands in some SVG readers, and a garbled PDF.
"""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QFontInfo,
    QImage,
    QPaintDevice,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPixmap,
    QTextItem,
    QTransform,
)

SCREEN_DPI = 96
# Readers smooth a small image or not as they please, so it is enlarged here first.
IMAGE_PIXELS_PER_PIXEL = 2
LARGEST_IMAGE = 2400
BLEED = 2
RECTANGLE_CORNERS = 5


class Paper(QPaintDevice):
    """`size` is in screen pixels; `target` is already scaled so that those fill its own page.

    Every line is made `line_factor` times as wide.
    """

    def __init__(self, target: QPainter, size: QSize, line_factor: float) -> None:
        super().__init__()
        self._size = size
        self._engine = _Forwarder(target, line_factor)

    def paintEngine(self) -> QPaintEngine:
        return self._engine

    def direct(self) -> QPainter:
        """The target, clipped as the scene now is: a short cut for thousands of marks that are already in pixels."""
        self._engine.follow()
        return self._engine.target

    def metric(self, metric: QPaintDevice.PaintDeviceMetric) -> int:
        metrics = QPaintDevice.PaintDeviceMetric
        if metric in (metrics.PdmDpiX, metrics.PdmDpiY, metrics.PdmPhysicalDpiX, metrics.PdmPhysicalDpiY):
            return SCREEN_DPI
        return {
            metrics.PdmWidth: self._size.width(),
            metrics.PdmHeight: self._size.height(),
            metrics.PdmDepth: 32,
            metrics.PdmDevicePixelRatio: 1,
            metrics.PdmDevicePixelRatioScaled: int(self.devicePixelRatioFScale()),
        }.get(metric, 0)


class _Forwarder(QPaintEngine):
    """Qt turns rectangles and ellipses into paths for us, but crashes on lines and polygons: draw those as paths."""

    def __init__(self, target: QPainter, line_factor: float) -> None:
        super().__init__(QPaintEngine.PaintEngineFeature.AllFeatures)
        self.target, self._line_factor = target, line_factor
        self._clip: QRectF | None = None

    def begin(self, _: QPaintDevice) -> bool:
        return True

    def end(self) -> bool:
        return True

    def type(self) -> QPaintEngine.Type:
        return QPaintEngine.Type.User

    def updateState(self, _: object) -> None:
        """The state is read from the painter when something is drawn."""

    def drawPath(self, path: QPainterPath) -> None:
        source = self.follow()
        path = source.combinedTransform().map(path)
        if self._clip is not None and source.brush().style() != Qt.BrushStyle.NoBrush:
            path = _trimmed(path, self._clip.adjusted(-BLEED, -BLEED, BLEED, BLEED))
        if path.isEmpty():  # in a PDF it would be a syntax error
            return
        pen = source.pen()
        if not pen.isCosmetic():
            pen.setWidthF(pen.widthF() * math.sqrt(abs(source.combinedTransform().determinant())))
        pen.setWidthF((pen.widthF() or 1) * self._line_factor)
        pen.setCosmetic(False)
        self.target.setPen(pen)
        self.target.setBrush(source.brush())
        self.target.drawPath(path)

    def drawTextItem(self, at: QPointF, item: QTextItem) -> None:  # type: ignore[override]
        source = self.follow()
        self.target.save()
        self.target.setWorldTransform(source.combinedTransform(), combine=True)
        font = source.font()
        # An alias such as “Sans Serif” means nothing to the program that opens the file.
        font.setFamily(QFontInfo(font).family())
        self.target.setFont(font)
        self.target.setPen(source.pen().color())
        self.target.drawText(at, item.text())
        self.target.restore()

    def drawImage(self, box: QRectF, image: QImage, part: QRectF, *_: object) -> None:  # type: ignore[override]
        source = self.follow()
        transform = source.combinedTransform()
        whole = transform.mapRect(box)
        seen = whole if self._clip is None else whole & self._clip
        if seen.isEmpty():
            return
        scale = min(IMAGE_PIXELS_PER_PIXEL, LARGEST_IMAGE / max(seen.width(), seen.height()))
        width, height = math.ceil(seen.width() * scale), math.ceil(seen.height() * scale)
        enlarged = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
        enlarged.fill(Qt.GlobalColor.transparent)
        with QPainter(enlarged) as painter:
            smooth = QPainter.RenderHint.SmoothPixmapTransform
            painter.setRenderHint(smooth, source.testRenderHint(smooth))
            to_image = QTransform.fromScale(width / seen.width(), height / seen.height())
            painter.setWorldTransform(transform * to_image.translate(-seen.left(), -seen.top()))
            painter.drawImage(box, image, part)
        self.target.drawImage(seen, enlarged)

    def drawPixmap(self, box: QRectF, pixmap: QPixmap, part: QRectF) -> None:  # type: ignore[override]
        self.drawImage(box, pixmap.toImage(), part)

    def follow(self) -> QPainter:
        """Give the target the scene painter's clip and opacity, and return that painter."""
        source = self.painter()
        clip = source.combinedTransform().mapRect(source.clipBoundingRect()) if source.hasClipping() else None
        if clip != self._clip:
            self._clip = clip
            if clip is None:
                self.target.setClipping(False)
            else:
                self.target.setClipRect(clip)
        self.target.setOpacity(source.opacity())
        return source


def _trimmed(shape: QPainterPath, limit: QRectF) -> QPainterPath:
    """A bar can reach metres off the page, where it would get in the way of anyone who edits the drawing."""
    box = shape.boundingRect()
    if shape.elementCount() > RECTANGLE_CORNERS or box.isEmpty() or limit.contains(box):
        return shape
    frame = QPainterPath()
    frame.addRect(limit)
    trimmed = shape.intersected(frame)
    trimmed.closeSubpath()  # or its outline would lack a side
    return trimmed
