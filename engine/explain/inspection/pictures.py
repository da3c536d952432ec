"""Shapley values and partial dependence as charts, and as pictures of a run."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Colour, Labels, Layer, Line
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.inspection.asking import Measure, class_place, measure_of
from engine.explain.inspection.dependence import Dependence, dependence, input_place
from engine.explain.inspection.shapley import ShapleyValues, one_row, prediction_reasons
from engine.predictors.model import Model
from engine.tables.table import Table
from engine.training.refits import model_without
from engine.training.run import Run

MOST_BARS = 10
MOST_CLASSES = 10
LONGEST_NAME = 48
NEGLIGIBLE = 1e-9
# About the width of a bar's label, as a share of the waterfall's.
LABEL_ROOM = 0.22
# In percent. Chances that all stay under this would lie flat along an axis that ran to 100.
SMALL_CHANCE = 20
MADE_UP = "made-up cases, as no real ones are open"


def strongest_first(shapley: ShapleyValues) -> np.ndarray:
    return np.argsort(-np.abs(shapley.effects), kind="stable")


def _start(shapley: ShapleyValues) -> str:
    """Made-up rows have no average that the user would know."""
    return "average" if shapley.average_of else "starting point"


def reasons_in_words(model: Model, shapley: ShapleyValues) -> str:
    measure, top = measure_of(model, shapley.label), strongest_first(shapley)[0]
    effect, start = shapley.effects[top], f"{_start(shapley)} of {measure.show(shapley.base)}"
    if abs(effect) <= NEGLIGIBLE * abs(shapley.base):
        return f"No input moves {measure.noun} from its {start}."
    return (
        f"From {'an' if shapley.average_of else 'a'} {start}, the inputs take {measure.noun} to "
        f"{measure.show(shapley.prediction)}. {wording.quoted(shapley.inputs[top])} being {shapley.values[top]} counts "
        f"most, and {'raises' if effect > 0 else 'lowers'} it by {measure.show_change(effect)}."
    )


def waterfall_chart(model: Model, shapley: ShapleyValues, whose: str) -> Chart:
    """A waterfall: each bar starts where the one above it ends."""
    measure, order = measure_of(model, shapley.label), strongest_first(shapley)
    shown = order if len(order) <= MOST_BARS else order[: MOST_BARS - 1]
    ticks = [f"{wording.shortened(shapley.inputs[place], LONGEST_NAME)} = {shapley.values[place]}" for place in shown]
    effects = shapley.effects[shown]
    if len(rest := order[len(shown) :]):
        ticks.append(wording.count(len(rest), "other input"))
        effects = np.append(effects, shapley.effects[rest].sum())
    effects = np.where(np.abs(effects) <= NEGLIGIBLE * np.abs(effects).max(), 0, effects) * measure.factor
    edges = shapley.base * measure.factor + np.append(0, np.cumsum(effects))
    places, ends = np.arange(len(effects), dtype=float), np.array([-0.5, len(effects) - 0.5])
    sides: tuple[tuple[str, Colour, np.ndarray], ...] = (
        ("Raises it", "accent", effects > 0),
        ("Lowers it", "neutral", effects < 0),
    )
    layers: list[Layer] = [
        Line(
            edges[[0, 0]], ends, f"{_start(shapley).capitalize()}: {measure.show(shapley.base)}", "neutral", dashed=True
        ),
        Line(edges[[-1, -1]], ends, f"Predicted: {measure.show(shapley.prediction)}", "ink"),
        *(
            Bars(places[side], effects[side], 0.7, name, colour, horizontal=True, bases=edges[:-1][side])
            for name, colour, side in sides
            if side.any()
        ),
    ]
    sizes = tuple(_signed(effect, measure) for effect in effects)
    starts, room = np.maximum(edges[:-1], edges[1:]), LABEL_ROOM * np.ptp(edges)
    for line in np.sort(edges[[0, -1]]):  # a line would strike through a label that starts just before it
        starts = np.where((starts < line) & (line < starts + room), line, starts)
    layers.append(Labels(starts, places, sizes, beside=True))
    sampled = ""
    if shapley.errors is not None:
        sampled = f" Each is an estimate, with a standard error of up to {measure.show_change(shapley.errors.max())}."
    return Chart(
        f"Reasons for {whose}",
        Axis(measure.axis, span=(edges.min() - room / 4, edges.max() + 1.5 * room) if room else None),
        Axis("", "category", tuple(ticks), reverse=True),
        tuple(layers),
        f"{reasons_in_words(model, shapley)} The bars add up exactly (Shapley values).{sampled}",
        footnote=f"The {_start(shapley)} is the mean prediction for {shapley.average_of or MADE_UP}. "
        "These are the model's reasons, and need not be causes.",
    )


def _signed(effect: float, measure: Measure) -> str:
    size = measure.show_size(abs(effect))
    return f"{'+' if effect > 0 else '−'}{size}" if size.strip("0.") else "0"


def classes_shown(model: Model, found: Dependence, label: str | None) -> list[int]:
    """The one chosen, or those that move most. A number is output 0."""
    if label is not None:
        return [class_place(model, label)]
    return sorted(np.argsort(-np.ptp(found.mean, axis=0), kind="stable")[:MOST_CLASSES].tolist())


def dependence_chart(
    model: Model, found: Dependence, shown: list[int], band: tuple[np.ndarray, np.ndarray] | None, held: str
) -> Chart:
    """Lines along a number, or bars for a category's labels. `held` ends the sentence that says what is drawn."""
    each, mean = model.inputs[input_place(model, found.input)], found.mean
    labels = [model.classes[output] if model.classes else "" for output in shown]
    measure = measure_of(model, labels[0] if len(shown) == 1 else "")
    low, high = (None, None) if band is None else (side * measure.factor for side in band)
    layers: list[Layer] = []
    for order, (output, label) in enumerate(zip(shown, labels, strict=True)):
        colour: Colour = output if model.classes else "accent"
        heights, width = mean[:, output] * measure.factor, 0.8 / len(shown)
        if each.continuous:
            layers.append(Line(found.places, heights, label, colour, dots=len(heights) <= 12, low=low, high=high))
        else:
            middles = np.arange(len(heights)) + width * (order + 0.5) - 0.4
            layers.append(Bars(middles, heights, width, label, colour, low=low, high=high))
    mover = max(range(len(shown)), key=lambda order: np.ptp(mean[:, shown[order]]))
    told, heights = measure_of(model, labels[mover]), mean[:, shown[mover]]
    first, last = sorted((int(heights.argmin()), int(heights.argmax())))
    if np.ptp(heights) <= NEGLIGIBLE * np.abs(heights).max():
        moves = f"{wording.quoted(each.name)} makes no difference to {told.noun}."
    else:
        moves = (
            f"{told.noun[0].upper()}{told.noun[1:]} goes from {told.show(heights[first])} when "
            f"{wording.quoted(each.name)} is {found.texts[first]} to {told.show(heights[last])} when it is "
            f"{found.texts[last]}."
        )
    peak = max(mean[:, shown].max() * measure.factor, 0 if high is None else high.max())
    top = max(1.1 * peak, 1) if peak < SMALL_CHANCE else 100
    some = ""
    if not each.continuous and len(each.levels) > len(found.places):
        some = f" The {len(found.places)} commonest of {len(each.levels):,} labels are shown."
    if each.kind == "text":
        some = " Each of the strongest words stands as the whole text."
    if len(labels) > 1 and len(model.classes) > len(labels):
        some += f" The {len(labels)} classes that move most are shown."
    return Chart(
        f"How {model.title} depends on {each.name}" if model.target else f"How the clusters depend on {each.name}",
        Axis(each.name, "date" if each.kind == "date" else "number")
        if each.continuous
        else Axis(each.name, "category", found.texts),
        Axis(measure.axis, span=(-top / 50 * each.continuous, top + top / 50) if model.classes else None),
        tuple(layers),
        f"{moves} {held}{some}",
        footnote="This is what the model believes, not proof of cause.",
    )


