"""How the number of neighbours bears on the error."""

import numpy as np

from engine.algorithms.knn import VOTES, inner_errors, usable_counts
from engine.charts import Axis, Chart, Line
from engine.errors import InputError
from engine.evaluate.run import Run
from engine.models.neighbours import Neighbours
from engine.settings import Values
from engine.views import View
from engine.work import Work


def _choice(run: Run, chosen: Values, work: Work) -> Chart:
    shape = run.model.shape
    if not isinstance(shape, Neighbours):
        raise InputError("No input varies, so no row is nearer than another; choose other inputs.")
    problem = run.recipe.training_problem(work)
    counts = usable_counts(problem, shape.count)
    errors = inner_errors(shape, problem, counts, work)
    axis = Axis("Error in the probabilities (Brier score)")
    if not run.model.classes:
        errors, axis = np.sqrt(errors), Axis(f"Error in {run.model.target} (RMSE)")
    lines = [Line(counts * 1.0, errors[way], label, way, dots=True) for way, label in enumerate(VOTES.values())]
    ends = np.array([errors.min(), errors.max()])
    used = Line(np.full(2, float(shape.count)), ends, f"Neighbours used: {shape.count:,}", "ink", dashed=True)
    caption = (
        "Training rows were each predicted from other rows. Too few neighbours follow noise, and too many blur the "
        "pattern; left automatic, the fewest that do about as well as the best are used. This test only guides "
        "the choice, and is not the model's score."
    )
    return Chart("Error as neighbours are added", Axis("Neighbours", log=True), axis, (*lines, used), caption)


NEIGHBOURS_CHOICE = View("neighbours_choice", "Neighbours", "The error with more or fewer neighbours.", _choice)
