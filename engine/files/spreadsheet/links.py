"""From raw scores to outputs, as `apply_link` does it."""

from collections.abc import Sequence

from engine.files.spreadsheet.book import Book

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
