"""What a part of a formula comes to, in every row."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.edits.values import typed_value
from engine.tables.cells.labels import label_kind
from engine.tables.cells.spellings import blanked, mask, trimmed
from engine.tables.column import Column

Sort = Literal["number", "date", "flag", "text"]
YES, NO = "yes", "no"
DIGITS_SHOWN = 15


@dataclass(frozen=True, eq=False)
class FormulaValues:
    """Text is an Arrow array with null gaps. The rest are float64 with NaN gaps; a flag is 1 or 0.

    `origin` names it in a refusal. `fixed` is the value, if it was typed into the formula.
    As text, a number has a spreadsheet's 15 digits, so that 0.1 + 0.2 is 0.3, unless it is `binary`.
    """

    sort: Sort
    data: Any
    origin: str = "a part of the formula"
    fixed: str | float | None = None
    binary: bool = False

    @property
    def gaps(self) -> np.ndarray:
        return mask(self.data.is_null()) if self.sort == "text" else np.isnan(self.data)

    def numbers(self) -> np.ndarray:
        if self.fixed == "":
            return np.full(len(self.data), np.nan)
        if self.sort in ("text", "date"):
            remedy = "use & to join text, or VALUE to read it as a number"
            remedy = remedy if self.sort == "text" else "use YEAR, or subtract another date to count days"
            held = "text" if self.sort == "text" else "dates"
            raise InputError(f"A number is needed, but {self.origin} holds {held}; {remedy}.")
        return self.data

    def dates(self) -> np.ndarray:
        if isinstance(self.fixed, str):
            return np.full(len(self.data), typed_value(self.fixed, "date") if self.fixed else np.nan)
        if self.sort != "date":
            raise InputError(f'A date is needed in place of {self.origin}; use a date column, or write "2024-01-31".')
        return self.data

    def flags(self) -> np.ndarray:
        if self.sort == "text" and self.fixed is None:
            # An earlier formula's yes and no, which are labels in the table.
            places = pc.index_in(pc.utf8_lower(self.data), value_set=pa.array([NO, YES]))
            if places.null_count > self.data.null_count:
                raise InputError(f'A test is needed in place of {self.origin}; compare it, like ward = "A".')
            return floats(places)
        return np.abs(np.sign(self.numbers()))

    def texts(self) -> pa.Array:
        if self.sort == "text":
            return self.data
        if self.sort == "flag":
            return pc.if_else(pa.array(self.data == 1, mask=self.gaps), YES, NO)
        values = self.data if self.binary or self.sort == "date" else _as_shown(self.data)
        return Column("", self.sort, values).texts().combine_chunks()

    def column(self, name: str) -> Column:
        if self.sort == "number" or self.sort == "date":
            return Column(name, self.sort, self.data + 0.0)
        column = Column.from_labels(name, "category", text_cells(trimmed(self.texts())).data)
        kind = label_kind(column.level_count, len(column) - column.gap_count)
        return Column(name, kind, column.data, column.labels)


def _as_shown(values: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.clip(DIGITS_SHOWN - np.ceil(np.log10(np.abs(values))), 0, 300)
        return np.round(values * scale) / scale


def floats(values: pa.Array) -> np.ndarray:
    """Nulls become NaN."""
    return values.cast(pa.float64()).to_numpy(zero_copy_only=False)


def number_cells(values: np.ndarray, sort: Sort = "number") -> FormulaValues:
    """What has no answer, such as a division by zero, is a gap."""
    earliest, latest = -62_135_596_800, 253_402_300_799  # the years 1 and 9999
    possible = (earliest <= values) & (values <= latest) if sort == "date" else np.isfinite(values)
    return FormulaValues(sort, np.where(possible, values, np.nan))


def text_cells(texts: pa.Array) -> FormulaValues:
    """Empty text is a gap."""
    return FormulaValues("text", blanked(texts, mask(pc.equal(texts, ""))))
