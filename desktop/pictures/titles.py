"""The user's own words for a chart's title, axes and legend."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from desktop.widgets.text import label, one_line
from engine.charts import Chart

LONGEST = 200
# Keyed by the role and the words that they replace, so that a label never outlives the column that it describes.
Wordings = Mapping[tuple[str, str], str]


def _keys(chart: Chart) -> dict[str, tuple[str, str]]:
    """What can be reworded, by the name of its field. An axis without a label is known by its chart."""
    keys = {"&Title": ("title", chart.title)}
    for name, axis in (("&Across", chart.x), ("&Up", chart.y)):
        if axis.kind != "hidden":
            keys[name] = ("label", axis.label) if axis.label else (f"{name} in {chart.title}", "")
    if legend := chart.scale.label if chart.scale else chart.groups_label:
        keys["&Legend"] = ("label", legend)
    return keys


def reworded(chart: Chart, wordings: Wordings) -> Chart:
    words = {name: wordings[key] for name, key in _keys(chart).items() if key in wordings}
    if not words:
        return chart
    return replace(
        chart,
        title=words.get("&Title", chart.title),
        x=replace(chart.x, label=words.get("&Across", chart.x.label)),
        y=replace(chart.y, label=words.get("&Up", chart.y.label)),
        groups_label=chart.groups_label if chart.scale else words.get("&Legend", chart.groups_label),
        scale=chart.scale and replace(chart.scale, label=words.get("&Legend", chart.scale.label)),
    )


class TitlesDialog(QDialog):
    manual = "pictures.md#titles"

    def __init__(self, chart: Chart, wordings: Wordings, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Titles")
        self.setMinimumWidth(460)
        self._keys, self._before = _keys(chart), wordings
        self.fields: dict[str, QLineEdit] = {}
        form = QFormLayout(self)
        for name, key in self._keys.items():
            self.fields[name] = field = QLineEdit(one_line(wordings.get(key, key[1])), placeholderText="(none)")
            field.setMaxLength(max(LONGEST, len(field.text())))
            field.setModified(False)
            form.addRow(name, field)
        form.addRow(label("A new label is also used in the other pictures that have the old one.", "help", wrap=True))
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel | kinds.RestoreDefaults)
        buttons.button(kinds.RestoreDefaults).clicked.connect(self._restore)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow(buttons)

    @property
    def wordings(self) -> Wordings:
        edited = {self._keys[name]: field.text().strip() for name, field in self.fields.items() if field.isModified()}
        return {key: text for key, text in (dict(self._before) | edited).items() if text != one_line(key[1])}

    def _restore(self) -> None:
        for name, field in self.fields.items():
            field.setText(one_line(self._keys[name][1]))
            field.setModified(True)
