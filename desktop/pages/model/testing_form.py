"""The bottom of the Model form: how the model is tested."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from PySide6.QtWidgets import QWidget

from desktop.pages.importing import opening
from desktop.services import dialogs, operations
from desktop.services.context import Context, Destination
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import column
from desktop.widgets.settings_form import SettingsForm
from desktop.widgets.text import ElidedLabel, button, label, named
from engine.api.edits import table_in_words
from engine.api.tables import Table
from engine.api.training import SAMPLE, SEED, VALIDATIONS, TestTable
from engine.core.errors import InputError


class TestingForm(QWidget):
    manual = "modelling.md#testing"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._test_table: Table | None = None
        self._testable = True
        self.heading = label("Test by", "strong")
        self.method, self.about, self.settings = Choice(), label(look="help", wrap=True), SettingsForm()
        self.method.setAccessibleName("Test by")
        self.method.offer((kind, kind.label) for kind in VALIDATIONS)
        self.file_button, self.file_name = button("Choose the test file…", self._ask_for_file), ElidedLabel()
        self.open_tables = named(Choice(), "Open table to test on")
        self.file_options = button("Import options…", self._review, "link", "The sheet, and how the file is read.")
        self.setLayout(
            column(
                self.heading,
                column(self.method, self.about, spacing=3),
                self.open_tables,
                self.file_button,
                self.file_name,
                self.file_options,
                self.settings,
            )
        )
        self.method.activated.connect(self._method_chosen)
        self.open_tables.activated.connect(lambda _: self._use(self.open_tables.value))
        context.document.table_opened.connect(self._start_afresh)
        context.document.table_changed.connect(self._refresh)

    def arguments(self) -> dict[str, Any]:
        typed = self.settings.typed()
        drawing = {setting.name: typed.pop(setting.name) for setting in (SAMPLE, SEED)}
        if not self._testable:
            return drawing
        if self.method.value is not TestTable:
            return {"validation": self.method.value(**typed), **drawing}
        if self._test_table is None:
            raise InputError("No test file is chosen yet; choose one under “Test by”, or test automatically.")
        return {"validation": TestTable(self._test_table), **drawing}

    def show_arguments(self, arguments: Mapping[str, Any]) -> None:
        values = {setting.name: arguments.get(setting.name, setting.default) for setting in (SAMPLE, SEED)}
        if self._testable and (validation := arguments.get("validation")):
            self.method.choose(type(validation))
            values |= {field.name: getattr(validation, field.name) for field in fields(validation)}
            self._test_table = values.get("table", self._test_table)
        self._refresh(values)

    def show_testable(self, testable: bool) -> None:
        """Clusters have no right answer, so there is no way of testing to choose."""
        if testable != self._testable:
            self._testable = testable
            self._refresh()

    def _start_afresh(self) -> None:
        self._test_table = None
        self.method.setCurrentIndex(0)

    def _method_chosen(self) -> None:
        self._refresh()
        if self.method.value is TestTable and self._test_table is None and not self._others():
            self._ask_for_file()

    def _others(self) -> list[Table]:
        """They cannot go stale, as showing one to edit it starts this form afresh."""
        document = self._context.document
        return [each.table for each in document.histories if each is not document.history]

    def _refresh(self, values: Mapping[str, Any] | None = None) -> None:
        kind, table = self.method.value, self._context.document.table
        if table is None:
            return
        self.heading.setText("Test by" if self._testable else "Judged by")
        self.method.setVisible(self._testable)
        self.about.setText(kind.help if self._testable else "How far the clusters stand apart, beside mere chance.")
        drawing = (replace(setting, advanced=True) for setting in (SAMPLE, SEED))
        own = kind.settings_for(table) if self._testable else ()
        self.settings.show_settings((*own, *drawing), values or self.settings.typed())
        by_file = self._testable and kind is TestTable
        self.file_button.setVisible(by_file)
        others, chosen = self._others(), self._test_table
        self.open_tables.offer(
            [(None, "(choose an open table)"), *((each, table_in_words(each)) for each in others)], chosen
        )
        self.open_tables.setVisible(by_file and bool(others))
        from_file = by_file and chosen is not None and chosen not in others
        self.file_name.setVisible(from_file)
        self.file_name.setText("" if chosen is None else table_in_words(chosen))
        self.file_options.setVisible(from_file and chosen is not None and not chosen.steps)

    def _use(self, table: Table | None) -> None:
        self._test_table = table
        self._refresh()
        self.settings.edited.emit()

    def _review(self) -> None:
        if self._test_table is not None and self._test_table.source:
            opening.review(self._context, self, self._test_table.source, Destination(self, self._use))

    def _ask_for_file(self) -> None:
        dialogs.ask_to_open(
            self,
            "Choose the test file",
            dialogs.TABLES,
            lambda path: operations.read_table(self._context, self, path, self._use),
        )
