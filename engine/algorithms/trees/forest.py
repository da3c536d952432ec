"""Random forests."""

import math

import numpy as np

from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Fit, Problem
from engine.algorithms.trees.binning import THRESHOLDS
from engine.algorithms.trees.tree import (
    CLASS_CRITERION,
    MAX_DEPTH,
    MIN_LEAF,
    NUMBER_CRITERION,
    Grower,
    Tree,
    assemble,
    bootstrap,
    random_state,
)
from engine.settings import Setting, Values
from engine.tasks import CLASSES_AND_NUMBERS
from engine.work import Work

TREES = Setting(
    "trees",
    "Trees",
    "More trees give steadier answers, and take longer.",
    kind="whole",
    default=100,
    low=1,
    high=5_000,
    log=True,
)
COLUMNS_PER_SPLIT = Setting(
    "columns_per_split",
    "Inputs per question",
    "How many inputs, drawn at random, compete for each question. Fewer makes the trees differ more.",
    kind="whole",
    default=None,
    low=1,
    high=10_000,
    log=True,
    auto="automatic",
    advanced=True,
)


def usual_columns_per_split(width: int, classes: bool) -> int:
    return max(round(math.sqrt(width)) if classes else math.ceil(width / 2), 2)


def fit_forest(problem: Problem, settings: Values, work: Work) -> Fit:
    rows, width = problem.matrix.shape
    tried = settings["columns_per_split"] or usual_columns_per_split(width, problem.classes > 0)
    grower = Grower(problem, settings, work, tried)

    def grow(index: int) -> Tree:
        state = random_state(problem.seed, index)
        weights = bootstrap(rows, state) * problem.weights
        return grower.finish(*grower.grow(weights, state), weights)

    trees = work.map(grow, range(settings["trees"]))
    return Fit(assemble(trees), {"gains": np.mean([tree.gains for tree in trees], axis=0)})


RANDOM_FOREST = Algorithm(
    key="random_forest",
    label="Random forest",
    family="Ensembles",
    tasks=CLASSES_AND_NUMBERS,
    approach="direct",
    summary="Grows many different trees on resampled rows and lets them vote.",
    works_well="Accurate on most tables with no tuning, gaps and categories included.",
    fit=fit_forest,
    coding="native",
    pictures=("error_by_trees",),
    particulars="By default each question chooses among the square root of the number of inputs for classes, and "
    "among half of them for numbers.",
    own_settings=(
        *(TREES, MAX_DEPTH, MIN_LEAF, COLUMNS_PER_SPLIT),
        *(CLASS_CRITERION, NUMBER_CRITERION, THRESHOLDS, CLASS_WEIGHTS),
    ),
)
