"""The Pivot tab: fields down and across, summaries of their rows, and the ways to take the table away."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QModelIndex, QStringListModel
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QStackedWidget, QWidget

import engine
from desktop.pages.explore.pivot_slots import PivotSlot
from desktop.pages.explore.pivot_view import PivotView
from desktop.pages.pictures.pinning import ask_to_pin
from desktop.platform import region
from desktop.services import dialogs, operations
from desktop.services.context import Abilities, Context
from desktop.widgets.controls import Choice
from desktop.widgets.layouts import boxed, column, row
from desktop.widgets.text import ElidedLabel, icon_button, label, named, placeholder, tooltip
from engine.api.documents import PictureChoices
from engine.api.edits import AGGREGATES, PERCENT_BASES, WAYS, Grouping, PivotSpec, PivotText, usual_grouping
from engine.api.tables import Table
from engine.storage.destinations import TABLE

KEY = "pivot"
NOTHING_CHOSEN = (
    "Add a column to Rows, to count the rows in each of its groups. Add others to Columns and Values for a "
    "cross table of totals, means or quartiles.\nPick them from the lists above, or drag them from the left."
)
AXES = ("rows", "columns")


class PivotTab(QWidget):
    manual = "pivot.md"

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document = context, context.document
        self.spec = PivotSpec()
        self.text: PivotText | None = None
        # Each open table keeps its own, by its name.
        self._specs: dict[str, PivotSpec] = {}
        self._stale, self._listed = True, False
        self.slots = {
            "rows": PivotSlot("Rows", "A row for each group of these columns.", partial(self._changes, "rows")),
            "columns": PivotSlot("Columns", "A column for each group of these.", partial(self._changes, "columns")),
            "values": PivotSlot("Values", "The columns to summarise. With none, rows are counted."),
            "summaries": PivotSlot("Summaries", "With none, the usual one is shown.", takes_drops=False),
        }
        self.slots["summaries"].offer((key, _summary_name(key)) for key in AGGREGATES)
        fields = QGridLayout()
        fields.setSpacing(6)
        for place, (name, slot) in enumerate(self.slots.items()):
            fields.addWidget(slot, *divmod(place, 2))
            fields.setColumnStretch(place % 2, 1)
            slot.wanted.connect(partial(self._fill, name))
            slot.dropped.connect(partial(self._drop, name))
        self.setLayout(column(fields, (self._card(), 1), margin=6))
        self._document.history_replaced.connect(self._hand_on)
        self._document.table_changed.connect(self._follow_table)
        self._show(NOTHING_CHOSEN)

    def _card(self) -> QWidget:
        self.title, self.caption, self.message = ElidedLabel("strong"), label(look="help", wrap=True), placeholder("")
        self.view, self.stack = PivotView(self._context), QStackedWidget()
        self.view.activated.connect(self._select_rows)
        self.stack.addWidget(self.message)
        self.stack.addWidget(self.view)
        self.totals, self.subtotals = QCheckBox("Totals"), QCheckBox("Subtotals")
        self.subtotals.setToolTip(tooltip("A total for each outer group."))
        self.percent_of = named(Choice(14), "Percentages are of")
        self.percent_of.offer((key, f"% of {words}") for key, words in PERCENT_BASES.items())
        self.totals.clicked.connect(lambda ticked: self._change(totals=ticked))
        self.subtotals.clicked.connect(lambda ticked: self._change(subtotals=ticked))
        self.percent_of.activated.connect(lambda _: self._change(percent_of=self.percent_of.value))
        self.swap = icon_button("swap-horizontal", "Swap rows and columns", self._swap)
        help = "The whole table, to paste into a spreadsheet or Word."
        self.copy = icon_button("content-copy", "Copy", self._copy, help, worded=True)
        self.pin = icon_button("pin-outline", "Pin", self._pin, "Keeps this, with a caption, for the report (Ctrl+P).")
        self.export = icon_button("tray-arrow-down", "Export", self._export, "Saves its numbers.", worded=True)
        tools = row(self.swap, self.copy, self.pin, self.export, spacing=2)
        strip = row((self.title, 1), self.percent_of, self.subtotals, self.totals, tools, spacing=10)
        return boxed(column(strip, (self.stack, 1), self.caption, margin=6, spacing=4), "card")

    def abilities(self) -> Abilities:
        if self.text is None:
            return {}
        return {"copy": lambda: self._copy(*self.view.chosen_block()), "export": self._export, "pin": self._pin}

    def choices(self) -> PictureChoices:
        return PictureChoices(KEY, {name: spec.as_options() for name, spec in self._open_specs().items()})

    def show_choices(self, choices: PictureChoices) -> None:
        self._specs = {name: PivotSpec.of_options(options) for name, options in choices.options.items()}
        self._follow_table()

    def _open_specs(self) -> dict[str, PivotSpec]:
        names = (each.table.name for each in self._document.histories)
        return {name: self._specs[name] for name in names if name in self._specs}

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._refresh()

    def _hand_on(self) -> None:
        for old, new in self._document.successors.items():
            if old.table.name in self._specs:
                self._specs[new.table.name] = self._specs.pop(old.table.name)

    def _follow_table(self) -> None:
        """A field whose column has gone is remembered until the user's next change, so that Undo brings it back."""
        self._specs, self._listed = self._open_specs(), False
        if (table := self._document.table) is not None and table.name in self._specs:
            self._specs[table.name] = self._specs[table.name].renamed(self._document.renamed)
        self._show("Working it out…")
        self._refresh()

    def _change(self, **changes: Any) -> None:
        if (table := self._document.table) is not None:
            self._specs[table.name] = replace(self.spec, **changes)
            self._refresh()

    def _fill(self, name: str, items: tuple[Any, ...]) -> None:
        """A field is either down or across, so putting it in one takes it from the other."""
        changes = {name: tuple(dict.fromkeys(items))}
        if name in AXES:
            changes[_other(name)] = tuple(each for each in self.slots[_other(name)].items if each not in items)
        self._change(**changes)

    def _drop(self, name: str, names: list[str]) -> None:
        if (table := self._document.table) is not None:
            items = (usual_grouping(table[each]) if name in AXES else each for each in names if each in table)
            self._fill(name, (*self.slots[name].items, *items))

    def _changes(self, axis: str, field: Grouping) -> Iterator[tuple[str, Callable[[], object]]]:
        def regroup(by: str) -> None:
            self._fill(axis, tuple(replace(each, by=by) if each == field else each for each in self.slots[axis].items))

        assert self._document.table is not None
        for by in WAYS[self._document.table[field.column].kind]:
            if by != field.by:
                yield {"": "By each value", "bands": "In bands"}.get(by, f"By {by}"), partial(regroup, by)
        other = _other(axis)
        yield f"Move to {other.capitalize()}", lambda: self._fill(other, (*self.slots[other].items, field))

    def _swap(self) -> None:
        turned = {"row": "column", "column": "row"}.get(self.spec.percent_of, self.spec.percent_of)
        self._change(rows=self.spec.columns, columns=self.spec.rows, percent_of=turned)

    def _refresh(self) -> None:
        table, jobs = self._document.table, self._context.jobs
        jobs.drop(self)
        self._stale = not self.isVisible()
        if table is None or self._stale:
            return
        spec = self.spec = self._specs.get(table.name, PivotSpec()).within(table)
        self._show_spec(table, spec)
        if not (spec.rows or spec.columns or spec.values or spec.summaries):
            self._show(NOTHING_CHOSEN)
            return
        self._allow(False)  # what is on show is no longer what was asked for
        jobs.start(self, "Working out the pivot table", partial(PivotText.of, table, spec), self._show, self._show)

    def _show_spec(self, table: Table, spec: PivotSpec) -> None:
        if not self._listed:
            self._listed, fields = True, list(_fields_of(table))
            for name in AXES:
                self.slots[name].offer(fields)
                self.slots[name].show_items((), ())  # a chip's menu depends on its column's kind
            self.slots["values"].offer((name, name) for name in table.names)
        for name, slot in self.slots.items():
            items = getattr(spec, name)
            slot.show_items(items, [_summary_name(each) if name == "summaries" else str(each) for each in items])
        self.totals.setChecked(spec.totals)
        self.subtotals.setChecked(spec.subtotals)
        self.subtotals.setVisible(max(len(spec.rows), len(spec.columns)) > 1)
        self.percent_of.choose(spec.percent_of)
        self.swap.setEnabled(bool(spec.rows or spec.columns))

    def _show(self, result: PivotText | str) -> None:
        text = None if isinstance(result, str) else result
        self.view.show_text(text)
        self.message.setText(result if isinstance(result, str) else "")
        self.stack.setCurrentWidget(self.view if text else self.message)
        self.title.setText(text.title if text else "")
        self.caption.setText(text.caption if text else "")
        self.percent_of.setVisible(bool(text and text.has_percentages and self.spec.rows and self.spec.columns))
        self._allow(text is not None)

    def _allow(self, allowed: bool) -> None:
        self.text = self.view.cells.text if allowed else None
        for each in (self.copy, self.pin, self.export):
            each.setEnabled(allowed)

    def _select_rows(self, cell: QModelIndex) -> None:
        if (text := self.text) is not None:
            self._document.select(text.pivot.members(cell.row(), text.line_at(cell.column())))

    def _copy(self, rows: range | None = None, places: range | None = None) -> None:
        def put(forms: tuple[str, str]) -> None:
            # One made in Python would crash the program's exit, as the clipboard outlives the interpreter.
            maker = QStringListModel([""])
            data = maker.mimeData([maker.index(0)])
            data.clear()
            data.setText(forms[0])
            data.setHtml(forms[1])
            QGuiApplication.clipboard().setMimeData(data)
            what = "the table" if rows is None else "the chosen cells"
            self._context.messages.succeeded(f"Copied {what}, to paste into a spreadsheet or Word.")

        if (text := self.text) is not None:
            copy = partial(text.for_clipboard, rows=rows, places=places, decimal_mark=region.decimal_mark())
            self._context.jobs.start(self.copy, "Copying", copy, put)

    def _pin(self) -> None:
        if (text := self.text) is not None:
            pin = partial(ask_to_pin, self._context, self, subject=text.pivot.source, view=KEY)
            self._context.jobs.start(self.pin, "Pinning", lambda _: text.sheet(), pin)

    def _export(self) -> None:
        if (text := self.text) is None:
            return

        def write(path: Path) -> None:
            operations.save(
                self._context,
                path,
                lambda work: engine.save_table(text.pivot.as_table(), path, replace=True, work=work),
            )

        dialogs.ask_to_save(self._context, self, "Export", text.title, TABLE, write, "xlsx")


def _other(axis: str) -> str:
    return AXES[1 - AXES.index(axis)]


def _summary_name(key: str) -> str:
    text = AGGREGATES[key].label
    return text if key.startswith("size") else text[0].upper() + text[1:]


def _fields_of(table: Table) -> Iterator[tuple[Grouping, str]]:
    """A date is offered by each period, so that one pick is enough."""
    for each in table.columns:
        if each.kind == "date":
            yield from ((Grouping(each.name, by), f"{each.name} by {by}") for by in WAYS["date"] if by)
        else:
            yield usual_grouping(each), each.name
