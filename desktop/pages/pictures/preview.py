"""A small picture of the page that a dialog's choices would give."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel

from desktop.plots.export import MM_PER_INCH, ExportChoice, Mosaic, image_of_chart
from desktop.plots.rulers import ViewRange
from engine.core.charts import Chart

PAUSE_MS = 200


class PagePreview(QLabel):
    """Start `pause` at each change; `page` is asked for once the changes stop."""

    def __init__(self, size: QSize, page: Callable[[], tuple[Chart | Mosaic, ExportChoice, ViewRange | None]]) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignCenter)
        self._page = page
        self.setAccessibleName("Preview")
        self.setFixedSize(size)
        self.pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self.pause.timeout.connect(self._draw)

    def _draw(self) -> None:
        (chart, choice, view_range), ratio = self._page(), self.devicePixelRatioF()
        dpi = min(self.width() / choice.width_mm, self.height() / choice.height_mm) * MM_PER_INCH * ratio
        image = image_of_chart(chart, replace(choice, dpi=int(dpi)), view_range)
        image.setDevicePixelRatio(ratio)
        self.setPixmap(QPixmap.fromImage(image))
