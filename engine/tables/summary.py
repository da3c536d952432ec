"""What a column holds, in a few numbers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core import wording
from engine.core.work import Work
from engine.tables.cells.names import question_and_part
from engine.tables.column import Column
from engine.tables.table import Table

SPARK_BARS = 14
COMMONEST_SHOWN = 8
QUANTILES = {"minimum": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "maximum": 1}


@dataclass(frozen=True, eq=False)
class Summary:
    """`statistics` are those of a number or date column, `commonest` the labels of any other with their counts.

    `spark` holds the bar heights, from 0 to 1, of a mini-histogram. `clock` is the column's.
    """

    name: str
    kind: str
    rows: int
    gaps: int
    distinct: int
    whole: bool
    statistics: dict[str, float]
    commonest: tuple[tuple[str, int], ...]
    spark: tuple[float, ...]
    description: str = ""
    total: float | None = None
    clock: str = ""

    @property
    def gloss(self) -> str:
        """What the description adds to the name, for where there is room for only a few words."""
        question, part = question_and_part(self.description)
        return question if part == self.name else part

    def facts(self) -> list[tuple[str, str]]:
        """Named figures, ready to read."""
        gaps = f"{self.gaps:,} ({wording.percent(self.gaps / self.rows)})" if self.gaps else "none"
        facts = [("Filled", f"{self.rows - self.gaps:,}"), ("Gaps", gaps), ("Different values", f"{self.distinct:,}")]
        if self.total is not None and not (self.clock or self._are_years):
            pence = not self.whole and 10 <= abs(self.total) < 1e12
            facts.append(("Total", f"{self.total:,.2f}" if pence else wording.number(self.total)))
        return facts + [
            (name.replace("_", " ").capitalize(), self._shown(value)) for name, value in self.statistics.items()
        ]

    @property
    def _are_years(self) -> bool:
        return wording.are_years(self.statistics["minimum"], self.statistics["maximum"], self.name)

    def _shown(self, value: float) -> str:
        if self.kind == "date":
            return wording.date(round(value))
        if self.clock:
            return wording.clock(round(value * 3_600) / 3_600, self.clock == "seconds")
        return wording.number(value, 6 if abs(value) >= 1_000 else 4, self._are_years)

    def as_json(self) -> dict[str, Any]:
        statistics = {k: wording.date(round(v)) if self.kind == "date" else v for k, v in self.statistics.items()}
        details: dict[str, Any] = statistics or {"commonest": dict(self.commonest)}
        details |= {"description": self.description} if self.description else {}
        return {"name": self.name, "kind": self.kind, "gaps": self.gaps, "distinct": self.distinct, **details}


def summarise(column: Column) -> Summary:
    head = (column.name, column.kind, len(column), column.gap_count)
    if not column.continuous:
        counts = column.label_counts()
        order = np.argsort(-counts, kind="stable")[:SPARK_BARS]
        labels = [] if column.labels is None else column.labels.take(order[:COMMONEST_SHOWN]).to_pylist()
        commonest = tuple(zip(labels, counts[order].tolist(), strict=False))
        return Summary(
            *head, len(counts), False, {}, commonest, _heights(counts if len(counts) == len(order) else counts[order])
        )
    values = np.sort(column.data)[: len(column) - column.gap_count]
    if len(values) == 0:
        return Summary(*head, 0, False, {}, (), ())
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    size = 2.0 ** np.floor(np.log2(max(-values[0], values[-1]) or 1.0))  # keeps squares from overflowing
    scaled = values / size
    statistics = {"mean": float(scaled.mean() * size)}
    if column.kind == "number" and len(values) > 1:
        statistics["standard_deviation"] = float(scaled.std(ddof=1)) * float(size)
    for name, share in QUANTILES.items():  # np.quantile would partition the sorted values again
        below, fraction = divmod(share * (len(values) - 1), 1)
        low, high = scaled[int(below)], scaled[min(int(below) + 1, len(values) - 1)]
        statistics[name] = float((low + (high - low) * fraction) * size)
    whole = bool((values == np.round(values)).all())
    if len(starts) > SPARK_BARS:
        edges = np.linspace(scaled[0], scaled[-1], SPARK_BARS, endpoint=False)
        bars = np.diff(np.searchsorted(scaled, edges), append=len(values))
        if whole and size < 1_000:  # a bar that spans one whole number more than the next would be a false spike
            bars = bars / np.diff(np.ceil(edges * size), append=values[-1] + 1)
    else:
        bars = np.diff(starts, append=len(values))
    total = float(scaled.sum()) * float(size) if column.kind == "number" else None
    return Summary(*head, len(starts), whole, statistics, (), _heights(bars), total=total, clock=column.clock)


def _heights(counts: np.ndarray) -> tuple[float, ...]:
    return tuple((counts / counts.max(initial=1)).tolist())


def summarise_table(table: Table, work: Work | None = None) -> list[Summary]:
    return (work or Work()).map(summary_of, table.columns)


def summary_of(column: Column) -> Summary:
    """Computed once for each column, which is immutable."""
    if "summary" not in column.memo:
        column.memo["summary"] = replace(summarise(column), description=column.description)
    return column.memo["summary"]
