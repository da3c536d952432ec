"""A single classification or regression tree."""

import numpy as np

from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Fit, Problem
from engine.algorithms.trees import pruning
from engine.algorithms.trees.binning import THRESHOLDS
from engine.algorithms.trees.growing import Nodes
from engine.algorithms.trees.tree import (
    CLASS_CRITERION,
    MAX_DEPTH,
    MIN_LEAF,
    NUMBER_CRITERION,
    Grower,
    assemble,
    random_state,
)
from engine.settings import Setting, Values
from engine.tasks import CLASSES_AND_NUMBERS
from engine.work import Work

FEWEST_ROWS_TO_PRUNE = 30
# Past this many rows, one inner split judges the pruning well enough.
MOST_ROWS_FOR_INNER_FOLDS = 20_000
INNER_FOLDS = 5


def fit_cart(problem: Problem, settings: Values, work: Work) -> Fit:
    grower, rows = Grower(problem, settings, work), len(problem.matrix)
    strength = settings["pruning"]
    validated = strength is None and rows >= FEWEST_ROWS_TO_PRUNE
    folds = np.random.default_rng(problem.seed).permutation(rows) % INNER_FOLDS
    inner = range((INNER_FOLDS if rows <= MOST_ROWS_FOR_INNER_FOLDS else 1) if validated else 0)

    def grow(left_out: int | None) -> tuple[Nodes, np.ndarray]:
        nodes, order = grower.grow(problem.weights * (folds != left_out), random_state(problem.seed, 0))
        return pruning.best_leaves(nodes, settings["leaves"]) if settings["leaves"] else nodes, order

    (nodes, order), *trials = work.map(grow, [None, *inner])
    if validated:
        costs = np.zeros(len(pruning.CANDIDATES))
        for fold, (trial, _) in enumerate(trials):
            unseen = folds == fold
            costs += pruning.held_out_costs(
                grower, trial, problem.matrix[unseen], grower.answers[unseen], problem.weights[unseen]
            )
        # The middle of the equally good strengths: the strongest of them is one step from being too strong.
        best = np.flatnonzero(costs <= costs.min() * (1 + 1e-9))
        strength = pruning.CANDIDATES[best[len(best) // 2]]
    if strength:
        nodes = pruning.pruned(nodes, float(strength))
    tree = grower.finish(nodes, order, problem.weights)
    return Fit(assemble([tree]), {"gains": tree.gains, "pruning": np.array([strength or 0.0])})


CART = Algorithm(
    key="cart",
    label="Decision tree (CART)",
    family="Trees",
    tasks=CLASSES_AND_NUMBERS,
    approach="direct",
    summary="Asks a chain of yes-or-no questions, each the one that best separates the rows.",
    works_well="Choose it when you need rules that a person can follow.",
    fit=fit_cart,
    coding="native",
    particulars="Pruning is by cost and complexity. By default its strength is chosen on five inner folds (one, above "
    "20,000 rows); under 30 rows the tree is left whole.",
    own_settings=(
        MAX_DEPTH,
        MIN_LEAF,
        Setting(
            "pruning",
            "Pruning",
            "The share of the error that a branch must remove to be kept. 0 keeps them all.",
            kind="number",
            default=None,
            low=0,
            high=1,
            log=True,
            auto="by validation",
        ),
        Setting(
            "leaves",
            "Most leaves",
            "Keeps only the most useful questions, until there are this many answers.",
            kind="whole",
            default=None,
            low=2,
            high=100_000,
            log=True,
            auto="no limit",
            advanced=True,
        ),
        CLASS_CRITERION,
        NUMBER_CRITERION,
        THRESHOLDS,
        CLASS_WEIGHTS,
    ),
)
