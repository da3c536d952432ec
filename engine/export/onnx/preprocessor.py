"""From the raw matrix to the prepared one, as `Preprocessor.apply` does it."""

import numpy as np

from engine.export.onnx import calendar
from engine.export.onnx.graph import Value
from engine.preprocessing.categories import NO_SLOT, Category
from engine.preprocessing.labels import FIRST_MIX, UNSEEN
from engine.preprocessing.powers import UNUSED
from engine.preprocessing.preprocessor import Preprocessor

DATE_CODES = {
    "month": lambda seconds: calendar.year_month_day(seconds)[1] - 1.0,
    "weekday": calendar.weekday,
    "hour": calendar.hour,
}


def prepare(preprocessor: Preprocessor, raw: Value) -> Value:
    native = preprocessor.coding == "native"
    parts = []
    if len(preprocessor.sources):
        numbers = _numbers(preprocessor, raw)
        parts += [numbers] if native else _scaled_with_powers(preprocessor, numbers)
    for category in preprocessor.categories:
        entries = _entries(category, raw)
        if native:
            parts.append(entries.look_up(np.where(category.slots == NO_SLOT, np.nan, category.slots)))
        elif len(slots := np.arange(preprocessor.first_slot, len(category.names), dtype=np.int32)):
            parts.append(entries.look_up(category.slots).equals(slots).double())
    for statistic in preprocessor.statistics:
        codes = raw.pick([statistic.source]).filled(float(len(statistic.values) - 2))
        parts.append(codes.whole().look_up(statistic.values))
    if not parts:
        return raw.span(0, 0)
    matrix, components = raw.graph.join(parts), preprocessor.components
    return matrix if components is None else (matrix - components.centre).times(components.loadings)


def _numbers(preprocessor: Preprocessor, raw: Value) -> Value:
    if not preprocessor.rankings:
        return raw.pick(preprocessor.sources)
    ranks = {
        each.source: raw.pick([each.source]).filled(float(UNSEEN)).whole().look_up(each.values)
        for each in preprocessor.rankings
    }
    return raw.graph.join([ranks[source] if source in ranks else raw.pick([source]) for source in preprocessor.sources])


def _scaled_with_powers(preprocessor: Preprocessor, numbers: Value) -> list[Value]:
    count, centres, scales = len(preprocessor.sources), preprocessor.centres, preprocessor.scales
    scaled = (numbers.filled(preprocessor.fills) - centres[:count]) / scales[:count]
    if len(preprocessor.powers) == 0:
        return [scaled]
    with_ones = scaled.op("Pad", [0, 0, 0, 1], 1.0)
    first, *others = np.where(preprocessor.powers == UNUSED, count, preprocessor.powers).T
    powers = with_ones.pick(first)
    for factors in others:
        powers = powers * with_ones.pick(factors)
    return [scaled, (powers - centres[count:]) / scales[count:]]


def _entries(category: Category, raw: Value) -> Value:
    """Places in `category.slots`. An unseen label is -1, which counts from the end there as it does in numpy."""
    codes = raw.pick([category.source])
    if category.masks is not None:
        return calendar.remainder(((float(FIRST_MIX) - codes) / 2.0**category.bit).floor(), 2.0).whole()
    if category.part:
        codes = DATE_CODES[category.part](codes)
    return codes.filled(float(len(category.slots) - 2)).whole()
