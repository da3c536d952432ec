"""Which columns to look at first."""

from engine.preprocessing.screening import unsuitable
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_NUMBERS_AS_GROUPS = 10


def best_first(columns: list[Column]) -> list[str]:
    """Measurements first, then counts and codes, then IDs and the like: the order for a picture's first axes."""

    def rank(column: Column) -> tuple[bool, bool]:
        coded = column.continuous and summary_of(column).distinct <= MOST_NUMBERS_AS_GROUPS
        return unsuitable(column) is not None, coded

    return [column.name for column in sorted(columns, key=rank)]


def first_of_interest(table: Table) -> str:
    """The column to look at first."""
    measured = [each for each in table.columns if each.continuous and not unsuitable(each)]
    return best_first(measured or list(table.columns))[0]
