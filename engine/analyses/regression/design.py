"""Inputs and their interactions as a matrix, with a name for each of its columns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from engine.analyses.choices import Levels
from engine.core import wording
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.tables.column import DAY, Column

YEAR = 365.25 * DAY
MOST_COEFFICIENTS, MOST_CELLS = 300, 40_000_000
LARGEST, SMALLEST_SPREAD = 1e100, 1e-100
# The share of a column's length that the columns before it must leave unexplained.
LEAST_OF_ITS_OWN = 1e-6
MOST_SPOTS = 5


@dataclass(frozen=True, eq=False)
class CodedInput:
    """`values` are places among the `levels`, or amounts if it has none. Dates are years since the `first`."""

    name: str
    values: np.ndarray
    levels: tuple[str, ...] = ()
    reference: int = 0
    first: float | None = None

    @classmethod
    def of(cls, column: Column, chosen: Values) -> "CodedInput":
        """A number stands for groups if it has a reference level."""
        refuse_unusable(column)
        if column.kind == "date":
            return cls(column.name, (column.data - column.data.min()) / YEAR, first=column.data.min())
        key = f"reference.{column.name}"
        if column.continuous and chosen.get(key) is None:
            return cls(column.name, column.data)
        levels = Levels.of(column)
        wanted = {key: wording.exact(chosen[key])} if column.continuous else chosen
        return cls(column.name, levels.codes, levels.names, levels.reference(column, wanted))

    @cached_property
    def centre(self) -> float:
        return 0.0 if self.levels else float(self.values.mean())

    @cached_property
    def spread(self) -> float:
        return 1.0 if self.levels else float(self.values.std())

    @property
    def step(self) -> float:
        """The change that an effect is shown for. Per 1, a salary's odds ratio would read 1.00 (1.00 to 1.00)."""
        return 1.0 if 0.1 <= self.spread < 50 else 10.0 ** math.floor(math.log10(self.spread))

    @property
    def compared(self) -> list[int]:
        """A level for each of its columns in the matrix."""
        return [place for place in range(len(self.levels)) if place != self.reference] or [0]

    def coded(self, values: np.ndarray, level: int) -> np.ndarray:
        return 1.0 * (values == level) if self.levels else (values - self.centre) / self.spread

    def per(self, step: float) -> str:
        if self.first is None:
            return f"per {wording.number(step)}"
        return "per year" if step == 1 else f"per {wording.number(step)} years"

    def contrast(self, level: int, step: float | None = None) -> str:
        """As in 'arm: drug vs placebo'. Given a `step`, an amount says what it is per."""
        if self.levels:
            return f"{self.name}: {self.levels[level]} vs {self.levels[self.reference]}"
        return self.name if step is None and self.first is None else f"{self.name}, {self.per(step or 1)}"

    def change(self, level: int) -> str:
        """The same for a sentence."""
        name = wording.quoted(self.name)
        if self.levels:
            return f"for {wording.quoted(self.at(level))} against {wording.quoted(self.at(self.reference))} in {name}"
        return f"{self.per(self.step)} {'more' if self.first is None else 'later'} in {name}"

    def as_in_table(self, values: np.ndarray) -> np.ndarray:
        return values if self.first is None else self.first + values * YEAR

    def at(self, value: float) -> str:
        if self.levels:
            return self.levels[int(value)]
        if self.first is not None:
            return wording.date(round((self.first + value * YEAR) / DAY) * DAY)
        return wording.number(value, year=wording.are_years(self.values.min(), self.values.max(), self.name))

    @cached_property
    def spots(self) -> np.ndarray:
        """The subgroups that it makes: all its values if they are few, or else its quartiles."""
        distinct = np.unique(self.values)
        if self.levels or len(distinct) <= MOST_SPOTS:
            return distinct
        quartiles = np.unique(np.quantile(self.values, [0.25, 0.5, 0.75], method="nearest"))
        return quartiles if len(quartiles) > 1 else np.quantile(distinct, [0, 0.5], method="nearest")


Term = tuple[CodedInput, ...]
# The product of these inputs, each at one of its levels. The intercept is the product of none.
Coefficient = tuple[tuple[CodedInput, int], ...]


def refuse_unusable(column: Column) -> None:
    name, data = wording.quoted(column.name), column.data
    if data.min() == data.max():
        raise InputError(
            f"{name} is {wording.quoted(column.text_at(0))} in every row that is used, so there is nothing to "
            "compare; choose another column."
        )
    if np.abs(data).max() > LARGEST or np.ptp(data) < SMALLEST_SPREAD:
        raise InputError(f"{name} holds numbers too large or too small to compute with; correct or rescale them.")


