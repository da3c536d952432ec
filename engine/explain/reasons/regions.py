"""What the trained model answers across two inputs, or two principal components, with the rest held still."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine import wording
from engine.charts import Axis, Chart, Layer, Line, Points, Scale, Surface
from engine.evaluate.question import Question
from engine.evaluate.run import Run
from engine.explain.methods.margins import SHOW_MARGIN, has_margin, margins_across, support_rings, with_tube
from engine.explain.reasons.asking import differs
from engine.explain.reasons.held_inputs import held_row, hold_options, slider_rests
from engine.explore.columns import JITTER, MOST_GROUPS, MOST_NUMBERS_AS_GROUPS, axis_of
from engine.explore.projection import project
from engine.models.decision import decide
from engine.models.model import Model
from engine.prepare.inputs import Input
from engine.settings import Setting, Values, choices
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.views import View, pick
from engine.work import Work

GRID_COLUMNS, GRID_ROWS = 220, 140
MOST_GRID_CELLS = 4_000_000
# A model that is slow to predict gets a coarser grid, down to this share of the columns and of the rows.
GRID_SECONDS, COARSEST = 0.05, 0.3
# Nobody expects these to keep up with a drag, so their pictures may take longer and be finer.
UNHURRIED_FAMILIES, UNHURRIED_GRID_SECONDS = ("Ensembles", "Networks"), 0.15
CURVE_POINTS = 400
MARGIN = 0.04
HELD_NAMED = 8
MOST_POINTS = 2_500


@dataclass(frozen=True, eq=False)
class _Side:
    """One axis of the plane: where the table's rows lie on it, and how a place on it sets the raw inputs."""

    axis: Axis
    positions: np.ndarray
    span: tuple[float, float]
    put: Callable[[np.ndarray, np.ndarray], None]

    def count(self, most: int) -> int:
        return len(self.axis.ticks) or most

    def steps(self, most: int) -> np.ndarray:
        count = self.count(most)
        return self.span[0] + (np.arange(count) + 0.5) * (self.span[1] - self.span[0]) / count


def _options(run: Run) -> tuple[Setting, ...]:
    axes = _axis_options(run)
    # A tube around a surface cannot be seen from above.
    return (*axes, SHOW_MARGIN) if has_margin(run.model) and (run.model.classes or not axes) else axes


def _axis_options(run: Run) -> tuple[Setting, ...]:
    question = run.question
    names = [each.name for each in question.inputs]
    if len(names) == 1:
        return ()
    ranked, on_inputs = ranked_inputs(question), None
    options: tuple[Setting, ...] = ()
    if sum(each.continuous for each in question.inputs) >= 2:
        on_inputs = ("plane", ("inputs",))
        planes = choices(inputs="Two inputs", components="Principal components")
        options = (
            Setting(
                "plane",
                "Over",
                "Components show all the numbers at once.",
                kind="choice",
                default="inputs",
                choices=planes,
            ),
        )
    return (
        *options,
        pick("x", "Across", "The input on the horizontal axis.", names, ranked[0], when=on_inputs),
        pick("y", "Up", "The input on the vertical axis.", names, ranked[1], when=on_inputs),
    )


def ranked_inputs(question: Question) -> list[str]:
    """The inputs that say most make the best axes, and a measurement makes a better one than a category."""
    measured = {column.name: _is_measurement(column) for column in question.columns}
    told = dict.fromkeys(measured, 1.0) if question.task == "clustering" else question.associations
    ranked = sorted(measured, key=lambda name: -told[name] * (2 if measured[name] else 1))
    ranked.insert(0, ranked.pop(next((place for place, name in enumerate(ranked) if measured[name]), 0)))
    return ranked


def _held_options(run: Run, chosen: Values) -> tuple[Setting, ...]:
    inputs = run.model.inputs
    if chosen.get("plane") == "components":
        return hold_options(run, {each.name for each in inputs if each.continuous})
    return hold_options(run, {chosen.get(side, inputs[0].name) for side in ("x", "y")})


def _is_measurement(column: Column) -> bool:
    return column.continuous and summary_of(column).distinct > MOST_NUMBERS_AS_GROUPS


def _padded(values: np.ndarray) -> tuple[float, float]:
    filled = values[~np.isnan(values)]
    low, high = (float(filled.min()), float(filled.max())) if len(filled) else (0.0, 0.0)
    room = (high - low) * MARGIN or max(abs(low) * MARGIN, 0.5)
    return low - room, high + room


