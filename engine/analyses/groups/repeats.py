"""Rows that are not one case each: several of one subject, or one that stands for many."""

from contextlib import suppress

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.sampling import fingerprints
from engine.core.settings import Setting, Values
from engine.core.tasks import Task
from engine.core.views import pick
from engine.core.work import Work
from engine.diagnostics.design import subjects_of
from engine.preprocessing.screening import ID_WORDS, SERIAL_WORDS
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table
from engine.validation.counts import count_column
from engine.validation.dataset import make_dataset
from engine.validation.vocabulary import SUBJECTS, words_of

FEWEST_MATCHED = 3
MOST_CASES = 5_000_000
_NAMING = {*ID_WORDS, *SUBJECTS, "pair"}


def subject_option(table: Table, outcome: Column, others: list[Column], group: Column | None = None) -> Setting:
    """Its default is what is noticed: a column, or the traits that a subject's rows share, named in one choice."""
    taken = {each.name for each in (outcome, *others)}
    noticed = _matching(table, group, taken) or _noticed(table, outcome)
    if len(noticed) == 1 and noticed[0] in taken:
        noticed = ()
    names = [each.name for each in table.columns if each.name not in taken and each.kind != "date"]
    usual = _as_choice(noticed) if noticed else None
    help = "The column that says whose row it is, where one person, animal or thing has several rows."
    return pick("subject", "Subject", help, list(dict.fromkeys([*names, *filter(None, [usual])])), usual, "None")


def subject_codes(table: Table, outcome: Column, choice: str | None, rows: np.ndarray) -> np.ndarray | None:
    """A number from 0 for each of the `rows`, or None if no subject repeats. A gap is a subject of its own."""
    if choice is None:
        return None
    columns = [table[name] for name in ((choice,) if choice in table else _noticed(table, outcome))]
    codes = np.unique(fingerprints([each.data[rows] for each in columns], Work()), return_inverse=True)[1]
    blank = np.logical_and.reduce([each.gaps[rows] for each in columns])
    used, codes = np.unique(np.where(blank, -1 - np.arange(len(rows)), codes), return_inverse=True)
    return codes if len(used) < len(rows) else None


def counts_option(table: Table, outcome: str, other: str | None = None) -> tuple[Setting, ...]:
    """Nothing unless this looks like a table of counts."""
    if (counts := count_column(table, outcome)) is None or counts.name == other:
        return ()
    help = "In a table of counts, the column that says how many cases a row stands for."
    return (pick("counts", "Counts", help, [counts.name], counts.name, "None"),)


def counted(table: Table, chosen: Values, rows: np.ndarray, notes: list[Note]) -> np.ndarray:
    """Each row as often as it counts."""
    if not (name := chosen.get("counts")):
        return rows
    times = table[name].data[rows]
    if not 0 < times.sum() <= MOST_CASES:
        raise InputError(
            f"{wording.quoted(name)} must count from 1 to {MOST_CASES:,} cases in all; set Counts to None."
        )
    notes.append(Note.of("rows_stand_for_cases", [name], rows=len(rows), cases=int(times.sum())))
    return np.repeat(rows, times.astype(int))


def means_by(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(codes, values) / np.bincount(codes)


def _as_choice(names: tuple[str, ...]) -> str:
    return names[0] if len(names) == 1 else f"rows alike in {wording.listed(names, len(names))}"


def _noticed(table: Table, outcome: Column) -> tuple[str, ...]:
    task = Task.REGRESSION if outcome.continuous else Task.CLASSIFICATION
    with suppress(InputError):  # a table that nothing can be learned from shows no subjects either
        if found := subjects_of(make_dataset(table, outcome.name, task, None, None), Work()):
            return found.columns
    return ()


def _matching(table: Table, group: Column | None, taken: set[str]) -> tuple[str, ...]:
    """An ID that most rows share with a row of another group. It shows in tables too small for any other sign."""
    for column in table.columns if group else ():
        words = words_of(column.name)
        if column.name in taken or not words & _NAMING or not words <= _NAMING | SERIAL_WORDS | {"name"}:
            continue
        assert group is not None
        rows, subjects = np.flatnonzero(~(column.gaps | group.gaps)), summary_of(column).distinct
        cells = len(np.unique(fingerprints([column.data[rows], group.data[rows]], Work())))
        if subjects >= FEWEST_MATCHED and cells >= max(1.5 * subjects, 0.9 * len(rows)):
            return (column.name,)
    return ()
