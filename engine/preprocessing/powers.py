"""Powers and products of the number inputs."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.core.errors import InputError

MOST_TERMS = 2_000
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
UNUSED = -1


def power_terms(numbers: np.ndarray, degree: int, products: bool) -> np.ndarray:
    """One row for each term above the first degree: the columns to multiply, padded with `UNUSED`.

    A column with d distinct values is fully described by its powers below d, so it gets no more.
    """
    width = numbers.shape[1]
    if degree == 1 or width == 0:
        return np.empty((0, degree), np.int32)
    total = math.comb(width + degree, degree) - 1 if products else width * degree
    if total > MOST_TERMS:
        remedy = "turn products off, lower the degree" if products else "lower the degree"
        raise InputError(
            f"Powers up to {degree} would make {total:,} columns, and the limit is {MOST_TERMS:,}; "
            f"{remedy} or choose fewer inputs."
        )
    highest = [len(np.unique(numbers[:, column])) - 1 for column in range(width)]
    terms = []
    for power in range(2, degree + 1):
        pure = ((column,) * power for column in range(width))
        for factors in itertools.combinations_with_replacement(range(width), power) if products else pure:
            if all(times <= highest[column] for column, times in Counter(factors).items()):
                terms.append(factors + (UNUSED,) * (degree - power))
    return np.array(terms, np.int32).reshape(-1, degree)


def factors_of(term: np.ndarray) -> tuple[int, ...]:
    return tuple(int(column) for column in term if column != UNUSED)


def fill_powers(numbers: np.ndarray, terms: np.ndarray, out: np.ndarray) -> None:
    for place, term in enumerate(terms):
        first, *others = factors_of(term)
        out[:, place] = numbers[:, first]
        for column in others:
            out[:, place] *= numbers[:, column]


def term_name(term: np.ndarray, names: Sequence[str]) -> str:
    powers = Counter(factors_of(term)).items()
    return " × ".join(names[column] + (str(n).translate(SUPERSCRIPTS) if n > 1 else "") for column, n in powers)


def multiplied_out(factors: tuple[int, ...], centres: np.ndarray, scales: np.ndarray) -> dict[tuple[int, ...], float]:
    """A product of (x - centre) / scale factors as a sum of products of the x themselves; () is the constant."""
    total: dict[tuple[int, ...], float] = {(): 1.0}
    for column in factors:
        grown: dict[tuple[int, ...], float] = {}
        for product, amount in total.items():
            grown[product] = grown.get(product, 0.0) - amount * centres[column] / scales[column]
            grown[(*product, column)] = grown.get((*product, column), 0.0) + amount / scales[column]
        total = grown
    return total
