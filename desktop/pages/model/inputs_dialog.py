"""Choosing the columns that a model may learn from."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from desktop.widgets.checklist import TICKED, UNTICKED, WholeLineTicks
from desktop.widgets.layouts import column, row, size_within_screen
from desktop.widgets.text import button, label, named, one_line


class InputsDialog(QDialog):
    manual = "modelling.md#the-form"

    def __init__(
        self,
        parent: QWidget,
        columns: Sequence[str],
        chosen: Collection[str],
        against: Mapping[str, str],
        texts: Collection[str],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose the inputs")
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setSpacing(2)
        self.list.setAccessibleName("Inputs")
        self.items: dict[str, QListWidgetItem] = {}
        for name in columns:
            about = against.get(name, "free text, read by its words" if name in texts else "")
            remark = f"  —  {about}" if about else ""
            item = self.items[name] = QListWidgetItem(one_line(name) + remark, self.list)
            item.setCheckState(TICKED if name in chosen else UNTICKED)
        WholeLineTicks(self.list)
        usual = set(columns) - set(against)

        search = named(QLineEdit(placeholderText="Find a column…", clearButtonEnabled=True), "Find a column")
        search.textChanged.connect(self._filter)
        self.shortcuts = {
            text: button(text, partial(self._tick, names))
            for text, names in (("All", self.items), ("None", ()), ("Suggested", usual))
        }
        for shortcut in self.shortcuts.values():
            shortcut.setAutoDefault(False)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        advice = label("Tick only what will be known at the moment when you want a prediction.", "faint", wrap=True)
        self.setLayout(
            column(advice, search, (self.list, 1), row(*self.shortcuts.values(), None, self.buttons), margin=12)
        )
        size_within_screen(self, 540, 480)

    @property
    def chosen(self) -> list[str]:
        return [name for name, item in self.items.items() if item.checkState() == TICKED]

    def _filter(self, sought: str) -> None:
        for name, item in self.items.items():
            item.setHidden(sought.strip().casefold() not in name.casefold())

    def _tick(self, names: Collection[str]) -> None:
        for name, item in self.items.items():
            if not item.isHidden():
                item.setCheckState(TICKED if name in names else UNTICKED)
