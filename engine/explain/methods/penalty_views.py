"""What the penalty does to ridge and lasso, and how it was chosen."""

import numpy as np

from engine.algorithms.linear.lasso import LASSO, LassoSolver
from engine.algorithms.linear.penalised import Centred, PenaltySearch, Solver
from engine.algorithms.linear.ridge import RidgeSolver
from engine.core import wording
from engine.core.charts import Axis, Chart, Layer, Line, Points
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.training.run import Run

MOST_NAMED, MOST_LINES = 8, 100


def _tried(run: Run, work: Work) -> tuple[Centred, Solver, PenaltySearch, float]:
    """The rows, their solver, the test of each penalty, and the model's own penalty."""
    details = run.model.details
    if "penalty" not in details:
        raise InputError("No input varies, so the penalty has nothing to act on; choose other inputs.")
    data = Centred(run.pipeline.training_problem(work, run.model.scale), work)
    solver = LassoSolver(data) if run.algorithm == LASSO.key else RidgeSolver(data)
    trial = (
        PenaltySearch(details["penalties"], details["inner_errors"]) if "penalties" in details else solver.trial(work)
    )
    return data, solver, trial, float(details["penalty"][0])


def _marker(penalty: float, heights: np.ndarray) -> list[Layer]:
    name, ends = f"Penalty used: {wording.number(penalty, 3)}", np.array([heights.min(), heights.max()])
    return [Line(np.full(2, penalty), ends, name, "ink", dashed=True)] if penalty else []


def _where(penalty: float) -> str:
    return " The dashed line is this model." if penalty else " This model has no penalty, so it lies off to the left."


def _path(run: Run, chosen: Values, work: Work) -> Chart:
    data, solver, trial, penalty = _tried(run, work.part(0, 0.5))
    penalties = np.unique(np.append(trial.penalties, [penalty] if penalty else []))[::-1]
    matrix = data.training.matrix
    numbers = len(run.model.preprocessor.centres) if run.model.preprocessor.components is None else data.width
    steps = np.append([matrix[:, column].std() for column in range(numbers)], np.ones(data.width - numbers))
    effects = solver.path(penalties, work.part(0.5, 1)) * steps
    here = effects[np.abs(penalties - penalty).argmin()]
    order = np.lexsort((-np.abs(effects).max(axis=0), -np.abs(here)))[:MOST_LINES]
    named = [
        Line(penalties, effects[:, at], data.training.names[at], rank) for rank, at in enumerate(order[:MOST_NAMED])
    ]
    rest = "Other inputs" if len(order) > MOST_NAMED + 1 else data.training.names[order[-1]]
    others = [Line(penalties, effects[:, at], rest, "neutral") for at in order[MOST_NAMED:]]
    fate = "reach zero and drop out one by one" if run.algorithm == LASSO.key else "shrink towards zero"
    caption = f"Each line is an input's coefficient. As the penalty grows to the right, they {fate}.{_where(penalty)}"
    if len(order) < data.width:
        caption += f" The leading {len(order)} of {data.width:,} are drawn."
    return Chart(
        "Coefficients as the penalty grows",
        Axis("Penalty", log=True),
        Axis(f"Change in {run.model.fitted_target}"),
        (*others, *named, *_marker(penalty, effects)),
        caption,
        tuple(line.name for line in named),
        footnote="A number's coefficient is per standard deviation.",
    )


def _choice(run: Run, chosen: Values, work: Work) -> Chart:
    _, _, trial, penalty = _tried(run, work)
    errors = np.sqrt(trial.errors)
    lowest = Points(np.array([trial.best]), errors.min(keepdims=True), f"Lowest: {wording.number(trial.best, 3)}", 1)
    return Chart(
        "Error as the penalty grows",
        Axis("Penalty", log=True),
        Axis(f"Error in {run.model.fitted_target} (RMSE)"),
        (Line(trial.penalties, errors, "Error on rows held out"), *_marker(penalty, errors), lowest),
        "Too little penalty follows noise, and too much ignores the inputs; where the line is flat, it hardly matters."
        f"{_where(penalty)} This test among the training rows only guides the choice, and is not the model's score.",
    )


PENALTY_PATH = View("penalty_path", "Path", "How each coefficient shrinks as the penalty grows.", _path)
PENALTY_CHOICE = View("penalty_choice", "Penalty", "The error under each penalty, and the one used.", _choice)
