"""Gradient boosting: its settings, and how the number of trees is chosen."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.boosting.booster import Booster, Ground, averaged, gain_shares
from engine.algorithms.boosting.linear_start import LinearStart
from engine.algorithms.boosting.trials import History, Trial, advance, mixed, shares_of
from engine.core import wording
from engine.core.charts import Axis, Chart, Line
from engine.core.notes import Note, Retrain
from engine.core.settings import Setting, Values, choices
from engine.core.splitting import Split
from engine.core.tasks import CLASSES_AND_NUMBERS, NUMBERS
from engine.core.work import Work
from engine.predictors.trees import Trees

LOSS_NAMES = {"log": "Log loss", "squared": "Root mean squared error", "absolute": "Mean absolute error"}
TRAINING, SET_ASIDE = 1, 2
ALL_ROWS = Split(np.empty(0, np.int64))

BoostingStyle = tuple[Values, LinearStart | None]


def rounds_label(classes: int) -> str:
    return "Trees for each class" if classes > 2 else "Trees"


def loss_chart(history: np.ndarray, settings: Values, classes: int, kept: int = 0) -> Chart:
    """A row of `history` holds a count of rounds, the training loss and perhaps that of the rows set aside."""
    rounds = history[:, 0]
    lines = [Line(rounds, history[:, TRAINING], "Training rows", "neutral")]
    caption = "The loss on training rows falls with every tree, so it does not say how good the model is."
    if history.shape[1] > SET_ASIDE:
        lines.append(Line(rounds, history[:, SET_ASIDE], "Rows set aside"))
        caption = "Trees are added until the loss on rows set aside stops falling. Later ones would only learn noise."
        if kept:
            span = np.array([history[:, 1:].min(), history[:, 1:].max()])
            lines.append(Line(np.full(2, float(kept)), span, f"Chosen: {kept:,}", "ink", dashed=True))
            caption = (
                f"Trials that set some rows aside chose {wording.count(kept, 'tree')}. Where the two lines part, "
                "it is learning what holds only for the rows it has seen."
            )
    loss = LOSS_NAMES[settings.get("loss", "log")]
    return Chart("Loss while training", Axis(rounds_label(classes), "whole"), Axis(loss), tuple(lines), caption)


TREES_WITHOUT_STOPPING = 100
MOST_AUTOMATIC_TREES = 1_000
MOST_TREES = 10_000
FEWEST_ROWS_TO_STOP_EARLY = 30
INNER_FOLDS = 5
ENOUGH_ROWS_SET_ASIDE = 2_000
# Summed over the trials of one style: the columns that one round scans.
MOST_COLUMNS_IN_TRIALS = 2_000
MANY_ROWS = 5_000
# Beyond this many rows a second style gains too little for its time.
MOST_ROWS_FOR_TWO_STYLES = 100_000
MORE_ROUNDS_ON_ALL_ROWS = 1.15
WEIGHT_ON_ALL_ROWS = 2.0
# More would slow every picture of the model, and overflow a spreadsheet's columns.
ROOM_FOR_TREES = 1_600
DOUBLED = 300


def settled(settings: Values, rows: int, smooth: bool = False) -> Values:
    """The settings with nothing left automatic. Small tables get small trees and short steps.

    The `smooth` style follows a linear start, with smaller and more random trees.
    """
    stopping = settings["early_stopping"] and rows >= FEWEST_ROWS_TO_STOP_EARLY
    averaging = stopping and settings.get("averaging", False)
    size = min(max(round(math.sqrt(rows) / 3), 4), 31)
    automatic = {
        "trees": MOST_AUTOMATIC_TREES if stopping else TREES_WITHOUT_STOPPING,
        "leaves": max(size // 2, 4) if smooth else size,
        "learning_rate": (0.04 if rows < MANY_ROWS else 0.07) if stopping else 0.1,
        "row_share": 0.7 if smooth else 0.9 if averaging or rows < MANY_ROWS else 1.0,
        "min_leaf": min(max(round(math.sqrt(rows) / (3 if smooth else 6)), 1), 20 if smooth else 10),
    }
    random = {"cuts_tried": 3} if smooth else {"cuts_tried": 12 * (rows < MANY_ROWS), "noise": 0.3}
    return {
        **settings,
        **{name: settings[name] or value for name, value in automatic.items()},
        **(random if averaging else {}),
        # Noisy tables stop while the steps are still short, and clear ones need not take thousands.
        **({"doubled": DOUBLED} if stopping and not settings["learning_rate"] else {}),
        "early_stopping": stopping,
        "averaging": averaging,
    }


def _trial_count(rows: int, width: int, classes: int) -> int:
    affordable = MOST_COLUMNS_IN_TRIALS / (width * (classes if classes > 2 else 1))
    return math.ceil(min(ENOUGH_ROWS_SET_ASIDE * INNER_FOLDS / rows, affordable, INNER_FOLDS))


def _two_styles(settings: Values, rows: int) -> bool:
    return settings["averaging"] and settings.get("loss") != "absolute" and rows <= MOST_ROWS_FOR_TWO_STYLES


def fit_gradient_boosting(data: TrainingData, given: Values, work: Work) -> Fit:
    rows, settings = len(data.answers), settled(given, len(data.answers))
    ground = Ground(data, settings, work)

    def watch(history: History) -> None:
        length = len(history)
        work.sketch(lambda: loss_chart(np.array(history[:length]), settings, data.classes))

    if not settings["early_stopping"]:
        booster = Booster(ground, ALL_ROWS, settings, data.seed, None, work)
        for history in advance([booster], settings["trees"], work):
            watch(history)
        predictor = averaged([booster], np.ones(1))
        details = {"gains": gain_shares([booster]), "losses": np.array(history)}
        return Fit(predictor, details, tuple(_notes(given, settings, booster.rounds, data.classes, predictor)))

    styles: list[BoostingStyle] = [(settings, None)]
    if _two_styles(settings, rows) and (linear := LinearStart(data, data.seed)).usable:
        styles.append((settled(given, rows, smooth=True), linear))
    splits = data.inner_splits(INNER_FOLDS)[: _trial_count(rows, data.matrix.shape[1], data.classes)]
    parts = work.part(0, 0.7).shares(len(styles), lambda _: "")

    def try_style(place: int) -> Trial:
        own, start = styles[place]
        boosters = [
            Booster(ground, each, own, data.seed + at, start, work.quiet()) for at, each in enumerate(splits, 1)
        ]
        return Trial(boosters, settings["trees"], parts[place], (lambda _: None) if place else watch)

    trials = work.quiet().map(try_style, range(len(styles)))
    shares = shares_of(trials)
    used = np.flatnonzero(shares).tolist()
    parts = work.part(0.7, 1).shares(len(used), lambda _: "")
    # The trials join the average as far as there is room. In time order, none of them has seen the latest rows.
    trees = sum(trials[place].rounds for place in used) * (data.classes if data.classes > 2 else 1)
    kept = max(ROOM_FOR_TREES // trees - 1, 0) if settings["averaging"] and data.structure.times is None else 0

    def members(place: int) -> list[tuple[Booster, float]]:
        trial, (own, start) = trials[used[place]], styles[used[place]]
        booster = Booster(ground, ALL_ROWS, own, data.seed, start, work.quiet())
        rounds = min(round(trial.rounds * MORE_ROUNDS_ON_ALL_ROWS), settings["trees"])
        for _ in advance([booster], rounds, parts[place]):
            pass
        boosters = [(booster, WEIGHT_ON_ALL_ROWS), *((each, 1.0) for each in trial.boosters[:kept])]
        return [(each, weight * shares[used[place]] / sum(it for _, it in boosters)) for each, weight in boosters]

    boosters, weights = zip(*chain(*work.quiet().map(members, range(len(used)))), strict=True)
    predictor, plain = averaged(boosters, np.array(weights)), trials[0]
    details = {
        "gains": gain_shares(plain.boosters),
        "losses": np.array(plain.history),
        "chosen": np.array([plain.rounds]),
    }
    notes = _notes(given, settings, trials[shares.argmax()].rounds, data.classes, predictor)
    outputs = ground.centre + ground.unit * mixed(trials, shares).T
    return Fit(predictor, details, tuple(notes), out_of_fold=(plain.rows, outputs))


def _notes(given: Values, settings: Values, rounds: int, classes: int, predictor: Trees) -> Iterator[Note]:
    per_class = "_per_class" if classes > 2 else ""
    if len(predictor.values) == len(predictor.roots) and settings["min_leaf"] > 1:
        fix = Retrain("Allow leaves of one row", {"settings": {"min_leaf": 1}})
        yield Note.of("boosting_found_no_split", warning=True, fixes=(fix,), min_leaf=settings["min_leaf"])
    elif given["early_stopping"] and not settings["early_stopping"]:
        yield Note.of(f"boosting_cannot_stop_early{per_class}", fewest=FEWEST_ROWS_TO_STOP_EARLY, trees=rounds)
    elif settings["early_stopping"] and rounds < settings["trees"]:
        yield Note.of(f"boosting_stopped_early{per_class}", trees=rounds)
    elif settings["early_stopping"] and rounds < MOST_TREES:
        more = min(4 * rounds, MOST_TREES)
        fix = Retrain(f"Allow {more:,} trees", {"settings": {"trees": more}})
        yield Note.of(f"boosting_still_improving{per_class}", fixes=(fix,), trees=rounds)


def _cost(size: Size, settings: Values) -> Cost:
    settings, per_round = settled(settings, size.rows), size.classes if size.classes > 2 else 1
    rounds, leaves = settings["trees"], min(settings["leaves"], size.rows)
    fits = side_by_side = 1
    if settings["early_stopping"]:
        # The more rows, the longer there is something left to learn.
        rounds = min(rounds, 7 / settings["learning_rate"] * max(size.rows / MANY_ROWS, 1) ** 0.15)
        trials, styles = _trial_count(size.rows, size.width, size.classes), 1 + _two_styles(settings, size.rows)
        fits, side_by_side = (trials + 1) * styles, trials * styles
    tree = size.rows * math.log2(leaves) * (size.width + 8) * 6e-10 + leaves * size.width * min(size.rows, 255) * 1.5e-9
    each_row = 2 * size.width + max(2 * size.width, 30 + side_by_side * (25 + 12 * max(size.classes, 1)))
    memory = size.rows * each_row + 4_200 * leaves * size.width + 600 * rounds * per_round * leaves
    return Cost(fits * rounds * per_round * tree, memory)


def _whole(name: str, label: str, help: str, low: int, high: int, advanced: bool = False) -> Setting:
    return Setting(name, label, help, kind="whole", low=low, high=high, log=True, auto="automatic", advanced=advanced)


def _share(name: str, label: str, help: str, default: float | None) -> Setting:
    auto = "" if default else "automatic"
    return Setting(name, label, help, kind="number", default=default, low=0.05, high=1, auto=auto, advanced=True)


GRADIENT_BOOSTING = Algorithm(
    key="gradient_boosting",
    label="Gradient boosting",
    family="Ensembles",
    tasks=CLASSES_AND_NUMBERS,
    approach="probabilities",
    summary="Adds small trees one at a time, each correcting what those before it still get wrong.",
    works_well="Often the most accurate method on a table of thousands of rows, gaps and categories included.",
    fit=fit_gradient_boosting,
    coding="native",
    pictures=("error_by_trees", "boosting_loss"),
    cost=_cost,
    particulars="Numbers are cut into at most 255 bins, and each tree splits first the leaf with most to gain. Classes "
    "use log loss; with more than two, each round grows a tree for every class. Early stopping runs up to five trials "
    "that each set aside a fifth of the rows, then grows 1.15 times the best number of trees on all of them. Averaging "
    "does so in two styles: plain, and with smaller, more random trees after a penalised linear model. The rows set "
    "aside weigh the two, and the trials join the average up to about 1,600 trees in all. A category of ten labels or "
    "more adds each label's shrunken mean answer, learned out of fold; past 30 labels, only that is used. Left "
    "automatic, trees are at most 1,000 with early stopping and 100 without. Leaves (4 to 31) are a third of the "
    "square root of the number of rows, and the smallest leaf (1 to 10) a sixth. The learning rate is 0.1 without "
    "early stopping. With it, the rate starts at 0.04 (0.07 from 5,000 rows) and grows by as much every 300 trees, up "
    "to 0.25. The share of rows is 0.9, or 1 from 5,000 rows without averaging. For the textbook method, turn off Stop "
    "early and Usual answer by label, and set both shares to 1.",
    own_settings=(
        _whole("trees", "Trees", "How many corrections to add. With Stop early, this is the most.", 1, MOST_TREES),
        replace(
            _whole("leaves", "Leaves", "The most answers in one tree. More lets inputs act together.", 2, 1_024),
            tries=(3, 8, 31, 90),
        ),
        Setting(
            "learning_rate",
            "Learning rate",
            "The share of each correction that is applied. Less is steadier, but needs more trees.",
            kind="number",
            low=0.001,
            high=1,
            log=True,
            auto="automatic",
            tries=(0.02, 0.05, 0.1, 0.2),
        ),
        Setting(
            "early_stopping",
            "Stop early",
            "Sets some rows aside to find when more trees stop helping.",
            kind="flag",
            default=True,
        ),
        Setting(
            "averaging",
            "Average several",
            "Averages several sequences of trees, some with a linear start. It is more accurate, and a larger model.",
            kind="flag",
            default=True,
            when=("early_stopping", (True,)),
            advanced=True,
        ),
        Setting(
            "loss",
            "Loss",
            "Absolute error is less swayed by extreme values.",
            kind="choice",
            default="squared",
            choices=choices(squared="Squared error", absolute="Absolute error"),
            tasks=NUMBERS,
            advanced=True,
        ),
        _whole("min_leaf", "Smallest leaf", "The fewest rows on which an answer may rest.", 1, 100_000, advanced=True),
        _share("row_share", "Share of rows", "Each tree learns from this share of the rows, drawn at random.", None),
        replace(
            _share("column_share", "Share of inputs", "This share of the inputs competes for each question.", 0.5),
            tries=(0.15, 0.5, 0.8),
        ),
        Setting(
            "penalty",
            "Penalty",
            "Shrinks the corrections that rest on few rows.",
            kind="number",
            default=0.1,
            low=0,
            high=1_000_000,
            log=True,
            advanced=True,
            tries=(0.1, 1, 10),
        ),
        Setting(
            "target_statistics",
            "Usual answer by label",
            "Adds each label's usual answer as a number, for categories with many labels.",
            kind="flag",
            default=True,
            advanced=True,
        ),
        CLASS_WEIGHTS,
    ),
)
