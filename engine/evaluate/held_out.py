"""Predictions for rows that the model making them did not train on."""

from dataclasses import dataclass, replace

import numpy as np

from engine import wording
from engine.edits.derivation import derivations_of, derive
from engine.errors import InputError
from engine.evaluate.events import read_events
from engine.evaluate.question import Examples, Question
from engine.evaluate.scores import score_classes, score_numbers
from engine.evaluate.survival_scores import discordance, score_risks
from engine.models.decision import Cut, decide
from engine.notes import Note
from engine.prepare.inputs import UNSEEN, Input, find_columns, match_column, match_inputs, reading_notes, take_rows
from engine.tables.table import Table
from engine.work import Work

FEWEST_ROWS_FOR_SPREAD = 5


@dataclass(frozen=True, eq=False)
class HeldOut:
    """`outputs` has a column for each of `classes`, or one of numbers. `folds` says which split tested each row.

    In survival, `actual` has two columns, as a problem's answers do, and the outputs are risks.
    `groups` numbers the rows that were kept together, if any were.
    """

    rows: np.ndarray
    actual: np.ndarray
    outputs: np.ndarray
    folds: np.ndarray
    classes: tuple[str, ...]
    cut: Cut | None = None
    groups: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def predicted(self) -> np.ndarray:
        return decide(self.outputs, self.cut) if self.classes else self.outputs[:, 0]

    def scores(self, positive: str = "", constant: bool = False) -> dict[str, float]:
        """A `constant` guess ranks no row above another, whatever small differences there are between folds."""
        if self.actual.ndim == 2:
            scores = score_risks(self.actual, self.predicted)
            return scores | {"hazard_ratio": 1.0} if constant else scores
        if not self.classes:
            return score_numbers(self.actual, self.outputs[:, 0])
        scores = score_classes(self.actual, self.outputs, self.classes.index(positive) if positive else None, self.cut)
        return scores | {"roc_auc": 0.5} if constant and "roc_auc" in scores else scores

    def take(self, which: np.ndarray) -> "HeldOut":
        rows, actual, outputs, folds = (each[which] for each in (self.rows, self.actual, self.outputs, self.folds))
        groups = None if self.groups is None else self.groups[which]
        return replace(self, rows=rows, actual=actual, outputs=outputs, folds=folds, groups=groups)

    def spreads(self, names: tuple[str, ...]) -> dict[str, float]:
        """The standard deviation of these scores between folds."""
        sizes = np.bincount(self.folds)
        if len(sizes) < 2 or sizes.min() < FEWEST_ROWS_FOR_SPREAD:
            return {}
        by_fold = [self.take(self.folds == fold).scores() for fold in range(len(sizes))]
        everywhere = [name for name in names if all(name in scores for scores in by_fold)]
        return {name: float(np.std([scores[name] for scores in by_fold], ddof=1)) for name in everywhere}

    def losses(self) -> np.ndarray:
        """What each row adds to the headline error: 1 for a wrong class, the squared miss, or its misordered pairs."""
        if self.actual.ndim == 2:
            return discordance(self.actual, self.predicted)
        return (self.predicted != self.actual).astype(float) if self.classes else (self.predicted - self.actual) ** 2


def gather(parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]], classes: tuple[str, ...]) -> HeldOut:
    """Each split's rows, answers and outputs, put back in the table's order."""
    rows, actual, outputs = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    folds = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
    outputs = np.pad(outputs, ((0, 0), (0, max(len(classes) - outputs.shape[1], 0))))
    return HeldOut(rows, actual, outputs, folds, classes).take(np.argsort(rows, kind="stable"))


def examples_from(table: Table, question: Question) -> tuple[Examples, tuple[str, ...], list[Note]]:
    """Another table's rows as answers to the same question. Classes that training lacked are pooled in a last one."""
    name = wording.quoted(question.target)
    used = [question.target, question.event, *(each.name for each in question.inputs)]
    table, derived_notes = derive(derivations_of(question.table, used), used, table, Work())
    try:
        (column,) = find_columns([question.target], table)
    except InputError:
        raise InputError(
            f"{table.name} has no column {name} to test against; choose a file with the answers."
        ) from None
    raw, notes = match_inputs(question.inputs, table)
    answers, answer_notes = match_column(Input.of(question.answer_column), column)
    if question.event:
        events = read_events(find_columns([question.event], table)[0], question.positive)[0]
        answers = np.column_stack([answers, events])
    rows = np.flatnonzero(~np.isnan(answers).reshape(len(table), -1).any(axis=1))
    if len(rows) == 0:
        raise InputError(f"{name} is empty in {table.name}, so there is nothing to test against; choose another file.")
    if len(rows) < len(table):
        text = f"{wording.count(len(table) - len(rows), 'row')} with no value for {name} could not be tested."
        notes.append(Note(text, (question.target,)))
    answers, classes = answers[rows], question.classes
    if not classes:
        notes += answer_notes
    elif (unknown := answers == UNSEEN).any():
        example = wording.quoted(column.text_at(rows[unknown][0]))
        if unknown.all():
            raise InputError(
                f"In {table.name}, {name} holds labels such as {example}, but training had {wording.names(classes)}; "
                "spell them alike in both files."
            )
        wrong = wording.count(int(unknown.sum()), "row")
        text = f"Classes that training never saw, such as {example}, count as wrong in {wrong}."
        notes.append(Note(text, (question.target,), warning=True))
        answers, classes = np.where(unknown, len(classes), answers), (*classes, "(not in training)")
    notes = [
        Note(f"In {table.name}: {note}", note.columns, note.warning)
        for note in (*reading_notes(question.inputs, table), *derived_notes, *notes)
    ]
    return Examples(take_rows(raw, rows), answers.astype(np.int32) if classes else answers, rows), classes, notes