def _input_side(column: Column, place: int) -> _Side:
    if column.continuous:
        span = _padded(column.data)
        return _Side(
            replace(axis_of(column), span=span), column.data, span, lambda raw, at: np.copyto(raw[:, place], at)
        )
    counts = np.bincount(column.data + 1, minlength=column.level_count + 1)[1:]
    shown = np.sort(np.argsort(-counts, kind="stable")[:MOST_GROUPS])
    codes = np.append(shown, [np.nan] * bool(column.gap_count))
    ticks = (*(column.levels[code] for code in shown), *["(gap)"] * bool(column.gap_count))
    position_of = np.append(np.full(column.level_count, np.nan), len(shown))
    position_of[shown] = np.arange(len(shown))
    positions = position_of[column.data] + np.random.default_rng(place).uniform(-JITTER, JITTER, len(column))
    span = (-0.5, len(ticks) - 0.5)

    def put(raw: np.ndarray, at: np.ndarray) -> None:
        raw[:, place] = codes[np.round(at).astype(np.int64)]

    return _Side(Axis(column.name, "category", ticks, span), positions, span, put)


def _component_sides(run: Run, held: np.ndarray, work: Work) -> list[_Side]:
    """Also moves the held numbers to their means, which is where the other components are zero."""
    places = [place for place, each in enumerate(run.model.inputs) if each.continuous]
    projection = project([run.question.columns[place] for place in places], True, 2, work)
    held[places] = projection.preparation.centres

    def side(component: int) -> _Side:
        scores, direction = (
            projection.scores_on(component),
            projection.loadings[:, component] * projection.preparation.scales,
        )

        def put(raw: np.ndarray, at: np.ndarray) -> None:
            raw[:, places] += np.outer(at, direction)

        return _Side(Axis(projection.axis_label(component), span=_padded(scores)), scores, _padded(scores), put)

    return [side(0), side(1)]


def typical_row(columns: tuple[Column, ...]) -> np.ndarray:
    """Each number's median and each category's commonest label, as a raw row."""

    def typical(column: Column) -> float:
        if column.gap_count == len(column):
            return np.nan
        if not column.continuous:
            return int(np.bincount(column.data + 1)[1:].argmax())
        median = summary_of(column).statistics["median"]
        # Halfway between two dates would be a time of day that the column never has.
        return np.nanmax(np.where(column.data <= median, column.data, np.nan)) if column.kind == "date" else median

    return np.array([typical(column) for column in columns], float)


def _held_at(inputs: tuple[Input, ...], held: np.ndarray, still: list[int], chosen: np.ndarray) -> str:
    """Those that the user chose come first, so that a long list cannot hide them."""
    if not still:
        return ""
    ordered = sorted(still, key=lambda place: not chosen[place])
    values = wording.listed((f"{inputs[at].name} = {inputs[at].show(held[at])}" for at in ordered), HELD_NAMED)
    where = "" if chosen.any() else " their median or commonest value:"
    return f" Other inputs are held at{where} {values}. The points have their own values."


def draw_regions(run: Run, chosen: Values, work: Work, seconds: float | None = None) -> Chart:
    seconds = seconds or (UNHURRIED_GRID_SECONDS if run.recipe.algorithm.family in UNHURRIED_FAMILIES else GRID_SECONDS)
    model, columns = run.model, run.question.columns
    typical, names = typical_row(columns), [each.name for each in model.inputs]
    held = held_row(columns, typical, chosen)
    moved = differs(held, typical)
    if chosen.get("plane") == "components":
        sides = _component_sides(run, held, work)
        still = [place for place, each in enumerate(model.inputs) if not each.continuous]
        remark = " The other components are held at zero." + _held_at(model.inputs, held, still, moved)
    else:
        places = list(dict.fromkeys(names.index(chosen.get(side, names[0])) for side in ("x", "y")))
        sides = [_input_side(columns[place], place) for place in places]
        remark = _held_at(model.inputs, held, [at for at in range(len(names)) if at not in places], moved)
    placed = np.flatnonzero(~np.isnan(np.sum([side.positions for side in sides], axis=0)))
    if hidden := len(run.question.rows) - len(placed):
        remark += f" Left out for lack of a place on these axes: {wording.count(hidden, 'row')}."
    if len(placed) > MOST_POINTS:  # more would hide the model
        placed = np.sort(np.random.default_rng(0).choice(placed, MOST_POINTS, replace=False))
        remark += f" The points are {MOST_POINTS:,} rows drawn at random."
    draw = _curve if len(sides) == 1 else partial(_plane, seconds=seconds)
    margin = chosen.get("margin", False)
    chart = draw(run, sides, held, placed, margin, work)
    if margin:
        points = next(layer for layer in chart.layers if isinstance(layer, Points))
        caption = f"{chart.caption} Ringed rows hold the margin in place"
        caption += "; their other inputs can make them seem far from it." if len(names) > len(sides) else "."
        layers = list(chart.layers)
        layers.insert(layers.index(points), support_rings(model, points, placed))  # on top, they would hide a crowd
        chart = replace(chart, layers=tuple(layers), caption=caption)
    return replace(chart, footnote=f"{run.title}.{remark}", automatic=slider_rests(columns, typical))


