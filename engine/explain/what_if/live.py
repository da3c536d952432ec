"""A model of one or two inputs alone, trained afresh whenever one of its settings is moved."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Chart, Points
from engine.core.errors import InputError
from engine.core.notes import Offer
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.inspection.regions import draw_regions
from engine.explain.inspection.sides import ranked_inputs
from engine.explain.methods.margins import has_margin
from engine.explain.what_if.refits import folds_of, refit, with_settings
from engine.explain.what_if.sliders import dials_for
from engine.tables.column import Column
from engine.training.clustering import cluster_names
from engine.training.run import Run
from engine.validation.class_balance import headlines
from engine.validation.cross_validation import Fold
from engine.validation.dataset import Question
from engine.validation.metrics import SCORES
from engine.validation.pipeline import Recipe

MOST_ROWS = 1_000
GRID_SECONDS = 0.025
ROOM_ABOVE_AND_BELOW = 0.15


def _axes(run: Run) -> tuple[Setting, ...]:
    names, ranked = [each.name for each in run.question.inputs], ranked_inputs(run.question)
    second = None if run.task == "regression" or len(ranked) == 1 else ranked[1]
    return (
        pick("x", "Across", "The input on the horizontal axis.", names, ranked[0]),
        pick("y", "Up", "A second input, on the vertical axis.", names, second, none="(no second input)"),
    )


def _narrowed(run: Run, chosen: Values) -> tuple[Question, list[Fold]]:
    """The question with these inputs alone, and one fold of it. The last is kept, as every frame of a drag needs it."""
    names = tuple(dict.fromkeys(name for name in (chosen["x"], chosen["y"]) if name is not None))
    if (kept := run.memo.get("live")) is None or kept[0] != names:
        columns = {column.name: column for column in run.question.columns}
        question = replace(run.question, columns=tuple(columns[name] for name in names))
        question = question.sampled(MOST_ROWS, run.recipe.seed)
        kept = run.memo["live"] = names, question, [] if run.task == "clustering" else folds_of(run, question)[:1]
    return kept[1], kept[2]


def _dials(run: Run, chosen: Values) -> tuple[Setting, ...]:
    """One is shown at a time, so that the picture keeps its room; the others hold what they were turned to."""
    if not (dials := dials_for(run, _narrowed(run, chosen)[0])):
        return ()
    labels = tuple((dial.name, dial.label) for dial in dials)
    which = Setting("setting", "Setting", "The one to move.", kind="choice", default=labels[0][0], choices=labels)
    return which, *(replace(dial, when=("setting", (dial.name,))) for dial in dials)


def _live(run: Run, chosen: Values, work: Work) -> Chart:
    question, folds = _narrowed(run, chosen)
    declared = {each.name: each for each in run.recipe.algorithm.settings_for(run.task)}
    recipe = with_settings(replace(run.recipe, question=question), **{n: chosen[n] for n in declared if n in chosen})
    chart, scores = work.quiet().map(
        lambda job: job(), (lambda: _picture(run, recipe, work), lambda: _scores(run, recipe, folds, work.quiet()))
    )
    assert isinstance(chart, Chart)
    alone = f"{wording.names(each.name for each in question.inputs)} alone"
    caption = f"A new model of {alone}, not the one that was trained.{scores}"
    if (turned := declared.get(chosen.get("setting", ""))) and turned.when and not turned.applies(recipe.settings):
        ruler = declared[turned.when[0]]
        caption += f" {turned.label} has no effect while {ruler.label} is {ruler.show(recipe.settings[ruler.name])}."
    changes = {name: value for name, value in recipe.settings.items() if value != run.recipe.settings[name]}
    sampled = len(question.rows) < len(run.question.rows)
    return replace(
        chart,
        title=f"{question.title} from {alone}",
        caption=caption,
        footnote=chart.footnote + (f" It learned from {len(question.rows):,} rows drawn at random." if sampled else ""),
        offers=(Offer("Train with these settings", run.changes_for(changes)),) if changes else (),
    )


def _picture(run: Run, recipe: Recipe, work: Work) -> Chart:
    question = recipe.question
    examples = question.examples()
    fitted = recipe.fit(examples, work.part(0, 0.7))
    model = recipe.model(fitted, len(examples))
    model = replace(model, threshold=run.model.threshold) if run.own_threshold else model
    if run.task in ("clustering", "survival"):  # no column holds what these give, so their rows show their own answers
        outputs = fitted.outputs(examples.raw, work.quiet())
        clusters = cluster_names(outputs.shape[1]) if run.task == "clustering" else ()
        model = replace(model, classes=clusters, target="cluster" if clusters else "risk")
        answers = outputs.argmax(axis=1) if clusters else outputs[:, 0]
        recipe = replace(recipe, question=replace(question, answer_column=Column(model.target, "number", answers)))
    shown = Run.untested(model, recipe)
    names = [each.name for each in question.inputs]
    margin = has_margin(model) and (bool(model.classes) or len(names) == 1)  # a surface has no place for a tube
    axes = {"x": names[0], "y": names[-1], "margin": margin}
    chart = draw_regions(shown, axes, work.part(0.7, 1), GRID_SECONDS)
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


def _scores(run: Run, recipe: Recipe, folds: list[Fold], work: Work) -> str:
    if not folds:
        return ""
    try:
        outcome = refit(run, recipe, folds, work)
    except InputError:  # a fold can be too small for settings that suit all the rows
        return ""
    name = headlines(run.question)[0]
    seen, unseen = (each.scores().get(name) for each in (outcome.seen, outcome.unseen))
    if seen is None or unseen is None:
        return ""
    score, rows = SCORES[name], wording.count(len(outcome.unseen), "unseen row")
    return f" {score.label} {score.show(seen)} on training rows, {score.show(unseen)} on {rows}."


LIVE_REGIONS = View(
    "live", "Live regions", "Drag a setting, and watch a model of two inputs change.", _live, _axes, _dials, ("x", "y")
)
LIVE_CURVE = replace(LIVE_REGIONS, label="Live curve", help="Drag a setting, and watch a model of one input change.")
