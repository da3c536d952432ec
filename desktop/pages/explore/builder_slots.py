"""The builder's two rows of controls: the slots for columns, and the kinds of chart."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from desktop.services.icons import with_icon
from desktop.widgets.column_list import dragged_columns
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import row
from desktop.widgets.text import icon_button, label, set_look, tooltip
from engine.api.pictures import CHART_TYPES, TABLE_VIEWS, ChartSpec
from engine.api.tables import Table
from engine.core import wording

SLOT_WORDS = {
    "x": ("X", "The column across, or the only one. Drop several here for ratings or a matrix."),
    "y": ("Y", "A second column, to set against X."),
    "colour": ("Colour", "Gives each value of this column its own colour."),
    "size": ("Size", "In a scatter, gives larger points to larger values."),
    "split": ("Split", "Gives each value of this column a panel of its own, on the same axes."),
}
NONE = "–"


class _Slot(Choice):
    dropped = Signal(object)

    def __init__(self, title: str, help: str) -> None:
        super().__init__(6)
        self.setAccessibleName(title)
        self.setToolTip(tooltip(f"{help} Choose a column, or drag one from the list."))
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dragged_columns(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        self.dropped.emit(dragged_columns(event.mimeData()))
        event.accept()


class Slots(QWidget):
    """`filled` gives a slot and the names of its columns, which may be none."""

    filled = Signal(str, object)
    swapped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.boxes = {slot: _Slot(*words) for slot, words in SLOT_WORDS.items()}
        self._titles = {slot: label(title, "strong") for slot, (title, _) in SLOT_WORDS.items()}
        self.swap = icon_button("swap-horizontal", "Swap X and Y", self.swapped.emit)
        self._names: tuple[str, ...] = ()
        layout = row(spacing=5)
        for slot, box in self.boxes.items():
            box.activated.connect(
                lambda _, slot=slot: self.filled.emit(slot, list(filter(None, [self.boxes[slot].value])))
            )
            box.dropped.connect(partial(self.filled.emit, slot))
            layout.addWidget(self._titles[slot])
            layout.addWidget(box, 1)
            layout.addWidget(self.swap) if slot == "x" else layout.addSpacing(6 * (slot != "split"))
        self.setLayout(layout)

    def show_spec(self, table: Table, spec: ChartSpec) -> None:
        for slot, box in self.boxes.items():
            if table.names != self._names:
                box.offer([(None, NONE), *((name, name) for name in table.names)])
            box.choose(getattr(spec, slot))
        self._names = table.names
        for slot in ("x", "y"):
            several = spec.more and slot == ("y" if spec.y else "x")
            self._titles[slot].setText(
                slot.upper() + f" ({wording.count(len(spec.more) + 1, 'column')})" * bool(several)
            )

    def show_unused(self, unused: Sequence[str]) -> None:
        for slot, title in self._titles.items():
            set_look(title, "faint" if slot in unused else "strong")


class ChartKinds(QWidget):
    """An icon for each kind that suits the columns, and a menu of them all."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        self._row = row(spacing=1)
        self.every = icon_button(
            "chevron-down", "All charts", lambda: None, "Every kind of chart, by name.", worded=True
        )
        self.every.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.every.setMenu(menu := QMenu(self))
        section = ""
        for key, view in TABLE_VIEWS.items():
            choose, name = partial(self.chosen.emit, key), CHART_TYPES[key].icon
            self.buttons[key] = icon_button(name, view.label, choose, view.help)
            self.buttons[key].setCheckable(True)
            self._row.addWidget(self.buttons[key])
            if section != (section := view.section):
                menu.addSeparator()
            with_icon(menu.addAction(view.label, choose), name).setStatusTip(view.help)
        self.setLayout(row(self._row, self.every, spacing=1))
        self.show_kinds([], "")

    def show_kinds(self, suited: Sequence[str], current: str) -> None:
        styles = Qt.ToolButtonStyle
        for key, each in self.buttons.items():
            each.setVisible(key in suited or key == current)
            each.setChecked(key == current)
            each.setToolButtonStyle(styles.ToolButtonTextBesideIcon if key == current else styles.ToolButtonIconOnly)
