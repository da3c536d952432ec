"""The parts of a report, which HTML, PDF and Word each lay out in their own way. All text is plain text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from engine.core import wording
from engine.core.charts import Chart, Sheet
from engine.storage.project import Zoom
from engine.version import __version__

MOST_ROWS = 200
# These start lines of a pin's caption. The report lists warnings again, and moves the others to sections of their own.
WARNING, FINDING, METHODS = "Warning: ", "Finding: ", "Methods: "
# Indents a row, as a level under its column's name. A sheet may use any space.
LEVEL = "\N{EM SPACE}"
# Such as 12 (40%), <0.001 and 1.5 (0.2 to 2.8).
FIGURES = re.compile(r"(?=.*\d)([\W\d]|\bto\b|(?<=\d)e)+")


@dataclass(frozen=True)
class Text:
    words: str
    look: Literal["title", "heading", "subheading", "table_title", "body", "strong", "faint", "warning"] = "body"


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


def written_today() -> Text:
    return Text(f"Written by Fitscope {__version__} on {date.today().isoformat()}", "faint")


def _holds_figures(cells: Sequence[object], leads: bool) -> bool:
    """An analysis gives its figures as text, among a few words such as 'Reference'. A first column names the rows."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if len(texts) < len(cells):
        return True
    return not leads and 2 * sum(bool(FIGURES.fullmatch(text)) for text in texts) >= max(sum(map(bool, texts)), 1)


def _texts(row: Sequence[str | float], years: Sequence[bool]) -> tuple[str, ...]:
    first, *others = map(wording.cell, row, years)
    return (LEVEL + first if str(row[0])[:1].isspace() else first, *others)


def grid_of(sheet: Sheet, caption: str = "", marked: int | None = None, most: int = MOST_ROWS) -> ReportTable:
    rows = sheet.rows[:most]
    if len(rows) < len(sheet.rows):
        caption = f"{caption} Only the first {len(rows):,} of {len(sheet.rows):,} rows are shown.".strip()
    figures = tuple(_holds_figures([row[place] for row in rows], place == 0) for place in range(len(sheet.headings)))
    years = wording.year_columns(sheet.headings, sheet.rows)
    texts = tuple(_texts(row, years) for row in rows)
    return ReportTable(sheet.headings, texts, figures, caption, marked)


def column_bands(widths: Sequence[float], room: float) -> list[list[int]]:
    """The places of a table's columns. One too wide for the page is cut into several, each led by its first column."""
    bands = [[0]] if widths else []
    for place in range(1, len(widths)):
        if sum(widths[each] for each in bands[-1]) + widths[place] > room:
            bands.append([0])
        bands[-1].append(place)
    return bands
