"""PREVIOUS: the one function that looks at another row. It only ever looks at an earlier one."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.errors import InputError
from engine.core.work import Work
from engine.edits.formulas.cells import FormulaValues
from engine.edits.formulas.parsing import Node
from engine.edits.rows import group_numbers
from engine.tables.column import Column

PREVIOUS = "PREVIOUS"
EXAMPLE = "PREVIOUS(dose, admitted, ward)"
NO_ROW = -1


def is_lag(node: Node) -> bool:
    return node.kind == "call" and node.text == PREVIOUS


def lags_in(node: Node) -> Iterator[Node]:
    if is_lag(node):
        yield node
    for part in node.parts:
        yield from lags_in(part)


def own_row_columns(node: Node) -> Iterator[str]:
    """Those whose value in a row goes into that row's result."""
    if node.kind == "column":
        yield node.text
    elif is_lag(node):
        # The value before this one in its own order, or in its own group, is all but this one.
        yield from {name for part in node.parts[:1] for name in part.columns()} & {part.text for part in node.parts[1:]}
    else:
        for part in node.parts:
            yield from own_row_columns(part)


def previous_rows(lag: Node, columns: Mapping[str, Column], work: Work) -> np.ndarray:
    """For each row, the latest earlier one of its group, or `NO_ROW`. A row with no time is neither."""
    if len(lag.parts) < 2 or any(part.kind != "column" for part in lag.parts[1:]):
        raise InputError(f"After the value, name the column that says when, and any that make groups: {EXAMPLE}.")
    when, *keys = (columns[part.text] for part in lag.parts[1:])
    times = _times(when)
    groups = group_numbers(keys, work.quiet()) if keys else np.zeros(len(when), np.int64)
    timed = np.flatnonzero(~np.isnan(times))
    order = timed[np.lexsort((times[timed], groups[timed]))]
    follows = np.diff(groups[order]) == 0
    if (tied := follows & (np.diff(times[order]) == 0)).any():
        one, other = order[tied.argmax() :][:2]
        same = wording.names(each.name for each in (when, *keys))
        raise InputError(
            f"Rows {one + 1:,} and {other + 1:,} have the same {same}, so neither is the previous one; name another "
            "column that makes groups, or remove duplicates or summarise first."
        )
    found = np.full(len(when), NO_ROW)
    found[order[1:][follows]] = order[:-1][follows]
    return found


def _times(column: Column) -> np.ndarray:
    """Labels count by their scale, which a model keeps, and not by their order in this table."""
    if column.continuous:
        return column.data
    if not column.style.scale:
        raise InputError(
            f"{wording.quoted(column.name)} does not say which row is earlier; use dates or numbers, or put its "
            "labels in order first."
        )
    places = {label: place for place, label in enumerate(column.style.scale)}
    return np.array([*(places.get(label, np.nan) for label in column.levels), np.nan])[column.data]


def at_rows(values: FormulaValues, rows: np.ndarray) -> FormulaValues:
    if values.sort == "text":
        return FormulaValues("text", values.data.take(pa.array(rows, mask=rows == NO_ROW)))
    return FormulaValues(values.sort, np.append(values.data, np.nan)[rows])
