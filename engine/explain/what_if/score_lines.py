"""The pair of lines that learning and validation curves share: the score on training rows, and on unseen ones."""

from collections.abc import Sequence

import numpy as np

from engine.core.charts import Line
from engine.core.errors import InputError
from engine.core.settings import Setting
from engine.core.tasks import Task
from engine.explain.what_if.refits import Outcome
from engine.training.run import Run
from engine.validation.class_balance import headlines
from engine.validation.metrics import SCORES
from engine.validation.significance import intervals

BAND = "The band is a 95% interval."
# R² has no floor, and one wild fit would flatten the rest of the picture.
LOWEST_R2_SHOWN = -0.25


def score_option(run: Run) -> Setting:
    names = run.task.headlines[: 1 if run.task == Task.SURVIVAL else 2]
    first = headlines(run.dataset)[0]
    labels = tuple((name, SCORES[name].short) for name in names)
    return Setting("score", "Score", "What the lines measure.", kind="choice", default=first, choices=labels)


def score_lines(x: np.ndarray, outcomes: Sequence[Outcome | str], name: str) -> tuple[Line, Line]:
    """For training rows, then unseen ones. A trial that was refused leaves a gap."""
    seen, unseen, low, high = np.full((4, len(x)), np.nan)
    for place, outcome in enumerate(outcomes):
        if isinstance(outcome, Outcome):
            seen[place], unseen[place] = (each.scores().get(name, np.nan) for each in (outcome.seen, outcome.unseen))
            low[place], high[place] = intervals(outcome.unseen).get(name, (unseen[place],) * 2)
    if np.isnan(unseen).all():
        raise InputError(f"There are too few unseen rows to work out {SCORES[name].label}; test on more rows.")
    training = Line(x, seen, "Training rows", 1, dots=True)
    return training, Line(x, unseen, "Unseen rows", 0, dots=True, low=low, high=high)


def score_span(lines: Sequence[Line], name: str) -> tuple[float, float] | None:
    unseen = lines[-1].y
    return (LOWEST_R2_SHOWN, 1.03) if name == "r2" and np.nanmin(unseen) < LOWEST_R2_SHOWN < np.nanmax(unseen) else None


def merits(line: Line, name: str) -> np.ndarray:
    """Its scores, signed so that higher is better."""
    return -line.y if SCORES[name].in_units else line.y


def refusal_remark(outcomes: Sequence[Outcome | str]) -> str:
    refusals = [each for each in outcomes if isinstance(each, str)]
    return f" Where a point is missing, the method refused: {refusals[-1]}" if refusals else ""
