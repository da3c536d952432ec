"""A table with a model's answers beside its own columns."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.notes import Note
from engine.core.sentences.modelling import MAY_LEAK
from engine.core.tasks import Task
from engine.core.work import Work
from engine.export.csv_file import write_csv
from engine.export.table_file import write_xlsx
from engine.predictors.intervals import COVERAGE
from engine.predictors.model import Model, Prediction
from engine.preprocessing.matching import reading_notes
from engine.preprocessing.out_of_range import row_warnings
from engine.storage.destinations import PREDICTIONS
from engine.tables.column import Column
from engine.tables.table import Table, unused_name
from engine.training.predicting import CAVEAT, as_the_model_names, interval_of, mark
from engine.training.refits import NEW, as_model, fits_without, training_places, unseen_outputs
from engine.training.run import Run


@dataclass(frozen=True, eq=False)
class Predicted:
    """`added` are the prediction and what goes with it, under names that `source` does not use.

    `notes` covers both the reading of the source and the prediction. `interval` holds the lower and the upper ends.
    `flagged` marks the rows that are unlike any in training. `scores` and `summary` are empty with no true answers.
    """

    source: Table
    added: tuple[Column, ...]
    prediction: Prediction
    notes: tuple[Note, ...]
    interval: tuple[np.ndarray, np.ndarray] | None
    flagged: np.ndarray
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
) -> Predicted:
    """`columns` names, for any of the model's columns, the one of the table to use, or None to leave it as gaps.

    `coverage` is how many true values in 100 the interval around a number should hold.
    Given the `run` that made the model, rows that it trained on are predicted by fits that never saw them.
    """
    percent = COVERAGE.check(coverage)
    matched, notes = as_the_model_names(model, table, columns)
    work, raw = work or Work(), model.read_inputs(matched)[0]
    prediction = model.predict(matched, work=work.part(0, 0.3))
    places = np.full(len(raw), NEW) if run is None else training_places(run, table, raw, work)
    if run is not None and (own := int(np.count_nonzero(places != NEW))):
        prediction = model.decided(unseen_outputs(run, places, raw, work.part(0.3, 1)), prediction.notes)
        notes.append(Note.of("training_rows_predicted", rows=own))
    interval, interval_notes = interval_of(model, prediction.values, percent)
    warnings, texts = row_warnings(raw, model.inputs, model.summaries)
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
        curves = model.survival(matched, model.landmarks, work=work.quiet())
        for unseen, fitted in fits_without(run, places, work.quiet()) if run else ():
            assert run is not None
            curves[unseen] = as_model(run, fitted).survival(matched.take(np.flatnonzero(unseen)), model.landmarks)
        for moment, chances in zip(model.landmarks, curves.T, strict=True):
            add(f"event_free_at_{wording.exact(moment)}", chances)
    if len(texts):
        add("warning", warnings, texts)

    marked, marking_notes = mark(model, matched, prediction)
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
    return Predicted(table, tuple(added), prediction, tuple(notes), interval, warnings >= 0, scores, summary)
