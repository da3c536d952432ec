"""The strip under the table: what can be done with the selected rows."""

from PySide6.QtWidgets import QCheckBox, QWidget

from desktop.pages.data import commands
from desktop.pages.data.live_table import LiveTable
from desktop.services.context import Context
from desktop.widgets.layouts import boxed, row
from desktop.widgets.text import ElidedLabel, button

HINT = "Click row numbers to select rows. Double-click a cell to change it."


class SelectionBar(QWidget):
    def __init__(self, context: Context, table: LiveTable) -> None:
        super().__init__()
        self._document, self._table = context.document, table
        self.hint, self.only = ElidedLabel("faint"), QCheckBox("Show only selected rows")
        self.hint.setText(HINT)
        self.first = button("Go to the first", table.jump_to_selection, "link")
        self.clear = button("Select none", lambda: context.document.select(None), "link")
        self.keep = button("Keep", lambda: commands.keep_selection(context, True), help="Removes every other row.")
        self.remove = button("Remove", lambda: commands.keep_selection(context, False), help="Removes these rows.")
        self.label = button(
            "Label…", lambda: commands.ask_for_edit(context, self, "label"), help="Marks these rows in a column."
        )
        self._controls = boxed(row(self.only, self.first, self.clear, None, self.keep, self.remove, self.label))
        self.setLayout(row((self.hint, 1), (self._controls, 1)))
        self.setFixedHeight(self.keep.sizeHint().height() + 2)
        self.only.clicked.connect(table.show_only_selected)
        table.narrowed.connect(self._refresh)
        context.document.selection_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.hint.setVisible(self._document.selection is None)
        self._controls.setVisible(self._document.selection is not None)
        self.only.setChecked(self._table.only_selected)
