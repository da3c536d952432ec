"""A single classification or regression tree."""

from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import CALIBRATE, CLASS_WEIGHTS, Algorithm, Cost, Fit, Outputs, Size, TrainingData
from engine.algorithms.trees import pruning
from engine.algorithms.trees.binning import THRESHOLDS
from engine.algorithms.trees.nodes import Nodes
from engine.algorithms.trees.tree import (
    CLASS_CRITERION,
    MAX_DEPTH,
    MIN_LEAF,
    NUMBER_CRITERION,
    Grower,
    assemble,
    random_state,
    tree_cost,
)
from engine.core.settings import Setting, Values, choices
from engine.core.splitting import Split
from engine.core.tasks import CLASSES_AND_NUMBERS
from engine.core.work import Work

FEWEST_ROWS_TO_PRUNE = 30


def grow_with_trials(
    grower: Grower, data: TrainingData, settings: Values, splits: list[Split], work: Work
) -> list[tuple[Nodes, np.ndarray]]:
    """The unpruned tree of all the rows, then one for each of the splits. Each comes with its rows' order in it."""

    def grow(split: Split | None) -> tuple[Nodes, np.ndarray]:
        weights = data.weights if split is None else data.weights * split.masks(len(data.weights))[0]
        nodes, order = grower.grow(weights, random_state(data.seed, 0))
        return pruning.best_leaves(nodes, settings["leaves"]) if settings["leaves"] else nodes, order

    return work.map(grow, [None, *splits])


def _out_of_fold(
    grower: Grower, data: TrainingData, trials: list[tuple[Nodes, np.ndarray]], splits: list[Split], strength: float
) -> Outputs:
    outputs, unweighted = [], np.ones(len(data.weights))
    for (nodes, order), split in zip(trials, splits, strict=True):
        tree = assemble([grower.finish(pruning.pruned(nodes, strength) if strength else nodes, order, unweighted)])
        outputs.append(tree.values[tree.children[tree.leaves(data.matrix[split.test], 0)]])
    return np.concatenate([split.test for split in splits]), np.concatenate(outputs)


def fit_cart(data: TrainingData, settings: Values, work: Work) -> Fit:
    grower, strength = Grower(data, settings, work), settings["pruning"]
    validated = strength is None and len(data.matrix) >= FEWEST_ROWS_TO_PRUNE
    splits = pruning.inner_splits(data) if validated else []
    (nodes, order), *trials = grow_with_trials(grower, data, settings, splits, work)
    out_of_fold = None
    if validated:
        losses = pruning.held_out_losses(grower, data, [trial for trial, _ in trials], splits)
        strength = pruning.best_strength(losses, settings.get("pruning_rule") == "simplest")
        if settings.get("calibrate") or settings.get("target_scale") == "auto":  # or the live sliders would pay for it
            out_of_fold = _out_of_fold(grower, data, trials, splits, strength)
    if strength:
        nodes = pruning.pruned(nodes, float(strength))
    unweighted = np.ones(len(data.weights))
    tree, every = grower.finish(nodes, order, unweighted), np.arange(len(nodes.columns))
    values = grower.class_shares(nodes, every, order, unweighted) if data.classes else nodes.answers[:, None]
    details = {
        "gains": tree.gains,
        "pruning": np.array([strength or 0.0]),
        "node_rows": (nodes.ends - nodes.starts).astype(np.float64),
        "node_values": values,
        "had_gaps": np.isnan(data.matrix).any(axis=0),
    }
    return Fit(assemble([tree]), details, pruning.bare_tree_notes(len(every), data, settings), out_of_fold=out_of_fold)


def _cost(size: Size, settings: Values) -> Cost:
    one = tree_cost(size, settings)
    one = replace(one, seconds=one.seconds / 2)  # a binary tree counts several columns in one pass
    if settings["pruning"] is not None:
        return one
    trees = 1 + pruning.inner_fold_count(size.rows)
    return Cost(trees * one.seconds / 2, trees * one.memory)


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
    pictures=("tree", "rules", "pruning"),
    cost=_cost,
    weighs_classes=True,
    particulars="Pruning is by cost and complexity, where the cost of classes is the rows judged wrongly. By default "
    "its strength is chosen on five inner folds (one, above 20,000 rows); under 30 rows the tree is left whole.",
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
            "pruning_rule",
            "Validation picks",
            "The simplest is the smallest tree whose error is within one standard error of the lowest.",
            kind="choice",
            default="best",
            choices=choices(best="The lowest error", simplest="The simplest good tree"),
            when=("pruning", (None,)),
            advanced=True,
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
        CALIBRATE,
    ),
)
