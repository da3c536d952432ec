"""The rows that a regression uses, whose they are, and whether they can bear its inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.analyses.choices import complete_rows
from engine.analyses.regression.design import CodedInput, DesignMatrix
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Values
from engine.core.work import Work
from engine.diagnostics.design import subjects_of, usual_dataset
from engine.tables.table import Table
from engine.validation.dataset import Dataset, at_rows

RARE_LEVEL = 0.05
EVENTS_PER_COEFFICIENT = 10
HIGH_INFLATION = 10


def usable_rows(table: Table, chosen: Values, roles: Sequence[str]) -> tuple[np.ndarray, list[Note]]:
    """`roles` are the options, besides the inputs, that name a column."""
    names = [*(chosen[role] for role in roles if chosen[role] is not None), *chosen["inputs"]]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{wording.quoted(twice[0])} is chosen twice, and can play only one part; take one away.")
    if not len(table):
        raise InputError("This table has no rows; open another, or undo the step that removed them.")
    return complete_rows([table[name] for name in names])


def without_lopsided_levels(
    table: Table, chosen: Values, rows: np.ndarray, extremes: dict[str, np.ndarray]
) -> tuple[np.ndarray, list[Note]]:
    """A level has no finite ratio if all its rows are at one of the `extremes`: masks of `rows`, by their wording.

    Such rows say nothing about the other coefficients, so those of a rare level can be left out.
    """
    notes, kept = [], np.ones(len(rows), bool)
    for name in (each for each in chosen["inputs"] if chosen.get(f"reference.{each}") is not None):
        coded = CodedInput.of(at_rows(table[name], rows), chosen)
        sizes, left = np.bincount(coded.values), len(coded.levels)
        for words, extreme in extremes.items():
            for level in np.flatnonzero(np.bincount(coded.values, extreme) == sizes):
                size, label, left = int(sizes[level]), coded.levels[level], left - 1
                if left < 2 or level == coded.reference or size > RARE_LEVEL * len(rows):
                    raise InputError(
                        f"Every row with {wording.quoted(label)} in {wording.quoted(name)} has {words}, so the fit "
                        "cannot converge (separation); leave that input out, or merge the level with another."
                    )
                kept &= coded.values != level
                notes.append(Note.of("level_left_out", [name], warning=True, level=label, rows=size, outcome=words))
    return rows[kept], notes


@dataclass(frozen=True, eq=False)
class RegressionSample:
    """`subjects` numbers each row's subject from 0, if any has several rows."""

    rows: np.ndarray
    design: DesignMatrix
    subjects: np.ndarray | None
    notes: tuple[Note, ...]

    @classmethod
    def of(
        cls, table: Table, chosen: Values, rows: np.ndarray, dataset: Callable[[], Dataset], work: Work
    ) -> "RegressionSample":
        """`dataset` poses the same question to training, whose search for subjects is used."""
        design = DesignMatrix.of([at_rows(table[name], rows) for name in chosen["inputs"]], chosen)
        work.report(0.1, "Looking for repeated subjects")
        subjects, notes = (None, []) if chosen["independent"] else _subjects(table, chosen, rows, dataset, work)
        work.report(0.3, "Fitting")
        return cls(rows, design, subjects, (*notes, *_overlap_notes(design), *_code_notes(design, chosen)))

    def size(self, events: int | None = None) -> str:
        """As in '180 rows of 18 subjects, 40 events'."""
        whose = "" if self.subjects is None else f" of {wording.count(int(self.subjects.max()) + 1, 'subject')}"
        happened = "" if events is None else f", {wording.count(events, 'event')}"
        return f"{wording.count(len(self.rows), 'row')}{whose}{happened}"

    def scarcity_notes(self, count: int, noun: str) -> list[Note]:
        width = len(self.design.coefficients) - 1
        if count >= EVENTS_PER_COEFFICIENT * width:
            return []
        warning = count < EVENTS_PER_COEFFICIENT * width / 2
        return [Note.of("few_per_coefficient", warning=warning, cases=wording.count(count, noun), width=width)]


def _subjects(
    table: Table, chosen: Values, rows: np.ndarray, dataset: Callable[[], Dataset], work: Work
) -> tuple[np.ndarray | None, list[Note]]:
    name = chosen["subject"]
    if name is None:
        try:
            found = subjects_of(usual_dataset(dataset()), work)
        except InputError:  # too few rows to train on, and so to tell
            found = None
        # As an input, a subject has a coefficient of its own already.
        if found is None or (found.is_label and found.columns[0] in chosen["inputs"]):
            return None, []
        if not found.is_label:
            return None, [Note.of("rows_may_share_subjects", found.columns, warning=True)]
        name = found.columns[0]
    column = table[name]
    subjects = np.unique(np.where(column.gaps, np.nan, column.data)[rows], return_inverse=True, equal_nan=False)[1]
    count = int(subjects.max()) + 1
    if count == len(rows):
        return None, [Note.of("subjects_do_not_repeat", [name])] if chosen["subject"] else []
    return subjects, [] if chosen["subject"] else [Note.of("subjects_modelled", [name], subjects=count, rows=len(rows))]


def _code_notes(design: DesignMatrix, chosen: Values) -> list[Note]:
    """1, 2 and 3 may be a dose, or three hospitals."""
    amounts = (each for each in design.inputs if not each.levels and f"reference.{each.name}" in chosen)
    values = {each.name: np.unique(each.values) for each in amounts}
    names = [name for name, own in values.items() if own[0] in (0, 1) and (np.diff(own) == 1).all()]
    return [Note.of("codes_as_amount", [name], warning=len(values[name]) <= 4) for name in names]


def _overlap_notes(design: DesignMatrix) -> list[Note]:
    """Variance inflation, for inputs with one coefficient: the levels of a category overlap by their nature."""
    places = design.places(*((each,) for each in design.inputs))
    inflation = np.linalg.pinv(np.atleast_2d(np.corrcoef(design.matrix[:, places], rowvar=False))).diagonal()
    high = {
        design.name_at(place): factor
        for place, factor in zip(places, inflation, strict=True)
        if factor > HIGH_INFLATION and len(design.coefficients[place][0][0].compared) == 1
    }
    return [Note.of("inputs_overlap", high, inflation=max(high.values()))] if high else []
