"""Random forests."""

import math

import numpy as np

from engine.algorithms.algorithm import (
    CALIBRATE,
    CLASS_WEIGHTS,
    Algorithm,
    Cost,
    Fit,
    Size,
    TrainingData,
)
from engine.algorithms.trees.binning import THRESHOLDS
from engine.algorithms.trees.out_of_bag import trees_left_out
from engine.algorithms.trees.tree import (
    CLASS_CRITERION,
    MAX_DEPTH,
    MIN_LEAF,
    NUMBER_CRITERION,
    Grower,
    Tree,
    assemble,
    bootstrap,
    most_leaves,
    random_state,
)
from engine.core.notes import Note
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.tasks import CLASSES_AND_NUMBERS
from engine.core.work import Work
from engine.predictors.trees import Trees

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
    tries=(None, 1, 2, 4, 8, 16),
)
PILOT_TREES, PILOT_ROWS = 25, 10_000
FOREST_PICTURES = ("out_of_bag", "forest_importance", "fewer_inputs", "row_map")


def usual_columns_per_split(width: int, classes: bool) -> int:
    return max(round(math.sqrt(width)) if classes else math.ceil(width / 2), 2)


def grow_forest(
    data: TrainingData, count: int, work: Work, columns_tried: int | None = None, settings: Values | None = None
) -> tuple[Trees, np.ndarray]:
    """The trees, and their mean gain from each column. `settings` are those of a single tree."""
    width = data.matrix.shape[1]
    grower = Grower(data, settings or {}, work, columns_tried or usual_columns_per_split(width, data.classes > 0))

    def grow(index: int) -> Tree:
        state = random_state(data.seed, index)
        return grower.tree(bootstrap(data, state), state)

    trees = work.map(grow, range(count))
    return assemble(trees, work=work.quiet()), np.mean([tree.gains for tree in trees], axis=0)


def bag(data: TrainingData, index: int) -> np.ndarray:
    """How often one tree drew each row. It follows from the seed, so no model need store it."""
    return bootstrap(data, random_state(data.seed, index))


def _leaf_beside_text(data: TrainingData, settings: Values, work: Work) -> int:
    """Where a word score says nearly all that can be said, full-grown trees only chase noise in the other inputs."""
    if not (splits := data.inner_splits(4)):
        return 1
    parts = splits[0].training(len(data.answers)), splits[0].test
    train, test = (rows[sample_rows(len(rows), PILOT_ROWS, data.seed)] for rows in parts)
    pilot, unseen = data.take(train), data.take(test).matrix
    wanted = np.eye(data.classes)[data.answers[test]] if data.classes else data.answers[test, None]

    def loss(leaf: int) -> float:
        trees = grow_forest(pilot, PILOT_TREES, work, settings["columns_per_split"], {**settings, "min_leaf": leaf})[0]
        return float(((trees.predict(unseen, work) - wanted) ** 2).mean())

    return min((max(round(0.8 * len(train) ** power), 1) for power in (0.5, 0.3, 0)), key=loss)


def fit_forest(data: TrainingData, settings: Values, work: Work) -> Fit:
    notes = []
    if settings["min_leaf"] == 1 and data.matrix.shape[1] > 1 and any(each.kind == "text" for each in data.inputs):
        settings = {**settings, "min_leaf": _leaf_beside_text(data, settings, work.quiet())}
        notes = [Note.of("leaf_beside_text", rows=settings["min_leaf"])] if settings["min_leaf"] > 1 else []
    trees, gains = grow_forest(data, settings["trees"], work, settings["columns_per_split"], settings)
    return Fit(trees, {"gains": gains}, tuple(notes))


def forest_cost(size: Size, settings: Values) -> Cost:
    tried = min(settings["columns_per_split"] or usual_columns_per_split(size.width, size.classes > 0), size.width)
    leaves = most_leaves(size.rows, settings)
    steps = settings["trees"] * size.rows * math.log2(leaves + 1) * (tried + 2)
    return Cost(steps * 3.5e-9, settings["trees"] * leaves * (15 if size.classes else 55) + 2 * size.rows * size.width)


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
    particulars="By default each question chooses among the square root of the number of inputs for classes, and "
    "among half of them for numbers.",
    own_settings=(
        *(TREES, MAX_DEPTH, MIN_LEAF, COLUMNS_PER_SPLIT),
        *(CLASS_CRITERION, NUMBER_CRITERION, THRESHOLDS, CLASS_WEIGHTS, CALIBRATE),
    ),
    pictures=("error_by_trees", *FOREST_PICTURES),
    cost=forest_cost,
    left_out=trees_left_out,
)
