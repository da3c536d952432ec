"""A column as the values that a test compares, and those values summed up as a journal prints them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import stats

from engine.analyses.choices import Levels, is_grouping, is_number
from engine.analyses.reporting import figures
from engine.core import wording
from engine.core.charts import Colour
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.tables.column import GAP_CODE, Column
from engine.tables.meanings.words import truth
from engine.tables.summary import summary_of

LARGEST = 1e100
YES_NO_CODES = ({0, 1}, {1, 2}, {-1, 1})
# Means are given up only where all three hold, as they bear moderate skew well.
SMALL_GROUP, HEAVY_SKEW, NOT_NORMAL = 30, 2, 0.001
MOST_FOR_SHAPIRO = 5_000


@dataclass(frozen=True, eq=False)
class ComparedValues:
    """`values` has a number for each row of the table, or a place among the `levels`. A binary's event is 1."""

    name: str
    kind: Literal["number", "ordered", "binary", "nominal"]
    values: np.ndarray
    levels: tuple[str, ...] = ()
    colours: tuple[Colour, ...] = ()

    @classmethod
    def of(cls, column: Column, no_event: str | None = None) -> "ComparedValues":
        if is_number(column) and not is_binary(column):
            if np.abs(column.data[~column.gaps]).max(initial=0) > LARGEST:
                raise InputError(
                    f"{wording.quoted(column.name)} holds numbers too large to compute with; rescale them."
                )
            return cls(column.name, "number", column.data)
        levels, values = Levels.of(column), np.full(len(column), np.nan)
        values[~column.gaps], count = levels.codes, len(levels.names)
        if count == 2 and (no_event or usual_no_event(column)) == levels.names[1]:
            return cls(column.name, "binary", 1 - values, levels.names[::-1], (1, 0))
        if count > 2 and levels.ordered:
            return cls(column.name, "ordered", values, levels.names, tuple(np.linspace(0, 1, count).tolist()))
        return cls(column.name, "binary" if count == 2 else "nominal", values, levels.names, tuple(range(count)))


def is_comparable(column: Column) -> bool:
    return is_number(column) or is_grouping(column)


def is_binary(column: Column) -> bool:
    """Two labels, or the numbers that usually stand for two."""
    summary = summary_of(column)
    if summary.distinct != 2:
        return False
    return not column.continuous or {summary.statistics["minimum"], summary.statistics["maximum"]} in YES_NO_CODES


def usual_no_event(column: Column) -> str:
    levels = Levels.of(column)
    said = [truth(name) for name in levels.names]
    return levels.names[said.index(False)] if set(said) == {True, False} else levels.usual_reference


def on_its_scale(column: Column) -> tuple[Column, list[Note]]:
    """An answer such as “don't know” has no rank, and so becomes a gap."""
    scale = () if column.style.unranked else column.style.scale
    off = [code for code, label in enumerate(column.levels) if label not in scale] if scale else []
    if not (lost := np.isin(column.data, off)).any():
        return column, []
    note = Note.of(
        "unranked_answers_as_gaps", [column.name], labels=[column.levels[code] for code in off], rows=lost.sum()
    )
    return replace(column, data=np.where(lost, GAP_CODE, column.data)), [note]


def is_heavily_skewed(samples: Sequence[np.ndarray]) -> bool:
    """Whether a sample is too small for its mean to be near normal, given how the values lie about their means."""
    if min(map(len, samples)) >= SMALL_GROUP:
        return False
    residuals = np.concatenate([each[:MOST_FOR_SHAPIRO] - each.mean() for each in sorted(samples, key=len)])
    residuals = residuals[:MOST_FOR_SHAPIRO]
    return bool(abs(stats.skew(residuals)) > HEAVY_SKEW and stats.shapiro(residuals).pvalue < NOT_NORMAL)


def varies(values: np.ndarray) -> bool:
    """By more than rounding does."""
    return bool(len(values) > 1 and np.ptp(values) > 1e-13 * np.abs(values).max())


def split(values: np.ndarray, codes: np.ndarray, count: int) -> list[np.ndarray]:
    """The values of each code, in their order."""
    return np.split(values[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes, minlength=count))[:-1])


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def count_cell(sample: np.ndarray, level: int) -> str:
    count = np.count_nonzero(sample == level)
    return f"{count:,} ({percent(count / len(sample))})" if len(sample) else "–"


def mean_cells(samples: Sequence[np.ndarray]) -> list[str]:
    parts = [(each.mean() if len(each) else np.nan, each.std(ddof=1) if len(each) > 1 else np.nan) for each in samples]
    return _cells("{} ({})", np.array(parts), np.fmax.reduce(np.array(parts)[:, 1]))


def median_cells(samples: Sequence[np.ndarray]) -> list[str]:
    parts = np.array([np.quantile(each, [0.5, 0.25, 0.75]) if len(each) else [np.nan] * 3 for each in samples])
    return _cells("{} ({} to {})", parts, np.fmax.reduce(parts[:, 2] - parts[:, 1]), not np.nansum(parts % 1))


def _cells(pattern: str, parts: np.ndarray, spread: float, whole: bool = False) -> list[str]:
    """With the same decimals along the line: three figures of the largest, and two of the spread."""
    largest = figures(float(np.nan_to_num(np.abs(parts)).max()))[0]
    decimals = len(largest.partition(".")[2])
    decimals = 0 if whole else max(decimals, 1 - int(np.floor(np.log10(spread))) if spread > 0 else 0)
    plain = "e" not in largest and decimals <= 8
    texts = [[f"{x:,.{decimals}f}" if plain and x == x else wording.number(x, 3) for x in line] for line in parts]
    return ["–" if line[0] == "–" else pattern.format(*line) for line in texts]
