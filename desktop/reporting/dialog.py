"""The Report window: the pins, the methods paragraph, and saving."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QListWidget, QPlainTextEdit, QPushButton, QStackedWidget, QTabWidget, QWidget

from desktop import file_dialogs, operations
from desktop.context import Context
from desktop.plots.chart_view import ChartView
from desktop.reporting.pinning import caption_box
from desktop.reporting.writing import ReportWriter, material_of
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.sheet_view import SheetView
from desktop.widgets.text import Line, button, label, named, one_line, placeholder, tooltip
from engine.charts import Chart
from engine.report.contents import Material

FIRST_SIZE = QSize(980, 640)
NO_PINS = "Nothing is pinned{}.\n\nTo choose the pictures, press Pin… beside any of them on the Explore or Model page."
NO_METHODS = "Train a model, and a paragraph on how it was made and tested will appear here."


class ReportButton(QPushButton):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._writer = context, ReportWriter(self)
        self.setToolTip(tooltip("Shows the pinned pictures, and saves a report as PDF or HTML (Ctrl+R)."))
        self.clicked.connect(self._open)
        context.document.pins_changed.connect(self._refresh)
        context.document.table_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document = self._context.document
        self.setText(f"Report ({len(document.pins)} pinned)…" if document.pins else "Report…")
        self.setEnabled(document.table is not None)

    def _open(self) -> None:
        if material := material_of(self._context.document):
            dialog = ReportDialog(self._context, material, self._writer, self.window())
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()


class PinEditor(QStackedWidget):
    """Every change goes to the document at once."""

    def __init__(self, context: Context, empty: str) -> None:
        super().__init__()
        self._document = context.document
        self.list = named(QListWidget(), "Pinned pictures")
        self.list.setWordWrap(True)
        self.list.currentRowChanged.connect(self._show)
        self.chart, self.sheet, self._preview = ChartView(context.appearance.theme), SheetView(), QStackedWidget()
        self._preview.addWidget(self.chart)
        self._preview.addWidget(self.sheet)
        self.caption, self._origin = caption_box(), Line("help")
        self.caption.textChanged.connect(self._recaption)
        self.up = button("Move up", lambda: self._move(-1), "compact")
        self.down = button("Move down", lambda: self._move(1), "compact")
        self.remove = button("Remove", self._remove, "compact")
        side = boxed(column((self.list, 1), row(self.up, self.down, self.remove, spacing=3)))
        side.setFixedWidth(17 * self.fontMetrics().height())
        details = column((self._preview, 1), row(label("Caption"), None, self._origin), self.caption)
        self.addWidget(placeholder(empty))
        self.addWidget(boxed(row(side, (details, 1), margin=8, spacing=10)))
        self._refill(0)

    def _refill(self, place: int) -> None:
        pins = self._document.pins
        self.list.clear()
        self.list.addItems([f"{number}. {one_line(pin.picture.title)}" for number, pin in enumerate(pins, 1)])
        self.list.setCurrentRow(min(place, len(pins) - 1))
        self.setCurrentIndex(bool(pins))

    def _show(self, place: int) -> None:
        if not 0 <= place < len(self._document.pins):
            return
        pin = self._document.pins[place]
        self._preview.setCurrentWidget(self.chart if isinstance(pin.picture, Chart) else self.sheet)
        if isinstance(pin.picture, Chart):
            self.chart.show_chart(pin.picture)
            if pin.zoom:
                self.chart.set_view_range(pin.zoom)
        else:
            self.sheet.show_sheet(pin.picture)
        self.caption.blockSignals(True)
        self.caption.setPlainText(pin.caption)
        self.caption.blockSignals(False)
        self._origin.setText(pin.origin)
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < self.list.count() - 1)

    def _recaption(self) -> None:
        pins, place = list(self._document.pins), self.list.currentRow()
        pins[place] = replace(pins[place], caption=self.caption.toPlainText().strip())
        self._document.set_pins(pins)

    def _move(self, by: int) -> None:
        pins, place = list(self._document.pins), self.list.currentRow()
        pins.insert(place + by, pins.pop(place))
        self._document.set_pins(pins)
        self._refill(place + by)

    def _remove(self) -> None:
        pins, place = list(self._document.pins), self.list.currentRow()
        del pins[place]
        self._document.set_pins(pins)
        self._refill(place)


class ReportDialog(QDialog):
    manual = "reports.md"

    def __init__(self, context: Context, material: Material, writer: ReportWriter, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report")
        self._context, self._material, self._writer = context, material, writer
        run = material.run
        self.pins = PinEditor(context, NO_PINS.format(", so the report will show the model's main picture" * bool(run)))
        self.methods = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Methods paragraph")
        self.methods.setPlainText(material.methods or NO_METHODS)
        self.copy = button("Copy the paragraph", lambda: QGuiApplication.clipboard().setText(material.methods))
        self.copy.setEnabled(run is not None)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.pins, "Pictures")
        self.tabs.addTab(boxed(column((self.methods, 1), row(self.copy, None), margin=8)), "Methods paragraph")
        self.save_pdf = button("Save as PDF…", partial(self._ask_where, "pdf"), "primary", "For printing and sending.")
        self.save_html = button("Save as HTML…", partial(self._ask_where, "html"), help="One file for a web browser.")
        title, about = Line("heading"), Line("faint")
        title.setText(material.title)
        about.setText(
            f"About model {context.document.run_name(run)}. For another, choose it on the Model page."
            if run
            else "No model is chosen, so the report holds the data, its cleaning steps and the pinned pictures."
        )
        buttons = row(None, button("Close", self.reject), self.save_html, self.save_pdf)
        self.setLayout(column(title, about, (self.tabs, 1), buttons, margin=12))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(each.parent() is self)
        self.save_pdf.setDefault(True)
        self.resize(FIRST_SIZE.boundedTo(parent.size()))

    def _ask_where(self, extension: str) -> None:
        context, writer = self._context, self._writer
        material = replace(self._material, pins=tuple(context.document.pins))

        def write(path: Path) -> None:
            operations.save(context, path, partial(writer.write, material, path, extension))
            self.accept()

        name = f"{Path(material.table.name).stem} report"
        file_dialogs.ask_to_save(self, "Save report", name, extension, write)
