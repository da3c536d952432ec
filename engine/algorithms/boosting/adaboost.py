"""AdaBoost: SAMME for classes, and AdaBoost.R2 for numbers."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from engine.algorithms.algorithm import CALIBRATE, CLASS_WEIGHTS, Algorithm, Cost, Fit, Outputs, Size, TrainingData
from engine.algorithms.trees.binning import THRESHOLDS, bins_for
from engine.algorithms.trees.nodes import Nodes
from engine.algorithms.trees.tree import MAX_DEPTH, MIN_LEAF, Grower, Tree, assemble, random_state
from engine.core.compiled import lean_kernel
from engine.core.notes import Note, Retrain
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLASSES_AND_NUMBERS, NUMBERS
from engine.core.work import Work
from engine.predictors.trees import LEAF, Trees

LEAST_WEIGHT = 1e-10
MOST_ROWS_TO_CALIBRATE = 5_000
MOST_OFFSET = 20
MOST_SHARPNESS = 200.0
ROW_LOSSES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "linear": lambda miss: miss,
    "squared": np.square,
    "exponential": lambda miss: -np.expm1(-miss),
}


class Round(NamedTuple):
    """`say` is the tree's weight in the vote, and `error` its weighted error on the training rows."""

    tree: Tree
    say: float
    error: float


@lean_kernel
def _spread_answers(nodes: Nodes, rows: np.ndarray, answers: np.ndarray) -> None:
    """Gives each row the answer of the leaf that holds it."""
    for node in range(len(nodes.columns)):
        if nodes.columns[node] == LEAF:
            for place in range(nodes.starts[node], nodes.ends[node]):
                answers[rows[place]] = nodes.answers[node]


def _class_rounds(grower: Grower, start: np.ndarray, settings: Values) -> Iterator[Round]:
    """SAMME on the rows that have weight."""
    classes, used, weights, said = grower.rules.classes, start > 0, start / start.sum(), grower.answers.copy()
    while True:
        nodes, rows = grower.grow(weights, random_state(0, 0))
        _spread_answers(nodes, rows, said)
        wrong = said != grower.answers
        error = float(weights @ wrong)
        # A tree with no error would have endless say; it counts as if half a row were wrong.
        counted = error or 0.5 / len(rows)
        say = settings["learning_rate"] * math.log((1 - counted) / counted * (classes - 1))
        # With no costs, each leaf gives its whole vote to its commonest class.
        yield Round(grower.finish(nodes._replace(costs=np.zeros(len(nodes.costs))), rows, weights), say, error)
        weights = np.where(wrong, weights * math.exp(say), weights)
        weights = np.maximum(weights / weights.sum(), LEAST_WEIGHT / len(rows) * used)


def _number_rounds(grower: Grower, data: TrainingData, settings: Values) -> Iterator[Round]:
    """AdaBoost.R2: each tree learns from rows drawn by their weights, and is judged on all of them."""
    matrix, rows = np.ascontiguousarray(data.matrix), len(data.answers)
    random, weights = np.random.default_rng(data.seed), np.full(rows, 1 / rows)
    while True:
        drawn = random.multinomial(rows, weights).astype(np.float64)
        tree = grower.finish(*grower.grow(drawn, random_state(0, 0)), drawn)
        misses = np.abs(tree.values[tree.children[assemble([tree]).leaves(matrix, 0)], 0] - data.answers)
        losses = ROW_LOSSES[settings["loss"]](misses / (misses.max() or 1.0))
        error = float(weights @ losses)
        counted = min(error or 0.5 / rows, 0.5)
        say = settings["learning_rate"] * math.log((1 - counted) / counted)
        yield Round(tree, say, error)
        weights = weights * np.exp(say * (losses - 1))
        weights /= weights.sum()


def _run(rounds: Iterator[Round], most: int, work: Work) -> list[Round]:
    """Until a tree has no error, or has earned no say. A first tree is kept however poor it is."""
    kept: list[Round] = []
    for each in islice(rounds, most):
        if each.say < 1e-12:
            return kept or [each._replace(say=1.0)]
        kept.append(each)
        work.report(len(kept) / most)
        if each.error == 0:
            break
    return kept


def _vote(rounds: list[Round]) -> Trees:
    says = np.array([each.say for each in rounds])
    return assemble([each.tree for each in rounds], says / says.sum())


