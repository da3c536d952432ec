"""A box for each thing that is asked about one case."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from desktop.widgets.checklist import Checklist
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column, empty, fix_width, scrolling
from desktop.widgets.text import ElidedLabel, label, tooltip
from engine.api.predicting import Box, Input
from engine.api.tables import loose_name, split
from engine.core import wording

MOST_BOXES = 100
FEWEST_TO_SEARCH = 15
BOX_WIDTH, WIDEST_BOX = 112, 230
# Around a label in a drop-down list.
FRAME_AND_ARROW = 44
NOT_KNOWN = "not known"


class CaseForm(QWidget):
    """`values` has a text for every input, whether or not its box is on show. `edited` is for the user's changes."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._asked: Sequence[Box] = ()
        self.box_width = BOX_WIDTH
        self.values: dict[str, str] = {}
        self.boxes: dict[str, QLineEdit | Choice | Checklist] = {}
        self.search = QLineEdit(placeholderText="Find an input…", clearButtonEnabled=True)
        self.search.setAccessibleName("Find an input")
        self.search.textChanged.connect(self._lay_out)
        self._grid, self.more = QGridLayout(), label(look="help", wrap=True)
        self._grid.setColumnStretch(0, 1)
        self._grid.setVerticalSpacing(4)
        area = scrolling(column(self._grid, self.more, None, margin=2))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.search, (area, 1)))

    def show_values(self, asked: Sequence[Box], values: Mapping[str, str]) -> None:
        self._asked, self.values = asked, dict(values)
        texts = [*values.values(), *(max(each.column.levels, key=len, default="") for each in asked)]
        widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
        self.box_width = min(max(widest + FRAME_AND_ARROW, BOX_WIDTH), WIDEST_BOX)
        self.box_width = WIDEST_BOX if any(each.column.kind == "text" for each in asked) else self.box_width
        self.search.setVisible(len(asked) >= FEWEST_TO_SEARCH)
        if self.search.text():
            self.search.clear()
        else:
            self._lay_out()

    def _lay_out(self) -> None:
        empty(self._grid)
        self.boxes.clear()
        sought = self.search.text().strip().casefold()
        found = [asked for asked in self._asked if sought in asked.column.name.casefold()]
        for line, asked in enumerate(found[:MOST_BOXES]):
            each, name = asked.column, ElidedLabel()
            name.setText(each.name)
            box = self.boxes[each.name] = self._box(each)
            if asked.span:
                box.setToolTip(tooltip(f"In training: {asked.span}"))
            box.setAccessibleName(each.name)
            fix_width(box, self.box_width)
            self._grid.addWidget(name, line, 0)
            self._grid.addWidget(box, line, 1)
        previous: QWidget = self.search
        for box in self.boxes.values():
            QWidget.setTabOrder(previous, box)
            previous = box
        hidden = len(found) - len(self.boxes)
        self.more.setText(f"{wording.count(hidden, 'more input')} can be found by name." if hidden else "")
        if not found:
            self.more.setText("No input has such a name.")

    def _box(self, asked: Input) -> QLineEdit | Choice | Checklist:
        if asked.choices:
            return self._ticks(asked)
        return self._list(asked.name, asked.levels) if asked.levels else self._typed(asked.name)

    def _ticks(self, asked: Input) -> Checklist:
        box, separator = Checklist(asked.choices, len(asked.choices)), asked.style.separator
        box.limit.hide()
        chosen = set(map(loose_name, split(self.values[asked.name], separator)))
        box.show_ticked([choice for choice in asked.choices if loose_name(choice) in chosen])
        box.edited.connect(lambda: self._keep(asked.name, separator.join(box.ticked)))
        return box

    def _typed(self, name: str) -> QLineEdit:
        box = QLineEdit(self.values[name], placeholderText=NOT_KNOWN)
        box.setCursorPosition(0)
        box.textEdited.connect(lambda text: self._keep(name, text))
        return box

    def _list(self, name: str, labels: tuple[str, ...]) -> Choice:
        box, value = Choice(), self.values[name]
        offered = labels if not value or value in labels else (*labels, value)
        box.offer([*((each, each) for each in offered), ("", f"({NOT_KNOWN})")], value)
        box.activated.connect(lambda _: self._keep(name, box.value))
        return box

    def _keep(self, name: str, text: str) -> None:
        self.values[name] = text
        self.edited.emit()
