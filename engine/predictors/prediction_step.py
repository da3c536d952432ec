"""A model's answers as a new column."""

from dataclasses import dataclass

from engine.core.notes import Note
from engine.core.work import Work
from engine.predictors.model import Model
from engine.tables.column import Column
from engine.tables.table import Step, Table, unused_name


@dataclass(frozen=True, eq=False)
class AddPredictions(Step):
    model: Model
    name: str

    @property
    def title(self) -> str:
        return f"Add the {'predictions' if self.model.task.supervised else 'clusters'} as a column"

    @property
    def learns(self) -> bool:
        return True

    def sources(self, table: Table) -> list[Column]:
        names = [each.name for each in self.model.inputs]
        return [table[name] for name in names] if not self.model.task.supervised and {*names} <= {*table.names} else []

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        column = self.model.predict(table, work=work).as_column(unused_name(self.name, table.names))
        return table.with_columns([column]), Note.of("prediction_column_added", [column.name], rows=len(table))
