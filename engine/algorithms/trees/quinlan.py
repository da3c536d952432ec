"""Quinlan's two trees, ID3 and C4.5, which give each label a branch of its own."""

from dataclasses import replace

from engine.algorithms.algorithm import CALIBRATE, CLASS_WEIGHTS, Algorithm, Fit, TrainingData
from engine.algorithms.trees.binning import THRESHOLDS
from engine.algorithms.trees.many_way import ManyWayGrower
from engine.algorithms.trees.pruning import bare_tree_notes
from engine.algorithms.trees.tree import MAX_DEPTH, MIN_LEAF, tree_cost
from engine.core.settings import Setting, Values
from engine.core.tasks import CLASSES
from engine.core.work import Work
from engine.predictors.many_way import ManyWayTree

SMALLEST_BRANCH = replace(
    MIN_LEAF,
    label="Smallest branch",
    help="A question must send at least this many rows down two of its branches. More gives a simpler tree.",
)
SHARE_GAPS = Setting(
    "share_gaps",
    "Share gaps among branches",
    "A row with a gap goes partly down every branch. Turn it off to give gaps a branch of their own.",
    kind="flag",
    default=True,
    advanced=True,
)


def fit_many_way(data: TrainingData, settings: Values, work: Work) -> Fit:
    fit = ManyWayGrower(data, settings, work).grow(data.weights, settings.get("confidence") or 0.0, work)
    assert isinstance(fit.predictor, ManyWayTree)
    unweighted = fit.predictor.values / data.class_weights
    predictor = replace(fit.predictor, values=unweighted / unweighted.sum(axis=1, keepdims=True))
    return replace(fit, predictor=predictor, notes=bare_tree_notes(len(fit.details["node_rows"]), data, settings))


ID3 = Algorithm(
    key="id3",
    label="Decision tree (ID3)",
    family="Trees",
    tasks=CLASSES,
    approach="direct",
    summary="Asks about the input that tells most about the class, with a branch for each label.",
    works_well="Suits small tables of labels, and learning how trees work. It is never pruned, so it fits noise too.",
    fit=fit_many_way,
    weighs_classes=True,
    coding="native",
    pictures=("tree", "rules", "first_question"),
    cost=tree_cost,
    particulars="Questions are chosen by information gain; of equal gains the earlier input wins, numbers before "
    "labels. Numbers are first cut into ranges with about as many rows in each. A row that fits no branch is shared "
    "among them all.",
    own_settings=(
        MAX_DEPTH,
        SMALLEST_BRANCH,
        Setting(
            "bins",
            "Ranges per number",
            "Each number is cut into this many ranges, which are then treated as labels.",
            kind="whole",
            default=5,
            low=2,
            high=100,
            tries=(3, 5, 10),
        ),
        replace(SHARE_GAPS, default=False),
        CLASS_WEIGHTS,
        CALIBRATE,
    ),
)
C45 = Algorithm(
    key="c45",
    label="Decision tree (C4.5)",
    family="Trees",
    tasks=CLASSES,
    approach="direct",
    summary="Gives each label a branch and each number a threshold, then prunes what may be chance.",
    works_well="Choose it for rules that a person can follow, when many inputs are labels or have gaps.",
    fit=fit_many_way,
    weighs_classes=True,
    coding="native",
    pictures=("tree", "rules", "first_question", "pruning"),
    cost=tree_cost,
    particulars="As in release 8: the best gain ratio wins among the inputs with at least the average gain, and a "
    "threshold pays for the number that were tried. Pruning replaces a question by a leaf, or by its largest branch, "
    "where that lowers the upper confidence limit of the errors. Thresholds lie halfway between two values, and a row "
    "that fits no branch is shared among them all.",
    own_settings=(
        MAX_DEPTH,
        replace(SMALLEST_BRANCH, default=2),
        Setting(
            "confidence",
            "Pruning confidence",
            "Lower is more doubtful of small branches, and gives a smaller tree.",
            kind="number",
            default=0.25,
            low=1e-6,
            high=0.5,
            log=True,
            auto="no pruning",
            tries=(0.01, 0.1, 0.25, 0.5),
        ),
        SHARE_GAPS,
        THRESHOLDS,
        CLASS_WEIGHTS,
        CALIBRATE,
    ),
)
