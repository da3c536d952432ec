"""What stands for a picture in the list: a miniature of it or, until it has been worked out, an icon."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap

from desktop.services.icons import icon
from desktop.services.theme import Theme
from engine.api.pictures import Thumbnail

SIZE = QSize(66, 40)
INSET, ICON_PIXELS = 4, 24
USUAL_ICON = "chart-line"
_KEYS_BY_ICON = {
    "table": "scores classes worst attempts all_runs profiles",
    "grid": "confusion threshold against",
    "chart-scatter-plot": "predicted residuals clusters row_map discriminants margin",
    "chart-gantt": "importance forest_importance coefficients first_question comparison silhouette chances",
    "chart-waterfall": "reasons",
    "map-outline": "regions surface rival_regions class_ellipses",
    "chart-bell-curve": "class_profiles",
    "chart-bell-curve-cumulative": "roc roc_overlay dependence learning_curve",
    "stairs-down": "risk_groups row_survival survival_by curve",
    "file-tree-outline": "tree dendrogram",
    "format-list-text": "rules",
    "image-multiple-outline": "filters misjudged",
    "gesture-swipe-horizontal": "live",
    "cog-outline": "method",
}
ICONS = {key: name for name, keys in _KEYS_BY_ICON.items() for key in keys.split()}


def thumbnail_icon(key: str, marks: Thumbnail, theme: Theme, sharpness: float) -> QIcon:
    pixmap = QPixmap(SIZE * sharpness)
    pixmap.setDevicePixelRatio(sharpness)
    pixmap.fill(Qt.GlobalColor.transparent)
    whole = QRectF(0, 0, SIZE.width(), SIZE.height())
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(theme.line))
        painter.setBrush(QColor(theme.paper))
        painter.drawRoundedRect(whole.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        if marks:
            _paint(painter, marks, whole.adjusted(INSET, INSET, -INSET, -INSET), theme)
        else:
            place = QRectF(0, 0, ICON_PIXELS, ICON_PIXELS)
            place.moveCenter(whole.center())
            painter.setOpacity(0.55)
            painter.drawPixmap(
                place.topLeft(), icon(ICONS.get(key, USUAL_ICON)).pixmap(place.size().toSize(), sharpness)
            )
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt tints it
    return made


def _paint(painter: QPainter, marks: Thumbnail, area: QRectF, theme: Theme) -> None:
    for mark in marks:
        colour = theme.colour(mark.colour)
        colour.setAlphaF(mark.strength)
        places = zip(mark.x.tolist(), mark.y.tolist(), strict=True)
        points = [
            None if math.isnan(x + y) else area.bottomLeft() + QPointF(x * area.width(), -y * area.height())
            for x, y in places
        ]
        drawn = [point for point in points if point is not None]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, mark.kind != "box")  # or seams show between cells
        painter.setPen(QPen(colour, 2.2 if mark.kind == "dots" else 1.3, c=Qt.PenCapStyle.RoundCap))
        if mark.kind == "dots":
            painter.drawPoints(drawn)
        elif mark.kind == "line":
            path = QPainterPath()
            for before, point in zip([None, *points], points, strict=False):
                if point is not None:
                    (path.moveTo if before is None else path.lineTo)(point)
            painter.strokePath(path, painter.pen())
        elif len(drawn) == 2:
            painter.fillRect(QRectF(drawn[0], drawn[1]).normalized(), colour)
