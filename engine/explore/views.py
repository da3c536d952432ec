"""The pictures of a table, in the order in which the window lists them."""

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
from engine.explore.pairs import CORRELATIONS, MATRIX
from engine.explore.projection import PCA
from engine.explore.related import RELATED
from engine.explore.scatter import SCATTER
from engine.explore.timeline import TIMELINE
from engine.tables.column import Column
from engine.tables.table import Table
from engine.views import View, listed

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
