"""The blend that Find best may choose. It is not in the catalogue, as nobody sets its members by hand."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.catalogue import ALGORITHMS
from engine.algorithms.fitting import fit_or_guess, prepare
from engine.core.errors import InputError
from engine.core.settings import Values, resolve
from engine.core.tasks import CLASSES_AND_NUMBERS, Task
from engine.core.work import Work
from engine.predictors.ensembles import Blend, Member


def members_of(settings: Values, classes: int) -> list[tuple[Algorithm, Values, float]]:
    """A blend's one setting, `members`, lists each one's `algorithm`, `settings` and `weight`."""
    members: list[tuple[Algorithm, Values, float]] = []
    for member in settings["members"]:
        algorithm = ALGORITHMS[member["algorithm"]]
        declared = algorithm.settings_for(Task.with_classes(classes))
        members.append((algorithm, resolve(declared, member["settings"], algorithm.label), member["weight"]))
    return members


def checked_members(settings: Values | None, task: Task) -> dict[str, Any]:
    try:
        members = members_of(settings or {}, task == Task.CLASSIFICATION)
        total = sum(weight for _, _, weight in members)
        valid = abs(total - 1) < 1e-9 and all(task in each.tasks and weight > 0 for each, _, weight in members)
    except (KeyError, TypeError):
        valid = False
    if not valid:
        raise InputError("A blend needs the members that Find best chose; use Find best, or another method.")
    return {"members": [{"algorithm": each.key, "settings": own, "weight": weight} for each, own, weight in members]}


def fit_blend(data: TrainingData, settings: Values, work: Work) -> Fit:
    members = members_of(settings, data.classes)
    shares = work.shares(len(members), lambda _: "")

    def fit(place: int) -> Member:
        algorithm, values, _ = members[place]
        given = data.matrix, data.answers, data.classes, data.inputs, data.structure
        preprocessor, own = prepare(*given, algorithm, values, data.seed, shares[place].quiet())
        member = Member(preprocessor, fit_or_guess(algorithm, own, values, shares[place]).predictor)
        shares[place].report(1)
        return member

    fitted = work.quiet().map(fit, range(len(members)))
    return Fit(Blend(tuple(fitted), np.array([weight for _, _, weight in members])))


def _cost(size: Size, settings: Values) -> Cost:
    costs = [algorithm.cost(size, values) for algorithm, values, _ in members_of(settings, size.classes)]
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
