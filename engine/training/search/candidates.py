"""The combinations of settings that tuning tries."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from engine.core import wording
from engine.core.errors import InputError
from engine.core.settings import Setting, Values

MOST_COMBINATIONS = 2_000
VARIED_AT_FIRST = 2
DRAWS_PER_ATTEMPT = 20

Ranges = dict[str, tuple[Any, ...]]


def suggested(setting: Setting) -> tuple[Any, ...]:
    """Its declared tries or, failing those, its choices or a few numbers about its default."""
    if setting.tries:
        return setting.tries
    if setting.kind in ("choice", "flag"):
        return tuple(value for value, _ in setting.choices) or (False, True)
    if setting.kind == "layers":
        return (setting.default,)
    middle = setting.default or min(max(10 * setting.low, 0.1), setting.high / 2)
    values = (min(max(_rounded(setting, middle * factor), setting.low), setting.high) for factor in (0.25, 0.5, 1, 2))
    return tuple(dict.fromkeys(values))


def usual_ranges(declared: Sequence[Setting], values: Values) -> Ranges:
    usable = [each for each in declared if each.applies(values)]
    first = [each for each in usable if each.tries] or usable[:1]
    return {each.name: suggested(each) for each in first[:VARIED_AT_FIRST]}


def as_text(setting: Setting, values: Sequence[Any]) -> str:
    """What `checked_ranges` reads back."""
    return "; ".join(setting.show(setting.check(value)) for value in values)


def checked_ranges(declared: Sequence[Setting], vary: Mapping[str, Any], owner: str) -> Ranges:
    """Each range is a list of values, or text that lists them, or None for the suggested ones."""
    by_name, ranges = {each.name: each for each in declared}, {}
    for name, given in vary.items():
        if name not in by_name:
            raise InputError(f"{owner} has no setting named {wording.quoted(name)}; vary {wording.listed(by_name)}.")
        setting = by_name[name]
        listed = suggested(setting) if given is None else _split(setting, given) if isinstance(given, str) else given
        if not np.iterable(listed) or not (values := tuple(dict.fromkeys(map(setting.check, listed)))):
            raise InputError(f"{setting.label} has no values to try; list some, with semicolons between them.")
        ranges[name] = values
    if not ranges:
        raise InputError(f"{owner} has no setting to vary; tick at least one, or choose another method.")
    return ranges


def _split(setting: Setting, text: str) -> list[str]:
    """A comma parts values only before a space, as '0,5' is a number, and never in a list of layers."""
    by_comma = ";" not in text and setting.kind != "layers"
    return [part for part in re.split(r",\s+" if by_comma else ";", text) if part.strip()]


def combinations(
    declared: Sequence[Setting], base: Values, ranges: Ranges, draws: int | None, seed: int
) -> list[dict[str, Any]]:
    """The whole grid, or this many `draws` from between each range's ends. Those that act alike count once."""
    by_name, random = {each.name: each for each in declared}, np.random.default_rng(seed)
    size = math.prod(map(len, ranges.values()))
    if draws is None and size > MOST_COMBINATIONS:
        raise InputError(
            f"That grid has {size:,} combinations, and the limit is {MOST_COMBINATIONS:,}; list fewer values, or "
            "search at random."
        )
    drawn = (
        [_draw(by_name[name], values, random) for name, values in ranges.items()]
        for _ in range(DRAWS_PER_ATTEMPT * (draws or 0))
    )
    found: dict[tuple[Any, ...], dict[str, Any]] = {}
    for picks in itertools.product(*ranges.values()) if draws is None else drawn:
        values = {**base, **dict(zip(ranges, picks, strict=True))}
        found.setdefault(tuple(values[each.name] for each in declared if each.applies(values)), values)
        if len(found) == draws:
            break
    return list(found.values())


def _draw(setting: Setting, values: tuple[Any, ...], random: np.random.Generator) -> Any:
    value = values[random.integers(len(values))]
    if setting.kind not in ("whole", "number") or value is None:
        return value
    low, high = (extreme(each for each in values if each is not None) for extreme in (min, max))
    by_factors = setting.log and low > 0
    number = np.exp(random.uniform(np.log(low), np.log(high))) if by_factors else random.uniform(low, high)
    return min(max(_rounded(setting, number), low), high)


def _rounded(setting: Setting, number: float) -> float:
    return round(number) if setting.kind == "whole" else float(f"{number:.2g}")
