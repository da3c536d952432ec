"""Bagging: copies of one method, each trained on a bootstrap sample of the rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.algorithms.algorithm import CALIBRATE, CLASS_WEIGHTS, Algorithm, Cost, Fit, Outputs, Size, TrainingData
from engine.algorithms.trees.binning import THRESHOLDS
from engine.algorithms.trees.cart import CART
from engine.algorithms.trees.forest import FOREST_PICTURES, bag, forest_cost, grow_forest
from engine.algorithms.trees.out_of_bag import Poll, mean_out_of_bag, trees_left_out
from engine.algorithms.trees.tree import CLASS_CRITERION, MAX_DEPTH, MIN_LEAF, NUMBER_CRITERION
from engine.core.settings import Setting, Values
from engine.core.tasks import CLASSES_AND_NUMBERS, Task
from engine.core.work import Work
from engine.predictors.ensembles import WeightedMean
from engine.predictors.predictor import Predictor
from engine.preprocessing.preprocessor import COMPONENTS, DEGREE, NORMALISE, Coding

COPIES = Setting(
    "copies",
    "Copies",
    "More copies give steadier answers, and take longer.",
    kind="whole",
    default=50,
    low=1,
    high=1_000,
    log=True,
)
_OF_TREES = (MAX_DEPTH, MIN_LEAF, CLASS_CRITERION, NUMBER_CRITERION, THRESHOLDS)
PASSED_ON = (*_OF_TREES, CLASS_WEIGHTS, NORMALISE, DEGREE, COMPONENTS)


def copy_bag(data: TrainingData, index: int) -> np.ndarray:
    """How often one copy drew each row. A class that the draw missed gets one row, as every method expects."""
    counts = bag(data, index)
    if data.classes:
        for label in np.flatnonzero(np.bincount(data.answers, counts) == 0):
            members = np.flatnonzero(data.answers == label)
            counts[members[index % len(members)]] = 1
    return counts


def _fit(data: TrainingData, copies: int, base: Algorithm, base_settings: Values, work: Work) -> Fit:
    if base is CART:
        trees, gains = grow_forest(data, copies, work, data.matrix.shape[1], base_settings)
        return Fit(trees, {"gains": gains})

    # A test within a bag would meet its own rows again and reward memorising, so automatic settings are chosen once.
    base_settings = {**base_settings, **base.fit(data, base_settings, work.quiet()).tuned}

    def fit_copy(index: int) -> Fit:
        rows = np.repeat(np.arange(len(data.matrix)), copy_bag(data, index).astype(np.int64))
        drawn = replace(data.take(rows), seed=(data.seed + index) % 2**32)
        fit = base.fit(drawn, base_settings, work.quiet())
        return Fit(fit.predictor, notes=fit.notes)

    fits = work.map(fit_copy, range(copies))
    # One copy speaks for all, as their counts differ. Its quick fixes would change settings that bagging does not have.
    warnings = max(([replace(note, fixes=()) for note in fit.notes if note.warning] for fit in fits), key=len)
    return Fit(WeightedMean(tuple(fit.predictor for fit in fits), np.full(copies, 1 / copies)), notes=tuple(warnings))


def _left_out(predictor: Predictor, data: TrainingData, work: Work) -> Outputs | None:
    if not isinstance(predictor, WeightedMean):
        return trees_left_out(predictor, data, work)
    copies = predictor.members

    def ask(members: range, poll: Poll) -> None:
        for index in members:
            work.check()
            if len(unseen := np.flatnonzero(copy_bag(data, index)[poll.rows] == 0)):
                poll.totals[unseen] += copies[index].predict(poll.matrix[unseen], work.quiet())
                poll.votes[unseen] += 1

    return mean_out_of_bag(data, len(copies), ask, work)


def _cost(size: Size, copies: int, base: Algorithm, base_settings: Values) -> Cost:
    if base is CART:
        return forest_cost(size, {**base_settings, "trees": copies, "columns_per_split": size.width})
    one, sample = base.cost(size, base_settings), 8 * size.rows * size.width
    turns = 1 + copies / (2 if one.one_core else 1)
    return Cost(turns * one.seconds, 2 * (one.memory + sample) + copies * sample * one.keeps_rows)


def bagging_of(methods: Iterable[Algorithm]) -> Algorithm:
    """The catalogue entry that can copy any of these but a specialist, which seldom trains on its defaults."""
    trees_first = sorted(methods, key=lambda method: method.family != CART.family)
    bases = {method.key: method for method in trees_first if not method.specialist}

    def base_setting(task: Task) -> Setting:
        return Setting(
            "base",
            "Copies of",
            "Trees gain the most. Other methods keep their default settings.",
            kind="choice",
            default=CART.key,
            choices=tuple((key, base.label) for key, base in bases.items() if task in base.tasks),
            tasks=(task,),
        )

    def where_the_base_has_it(setting: Setting) -> Setting:
        return replace(setting, when=("base", tuple(key for key, base in bases.items() if setting in base.settings)))

    def coding(settings: Values) -> Coding:
        base = bases[settings["base"]]
        return base.coding_for({each.name: each.default for each in base.settings})

    def chosen(settings: Values, classes: int) -> tuple[Algorithm, Values]:
        """The method to copy and its settings: the defaults, but for those that bagging's own form has."""
        base = bases[settings["base"]]
        passed_on = {each.name for each in entry.settings if each.applies(settings)}
        declared = base.settings_for(Task.with_classes(classes))
        return base, {each.name: settings[each.name] if each.name in passed_on else each.default for each in declared}

    entry = Algorithm(
        key="bagging",
        label="Bagging",
        family="Ensembles",
        tasks=CLASSES_AND_NUMBERS,
        approach="direct",
        summary="Trains many copies of one method, each on resampled rows, and averages their answers.",
        works_well="Choose it to steady a method that small changes in the rows upset, such as a tree.",
        fit=lambda data, settings, work: _fit(data, settings["copies"], *chosen(settings, data.classes), work),
        coding=coding,
        particulars="Each copy draws as many rows as there are, with replacement, and their probabilities are "
        "averaged. CART trees are not pruned. For other methods, a class that a draw misses is given one of its rows, "
        "and automatic settings are chosen once, on all the training rows, so the out-of-bag score may flatter a "
        "little.",
        own_settings=(
            *map(base_setting, CLASSES_AND_NUMBERS),
            COPIES,
            *map(where_the_base_has_it, PASSED_ON),
            CALIBRATE,
        ),
        pictures=FOREST_PICTURES,
        left_out=_left_out,
        cost=lambda size, settings: _cost(size, settings["copies"], *chosen(settings, size.classes)),
    )
    return entry
