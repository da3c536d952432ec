"""The user's own words for a chart's title, axes and legend, and exact ranges for its axes."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from desktop.plots.rulers import Span, ViewRange
from desktop.widgets.layouts import row
from desktop.widgets.text import label, named, one_line
from engine.core import wording
from engine.core.charts import LARGEST_DRAWN, Axis, Bars, Chart, Line, Points
from engine.core.errors import InputError
from engine.core.settings import Setting

LONGEST = 200
LISTED = (Points, Line, Bars)
MOST_ENTRIES = 4
END = Setting("range", "Range", "", kind="number", low=-LARGEST_DRAWN, high=LARGEST_DRAWN)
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
    names = dict.fromkeys(layer.name for layer in chart.layers if isinstance(layer, LISTED) and layer.name)
    if not legend and not chart.groups and len(names) <= MOST_ENTRIES:
        keys |= {f"Entry &{place}": ("entry", name) for place, name in enumerate(names, 1)}
    return keys


def reworded(chart: Chart, wordings: Wordings) -> Chart:
    keys = _keys(chart)
    words = {name: wordings[key] for name, key in keys.items() if key in wordings}
    if not words:
        return chart
    entries = {old: words[name] for name, (role, old) in keys.items() if role == "entry" and name in words}
    return replace(
        chart,
        layers=tuple(
            replace(layer, name=entries[layer.name]) if isinstance(layer, LISTED) and layer.name in entries else layer
            for layer in chart.layers
        ),
        title=words.get("&Title", chart.title),
        x=replace(chart.x, label=words.get("&Across", chart.x.label)),
        y=replace(chart.y, label=words.get("&Up", chart.y.label)),
        groups_label=chart.groups_label if chart.scale else words.get("&Legend", chart.groups_label),
        scale=chart.scale and replace(chart.scale, label=words.get("&Legend", chart.scale.label)),
    )


class _Range(QWidget):
    """An end that is left empty stays where it is."""

    def __init__(self, name: str, axis: Axis, now: Span) -> None:
        super().__init__()
        self._log, self._now = axis.log, now
        low, high = (QLineEdit(placeholderText=text) for text in wording.told_apart(now))
        self.ends = named(low, f"{name} from"), named(high, f"{name} to")
        self.setLayout(row(label("from"), low, label("to"), high))

    def span(self) -> Span:
        texts = (end.text().strip() for end in self.ends)
        low, high = (END.check(text) if text else now for text, now in zip(texts, self._now, strict=True))
        if low >= high:
            raise InputError("A range must run from a lower number to a higher one.")
        if self._log and low <= 0:
            raise InputError("A log axis has no place for 0 or less; start it above 0.")
        return low, high


class TitlesDialog(QDialog):
    """Once it is accepted, `wordings` and `view_range` are the answer."""

    manual = "pictures.md#titles-and-axes"

    def __init__(self, chart: Chart, wordings: Wordings, view_range: ViewRange, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Titles and axes")
        self.setMinimumWidth(460)
        self._keys, self._before = _keys(chart), wordings
        self.fields: dict[str, QLineEdit] = {}
        self.view_range, self.problem = view_range, label(look="problem", wrap=True)
        self.ranges = {
            name: _Range(name[1:], axis, now)
            for name, axis, now in zip(("&Across", "&Up"), (chart.x, chart.y), view_range, strict=True)
            if axis.kind in ("number", "whole")
        }
        form = QFormLayout(self)
        for name, key in self._keys.items():
            self.fields[name] = field = QLineEdit(one_line(wordings.get(key, key[1])), placeholderText="(none)")
            field.setMaxLength(max(LONGEST, len(field.text())))
            field.setModified(False)
            form.addRow(name, field)
            if name in self.ranges:
                form.addRow("", self.ranges[name])
        form.addRow(label("A new label is also used in the other pictures that have the old one.", "help", wrap=True))
        form.addRow(self.problem)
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

    def accept(self) -> None:
        across, up = self.view_range
        try:
            spans = {name: each.span() for name, each in self.ranges.items()}
        except InputError as refusal:
            self.problem.setText(str(refusal))
            return
        self.view_range = spans.get("&Across", across), spans.get("&Up", up)
        super().accept()

    def _restore(self) -> None:
        for name, field in self.fields.items():
            field.setText(one_line(self._keys[name][1]))
            field.setModified(True)
