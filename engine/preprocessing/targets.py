"""Which task a target column poses."""

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.tasks import Task
from engine.preprocessing.screening import unsuitable
from engine.tables.cells.words import NOT_TICKED, words_of
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_NUMBERED_CLASSES = 10
MOST_CLASSES = 200
MOST_CODES = 40
CLASS_NAMES = {"class", "label", "category", "type", "cluster", "klasse", "classe", "clase"}
TARGET_NAMES = {"target", "class", "label", "outcome", "y", "result", "diagnosis", "species", "survived", "died"}
CODE_NAMES = (
    TARGET_NAMES | CLASS_NAMES | {"fault", "error", "defect", "failure", "status", "reason", "cause", "product"}
)
CODE_NAMES |= {"fehler", "grund", "diagnose", "defaut", "motif", "fallo", "causa", "guasto"}
POSITIVE_WORDS = {"1", "yes", "y", "true", "t", "positive", "pos", "+", "present", "malignant", "ja", "oui", "si", "sí"}


def judge_task(column: Column) -> Task:
    """Labels are classes, and so are two numbers, a few whole ones that each recur, and codes."""
    if not column.continuous:
        return Task.CLASSIFICATION
    filled = column.data[~column.gaps]
    if len(np.unique(filled[:1_000])) > MOST_NUMBERED_CLASSES:
        return Task.CLASSIFICATION if _are_class_codes(column, filled) else Task.REGRESSION
    values = np.unique(filled)
    coded = few_and_recurring(len(values), len(filled)) and (values == np.round(values)).all()
    return Task.CLASSIFICATION if column.kind == "number" and (len(values) == 2 or coded) else Task.REGRESSION


def _are_class_codes(column: Column, filled: np.ndarray) -> bool:
    """Amounts can recur as codes do, so the name must allow it too. Codes are scattered, and end in any digit."""
    words = set(words_of(column.name))
    named = bool(words) and words <= CLASS_NAMES
    if column.kind != "number" or column.style.unit or not (named or words & CODE_NAMES) or (filled % 1).any():
        return False
    values, counts = np.unique(filled, return_counts=True)
    if len(values) > MOST_CODES or np.median(counts) < 5:
        return False
    as_long = values[0] >= 100 and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}")
    return named or bool(as_long and np.median(np.diff(values)) > 2 and np.isin(values % 10, (0, 5, 9)).mean() < 0.75)


def few_and_recurring(distinct: int, rows: int) -> bool:
    """Whether so many different numbers in so many rows are likely to be codes or grades."""
    return distinct <= MOST_NUMBERED_CLASSES and rows >= 5 * distinct


def file_column(table: Table) -> str | None:
    """The one that says which of several files each row came from."""
    return next((note.columns[0] for note in table.notes if note.code == "files_joined" and note.columns), None)


def likely_target(table: Table) -> str:
    """A first guess for the form: a column with a telling name, or else the last that could be one."""
    possible = [column.name for column in table.columns if column.kind != "date" and not unsuitable(column)]
    possible = [name for name in possible if name != file_column(table)]
    named = [name for name in possible if name.casefold() in TARGET_NAMES]
    return (named or possible or table.names)[-1]


def check_target(column: Column, task: Task) -> None:
    name = wording.quoted(column.name)
    if column.kind == "date":
        raise InputError(f"{name} holds dates, which cannot be predicted; choose a column of numbers or classes.")
    if task == Task.REGRESSION and not column.continuous:
        raise InputError(f"{name} holds labels, not numbers; predict it as classes, or change its kind to number.")


def check_classes(column: Column) -> None:
    if column.level_count > MOST_CLASSES or (column.level_count > 20 and column.level_count > len(column) / 2):
        raise InputError(
            f"{wording.quoted(column.name)} has {column.level_count:,} different values in {len(column):,} rows, too "
            "many to learn as classes; choose another target, or predict it as a number if it is one."
        )


def usual_positive(classes: tuple[str, ...], counts: np.ndarray) -> str:
    """Of two classes, the one that means yes, or else the rarer: that is the one people are looking for."""
    if len(classes) != 2:
        return ""
    meaning_yes = [label for label in classes if label.casefold() in POSITIVE_WORDS]
    if NOT_TICKED in classes:
        return classes[classes[0] == NOT_TICKED]
    if len(meaning_yes) == 1 and classes != ("1", "2"):
        return meaning_yes[0]
    return classes[int(counts[1] <= counts[0])]


def positive_choices(column: Column) -> list[str]:
    """The two classes of a column that has two, the usual positive one first; otherwise none."""
    if summary_of(column).distinct != 2 or column.kind == "date":
        return []
    classes: tuple[str, ...]
    if column.continuous:
        low, high = (summary_of(column).statistics[end] for end in ("minimum", "maximum"))
        classes, counts = (wording.exact(low), wording.exact(high)), np.array(summary_of(column).spark)
    else:
        classes, counts = column.levels, column.label_counts()
    return sorted(classes, key=lambda label: label != usual_positive(classes, counts))
