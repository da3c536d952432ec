"""Everything that the user is working on. Views observe it, and never call each other."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

if TYPE_CHECKING:
    import numpy as np

    from engine.evaluate.run import Run
    from engine.models.model import Model
    from engine.tables.table import Table


@dataclass(frozen=True, eq=False)
class NamedModel:
    name: str
    model: Model


class Document(QObject):
    """`column` is the one being looked at. `roles` holds a word for each column that is not a plain input.

    `selection` marks the chosen rows of `table`, and is None when there are none.
    """

    table_opened = Signal()
    table_changed = Signal()
    column_chosen = Signal()
    roles_changed = Signal()
    selection_changed = Signal()
    runs_changed = Signal()
    run_chosen = Signal()
    model_opened = Signal()
    prediction_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.table: Table | None = None
        self.column = ""
        self.roles: dict[str, str] = {}
        self.selection: np.ndarray | None = None
        self.runs: list[Run] = []
        self.run: Run | None = None
        self.opened_models: list[NamedModel] = []
        self.table_to_predict: Table | None = None
        self._numbers: dict[int, int] = {}
        self._runs_made = 0

    def open_table(self, table: Table) -> None:
        """Earlier runs stay: each keeps the table that it was made from."""
        from engine.explore.columns import first_of_interest  # loaded by now, as a table exists

        self.table, self.column, self.roles = table, first_of_interest(table), {}
        self.select(None)
        self.table_opened.emit()
        self.table_changed.emit()
        self.choose_run(None)

    def change_table(self, table: Table) -> None:
        self.table = table
        self.select(None)
        self.table_changed.emit()

    def select(self, rows: np.ndarray | None) -> None:
        self.selection = rows if rows is not None and rows.any() else None
        self.selection_changed.emit()

    def choose_column(self, name: str) -> None:
        """A view that has yet to hear of a new table may name a column of the old one, which is ignored."""
        if self.table is not None and name in self.table:
            self.column = name
            self.column_chosen.emit()

    def set_roles(self, roles: dict[str, str]) -> None:
        self.roles = roles
        self.roles_changed.emit()

    def add_run(self, run: Run, choose: bool = True) -> None:
        self._runs_made += 1
        self._numbers[id(run)] = self._runs_made
        self.runs.append(run)
        self.runs_changed.emit()
        if choose:
            self.choose_run(run)

    def remove_run(self, run: Run) -> None:
        self.runs.remove(run)
        del self._numbers[id(run)]
        self.runs_changed.emit()
        if self.run is run:
            self.choose_run(self.runs[-1] if self.runs else None)

    def choose_run(self, run: Run | None) -> None:
        self.run = run
        self.run_chosen.emit()

    def run_name(self, run: Run) -> str:
        return f"{self._numbers[id(run)]}. {run.title}"

    def open_model(self, name: str, model: Model) -> None:
        self.opened_models = [*(each for each in self.opened_models if each.name != name), NamedModel(name, model)]
        self.model_opened.emit()

    def set_table_to_predict(self, table: Table) -> None:
        self.table_to_predict = table
        self.prediction_changed.emit()
