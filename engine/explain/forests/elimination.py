"""Choosing inputs by backward elimination: drop the least important, grow the forest again, and repeat.

The out-of-bag score of such a forest flatters it, since the same rows chose its inputs: on a wide table it finds a
pattern in pure noise. So the elimination is repeated inside each fold, and scored on rows that had no say in it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.target_scale import on_scale
from engine.core import wording
from engine.core.cache import cached
from engine.core.charts import Axis, Chart, Line, Points
from engine.core.errors import InputError
from engine.core.notes import QuickFix
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.explain.forests.bags import loss_rises, trees_of
from engine.predictors.adjustments import TargetScale, parted
from engine.predictors.decision import decide
from engine.predictors.trees import Trees
from engine.training.refits import settled
from engine.training.run import DeriveRun, Run, SelectionBias
from engine.training.train import run_training
from engine.training.verdict import with_verdict
from engine.validation.class_balance import headlines
from engine.validation.cross_validation import Fold
from engine.validation.dataset import Samples
from engine.validation.pipeline import FittedPipeline, Pipeline
from engine.validation.splitters import KFold, TestTable

MOST_ROWS = 3_000
MOST_FOLDS = 5
# Each round grows no more trees than this, or than one for each input.
ENOUGH_TREES = 50
# Inputs are halved while there are more than this many; after that, a fifth go in each round.
MANY_INPUTS = 50


@dataclass(frozen=True, eq=False)
class Selection:
    """`subsets` run from every input down to one. `chosen` is the smallest within one standard error of the best.

    `scores` is the accuracy or R² on unseen rows of eliminating down to each size, and `errors` its standard error.
    """

    subsets: tuple[tuple[str, ...], ...]
    scores: np.ndarray
    errors: np.ndarray
    chosen: tuple[str, ...]


def select_inputs(run: Run, work: Work | None = None) -> Selection:
    """For a random forest or bagged trees, on a sample of a long table. Each subset has its most important first."""
    trees_of(run)
    if len(run.model.inputs) < 2:
        raise InputError("This model has only one input, so none can be dropped; train it with more.")
    return _select(run, work or Work())


@cached()
def _select(run: Run, work: Work) -> Selection:
    settings, most = run.pipeline.settings, max(ENOUGH_TREES, len(run.model.inputs))
    smaller = {name: min(settings[name], most) for name in ("trees", "copies") if name in settings}
    pipeline, examples = replace(run.pipeline, settings={**settled(run), **smaller}), run.dataset.examples()
    validation = KFold() if isinstance(run.validation, TestTable) else run.refit_validation
    splits = validation.splits(run.dataset, pipeline.seed)[::-1][:MOST_FOLDS]
    splits = splits[: 1 + MOST_ROWS // len(splits[0].test)]
    unit = examples.answers.std() or 1.0

    def some(rows: np.ndarray, most: int) -> np.ndarray:
        return rows[sample_rows(len(rows), most, pipeline.seed)]

    shares, losses = work.shares(len(splits) + 1, lambda _: "Dropping inputs"), []
    for split, share in zip(splits, shares, strict=False):
        fold, by_size = (
            Fold(examples, some(split.training(len(examples)), MOST_ROWS), some(split.test, 3 * MOST_ROWS)),
            [],
        )
        unseen = fold.unseen()
        for fitted, kept, _ in _eliminate(pipeline, fold.training(), share):
            outputs = fitted.outputs(unseen.raw[:, kept], work.quiet())
            wrong = decide(outputs, run.model.cut) != unseen.answers
            by_size.append(wrong if run.model.classes else ((outputs[:, 0] - unseen.answers) / unit) ** 2)
        losses.append(by_size)
    by_row = np.hstack(losses)
    scores, errors = 1 - by_row.mean(axis=1), by_row.std(axis=1) / np.sqrt(by_row.shape[1])
    rounds = _eliminate(pipeline, examples.take(some(np.arange(len(examples)), MOST_ROWS)), shares[-1])
    subsets = tuple(tuple(run.model.inputs[place].name for place in ranked) for _, _, ranked in rounds)
    good_enough = np.flatnonzero(scores >= scores.max() - errors[scores.argmax()])
    return Selection(subsets, scores, errors, subsets[good_enough[-1]])


def _sizes(width: int) -> list[int]:
    sizes = [width]
    while (last := sizes[-1]) > 1:
        sizes.append(last // 2 if last > MANY_INPUTS else min(round(0.8 * last), last - 1))
    return sizes


def _eliminate(
    pipeline: Pipeline, examples: Samples, work: Work
) -> Iterator[tuple[FittedPipeline, np.ndarray, np.ndarray]]:
    """Each round's forest, its inputs in the table's order, and the same with the most important first."""
    ranked, sizes = np.arange(len(pipeline.dataset.columns)), _sizes(len(pipeline.dataset.columns))
    for place, size in enumerate(sizes):
        part, kept = work.part(place / len(sizes), (place + 1) / len(sizes)), np.sort(ranked[:size])
        dataset = replace(pipeline.dataset, columns=tuple(pipeline.dataset.columns[each] for each in kept))
        narrower, rows = replace(pipeline, dataset=dataset), replace(examples, source=examples.raw[:, kept])
        fitted, ranked = narrower.fit(rows, part), kept
        trees, adjustment = parted(fitted.fit.predictor)
        if size > 1 and isinstance(trees, Trees):
            preprocessor, data, _ = narrower.prepare(rows, part.quiet())
            owners = preprocessor.expanded_sources()
            data = on_scale(data, adjustment if isinstance(adjustment, TargetScale) else None)
            rises = loss_rises(trees, data, owners, np.arange(len(rows)), part.quiet())
            ranked = kept[np.argsort(-np.nansum(rises, axis=0), kind="stable")]
        yield fitted, kept, ranked


def _on_chosen(run: Run, work: Work) -> Run:
    """Its test rows helped to choose its inputs, so it is expected to gain only what the elimination's own test did."""
    found = select_inputs(run, work)
    inputs = [each.name for each in run.model.inputs if each.name in found.chosen]
    fewer = run_training(replace(run.request, inputs=inputs), work)
    name, headline = run.task.headlines[0], headlines(run.dataset)[0]
    if name not in fewer.scores or name not in run.scores:
        return fewer
    optimism = (
        fewer.scores[name] - run.scores[name] - (found.scores[found.subsets.index(found.chosen)] - found.scores[0])
    )
    picked = SelectionBias(len(found.subsets), fewer.scores[headline] - max(float(optimism), 0), "sets of inputs")
    return with_verdict(replace(fewer, selection=picked))