def class_option(model: Model, otherwise: str) -> tuple[Setting, ...]:
    """The positive class at first, where there is one."""
    if not model.classes:
        return ()
    noun = "Cluster" if not model.task.supervised else "Class"
    return (pick("label", noun, "Whose chance is shown.", model.classes, model.positive or None, none=otherwise),)


def _dependence_options(run: Run) -> tuple[Setting, ...]:
    dataset = run.dataset
    names = [each.name for each in dataset.columns if each.gap_count < len(each)] or [dataset.columns[0].name]
    first = max(names, key=dataset.associations.__getitem__)
    return pick("input", "Input", "The input that is moved.", names, first), *class_option(run.model, "(all)")


def _dependence(run: Run, chosen: Values, work: Work) -> Chart:
    model, dataset = run.model, run.dataset
    # The table's other columns are not needed, and may be slow to copy.
    found = dependence(model, chosen["input"], replace(dataset.table, columns=dataset.columns), work=work)
    shown = classes_shown(model, found, chosen.get("label"))
    held = f"That is the mean over {wording.count(found.outputs.shape[1], 'row')}, with their other inputs as they are"
    if len(shown) > 1 or not model.task.supervised:
        return dependence_chart(model, found, shown, None, f"{held}.")
    low, high = np.quantile(found.outputs[:, :, shown[0]], [0.25, 0.75], axis=1)
    spread = "band holds" if model.inputs[input_place(model, found.input)].continuous else "whiskers hold"
    return dependence_chart(model, found, shown, (low, high), f"{held}; the {spread} the middle half of them.")


def _shapley_options(run: Run) -> tuple[Setting, ...]:
    first, rows = int(run.dataset.rows[0]) + 1, len(run.dataset.table)
    row = Setting(
        "row", "Row", "The row's number on the Data page. Selecting a row sets it.", "whole", first, low=1, high=rows
    )
    return row, *class_option(run.model, "(the one predicted)")


def _shapley(run: Run, chosen: Values, work: Work) -> Chart:
    table, row = run.dataset.table, chosen["row"] - 1
    model = model_without(run, table, row, work.part(0, 0.5))
    chart = shapley_chart(model, table, row, chosen, f"row {row + 1:,}", work.part(0.5, 1))
    unseen = "" if model is run.model else " The model is one that had not seen this row."
    return replace(chart, footnote=(chart.footnote + unseen).strip())


def shapley_chart(
    model: Model, table: Table, row: int, chosen: Values, whose: str, work: Work, among: Table | None = None
) -> Chart:
    label = chosen.get("label")
    if label is None and model.classes:
        label = model.predict(one_row(table, row), work=work.quiet()).values[0]
    return waterfall_chart(model, prediction_reasons(model, table, row, label, among=among, work=work), whose)


DEPENDENCE = View(
    "dependence", "Dependence", "How the prediction moves with one input.", _dependence, _dependence_options
)
SHAPLEY = View("reasons", "Reasons", "Why one row gets its prediction.", _shapley, _shapley_options)
