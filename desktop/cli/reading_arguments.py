"""The options for reading as command-line arguments, and back."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from engine.core import wording
from engine.core.errors import InputError

if TYPE_CHECKING:
    from engine.tables.source import ColumnOptions, ReadOptions

# For each flag, the field that it sets and the meaning of its words.
_WORDS: dict[str, tuple[str, dict[str, Any]]] = {
    "decimal": ("decimal_mark", {"point": ".", "comma": ",", ".": ".", ",": ","}),
    "dates": ("day_first", {"day-first": True, "month-first": False}),
}
_FOR_FILE = ("sheet", "encoding", "separator", "header_row", "last_row", "sample_rows", "sample_seed")
_SWITCHES = ("half_limits", "literal", "none_is_zero")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the table", "Whatever is not given is worked out.").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="such as utf-8, cp1251 or shift_jis")
    add("--separator", metavar="MARK", help="one character, or comma, semicolon, tab, bar, spaces, wide-spaces, none")
    add("--header-row", metavar="ROW", type=int, help="the row with the column names, from 1; 0 if there is none")
    add("--last-row", metavar="ROW", type=int, help="the last row of data")
    add("--sample-rows", metavar="ROWS", type=int, help="read only this many rows, drawn at random from the whole file")
    add("--sample-seed", metavar="SEED", type=int, help="another number draws other rows; 0 unless given")
    for flag, value, text in (
        ("--keep", "ROWS", "keep rows that look like headings, totals, notes or repeats, or are overlong"),
        ("--decimal", "[COLUMN=]MARK", "point or comma"),
        ("--dates", "[COLUMN=]ORDER", "day-first or month-first"),
        ("--gap", "[COLUMN=]TEXT", "a mark for a missing value, such as 9999"),
        ("--kind", "COLUMN=KIND", "number, category, date or text"),
        ("--first-year", "COLUMN=YEAR", "the earliest year that two digits can mean"),
        ("--half-limits", "COLUMN", "read <5 as 2.5"),
        ("--literal", "COLUMN", "keep labels such as N/A"),
        ("--none-is-zero", "COLUMN", "read “none” and “nil” as 0"),
    ):
        add(flag, metavar=value, action="append", default=[], help=f"{text}; may be repeated")


def any_given(arguments: Namespace) -> bool:
    """Answers without loading the engine, which the window does later."""
    repeated = ("keep", "gap", "kind", "first_year", *_WORDS, *_SWITCHES)
    return any(getattr(arguments, name) not in (None, []) for name in (*_FOR_FILE, *repeated))


def read_options(arguments: Namespace) -> ReadOptions:
    from engine.tables.source import ReadOptions

    by_column: dict[str, dict[str, Any]] = {}
    for column, field, value in _choices(arguments):
        fields = by_column.setdefault(column, {})
        fields[field] = (*fields.get(field, ()), value) if field == "gap_marks" else value
    for_file = {
        name: getattr(arguments, name) for name in _FOR_FILE if getattr(arguments, name) is not None
    } | by_column.pop("", {})
    return ReadOptions(keep=arguments.keep, **for_file).with_columns(by_column)


def _choices(arguments: Namespace) -> Iterator[tuple[str, str, Any]]:
    """The column, or "" for the whole file, with the field and its value."""
    for flag, (field, words) in _WORDS.items():
        for column, word in map(_split, getattr(arguments, flag)):
            if word not in words:
                known = wording.listed(list(words)[:2], last="or")
                raise InputError(f"--{flag} cannot be {wording.quoted(word)}; choose {known}.")
            yield column, field, words[word]
    # Older versions of argparse turn the value -- into an empty list.
    for column, mark in (_split("--" if pair == [] else pair) for pair in arguments.gap):
        yield column, "gap_marks", mark
    for column, kind in map(_split, arguments.kind):
        if not column:
            raise InputError(f"--kind {wording.quoted(kind)} names no column; write it as COLUMN=KIND.")
        yield column, "kind", kind
    for column, year in map(_split, arguments.first_year):
        if not (column and year.isdecimal() and len(year) == 4):
            raise InputError("--first-year needs a column and a year; write it as in born=1900.")
        yield column, "first_year", int(year)
    for field in _SWITCHES:
        for column in filter(None, getattr(arguments, field)):
            yield column, field, True


def _split(pair: str) -> tuple[str, str]:
    """At the last sign, since a column may be named <=50K."""
    column, _, value = pair.rpartition("=")
    return column, value


def named_values(option: str, given: Sequence[str], names: Sequence[str]) -> list[tuple[str, str]]:
    """At the first equals sign, unless that is within one of the `names`."""
    pairs = []
    for pair in given:
        if "=" not in pair:
            raise InputError(f"{option} {wording.quoted(pair)} has no equals sign; write it as NAME=VALUE.")
        name = max((name for name in names if pair.startswith(f"{name}=")), key=len, default=pair.partition("=")[0])
        pairs.append((name, pair[len(name) + 1 :]))
    return pairs


def difference(options: ReadOptions, present: ReadOptions) -> str:
    """What to add to a command that reads by the `present` options."""
    had = set(_arguments(present))
    return " ".join(
        f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"
        for flag, value in _arguments(options)
        if (flag, value) not in had
    )


def sample_hint(refusal: InputError) -> str:
    """The argument for the sample that it offers, if it offers one."""
    if not refusal.fixes:
        return ""
    from engine.tables.source import ReadAgain

    offers = (fix for fix in refusal.fixes if isinstance(fix, ReadAgain) and not fix.review)
    return "".join(
        f" [{fix.label}: --sample-rows {rows}]" for fix in offers if (rows := fix.source.options.sample_rows)
    )


def _arguments(options: ReadOptions) -> Iterator[tuple[str, str]]:
    from engine.tables.source import SEPARATOR_NAMES, ReadOptions

    separators = {mark: name for name, mark in SEPARATOR_NAMES.items()}
    for field in _FOR_FILE:
        if (value := getattr(options, field)) != getattr(ReadOptions, field):
            yield _flag(field), str(separators.get(value, value) if field == "separator" else value)
    yield from (("--keep", rows) for rows in options.keep)
    yield from _conventions(options, "")
    for column in options.columns:
        yield from _conventions(column, f"{column.name}=")
        for field in ("kind", "first_year"):
            if (value := getattr(column, field)) is not None:
                yield _flag(field), f"{column.name}={value}"
        yield from ((_flag(field), column.name) for field in _SWITCHES if getattr(column, field))


def _conventions(options: ReadOptions | ColumnOptions, prefix: str) -> Iterator[tuple[str, str]]:
    for flag, (field, words) in _WORDS.items():
        if (value := getattr(options, field)) is not None:
            yield f"--{flag}", prefix + next(word for word, meaning in words.items() if meaning == value)
    yield from (("--gap", prefix + mark) for mark in options.gap_marks)


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")
