"""A pivot table as it is read: on screen, in a report, and on the clipboard."""

import csv
import html
import io
import math
import re
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from engine.core import wording
from engine.core.charts import Sheet
from engine.core.errors import InputError
from engine.core.notes import sentence
from engine.core.work import Work
from engine.edits.pivots.measures import AGGREGATES, SHARES, CellMeasure
from engine.edits.pivots.table import PERCENT_BASES, PivotSpec, PivotTable, pivot_table
from engine.export.csv_file import as_spreadsheet_text
from engine.tables.column import DAY
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_COPIED, MOST_PINNED = 200_000, 20_000
EMPTY = "–"
MOST_DECIMALS = 8
# How Excel and LibreOffice are told that a cell is text, or 2024-01 would become a date and 007 a 7.
_AS_TEXT = 'sdnum="1033;0;@" style="text-align:{side};mso-number-format:\'\\@\'{bold}"'
_AS_NUMBER = 'x:num="{exact}" sdval="{exact}" sdnum="1033;" style="text-align:right{bold}"'


@dataclass(frozen=True, eq=False)
class PivotText:
    """A grid whose first columns hold the row fields. Then each of the pivot's columns has one for each measure."""

    pivot: PivotTable
    decimals: dict[CellMeasure, int | None]

    @classmethod
    def of(cls, table: Table, spec: PivotSpec, work: Work) -> "PivotText":
        pivot = pivot_table(table, spec, work)
        decimals = {part: 1 if part.aggregate in SHARES else _decimals(each) for part, each in pivot.numbers.items()}
        for first, *rest in (measure.parts for measure in pivot.measures):
            decimals |= {part: decimals[first] for part in rest if part.aggregate == "std" and decimals[first]}
        return cls(pivot, decimals)

    @property
    def height(self) -> int:
        return len(self.pivot.rows)

    @property
    def stub(self) -> int:
        """How many columns hold labels."""
        return len(self.pivot.rows.fields)

    @property
    def width(self) -> int:
        return self.stub + len(self.pivot.columns) * len(self.pivot.measures)

    @property
    def title(self) -> str:
        spec, measures = self.pivot.spec, groupby(self.pivot.measures, lambda each: each.column)
        what = ((wording.listed(each.label for each in own), name) for name, own in measures)
        title = "; ".join(f"{labels} of {name}" if name else f"rows, as {labels}" for labels, name in what)
        by = f" by {wording.listed(map(str, fields))}" if (fields := (*spec.rows, *spec.columns)) else ""
        return f"{title[0].upper()}{title[1:]}{by}"

    @property
    def has_percentages(self) -> bool:
        return any(part.aggregate in SHARES for part in self.pivot.numbers)

    @property
    def caption(self) -> str:
        pivot, lines = self.pivot, [sentence("pivot_rows", rows=len(self.pivot.source))]
        # The first and the last period may be only parts of one.
        for name in dict.fromkeys(each.column for each in (*pivot.spec.rows, *pivot.spec.columns) if each.by):
            if (summary := summary_of(pivot.source[name])).kind == "date" and summary.distinct:
                first, last = (wording.date(summary.statistics[end] // DAY * DAY) for end in ("minimum", "maximum"))
                lines.append(sentence("pivot_dates", name=name, first=first, last=last))
        if self.has_percentages:
            lines.append(sentence("pivot_percentages", base=PERCENT_BASES[pivot.spec.percent_base]))
        adds_up = all(part.aggregate in ("size", "sum", "count", *SHARES) for part in pivot.numbers)
        if not adds_up and (pivot.rows.totals.any() or pivot.columns.totals.any()):
            lines.append(sentence("pivot_totals"))
        return " ".join([*lines, *map(str, pivot.notes)])

    def line_at(self, place: int) -> int | None:
        """Which of the pivot's columns this one of the grid is in."""
        return None if place < self.stub else (place - self.stub) // len(self.pivot.measures)

    def _measure_at(self, place: int) -> CellMeasure:
        return self.pivot.measures[(place - self.stub) % len(self.pivot.measures)]

    def heading(self, place: int) -> list[str]:
        """From the top down: a label for each column field, then the measure unless it goes without saying."""
        pivot, line = self.pivot, self.line_at(place)
        named = len(pivot.measures) > 1 or not pivot.columns.fields
        if line is None:
            return [""] * (len(pivot.columns.fields) + named - 1) + [pivot.rows.fields[place].name]
        measure = self._measure_at(place)
        several = len(pivot.spec.values) > 1 or not pivot.columns.fields
        return [*pivot.columns.labels(line), *([str(measure) if several else measure.label] if named else ())]

    def is_total(self, row: int, place: int) -> bool:
        line = self.line_at(place)
        return bool(self.pivot.rows.totals[row] or (line is not None and self.pivot.columns.totals[line]))

    def repeats(self, row: int, place: int) -> bool:
        """Whether a label only carries on the group of the row above."""
        keys = self.pivot.rows.keys
        return row > 0 and place < self.stub and bool((keys[row, : place + 1] == keys[row - 1, : place + 1]).all())

    def shown(self, row: int, place: int) -> str:
        if (line := self.line_at(place)) is None:
            return self.pivot.rows.label(row, place)
        measure = self._measure_at(place)
        first, *rest = (self._rounded(part, self.pivot.numbers[part].item(row, line)) for part in measure.parts)
        return first if first == EMPTY else AGGREGATES[measure.aggregate].pattern.format(first, *rest)

    def exact(self, row: int, place: int) -> str | None:
        """A cell that is one number, to a spreadsheet's 15 digits. It is empty for an empty cell, and None for text."""
        if (line := self.line_at(place)) is None:
            return None
        part, *rest = self._measure_at(place).parts
        if math.isnan(value := self.pivot.numbers[part].item(row, line)):
            return ""
        return None if rest or self.pivot.kind_of(part) == "date" else f"{value + 0.0:.15g}"

    def _rounded(self, part: CellMeasure, value: float) -> str:
        if math.isnan(value):
            return EMPTY
        if self.pivot.kind_of(part) == "date":
            exact = part.aggregate in ("min", "max")
            return wording.date(round(value) if exact else value // DAY * DAY)
        if (decimals := self.decimals[part]) is None:
            return wording.number(value)
        return f"{value:z,.{decimals}f}"

    def sheet(self) -> Sheet:
        """As it is shown, with each heading on one line."""
        self._check_size(MOST_PINNED, "pinned")
        places = range(self.width)
        headings = tuple(", ".join(filter(None, self.heading(place))) for place in places)

        def cell(row: int, place: int) -> str | int:
            whole = place >= self.stub and self.decimals.get(self._measure_at(place)) == 0
            return int(float(exact)) if whole and (exact := self.exact(row, place)) else self.shown(row, place)

        rows = tuple(tuple(cell(row, place) for place in places) for row in range(self.height))
        return Sheet(self.title, headings, rows, self.caption)

    def for_clipboard(
        self, work: Work, rows: range | None = None, places: range | None = None, decimal_mark: str = "."
    ) -> tuple[str, str]:
        """Tab-separated text and HTML, with the headings and the labels, of all the cells or of some."""
        rows = range(self.height) if rows is None else rows
        shown = sorted({*range(self.stub), *(places or range(self.width))})
        self._check_size(MOST_COPIED, "copied", len(rows) * len(shown))
        text, markup = io.StringIO(), []
        writer = csv.writer(text, "excel-tab", lineterminator="\n")
        for headings in zip(*map(self.heading, shown), strict=True):
            writer.writerow(safe := as_spreadsheet_text(map(_one_line, headings)))
            sides = ("left" if place < self.stub else "right" for place in shown)
            markup.append([_text_cell("th", each, side, True) for each, side in zip(safe, sides, strict=True)])
        labels = iter(as_spreadsheet_text(_one_line(each) for row in rows for each in self.pivot.rows.labels(row)))
        for row in rows:
            work.report((row - rows.start) / len(rows))
            cells = [self._copied(row, at, next(labels) if at < self.stub else None, decimal_mark) for at in shown]
            writer.writerow(plain for plain, _ in cells)
            markup.append([marked for _, marked in cells])
        lines = "\n".join(f"<tr>{''.join(cells)}</tr>" for cells in markup)
        return text.getvalue(), (
            '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head><meta charset="utf-8"></head><body>'
            f'<table border="1" cellspacing="0" cellpadding="4" style="border-collapse:collapse">\n{lines}\n</table>'
            "</body></html>"
        )

    def _copied(self, row: int, place: int, label: str | None, decimal_mark: str) -> tuple[str, str]:
        bold, exact = self.is_total(row, place), self.exact(row, place)
        if label is not None:
            return label, _text_cell("td", label, "left", bold)
        if exact == "":
            return "", "<td></td>"
        shown = self.shown(row, place)
        if exact is None:
            # A spreadsheet would take "-2 (1.5)" for a formula, but not with a true minus sign.
            shown = re.sub(r"(?<!\w)-", "−", shown)
            return shown, _text_cell("td", shown, "right", bold)
        cell = f"<td {_AS_NUMBER.format(exact=exact, bold=_weight(bold))}>{shown}</td>"
        return exact.replace(".", decimal_mark), cell

    def _check_size(self, most: int, done: str, cells: int | None = None) -> None:
        if (cells or self.height * self.width) > most:
            raise InputError(f"At most {most:,} cells can be {done}; make the table smaller, or export it.")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _weight(bold: bool) -> str:
    return ";font-weight:bold" if bold else ""


def _text_cell(tag: str, text: str, side: str, bold: bool) -> str:
    # In plain ASCII, as programs disagree on the encoding of pasted HTML.
    escaped = html.escape(text).encode("ascii", "xmlcharrefreplace").decode()
    return f"<{tag} {_AS_TEXT.format(side=side, bold=_weight(bold))}>{escaped}</{tag}>"


def _decimals(values: np.ndarray) -> int | None:
    """The same for a whole measure, so that it lines up. None where the values are too large or small for that."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes):
        return 0
    if sizes.max() >= 1e15:
        return None
    for exact in range(3):  # counts and money are shown whole
        if np.allclose(sizes, sizes.round(exact), rtol=1e-12, atol=0):
            return exact
    decimals = max(2 - math.floor(math.log10(np.median(sizes))), 1)
    return decimals if decimals <= MOST_DECIMALS else None