def _picture(run: Run, chosen: Values, work: Work) -> Chart:
    found, score = select_inputs(run, work), "Accuracy" if run.model.classes else "R²"
    sizes = np.array([len(each) for each in found.subsets[::-1]])
    scores, errors = found.scores[::-1], found.errors[::-1]
    count, width, best = len(found.chosen), len(run.model.inputs), sizes == len(found.chosen)
    line = Line(sizes * 1.0, scores, f"{score} ± standard error", dots=True, low=scores - errors, high=scores + errors)
    mark = Points(sizes[best] * 1.0, scores[best], "Fewest that will do", "ink", rings=True)
    caption = f"All {width:,} inputs are needed: it does clearly worse with fewer."
    fixes: tuple[QuickFix, ...] = ()
    if count < width:
        verb = "does" if count == 1 else "do"
        caption = (
            f"{count:,} of {width:,} inputs {verb} about as well as the best set: {wording.names(found.chosen, 8)}."
        )
        fixes = (DeriveRun(f"Train on {'this input' if count == 1 else f'these {count:,} inputs'}", _on_chosen),)
    caption += " The least important were dropped in rounds, and each round was tested on rows that had no say in it."
    if run.model.training_rows > MOST_ROWS:
        caption += f" The trees learned from a sample of {MOST_ROWS:,} rows."
    return Chart(
        f"Predicting {run.model.target} from fewer inputs",
        Axis("Number of inputs kept", "whole", log=width > MANY_INPUTS),
        Axis(f"{score} on unseen rows"),
        (line, mark),
        caption,
        fixes=fixes,
    )


FEWER_INPUTS = View("fewer_inputs", "Fewer inputs", "How few inputs would predict as well.", _picture)