def _calibration(
    grower: Grower, data: TrainingData, settings: Values, work: Work
) -> tuple[float, np.ndarray, Outputs | None]:
    """The factor on the shares of the vote that makes their softmax most like a probability on unseen rows.

    Where the decision goes by the base rates, each class also gets the offset that gives it its own.
    Last come the probabilities that those rows then get.
    """
    count = len(data.answers)
    splits, shares, held = data.inner_splits(2), [], []
    if not splits:
        return 1.0, np.zeros(data.classes), None
    for split, part in zip(splits, work.shares(len(splits), lambda _: ""), strict=True):
        seen = np.concatenate(data.members(split.training(count), min(MOST_ROWS_TO_CALIBRATE / count, 1)))
        trial = _run(
            _class_rounds(grower, data.weights * np.bincount(seen, minlength=count), settings),
            settings["trees"],
            part,
        )
        held.append(split.test[sample_rows(len(split.test), MOST_ROWS_TO_CALIBRATE // 2, data.seed)])
        shares.append(_vote(trial).scores(data.matrix[held[-1]], work.quiet()))
    votes, rows = np.concatenate(shares), np.concatenate(held)

    def loss(values: np.ndarray) -> float:
        logs = log_softmax(votes * math.exp(values[0]) + values[1:], axis=1)
        # One imagined row of no known class keeps a faultless trial from claiming certainty.
        return -(logs[np.arange(len(rows)), data.answers[rows]].sum() + logs.mean()) / len(rows)

    reach = MOST_OFFSET * (settings["class_weights"] == "balanced")
    bounds = [(-3, math.log(MOST_SHARPNESS)), *[(-reach, reach)] * data.classes]
    best = minimize(loss, np.zeros(len(bounds)), bounds=bounds).x
    return math.exp(best[0]), best[1:], (rows, softmax(votes * math.exp(best[0]) + best[1:], axis=1))


def fit_adaboost(data: TrainingData, settings: Values, work: Work) -> Fit:
    grower, most = Grower(data, settings, work), settings["trees"]
    if data.classes:
        share = 1 / (1 + min(MOST_ROWS_TO_CALIBRATE / len(data.answers), 1))
        rounds = _run(_class_rounds(grower, data.weights, settings), most, work.part(0, share))
        vote = _vote(rounds)
        sharpness, offsets, out_of_fold = _calibration(grower, data, settings, work.part(share, 1))
        predictor = replace(vote, values=vote.values * sharpness + offsets, link="softmax")
    else:
        rounds = _run(_number_rounds(grower, data, settings), most, work)
        predictor, out_of_fold = replace(_vote(rounds), pooling="median"), None
    gains = np.array([each.tree.gains / (each.tree.gains.sum() or 1.0) for each in rounds])
    return Fit(predictor, {"gains": predictor.weights @ gains}, _early_end(rounds, settings), out_of_fold=out_of_fold)


def _early_end(rounds: list[Round], settings: Values) -> tuple[Note, ...]:
    if len(rounds) == settings["trees"]:
        return ()
    trees, depth = len(rounds), settings["max_depth"]
    if rounds[-1].error == 0:
        smaller = Retrain("Try smaller trees", {"settings": {"max_depth": depth // 2 if depth else 3}})
        return (Note.of("adaboost_ended_without_mistakes", trees=trees, fixes=(smaller,) if depth != 1 else ()),)
    deeper = (Retrain("Try deeper trees", {"settings": {"max_depth": 2 * depth}}),) if depth and depth < 10 else ()
    return (Note.of("adaboost_ended_too_weak", trees=trees, fixes=deeper),)


def _cost(size: Size, settings: Values) -> Cost:
    depth = min(settings["max_depth"] or math.inf, 1.5 * math.log2(size.rows + 1))
    rows = size.rows + min(size.rows, MOST_ROWS_TO_CALIBRATE) * bool(size.classes)
    nodes = min(2 ** (depth + 1), size.rows / 2)
    exact = bins_for(settings["thresholds"], size.rows) >= size.rows
    per_cell = 8e-9 * (1 + max(size.classes, 1) * exact)
    seconds = settings["trees"] * (rows * (depth * size.width * per_cell + 1e-7) + 3e-4)
    return Cost(seconds, size.rows * (10 * size.width + 150) + 50 * settings["trees"] * nodes)


ADABOOST = Algorithm(
    key="adaboost",
    label="AdaBoost",
    family="Ensembles",
    tasks=CLASSES_AND_NUMBERS,
    approach="direct",
    summary="Grows trees in turn, each paying more attention to the rows judged wrongly so far, and lets them vote.",
    works_well="Good when the answers in the table are reliable; it chases rows that are labelled wrongly.",
    fit=fit_adaboost,
    coding="native",
    pictures=("error_by_trees",),
    cost=_cost,
    particulars="Classes use SAMME. Probabilities are the softmax of the shares of the vote, times a factor fitted on "
    "two inner folds of at most 2,500 rows each. Numbers use AdaBoost.R2, and get the weighted median of the trees' "
    "answers. A tree with no error ends the boosting, and so does one that earns no vote.",
    own_settings=(
        Setting("trees", "Trees", "The most trees to grow.", kind="whole", default=100, low=1, high=5_000, log=True),
        replace(MAX_DEPTH, default=10),
        replace(MIN_LEAF, default=4, help="The fewest rows on which an answer may rest. Deep trees need several."),
        Setting(
            "learning_rate",
            "Learning rate",
            "How sharply attention moves to the rows judged wrongly.",
            kind="number",
            default=1.0,
            low=0.001,
            high=1,
            log=True,
            advanced=True,
            tries=(0.1, 0.3, 1),
        ),
        Setting(
            "loss",
            "Loss",
            "How a row's miss, as a share of the largest miss, adds to its weight.",
            kind="choice",
            default="linear",
            choices=choices(linear="Linear", squared="Squared", exponential="Exponential"),
            tasks=NUMBERS,
            advanced=True,
        ),
        THRESHOLDS,
        CLASS_WEIGHTS,
        CALIBRATE,
    ),
)
