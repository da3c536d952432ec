"""What a regression says about subgroups: an input's effect in each, and their predicted means."""

from collections.abc import Callable

import numpy as np

from engine.analyses.regression.design import CodedInput, Term
from engine.analyses.regression.forest import FittedEffects, ForestRow, forest_plot
from engine.analyses.regression.inference import WaldEstimate
from engine.analyses.reporting import interval_cell, interval_words, p_cell, p_words, unsure
from engine.core import wording
from engine.core.charts import Axis, Chart, Layer, Line, Points, Sheet

CURVE_POINTS, MOST_WORDED = 40, 4


def _within(effects: FittedEffects, focus: CodedInput, level: int, by: CodedInput) -> dict[str, WaldEstimate]:
    """The effect of `focus` at each of the spots of `by`."""
    start, end = (focus.reference, level) if focus.levels else (focus.centre, focus.centre + focus.step)
    row = effects.design.row
    return {
        by.at(spot): effects.fit.estimate(row({focus: end, by: spot}) - row({focus: start, by: spot}), effects.ratio)
        for spot in by.spots
    }


def _rows(effects: FittedEffects, focus: CodedInput, by: CodedInput) -> list[tuple[str, str, WaldEstimate]]:
    return [
        (focus.contrast(level, focus.step), f"{by.name} = {spot}", effect)
        for level in focus.compared
        for spot, effect in _within(effects, focus, level, by).items()
    ]


def _measure(effects: FittedEffects) -> str:
    return effects.measure if effects.ratio else "Difference"


def subgroup_table(effects: FittedEffects) -> Sheet:
    lines = []
    for pair in effects.design.interactions:
        p = p_cell(effects.fit.test(effects.design, pair)[2])
        for focus, by in (pair, pair[::-1]):
            for place, (name, subgroup, effect) in enumerate(_rows(effects, focus, by)):
                lines.append((name, subgroup, interval_cell(*effect[:3]), "" if place else p))
    headings = ("Effect of", "Where", f"{_measure(effects)} (95% CI)", "p for interaction")
    caption = "Judge whether subgroups differ by the p for interaction, not by which intervals exclude no difference."
    return Sheet("Effects by subgroup", headings, tuple(lines), caption)


def subgroup_plot(effects: FittedEffects, pair: Term) -> Chart:
    focus, by = pair
    single = len(focus.compared) == 1
    rows = [ForestRow(where if single else f"{name}, {where}", found) for name, where, found in _rows(effects, *pair)]
    title = f"{focus.contrast(focus.compared[0], focus.step) if single else focus.name}, by {by.name}"
    footnote = f"Interaction: {p_words(effects.fit.test(effects.design, pair)[2])}."
    return forest_plot(title, rows, _measure(effects), effects.ratio, footnote)


def subgroup_lead(effects: FittedEffects, pair: Term, outcome: str) -> str:
    focus, by = pair
    found = _within(effects, focus, focus.compared[0], by)
    parts = [f"{interval_words(*effect[:3])} at {wording.quoted(spot)}" for spot, effect in found.items()]
    p = effects.fit.test(effects.design, pair)[2]
    return (
        f"By {wording.quoted(by.name)}, the {effects.noun} {outcome} {focus.change(focus.compared[0])} is "
        f"{wording.listed(parts, MOST_WORDED)}{effects.adjusted(pair)}; for the interaction, {p_words(p)}."
        + unsure(p, "interaction")
    )


def predicted_means(
    effects: FittedEffects, term: Term, label: str, inverse_link: Callable[[np.ndarray], np.ndarray]
) -> tuple[Chart, Sheet]:
    """Along one input of the `term`, in a colour for each subgroup of any other."""
    along, *rest = sorted(term, key=lambda each: (bool(each.levels), -len(each.levels)))
    subgroups = [{by: spot} for by in rest for spot in by.spots] or [{}]
    names = [", ".join(by.at(spot) for by, spot in fixed.items()) for fixed in subgroups]

    def predicted(fixed: dict[CodedInput, float], values: np.ndarray) -> np.ndarray:
        rows = (effects.design.row({along: value, **fixed}) for value in values)
        return inverse_link(np.array([effects.fit.estimate(row)[:3] for row in rows]))

    layers: list[Layer] = []
    lines = []
    for place, (fixed, name) in enumerate(zip(subgroups, names, strict=True)):
        at_spots = predicted(fixed, along.spots)
        lines += [
            (along.at(spot), *[name] * len(rest), interval_cell(*found))
            for spot, found in zip(along.spots, at_spots, strict=True)
        ]
        if along.levels:
            y, low, high = at_spots.T
            x = along.spots + 0.3 * (place - (len(subgroups) - 1) / 2) / len(subgroups)
            layers.append(Points(x, y, name, place if rest else "accent", low=low, high=high))
            layers += [Line(x, y, colour=place, guide=True)] if rest else []
        else:
            # A subgroup's curve stays within the values that it has.
            own = along.values[rest[0].values == fixed[rest[0]]] if rest and rest[0].levels else along.values
            x = np.linspace(own.min(), own.max(), CURVE_POINTS)
            y, low, high = predicted(fixed, x).T
            layers.append(Line(along.as_in_table(x), y, name, place if rest else "accent", low=low, high=high))
    axis = Axis(along.name, "category" if along.levels else "number" if along.first is None else "date", along.levels)
    title = f"{label} by {wording.listed(each.name for each in (along, *rest))}"
    held = "The other inputs are held at their averages." if len(effects.design.inputs) > len(term) else ""
    caption = "What the model predicts, with 95% intervals."
    legend = "".join(each.name for each in rest)
    chart = Chart(title, axis, Axis(label), tuple(layers), caption, groups_label=legend, footnote=held)
    headings = (*(each.name for each in (along, *rest)), f"{label} (95% CI)")
    return chart, Sheet(title, headings, tuple(lines), f"{caption} {held}".strip())
