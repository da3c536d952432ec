"""One dialog for a chart's words, colours, ranges and reference lines."""

from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QLayout, QLineEdit, QWidget

from desktop.pages.pictures.axis_fields import LineField, RangeField
from desktop.pages.pictures.name_table import COLOUR, LONGEST, NameTable
from desktop.pages.pictures.preview import PagePreview
from desktop.plots.export import ExportChoice
from desktop.plots.styling import (
    FIELDS,
    MEASURED,
    SIDES,
    axis_of,
    lines_of,
    names_of,
    place_of,
    styled,
    title_keys,
    usual_span,
)
from desktop.session.style import ChartStyle, Reference
from desktop.widgets.layouts import column, row, scrolling, size_within_screen
from desktop.widgets.text import button, label, one_line
from engine.api.predicting import Model
from engine.core.charts import Chart
from engine.core.errors import InputError

PREVIEW, PAGE = QSize(432, 270), ExportChoice(width_mm=144, height_mm=90)
SHARED = "New labels, names and colours, and greyscale, are also used in the project's other pictures."
NO_SCALE = "This picture has no axis of numbers or dates, so it takes no range or reference line."


class StyleDialog(QDialog):
    """Once it is accepted, `chosen` is the answer."""

    manual = "pictures.md#style"

    def __init__(self, chart: Chart, style: ChartStyle, model: Model | None, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Style")
        self._chart, self._before, self._keys, self._place = chart, style, title_keys(chart), place_of(chart)
        self._axes = {side: axis for side in SIDES if (axis := axis_of(chart, side)).kind in MEASURED}
        self.chosen, self.problem = style, label(look="problem", wrap=True)
        self.preview = PagePreview(PREVIEW, lambda: (styled(chart, self._so_far(), model), PAGE, None))
        self.fields = {name: self._field(style.wordings.get(key, key[1])) for name, key in self._keys.items()}
        self.names = NameTable(names_of(chart, model), style)
        self.greyscale = QCheckBox("&Greyscale for print: groups differ by shape, dashes or hatching")
        self.ranges = {
            side: RangeField(
                FIELDS[side][1:], axis, usual_span(chart, side, ()), style.ranges.get((self._place, side), (None, None))
            )
            for side, axis in self._axes.items()
        }
        self.lines: list[LineField] = []
        self.add_line = button("Add a line", lambda: self._add_line(None).value.setFocus())
        self.add_line.setAutoDefault(False)
        self._line_rows = column(spacing=4)
        self._lay_out()
        for line in lines_of(chart, style):
            self._add_line(line)
        self.greyscale.toggled.connect(lambda grey: self.names.setColumnHidden(COLOUR, grey))
        self.greyscale.setChecked(style.greyscale)
        for signal in (self.names.rows.edited, self.greyscale.toggled, *(each.edited for each in self.ranges.values())):
            signal.connect(self._edited)
        self._edited()

    def accept(self) -> None:
        self.names.finish_editing()
        try:
            self.chosen = self._measured(self._worded())
        except InputError as refusal:
            self.problem.setText(str(refusal))
        else:
            super().accept()

    def _field(self, text: str) -> QLineEdit:
        field = QLineEdit(one_line(text), placeholderText="(none)")
        field.setMaxLength(max(LONGEST, len(field.text())))
        field.setModified(False)
        field.textChanged.connect(self._edited)
        return field

    def _lay_out(self) -> None:
        titles, ranges = QFormLayout(), QFormLayout()
        for name, field in self.fields.items():
            titles.addRow(name, field)
        for side, each in self.ranges.items():
            ranges.addRow(FIELDS[side][1:], each)
        listed = (self.names, 1) if self.names.rows.names else None
        names = (label("Names and colours", "strong"), listed) if listed else (None,)
        left = column(label("Titles", "strong"), titles, *names, self.greyscale, label(SHARED, "help", wrap=True))
        lines = column(self._line_rows, row(self.add_line, None), None, spacing=4)
        self._scroll = scrolling(lines)
        measured: QLayout = column(label(NO_SCALE, "help", wrap=True), None)
        if self._axes:
            measured = column(label("Ranges", "strong"), ranges, label("Reference lines", "strong"), (self._scroll, 1))
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel | kinds.RestoreDefaults)
        buttons.button(kinds.RestoreDefaults).clicked.connect(self._restore)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        sides = row((left, 1), column(self.preview, (measured, 1)), spacing=18)
        self.setLayout(column((sides, 1), self.problem, buttons, margin=12))
        size_within_screen(self, 900, 580)

    def _add_line(self, line: Reference | None) -> LineField:
        field = LineField(self._axes, line)
        field.edited.connect(self._edited)
        field.removed.connect(lambda: self._remove_line(field))
        self.lines.append(field)
        self._line_rows.addWidget(field)
        before: QWidget = self.lines[-2].remove if self.lines[1:] else list(self.ranges.values())[-1].ends[1]
        for control in (field.direction, field.value, field.words, field.remove, self.add_line):
            QWidget.setTabOrder(before, control)
            before = control
        field.show()
        return field

    def _remove_line(self, field: LineField) -> None:
        self.lines.remove(field)
        self.add_line.setFocus()
        field.hide()
        field.deleteLater()
        self._edited()

    def _edited(self) -> None:
        self.problem.clear()
        self.preview.pause.start()

    def _worded(self) -> ChartStyle:
        wordings = dict(self.names.rows.wordings)
        for name, field in self.fields.items():
            if field.isModified():
                key, text = self._keys[name], field.text().strip()
                wordings.pop(key, None)
                wordings |= {} if text == one_line(key[1]) else {key: text}
        colours = dict(self.names.rows.colours)
        return replace(self._before, wordings=wordings, colours=colours, greyscale=self.greyscale.isChecked())

    def _measured(self, style: ChartStyle) -> ChartStyle:
        own = tuple(line for field in self.lines if (line := field.typed()))
        ranges = dict(style.ranges)
        for side, field in self.ranges.items():
            ranges[self._place, side] = field.typed(usual_span(self._chart, side, own))
        return replace(
            style,
            ranges={key: ends for key, ends in ranges.items() if ends != (None, None)},
            lines={place: lines for place, lines in {**style.lines, self._place: own}.items() if lines},
        )

    def _so_far(self) -> ChartStyle:
        try:
            return self._measured(self._worded())
        except InputError as refusal:
            self.problem.setText(str(refusal))
            return self._worded()

    def _restore(self) -> None:
        for name, field in self.fields.items():
            field.setText(one_line(self._keys[name][1]))
            field.setModified(True)
        for end in (end for each in self.ranges.values() for end in each.ends):
            end.clear()
        for line in tuple(self.lines):
            self._remove_line(line)
        self.greyscale.setChecked(False)
        self.names.rows.restore()
