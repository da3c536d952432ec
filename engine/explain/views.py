"""The pictures of a run: those of its task, and those that its catalogue entry names."""

from engine.evaluate.run import Run
from engine.explain.class_results import CALIBRATION, CONFUSION, PER_CLASS, PRECISION_RECALL, ROC
from engine.explain.coefficient_views import COEFFICIENTS
from engine.explain.first_question import FIRST_QUESTION
from engine.explain.importance import IMPORTANCE
from engine.explain.number_results import PREDICTED, RESIDUALS
from engine.explain.pruning_view import PRUNING
from engine.explain.regions import REGIONS, SURFACE
from engine.explain.score_sheet import ALL_SCORES, METHOD
from engine.explain.tree_views import RULES, TREE
from engine.tasks import Task
from engine.views import View

# For each task, the pictures listed before the algorithm's own, and those after.
_OF_TASK: dict[Task, tuple[tuple[View[Run], ...], tuple[View[Run], ...]]] = {
    "classification": (
        (CONFUSION, REGIONS, ROC, IMPORTANCE),
        (ALL_SCORES, PER_CLASS, PRECISION_RECALL, CALIBRATION, METHOD),
    ),
    "regression": ((PREDICTED, RESIDUALS, SURFACE, IMPORTANCE), (ALL_SCORES, METHOD)),
}
_OF_ALGORITHM: dict[str, View[Run]] = {view.key: view for view in (COEFFICIENTS, TREE, RULES, FIRST_QUESTION, PRUNING)}


def run_views(run: Run) -> dict[str, View[Run]]:
    first, last = _OF_TASK[run.task]
    own = (_OF_ALGORITHM[key] for key in run.recipe.algorithm.pictures)
    return {view.key: view for view in (*first, *own, *last)}
