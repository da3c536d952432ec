"""What the trained model answers across one or two inputs, or two principal components."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Chart, Layer, Line, Points, Scale, Surface
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.inspection.held_inputs import hold_options, slider_rests, typical_row
from engine.explain.inspection.sections import Section, section_of
from engine.explain.inspection.sides import Side, ranked_inputs
from engine.explain.methods.margins import SHOW_MARGIN, has_margin, margins_across, support_rings, with_tube
from engine.predictors.decision import decide
from engine.predictors.model import Model
from engine.training.run import Run
from engine.validation.dataset import Dataset

GRID_COLUMNS, GRID_ROWS = 220, 140
CURVE_POINTS = 400


@dataclass(frozen=True)
class Detail:
    """How fine a picture is.

    A model that would predict for over so many `seconds`, or has inputs for over `most_cells`, gets a coarser grid.
    `coarsest` and `finest` are shares of its columns and rows. `points_checked` are set beside the background.
    """

    seconds: float
    coarsest: float = 0.3
    finest: float = 1.0
    most_cells: int = 4_000_000
    points_checked: int = 400


USUAL, UNHURRIED = Detail(0.05), Detail(0.15)
# These are slow to predict, and have many small steps to show.
UNHURRIED_FAMILIES = ("Ensembles", "Networks")
ROUGH = Detail(0.004, coarsest=0.07, finest=0.5, most_cells=200_000, points_checked=0)


def _options(run: Run) -> tuple[Setting, ...]:
    axes = _axis_options(run.dataset)
    # A tube around a surface cannot be seen from above.
    return (*axes, SHOW_MARGIN) if has_margin(run.model) and (run.model.classes or not axes) else axes


def _axis_options(dataset: Dataset) -> tuple[Setting, ...]:
    if len(dataset.inputs) == 1:
        return ()
    planes = {"following": "Two inputs", "inputs": "Two, others fixed"}
    if len(dataset.inputs) == 2:
        planes = {"inputs": "Two inputs"}
    on_inputs = ("plane", tuple(planes))
    if sum(each.continuous for each in dataset.inputs) >= 2:
        planes["components"] = "Principal components"
    if len(planes) == 1:
        return input_options(dataset)
    help = "The other inputs can follow the two as they do in the table, or be held still. Components mix all numbers."
    plane = Setting("plane", "Over", help, kind="choice", default=next(iter(planes)), choices=tuple(planes.items()))
    return plane, *(replace(each, when=on_inputs) for each in input_options(dataset))


def input_options(dataset: Dataset) -> tuple[Setting, ...]:
    ranked = ranked_inputs(dataset)
    names = [each.name for each in dataset.inputs if each.name in ranked]
    return (
        pick("x", "Across", "The input on the horizontal axis.", names, ranked[0]),
        pick("y", "Up", "The input on the vertical axis.", names, ranked[:2][-1]),
    )


def _held_options(run: Run, chosen: Values) -> tuple[Setting, ...]:
    inputs = run.model.inputs
    if chosen.get("plane") == "following":
        return ()
    if chosen.get("plane") == "components":
        return hold_options(run, {each.name for each in inputs if each.continuous})
    return hold_options(run, {chosen.get(side, inputs[0].name) for side in ("x", "y")})


def draw_regions(run: Run, chosen: Values, work: Work, detail: Detail | None = None) -> Chart:
    detail = detail or (UNHURRIED if run.pipeline.algorithm.family in UNHURRIED_FAMILIES else USUAL)
    model, columns, margin = run.model, run.dataset.columns, chosen.get("margin", False)
    section = section_of(run.dataset, chosen, work)
    if len(section.sides) == 1:
        chart = _curve(model, section, margin, detail, work)
    else:
        chart = plane_chart(model, section, margin, detail, work)
    if margin:
        chart = _with_rings(chart, model, section)
    footnote = f"{run.title}.{section.remark}{chart.footnote}"
    return replace(chart, footnote=footnote, automatic=slider_rests(columns, typical_row(columns)))


def _with_rings(chart: Chart, model: Model, section: Section) -> Chart:
    layers, points = list(chart.layers), next(layer for layer in chart.layers if isinstance(layer, Points))
    # On top, they would hide a crowd.
    layers.insert(layers.index(points), support_rings(model, points, section.placed))
    ending = "." if section.complete else "; their other inputs can make them seem far from it."
    return replace(chart, layers=tuple(layers), caption=f"{chart.caption} Ringed rows hold the margin in place{ending}")


def _grid(model: Model, across: Side, up: Side, detail: Detail) -> tuple[np.ndarray, ...]:
    """As fine as the model's cost allows. The cost is reckoned, not timed, so a model always gets the same picture."""
    cells = across.count(GRID_COLUMNS) * up.count(GRID_ROWS)
    by_time = max(detail.seconds / (cells * model.predictor.seconds_per_row or detail.seconds), detail.coarsest**2)
    fineness = min(detail.finest**2, by_time, detail.most_cells / (cells * len(model.inputs))) ** 0.5
    return np.meshgrid(across.steps(int(GRID_COLUMNS * fineness)), up.steps(int(GRID_ROWS * fineness)))