def _grid(model: Model, across: _Side, up: _Side, seconds: float) -> tuple[np.ndarray, ...]:
    """As fine as the model's cost allows. The cost is reckoned, not timed, so a model always gets the same picture."""
    cells = across.count(GRID_COLUMNS) * up.count(GRID_ROWS)
    by_time = max(seconds / (cells * model.shape.seconds_per_row or seconds), COARSEST**2)
    fineness = min(1.0, by_time, MOST_GRID_CELLS / (cells * len(model.inputs))) ** 0.5
    return np.meshgrid(across.steps(int(GRID_COLUMNS * fineness)), up.steps(int(GRID_ROWS * fineness)))


def _plane(
    run: Run, sides: list[_Side], held: np.ndarray, placed: np.ndarray, margin: bool, work: Work, seconds: float
) -> Chart:
    model, answers, rows = run.model, run.question.answer_column.data[placed], run.question.rows[placed]
    across, up = sides
    x, y = _grid(model, across, up, seconds)
    raw = np.asfortranarray(np.tile(held, (x.size, 1)))
    across.put(raw, x.ravel())
    up.put(raw, y.ravel())
    lined = margin and not across.axis.ticks and not up.axis.ticks  # nothing lies between two labels
    outputs, lines = margins_across(model, raw, x, y, work) if lined else (model.outputs(raw, work), ())
    outputs = outputs.reshape(*x.shape, -1)
    points = Points(across.positions[placed], up.positions[placed], rows=rows)
    if model.classes:
        said = decide(outputs, model.cut)
        surface = Surface(
            np.take_along_axis(outputs, said[..., None], 2)[..., 0], across.span, up.span, "Probability", said
        )
        caption = "The background is the trained model's answer, stronger where it is surer; points are the real rows."
        if np.ptp(said) == 0:
            caption += " It is one colour because these two alone never change the answer; try other axes."
        layers: tuple[Layer, ...] = (surface, *lines, replace(points, groups=answers))
        return Chart(
            f"Decision regions of {model.target}",
            across.axis,
            up.axis,
            layers,
            caption,
            model.classes,
            model.target,
        )
    surface = Surface(outputs[:, :, 0], across.span, up.span, f"Predicted {model.target}")
    scale = Scale(model.target, float(answers.min()), float(answers.max()))
    caption = "The background is the trained model's prediction; points are the real rows, in the same colours."
    layers = (surface, replace(points, shades=answers))
    return Chart(f"Predicted surface of {model.target}", across.axis, up.axis, layers, caption, scale=scale)


def _curve(run: Run, sides: list[_Side], held: np.ndarray, placed: np.ndarray, margin: bool, work: Work) -> Chart:
    model, answers, rows = run.model, run.question.answer_column.data[placed], run.question.rows[placed]
    (across,) = sides
    x = across.steps(CURVE_POINTS)
    raw = np.asfortranarray(np.tile(held, (len(x), 1)))
    across.put(raw, x)
    outputs, dots = model.outputs(raw, work), bool(across.axis.ticks)
    title = f"{model.target} as {across.axis.label} changes"
    if not model.classes:
        line = Line(x, outputs[:, 0], "Model", 1, dots=dots)
        layers: tuple[Layer, ...] = (
            Points(across.positions[placed], answers, "Rows", rows=rows),
            with_tube(model, line) if margin else line,
        )
        return Chart(title, across.axis, Axis(model.target), layers, "The line is the trained model's prediction.")
    lines = tuple(Line(x, outputs[:, code], label, code, dots=dots) for code, label in enumerate(model.classes))
    rug = np.random.default_rng(0).uniform(-0.1, -0.03, len(rows))
    layers = (Points(across.positions[placed], rug, groups=answers, rows=rows), *lines)
    caption = "The trained model answers with the class whose line is highest; the real rows lie along the bottom."
    return Chart(
        title,
        across.axis,
        Axis("Probability", span=(-0.12, 1.03)),
        layers,
        caption,
        model.classes,
        model.target,
    )


REGIONS = View("regions", "Regions", "Where the model gives each class.", draw_regions, _options)
SURFACE = View("surface", "Surface", "The prediction across two inputs.", draw_regions, _options)
REGIONS = View("regions", "Regions", "Where the model gives each class.", draw_regions, _options, _held_options)
SURFACE = View("surface", "Surface", "The prediction across two inputs.", draw_regions, _options, _held_options)
