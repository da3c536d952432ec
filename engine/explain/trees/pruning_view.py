"""How a tree's error changes as it is pruned, on the rows it learned from and on others."""

from dataclasses import dataclass

import numpy as np

from engine.algorithms.algorithm import TrainingData
from engine.algorithms.trees import pruning
from engine.algorithms.trees.cart import CART, grow_with_trials
from engine.algorithms.trees.many_way import ManyWayGrower
from engine.algorithms.trees.pruning import Losses
from engine.algorithms.trees.tree import Grower
from engine.core import wording
from engine.core.charts import Axis, Chart, Line, Points
from engine.core.errors import InputError
from engine.core.notes import Retrain
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.explain.trees.tree_outline import tree_outline
from engine.predictors.many_way import ManyWayTree
from engine.predictors.trees import LEAF
from engine.training.run import Run

FEWEST_ROWS = 10
# From no pruning to the most.
CONFIDENCES = (0.0, 0.5, 0.25, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-6)


@dataclass(frozen=True, eq=False)
class PruningPath:
    """For each of the `values` of a `setting`, the weakest pruning first. `own` is the model's place."""

    setting: str
    values: np.ndarray
    leaves: np.ndarray
    training: np.ndarray
    held_out: Losses
    own: int


def _by_cost(data: TrainingData, settings: Values, strength: float, work: Work) -> PruningPath:
    grower, splits = Grower(data, settings, work), pruning.inner_splits(data)
    nodes, *trials = (tree for tree, _ in grow_with_trials(grower, data, settings, splits, work))
    strengths = np.union1d(pruning.CANDIDATES, strength)
    leaves = pruning.leaf_totals(nodes, np.ones(len(nodes.costs)), strengths)
    if not strength:  # the model also keeps the splits that mend no error
        leaves[0] = np.count_nonzero(nodes.columns == LEAF)
    training = pruning.leaf_totals(nodes, nodes.costs, strengths) / len(data.answers)
    held_out = pruning.held_out_losses(grower, data, trials, splits, strengths)
    return PruningPath("pruning", strengths, leaves, training, held_out, int(np.searchsorted(strengths, strength)))


def _by_confidence(data: TrainingData, settings: Values, work: Work) -> PruningPath:
    grower, own = ManyWayGrower(data, settings, work), settings["confidence"]
    masks = [split.masks(len(data.answers)) for split in pruning.inner_splits(data)]
    confidences = sorted({*CONFIDENCES, own or 0.0}, key=lambda confidence: -(confidence or 1))

    def trial(confidence: float, learned: np.ndarray, tested: np.ndarray) -> tuple[int, np.ndarray]:
        tree = grower.grow(data.weights * learned, confidence, work.quiet()).predictor
        assert isinstance(tree, ManyWayTree)
        wrong = tree.predict(data.matrix[tested], work.quiet()).argmax(axis=1) != data.answers[tested]
        return int(np.count_nonzero(tree.columns == LEAF)), wrong * data.weights[tested]

    def judge(confidence: float) -> tuple[float, ...]:
        every = np.ones(len(data.answers), bool)
        leaves, training = trial(confidence, every, every)
        losses = np.concatenate([trial(confidence, *each)[1] for each in masks])
        return leaves, training.mean(), losses.sum(), losses @ losses

    leaves, training, sums, squares = np.array(work.map(judge, confidences)).T
    held_out = Losses.of(sums, squares, sum(int(tested.sum()) for _, tested in masks))
    return PruningPath("confidence", np.array(confidences), leaves, training, held_out, confidences.index(own or 0.0))


def pruning_path(run: Run, work: Work) -> PruningPath:
    if len(run.dataset.rows) < FEWEST_ROWS:
        raise InputError(f"Pruning cannot be judged on fewer than {FEWEST_ROWS} rows; add more rows to see it.")
    tree_outline(run.model)  # refuses a model that is no tree
    data = run.pipeline.training_problem(work, run.model.scale)
    if run.algorithm == CART.key:
        return _by_cost(data, run.pipeline.settings, float(run.model.details["pruning"][0]), work)
    return _by_confidence(data, run.pipeline.settings, work)


def _picture(run: Run, chosen: Values, work: Work) -> Chart:
    path = pruning_path(run, work)
    (means, errors), own = path.held_out, path.own
    # Several strengths give one tree. The model's own stands for its size, and the best for each other size.
    ranked = np.lexsort((means, np.arange(len(means)) != own, path.leaves))
    shown = ranked[np.unique(path.leaves[ranked], return_index=True)[1]]
    leaves, curves = path.leaves[shown], np.array([path.training, means, np.maximum(means - errors, 0), means + errors])
    if run.model.classes:
        weighted = run.model.settings["class_weights"] == "balanced"
        label, curves = f"Rows judged wrongly (%{', classes balanced' if weighted else ''})", 100 * curves
    elif run.model.settings["criterion"] == "squared":
        label, curves = f"Error in {run.model.fitted_target} (RMSE)", np.sqrt(curves)
    else:
        label = f"Error in {run.model.fitted_target} (MAE)"
    training, unseen, low, high = curves[:, shown]
    layers = (
        Line(leaves, training, "Training rows", "neutral", dots=True),
        Line(leaves, unseen, "Unseen rows", dots=True, low=low, high=high),
        Points(path.leaves[[own]], curves[1, [own]], "This tree", "ink", rings=True),
    )
    best = shown[means[shown].argmin()]
    simplest = shown[np.flatnonzero(means[shown] <= means[best] + errors[best])[0]]
    size, smaller = (wording.count(int(path.leaves[place]), "leaf", "leaves") for place in (own, simplest))
    caption, fixes = f"This tree has {size}.", []
    if 1 < path.leaves[simplest] < path.leaves[own]:
        value = float(path.values[simplest])
        caption += f" One of {smaller} does about as well or better ({path.setting} {wording.number(value, 3)})."
        fixes.append(Retrain(f"Prune to {smaller}", run.changes_for({path.setting: value})))
    caption += (
        " More leaves fit the training rows better, but past some point only learn their noise. "
        "The band is one standard error."
    )
    return Chart(
        "Error against the size of the tree", Axis("Leaves", log=True), Axis(label), layers, caption, fixes=(*fixes,)
    )


PRUNING = View("pruning", "Pruning", "How the error changes with the size of the tree.", _picture)