def _answers_and_rows(section: Section) -> tuple[np.ndarray, np.ndarray]:
    return section.dataset.answer_column.data[section.placed], section.dataset.rows[section.placed]


def plane_chart(model: Model, section: Section, margin: bool, detail: Detail, work: Work) -> Chart:
    """Its first layer is the surface and its last the points. Its footnote says only what the surface hides."""
    (across, up), (answers, rows) = section.sides, _answers_and_rows(section)
    x, y = _grid(model, across, up, detail)
    raw = section.rows_at(x.ravel(), y.ravel())
    lined = margin and not across.axis.ticks and not up.axis.ticks  # nothing lies between two labels
    outputs, lines = margins_across(model, raw, x, y, work) if lined else (model.outputs(raw, work), ())
    outputs = outputs.reshape(*x.shape, -1)
    points = Points(section.positions[0], section.positions[1], rows=rows)
    if not model.classes:
        surface = Surface(outputs[:, :, 0], across.span, up.span, f"Predicted {model.target}")
        every = answers if len(answers) else section.dataset.answer_column.data
        scale = Scale(model.target, float(every.min()), float(every.max()))
        caption = "The background is the trained model's prediction; points are the real rows, in the same colours."
        layers: tuple[Layer, ...] = (surface, replace(points, shades=answers))
        return Chart(f"Predicted surface of {model.target}", across.axis, up.axis, layers, caption, scale=scale)
    said = decide(outputs, model.cut)
    chances = np.take_along_axis(outputs, said[..., None], 2)[..., 0]
    caption = "The background is the trained model's answer, stronger where it is surer; points are the real rows."
    if np.ptp(said) == 0:
        caption += " It is one colour because these two alone never change the answer; try other axes."
    return Chart(
        f"Decision regions of {model.target}",
        across.axis,
        up.axis,
        (Surface(chances, across.span, up.span, "Probability", said), *lines, replace(points, groups=answers)),
        caption,
        model.classes,
        model.target,
        footnote=_what_is_hidden(model, section, said, detail, work.quiet()),
    )


def _what_is_hidden(model: Model, section: Section, drawn: np.ndarray, detail: Detail, work: Work) -> str:
    """Sets the model's answers for the real rows beside the background under them. `drawn` are its classes."""
    some = sample_rows(len(section.placed), detail.points_checked, 0)
    if section.complete or len(some) == 0:
        return ""
    made_up = section.rows_at(*(each[some] for each in section.positions))
    own, under = (decide(model.outputs(raw, work), model.cut) for raw in (section.real_rows(some), made_up))
    if (own == under).all():
        return ""
    share = wording.percent(float(np.mean(own != under)))
    text = f" For {share} of the points, the model's answer is not the background's."
    if hidden := [model.classes[code] for code in np.setdiff1d(own, drawn)]:
        has, it = ("has", "it") if len(hidden) == 1 else ("have", "them")
        text += f" {wording.names(hidden)} {has} no region here, though the model does give {it}."
    return text


def _curve(model: Model, section: Section, margin: bool, detail: Detail, work: Work) -> Chart:
    (across,), (positions,), (answers, rows) = section.sides, section.positions, _answers_and_rows(section)
    x = across.steps(CURVE_POINTS)
    outputs, dots = model.outputs(section.rows_at(x), work), bool(across.axis.ticks)
    title = f"{model.target} as {across.axis.label} changes"
    if not model.classes:
        line = Line(x, outputs[:, 0], "Model", 1, dots=dots)
        layers: tuple[Layer, ...] = (
            Points(positions, answers, "Rows", rows=rows),
            with_tube(model, line) if margin else line,
        )
        return Chart(title, across.axis, Axis(model.target), layers, "The line is the trained model's prediction.")
    lines = tuple(Line(x, outputs[:, code], label, code, dots=dots) for code, label in enumerate(model.classes))
    rug = Points(positions, np.random.default_rng(0).uniform(-0.1, -0.03, len(rows)), groups=answers, rows=rows)
    answer = "with the class whose line is highest"
    if model.threshold is not None:
        answer = f"{wording.quoted(model.positive)} where that line reaches {model.threshold:g}"
    return Chart(
        title,
        across.axis,
        Axis("Probability", span=(-0.12, 1.03)),
        (rug, *lines),
        f"The trained model answers {answer}; the real rows lie along the bottom.",
        model.classes,
        model.target,
        footnote=_what_is_hidden(model, section, decide(outputs, model.cut), detail, work.quiet()),
    )


REGIONS = View(
    "regions",
    "Regions",
    "Where the model gives each class.",
    draw_regions,
    _options,
    _held_options,
    draft=lambda run, chosen, work: draw_regions(run, chosen, work, ROUGH),
)
SURFACE = replace(REGIONS, key="surface", label="Surface", help="The prediction across two inputs.")
