"""The parts of a report, which HTML and PDF each lay out in their own way. All text is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine.core import wording
from engine.core.charts import Chart, Sheet
from engine.storage.project import Zoom

MOST_ROWS = 200


@dataclass(frozen=True)
class Text:
    words: str
    look: Literal["title", "heading", "subheading", "body", "strong", "faint", "warning"] = "body"


@dataclass(frozen=True)
class Items:
    lines: tuple[str, ...]
    numbered: bool = False


@dataclass(frozen=True)
class ReportTable:
    """`figures` marks the columns that line up on the right. `marked` is the row that the report is about."""

    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    figures: tuple[bool, ...]
    caption: str = ""
    marked: int | None = None


@dataclass(frozen=True, eq=False)
class Plot:
    chart: Chart
    caption: str
    zoom: Zoom | None = None


Block = Text | Items | ReportTable | Plot


@dataclass(frozen=True, eq=False)
class Report:
    title: str
    blocks: tuple[Block, ...]

    @property
    def plots(self) -> list[Plot]:
        return [block for block in self.blocks if isinstance(block, Plot)]


def grid_of(sheet: Sheet, caption: str = "", marked: int | None = None) -> ReportTable:
    rows = sheet.rows[:MOST_ROWS]
    if len(rows) < len(sheet.rows):
        caption = f"{caption} Only the first {len(rows):,} of {len(sheet.rows):,} rows are shown.".strip()
    figures = tuple(any(not isinstance(row[place], str) for row in rows) for place in range(len(sheet.headings)))
    years = wording.year_columns(sheet.headings, sheet.rows)
    texts = tuple(tuple(map(wording.cell, row, years)) for row in rows)
    return ReportTable(sheet.headings, texts, figures, caption, marked)


def column_bands(widths: Sequence[float], room: float) -> list[list[int]]:
    """The places of a table's columns. One too wide for the page is cut into several, each led by its first column."""
    bands = [[0]] if widths else []
    for place in range(1, len(widths)):
        if sum(widths[each] for each in bands[-1]) + widths[place] > room:
            bands.append([0])
        bands[-1].append(place)
    return bands
