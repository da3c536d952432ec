"""A model of one or two inputs alone, trained afresh whenever one of its settings is moved."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.core import wording
from engine.core.cache import cached
from engine.core.charts import Chart, Points
from engine.core.errors import InputError
from engine.core.notes import Retrain
from engine.core.settings import Setting, Values
from engine.core.tasks import Task
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.inspection.regions import ROUGH, USUAL, Detail, draw_regions
from engine.explain.inspection.sides import ranked_inputs
from engine.explain.methods.margins import has_margin
from engine.explain.what_if.drafts import fit_draft, tuned_by
from engine.explain.what_if.refits import folds_of, refit, with_settings
from engine.explain.what_if.sliders import sliders_for
from engine.tables.column import Column
from engine.training.clustering import cluster_names
from engine.training.refits import settled
from engine.training.run import Run
from engine.validation.class_balance import headlines
from engine.validation.cross_validation import Fold
from engine.validation.dataset import Dataset
from engine.validation.metrics import SCORES
from engine.validation.pipeline import FittedPipeline, Pipeline

MOST_ROWS = 1_000
DRAFT = " This is a draft: the full picture follows when the slider rests."
ROOM_ABOVE_AND_BELOW = 0.15


def _axes(run: Run) -> tuple[Setting, ...]:
    names, ranked = [each.name for each in run.dataset.inputs], ranked_inputs(run.dataset)
    second = None if run.task == Task.REGRESSION or len(ranked) == 1 else ranked[1]
    return (
        pick("x", "Across", "The input on the horizontal axis.", names, ranked[0]),
        pick("y", "Up", "A second input, on the vertical axis.", names, second, none="(no second input)"),
    )


@cached(key=lambda chosen: (chosen["x"], chosen["y"]), last_only=True)
def _narrowed(run: Run, chosen: Values) -> tuple[Dataset, list[Fold]]:
    """The dataset with these inputs alone, and one fold of it. The last is kept, as every frame of a drag needs it."""
    names = dict.fromkeys(name for name in (chosen["x"], chosen["y"]) if name is not None)
    columns = {column.name: column for column in run.dataset.columns}
    dataset = replace(run.dataset, columns=tuple(columns[name] for name in names))
    dataset = dataset.sampled(MOST_ROWS, run.pipeline.seed)
    return dataset, folds_of(run, dataset)[:1] if run.task.supervised else []


def _sliders(run: Run, chosen: Values) -> tuple[Setting, ...]:
    """One is shown at a time, so that the picture keeps its room; the others hold what they were turned to."""
    if not (sliders := sliders_for(run, _narrowed(run, chosen)[0])):
        return ()
    labels = tuple((slider.name, slider.label) for slider in sliders)
    which = Setting("setting", "Setting", "The one to move.", kind="choice", default=labels[0][0], choices=labels)
    return which, *(replace(slider, when=("setting", (slider.name,))) for slider in sliders)


@cached(key=lambda chosen: (chosen["x"], chosen["y"]), last_only=True)
def _last_tuned(run: Run, chosen: Values) -> dict[str, Any]:
    """What the last full picture of these inputs chose by testing. Only drafts use it."""
    return {}


def _live(run: Run, chosen: Values, work: Work, draft: bool = False) -> Chart:
    dataset, folds = _narrowed(run, chosen)
    declared = {each.name: each for each in run.pipeline.algorithm.settings_for(run.task)}
    turned_to = {name: chosen[name] for name in declared if name in chosen}
    pipeline = with_settings(replace(run.pipeline, dataset=dataset, settings=settled(run)), **turned_to)
    tuned = _last_tuned(run, chosen)

    def in_full() -> Chart:
        fitted = pipeline.fit(dataset.examples(), work.part(0, 0.7))
        tuned.update(tuned_by(fitted.fit))
        return _picture(run, pipeline, fitted, USUAL, work)

    def drafted() -> Chart:
        return _picture(run, pipeline, fit_draft(pipeline, tuned, work.part(0, 0.7)), ROUGH, work)

    jobs = in_full, lambda: _scores(run, pipeline, folds, work)
    chart, scores = (drafted(), DRAFT) if draft else work.quiet().map(lambda job: job(), jobs)
    assert isinstance(chart, Chart)
    alone = f"{wording.names(each.name for each in dataset.inputs)} alone"
    caption = f"A new model of {alone}, not the one that was trained.{scores}"
    if (turned := declared.get(chosen.get("setting", ""))) and turned.when and not turned.applies(pipeline.settings):
        ruler = declared[turned.when[0]]
        caption += f" {turned.label} has no effect while {ruler.label} is {ruler.show(pipeline.settings[ruler.name])}."
    changes = {name: value for name in turned_to if (value := pipeline.settings[name]) != run.pipeline.settings[name]}
    sampled = len(dataset.rows) < len(run.dataset.rows)
    return replace(
        chart,
        title=f"{dataset.title} from {alone}",
        caption=caption,
        footnote=chart.footnote + (f" It learned from {len(dataset.rows):,} rows drawn at random." if sampled else ""),
        fixes=(Retrain("Train with these settings", run.changes_for(changes)),) if changes else (),
    )


def _picture(run: Run, pipeline: Pipeline, fitted: FittedPipeline, detail: Detail, work: Work) -> Chart:
    dataset = pipeline.dataset
    examples = dataset.examples()
    model = pipeline.model(fitted, len(examples))
    model = replace(model, threshold=run.model.threshold) if run.own_threshold else model
    if run.task in (
        Task.CLUSTERING,
        Task.SURVIVAL,
    ):  # no column holds what these give, so their rows show their own answers
        outputs = fitted.outputs(examples.raw, work.quiet())
        clusters = cluster_names(outputs.shape[1], model.predictor) if not run.task.supervised else ()
        model = replace(model, classes=clusters, target="cluster" if clusters else "risk")
        answers = outputs.argmax(axis=1) if clusters else outputs[:, 0]
        pipeline = replace(pipeline, dataset=replace(dataset, answer_column=Column(model.target, "number", answers)))
    shown = Run.untested(model, pipeline)
    names = [each.name for each in dataset.inputs]
    margin = has_margin(model) and (bool(model.classes) or len(names) == 1)  # a surface has no place for a tube
    axes = {"x": names[0], "y": names[-1], "margin": margin}
    chart = draw_regions(shown, axes, work.part(0.7, 1), detail)
    if len(names) == 1 and not model.classes:  # or the axis would jump about with the curve
        heights = np.concatenate([layer.y for layer in chart.layers if isinstance(layer, Points)])
        room = ROOM_ABOVE_AND_BELOW * np.ptp(heights) if len(heights) else 0
        chart = replace(chart, y=replace(chart.y, span=(heights.min() - room, heights.max() + room) if room else None))
    chosen = tuple(
        (name, value) for name, value in fitted.fit.tuned.items() if isinstance(value, int | float) and value
    )
    return replace(
        chart, automatic=chosen, footnote=chart.footnote + (" Support vectors are ringed." if margin else "")
    )


def _scores(run: Run, pipeline: Pipeline, folds: list[Fold], work: Work) -> str:
    if not folds:
        return ""
    try:
        outcome = refit(run, pipeline, folds, work.quiet())
    except InputError:  # a fold can be too small for settings that suit all the rows
        return ""
    name = headlines(run.dataset)[0]
    seen, unseen = (each.scores().get(name) for each in (outcome.seen, outcome.unseen))
    if seen is None or unseen is None:
        return ""
    score, rows = SCORES[name], wording.count(len(outcome.unseen), "unseen row")
    return f" {score.label} {score.show(seen)} on training rows, {score.show(unseen)} on {rows}."


LIVE_REGIONS = View(
    "live",
    "Live regions",
    "Drag a setting, and watch a model of two inputs change.",
    _live,
    _axes,
    _sliders,
    ("x", "y"),
    draft=partial(_live, draft=True),
)
LIVE_CURVE = replace(LIVE_REGIONS, label="Live curve", help="Drag a setting, and watch a model of one input change.")
