"""The pictures of a run: those of its task, and those that its catalogue entry names."""

from collections.abc import Mapping

from engine.algorithms.baseline import BASELINE
from engine.core.tasks import Task
from engine.core.views import View, listed
from engine.explain.forests.bags import bags_are_fair
from engine.explain.forests.elimination import FEWER_INPUTS
from engine.explain.forests.importance import FOREST_IMPORTANCE
from engine.explain.forests.out_of_bag import OUT_OF_BAG
from engine.explain.forests.row_map import ROW_MAP
from engine.explain.inspection.importance import IMPORTANCE
from engine.explain.inspection.pictures import DEPENDENCE, SHAPLEY
from engine.explain.inspection.regions import REGIONS, SURFACE
from engine.explain.inspection.rival_regions import rival_regions
from engine.explain.inspection.words import WORDS
from engine.explain.methods.class_profiles import CLASS_PROFILES
from engine.explain.methods.coefficient_views import COEFFICIENTS
from engine.explain.methods.dendrogram import DENDROGRAM
from engine.explain.methods.discriminant_views import CLASS_ELLIPSES, DISCRIMINANTS
from engine.explain.methods.ensemble_views import BOOSTING_LOSS, ERROR_BY_TREES
from engine.explain.methods.image_views import FILTERS, MISJUDGED
from engine.explain.methods.margins import MARGIN
from engine.explain.methods.penalty_views import PENALTY_CHOICE, PENALTY_PATH
from engine.explain.methods.training_views import DESCENT, LOSS, MISTAKES, NEIGHBOURS_CHOICE
from engine.explain.results.class_results import CALIBRATION, CONFUSION, PER_CLASS, PRECISION_RECALL, ROC
from engine.explain.results.cluster_views import AGAINST, CLUSTER_MAP, ELBOW, PROFILES, SILHOUETTE
from engine.explain.results.comparison_views import comparison_views
from engine.explain.results.number_results import PREDICTED, RESIDUALS
from engine.explain.results.score_sheet import ALL_SCORES, METHOD
from engine.explain.results.search_views import ATTEMPTS, TUNING
from engine.explain.results.survival_views import RISK_GROUPS, ROW_SURVIVAL, SURVIVAL_BY, SURVIVAL_CALIBRATION
from engine.explain.results.threshold_view import THRESHOLD_VIEW
from engine.explain.results.worst_rows import WORST_ROWS
from engine.explain.trees.first_question import FIRST_QUESTION
from engine.explain.trees.pruning_view import PRUNING
from engine.explain.trees.tree_views import RULES, TREE
from engine.explain.what_if.bias_variance import BIAS_VARIANCE
from engine.explain.what_if.learning_curve import LEARNING_CURVE
from engine.explain.what_if.live import LIVE_CURVE, LIVE_REGIONS
from engine.explain.what_if.validation_curve import VALIDATION_CURVE
from engine.predictors.linear import Linear
from engine.training.run import Run

Views = tuple[View[Run], ...]

