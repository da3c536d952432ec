"""The distribution of one column, for programs. Each function takes a list, an array, a Series or `table[name]`.

Gaps are left out.
"""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from engine.core import wording
from engine.core.errors import InputError
from engine.core.work import Work
from engine.explore import density
from engine.explore.distributions.families import FAMILIES
from engine.explore.distributions.fitting import DistributionFit, ranked_fits, suitable
from engine.explore.distributions.priors import (
    OF_AVERAGES,
    OF_SHARES,
    Update,
    outcome_shares,
    update_average,
    update_shares,
)
from engine.explore.distributions.tally import Tally
from engine.tables.column import Column
from engine.tables.table import Table


def pmf(values: Any) -> tuple[np.ndarray, np.ndarray]:
    """The different values in order, and the share of rows with each."""
    tally = Tally.of(column := _column(values))
    return tally.values if column.continuous else np.array(column.levels, object)[tally.values], tally.shares


def ecdf(values: Any) -> tuple[np.ndarray, np.ndarray]:
    """The different values in order, and the share of rows at or below each."""
    distinct, counts = np.unique(_numbers(values), return_counts=True)
    return distinct, np.cumsum(counts) / counts.sum()


def histogram(values: Any, bins: int | str = "root", height: str = "count") -> tuple[np.ndarray, np.ndarray]:
    """The bins' edges and their heights: 'count' or 'density'. `bins` is a number or the name of a rule."""
    numbers = _numbers(values)
    if isinstance(bins, str):
        bins = density.rule_bins(numbers, _one_of("The rule for bins", bins, density.BIN_RULES))
    elif not (_is_number(bins) and 1 <= bins <= 1_000_000 and bins == int(bins)):
        raise InputError(f"Bins cannot be {wording.quoted(bins)}; give a rule, or a whole number from 1 to 1,000,000.")
    edges = density.bin_edges(numbers, int(bins))
    counts = density.bin_counts(numbers, edges)
    as_counts = _one_of("The height", height, ("count", "density")) == "count"
    return edges, counts if as_counts else counts / len(numbers) / np.diff(edges)


def kde_bandwidth(values: Any, window: str = "gaussian", rule: str = "normal") -> float:
    """The bandwidth that a rule gives: 'normal' or 'robust'."""
    window, rule = _one_of("The window", window, density.WINDOWS), _one_of("The rule", rule, density.BANDWIDTH_RULES)
    return density.usual_bandwidth(_numbers(values), window, rule)


def kde(values: Any, bandwidth: float | None = None, window: str = "gaussian") -> tuple[np.ndarray, np.ndarray]:
    """Points across the values' range, and the estimated density at each."""
    numbers, window = _numbers(values), _one_of("The window", window, density.WINDOWS)
    if bandwidth is None and numbers.min() == numbers.max():
        raise InputError("The values are all the same, so no bandwidth follows from them; give one.")
    return density.kde(numbers, None if bandwidth is None else _above_zero("The bandwidth", bandwidth), window)


def fit_distributions(values: Any, work: Work | None = None) -> list[DistributionFit]:
    """A maximum-likelihood fit of each family that suits the values, best first.

    Discrete and continuous families are each ranked by AIC, and the kind that fits better comes first.
    """
    return ranked_fits(_column(values), work or Work())


def fit_distribution(values: Any, family: str) -> DistributionFit:
    """The maximum-likelihood fit of one family."""
    return ranked_fits(_column(values), Work(), [_one_of("The family", family, FAMILIES)])[0]


def map_average(values: Any, expected: float, worth: float, family: str = "normal") -> Update:
    """The true average, given a prior that peaks at `expected` and counts as `worth` rows."""
    column = _column(values)
    suitable(column, [_one_of("The family", family, OF_AVERAGES)])
    if family != "normal":
        _above_zero("The expected average", expected)
    elif not _is_number(expected):
        raise InputError(f"The expected average cannot be {wording.quoted(expected)}; it must be a number.")
    return update_average(column, family, float(expected), _above_zero("The prior's worth", worth))


def map_shares(values: Any, expected: Mapping[Any, float], worth: float) -> dict[str, Update]:
    """Each outcome's true share, from 0 to 1. Outcomes that `expected` does not name divide the rest of it evenly."""
    column = _column(values)
    suitable(column, OF_SHARES)
    if not isinstance(expected, Mapping):
        raise InputError("The expected shares need their outcomes; give them as in {'yes': 0.2}.")
    seen, named = outcome_shares(column), {}
    for outcome, share in expected.items():
        name = wording.exact(outcome) if _is_number(outcome) else str(outcome)
        if not (_is_number(share) and 0 <= share <= 1):
            raise InputError(f"An expected share cannot be {wording.quoted(share)}; it must be from 0 to 1.")
        named[_one_of("An outcome", name, seen)] = float(share)
    total = sum(named.values())
    if total > 1 + 1e-9 or (len(named) == len(seen) and total < 1 - 1e-9):
        raise InputError(f"The expected shares add up to {wording.number(total, 10)}; make them add up to 1.")
    return update_shares(column, named, _above_zero("The prior's worth", worth))


def _column(values: Any) -> Column:
    if not isinstance(values, Column):
        if not pd.api.types.is_list_like(values) or getattr(values, "ndim", 1) != 1 or isinstance(values, Mapping):
            raise InputError("The values must be a single column; give a list, an array, a Series or table[name].")
        series = (
            values if isinstance(values, pd.Series) else pd.Series(values if hasattr(values, "ndim") else [*values])
        )
        if series.empty:
            raise InputError("There are no values; give at least one.")
        values = Table.from_frame(series.to_frame("values" if series.name is None else series.name)).columns[0]
    if values.gap_count == len(values):
        raise InputError(f"{wording.quoted(values.name)} is empty; choose a column with values.")
    return values


def _numbers(values: Any) -> np.ndarray:
    column = _column(values)
    if not column.continuous:
        raise InputError(f"{wording.quoted(column.name)} holds labels; choose a column of numbers or dates.")
    return column.data[~column.gaps]


def _one_of(what: str, given: Any, names: Any) -> str:
    if not (isinstance(given, str) and given in names):
        raise InputError(f"{what} cannot be {wording.quoted(given)}; it must be {wording.listed(names, 12, 'or')}.")
    return given


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _above_zero(what: str, value: Any) -> float:
    if not (_is_number(value) and value > 0):
        raise InputError(f"{what} cannot be {wording.quoted(value)}; it must be a number above zero.")
    return float(value)
