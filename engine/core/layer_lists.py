"""The value of a setting that lists a network's layers, and what a form shows beside it.

The value is a flat tuple, so that it can be typed and saved: a dense layer is its width, and the others are
text, as in ("conv 16x3", "pool 2", 64).
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from engine.core import wording
from engine.core.charts import Gallery

MOST_LAYERS = 20


@dataclass(frozen=True)
class Dimension:
    """One of the whole numbers, from 1 to `high`, that describe a layer."""

    label: str
    help: str
    usual: int
    high: int


@dataclass(frozen=True)
class LayerKind:
    """Layers that are `flat` have no height or width left, so no other kind can follow them."""

    word: str
    label: str
    help: str
    dimensions: tuple[Dimension, ...]
    flat: bool = False

    def entry(self, numbers: Iterable[object]) -> str:
        return f"{self.word} {'x'.join(map(str, numbers))}"


CONVOLUTION = LayerKind(
    "conv",
    "Convolution",
    "Slides small filters along the image or signal, each looking for one pattern.",
    (
        Dimension("filters", "How many patterns it looks for.", 16, 512),
        Dimension("wide", "The size of each filter: 3 covers 3 × 3 pixels, or 3 steps of a signal.", 3, 99),
    ),
)
POOLING = LayerKind(
    "pool",
    "Pooling",
    "Shrinks the image or signal by keeping the largest value of each patch.",
    (Dimension("wide", "The size of each patch: 2 halves the height and the width.", 2, 99),),
)
DENSE = LayerKind(
    "dense",
    "Dense",
    "Each of its units weighs up everything that the layer before gives.",
    (Dimension("units", "More units can learn more, but need more rows and time.", 32, 4_096),),
    flat=True,
)

Layer = tuple[LayerKind, tuple[int, ...]]


@dataclass(frozen=True)
class Outline:
    """A network before training, in words: what goes in, what each layer makes of it, and what comes out.

    `problem` says why there is no such network; the rest is then as much as is still known.
    """

    inputs: str = ""
    preview: Gallery | None = None
    layers: tuple[str, ...] = ()
    output: str = ""
    total: str = ""
    problem: str = ""


def split_entries(value: Any) -> list[str]:
    """Each layer's text, from a list or from text such as '64, 32' or '[64, 32]'."""
    if isinstance(value, str):
        text = re.sub(r"""[][()"']""", "", value).strip().casefold()
        parts = text.split() if re.fullmatch(r"[\d\s]+", text) else re.split("[,;]", text)
        return [part.strip() for part in parts if part.strip() and text != "none"]
    if isinstance(value, np.ndarray):
        value = value.tolist()
    entries = value if isinstance(value, Sequence) else [value]
    return [str(each).removesuffix(".0") if isinstance(each, Real) else str(each).casefold() for each in entries]


def split_entry(entry: str, kinds: Sequence[LayerKind]) -> tuple[LayerKind | None, list[str]]:
    """Its kind, and its numbers as they were typed."""
    word, rest = re.findall(r"(?s)^([a-z]*)[\s:]*(.*)", entry.strip())[0]
    kind = next((kind for kind in kinds if (word or DENSE.word) in (kind.word, kind.label.casefold())), None)
    return kind, [number.strip() for number in re.split("[x×]", rest)]


def read_layers(value: Any, kinds: Sequence[LayerKind] = (CONVOLUTION, POOLING, DENSE)) -> list[Layer]:
    """Raises `ValueError` with the end of a refusal: its cause and remedy."""
    entries = split_entries(value)
    if len(entries) > MOST_LAYERS:
        raise ValueError(f"cannot number {len(entries):,}; use at most {MOST_LAYERS}.")
    layers: list[Layer] = []
    for place, entry in enumerate(entries, 1):
        kind, numbers = split_entry(entry, kinds)
        if kind is None or len(numbers) != len(kind.dimensions):
            raise ValueError(f"cannot include {wording.quoted(entry)}; give {describe_kinds(kinds)}.")
        for number, dimension in zip(numbers, kind.dimensions, strict=True):
            if not (number.isdecimal() and len(number) < 9 and 1 <= int(number) <= dimension.high):
                given = wording.quoted(number) if number else "a blank"
                raise ValueError(
                    f"cannot have {given} for “{dimension.label}” in layer {place}; "
                    f"it must be a whole number from 1 to {dimension.high:,}."
                )
        if layers and layers[-1][0].flat and not kind.flat:
            raise ValueError(f"cannot have {kind.label.lower()} after a dense layer; put the dense layers last.")
        layers.append((kind, tuple(map(int, numbers))))
    return layers


def as_value(layers: Iterable[Layer]) -> tuple[int | str, ...]:
    return tuple(numbers[0] if kind is DENSE else kind.entry(numbers) for kind, numbers in layers)


def describe_kinds(kinds: Sequence[LayerKind]) -> str:
    if CONVOLUTION not in kinds:
        return "a list of widths, such as 64, 32"
    return "a list such as conv 16x3, pool 2, 64 (16 filters of size 3, pooling of size 2, then 64 dense units)"
