"""The columns by which whole rows are compared."""

from collections.abc import Sequence

from engine.core import wording
from engine.core.errors import InputError
from engine.core.settings import Setting
from engine.core.views import pick
from engine.preprocessing.screening import unsuitable
from engine.tables.column import Column
from engine.tables.table import Table

FEWEST_ROWS = 3


def compared_columns(table: Table, names: Sequence[str] | None = None, without: str | None = None) -> list[Column]:
    """Those named or else, but for the one to go `without`, all except IDs, free text and constants."""
    if not isinstance(table, Table):
        raise InputError("This needs a Table; make one with read_table or Table.from_frame.")
    if len(table) < FEWEST_ROWS:
        raise InputError(f"Comparing rows takes at least {FEWEST_ROWS} of them; open a longer table.")
    if names is None:
        columns = [each for each in table.columns if not unsuitable(each) and each.name != without]
    else:
        columns = [table[name] for name in dict.fromkeys([names] if isinstance(names, str) else names)]
        if texts := [each.name for each in columns if each.kind == "text"]:
            raise InputError(f"Rows cannot be compared by free text; leave out {wording.names(texts)}.")
    columns = [each for each in columns if each.kind != "text" and unsuitable(each) not in ("empty", "constant")]
    if not columns:
        raise InputError(
            "No column is left to compare the rows by; use numbers, dates or categories that vary and are not IDs."
        )
    return columns


def without_option(table: Table) -> Setting:
    names = [each.name for each in compared_columns(table)]
    return pick("without", "Leave out", "A column that should play no part, such as a label.", names, none="(nothing)")


def made_from(table: Table, columns: Sequence[Column]) -> str:
    """For a caption."""
    used = {each.name for each in columns}
    others = [name for name in table.names if name not in used]
    return f" It uses {f'every column but {wording.names(others, 4)}' if others else 'every column'}."
