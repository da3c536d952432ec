"""The operations of a derived column's program, each in a cell of its own."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from engine.export.spreadsheet.book import Book, literal
from engine.tables.cells.dates import SERIAL_OF_1970
from engine.tables.column import DAY

TITLE = "Step of an edit"
_SERIAL = f"INT({{0}}/{DAY})+{SERIAL_OF_1970}"
OF_NUMBERS = {
    **{sign: f"{{0}}{sign}{{1}}" for sign in "+-*/"},
    **{sign: f"IF({{0}}{sign}{{1}},1,0)" for sign in "<="},
    **{name: f"{name}({{0}})" for name in ("INT", "ABS", "SQRT", "LN", "LOG10", "EXP")},
    **{name: f"{name}({_SERIAL})" for name in ("YEAR", "MONTH", "DAY", "WEEKDAY")},
    # Spreadsheets differ from the engine over 0^0, and over roots of negative numbers.
    "^": 'IF({1}=0,1,IF(AND({0}<0,{1}<>INT({1})),"",{0}^{1}))',
    "MOD": "MOD({0},{1})",
    "ROUND": "ROUND({0},TRUNC({1}))",
    "HOUR": "MOD(INT({0}/3600),24)",
}
OTHERS = {
    **dict.fromkeys(("is_gap", "is_empty"), 'IF({0}="",1,0)'),
    **dict.fromkeys(("if", "text_if"), 'IF({0}="","",IF({0}=0,{2},{1}))'),
    "&": "{0}&{1}",
}


def operations(book: Book) -> dict[str, Callable[..., str]]:
    def plain(pattern: str, *cells: str) -> str:
        return book.add(TITLE, pattern.format(*cells))

    def of_numbers(pattern: str, *cells: str) -> str:
        return plain(f'IF(COUNT({",".join(cells)})={len(cells)},IFERROR({pattern},""),"")', *cells)

    def sought(pattern: str, cell: str, text: str) -> str:
        return plain(f'IF({{0}}="","",IF({pattern},1,0))', cell, book.text(text.lower()))

    def relabel(cell: str, old: Sequence[str], new: Sequence[str]) -> str:
        changes = {label: made for label, made in reversed(list(zip(old, new, strict=True))) if label}
        if not changes:
            return cell
        olds, news = book.table("Old label", list(changes)), book.table("New label", list(changes.values()))
        place = book.add(TITLE, f"SUMPRODUCT(EXACT({olds},{cell})*(ROW({olds})-1))")
        return book.add(TITLE, f'IF({place}=0,{cell},INDEX({news},{place})&"")')

    def bin_of(cell: str, cuts: Sequence[float], labels: Sequence[str]) -> str:
        passed = f"SUMPRODUCT(--({book.table('Start of a bin', cuts)}<={cell}))"
        return book.add(TITLE, f'IF({cell}="","",INDEX({book.table("Bin", labels)},1+{passed}))')

    return {
        **{name: partial(of_numbers, pattern) for name, pattern in OF_NUMBERS.items()},
        **{name: partial(plain, pattern) for name, pattern in OTHERS.items()},
        "number": lambda value: book.add("Number in an edit", '""' if math.isnan(value) else literal(value)),
        "text": lambda text: book.add("Text in an edit", book.text(text)),
        "reads": partial(sought, "EXACT(LOWER({0}),{1})"),
        "contains": partial(sought, "ISNUMBER(FIND({1},LOWER({0})))"),
        "relabel": relabel,
        "bin": bin_of,
    }
