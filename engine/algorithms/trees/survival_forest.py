"""Random survival forests."""

import math
from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.trees import log_rank
from engine.algorithms.trees.binning import bin_columns
from engine.algorithms.trees.forest import COLUMNS_PER_SPLIT, TREES
from engine.algorithms.trees.tree import MAX_DEPTH, MIN_LEAF, NO_LIMIT, Tree, assemble, bootstrap, random_state
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.tasks import SURVIVAL
from engine.core.work import Work
from engine.predictors.survival import SurvivalTrees
from engine.predictors.trees import SET_WORDS

USUAL_LEAF = 10
MOST_LEAVES = 1_000


def _room(rows: int, width: int, min_leaf: int) -> log_rank.Grown:
    leaves = max(rows // min_leaf, 1)
    return log_rank.Grown(
        columns=np.zeros(2 * leaves, np.int32),
        thresholds=np.zeros(2 * leaves),
        flags=np.zeros(2 * leaves, np.uint8),
        children=np.zeros(2 * leaves, np.int32),
        sets=np.zeros((leaves, SET_WORDS), np.uint64),
        spans=np.zeros((2 * leaves, 3), np.int64),
        gains=np.zeros(width),
        risks=np.zeros(leaves),
        starts=np.zeros(leaves + 1, np.int64),
        places=np.zeros(rows, np.int32),
        jumps=np.zeros(rows),
    )


def _event_times(times: np.ndarray, events: np.ndarray) -> np.ndarray:
    seen = np.unique(times[events > 0])
    if len(seen) == 0:
        raise InputError(
            "The rows set aside for training hold no event, so there is nothing to learn; use more folds, or add "
            "rows in which the event happened."
        )
    return seen


def fit_survival_forest(data: TrainingData, settings: Values, work: Work) -> Fit:
    rows, width = data.matrix.shape
    times, events = data.answers.T
    seen = _event_times(times, events)
    cohort = log_rank.Cohort(np.array(np.searchsorted(seen, times, "right") - 1, np.int32), events.copy(), len(seen))
    by_time = np.argsort(cohort.places, kind="stable").astype(np.int32)
    binned = bin_columns(data.matrix, data.slot_counts, log_rank.MOST_BINS, work)
    min_leaf = settings["min_leaf"] or max(min(USUAL_LEAF, rows // 12), rows // MOST_LEAVES, 1)
    limits = (settings["max_depth"] or NO_LIMIT, min_leaf, settings["columns_per_split"] or math.ceil(width**0.5))

    def grow(index: int) -> tuple[Tree, np.ndarray, np.ndarray, np.ndarray]:
        state = random_state(data.seed, index)
        weights = bootstrap(data, state)
        drawn = by_time[weights[by_time] > 0]
        room, scratch = _room(len(drawn), width, min_leaf), log_rank.make_scratch(len(drawn), width)
        nodes, leaves, sets = log_rank.grow(
            binned, cohort, weights, drawn, limits, state, room, scratch, work.stop_flag
        )
        splits = (array[:nodes] for array in (room.columns, room.thresholds, room.flags, room.children))
        tree = Tree(*splits, room.sets[:sets], room.risks[:leaves, None], room.gains)  # type: ignore[call-arg]
        used = room.starts[leaves]
        return tree, np.diff(room.starts[: leaves + 1]), room.places[:used].copy(), room.jumps[:used].copy()

    trees, sizes, places, jumps = zip(*work.map(grow, range(settings["trees"])), strict=True)
    # The assembled values begin with a row that no leaf here uses.
    starts = np.cumsum(np.concatenate([np.zeros(2, np.int64), *sizes]))
    predictor = SurvivalTrees(assemble(trees), seen, starts, np.concatenate(places), np.concatenate(jumps))
    return Fit(predictor, {"gains": np.mean([tree.gains for tree in trees], axis=0)})


def _cost(size: Size, settings: Values) -> Cost:
    entries = size.rows * settings["trees"]
    return Cost(entries * (size.width**0.5 + 3) * 3e-8, entries * 12)


SURVIVAL_FOREST = Algorithm(
    key="survival_forest",
    label="Survival forest",
    family="Time to an event",
    tasks=SURVIVAL,
    approach="direct",
    summary="Grows many trees that part the rows whose event comes soon from those whose event comes late.",
    works_well="For follow-up studies, in which some rows ended before the event was seen.",
    fit=fit_survival_forest,
    coding="native",
    particulars="Questions are chosen by the log-rank statistic, the sum of (observed − expected)² / expected events "
    f"over both sides, among the square root of the number of inputs and up to {log_rank.MOST_BINS} thresholds of "
    "each. Leaves hold Nelson-Aalen hazards, whose mean over the trees gives a row's survival curve. The automatic "
    f"smallest leaf is {USUAL_LEAF} rows, or a twelfth of a short table, or a thousandth of a long one.",
    own_settings=(
        replace(TREES, default=200),
        replace(MIN_LEAF, default=None, auto="automatic"),
        replace(MAX_DEPTH, advanced=True),
        COLUMNS_PER_SPLIT,
    ),
    cost=_cost,
)
