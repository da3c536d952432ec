"""The bottom of the Model form: how the model is tested."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from desktop import file_dialogs, operations
from desktop.context import Context
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column
from desktop.widgets.settings_form import SettingsForm
from desktop.widgets.text import Line, button, label
from engine.errors import InputError
from engine.evaluate.splits import VALIDATIONS, TestTable
from engine.evaluate.training import SEED
from engine.tables.table import Table


class TestingForm(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._test_table: Table | None = None
        self.method, self.about, self.settings = Choice(), label(look="help", wrap=True), SettingsForm()
        self.method.setAccessibleName("Test by")
        self.method.offer((kind, kind.label) for kind in VALIDATIONS)
        self.file_button, self.file_name = button("Choose the test file…", self._ask_for_file), Line()
        self.setLayout(
            column(column(self.method, self.about, spacing=3), self.file_button, self.file_name, self.settings)
        )
        self.method.activated.connect(self._method_chosen)
        context.document.table_opened.connect(self._start_afresh)
        context.document.table_changed.connect(self._refresh)

    def arguments(self) -> dict[str, Any]:
        typed = self.settings.typed()
        seed = typed.pop(SEED.name)
        if self.method.value is not TestTable:
            return {"validation": self.method.value(**typed), "seed": seed}
        if self._test_table is None:
            raise InputError("No test file is chosen yet; choose one under “Test by”, or test by cross-validation.")
        return {"validation": TestTable(self._test_table), "seed": seed}

    def _start_afresh(self) -> None:
        self._test_table = None
        if self.method.value is TestTable:
            self.method.setCurrentIndex(0)

    def _method_chosen(self) -> None:
        self._refresh()
        if self.method.value is TestTable and self._test_table is None:
            self._ask_for_file()

    def _refresh(self) -> None:
        kind, table = self.method.value, self._context.document.table
        if table is not None:
            self.about.setText(kind.help)
            self.settings.show_settings(
                (*kind.settings_for(table), replace(SEED, advanced=True)), self.settings.typed()
            )
            self.file_button.setVisible(kind is TestTable)
            self.file_name.setVisible(kind is TestTable and self._test_table is not None)

    def _ask_for_file(self) -> None:
        def use(table: Table) -> None:
            self._test_table = table
            self.file_name.setText(f"{table.name} ({len(table):,} rows)")
            self._refresh()

        file_dialogs.ask_to_open(
            self,
            "Choose the test file",
            file_dialogs.TABLES,
            lambda path: operations.read_table(self._context, self, path, use),
        )
