"""The user's word on what a file's values stand for, where none of them is what the model knows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.errors import InputError
from engine.preprocessing.cases import case_table
from engine.preprocessing.conventions import UnmatchedValues
from engine.preprocessing.inputs import Input
from engine.tables.cells.units import unit_in_name
from engine.tables.column import GAP_CODE, Column, Style
from engine.tables.kinds import convert
from engine.tables.meanings.scales import band_of

MOST_LINES = 60
# More different numbers than this for each of the model's labels are measurements, not codes.
CODES_PER_LABEL = 1.5

_UP_TO = re.compile(r"(?i)<=|≤|up to|bis")
_OVER = re.compile(r"(?i)>(?!=)|over|above|more than|über|plus de|más de|oltre")


@dataclass(frozen=True, eq=False)
class Correspondence:
    """A line to answer for each of `prompts`: with one of `choices`, or else with a typed value.

    By `labels`, each of the file's labels is given a value. By `bands`, each of the model's labels is given the number
    at which it starts. By `rate`, the file's unit is given its worth in the model's.
    """

    wanted: Input
    column: Column
    way: Literal["labels", "bands", "rate"]
    about: str
    prompts: tuple[str, ...]
    suggested: tuple[str, ...]
    choices: tuple[str, ...] = ()

    def mapped(self, answers: Sequence[str]) -> Column:
        """An empty answer leaves gaps, or a band unused."""
        if not any(answer.strip() for answer in answers):
            raise InputError("Nothing is filled in yet; answer at least one line.")
        name, data = self.wanted.name, self.column.data
        if self.way == "rate":
            return Column(name, "number", data * self._numbers(answers)[0], style=Style(unit=self.wanted.style.unit))
        if self.way == "bands":
            return self._banded(self._numbers(answers))
        if self.wanted.continuous:
            values = [case_table([self.wanted], {name: answer}).columns[0].data[0] for answer in answers]
            style = Style(unit=self.wanted.style.unit)
            return Column(name, self.wanted.kind, np.array([*values, np.nan])[data], style=style)
        return self._labelled([answer or None for answer in answers], data)

    def _numbers(self, answers: Sequence[str]) -> np.ndarray:
        style = Style(decimal_mark=self.column.style.decimal_mark)
        lines = [Input(prompt, "number", (), style) for prompt in self.prompts]
        typed = case_table(lines, dict(zip(self.prompts, answers, strict=True)))
        return np.array([each.data[0] for each in typed.columns])

    def _banded(self, starts: np.ndarray) -> Column:
        used = np.argsort(starts)[: np.count_nonzero(~np.isnan(starts))]
        if len(np.unique(starts[used])) < len(used):
            raise InputError("Two labels start at the same number; give each its own, or leave one empty.")
        places = np.searchsorted(starts[used], self.column.data, side="right") - 1
        return self._labelled([self.prompts[each] for each in used], np.where(self.column.gaps, GAP_CODE, places))

    def _labelled(self, labels: Sequence[str | None], codes: np.ndarray) -> Column:
        texts = pa.array(labels, pa.string()).take(pa.array(codes, mask=codes == GAP_CODE))
        return Column.from_labels(self.wanted.name, "category", texts)


def can_map(refusal: UnmatchedValues) -> bool:
    wanted, column = refusal.wanted, refusal.column
    if column.kind == "number":
        return wanted.kind == "number" or 0 < len(wanted.levels) <= MOST_LINES
    return 0 < column.level_count <= MOST_LINES


def correspondence(refusal: UnmatchedValues) -> Correspondence:
    wanted, column = refusal.wanted, refusal.column
    if column.kind == "number" and wanted.continuous:
        about = f"Type what 1 {column.style.unit} is in {wanted.style.unit or unit_in_name(wanted.name)}."
        return Correspondence(wanted, column, "rate", about, (f"1 {column.style.unit}",), ("",))
    if column.kind == "number":
        values = np.unique(column.data[~column.gaps])
        starts = _starts(wanted.levels, values)
        if any(starts) or (values % 1).any() or len(values) > CODES_PER_LABEL * len(wanted.levels):
            span = f"{' to '.join(wording.told_apart([values[0], values[-1]]))} {column.style.unit}".strip()
            about = f"The file has numbers from {span}. Type the number at which each of the model's labels starts."
            return Correspondence(wanted, column, "bands", about, wanted.levels, starts)
        column = convert(column, "category")[0]
    verb = f"Type the {wanted.kind}" if wanted.continuous else "Choose the label"
    about = f"{verb} that each of the file's values stands for. One that is left empty counts as not known."
    middles = tuple(_middle(label) if wanted.kind == "number" else "" for label in column.levels)
    return Correspondence(wanted, column, "labels", about, column.levels, middles, wanted.levels)


def _starts(labels: Sequence[str], values: np.ndarray) -> tuple[str, ...]:
    """Those that the labels state. A band that is open below starts low enough for every value."""
    bands = [band_of(label) for label in labels]
    floor = min([0, values[0], *(band[1] - 1 for band in bands if band)])
    # With “<=20”, 20 is not in “20-50”.
    ends = {band[1] for band in bands if band} if any(map(_UP_TO.match, labels)) else set()

    def start(label: str, low: float) -> float:
        if low not in ends and not _OVER.match(label):
            return max(low, floor)
        steps = (round(low + 10.0**-digits, digits) for digits in range(1, 10))
        return next((each for each in steps if not ((values > low) & (values < each)).any()), low)

    return tuple(
        wording.exact(start(label, band[0])) if band else "" for label, band in zip(labels, bands, strict=True)
    )


def _middle(label: str) -> str:
    band = band_of(label)
    return wording.exact(sum(band) / 2) if band and np.isfinite(band).all() else ""
