"""The pictures of a table, in the order in which the window lists them, and which suit the chosen columns."""

from collections.abc import Sequence
from typing import Any

from engine.core.views import View, listed
from engine.explore.boxes import BOX, VIOLIN
from engine.explore.counts import COUNTS
from engine.explore.cross_table import CROSS_TABLE
from engine.explore.crowding import DENSITY
from engine.explore.curves.curve_view import CURVE
from engine.explore.distributions.fit_view import FITS, fittable
from engine.explore.distributions.prior_view import PRIOR
from engine.explore.distributions.share_views import ECDF, PMF
from engine.explore.gap_map import GAP_MAP
from engine.explore.gaps import GAPS
from engine.explore.histogram import HISTOGRAM
from engine.explore.pairs import CORRELATIONS, MATRIX, MOST_CORRELATED, most_panels
from engine.explore.projection import PCA
from engine.explore.related import RELATED
from engine.explore.scatter import SCATTER
from engine.explore.timeline import TIMELINE
from engine.tables.column import Column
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


_SECTIONS = {
    "One column": (HISTOGRAM, COUNTS, BOX, VIOLIN),
    "Two columns": (SCATTER, CURVE, DENSITY, CROSS_TABLE, TIMELINE),
    "Whole table": (RELATED, CORRELATIONS, MATRIX, PCA, GAPS, GAP_MAP),
    "Distributions": (PMF, ECDF, FITS, PRIOR),
}
TABLE_VIEWS: dict[str, View[Table]] = listed(_SECTIONS)


def first_view(table: Table) -> View[Table]:
    return HISTOGRAM if any(HISTOGRAM in views_of(column) for column in table.columns) else COUNTS


def views_of(column: Column) -> list[View[Table]]:
    """The pictures of one column that suit this one, the plainest first."""
    if column.gap_count == len(column):
        return [COUNTS]
    views = [HISTOGRAM, BOX, VIOLIN, PMF, ECDF, RELATED] if column.continuous else [COUNTS, PMF, RELATED]
    return [*views, FITS, PRIOR] if fittable(column) else views


def view_for(column: Column, current: View[Table]) -> View[Table]:
    """The picture in which to show a column that the user has picked while looking at `current`."""
    views = views_of(column)
    return current if current.key in {view.key for view in views} else views[0]
