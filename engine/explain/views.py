"""The pictures of a run: those of its task, and those that its catalogue entry names."""

from engine.evaluate.run import Run
from engine.explain.class_results import CALIBRATION, CONFUSION, PER_CLASS, PRECISION_RECALL, ROC
from engine.explain.cluster_views import AGAINST, CLUSTER_MAP, ELBOW, PROFILES, SILHOUETTE
from engine.explain.coefficient_views import COEFFICIENTS
from engine.explain.dendrogram import DENDROGRAM
from engine.explain.forests.views import FOREST_VIEWS
from engine.explain.image_views import FILTERS, MISJUDGED
from engine.explain.importance import IMPORTANCE
from engine.explain.loss_view import LOSS
from engine.explain.margins import MARGIN
from engine.explain.number_results import PREDICTED, RESIDUALS
from engine.explain.reasons.pictures import DEPENDENCE, REASONS
from engine.explain.regions import REGIONS, SURFACE
from engine.explain.score_sheet import ALL_SCORES, METHOD
from engine.explain.survival_views import RISK_GROUPS, ROW_SURVIVAL, SURVIVAL_BY
from engine.models.linear import Linear
from engine.tasks import Task
from engine.views import View

# For each task, the pictures listed before the algorithm's own, and those after.
_OF_TASK: dict[Task, tuple[tuple[View[Run], ...], tuple[View[Run], ...]]] = {
    "classification": (
        (CONFUSION, REGIONS, ROC, IMPORTANCE),
        (ALL_SCORES, PER_CLASS, PRECISION_RECALL, CALIBRATION, METHOD),
    ),
    "regression": ((PREDICTED, RESIDUALS, SURFACE, IMPORTANCE), (ALL_SCORES, METHOD)),
    "survival": ((RISK_GROUPS, ROW_SURVIVAL, SURVIVAL_BY, IMPORTANCE), (ALL_SCORES, METHOD)),
    "clustering": ((CLUSTER_MAP, PROFILES, SILHOUETTE), (AGAINST, ALL_SCORES, METHOD)),
}
_OF_ALGORITHM: dict[str, View[Run]] = {
    view.key: view for view in (COEFFICIENTS, *FOREST_VIEWS, MARGIN, ELBOW, DENDROGRAM, LOSS, FILTERS, MISJUDGED)
}


def run_views(run: Run) -> dict[str, View[Run]]:
    first, last = _OF_TASK[run.task]
    entry, linear = run.recipe.algorithm, isinstance(run.model.shape, Linear)
    own = (_OF_ALGORITHM[key] for key in entry.pictures + entry.pictures_if_linear * linear)
    return {view.key: view for view in (*first, DEPENDENCE, REASONS, *own, *last)}
