"""Fits of a run's pipeline that have not seen certain rows, as its own model would recall their answers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.core.cache import cached
from engine.core.sampling import fingerprints
from engine.core.settings import Values
from engine.core.splitting import RowStructure, Split
from engine.core.work import Work
from engine.predictors.adjustments import parted
from engine.predictors.decision import moved
from engine.predictors.model import Model
from engine.preprocessing.inputs import raw_matrix
from engine.tables.table import Table
from engine.training.run import Run
from engine.validation.cross_validation import Fold, cross_validate
from engine.validation.dataset import Samples
from engine.validation.other_table import samples_from
from engine.validation.pipeline import FittedPipeline
from engine.validation.splitters import TestTable

ENOUGH_ROWS = 1_500
MOST_FITS = 5


def settled(run: Run) -> Values:
    """Its settings for many quick fits: on the scale that it chose, and calibrated only if that can change a class."""
    model, settings = run.model, dict(run.pipeline.settings)
    if settings.get("target_scale") == "auto":
        settings["target_scale"] = model.scale.kind if model.scale else "plain"
    if settings.get("calibrate") and not (model.base_rates or moved(model.cut)):
        settings["calibrate"] = False
    return settings


def trial_splits(run: Run, most_fits: int = MOST_FITS) -> list[Split]:
    """As many of the run's splits as give enough unseen rows. A run that was tested on another table needs none."""
    splits = run.refit_validation.splits(run.dataset, run.model.seed)[::-1][:most_fits]
    return splits[: 1 + ENOUGH_ROWS // len(splits[0].test)] if splits else []


def trials(run: Run, work: Work, most_fits: int = MOST_FITS) -> Iterator[tuple[FittedPipeline, Samples, Work]]:
    """Goes on until there are enough unseen rows. Each comes with the stretch of the work that is left for it."""
    if isinstance(run.validation, TestTable):
        yield run.fitted, samples_from(run.validation.table, run.dataset)[0], work
        return
    examples = run.dataset.examples()
    folds = [Fold.of(examples, split) for split in trial_splits(run, most_fits)]
    fits = cross_validate(run.pipeline, folds, lambda fitted, *_: fitted, work.part(0, 0.5))
    for place, (fitted, fold) in enumerate(zip(fits, folds, strict=True), len(folds)):
        yield fitted, fold.unseen(), work.part(place / len(folds) / 2, (place + 1) / len(folds) / 2)


NEW = -1
FOLDS = 5
# Another file counts as the training rows if this share of it matches, and training rows seldom match each other.
MATCHING, DISTINCT = 0.5, 0.8


def training_places(run: Run, table: Table, raw: np.ndarray, work: Work) -> np.ndarray:
    """For each row of the table, whose raw matrix this is, its place among the dataset's rows or `NEW`."""
    dataset, places = run.dataset, np.full(len(raw), NEW)
    if not run.task.supervised or dataset.counts:  # no row has an answer of its own to recall
        return places
    if table is dataset.table:
        places[dataset.rows] = np.arange(len(dataset.rows))
        return places
    prints = fingerprints(list(raw_matrix(dataset.columns, len(dataset.rows)).T), work)
    order, asked = np.argsort(prints, kind="stable"), fingerprints(list(raw.T), work)
    firsts, ends = (np.searchsorted(prints[order], asked, side) for side in ("left", "right"))
    found, same_file = ends > firsts, table.source is not None and table.source == dataset.table.source
    if same_file or (found.mean() >= MATCHING and len(np.unique(prints)) >= DISTINCT * len(prints)):
        # Rows with the same inputs are paired in the order in which they come.
        turns = pd.Series(asked).groupby(asked).cumcount().to_numpy()
        places[found] = order[np.minimum(firsts + turns, ends - 1)[found]]
    return places


def _folds_without(run: Run, places: np.ndarray) -> list[tuple[np.ndarray, Fold]]:
    """Folds that between them test these places, each with a mask of those that it is to answer for.

    They are the run's own where it has them, so that the numbers are those behind its scores.
    """
    dataset, seed, left = run.dataset, run.model.seed, places != NEW
    rows, own = len(dataset.rows), run.validation
    splits = [] if own is None or isinstance(own, TestTable) else run.refit_validation.splits(dataset, seed)
    groups = dataset.structure.take(dataset.rows).groups
    splits += RowStructure(groups).splits(rows, FOLDS, seed, dataset.strata)
    examples, folds = dataset.examples(), []
    for split in splits:
        if (unseen := left & np.isin(places, split.test)).any():
            folds.append((unseen, Fold.of(examples, split)))
            left = left & ~unseen
    return folds


def _fit(run: Run, fold: Fold, work: Work) -> FittedPipeline:
    return cross_validate(run.pipeline, [fold], lambda fitted, *_: fitted, work)[0]


def fits_without(run: Run, places: np.ndarray, work: Work) -> Iterator[tuple[np.ndarray, FittedPipeline]]:
    """Each with a mask of the places that it never saw. Between them, they cover all but the new."""
    folds = _folds_without(run, places) if (places != NEW).any() else []
    for done, (unseen, fold) in enumerate(folds):
        yield unseen, _fit(run, fold, work.part(done / len(folds), (done + 1) / len(folds)))


def unseen_outputs(run: Run, places: np.ndarray, raw: np.ndarray, work: Work) -> np.ndarray:
    outputs, held_out = run.model.outputs(raw, work.part(0, 0.2)), run.held_out
    if held_out is not None and not isinstance(run.validation, TestTable):
        rows = run.dataset.rows[places]
        at = np.searchsorted(held_out.rows, rows).clip(max=len(held_out) - 1)
        tested = (places != NEW) & (held_out.rows[at] == rows)
        outputs[tested], places = held_out.outputs[at[tested]], np.where(tested, NEW, places)
    for unseen, fitted in fits_without(run, places, work.part(0.2, 1)):
        outputs[unseen] = fitted.outputs(raw[unseen], work.quiet())
    return outputs


def as_model(run: Run, fitted: FittedPipeline) -> Model:
    """The run's own, in the rare case that the fit lacks a class."""
    if not fitted.present.all():
        return run.model
    predictor, adjustment = parted(fitted.fit.predictor)
    return replace(run.model, preprocessor=fitted.preprocessor, predictor=predictor, adjustment=adjustment)


def stands_for(model: Model, own: Model) -> bool:
    """Whether it is a run's own model, or one that `as_model` made of that."""
    return model.details is own.details and model.cut == own.cut


@cached(key=lambda fold, _: (fold.test[0], len(fold.test)))
def _fold_model(run: Run, fold: Fold, work: Work) -> Model:
    return as_model(run, _fit(run, fold, work))


def model_without(run: Run, table: Table, row: int, work: Work) -> Model:
    """One that has not seen this row of the table. They are kept, as the rows of one fold share theirs."""
    raw = np.empty((len(table), 0)) if table is run.dataset.table else run.model.read_inputs(table)[0]
    place = training_places(run, table, raw, work)[row : row + 1]
    for _, fold in _folds_without(run, place) if place[0] != NEW else ():
        return _fold_model(run, fold, work)
    return run.model
