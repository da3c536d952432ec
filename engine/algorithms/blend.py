"""The blend that Find best may choose. It is not in the catalogue, as nobody sets its members by hand."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.fitting import fit_or_guess, prepare
from engine.algorithms.reshaping import SHAPES, Shape, bends_for, fit_reshaped
from engine.core.errors import InputError
from engine.core.settings import Values, resolve
from engine.core.tasks import CLASSES_AND_NUMBERS, Task
from engine.core.work import Work
from engine.predictors.ensembles import Blend, Member


class Ingredient(NamedTuple):
    algorithm: Algorithm
    settings: Values
    weight: float
    shape: Shape


def members_of(settings: Values, classes: int) -> list[Ingredient]:
    """A blend's one setting, `members`, lists each one's `algorithm`, `settings`, `weight` and perhaps `shape`."""
    members = []
    for member in settings["members"]:
        algorithm = ALGORITHMS[member["algorithm"]]
        own = resolve(algorithm.settings_for(Task.with_classes(classes)), member["settings"], algorithm.label)
        members.append(Ingredient(algorithm, own, member["weight"], member.get("shape", "")))
    return members


def checked_members(settings: Values | None, task: Task) -> dict[str, Any]:
    def fits(each: Ingredient) -> bool:
        standardised = each.shape in SHAPES and each.settings.get("normalise") and not each.settings.get("components")
        return task in each.algorithm.tasks and each.weight > 0 and bool(standardised or each.shape == "")

    try:
        members = members_of(settings or {}, task == Task.CLASSIFICATION)
        valid = abs(sum(each.weight for each in members) - 1) < 1e-9 and all(map(fits, members))
    except (KeyError, TypeError):
        valid = False
    if not valid:
        raise InputError("A blend needs the members that Find best chose; use Find best, or another method.")
    return {"members": [each._asdict() | {"algorithm": each.algorithm.key} for each in members]}


def fit_blend(data: TrainingData, settings: Values, work: Work) -> Fit:
    members = members_of(settings, data.classes)
    shares = work.shares(len(members), lambda _: "")

    def fit(place: int) -> tuple[int, Member]:
        (algorithm, values, _, shape), part = members[place], shares[place]
        given = data.matrix, data.answers, data.classes, data.inputs, data.structure
        preprocessor, own = prepare(*given, algorithm, values, data.seed, part.quiet())
        plainly = partial(fit_or_guess, algorithm, settings=values, work=part)
        fitted = fit_reshaped(own, preprocessor.expanded_sources(), shape, plainly, part) if shape else plainly(own)
        part.report(1)
        return place, Member(preprocessor, fitted.predictor)

    # The slowest go first, so that the cores finish together.
    rows, width = data.matrix.shape
    size = Size(rows, width, data.classes, width)
    order = sorted(range(len(members)), key=lambda place: -_member_cost(size, members[place]).seconds)
    fitted = dict(work.quiet().map(fit, order))
    return Fit(Blend(tuple(map(fitted.__getitem__, sorted(fitted))), np.array([each.weight for each in members])))


def _member_cost(size: Size, member: Ingredient) -> Cost:
    if member.shape == "bends":
        size = replace(size, width=size.width + size.numbers * bends_for(size.rows, size.numbers))
    cost = member.algorithm.cost(size, member.settings)
    return replace(cost, memory=cost.memory + 8 * size.rows * size.width * bool(member.shape))


def _cost(size: Size, settings: Values) -> Cost:
    costs = [_member_cost(size, each) for each in members_of(settings, size.classes)]
    return Cost(sum(cost.seconds for cost in costs), sum(cost.memory for cost in costs))


BLEND = Algorithm(
    key="blend",
    label="Blend",
    family="Ensembles",
    tasks=CLASSES_AND_NUMBERS,
    approach="direct",
    summary="Averages the answers of several methods.",
    works_well="Methods that err on different rows are more accurate together than apart.",
    fit=fit_blend,
    coding="raw",
    cost=_cost,
)
# Whatever a model can have been made by.
MAKERS: Mapping[str, Algorithm] = MappingProxyType({**ALGORITHMS, BLEND.key: BLEND})
