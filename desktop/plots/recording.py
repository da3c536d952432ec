"""A chart's strokes, noted on the GUI thread, which alone may lay it out, and painted on any other."""

from collections.abc import Callable
from typing import Any, cast

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter

from desktop.plots.export import paint_chart
from desktop.plots.rulers import ViewRange
from engine.core.charts import Chart
from engine.core.work import Work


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
