"""The confusion matrix at any threshold, and what its two kinds of error cost."""

from dataclasses import replace
from functools import partial

import numpy as np

from engine.core import wording
from engine.core.cache import cached
from engine.core.charts import Axis, Cells, Chart, Line, Points
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work
from engine.explain.results.class_results import UNIT, tested, thinned
from engine.predictors.decision import EVEN, decide
from engine.training.run import DeriveRun, Run
from engine.training.thresholds import THRESHOLD, adopt_threshold, show_threshold
from engine.validation.costs import cheapest_threshold, error_curve
from engine.validation.metrics import confusion


def _in_use(run: Run) -> float:
    return EVEN if run.model.threshold is None else run.model.threshold


def _options(run: Run) -> tuple[Setting, ...]:
    name = wording.quoted(run.model.positive)
    cost = partial(Setting, kind="number", low=0, high=1e9)
    miss, alarm = (run.costs.miss, run.costs.false_alarm) if run.costs else (1.0, 1.0)
    return (
        replace(THRESHOLD, default=_in_use(run), slider=True, auto="cheapest"),
        Setting(
            "show",
            "Show",
            "The errors at this threshold, or their cost at every threshold.",
            kind="choice",
            default="matrix",
            choices=choices(matrix="Confusion matrix", costs="Cost curve"),
        ),
        cost("miss", "Cost of a miss", f"What it costs, in any unit, to overlook a row that is {name}.", default=miss),
        cost(
            "false_alarm",
            "Cost of a false alarm",
            f"What it costs, in the same unit, to say {name} wrongly.",
            default=alarm,
        ),
    )


@cached()
def _error_curve(run: Run, positive: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return error_curve(tested(run), positive)


def _threshold(run: Run, chosen: Values, work: Work) -> Chart:
    held_out, model = tested(run), run.model
    positive, names = model.classes.index(model.positive), held_out.classes
    if not 0 < np.count_nonzero(held_out.actual == positive) < len(held_out):
        raise InputError("A threshold needs test rows of both classes; test on more rows.")
    edges, misses, false_alarms = _error_curve(run, positive)
    costs = misses * chosen["miss"] + false_alarms * chosen["false_alarm"]
    cheapest = cheapest_threshold(edges, costs)
    threshold = cheapest if chosen["threshold"] is None else chosen["threshold"]

    def errors_at(cut: float) -> tuple[np.ndarray, int, int, float]:
        counts = confusion(held_out.actual, decide(held_out.outputs, (positive, cut)), len(names))
        missed, alarms = (
            int(each.sum() - counts[positive, positive]) for each in (counts[positive], counts.T[positive])
        )
        return counts, missed, alarms, missed * chosen["miss"] + alarms * chosen["false_alarm"]

    counts, missed, alarms, cost = errors_at(threshold)
    least = errors_at(cheapest)[3]
    caption = (
        f"It misses {missed:,} of the {counts[positive].sum():,} rows that are {wording.quoted(model.positive)} and "
        f"raises {wording.count(alarms, 'false alarm')}. If a miss costs {wording.number(chosen['miss'])} and "
        f"a false alarm {wording.number(chosen['false_alarm'])}, that costs {wording.number(cost)}"
    )
    better = f"; the cheapest threshold, {show_threshold(cheapest)}, costs {wording.number(least)}."
    caption += better if least < cost else ", and no threshold costs less."
    wanted = {threshold: f"Use {show_threshold(threshold)}"}
    if least < cost:
        wanted[cheapest] = "Use the cheapest"
    adopt = partial(adopt_threshold, miss=chosen["miss"], false_alarm=chosen["false_alarm"])
    fixes = tuple(DeriveRun(label, partial(adopt, value)) for value, label in wanted.items() if value != _in_use(run))
    if chosen["show"] == "matrix":
        chart = Chart(
            f"Confusion matrix of {model.target} at a threshold of {show_threshold(threshold)}",
            Axis("Predicted", "category", names),
            Axis("Actual", "category", names, reverse=True),
            (Cells(counts, "Rows", shades=counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)),),
        )
    else:
        chart = Chart(
            f"Cost of the errors in {model.target}",
            Axis(f"Threshold on the probability of {model.positive}", span=UNIT),
            Axis("Cost over the unseen rows"),
            (
                Line(*thinned(edges[::-1], np.append(costs[::-1], costs[0])), "Cost", steps=True),
                Line(np.full(2, threshold), np.array([0, costs.max()]), "Threshold", "ink", dashed=True),
                Points(np.array([cheapest]), np.array([least]), "Cheapest", 1),
            ),
        )
    return replace(chart, caption=caption, fixes=fixes, automatic=(("threshold", cheapest),))


THRESHOLD_VIEW = View("threshold", "Threshold", "Trade misses against false alarms.", _threshold, _options)
