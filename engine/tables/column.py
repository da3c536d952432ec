"""One column of a table, in the form that the rest of the engine computes on."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core import wording
from engine.core.errors import InputError

Kind = Literal["number", "category", "date", "text"]
KINDS: tuple[Kind, ...] = get_args(Kind)
GAP_CODE = -1
DAY = 86_400
MOST_NATURALLY_SORTED = 5_000
CELLS_GLANCED, MOST_CLOCK_HOURS = 20, 10_000

_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_WORDS_AND_DIGITS = re.compile(r"([^0-9]*)0*([0-9]*)")


@dataclass(frozen=True)
class Style:
    """How a column's cells were understood. A model keeps it, so that a new file is read as in training.

    Two-digit years start at `first_year`. `half_limits` reads <5 as 2.5. `none_is_zero` reads “none” and “nil” as 0.
    `literal` takes cells as written: it keeps labels such as N/A, and looks for none of the meanings below.

    `blank` is what an empty cell stands for. `gap_codes` are those `gap_marks` that the values gave away, such as 99.
    `scale` holds labels from lowest to highest; an `unranked` one, such as months, is no amount to a model.
    `separator` parts the choices in a cell. An `hourly` date counts by
    its time of day too. `own_mark` and `own_order` say that the file or the user settled the decimal mark and the
    order of dates, so that a model's are not needed.
    """

    decimal_mark: str = "."
    day_first: bool = True
    gap_marks: tuple[str, ...] = ()
    first_year: int = 1950
    half_limits: bool = False
    literal: bool = False
    none_is_zero: bool = False
    unit: str = ""
    blank: str = ""
    gap_codes: tuple[str, ...] = ()
    scale: tuple[str, ...] = ()
    unranked: bool = False
    separator: str = ""
    hourly: bool = False
    own_mark: bool = field(default=False, compare=False)
    own_order: bool = field(default=False, compare=False)


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers and dates (Unix seconds) are float64 with NaN gaps. Categories and text are int32 codes into `labels`.

    `cells` holds the text as the file had it (null where empty), so that a change of kind loses nothing. It may be an
    Arrow dictionary, where `spelling` always gives strings. The `description` is a variable's label, or the wording of
    a survey's question.
    """

    name: str
    kind: Kind
    data: np.ndarray
    labels: pa.Array | None = None
    cells: pa.ChunkedArray | None = None
    style: Style = field(default_factory=Style)
    description: str = ""

    def __post_init__(self) -> None:
        self.data.flags.writeable = False

    @classmethod
    def from_labels(
        cls, name: str, kind: Kind, texts: pa.Array | pa.ChunkedArray, cells: pa.ChunkedArray | None = None
    ) -> "Column":
        """A category or text column from strings, in which nulls are gaps."""
        labels = pc.unique(texts).drop_null()
        labels = labels.take(_label_order(labels))
        codes = pc.index_in(texts, value_set=labels).fill_null(GAP_CODE)
        return cls(name, kind, codes.to_numpy().astype(np.int32, copy=False), labels, cells)

    @classmethod
    def from_distinct(cls, name: str, labels: pa.Array) -> "Column":
        """The same, but sooner, for strings that all differ."""
        order, codes = _label_order(labels), np.empty(len(labels), np.int32)
        codes[order] = np.arange(len(labels), dtype=np.int32)
        return cls(name, "category", codes, labels.take(order))

    def __len__(self) -> int:
        return len(self.data)

    @property
    def continuous(self) -> bool:
        return self.kind in ("number", "date")

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return () if self.labels is None else tuple(self.labels.to_pylist())

    @cached_property
    def memo(self) -> dict[str, Any]:
        """Where other modules keep what they have worked out about this column."""
        return {}

    @cached_property
    def nbytes(self) -> int:
        return self.data.nbytes + sum(each.nbytes for each in (self.labels, self.cells) if each is not None)

    @property
    def level_count(self) -> int:
        return 0 if self.labels is None else len(self.labels)

    @property
    def gaps(self) -> np.ndarray:
        return np.isnan(self.data) if self.continuous else self.data == GAP_CODE

    @cached_property
    def gap_count(self) -> int:
        return int(np.count_nonzero(self.gaps))

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The least and the greatest value of a column that has some."""
        return float(np.fmin.reduce(self.data)), float(np.fmax.reduce(self.data))

    @cached_property
    def clock(self) -> Literal["", "minutes", "seconds"]:
        """For hours that the file wrote with a colon, the finest part that they have."""
        if self.kind != "number" or self.style.unit != "h" or self.cells is None:
            return ""
        rows = np.flatnonzero(~self.gaps)
        if not any(":" in (text or "") for text in self.cells.take(rows[:CELLS_GLANCED]).to_pylist()):
            return ""
        if self.extremes[0] < 0 or self.extremes[1] >= MOST_CLOCK_HOURS:
            return ""
        return "seconds" if (np.round(self.data[rows] * 3_600_000) % 60_000).any() else "minutes"

    def label_counts(self) -> np.ndarray:
        """How many rows have each label."""
        return code_counts(self.data, self.level_count)

    def text_at(self, row: int) -> str:
        """One cell as text; a gap is empty."""
        value = self.data[row].item()
        if self.labels is not None:
            return "" if value == GAP_CODE else self.labels[value].as_py()
        if value != value:
            return ""
        return wording.date(value) if self.kind == "date" else wording.exact(value)

    def shown_at(self, row: int) -> str:
        """As `text_at`, but with times as a clock has them."""
        if self.clock and not np.isnan(hours := self.data[row].item()):
            return wording.clock(hours, self.clock == "seconds")
        return self.text_at(row)

    def texts(self) -> pa.ChunkedArray:
        """Every value as plain text that reads back the same; gaps are null."""
        if self.labels is not None:
            return pa.chunked_array([self.labels.take(pa.array(self.data, mask=self.gaps))])
        if self.kind == "number":
            return pa.chunked_array([_number_texts(self.data, self.gaps)])
        moments = pa.array(self._moments(), mask=self.gaps)
        filled = self.data[~self.gaps]
        if not (filled % DAY).any():
            moments = moments.cast(pa.date32())
        elif not (filled % 1).any():
            moments = moments.cast(pa.timestamp("s"))
        return pa.chunked_array([moments.cast(pa.string())])

    def spelling(self) -> pa.ChunkedArray:
        """The cells as the file had them, or `texts` for a column that came from no file."""
        if self.cells is None:
            return self.texts()
        return self.cells.cast(pa.string()) if pa.types.is_dictionary(self.cells.type) else self.cells

    def take(self, rows: np.ndarray) -> "Column":
        """These rows, in this order. Labels that none of them has are forgotten."""
        data = self.data[rows]
        cells = None if self.cells is None else self.cells.take(rows)
        if self.labels is None:
            return replace(self, data=data, cells=cells)
        used = code_counts(data, self.level_count) > 0
        renumbered = np.append(np.cumsum(used) - 1, GAP_CODE).astype(np.int32)
        return replace(self, data=renumbered[data], labels=self.labels.filter(pa.array(used)), cells=cells)

    def order(self, descending: bool = False) -> np.ndarray:
        """The rows in sorted order: ties keep theirs, and gaps come last either way."""
        keys = np.where(self.gaps, np.nan, self.data)
        return np.argsort(-keys if descending else keys, kind="stable")

    def series(self) -> pd.Series:
        if self.kind == "number":
            return pd.Series(self.data, copy=True)
        if self.kind == "date":
            return pd.Series(self._moments())
        if self.kind == "category":
            return pd.Series(pd.Categorical.from_codes(self.data.copy(), list(self.levels), bool(self.style.scale)))
        return pd.Series(self.texts(), dtype="str")

    def _moments(self) -> np.ndarray:
        microseconds = np.round(np.nan_to_num(self.data) * 1e6).astype(np.int64).view("datetime64[us]")
        return np.where(self.gaps, np.datetime64("NaT", "us"), microseconds)


def code_counts(codes: np.ndarray, labels: int) -> np.ndarray:
    """How often each of so many labels occurs among codes that may be gaps."""
    return np.bincount(codes + 1, minlength=labels + 1)[1:]


def loose_name(name: str) -> str:
    """A name without the letter case and stray spaces that people do not mean."""
    return " ".join(name.split()).casefold()


def check_kind(kind: object) -> None:
    if kind not in KINDS:
        raise InputError(f"{wording.quoted(kind)} is not a kind of column; choose {wording.listed(KINDS, last='or')}.")


def _number_texts(values: np.ndarray, gaps: np.ndarray) -> pa.Array:
    # Arrow writes large whole floats with an exponent, which would spoil IDs and timestamps.
    whole = (values == np.round(values)) & (np.abs(values) < 2**53)
    as_whole = pa.array(np.where(whole, values, 0).astype(np.int64)).cast(pa.string())
    return pc.if_else(pa.array(whole), as_whole, pa.array(values, mask=gaps).cast(pa.string()))


def _natural_key(label: str) -> tuple[float, list[tuple[str, int, str]], str]:
    value = float(label) if _DECIMAL.fullmatch(label) else np.inf
    pieces = _WORDS_AND_DIGITS.findall(label.casefold())
    return value, [(words, len(digits), digits) for words, digits in pieces], label


def _label_order(labels: pa.Array) -> np.ndarray:
    """Numbers by value, and 'ward 2' before 'ward 10', while there are few enough labels to read as a list."""
    if len(labels) <= MOST_NATURALLY_SORTED:
        keys = list(map(_natural_key, labels.to_pylist()))
        return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
    if pc.max(pc.binary_length(labels)).as_py() > 8:
        return pc.sort_indices(labels).to_numpy()
    # Short codes sort several times faster as whole numbers, in the same order.
    padded = pc.ascii_rpad(labels, 8, "\0").cast(pa.binary(8))
    return np.argsort(np.frombuffer(padded.buffers()[1], ">u8", len(labels), padded.offset * 8).astype(np.uint64))
