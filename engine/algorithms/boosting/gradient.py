"""Gradient boosting: its settings, and how the number of trees is chosen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import CLASS_WEIGHTS, Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.boosting.booster import Booster, Ground
from engine.core import wording
from engine.core.charts import Axis, Chart, Line
from engine.core.notes import Note, Retrain
from engine.core.settings import Setting, Values, choices
from engine.core.splitting import Split
from engine.core.tasks import CLASSES_AND_NUMBERS, NUMBERS
from engine.core.work import Work

LOSS_NAMES = {"log": "Log loss", "squared": "Root mean squared error", "absolute": "Mean absolute error"}
TRAINING, SET_ASIDE = 1, 2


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
                f"Trials that set some rows aside chose {wording.count(kept, 'tree')}. That many were then grown "
                "on all the rows. Where the two lines part, it is learning what holds only for the rows it has seen."
            )
    loss = LOSS_NAMES[settings.get("loss", "log")]
    return Chart("Loss while training", Axis(rounds_label(classes), "whole"), Axis(loss), tuple(lines), caption)


TREES_WITHOUT_STOPPING = 100
MOST_AUTOMATIC_TREES = 1_000
MOST_TREES = 10_000
FEWEST_ROWS_TO_STOP_EARLY = 30
INNER_FOLDS = 5
ENOUGH_ROWS_SET_ASIDE = 1_000
# Summed over the trials: the columns that one round scans.
MOST_COLUMNS_IN_TRIALS = 3_000
ROUNDS_PER_LOOK = 5
PATIENCE = 30
# A fall in the loss by less than this share of where it began is not worth more trees.
LEAST_FALL = 1e-3


def settled(settings: Values, rows: int, classes: int) -> Values:
    """The settings with nothing left automatic. Small tables get small trees and short steps."""
    stopping = settings["early_stopping"] and rows >= FEWEST_ROWS_TO_STOP_EARLY
    automatic = {
        "trees": MOST_AUTOMATIC_TREES if stopping else TREES_WITHOUT_STOPPING,
        "leaves": min(max(round(math.sqrt(rows) / 3), 4), 31),
        "learning_rate": 0.05 if stopping and rows < 2_000 and classes <= 2 else 0.1,
        "row_share": 0.8 if rows < 10_000 else 1.0,
        "min_leaf": min(max(round(math.sqrt(rows) / 3), 1), 20),
    }
    return {
        **settings,
        **{name: settings[name] or value for name, value in automatic.items()},
        "early_stopping": stopping,
    }


def _trial_count(rows: int, width: int, classes: int) -> int:
    affordable = MOST_COLUMNS_IN_TRIALS / (width * (classes if classes > 2 else 1))
    return math.ceil(min(ENOUGH_ROWS_SET_ASIDE * INNER_FOLDS / rows, affordable, INNER_FOLDS))


def _advance(boosters: Sequence[Booster], rounds: int, work: Work) -> Iterator[list[tuple[float, ...]]]:
    """Runs the boosters in step, and yields the history of their pooled losses after every few rounds."""
    ground, history = boosters[0].ground, []
    while True:
        done = boosters[0].rounds
        history.append((done, *ground.mean_losses(np.sum([booster.losses() for booster in boosters], axis=0))))
        yield history
        if done == rounds:
            return
        step = min(max(ROUNDS_PER_LOOK, done // 20), rounds - done)
        for booster in boosters:
            booster.advance(step, work)


def _sketch(history: list[tuple[float, ...]], settings: Values, classes: int, work: Work) -> None:
    length = len(history)
    work.sketch(lambda: loss_chart(np.array(history[:length]), settings, classes))


def _choose_rounds(ground: Ground, data: TrainingData, settings: Values, work: Work) -> tuple[int, np.ndarray]:
    """The number of rounds that does best on rows set aside, and the history of those trials."""
    count = _trial_count(len(data.matrix), data.matrix.shape[1], data.classes)
    trials = [Booster(ground, split) for split in data.inner_splits(INNER_FOLDS)[:count]]
    best, lowest = 0, math.inf
    for history in _advance(trials, settings["trees"], work):
        done, loss = int(history[-1][0]), history[-1][SET_ASIDE]
        if done and loss < lowest - LEAST_FALL * history[0][SET_ASIDE]:
            best, lowest = done, loss
        _sketch(history, settings, data.classes, work)
        work.report(math.sqrt(done / settings["trees"]))  # most trials end long before the limit
        if done - best >= max(PATIENCE, best // 5):
            break
    return best, np.array(history)


def fit_gradient_boosting(data: TrainingData, settings: Values, work: Work) -> Fit:
    given, settings = settings, settled(settings, len(data.answers), data.classes)
    ground, rounds, stopping = Ground(data, settings, work), settings["trees"], settings["early_stopping"]
    if stopping:
        rounds, tried = _choose_rounds(ground, data, settings, work.part(0, 0.6))
        work = work.part(0.6, 1)
    booster = Booster(ground, Split(np.empty(0, np.int64)))
    for history in _advance([booster], rounds, work):
        if not stopping:
            _sketch(history, settings, data.classes, work)
        work.report(booster.rounds / rounds)
    predictor, gains = booster.finish()
    details = {"gains": gains, "losses": tried if stopping else np.array(history)}
    return Fit(
        predictor,
        details,
        tuple(_notes(given, settings, rounds, data.classes, len(predictor.values) > len(predictor.roots))),
    )


def _notes(given: Values, settings: Values, rounds: int, classes: int, any_split: bool) -> Iterator[Note]:
    per_class = "_per_class" if classes > 2 else ""
    if not any_split and settings["min_leaf"] > 1:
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
    settings, per_round = settled(settings, size.rows, size.classes), size.classes if size.classes > 2 else 1
    rounds, leaves = settings["trees"], min(settings["leaves"], size.rows)
    fits = 1 + _trial_count(size.rows, size.width, size.classes) if settings["early_stopping"] else 1
    if settings["early_stopping"]:
        rounds = min(rounds, 15 / settings["learning_rate"])
    tree = size.rows * math.log2(leaves) * (size.width + 8) * 6e-10 + leaves * size.width * min(size.rows, 255) * 5e-9
    memory = size.rows * (4 * size.width + 60 + 8 * fits * (size.classes + 3)) + 4_200 * leaves * size.width
    return Cost(fits * rounds * per_round * tree, memory + 600 * rounds * per_round * leaves)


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
    "that each set aside a fifth of the rows, then grows the best number of trees on all of them. Left automatic, "
    "trees are at most 1,000 with early stopping and 100 without. Leaves (4 to 31) and the smallest leaf (1 to 20) are "
    "a third of the square root of the number of rows. The learning rate is 0.1, or 0.05 when stopping early on under "
    "2,000 rows of numbers or two classes. The share of rows is 0.8 under 10,000 rows, and otherwise 1.",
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
            _share("column_share", "Share of inputs", "This share of the inputs competes for each question.", 0.4),
            tries=(0.15, 0.4, 0.8),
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
