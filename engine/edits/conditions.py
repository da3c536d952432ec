"""Which rows meet a condition, and which cells hold what is sought."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work
from engine.edits.values import shown_cell, typed_value
from engine.tables.ambiguities import ambiguous_cells
from engine.tables.cells.spellings import mask
from engine.tables.column import DAY, Column, Kind, code_counts
from engine.tables.table import Table

Test = Literal[
    "is", "is_not", "one_of", "none_of", "under", "at_most", "over", "at_least", "top", "bottom",
    "contains", "lacks", "starts", "gap", "filled",
]  # fmt: skip

WITHOUT_VALUE: dict[Test, str] = {"gap": "is a gap", "filled": "is not a gap"}
_EQUALITY: dict[Test, str] = {"is": "is", "is_not": "is not"}
_AMOUNTS: dict[Test, str] = {"over": "is over", "at_least": "is at least", "under": "is under", "at_most": "is at most"}
_DATES: dict[Test, str] = {
    "over": "is after",
    "at_least": "is on or after",
    "under": "is before",
    "at_most": "is on or before",
}
_WORDS: dict[Test, str] = {"contains": "contains", "lacks": "does not contain", "starts": "starts with"}
WITH_LIST: dict[Test, str] = {"one_of": "is one of", "none_of": "is none of"}
WITH_COUNT: dict[Test, str] = {"top": "is in the top", "bottom": "is in the bottom"}
_LATEST: dict[Test, str] = {"top": "is in the latest", "bottom": "is in the earliest"}
_COMMONEST: dict[Test, str] = {"top": "is in the commonest", "bottom": "is in the rarest"}
TESTS: dict[Kind, dict[Test, str]] = {
    "number": _AMOUNTS | _EQUALITY | WITH_LIST | WITH_COUNT | WITHOUT_VALUE,
    "date": _DATES | _EQUALITY | WITH_LIST | _LATEST | WITHOUT_VALUE,
    "category": _EQUALITY | WITH_LIST | _WORDS | _COMMONEST | WITHOUT_VALUE,
    "text": _WORDS | _EQUALITY | WITH_LIST | _COMMONEST | WITHOUT_VALUE,
}
_COMPARE = {
    "is": np.equal,
    "under": np.less,
    "at_most": np.less_equal,
    "over": np.greater,
    "at_least": np.greater_equal,
}
_OPPOSITES: dict[Test, Test] = {"is_not": "is", "none_of": "one_of", "lacks": "contains", "filled": "gap"}


@dataclass(frozen=True)
class Condition:
    """A gap is not over, under or equal to anything. `contains`, `lacks` and `starts` ignore capitals.

    A test `WITH_LIST` has `values`, of which an empty one is a gap. One `WITH_COUNT` takes in all that tie for last.
    """

    column: str
    test: Test
    value: str = ""
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        value = "" if self.test in WITHOUT_VALUE else f" {wording.quoted(self.value)}"
        if self.test in WITH_LIST:
            value = f" {wording.listed(map(shown_cell, self.values), 4)}"
        elif self.test in WITH_COUNT:
            value = f" {self.value.strip()}"
        return f"{wording.quoted(self.column)} {(TESTS['number'] | _WORDS)[self.test]}{value}"

    def rows(self, table: Table, among: np.ndarray | None = None) -> np.ndarray:
        """A mask. `among` marks the rows that compete for the top or the bottom, if not all do."""
        column = table[self.column]
        if self.test not in TESTS[column.kind]:
            raise InputError(f"The condition {self} does not suit a {column.kind} column; choose another.")
        if self.test in WITH_COUNT:
            return _leading(
                column, self._count(), self.test == "top", ~column.gaps & (True if among is None else among)
            )
        if self.test not in WITHOUT_VALUE and not (self.values if self.test in WITH_LIST else self.value.strip()):
            noun = "values" if self.test in WITH_LIST else "value"
            raise InputError(f"Give the {noun} to compare {wording.quoted(self.column)} with.")
        test = _OPPOSITES.get(self.test, self.test)
        met = _among(column, self.values) if test == "one_of" else _meets(column, test, self.value.strip())
        return ~met if self.test in _OPPOSITES else met

    def _count(self) -> int:
        if not re.fullmatch(r"0*[1-9][0-9]{0,11}", text := re.sub(r",(?=[0-9]{3}\b)", "", self.value.strip())):
            raise InputError(f"Say how many of {wording.quoted(self.column)} to take, as a whole number such as 10.")
        return int(text)


def _among(column: Column, values: tuple[str, ...]) -> np.ndarray:
    if column.labels is None:
        return reduce(np.logical_or, (_meets(column, "is" if each else "gap", each) for each in values))
    labels = pc.is_in(column.labels, value_set=pa.array(values, column.labels.type))
    return np.append(mask(labels), "" in values)[column.data]


def _leading(column: Column, count: int, highest: bool, among: np.ndarray) -> np.ndarray:
    """Rows with the largest or the smallest values, or with the labels that most or fewest rows have."""
    if column.continuous:
        scores, rivals = column.data, column.data[among]
    else:
        counts = code_counts(column.data[among], column.level_count)
        scores, rivals = np.append(counts, 0)[column.data], counts[counts > 0]
    if count >= len(rivals):
        return among
    last = np.partition(rivals, place := -count if highest else count - 1)[place]
    return among & (scores >= last if highest else scores <= last)


def first_condition(column: Column) -> Condition:
    """One to start from: a category's first label, or a test that waits for its value."""
    test = next(iter(TESTS[column.kind]))
    return Condition(column.name, test, column.labels[0].as_py() if test == "is" and column.labels else "")


