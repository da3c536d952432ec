"""Pictures of what Tune or Find best tried."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.reshaping import SHAPES
from engine.core.charts import Axis, Chart, Layer, Line, Points, Sheet
from engine.core.settings import Setting, Values
from engine.core.tasks import Task
from engine.core.views import View
from engine.core.work import Work
from engine.training.run import Attempt, Run, Search
from engine.training.search.tune import LOWER_IS_BETTER
from engine.validation.metrics import score_of

MOST_LINES = 8
FLATTERING = "These scores picked the winner, so the best of them flatters; the leaderboard has the honest one."


def _search(run: Run) -> Search:
    assert run.search is not None
    return run.search


def _varied(run: Run) -> dict[str, Setting]:
    declared = {each.name: each for each in run.pipeline.algorithm.settings_for(run.task)}
    return {name: declared[name] for name in _search(run).varied}


def _best_first(search: Search) -> list[Attempt]:
    sign = 1 if search.goal in LOWER_IS_BETTER else -1
    return sorted(search.attempts, key=lambda each: (-each.weight, np.nan_to_num(sign * each.score, nan=np.inf)))


def _places(setting: Setting, values: Sequence[Any]) -> tuple[Axis, np.ndarray]:
    if setting.kind in ("whole", "number") and None not in values:
        log = setting.log and min(values) > 0 and max(values) >= 10 * min(values)
        kind: Any = "whole" if setting.kind == "whole" and not log else "number"
        return Axis(setting.label, kind, log=log), np.array(values, float)
    order = list(dict.fromkeys(values))
    if setting.kind in ("whole", "number"):
        order.sort(key=lambda value: np.inf if value is None else value)
    axis = Axis(setting.label, "category", tuple(map(setting.show, order)))
    return axis, np.array([order.index(value) for value in values], float)


def _tuning(run: Run, chosen: Values, work: Work) -> Chart:
    search, varied = _search(run), _varied(run)
    across = varied.pop(chosen["across"])
    axis, x = _places(across, [each.settings[across.name] for each in search.attempts])
    y = np.array([each.score for each in search.attempts])
    rests = np.array(
        [
            ", ".join(f"{it.label} {it.show(each.settings[it.name])}" for it in varied.values())
            for each in search.attempts
        ]
    )
    lines = list(dict.fromkeys(rests.tolist()))
    layers: list[Layer] = [Points(x, y)]
    if len(lines) <= MOST_LINES and len(lines) < len(x):
        on_line = [np.flatnonzero(rests == rest) for rest in lines]
        on_line = [places[np.argsort(x[places])] for places in on_line]
        layers = [Line(x[on], y[on], lines[colour], colour, dots=True) for colour, on in enumerate(on_line)]
    won = np.array([each.weight > 0 for each in search.attempts])
    label, clusters = score_of(search.goal, run.model.positive).label, not run.task.supervised
    return Chart(
        f"Tuning {run.pipeline.algorithm.label}",
        axis,
        Axis(label if clusters else f"{label} on validation rows"),
        (*layers, Points(x[won], y[won], "Chosen", "ink", rings=True)),
        f"Each point is one combination of settings; {'lower' if search.goal in LOWER_IS_BETTER else 'higher'} is "
        "better." + (f" {FLATTERING}" if not clusters else ""),
    )


def _across(run: Run) -> tuple[Setting, ...]:
    choices = tuple((name, each.label) for name, each in _varied(run).items())
    return (
        Setting("across", "Across", "The setting to draw along the axis.", "choice", choices[0][0], choices=choices),
    )


def _attempts(run: Run, chosen: Values, work: Work) -> Sheet:
    search = _search(run)
    rows = tuple(
        (
            ALGORITHMS[each.algorithm].describe(run.task, each.settings) + SHAPES[each.shape],
            f"{each.weight:.0%}" if each.weight else "",
            each.score,
            round(each.seconds, 2),
        )
        for each in _best_first(search)
    )
    headings = ("Model", "Part in the result", score_of(search.goal, run.model.positive).label, "Seconds")
    caption = "" if not run.task.supervised else f"Scores are from the search's own validation rows. {FLATTERING}"
    if search.kind == "find_best" and run.task == Task.CLASSIFICATION:
        caption += " Models are picked by how near their probabilities come, which is steadier than accuracy."
    if any(each.shape for each in search.attempts):
        caption += (
            " Evened numbers have had their skew lessened. With bends, each stretch of a number has its own slope."
        )
    return Sheet("What the search tried", headings, rows, caption)


TUNING = View("tuning", "Tuning", "The score of each combination of settings.", _tuning, _across)
ATTEMPTS = View("attempts", "What was tried", "Every model that the search tried, and those it chose.", _attempts)
