"""What a pivot table says of the rows in each cell."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core import wording
from engine.core.errors import InputError
from engine.edits.grouping import COUNTS, OF_DATES
from engine.preprocessing.screening import name_words
from engine.tables.cells.units import is_currency
from engine.tables.column import Column, Kind


@dataclass(frozen=True)
class Aggregate:
    """One that has several `parts` shows them in one cell, as its `pattern` sets them out."""

    label: str
    parts: tuple[str, ...] = ()
    pattern: str = "{}"


AGGREGATES = {
    "size": Aggregate("n"),
    "size_percent": Aggregate("n (%)", ("size", "percent"), "{} ({}%)"),
    "percent": Aggregate("%"),
    "sum": Aggregate("total"),
    "sum_percent": Aggregate("% of total"),
    "mean": Aggregate("mean"),
    "mean_std": Aggregate("mean (SD)", ("mean", "std"), "{} ({})"),
    "std": Aggregate("standard deviation"),
    "median": Aggregate("median"),
    "median_quartiles": Aggregate("median (quartiles)", ("median", "q1", "q3"), "{} ({} to {})"),
    "q1": Aggregate("lower quartile"),
    "q3": Aggregate("upper quartile"),
    "min": Aggregate("minimum"),
    "max": Aggregate("maximum"),
    "count": Aggregate("filled cells"),
    "nunique": Aggregate("different values"),
}
# These count rows, and so need no column.
OF_ROWS = ("size", "size_percent", "percent")
# Each percentage, with what it is a share of.
SHARES = {"percent": "size", "sum_percent": "sum"}
_ALSO_OF_DATES = ("q1", "q3", "median_quartiles")
_ADD_UP = """amount sales sale revenue turnover income cost costs spend spent spending profit paid payment payments
total sum count counts quantity qty units sold orders visits cases admissions deaths births umsatz ventas ventes"""


@dataclass(frozen=True)
class CellMeasure:
    """One of `AGGREGATES`, of a `column` unless it counts rows."""

    aggregate: str
    column: str = ""

    def __str__(self) -> str:
        return f"{self.column} {self.label}".strip()

    @property
    def label(self) -> str:
        return AGGREGATES[self.aggregate].label

    @property
    def parts(self) -> tuple["CellMeasure", ...]:
        return tuple(CellMeasure(each, self.column) for each in AGGREGATES[self.aggregate].parts or (self.aggregate,))

    def kind_of(self, source: Kind) -> Kind:
        return "date" if source == "date" and self.aggregate not in COUNTS else "number"


def suiting(column: Column) -> tuple[str, ...]:
    if column.kind == "number":
        return tuple(key for key in AGGREGATES if key not in OF_ROWS)
    return (*OF_DATES, *_ALSO_OF_DATES, *COUNTS) if column.kind == "date" else COUNTS


def usual_aggregate(column: Column) -> str:
    """Money and things counted are added up. A total of ages or weights would mean nothing."""
    if column.kind != "number":
        return "max" if column.kind == "date" else "nunique"
    words = set(name_words(column.name))
    adds_up = is_currency(column.style.unit) or not words.isdisjoint(_ADD_UP.split())
    return "sum" if adds_up and words.isdisjoint({"price", "per", "rate", "mean", "average", "score"}) else "mean"


def measures_of(columns: Sequence[Column], aggregates: Sequence[str]) -> tuple[CellMeasure, ...]:
    """Counts of rows, then each aggregate of each column that it suits. A column with none gets its usual one."""
    for key in aggregates:
        if key not in AGGREGATES:
            known = wording.listed(AGGREGATES, len(AGGREGATES), "or")
            raise InputError(f"There is no summary named {wording.quoted(key)}; choose {known}.")
    asked = [key for key in dict.fromkeys(aggregates) if key not in OF_ROWS]
    found = [CellMeasure(key) for key in dict.fromkeys(aggregates) if key in OF_ROWS]
    for key in asked:
        if not any(key in suiting(column) for column in columns):
            unfit = f", which {wording.quoted(columns[0].name)} does not hold" if columns else ""
            needs = "a column" if key in COUNTS else "a column of numbers"
            raise InputError(f"The {AGGREGATES[key].label} needs {needs}{unfit}; choose one for the values.")
    for column in columns:
        own = [key for key in asked if key in suiting(column)] or [usual_aggregate(column)]
        if column.gap_count and "size" in aggregates and "count" not in own:  # or n would pass for that of the mean
            own.insert(0, "count")
        found += [CellMeasure(key, column.name) for key in own]
    return tuple(found) or (CellMeasure("size_percent"),)