def _meets(column: Column, test: Test, text: str) -> np.ndarray:
    if test == "gap":
        return column.gaps
    if column.continuous:
        value = typed_value(text, column.kind)
        whole_days = column.kind == "date" and ":" not in text and value % DAY == 0
        return _COMPARE[test](np.floor(column.data / DAY) * DAY if whole_days else column.data, value)
    if test == "is":
        labels = pc.equal(column.labels, text)
    else:
        labels = (pc.starts_with if test == "starts" else pc.match_substring)(column.labels, text, ignore_case=True)
    return np.append(mask(labels), False)[column.data]


@dataclass(frozen=True, eq=False)
class Found:
    """`cells` has a mask of rows for the place of each column with a match, and `rows` marks those with any."""

    cells: dict[int, np.ndarray]
    rows: np.ndarray
    count: int


def find(table: Table, sought: str | Note, work: Work) -> Found:
    """The cells that match some text, or those that a note is about."""
    if isinstance(sought, Note):
        cells = {table.names.index(name): rows for name, rows in ambiguous_cells(sought, table).items()}
    else:
        text, number = sought.strip(), np.nan
        with suppress(InputError):
            number = typed_value(text, "number")
        masks = work.map(lambda column: _matching(column, text, number), table.columns)
        cells = {place: hits for place, hits in enumerate(masks) if hits.any()}
    cells = dict(sorted(cells.items()))
    rows = reduce(np.logical_or, cells.values(), np.zeros(len(table), bool))
    return Found(cells, rows, sum(int(np.count_nonzero(hits)) for hits in cells.values()))


def _matching(column: Column, sought: str, number: float) -> np.ndarray:
    """Labels and dates that contain the text, in any capitals, numbers that equal it, and cells written with it."""
    if not column.continuous:
        hits = _meets(column, "contains", sought)
    elif column.kind == "number":
        hits = column.data == number
    elif re.fullmatch(r"[-\d: ]+", sought):
        hits = mask(pc.match_substring(column.texts(), sought))
    else:
        hits = np.zeros(len(column), bool)
    if column.cells is None:
        return hits
    # Only the gaps are searched for plain digits, or 7 would find every 17 and 0.75.
    only_gaps = not column.continuous or (not np.isnan(number) and re.fullmatch(r"[-+.\d]+", sought))
    rows = np.flatnonzero(column.gaps) if only_gaps else slice(None)
    written = column.cells.take(rows).cast(pa.string()) if only_gaps else column.spelling()
    hits[rows] |= mask(pc.match_substring(written, sought, ignore_case=True))
    return hits
