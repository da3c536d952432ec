"""The decision regions of several runs, side by side on the same axes."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Chart, Labels, Layer, Panel, Points, Surface
from engine.core.errors import InputError
from engine.core.settings import Setting, Values
from engine.core.tasks import Task
from engine.core.views import View
from engine.core.work import Work
from engine.explain.inspection.regions import USUAL, input_options, plane_chart
from engine.explain.inspection.sections import section_of
from engine.explain.inspection.sides import Side
from engine.training.run import Run

MOST_PANELS, MOST_IN_A_LINE = 6, 3
# Above each panel, as a share of its height.
ROOM_FOR_NAME = 0.16


def rival_regions(runs: Mapping[str, Run]) -> tuple[View[Run], ...]:
    """For one of the leaderboard's groups, by name and best first. Two pixels are no picture, so images have none."""
    runs = {
        name: run
        for name, run in runs.items()
        if run.task == Task.CLASSIFICATION and len(run.model.inputs) > 1 and not run.pipeline.algorithm.reads_images
    }
    if len(runs) < 2:
        return ()
    names = tuple(runs)
    help = f"Tick up to {MOST_PANELS}."
    which = Setting(
        "runs", "Runs", help, "several", names[:MOST_PANELS], high=MOST_PANELS, choices=tuple((n, n) for n in names)
    )
    # The run with the fewest inputs names those that the others are likeliest to have too.
    narrowest = min(runs.values(), key=lambda run: len(run.model.inputs))
    view: View[Run] = View(
        "rival_regions",
        "Regions of all",
        "The regions of several runs, side by side.",
        lambda _, chosen, work: _picture({name: runs[name] for name in chosen["runs"]}, chosen, work),
        lambda _: (*input_options(narrowest.dataset), which),
    )
    return (view,)


def _picture(runs: Mapping[str, Run], chosen: Values, work: Work) -> Chart:
    axes = {chosen["x"], chosen["y"]}
    if len(axes) == 1:
        raise InputError("Both axes show the same input; choose two different ones.")
    able = {name: run for name, run in runs.items() if axes <= {each.name for each in run.model.inputs}}
    if not able:
        raise InputError("No ticked run has both of these inputs; tick others under Runs, or choose other inputs.")
    across = math.ceil(len(able) / math.ceil(len(able) / MOST_IN_A_LINE))
    panels: list[Layer] = []
    remark = ""
    for place, (name, run) in enumerate(able.items()):
        part = work.part(place / len(able), (place + 1) / len(able))
        section = section_of(run.dataset, {**chosen, "plane": "following"}, part)
        chart = plane_chart(run.model, section, False, USUAL, part)
        panels += _panels(chart, name, place % across, place // across)
        remark = max(remark, section.remark, key=len)  # a run of just these two inputs has less to say
    if lacking := [name for name in runs if name not in able]:
        remark += f" Left out for lack of these inputs: {wording.names(lacking)}."
    return replace(
        chart,
        x=Axis(_titled(section.sides[0]), "category", ("",) * across),
        y=Axis(_titled(section.sides[1]), "category", ("",) * math.ceil(len(able) / across), reverse=True),
        layers=tuple(panels),
        caption="Each background is one model's answer, stronger where it is surer; points are the real rows. "
        "The picture named Regions shows one run in more detail.",
        footnote=remark.strip(),
    )


def _titled(side: Side) -> str:
    """Panels have no ticks, so the title gives their labels or their range."""
    axis, filled = side.axis, side.positions[~np.isnan(side.positions)]
    if axis.ticks or len(filled) == 0:
        return f"{axis.label} ({wording.listed(axis.ticks) or 'empty'})"
    ends = [filled.min(), filled.max()]
    low, high = map(wording.date, ends) if axis.kind == "date" else wording.told_apart(ends)
    return f"{axis.label} ({low} to {high})"


def _panels(chart: Chart, name: str, column: int, line: int) -> list[Panel]:
    surface, points = chart.layers
    assert isinstance(surface, Surface) and isinstance(points, Points)
    (low, high), unit = surface.y_span, Axis(kind="hidden", span=(0, 1))
    up = replace(chart.y, span=(low, low + (high - low) / (1 - ROOM_FOR_NAME)))
    title = Labels(np.array([0.5]), np.array([1 - ROOM_FOR_NAME / 2]), (name,))
    drawn = (Panel(column, line, chart.x, up, layer) for layer in (surface, points))
    return [*drawn, Panel(column, line, unit, unit, title)]
