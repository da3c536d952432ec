"""The axes along which a model's answers are drawn: inputs, or principal components of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.core import wording
from engine.core.charts import GAP_NAME, Axis
from engine.core.errors import InputError
from engine.core.work import Work
from engine.explain.inspection.held_inputs import commonest_codes
from engine.explore.columns import JITTER, MOST_GROUPS, axis_of
from engine.explore.interest import MOST_NUMBERS_AS_GROUPS
from engine.explore.projection import project
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.validation.dataset import Dataset

PADDING = 0.04


@dataclass(frozen=True, eq=False)
class Side:
    """Where a dataset's rows lie on the axis. `put(raw, at)` moves raw rows to these places on it."""

    axis: Axis
    positions: np.ndarray
    span: tuple[float, float]
    put: Callable[[np.ndarray, np.ndarray], None]

    def count(self, most: int) -> int:
        return len(self.axis.ticks) or most

    def steps(self, most: int) -> np.ndarray:
        count = self.count(most)
        return self.span[0] + (np.arange(count) + 0.5) * (self.span[1] - self.span[0]) / count

    def terms(self, at: np.ndarray) -> np.ndarray:
        """These places as columns to regress on: one that runs from 0 to 1, or one for each label."""
        if self.axis.ticks:
            return np.eye(len(self.axis.ticks))[np.round(at).astype(np.int64)]
        return ((at - self.span[0]) / (self.span[1] - self.span[0]))[:, None]


def ranked_inputs(dataset: Dataset) -> list[str]:
    """The inputs that say most make the best axes, and a measurement makes a better one than a category."""
    measured = {column.name: _is_measurement(column) for column in dataset.columns}
    told = dict.fromkeys(measured, 1.0) if not dataset.task.supervised else dataset.associations
    ranked = sorted(measured, key=lambda name: -told[name] * (2 if measured[name] else 1))
    texts = {column.name for column in dataset.columns if column.kind == "text"}
    ranked = [name for name in ranked if name not in texts] or ranked
    ranked.insert(0, ranked.pop(next((place for place, name in enumerate(ranked) if measured[name]), 0)))
    return ranked


def _is_measurement(column: Column) -> bool:
    return column.continuous and summary_of(column).distinct > MOST_NUMBERS_AS_GROUPS


def _padded(values: np.ndarray) -> tuple[float, float]:
    filled = values[~np.isnan(values)]
    low, high = (float(filled.min()), float(filled.max())) if len(filled) else (0.0, 0.0)
    room = (high - low) * PADDING or max(abs(low) * PADDING, 0.5)
    return low - room, high + room


def input_side(column: Column, place: int) -> Side:
    if column.kind == "text":
        raise InputError(f"{wording.quoted(column.name)} is free text, which makes no axis; choose another input.")
    if column.continuous:
        span = _padded(column.data)
        return Side(
            replace(axis_of(column), span=span), column.data, span, lambda raw, at: np.copyto(raw[:, place], at)
        )
    shown = commonest_codes(column, MOST_GROUPS)
    codes = np.append(shown, [np.nan] if column.gap_count else [])
    ticks = (*(column.levels[code] for code in shown), *([GAP_NAME] if column.gap_count else []))
    position_of = np.append(np.full(column.level_count, np.nan), len(shown))
    position_of[shown] = np.arange(len(shown))
    positions = position_of[column.data] + np.random.default_rng(place).uniform(-JITTER, JITTER, len(column))
    span = (-0.5, len(ticks) - 0.5)

    def put(raw: np.ndarray, at: np.ndarray) -> None:
        raw[:, place] = codes[np.round(at).astype(np.int64)]

    return Side(Axis(column.name, "category", ticks, span), positions, span, put)


def component_sides(dataset: Dataset, held: np.ndarray, work: Work) -> list[Side]:
    """Also moves the held numbers to their means, which is where the other components are zero."""
    places = [place for place, each in enumerate(dataset.inputs) if each.continuous]
    projection = project([dataset.columns[place] for place in places], True, 2, work)
    held[places] = projection.preprocessor.centres

    def side(component: int) -> Side:
        scores = projection.scores_on(component)
        direction = projection.loadings[:, component] * projection.preprocessor.scales

        def put(raw: np.ndarray, at: np.ndarray) -> None:
            raw[:, places] += np.outer(at, direction)

        return Side(Axis(projection.axis_label(component), span=_padded(scores)), scores, _padded(scores), put)

    return [side(0), side(1)]