# In each group, the picture that most people want comes first.
_HOW_GOOD: dict[Task, Views] = {
    Task.CLASSIFICATION: (CONFUSION, ALL_SCORES, ROC, PER_CLASS, PRECISION_RECALL, CALIBRATION),
    Task.REGRESSION: (PREDICTED, ALL_SCORES, RESIDUALS),
    Task.SURVIVAL: (RISK_GROUPS, ALL_SCORES, SURVIVAL_CALIBRATION),
    Task.CLUSTERING: (CLUSTER_MAP, ALL_SCORES, SILHOUETTE),
}
_WHAT_MATTERS: dict[Task, Views] = {
    Task.CLASSIFICATION: (IMPORTANCE, DEPENDENCE, REGIONS),
    Task.REGRESSION: (IMPORTANCE, DEPENDENCE, SURFACE),
    Task.SURVIVAL: (IMPORTANCE, DEPENDENCE, SURVIVAL_BY),
    Task.CLUSTERING: (PROFILES, AGAINST, DEPENDENCE),
}
_WHY_THIS_ROW: dict[Task, Views] = {
    Task.CLASSIFICATION: (SHAPLEY, WORST_ROWS),
    Task.REGRESSION: (SHAPLEY, WORST_ROWS),
    Task.SURVIVAL: (SHAPLEY, ROW_SURVIVAL),
    Task.CLUSTERING: (SHAPLEY,),
}
_OF_SEARCH: dict[str, Views] = {"tune": (TUNING, ATTEMPTS), "find_best": (ATTEMPTS,)}
_OF_ALGORITHM: dict[str, View[Run]] = {
    view.key: view
    for view in (
        COEFFICIENTS,
        OUT_OF_BAG,
        FOREST_IMPORTANCE,
        FEWER_INPUTS,
        ROW_MAP,
        MARGIN,
        ELBOW,
        DENDROGRAM,
        LOSS,
        FILTERS,
        MISJUDGED,
        ERROR_BY_TREES,
        BOOSTING_LOSS,
        PENALTY_PATH,
        PENALTY_CHOICE,
        DESCENT,
        MISTAKES,
        CLASS_PROFILES,
        DISCRIMINANTS,
        CLASS_ELLIPSES,
        NEIGHBOURS_CHOICE,
        TREE,
        RULES,
        FIRST_QUESTION,
        PRUNING,
    )
}


def _what_ifs(run: Run) -> Views:
    entry = run.pipeline.algorithm
    if entry is BASELINE:
        return ()
    # Two pixels are no picture.
    live = () if entry.reads_images else (LIVE_CURVE if run.task == Task.REGRESSION else LIVE_REGIONS,)
    if not run.task.supervised:
        return live
    sweeps = (VALIDATION_CURVE,) if run.task == Task.SURVIVAL else (VALIDATION_CURVE, BIAS_VARIANCE)
    return (*live, LEARNING_CURVE, *(sweeps if entry.settings else ()))


def run_views(run: Run, rivals: Mapping[str, Run] | None = None) -> dict[str, View[Run]]:
    """`rivals` are the runs of its group in the leaderboard, itself among them, by name and best first."""
    entry, linear = run.pipeline.algorithm, isinstance(run.model.predictor, Linear)
    unfair = () if bags_are_fair(run) else (OUT_OF_BAG.key,)
    own = {key: _OF_ALGORITHM[key] for key in entry.pictures + entry.pictures_if_linear * linear if key not in unfair}

    def taken(*views: View[Run]) -> Views:
        return tuple(own.pop(view.key) for view in views if view.key in own)

    threshold = (THRESHOLD_VIEW,) if len(run.dataset.classes) == 2 else ()
    texts = sum(each.kind == "text" for each in run.model.inputs)
    sections = {
        "How good?": _HOW_GOOD[run.task],
        "What matters?": (
            *(WORDS,) * bool(texts),
            *taken(COEFFICIENTS),
            *_WHAT_MATTERS[run.task],
            *taken(FOREST_IMPORTANCE, FEWER_INPUTS),
        ),
        "Why this row?": (*_WHY_THIS_ROW[run.task], *taken(MISJUDGED)),
        "Inside the model": (*own.values(), METHOD),
        "What if?": (*threshold, *_what_ifs(run)),
        "Which is best?": (
            *(comparison_views(rivals).values() if rivals else ()),
            *(rival_regions(rivals or {}) if run.task == Task.CLASSIFICATION else ()),
            *(_OF_SEARCH[run.search.kind] if run.search else ()),
        ),
    }
    # A text is no axis.
    flat = (REGIONS, SURFACE, LIVE_CURVE, LIVE_REGIONS, SURVIVAL_BY, MARGIN) if len(run.model.inputs) == texts else ()
    return listed({name: (each for each in views if each not in flat) for name, views in sections.items()})
