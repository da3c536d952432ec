"""Where a table came from and how it was read: plain values, enough to read it again."""

import codecs
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, get_args

from engine.core import system, wording
from engine.core.errors import InputError
from engine.core.notes import QuickFix
from engine.tables.column import Kind, check_kind

SPACES, WIDE_SPACES, NO_SEPARATOR = " ", "  ", "\x1f"
SEPARATOR_NAMES = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "bar": "|",
    "spaces": SPACES,
    "wide-spaces": WIDE_SPACES,
    "none": NO_SEPARATOR,
}
NO_HEADER = 0
PASTED = "Pasted cells"
# The code of the note on a table that is a sample of its file.
SAMPLED = "file_sampled"

Rows = Literal["headings", "totals", "notes", "repeats", "overlong"]
OPTIONAL_ROWS: tuple[Rows, ...] = get_args(Rows)


@dataclass(frozen=True)
class ColumnOptions:
    """Choices for one column, which outrank those for the file. The last four are as in `Style`."""

    name: str
    kind: Kind | None = None
    decimal_mark: str | None = None
    day_first: bool | None = None
    gap_marks: tuple[str, ...] = ()
    first_year: int | None = None
    half_limits: bool = False
    literal: bool = False
    none_is_zero: bool = False

    def __post_init__(self) -> None:
        if self.kind is not None:
            check_kind(self.kind)
        _check_conventions(self)
        object.__setattr__(self, "gap_marks", _marks(self.gap_marks))

    @property
    def any_made(self) -> bool:
        return vars(self) != vars(_NO_CHOICES) | {"name": self.name}


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. Rows count from 1, as in a spreadsheet; `header_row` 0 means no names.

    `keep` names the rows that are to stay although they do not look like data. With `sample_rows`, only so many are
    read, drawn at random by `sample_seed`.
    """

    encoding: str | None = None
    separator: str | None = None
    decimal_mark: str | None = None
    day_first: bool | None = None
    header_row: int | None = None
    last_row: int | None = None
    sheet: str | None = None
    gap_marks: tuple[str, ...] = ()
    keep: tuple[Rows, ...] = ()
    columns: tuple[ColumnOptions, ...] = ()
    sample_rows: int | None = None
    sample_seed: int = 0

    def __post_init__(self) -> None:
        _check_conventions(self)
        _check_encoding(self.encoding)
        for row, least in ((self.header_row, NO_HEADER), (self.last_row, 1)):
            if row is not None and (type(row) is not int or row < least):
                raise InputError(f"{wording.quoted(row)} is not a row number; the first row is 1.")
        if self.sample_rows is not None and (type(self.sample_rows) is not int or self.sample_rows < 1):
            raise InputError(
                f"A sample cannot have {wording.quoted(self.sample_rows)} rows; give a whole number from 1."
            )
        if type(self.sample_seed) is not int or not 0 <= self.sample_seed < 2**63:
            raise InputError(f"{wording.quoted(self.sample_seed)} is not a seed; give a whole number from 0.")
        if not set(self.keep) <= set(OPTIONAL_ROWS):
            raise InputError(f"Those are not rows to keep; choose among {wording.listed(OPTIONAL_ROWS)}.")
        object.__setattr__(self, "separator", _separator(self.separator))
        object.__setattr__(self, "gap_marks", _marks(self.gap_marks))
        object.__setattr__(self, "keep", tuple(self.keep))
        object.__setattr__(self, "columns", tuple(self.columns))

    def changed(self, kinds: Mapping[str, Kind] | None = None, **changes: Any) -> "ReadOptions":
        known = [*(each.name for each in fields(self)), "kinds"]
        if unknown := [name for name in changes if name not in known]:
            choices = wording.listed(known, len(known))
            raise InputError(f"{wording.quoted(unknown[0])} is not an option for reading; choose among {choices}.")
        return replace(self, **changes).with_columns({name: {"kind": kind} for name, kind in (kinds or {}).items()})

    def with_columns(self, changes: Mapping[str, Mapping[str, Any]]) -> "ReadOptions":
        """With these fields changed for each named column."""
        columns = {each.name: each for each in self.columns}
        for name, changed in changes.items():
            columns[name] = replace(columns.get(name) or ColumnOptions(name), **changed)
        return replace(self, columns=tuple(each for each in columns.values() if each != ColumnOptions(each.name)))

    @property
    def expects_commas(self) -> bool:
        """Whether a decimal comma was chosen, for the file or for any column."""
        return "," in (self.decimal_mark, *(each.decimal_mark for each in self.columns))

    def column(self, name: str) -> ColumnOptions:
        """The column's own choices, without those for the file."""
        return next((each for each in self.columns if each.name == name), None) or ColumnOptions(name)


@dataclass(frozen=True)
class Source:
    """A file by its absolute `path` and any `more` with the same columns, or else the `text` that was pasted.

    Once it has been read, `summary` says how.
    """

    path: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)
    text: str = field(default="", repr=False)
    more: tuple[str, ...] = ()
    summary: str = field(default="", compare=False)

    @classmethod
    def of_files(cls, paths: Iterable[str | os.PathLike]) -> "Source":
        if not (distinct := list(dict.fromkeys(str(Path(path).absolute()) for path in paths))):
            raise InputError("No file was given; name at least one.")
        return cls(distinct[0], more=tuple(distinct[1:]))

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, *self.more) if self.path else ()

    @property
    def name(self) -> str:
        first = (system.file_name(self.path) or self.path) if self.path else PASTED
        return f"{first} and {len(self.more):,} more" if self.more else first

    def changed(self, **changes: Any) -> "Source":
        return replace(self, options=self.options.changed(**changes))


def _check_conventions(options: ColumnOptions | ReadOptions) -> None:
    if options.decimal_mark not in (None, ".", ","):
        raise InputError(f"{wording.quoted(options.decimal_mark)} is not a decimal mark; choose “.” or “,”.")
    if options.day_first not in (None, True, False):
        raise InputError(f"{wording.quoted(options.day_first)} does not say if the day is first; give True or False.")


def _check_encoding(encoding: str | None) -> None:
    try:
        if encoding is not None:
            "a".encode(codecs.lookup(encoding).name)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"{wording.quoted(encoding)} is not an encoding; try utf-8, utf-16 or cp1252.") from None


def _separator(given: str | None) -> str | None:
    if given is None or given in SEPARATOR_NAMES.values():
        return given
    text = "\t" if given == r"\t" else SEPARATOR_NAMES.get(str(given).casefold(), str(given))
    if text != WIDE_SPACES and (len(text) != 1 or not text.isascii() or text.isalnum() or text in '"\r\n\0'):
        names = wording.listed(SEPARATOR_NAMES, len(SEPARATOR_NAMES), "or")
        raise InputError(f"{wording.quoted(given)} cannot separate cells; give one punctuation mark, or {names}.")
    return text


def _marks(given: Iterable[object] | str | float) -> tuple[str, ...]:
    if isinstance(given, tuple) and not given:
        return ()
    marks = [given] if isinstance(given, str | int | float) else given
    return tuple(dict.fromkeys(filter(None, (str(mark).strip() for mark in marks))))


_NO_CHOICES = ColumnOptions("")


@dataclass(frozen=True, eq=False)
class ReadAgain(QuickFix):
    """With `review`, the user first sees the options."""

    source: Source
    review: bool = False
