"""What every edit offers."""

from typing import ClassVar

from engine.notes import Note
from engine.tables.table import Table
from engine.work import Work


class Step:
    """Subclasses are frozen dataclasses of plain values, known by the name that they give as `stored_as`."""

    stored: ClassVar[dict[str, type["Step"]]] = {}
    stored_as: ClassVar[str]

    def __init_subclass__(cls, stored_as: str) -> None:
        cls.stored_as = stored_as
        Step.stored[stored_as] = cls

    @property
    def title(self) -> str:
        """What it does, as a short command: 'Remove the column “age”'."""
        raise NotImplementedError

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        """A table that shares the unchanged columns, and one sentence on what changed, with its count."""
        raise NotImplementedError