def triangle_of(matrix: np.ndarray) -> np.ndarray:
    """The R of its QR factorisation."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def term_name(term: Term) -> str:
    return " × ".join(each.name for each in term)


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Amounts are standardised in the `matrix`, so that their scale cannot upset a fit. Its first column is all 1."""

    inputs: tuple[CodedInput, ...]
    interactions: tuple[Term, ...]

    @classmethod
    def of(cls, columns: Sequence[Column], chosen: Values) -> "DesignMatrix":
        inputs = {each.name: CodedInput.of(each, chosen) for each in columns}
        pairs = tuple((inputs[first], inputs[second]) for first, second in chosen.get("interactions", ()))
        design = cls(tuple(inputs.values()), pairs)
        design._refuse_size()
        design._refuse_empty_cells()
        design._refuse_collinearity()
        return design

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*((each,) for each in self.inputs), *self.interactions)

    @cached_property
    def coefficients(self) -> list[Coefficient]:
        levels = ((term, product(*(each.compared for each in term))) for term in ((), *self.terms))
        return [tuple(zip(term, each, strict=True)) for term, combinations in levels for each in combinations]

    def places(self, *terms: Term) -> list[int]:
        return [place for place, parts in enumerate(self.coefficients) if tuple(each for each, _ in parts) in terms]

    @cached_property
    def matrix(self) -> np.ndarray:
        matrix = np.ones((len(self.inputs[0].values), len(self.coefficients)), order="F")
        for place, parts in enumerate(self.coefficients):
            for each, level in parts:
                matrix[:, place] *= each.coded(each.values, level)
        return matrix

    @cached_property
    def per_unit(self) -> np.ndarray:
        """Turns the matrix's coefficients into those of the inputs as they stand in the table."""
        places = {parts: place for place, parts in enumerate(self.coefficients)}
        weights = np.zeros((len(places), len(places)))
        for parts, place in places.items():
            for kept in product((True, False), repeat=len(parts)):
                pairs = list(zip(parts, kept, strict=True))
                factors = [(1 if keep else -each.centre) / each.spread for (each, _), keep in pairs]
                weights[places[tuple(part for part, keep in pairs if keep)], place] = math.prod(factors)
        return weights

    @cached_property
    def _averages(self) -> dict[tuple[CodedInput, int], float]:
        means = self.matrix.mean(axis=0)
        return {
            parts[0]: mean if parts[0][0].levels else 0.0
            for parts, mean in zip(self.coefficients, means, strict=True)
            if len(parts) == 1
        }

    def row(self, fixed: Mapping[CodedInput, float]) -> np.ndarray:
        """For a case with these values, and average in every other input."""
        own = {
            (each, level): float(each.coded(np.array(value), level))
            for each, value in fixed.items()
            for level in each.compared
        }
        values = self._averages | own
        return np.array([math.prod(values[part] for part in parts) for parts in self.coefficients])

    def _refuse_size(self) -> None:
        rows, width = len(self.inputs[0].values), len(self.coefficients)
        if width >= rows or width > MOST_COEFFICIENTS or rows * width > MOST_CELLS:
            raise InputError(
                f"These inputs need {width:,} coefficients, too many for {wording.count(rows, 'row')}; "
                "choose fewer inputs, or merge some of their levels."
            )

    def _refuse_empty_cells(self) -> None:
        for first, second in (pair for pair in self.interactions if all(each.levels for each in pair)):
            across = len(second.levels)
            counts = np.bincount(first.values * across + second.values, minlength=len(first.levels) * across)
            if not counts.all():
                one, other = divmod(int(counts.argmin()), across)
                raise InputError(
                    f"No row has both {wording.quoted(first.at(one))} in {wording.quoted(first.name)} and "
                    f"{wording.quoted(second.at(other))} in {wording.quoted(second.name)}, so their interaction "
                    "cannot be estimated; leave it out, or merge levels."
                )

    def _refuse_collinearity(self) -> None:
        triangle = triangle_of(self.matrix)
        lengths = np.linalg.norm(triangle, axis=0)
        spent = np.abs(triangle.diagonal()) <= LEAST_OF_ITS_OWN * np.maximum(lengths, 1)
        if spent.any():
            place = int(spent.argmax())
            shares = np.abs(np.linalg.solve(triangle[:place, :place], triangle[:place, place]))
            own = self.name_at(place)
            others = dict.fromkeys(self.name_at(each) for each in np.flatnonzero(shares > 1e-4).tolist() if each)
            sources = wording.names(name for name in others if name != own) or "the other inputs"
            raise InputError(
                f"{wording.quoted(own)} can be worked out, wholly or in part, from {sources}, so they cannot be told "
                "apart (a singular design); leave one of them out."
            )

    def name_at(self, place: int) -> str:
        return term_name(tuple(each for each, _ in self.coefficients[place]))
