"""What predicting a file and one case have in common, and scoring a file's predictions against its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.tasks import Task
from engine.edits.derivation import raw_names
from engine.predictors.model import TIMES, Model, Prediction
from engine.preprocessing.inputs import Input
from engine.preprocessing.matching import UnmatchedColumns, find_columns, label_places, with_stand_ins
from engine.tables.column import Column
from engine.tables.kinds import convert
from engine.tables.table import Table
from engine.training.verdict import of_100
from engine.validation.class_balance import rare_class
from engine.validation.metrics import score_classes, score_numbers
from engine.validation.other_table import answered, read_answers
from engine.validation.survival_metrics import score_risks

CAVEAT = "That is a fair test only if the model never trained on these rows."


@dataclass(frozen=True, eq=False)
class Marked:
    """`actual` has an entry for each row, which is NaN where the file gives no answer."""

    scores: Mapping[str, float]
    summary: str
    actual: np.ndarray


def answer_names(model: Model) -> list[str]:
    return [name for name in (model.target, model.event) if name]


def mark(model: Model, table: Table, prediction: Prediction) -> tuple[Marked | None, list[Note]]:
    """Answers that are absent or unfit never stand in the way of the predictions."""
    try:
        columns = find_columns(answer_names(model), table)
        if not columns or any(column.gap_count == len(column) for column in columns):
            return None, []
        actual, notes = _read_answers(model, columns)
        known = answered(actual)
        if not known.any():
            return None, notes
        marker = {Task.CLASSIFICATION: _on_classes, Task.REGRESSION: _on_numbers, Task.SURVIVAL: _on_risks}[model.task]
        scores, summary = marker(model, actual[known], prediction, known)
    except InputError as refusal:
        if isinstance(refusal, UnmatchedColumns) and refusal.absent:
            return None, []
        return None, [Note.of("not_scored", [model.target], warning=True, refusal=str(refusal))]
    if lacking := int(np.count_nonzero(~known)):
        notes.append(Note.of("rows_unscored", [model.target], rows=lacking))
    return Marked(scores, summary, actual), notes


def _read_answers(model: Model, columns: list[Column]) -> tuple[np.ndarray, list[Note]]:
    style = model.target_style or columns[0].style
    target = Input(model.target, "category" if model.classes else "number", model.classes, style)
    actual, notes = read_answers(target, columns[0])
    return np.column_stack([actual, _events(model, columns[1])]) if model.event else actual, notes


def _events(model: Model, column: Column) -> np.ndarray:
    column = convert(column, "category")[0]
    happened = label_places([model.positive], column.levels) == 0
    if not happened.any():
        raise InputError(
            f"{wording.quoted(column.name)} never holds {wording.quoted(model.positive)}, which meant the event in "
            "training; if it did happen, spell it alike in both files."
        )
    return np.append(happened, np.nan)[column.data]


def _on_classes(
    model: Model, actual: np.ndarray, prediction: Prediction, known: np.ndarray
) -> tuple[dict[str, float], str]:
    assert prediction.codes is not None and prediction.probabilities is not None
    actual, codes = actual.astype(np.int32), prediction.codes[known]
    width = max(len(model.classes), int(actual.max()) + 1)
    chances = np.pad(prediction.probabilities[known], ((0, 0), (0, width - len(model.classes))))
    positive = model.classes.index(model.positive) if model.positive else None
    # The classes given are scored as they stand; only the ranking and the confidence come from the probabilities.
    scores, by_chance = (score_classes(actual, each, positive) for each in (np.eye(width)[codes], chances))
    scores |= {name: by_chance[name] for name in ("roc_auc", "log_loss") if name in by_chance}
    counts = np.bincount(actual, minlength=width)[: len(model.classes)]
    finding = ""
    if (rare := rare_class(counts)) is not None:
        found, name = np.count_nonzero(codes[actual == rare] == rare), wording.quoted(model.classes[rare])
        alarms = wording.count(int(np.count_nonzero(codes[actual != rare] == rare)), "false alarm")
        finding = f"Finds {found:,} of the {counts[rare]:,} {name}, at the cost of {alarms}. "
    return scores, (
        f"{finding}Right on {of_100(float(np.mean(codes == actual)))} of 100 rows, going by the "
        f"{wording.count(len(actual), 'row')} with a true answer; always guessing "
        f"{wording.quoted(model.classes[counts.argmax()])} gets {of_100(counts.max() / len(actual))}."
    )


def _on_numbers(
    model: Model, actual: np.ndarray, prediction: Prediction, known: np.ndarray
) -> tuple[dict[str, float], str]:
    with np.errstate(over="ignore", invalid="ignore"):
        scores, spread = score_numbers(actual, prediction.values[known]), np.abs(actual - actual.mean()).mean()
    guess = f"; always guessing their mean is off by {wording.number(spread, 3)}" if spread else ""
    error = wording.number(scores.get("mae", np.inf), 3)
    return scores, f"Off by {error} on average in {wording.count(len(actual), 'row')} with a true answer{guess}."


def _on_risks(
    model: Model, actual: np.ndarray, prediction: Prediction, known: np.ndarray
) -> tuple[dict[str, float], str]:
    scores = score_risks(actual, prediction.values[known])
    if "concordance" not in scores:
        raise InputError("These rows hold too few events; add more rows.")
    return scores, (
        f"Of two of the {len(actual):,} rows with a true answer, it says whose event comes first "
        f"{100 * scores['concordance']:.0f} times in 100; tossing a coin gets 50."
    )


def with_chosen_columns(
    model: Model, table: Table, columns: Mapping[str, str | None] | None
) -> tuple[Table, list[Note]]:
    names = [*(each.name for each in model.inputs), *answer_names(model)]
    return with_stand_ins(table, columns or {}, dict.fromkeys([*names, *raw_names(model.derivations, names)]))


def as_the_model_names(
    model: Model, table: Table, columns: Mapping[str, str | None] | None
) -> tuple[Table, list[Note]]:
    table, notes = with_chosen_columns(model, table, columns)
    table, derived_notes = model.derived(table)
    return table, notes + derived_notes


def times_of(model: Model, times: Sequence[float] | str) -> tuple[list[float], list[Note]]:
    """Those of the times, given or typed, that the model can answer for. With none, it picks round ones."""
    asked = TIMES.check(times)
    if model.task != Task.SURVIVAL:
        if asked:
            raise InputError("Only a model of the time to an event predicts at chosen times; leave the times out.")
        return [], []
    known, notes = [time for time in asked if time <= model.horizon], []
    if beyond := [wording.number(time) for time in asked[len(known) :]]:
        code = "predicted_beyond_follow_up" if model.follow_up else "predicted_beyond_last_event"
        notes.append(Note.of(code, [model.target], warning=True, moments=beyond, last=model.horizon))
    return known or model.landmarks, notes


def interval_of(
    model: Model, values: np.ndarray, percent: int
) -> tuple[tuple[np.ndarray, np.ndarray] | None, list[Note]]:
    """The intervals around predicted numbers, or a note on why there are none."""
    if model.task != Task.REGRESSION:
        return None, []
    if model.intervals is None:
        return None, [Note.of("untested_intervals")]
    try:
        return model.intervals.around(values, percent), []
    except InputError as refusal:
        return None, [Note.of("intervals_refused", refusal=str(refusal))]
