"""What the analyses share: choosing columns, the rows that have them all, and each category's reference level."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.views import pick
from engine.preprocessing.screening import is_plainly_id, unsuitable
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_LEVELS = 50
MOST_COLUMNS = 200
_ABSENCE = re.compile(r"(?i)(0[\W_]*)?(no|n|0|none|false|never|absent|negative|untreated|ctrl|control|placebo|sham)")
_GRADE = re.compile(r"(?:\w+ )?(?:I{1,3}|IV|V)[A-Ca-c]?")


def is_number(column: Column) -> bool:
    return column.kind == "number"


def is_grouping(column: Column) -> bool:
    """Labels, or a number with few values, such as 0 and 1."""
    return column.kind in ("category", "number") and summary_of(column).distinct <= MOST_LEVELS


def tells_nothing(column: Column) -> bool:
    """An ID, even in a short table, or a column that is constant, empty or text."""
    if unsuitable(column):
        return True
    return summary_of(column).distinct == len(column) and summary_of(column).whole and is_plainly_id(column)


def column_option(
    table: Table, name: str, label: str, help: str, suits: Callable[[Column], object], none: str = "Choose…"
) -> Setting:
    return pick(name, label, help, [each.name for each in table.columns if suits(each)], none=none)


def columns_option(table: Table, name: str, label: str, help: str, suits: Callable[[Column], object]) -> Setting:
    names = tuple((each.name, each.name) for each in table.columns if suits(each))
    return Setting(name, label, help, "several", (), high=MOST_COLUMNS, choices=names)


def complete_rows(columns: Sequence[Column]) -> tuple[np.ndarray, list[Note]]:
    """Those with a value in all of the `columns`, and a note that counts any others."""
    gaps = np.logical_or.reduce([each.gaps for each in columns])
    if gaps.all():
        raise InputError(f"No row has a value in all of {wording.names(each.name for each in columns)}; choose others.")
    names, lost = [each.name for each in columns if each.gap_count], int(gaps.sum())
    note = Note.of("rows_with_gaps_left_out", names, warning=lost > len(gaps) / 5, rows=lost, left=len(gaps) - lost)
    return np.flatnonzero(~gaps), [note] if lost else []


@dataclass(frozen=True, eq=False)
class Levels:
    """The values that a column has in some rows, in its own order, and each row's place among them."""

    names: tuple[str, ...]
    codes: np.ndarray
    ordered: bool

    @classmethod
    def of(cls, column: Column, rows: np.ndarray | None = None) -> "Levels":
        """The `rows`, by default all that have a value, must have no gaps."""
        used, codes = np.unique(column.data[~column.gaps if rows is None else rows], return_inverse=True)
        if column.continuous:
            return cls(tuple(map(wording.exact, used)), codes, True)
        ordered = bool(column.style.scale) and not column.style.unranked
        return cls(tuple(column.levels[code] for code in used), codes, ordered)

    @property
    def usual_reference(self) -> str:
        """The first of an order, or the level that reads as absence, or else the commonest."""
        absent = [name for name in self.names if _ABSENCE.fullmatch(name)]
        if self.ordered or all(map(_GRADE.fullmatch, self.names)):
            return self.names[0]
        return absent[0] if absent else self.names[int(np.bincount(self.codes).argmax())]

    def reference(self, column: Column, chosen: Values) -> int:
        """The place of the level that the others are compared with."""
        name = chosen.get(f"reference.{column.name}") or self.usual_reference
        if name not in self.names:
            raise InputError(
                f"No row that is used has {wording.quoted(name)} in {wording.quoted(column.name)}; "
                "choose another level to compare with."
            )
        return self.names.index(name)


def reference_option(column: Column) -> Setting:
    """For a column that has at least one value."""
    levels, help = Levels.of(column), "The level that the others are compared with."
    return pick(f"reference.{column.name}", f"{column.name}: compare with", help, levels.names, levels.usual_reference)
