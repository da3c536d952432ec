"""The first look at a table: its notes, what is worth a look, and a card for each column."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

import engine
from desktop.pages.explore.overview_cards import ColumnCards, FindingCards
from desktop.services.context import Abilities, Context
from desktop.services.operations import select_rows
from desktop.widgets.layouts import column, row, scrolling
from desktop.widgets.notes import NotesStrip
from desktop.widgets.text import ElidedLabel, button, label
from engine.api.tables import ChartSpec, Table, notes_with_edits

if TYPE_CHECKING:
    from engine.api.pictures import Finding, View

HANDFUL = 6
NOTES_IN_PLACE = 3
LOOKING = "Looking for patterns…"
NOTHING = "Nothing stands out: no pattern here is both strong and more than chance could give."
CAUTION = "Patterns that chance would hardly give. None of them shows a cause."


class Overview(QWidget):
    """`chart_asked` gives the `ChartSpec` to open in the builder. It works only while it is on show."""

    manual = "overview.md"
    chart_asked = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._document, self._jobs = context, context.document, context.jobs
        self._table: Table | None = None
        self._found: list[Finding] = []
        self._unfinished = False

        self.notes = NotesStrip(
            "Notes on this table", NOTES_IN_PLACE, lambda fix: context.messages.fix_taken.emit(fix, None)
        )
        self.findings = FindingCards(context.appearance, "Worth a look")
        self.columns = ColumnCards(context.appearance, "A card for each column")
        self.status = ElidedLabel("faint")
        self.more, self.again = button("", self._show_more, "link"), button("Look again", self._search, "link")
        self.whole: dict[str, QPushButton] = {}
        self._heading = heading = row(
            label("Worth a look", "heading"), (self.status, 1), self.again, self.more, spacing=12
        )
        heading.setContentsMargins(0, 0, 10, 0)
        heading.addStrut(self.more.sizeHint().height())
        lower = row(label("Columns", "heading"), label("Click any card to open its chart.", "faint"), None, spacing=12)
        self.area = scrolling(column(self.notes, heading, self.findings, lower, self.columns, None, margin=4))
        self.setLayout(column(self.area))

        self.findings.chosen.connect(self._open)
        self.columns.chosen.connect(lambda chosen: self.chart_asked.emit(ChartSpec(chosen.name)))
        for cards in (self.findings, self.columns):
            cards.reached.connect(partial(self._scroll_to, cards))
        self._document.table_opened.connect(lambda: self.area.verticalScrollBar().setValue(0))
        self._document.table_changed.connect(self._refresh)

    def link_to(self, views: Iterable[View[Table]]) -> None:
        """Pictures of the whole table."""
        for view in views:
            self.whole[view.key] = button(view.label, partial(self._ask_for, view.key), "link")
            self._heading.addWidget(self.whole[view.key])

    def abilities(self) -> Abilities:
        return {}

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # a minimised window may as well finish
            self._jobs.drop(self)

    def _refresh(self) -> None:
        table = self._document.table
        if table is None or not self.isVisible():
            return
        if table is not self._table:
            self._table = table
            self.notes.show_notes(notes_with_edits(table))
            self.columns.show_columns(table.columns)
            self._search()
        elif self._unfinished and not self._jobs.running(self):
            self._search()

    def _search(self) -> None:
        if (table := self._table) is not None:
            self._show([], LOOKING)
            self._unfinished = True
            self._jobs.start(
                self, "Finding patterns", lambda work: engine.findings(table, work), self._finished, self._refused
            )

    def _finished(self, found: list[Finding]) -> None:
        self._show(found, CAUTION if found else NOTHING)

    def _refused(self, reason: str) -> None:
        self._show([], reason)
        self.again.show()

    def _show(self, found: list[Finding], status: str) -> None:
        self._found, self._unfinished = found, False
        self.status.setText(status)
        self.again.hide()
        self._show_first(HANDFUL)

    def _show_more(self) -> None:
        self._show_first(HANDFUL if len(self.findings.subjects) > HANDFUL else len(self._found))

    def _show_first(self, count: int) -> None:
        self.findings.show_cards(self._found[:count])
        hidden = len(self._found) - count
        self.more.setText(f"Show {hidden} more" if hidden > 0 else "Show fewer")
        self.more.setVisible(len(self._found) > HANDFUL)

    def _open(self, finding: Finding) -> None:
        if finding.rows and self._table is not None:
            select_rows(self._context, self._table, np.array(finding.rows))
        self.chart_asked.emit(finding.spec)

    def _ask_for(self, view: str) -> None:
        self.chart_asked.emit(ChartSpec(view=view))

    def _scroll_to(self, cards: QWidget, card: QRect) -> None:
        middle = card.translated(cards.pos()).center()
        self.area.ensureVisible(middle.x(), middle.y(), 0, card.height() // 2 + 4)
