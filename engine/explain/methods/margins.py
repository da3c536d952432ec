"""The margin of a support vector machine: as marks on its regions, and as a picture of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from contourpy import contour_generator

from engine.core import wording
from engine.core.charts import Axis, Chart, Layer, Line, Points
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work, blocks
from engine.explore.columns import JITTER
from engine.predictors.kernels import KernelMachine, class_pairs
from engine.predictors.linear import Linear
from engine.predictors.model import Model
from engine.training.run import Run

MOST_POINTS = 2_500
ROWS_PER_BLOCK = 2_000
BOUNDARY, EDGE, SUPPORT = "Boundary", "Edge of the margin", "Support vector"
SHOW_MARGIN = Setting(
    "margin", "Show margin", "Draws the margin, and rings the rows that hold it in place.", kind="flag", default=True
)


def has_margin(model: Model) -> bool:
    return "support_rows" in model.details


def support_rings(model: Model, points: Points, places: np.ndarray) -> Points:
    """Around those of `points` that are support vectors. `places` says which training rows the points are."""
    return _rings(points, np.isin(places, model.details["support_rows"]))


def _rings(points: Points, ringed: np.ndarray) -> Points:
    rows = None if points.rows is None else points.rows[ringed]
    return Points(points.x[ringed], points.y[ringed], SUPPORT, "ink", rows=rows, rings=True)


def with_tube(model: Model, prediction: Line) -> Line:
    reach = model.details["tube"][0]
    low, high = prediction.y - reach, prediction.y + reach
    if model.scale:
        middle = model.scale.undo(prediction.y)
        low, high = model.scale.apply(middle - reach), model.scale.apply(middle + reach)
    return replace(prediction, name="Model and its tube", low=low, high=high)


def level_lines(x: np.ndarray, y: np.ndarray, values: np.ndarray, level: float) -> np.ndarray:
    """Where a grid of values crosses the level: rows of (x, y), with a row of NaN after each line."""
    lines: Any = contour_generator(x, y, values, line_type="Separate").lines(level)
    return np.vstack([np.empty((0, 2)), *(np.vstack([line, [np.nan, np.nan]]) for line in lines)])


def margins_across(
    model: Model, raw: np.ndarray, x: np.ndarray, y: np.ndarray, work: Work
) -> tuple[np.ndarray, tuple[Line, ...]]:
    """The probabilities of a grid of raw rows, and its boundaries and margins, for the price of one prediction."""
    machine = _machine(model)
    standings = _in_blocks(model, raw, machine.standings, work)
    winners, ranked = np.unique(standings.argmax(axis=1)), np.sort(standings, axis=1)
    boundaries, edges = [np.empty((0, 2))], []
    for code in winners:
        work.check()
        own = standings[:, code]
        edges.append(level_lines(x, y, own.reshape(x.shape), 1))
        if code != winners[-1]:  # all of the last one's boundary is shared with the others
            lead = own - np.where(own == ranked[:, -1], ranked[:, -2], ranked[:, -1])
            boundaries.append(level_lines(x, y, lead.reshape(x.shape), 0))
    drawn = ((BOUNDARY, np.concatenate(boundaries)), (EDGE, np.concatenate(edges)))
    lines = tuple(Line(at[:, 0], at[:, 1], name, "ink", dashed=name == EDGE) for name, at in drawn if len(at))
    return machine.chances(standings), lines


def _machine(model: Model) -> KernelMachine:
    if isinstance(model.predictor, Linear):
        return KernelMachine.of_log_odds(
            model.predictor, float(model.details["sharpness"][0]), model.details.get("offsets")
        )
    assert isinstance(model.predictor, KernelMachine)
    return model.predictor


def _in_blocks(
    model: Model, raw: np.ndarray, measure: Callable[[np.ndarray, Work], np.ndarray], work: Work
) -> np.ndarray:
    parts = []
    for rows in blocks(len(raw), ROWS_PER_BLOCK):
        work.report(rows.start / len(raw))
        with np.errstate(over="ignore", invalid="ignore"):
            parts.append(measure(model.preprocessor.apply(raw[rows]), work))
        if not np.isfinite(parts[-1]).all():
            raise InputError("The margin cannot be computed this far from the rows; choose other axes.")
    return np.concatenate(parts)


def _options(run: Run) -> tuple[Setting, ...]:
    classes = run.model.classes
    if len(classes) <= 2:
        return ()
    return (
        pick("first", "Between", "Each pair of classes has a margin of its own.", classes),
        pick("second", "And", "The class on the other side of the margin.", classes, classes[1]),
    )


def _picture(run: Run, chosen: Values, work: Work) -> Chart:
    if not has_margin(run.model):
        raise InputError("This model gives one answer for every row, so it has no margin.")
    return _between_classes(run, chosen, work) if run.model.classes else _along_numbers(run, work)


def _sample(run: Run, places: np.ndarray) -> tuple[np.ndarray, str]:
    """The training rows to draw, and the footnote that says what they are."""
    footnote = f"{run.title}. These are rows that it trained on, so it does better on them than on new ones."
    if len(places) <= MOST_POINTS:
        return places, footnote
    places = places[sample_rows(len(places), MOST_POINTS, 0)]
    return places, f"{footnote} The points are {MOST_POINTS:,} rows drawn at random."


def _between_classes(run: Run, chosen: Values, work: Work) -> Chart:
    model, examples = run.model, run.dataset.examples()
    first, second = sorted(
        model.classes.index(chosen.get(side, model.classes[code])) for code, side in enumerate(("first", "second"))
    )
    if first == second:
        raise InputError("A margin lies between two different classes; choose another class.")
    pair_index, counts = class_pairs(len(model.classes)).index((first, second)), model.details["support_counts"]
    support = model.details["support_rows"][counts[:pair_index].sum() :][: counts[pair_index]]
    members = np.flatnonzero(np.isin(examples.answers, (first, second)))
    places, footnote = _sample(run, members)
    machine, answers = _machine(model), examples.answers[places]
    decisions = _in_blocks(model, examples.raw[places], lambda *given: machine.decisions(*given)[:, pair_index], work)
    heights = (answers == second) + np.random.default_rng(0).uniform(-JITTER, JITTER, len(places))
    points, span = Points(decisions, heights, rows=examples.rows[places]), (-0.5, 1.5)
    sides = (
        Points(decisions[own], heights[own], model.classes[code], code, rows=examples.rows[places[own]])
        for code, own in ((first, answers == first), (second, answers == second))
    )
    layers: tuple[Layer, ...] = (
        Line(np.zeros(2), np.array(span), BOUNDARY, "ink"),
        Line(np.array([-1, -1, np.nan, 1, 1]), np.array([*span, np.nan, *span]), EDGE, "ink", dashed=True),
        *sides,
        _rings(points, np.isin(places, support)),
    )
    names = (model.classes[first], model.classes[second])
    caption = (
        f"Each row's place across the margin, counting all its inputs. The margin rests on {len(support):,} of "
        f"{wording.count(len(members), 'row')}: those on its edges or past them, called support vectors."
    )
    if machine.kernel.name == "linear" and (steepness := model.details["steepness"][pair_index]) > 0:
        units = "standard deviations" if model.settings["normalise"] else "in the inputs' own units"
        caption += f" It is {wording.number(2 / steepness, 3)} {units} wide."
    return Chart(
        f"Margin between {names[0]} and {names[1]}",
        Axis("Distance from the boundary, in half-widths of the margin"),
        Axis(model.target, "category", names, span),
        layers,
        caption,
        footnote=footnote,
    )


def _along_numbers(run: Run, work: Work) -> Chart:
    model, examples = run.model, run.dataset.examples()
    places, footnote = _sample(run, np.arange(len(examples)))
    bare, actual = replace(model, adjustment=None), examples.answers[places]
    predicted, reach = bare.outputs(examples.raw[places], work)[:, 0], model.details["tube"][0]
    points = Points(
        predicted,
        (model.scale.forward(actual) if model.scale else actual) - predicted,
        "Rows",
        rows=examples.rows[places],
    )
    ends = np.array([predicted.min(), predicted.max()])
    layers = (points, support_rings(model, points, places), with_tube(bare, Line(ends, np.zeros(2), colour=1)))
    caption = (
        f"Errors of up to {wording.number(reach, 3)} lie inside the tube and cost nothing. The model rests on "
        f"{len(model.details['support_rows']):,} of {wording.count(len(examples), 'row')}: those on its edges or "
        "outside it, called support vectors."
    )
    across, up = (
        Axis(f"Predicted {model.fitted_target.removeprefix('the ') if model.scale else model.target}"),
        Axis("Actual minus predicted"),
    )
    return Chart(f"Tube around the prediction of {model.fitted_target}", across, up, layers, caption, footnote=footnote)


MARGIN = View("margin", "Margin", "Which rows hold the model in place.", _picture, _options)
