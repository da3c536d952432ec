"""A linear model written out in the user's own columns and units."""

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.explain.methods.coefficients import term_transform
from engine.predictors.adjustments import Calibration
from engine.predictors.linear import Linear
from engine.predictors.model import Model
from engine.preprocessing.categories import GAP_NAME, RARE_NAME
from engine.preprocessing.preprocessor import Preprocessor
from engine.tables.cells.units import FRACTION

# Powers and dates make large terms that nearly cancel, so those need every digit.
USUAL_DIGITS, ALL_DIGITS = 7, 17


def equation(model: Model) -> str:
    """Lines of plain text: the equation, then what is needed to use it."""
    if not isinstance(model, Model) or not isinstance(predictor := model.predictor, Linear):
        raise InputError("This model is not a weighted sum of its inputs, so it has no equation; train a linear one.")
    preprocessor = model.preprocessor
    names, transform = term_transform(model)
    values = transform @ np.vstack([predictor.intercepts, predictor.weights])
    numbers = 1 + len(preprocessor.centres)
    terms = [*names[1:numbers], *(f"[{label}]" for label in _labels(model))]
    dated = any(each.kind == "date" for each in model.inputs)
    digits = ALL_DIGITS if dated or len(preprocessor.powers) else USUAL_DIGITS
    sums = [_sum(column, terms, digits) for column in values.T]
    if model.scale:
        lines = [f"score = {sums[0]}", f"{model.target} = {model.scale.formula('score')}"]
    elif not model.classes:
        lines = [f"{model.target} = {sums[0]}"]
    elif predictor.link == "sigmoid":
        label = model.positive or model.classes[1]
        score = sums[0] if label == model.classes[1] else _sum(-values[:, 0], terms, digits)
        lines = [f"score = {score}", f"probability that {model.target} is {label} = 1 / (1 + exp(-score))"]
    else:
        lines = [f"score of {label} = {score}" for label, score in zip(model.classes, sums, strict=True)]
        lines.append(f"probability of each {model.target} = exp(its score) / the sum of exp(score) over all of them")
    return "\n".join([*lines, "", *_remarks(model, dated)]).strip()


def _first_slot(preprocessor: Preprocessor) -> int:
    """The commonest label is part of the intercept, if there is one."""
    return int(preprocessor.coding != "uncentred")


def _labels(model: Model) -> list[str]:
    first = _first_slot(model.preprocessor)
    return [
        f"{each.title(model.inputs)} = {name}" for each in model.preprocessor.categories for name in each.names[first:]
    ]


def _sum(values: np.ndarray, terms: list[str], digits: int) -> str:
    def show(value: float) -> str:
        return wording.exact(float(f"{value:.{digits}g}"))

    products = zip(values[1:], terms, strict=True)
    return show(values[0]) + "".join(
        f" {'-' if by < 0 else '+'} {show(abs(by))} × {term}" for by, term in products if by
    )


def _calibration(by: Calibration, classes: tuple[str, ...]) -> str:
    floor = f"multiplies each probability by {1 - by.floor:.7g} and adds {by.floor / len(classes):.7g}"
    if not by.reshapes:
        return f"So that none is 0 or 1, Fitscope then {floor}."
    slopes = [f"{slope:.7g} for {label}" for slope, label in zip(by.slopes, classes, strict=True)]
    return (
        "Fitscope then calibrates these, which never changes the likeliest class. With r the highest probability "
        f"divided by a class's own, its weight is (1 + {by.bend:.7g} × ln(r)) to the power of -s / {by.bend:.7g}, "
        f"where s is {wording.listed(slopes, len(slopes))}. The weights are divided by their sum; it then {floor}."
    )


def _remarks(model: Model, dated: bool) -> list[str]:
    preprocessor, remarks = model.preprocessor, [model.threshold_in_words] if model.threshold_in_words else []
    if model.scale:
        raised = ", and the second line corrects it to give the average" * model.scale.corrected
        remarks.append(f"The score was fitted to {model.fitted_target}{raised}.")
    if model.calibration:
        remarks.append(_calibration(model.calibration, model.classes))
    if labels := _labels(model):
        remarks.append("A term in square brackets is 1 where it is true, and otherwise 0.")
    if any(label.endswith((GAP_NAME, RARE_NAME)) for label in labels):
        remarks.append(f"{GAP_NAME} is an empty cell, and {RARE_NAME} are those too rare in training to have a term.")
    if dated:
        remarks.append("A date counts as days since 1 January 1970.")
    for ranking in preprocessor.rankings:
        scale = model.inputs[ranking.source]
        steps = [
            f"{rank} for {label}" for rank, label in sorted(zip(ranking.ranks, scale.levels, strict=False)) if rank
        ]
        remarks.append(f"{scale.name} is {wording.listed(steps, len(steps))}.")
    for number in (model.inputs[source] for source in preprocessor.sources):
        if number.continuous and (unit := number.style.unit):
            remarks.append(f"{number.name} is {'0.45 for 45%' if unit == FRACTION else f'in {unit}'}.")
    fills = [
        f"{(each := model.inputs[source]).name} = {wording.date(fill) if each.kind == 'date' else f'{fill:.12g}'}"
        for source, fill in zip(preprocessor.sources, preprocessor.fills, strict=True)
        if model.inputs[source].kind != "text"
    ]
    return [*remarks, f"For a gap, use {wording.listed(fills, len(fills))}."] if fills else remarks
