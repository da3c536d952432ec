"""The list of what can go into a report, with a tick and a preview for each."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from desktop.pages.pictures.pinning import caption_box
from desktop.plots.chart_view import ChartView
from desktop.services.context import Context
from desktop.services.icons import icon
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.sheet_view import SheetView
from desktop.widgets.text import ElidedLabel, button, label, named, one_line, placeholder
from engine.api.documents import Material, Pin, board_of
from engine.core.charts import Chart, Picture

NO_PINS = "To add a picture, press Pin beside it on the Explore or Model page, or add a result from Analyse."


class PartsEditor(QWidget):
    """The pins come first, then the run's usual views, then the leaderboards. Those in `material` start ticked.

    A change to a pin goes to the document at once. The ticks last only for this report.
    """

    def __init__(self, context: Context, material: Material) -> None:
        super().__init__()
        self._jobs, self._document, self._material = context.jobs, context.document, material
        self._views, self._boards = material.usual_views, material.groups
        self.list = named(QListWidget(), "What goes in")
        self.list.setWordWrap(True)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.chart, self.sheet, self.message = ChartView(context.appearance.theme), SheetView(), placeholder(NO_PINS)
        self._preview = QStackedWidget()
        for each in (self.message, self.chart, self.sheet):
            self._preview.addWidget(each)
        self.caption, self._origin = caption_box(), ElidedLabel("help")
        self.caption.textChanged.connect(self._recaption)
        self.up = button("Move up", lambda: self._move(-1), "compact")
        self.down = button("Move down", lambda: self._move(1), "compact")
        self.remove = button("Remove", self._remove, "compact")
        buttons = row(self.up, self.down, self.remove, spacing=3)
        side = boxed(column((self.list, 1), label(NO_PINS, "help", wrap=True), buttons))
        side.setFixedWidth(19 * self.fontMetrics().height())
        details = column((self._preview, 1), row(label("Caption"), None, self._origin), self.caption)
        self.setLayout(row(side, (details, 1), margin=8, spacing=10))
        self._fill()
        self.list.currentRowChanged.connect(self._show)
        ticked = self._ticks()
        self.list.setCurrentRow(ticked.index(True) if any(ticked) else -1)
        self._show()

    def chosen(self) -> Material:
        ticks = iter(self._ticks())
        return replace(
            self._material,
            pins=[pin for pin in self._document.pins if next(ticks)],
            views=[view for view in self._views if next(ticks)],
            boards=[group for group in self._boards if next(ticks)],
        )

    def stop(self) -> None:
        self._jobs.drop(self)

    def _ticks(self) -> list[bool]:
        return [self.list.item(place).checkState() == Qt.CheckState.Checked for place in range(self.list.count())]

    def _fill(self) -> None:
        material = self._material
        for pin in self._document.pins:
            wanted = pin in material.pins
            self._add(
                f"{pin.picture.title} ({'pinned' if wanted else pin.origin or 'pinned'})",
                wanted,
                isinstance(pin.picture, Chart),
            )
        for view in self._views:
            wanted = any(view.key == each.key for each in material.views)
            self._add(view.label + (" (already pinned)" if not wanted else ""), wanted, drawn=True)
        for group in self._boards:
            self._add(f"Leaderboard: {board_of(group, material.table).title}", group in material.boards, drawn=False)

    def _add(self, text: str, ticked: bool, drawn: bool) -> None:
        item = QListWidgetItem(icon("chart-line" if drawn else "table"), one_line(text), self.list)
        item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def _show(self) -> None:
        self.stop()
        place, pins, run = self.list.currentRow(), self._document.pins, self._material.run
        is_pin, further = 0 <= place < len(pins), place - len(pins)
        self.up.setEnabled(is_pin and place > 0)
        self.down.setEnabled(is_pin and place < len(pins) - 1)
        self.remove.setEnabled(is_pin)
        self.caption.setReadOnly(not is_pin)
        if place < 0:
            self._show_picture("Choose something on the left to see it." if self.list.count() else "Nothing is pinned.")
        elif is_pin:
            self._show_picture(pins[place].picture, pins[place])
        elif run is not None and further < len(self._views):
            view, show = self._views[further], self._show_picture
            show("Working it out…")
            self._jobs.start(
                self, f"Drawing {view.label}", lambda work: view.attempt(run, {}, work).picture, show, show
            )
        else:
            self._show_picture(board_of(self._boards[further - len(self._views)], self._material.table))

    def _show_picture(self, picture: Picture | str, pin: Pin | None = None) -> None:
        if isinstance(picture, str):
            self.message.setText(picture)
            self._preview.setCurrentWidget(self.message)
        elif isinstance(picture, Chart):
            self._preview.setCurrentWidget(self.chart)
            self.chart.show_chart(picture)
            if pin and pin.zoom:
                self.chart.set_view_range(pin.zoom)
        else:
            self._preview.setCurrentWidget(self.sheet)
            self.sheet.show_sheet(picture)
        self.caption.blockSignals(True)
        self.caption.setPlainText("" if isinstance(picture, str) else (pin or picture).caption)
        self.caption.blockSignals(False)
        self._origin.setText(pin.origin if pin else "")

    def _recaption(self) -> None:
        pins, place = list(self._document.pins), self.list.currentRow()
        pins[place] = replace(pins[place], caption=self.caption.toPlainText().strip())
        self._document.set_pins(pins)

    def _move(self, by: int) -> None:
        pins, place = list(self._document.pins), self.list.currentRow()
        pins.insert(place + by, pins.pop(place))
        self._document.set_pins(pins)
        self.list.insertItem(place + by, self.list.takeItem(place))
        self.list.setCurrentRow(place + by)

    def _remove(self) -> None:
        pins, place = list(self._document.pins), self.list.currentRow()
        del pins[place]
        self.list.takeItem(place)
        self._document.set_pins(pins)
        self._show()
