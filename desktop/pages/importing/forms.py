"""The import dialog's choices: those for the file, and those for one column."""

import codecs
import re
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from desktop.widgets.controls import Choice
from desktop.widgets.text import label, tooltip
from engine.api.tables import ENCODINGS, KINDS, Column, Preview
from engine.core import wording
from engine.core.errors import InputError
from engine.tables.source import (
    NO_HEADER,
    NO_SEPARATOR,
    OPTIONAL_ROWS,
    SPACES,
    WIDE_SPACES,
    ColumnOptions,
    ReadOptions,
)

SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Bar |",
    SPACES: "Spaces",
    WIDE_SPACES: "Two or more spaces",
    ":": "Colon",
    "~": "Tilde ~",
    "^": "Caret ^",
    NO_SEPARATOR: "None: one column",
}
DECIMAL_MARKS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
ORDERS = {True: "Day first: 31/12", False: "Month first: 12/31"}
KIND_NAMES = {kind: kind.capitalize() for kind in KINDS}
AUTOMATIC = "Automatic"

_GAP_HELP = "What stands for a missing value, besides the usual marks. Put a semicolon between several: 9999; -1"


class _Form(QWidget):
    """Each control is named after its field. `changed` gives that name and the value, for the user's changes only."""

    changed = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.lines = QFormLayout(self)
        self.lines.setContentsMargins(0, 0, 0, 0)
        self.lines.setVerticalSpacing(4)
        self.lines.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, title: str, control: QWidget, help: str) -> None:
        control.setAccessibleName(title)
        control.setToolTip(tooltip(help))
        caption = label(title)
        caption.setMinimumWidth(self.fontMetrics().horizontalAdvance("Decimal mark "))
        self.lines.addRow(caption, control)

    def choice(self, field: str, title: str, help: str) -> Choice:
        box = Choice(14)
        box.activated.connect(lambda: self.changed.emit(field, box.value))
        self.add(title, box, help)
        return box

    def typed(self, field: str, title: str, help: str) -> QLineEdit:
        box = QLineEdit()
        box.textEdited.connect(lambda text: self.changed.emit(field, text))
        self.add(title, box, help)
        return box

    def flag(self, field: str, title: str, help: str) -> QCheckBox:
        box = QCheckBox(title)
        box.setToolTip(tooltip(help))
        box.clicked.connect(lambda checked: self.changed.emit(field, checked))
        self.lines.addRow(box)
        return box


class FileForm(_Form):
    def __init__(self) -> None:
        super().__init__()
        self.sheet = self.choice("sheet", "Sheet", "The sheet, table or inner file to read.")
        self.encoding = self.choice(
            "encoding", "Encoding", "If letters look wrong, choose the one that spells them right."
        )
        self.separator = self.choice("separator", "Separator", "What stands between one cell and the next.")
        self.header_row = self.typed("header_row", "Names in row", "The row with the column names, or 0 if none has.")
        self.last_row = self.typed("last_row", "Last row", "Anything below this row is left out.")
        self.sample_rows = self.typed("sample_rows", "Sample", "Reads only this many rows, drawn at random from all.")
        self.sample_seed = self.typed("sample_seed", "Seed", "Another number draws other rows.")
        self.decimal_mark = self.choice("decimal_mark", "Decimal mark", "Settles whether 1,234 is over a thousand.")
        self.day_first = self.choice("day_first", "Dates", "Settles whether 01/02 is in February or January.")
        self.gap_marks = self.typed("gap_marks", "Gaps are also", _GAP_HELP)
        self.keep = self.flag("keep", "Keep totals, notes and units", "Keeps rows that do not look like data.")
        self.gap_marks.setPlaceholderText("such as 9999; -1")
        self.sample_rows.setPlaceholderText("All rows")
        self.sample_seed.setPlaceholderText("0")

    def show_options(self, options: ReadOptions, preview: Preview | None, typed_too: bool) -> None:
        found, sheets = (preview.found, preview.sheets) if preview else (ReadOptions(), ())
        grid = preview.grid if preview else None
        text, tidy = not (grid.form if grid else sheets), bool(grid and grid.tidy)
        self.lines.setRowVisible(self.sheet, bool(sheets))
        self.lines.setRowVisible(self.encoding, bool(found.encoding or options.encoding) if grid else text)
        for box in (self.header_row, self.keep):
            self.lines.setRowVisible(box, not tidy)
        self.lines.setRowVisible(self.separator, text)
        self.lines.setRowVisible(self.sample_seed, options.sample_rows is not None)
        self.sheet.offer(((name, name) for name in sheets), options.sheet or found.sheet)
        _fill(self.encoding, ENCODINGS, _codec(options.encoding), _codec(found.encoding))
        _fill(self.separator, SEPARATORS, options.separator, found.separator)
        _fill(self.decimal_mark, DECIMAL_MARKS, options.decimal_mark)
        _fill(self.day_first, ORDERS, options.day_first)
        self.keep.setChecked(set(options.keep) == set(OPTIONAL_ROWS))
        names = "none" if found.header_row == NO_HEADER else found.header_row
        self.header_row.setPlaceholderText(f"{AUTOMATIC}: {names}" if names else AUTOMATIC)
        self.last_row.setPlaceholderText(AUTOMATIC)
        if typed_too:
            for box, row in ((self.header_row, options.header_row), (self.last_row, options.last_row)):
                box.setText("" if row is None else str(row))
            self.sample_rows.setText(f"{options.sample_rows:,}" if options.sample_rows else "")
            self.sample_seed.setText(str(options.sample_seed or ""))
            self.gap_marks.setText("; ".join(options.gap_marks))


