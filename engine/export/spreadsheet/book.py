"""The formulas that turn one row into a prediction, as they are gathered."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from engine.core.work import Work
from engine.export.table_file import LONGEST_FORMULA, MOST_COLUMNS, MOST_ROWS

ROW = "@"
PREDICT, ABOUT, WORKING, WEIGHTS, TABLES = SHEETS = "Predict", "About", "Working", "Weights", "Tables"
SMALLEST = 1e-307
# Beyond this, a workbook takes minutes to write and to open.
MOST_STORED = 2_000_000


class BeyondExcel(Exception):
    """Its text completes 'This model would need'."""


def literal(value: float) -> str:
    text = repr(float(value) if abs(value) > SMALLEST else 0.0).removesuffix(".0").upper()
    return f"({text})" if text.startswith("-") else text


class Book:
    """A formula added to it is left blank in rows where the cell `guard` is not true."""

    def __init__(self, work: Work) -> None:
        self.steps: list[tuple[str, str]] = []
        self.weight_rows: list[tuple[str, np.ndarray]] = []
        self.tables: list[tuple[str, Sequence[float | str]]] = []
        self.guard = ""
        self._places: dict[str, int] = {}
        self._work, self._stored = work, 0

    def add(self, title: str, formula: str) -> str:
        self._work.check()
        formula = f'IF({self.guard},{formula},"")' if self.guard else formula
        self.expect(steps=1)
        if len(formula) + formula.count(ROW) * len(str(MOST_ROWS)) > LONGEST_FORMULA:
            raise BeyondExcel(f"a formula of more than the {LONGEST_FORMULA:,} characters that Excel allows")
        cell = f"{xl_col_to_name(len(self.steps))}{ROW}"
        self._places[cell] = len(self.steps)
        self.steps.append((title, formula))
        return cell

    def add_all(self, title: str, formulas: Iterable[str]) -> list[str]:
        """Side by side."""
        return [self.add(f"{title} {place}", formula) for place, formula in enumerate(list(formulas), 1)]

    def total(self, title: str, terms: Sequence[str]) -> str:
        """A formula for their sum, which carries over from one cell to the next where one could not hold it."""
        formula = ""
        for term in terms:
            if len(formula) + len(term) > LONGEST_FORMULA // 3:
                formula = self.add(f"{title}, so far", formula)
            formula = f"{formula}+{term}" if formula else term
        return formula or "0"

    def together(self, cells: Sequence[str]) -> list[str]:
        """These cells side by side: themselves if they already are, or else copies."""
        places = [self._places[cell] for cell in cells]
        if all(right == left + 1 for left, right in pairwise(places)):
            return list(cells)
        return [self.add(self.steps[place][0], cell) for place, cell in zip(places, cells, strict=True)]

    def span(self, cells: Sequence[str]) -> str:
        cells = self.together(cells)
        return f"{cells[0]}:{cells[-1]}"

    def weights(self, title: str, values: np.ndarray) -> str:
        """A row of numbers, to pair with a span."""
        self.expect(stored=len(values))
        if len(values) >= MOST_COLUMNS or len(self.weight_rows) >= MOST_ROWS:
            raise BeyondExcel("more weights than fit on one of Excel's sheets")
        self._stored += len(values)
        self.weight_rows.append((title, values))
        return self.stretch(len(self.weight_rows), 0, len(values))

    @staticmethod
    def stretch(row: int, start: int, end: int) -> str:
        """A part of a row of weights. Rows count from 1."""
        return f"{WEIGHTS}!${xl_col_to_name(start + 1)}${row}:${xl_col_to_name(end)}${row}"

    def weighted_sum(self, title: str, cells: Sequence[str], weights: np.ndarray, plus: float = 0.0) -> str:
        """A formula. The cells must be side by side."""
        if not cells:
            return literal(plus)
        products = f"SUMPRODUCT({cells[0]}:{cells[-1]},{self.weights(title, weights)})"
        return f"{products}+{literal(plus)}" if plus else products

    def table(self, title: str, values: Sequence[float | str] | np.ndarray) -> str:
        """A column of numbers or texts, to look things up in."""
        self.expect(stored=len(values))
        if len(values) >= MOST_ROWS or len(self.tables) >= MOST_COLUMNS:
            raise BeyondExcel(f"a table of more than the {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns that Excel has")
        self._stored += len(values)
        column = xl_col_to_name(len(self.tables))
        self.tables.append((title, values.tolist() if isinstance(values, np.ndarray) else values))
        return f"{TABLES}!${column}$2:${column}${len(values) + 1}"

    def text(self, text: str) -> str:
        return self.table("Text", [text]).partition(":")[0] if text else '""'

    def expect(self, steps: int = 0, stored: int = 0) -> None:
        """Refuses at once if that much more cannot fit."""
        if len(self.steps) + steps > MOST_COLUMNS:
            raise BeyondExcel(f"more steps for each row than the {MOST_COLUMNS:,} columns that Excel has")
        if self._stored + stored > MOST_STORED:
            raise BeyondExcel(f"more than {MOST_STORED:,} stored numbers, which would take minutes to open")


# Not every program takes a smaller power of e for zero.
LOWEST_EXPONENT = -700


def apply_link(book: Book, link: str, formulas: Sequence[str]) -> list[str]:
    scores = book.add_all("Score", ["0", *formulas] if link == "sigmoid" else formulas)
    if link == "identity":
        return scores
    highest = book.add("Highest score", f"MAX({book.span(scores)})")
    odds = book.add_all("Odds", (f"EXP(MAX({score}-{highest},{LOWEST_EXPONENT}))" for score in scores))
    return book.add_all("Share", (f"{each}/SUM({book.span(odds)})" for each in odds))


def first_highest(book: Book, cells: Sequence[str]) -> str:
    """A formula for its place, from 1."""
    span = book.span(cells)
    return f"MATCH(MAX({span}),{span},0)"
