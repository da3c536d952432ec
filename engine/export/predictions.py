"""A table with a model's answers beside its own columns."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.notes import Note, sentence
from engine.core.sentences.modelling import MAY_LEAK
from engine.core.tasks import Task
from engine.core.work import Work
from engine.edits.derivation import needs_no_steps
from engine.export.csv_file import write_csv
from engine.export.reasons import REASONS, main_reasons
from engine.export.table_file import write_xlsx
from engine.predictors.intervals import COVERAGE
from engine.predictors.model import Model, Prediction
from engine.preprocessing.matching import reading_notes
from engine.preprocessing.out_of_range import row_warnings
from engine.storage.destinations import PREDICTIONS
from engine.tables.column import Column
from engine.tables.table import Table, unused_name
from engine.training.predicting import CAVEAT, answer_names, as_the_model_names, interval_of, mark, times_of
from engine.training.refits import NEW, as_model, fits_without, training_places, unseen_outputs
from engine.training.run import Run


@dataclass(frozen=True, eq=False)
class Predicted:
    """`added` are the prediction and what goes with it, under names that `source` does not use.

    `notes` covers both the reading of the source and the prediction. `interval` holds the lower and the upper ends.
    `flagged` marks the rows that are unlike any in training. `scores` and `summary` are empty with no true answers.
    `prepared` is the source with the model's steps taken.
    """

    source: Table
    added: tuple[Column, ...]
    prediction: Prediction
    notes: tuple[Note, ...]
    interval: tuple[np.ndarray, np.ndarray] | None
    flagged: np.ndarray
    prepared: Table
    scores: Mapping[str, float] = field(default_factory=dict)
    summary: str = ""

    def save(self, path: str | os.PathLike[str], work: Work | None = None, *, replace: bool = False) -> None:
        """As CSV or a workbook. The source's cells go out as they came in, so codes and long IDs are not rewritten.

        Only earlier predictions are written over, unless `replace`.
        """
        columns, source = (*self.source.columns, *self.added), self.source.source
        if PREDICTIONS.check(path, replace, source.paths if source else ()) == "csv":
            write_csv(path, [(column.name, column.spelling()) for column in columns], work)
        else:
            write_xlsx(path, columns, work or Work(), as_spelt=True)


def predict_table(
    model: Model,
    table: Table,
    work: Work | None = None,
    *,
    columns: Mapping[str, str | None] | None = None,
    coverage: int = COVERAGE.default,
    run: Run | None = None,
    reasons: int = REASONS.default,
    times: Sequence[float] | str = (),
) -> Predicted:
    """`columns` names, for any of the model's columns, the one of the table to use, or None to leave it as gaps.

    `coverage` is how many true values in 100 the interval around a number should hold.
    Given the `run` that made the model, rows that it trained on are predicted by fits that never saw them.
    `reasons` is how many of each row's main reasons to add.
    A survival model adds the chance of no event by each of the `times`, or else by a few round ones.
    """
    percent, reasons = COVERAGE.check(coverage), REASONS.check(reasons)
    moments, time_notes = times_of(model, times)
    matched, notes = as_the_model_names(model, table, columns)
    notes += time_notes
    whole, raw = work or Work(), model.read_inputs(matched)[0]
    work = whole.part(0, 0.1 if reasons else 1)
    prediction = model.predict(matched, work=work.part(0, 0.3))
    places = np.full(len(raw), NEW) if run is None else training_places(run, table, raw, work)
    if run is not None and (own := int(np.count_nonzero(places != NEW))):
        prediction = model.decided(unseen_outputs(run, places, raw, work.part(0.3, 1)), prediction.notes)
        notes.append(Note.of("training_rows_predicted", rows=own))
    interval, interval_notes = interval_of(model, prediction.values, percent)
    warnings, texts = _with_first_rows(*row_warnings(raw, model.inputs, model.summaries), notes)
    added = [prediction.as_column(unused_name("prediction", table.names))]

    def add(name: str, values: np.ndarray, labels: pa.Array | None = None) -> None:
        fresh = unused_name(name, [*table.names, *(each.name for each in added)])
        added.append(Column(fresh, "number" if labels is None else "category", values.copy(), labels))

    if interval:
        add(f"lower_{percent}", interval[0])
        add(f"upper_{percent}", interval[1])
    if prediction.probabilities is not None:
        for label, chances in zip(prediction.classes, prediction.probabilities.T, strict=True):
            add(f"probability_{label}", chances)
    if model.threshold is not None:  # or a reader finds "yes" beside a probability of 0.2, and no reason
        add(f"threshold_{model.positive}", np.full(len(table), model.threshold))
    for label, share in zip(model.classes, model.base_rates.shares, strict=True) if model.base_rates else ():
        add(f"usual_share_{label}", np.full(len(table), share))
    if model.task == Task.SURVIVAL:
        curves = model.survival(matched, moments, work=work.quiet())
        for unseen, fitted in fits_without(run, places, work.quiet()) if run else ():
            assert run is not None
            curves[unseen] = as_model(run, fitted).survival(matched.take(np.flatnonzero(unseen)), moments)
        for moment, chances in zip(moments, curves.T, strict=True):
            add(f"event_free_at_{wording.exact(moment)}", chances)
    if reasons:
        because, note = main_reasons(model, matched, raw, prediction, reasons, run, places, whole.part(0.1, 1))
        for column in because:
            add(column.name, column.data, column.labels)
        notes.append(note)
    if len(texts):
        add("warning", warnings, texts)

    if needs_no_steps(model.derivations, answer_names(model), matched):
        marked, marking_notes = mark(model, matched, prediction)
    else:
        why = sentence("answers_not_replaced", target=model.target)
        marked, marking_notes = None, [Note.of("not_scored", [model.target], warning=True, refusal=why)]
    scores, summary = (dict(marked.scores), marked.summary) if marked else ({}, "")
    if marked and interval:
        inside = ((interval[0] <= marked.actual) & (marked.actual <= interval[1]))[~np.isnan(marked.actual)]
        scores["coverage"] = float(inside.mean())
        summary += f" The {percent}% intervals hold {wording.percent(scores['coverage'])} of the true values."
    notes += [replace(note, fixes=()) for note in (run.notes if run else ()) if note.code in MAY_LEAK]
    if model.threshold_in_words:
        notes.append(Note.of("threshold_used", threshold=model.threshold_in_words))
    notes += [*prediction.notes, *interval_notes, *marking_notes, *reading_notes(model.inputs, matched)]
    summary = f"{summary} {CAVEAT}" if summary and (places == NEW).all() else summary
    distinct = tuple(dict.fromkeys(notes))  # the table is looked at twice: as it came, and with the steps taken
    return Predicted(table, tuple(added), prediction, distinct, interval, warnings >= 0, matched, scores, summary)


def _with_first_rows(codes: np.ndarray, texts: pa.Array, notes: list[Note]) -> tuple[np.ndarray, pa.Array]:
    """Also flags the rows that had no earlier one to look back at, unless they are flagged already."""
    for note in (each for each in notes if each.code == "no_earlier_row"):
        if (rows := note.params["flagged"] & (codes < 0)).any():
            codes = np.where(rows, len(texts), codes).astype(np.int32)
            texts = pa.concat_arrays([texts, pa.array([sentence("no_earlier_row.in_short", name=note.columns[0])])])
    return codes, texts