class ColumnForm(_Form):
    def __init__(self) -> None:
        super().__init__()
        self.name = self.choice("name", "Column", "The column that the choices below are for.")
        self.kind = self.choice("kind", "Kind", "Make it a category if its numbers are only codes.")
        self.decimal_mark = self.choice("decimal_mark", "Decimal mark", "For this column alone.")
        self.day_first = self.choice("day_first", "Dates", "For this column alone.")
        self.gap_marks = self.typed("gap_marks", "Gaps are also", _GAP_HELP)
        self.gap_marks.setPlaceholderText("in this column alone")

    def show_options(self, options: ColumnOptions, column: Column, typed_too: bool) -> None:
        self.name.choose(column.name)
        _fill(self.kind, KIND_NAMES, options.kind, column.kind)
        _fill(self.decimal_mark, DECIMAL_MARKS, options.decimal_mark, automatic="As above")
        _fill(self.day_first, ORDERS, options.day_first, automatic="As above")
        self.lines.setRowVisible(self.decimal_mark, column.kind == "number" or options.decimal_mark is not None)
        self.lines.setRowVisible(self.day_first, column.kind == "date" or options.day_first is not None)
        if typed_too:
            self.gap_marks.setText("; ".join(options.gap_marks))


def value_of(field: str, given: Any) -> Any:
    """What a control gave, as the field holds it."""
    if field == "gap_marks":
        # A comma alone may be a decimal mark.
        return tuple(re.split(r";|,\s", given))
    if field == "keep":
        return OPTIONAL_ROWS if given else ()
    if field in ("header_row", "last_row"):
        if not re.fullmatch(r"[0-9]{0,12}", text := given.strip()):
            raise InputError(f"{wording.quoted(text)} is not a row number; type one, or leave the box empty.")
        return int(text) if text else None
    if field in ("sample_rows", "sample_seed"):
        if not re.fullmatch(r"[0-9]{0,12}", digits := re.sub(r"[,.' ](?=[0-9]{3})", "", given.strip())):
            raise InputError(f"{wording.quoted(given)} is not a whole number; type one, or leave the box empty.")
        return int(digits) if digits else getattr(ReadOptions, field)
    return given


def _codec(encoding: str | None) -> str | None:
    return encoding and codecs.lookup(encoding).name


def _fill(box: Choice, names: Mapping[Any, str], chosen: Any, found: Any = None, automatic: str = AUTOMATIC) -> None:
    """The first entry leaves the choice to the reader, and says what it made of it."""
    if box.view().isVisible():  # a preview that arrives must not change the list under the pointer
        return
    if found is not None and chosen is None:
        automatic = f"{AUTOMATIC}: {names.get(found, found)}"
    unlisted = [] if chosen is None or chosen in names else [(chosen, str(chosen))]
    box.offer([(None, automatic), *names.items(), *unlisted], chosen)
