"""Choosing the columns that a model may learn from."""

from collections.abc import Collection, Sequence

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QListWidget, QListWidgetItem, QWidget

from desktop.widgets.layouts import column, row, size_within_screen
from desktop.widgets.text import button, label, named, one_line
from desktop.widgets.ticking import TICKED, UNTICKED, WholeLineTicks
from engine.prepare.screening import REASONS, unsuitable
from engine.tables.column import Column


class InputsDialog(QDialog):
    manual = "modelling.md#the-form"

    def __init__(
        self, parent: QWidget, columns: Sequence[Column], chosen: Collection[str], images: bool = False
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose the inputs")
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setSpacing(2)
        self.list.setAccessibleName("Inputs")
        self.items: dict[str, QListWidgetItem] = {}
        for each in columns:
            reason = unsuitable(each, images)
            remark = f"  —  {REASONS[reason][0]}" if reason else ""
            item = self.items[each.name] = QListWidgetItem(one_line(each.name) + remark, self.list)
            item.setCheckState(TICKED if each.name in chosen else UNTICKED)
        WholeLineTicks(self.list)
        usual = {each.name for each in columns if not unsuitable(each, images)}

        search = named(QLineEdit(placeholderText="Find a column…", clearButtonEnabled=True), "Find a column")
        search.textChanged.connect(self._filter)
        self.shortcuts = {
            text: button(text, lambda names=names: self._tick(names))  # type: ignore[misc]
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
