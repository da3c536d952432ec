"""A section through the space of the inputs: one or two axes, and what the other inputs do along them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.work import Work
from engine.explain.inspection.asking import differs
from engine.explain.inspection.held_inputs import commonest_codes, held_remark, held_row, typical_row
from engine.explain.inspection.sides import Side, component_sides, input_side
from engine.explore.columns import MOST_GROUPS
from engine.preprocessing.inputs import raw_matrix
from engine.tables.column import Column
from engine.validation.dataset import Dataset

# More would hide the model.
MOST_POINTS = 2_500
FOLLOWING = "Other inputs take the values that are usual at each place; the points have their own."


@dataclass(frozen=True, eq=False)
class _Follower:
    """An input as a least-squares fit on the axes. Of a category's `codes`, the one with the highest fit is taken."""

    place: int
    weights: np.ndarray
    codes: np.ndarray | None

    def at(self, terms: np.ndarray) -> np.ndarray:
        fit = terms @ self.weights
        return fit if self.codes is None else self.codes[fit.argmax(axis=1)]


@dataclass(frozen=True, eq=False)
class Section:
    """`placed` are the places, among the dataset's rows, of those to draw. `remark` says what is assumed.

    It is `complete` if every input is on an axis.
    """

    dataset: Dataset
    sides: Sequence[Side]
    held: np.ndarray
    followers: Sequence[_Follower]
    placed: np.ndarray
    complete: bool
    remark: str

    @property
    def positions(self) -> list[np.ndarray]:
        return [side.positions[self.placed] for side in self.sides]

    def rows_at(self, *places: np.ndarray) -> np.ndarray:
        """Made-up raw rows, given their places on each side."""
        raw = np.empty((len(places[0]), len(self.held)), order="F")
        raw[:] = self.held
        terms = _terms(self.sides, places)
        for follower in self.followers:
            raw[:, follower.place] = follower.at(terms)
        for side, at in zip(self.sides, places, strict=True):
            side.put(raw, at)
        return raw

    def real_rows(self, some: np.ndarray) -> np.ndarray:
        """The raw rows of `some` of those placed."""
        rows = self.placed[some]
        return raw_matrix([column.take(rows) for column in self.dataset.columns], len(rows))


def section_of(dataset: Dataset, chosen: Values, work: Work) -> Section:
    """`chosen` names the inputs `x` and `y`, the `plane` that they stand for, and any values to hold."""
    columns, inputs, plane = dataset.columns, dataset.inputs, chosen.get("plane")
    typical, names = typical_row(columns), [each.name for each in inputs]
    held = typical if plane == "following" else held_row(columns, typical, chosen)
    moved, remark = differs(held, typical), ""
    if plane == "components":
        sides, remark = component_sides(dataset, held, work), " The other components are held at zero."
        others = [place for place, each in enumerate(inputs) if not each.continuous]
    else:
        places = list(dict.fromkeys(names.index(chosen.get(side, names[0])) for side in ("x", "y")))
        sides = [input_side(columns[place], place) for place in places]
        others = [place for place in range(len(names)) if place not in places]
    able = np.flatnonzero(~np.isnan(np.sum([side.positions for side in sides], axis=0)))
    placed, followers = able[sample_rows(len(able), MOST_POINTS, 0)], []
    if plane == "following":
        terms = _terms(sides, [side.positions[placed] for side in sides])
        followers = [each for place in others if (each := _follower(columns[place], place, placed, terms, work))]
    remark += f" {FOLLOWING}" if followers else held_remark(inputs, held, others, moved)
    if labels := [names[each.place] for each in followers if each.codes is not None]:
        remark += f" A step may be a change of {wording.listed(map(wording.quoted, labels), 3, 'or')}."
    if hidden := len(dataset.rows) - len(able):
        remark += f" Left out for lack of a place on these axes: {wording.count(hidden, 'row')}."
    if len(placed) < len(able):
        remark += f" The points are {MOST_POINTS:,} rows drawn at random."
    return Section(dataset, sides, held, followers, placed, len(names) == len(sides), remark)


def _terms(sides: Sequence[Side], places: Sequence[np.ndarray]) -> np.ndarray:
    return np.column_stack([np.ones(len(places[0])), *(side.terms(at) for side, at in zip(sides, places, strict=True))])


def _follower(column: Column, place: int, placed: np.ndarray, terms: np.ndarray, work: Work) -> _Follower | None:
    """A date stays put, or its weekdays would stripe the picture. So do a text, and too few values to fit."""
    work.check()
    filled = ~column.gaps[placed]
    if column.kind in ("date", "text") or np.count_nonzero(filled) <= terms.shape[1]:
        return None
    values = column.data[placed][filled]
    codes = None if column.continuous else commonest_codes(column, MOST_GROUPS)
    fitted = values if codes is None else (values[:, None] == codes).astype(float)
    return _Follower(place, np.linalg.lstsq(terms[filled], fitted)[0], codes)
