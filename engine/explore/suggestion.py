"""The picture that suits the columns that the user has picked."""

from collections.abc import Sequence
from typing import Any

from engine.explore.boxes import BOX, VIOLIN
from engine.explore.cross_table import CROSS_TABLE
from engine.explore.crowding import DENSITY
from engine.explore.curves.curve_view import CURVE
from engine.explore.pairs import CORRELATIONS, MATRIX, MOST_CORRELATED, most_panels
from engine.explore.scatter import SCATTER
from engine.explore.timeline import TIMELINE
from engine.tables.summary import summary_of
from engine.tables.table import Table

# A number with this few values is a code, such as 0 and 1 for no and yes.
MOST_CODES = 5


def suggestions(table: Table, names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """For two or more columns: the keys of the views that can show them, the best first, each with its options."""
    columns = [table[name] for name in names]
    amounts = [each.name for each in columns if each.continuous and summary_of(each).distinct > MOST_CODES]
    labels = [name for name in names if name not in amounts]
    dates = [name for name in names if table[name].kind == "date"]
    numbers = [name for name in amounts if name not in dates]
    labels_first, labels_second = [*labels, None, None][:2]
    found: dict[str, dict[str, Any]] = {}
    if len(dates) == 1 and len(numbers) <= 1 and len(names) - len(numbers) <= 2:
        colour = next((name for name in labels if name not in dates), None)
        found[TIMELINE.key] = {"time": dates[0], "value": next(iter(numbers), None), "colour": colour}
    if len(amounts) == 2:
        found[SCATTER.key] = {"x": amounts[0], "y": amounts[1], "colour": labels_first}
        found[DENSITY.key] = {"x": amounts[0], "y": amounts[1]}
        if len(numbers) == 2:
            found[CURVE.key] = found[SCATTER.key]
    elif len(amounts) == 1:
        found[BOX.key] = found[VIOLIN.key] = {"column": amounts[0], "by": labels_first, "colour": labels_second}
        found[SCATTER.key] = {"x": labels_first, "y": amounts[0], "colour": labels_second}
    elif not amounts:
        found[CROSS_TABLE.key] = {"down": labels_first, "across": labels_second}
    if 3 <= len(amounts) <= most_panels(table):
        found[MATRIX.key] = {"columns": tuple(amounts), "colour": labels_first}
    if len(measured := [each.name for each in columns if each.continuous and each.gap_count < len(each)]) >= 3:
        found[CORRELATIONS.key] = {"columns": tuple(measured[:MOST_CORRELATED])}
    return found
