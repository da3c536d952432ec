"""One case typed in, as a table of one row."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.preprocessing.conventions import read_like
from engine.preprocessing.inputs import Input
from engine.preprocessing.matching import UNSEEN, known_name
from engine.tables.cells.chosen import prepared
from engine.tables.cells.gaps import gap_marks
from engine.tables.cells.units import FRACTION
from engine.tables.column import Column
from engine.tables.table import Table

UNSEEN_TEXT = "(a label that training never saw)"
_PLAIN = {".": re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?"), ",": re.compile(r"-?[0-9]{1,15}")}


def case_table(inputs: Sequence[Input], values: Mapping[str, object]) -> Table:
    """Text is read as a new file's would be. An input that is empty, None or not given is a gap."""
    names = dict.fromkeys(each.name for each in inputs)
    given = {known_name(name, names): value for name, value in values.items()}
    read = [_read(each, given.get(each.name)) for each in inputs]
    return Table(tuple(column for column, _ in read), tuple(note for _, notes in read for note in notes), "this case")


def _read(wanted: Input, value: object) -> tuple[Column, list[Note]]:
    text = "" if value is None or value != value else str(value).strip()
    if text and (wanted.style.gap_marks or wanted.style.none_is_zero):
        kept = prepared(wanted.name, pa.chunked_array([[text]]), wanted.style)[0]
        text = kept[0].as_py() or ""
    if not wanted.continuous:
        label = value if value in wanted.levels else text
        return Column.from_labels(wanted.name, "category", pa.array([label or None], pa.string())), []
    style = replace(wanted.style, blank="", gap_codes=())
    plain = isinstance(value, Real) or _PLAIN[wanted.style.decimal_mark].fullmatch(text)
    if not text or (wanted.kind == "number" and plain and not isinstance(value, bool) and np.isfinite(float(text))):
        column, notes = read_like(wanted, Column(wanted.name, wanted.kind, np.array([float(text or "nan")])))
        return Column(wanted.name, wanted.kind, column.data, style=style), notes
    cell = pa.array([text])
    with suppress(InputError):
        column, notes = read_like(wanted, Column.from_labels(wanted.name, "text", cell))
        if not column.gap_count or gap_marks(cell)[0]:
            return Column(
                wanted.name, wanted.kind, column.data if column.continuous else np.array([np.nan]), style=style
            ), notes
    unit = "" if wanted.style.unit in ("", FRACTION) else f" in {wanted.style.unit}"
    like = "a date such as 2024-03-31" if wanted.kind == "date" else f"a number{unit}"
    raise InputError(
        f"{wording.quoted(wanted.name)} cannot be {wording.quoted(text)}; type {like}, or leave it empty if it is "
        "not known."
    )


def as_typed(inputs: Sequence[Input], row: np.ndarray) -> dict[str, str]:
    """A raw row as the texts that read back as it."""

    def text(each: Input, value: float) -> str:
        if np.isnan(value):
            return ""
        if not each.continuous:
            return UNSEEN_TEXT if value == UNSEEN else each.label(value)
        return (
            wording.date(value) if each.kind == "date" else wording.exact(value).replace(".", each.style.decimal_mark)
        )

    return {each.name: text(each, value) for each, value in zip(inputs, row.tolist(), strict=True)}
