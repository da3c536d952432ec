"""The picture that a running job sketches of itself."""

from PySide6.QtCore import QTimer, Signal

from desktop.plots.chart_view import ChartView
from desktop.services.context import Context
from engine.core.work import Sketch

REDRAW_MS = 300


class LiveChart(ChartView):
    """`began` is emitted when the job on `channel` first has something to show."""

    began = Signal()

    def __init__(self, context: Context, channel: object) -> None:
        super().__init__(context.appearance.theme)
        self._jobs, self._channel = context.jobs, channel
        self._drawn: Sketch | None = None
        self._timer = QTimer(self, interval=REDRAW_MS)
        self._timer.timeout.connect(self._redraw)
        context.appearance.changed.connect(self.set_theme)
        context.jobs.changed.connect(self._follow)

    def _follow(self) -> None:
        if not self._jobs.running(self._channel):
            self._timer.stop()
            self._drawn = None
        elif not self._timer.isActive():
            self._timer.start()

    def _redraw(self) -> None:
        sketch = self._jobs.sketch(self._channel)
        if sketch is not None and sketch is not self._drawn:
            first, self._drawn = self._drawn is None, sketch
            if first or self.isVisible():
                self.show_chart(sketch())
            if first:
                self.began.emit()
