"""The pictures of a table, in the order in which the window lists them."""

from engine.explore.counts import COUNTS
from engine.explore.gaps import GAPS
from engine.explore.histogram import HISTOGRAM
from engine.explore.projection import PCA
from engine.explore.scatter import SCATTER
from engine.tables.column import Column
from engine.tables.table import Table
from engine.views import View

TABLE_VIEWS: dict[str, View[Table]] = {view.key: view for view in (HISTOGRAM, COUNTS, SCATTER, PCA, GAPS)}


def first_view(table: Table) -> View[Table]:
    return HISTOGRAM if any(view_for(column, HISTOGRAM) is HISTOGRAM for column in table.columns) else COUNTS


def view_for(column: Column, current: View[Table]) -> View[Table]:
    """The picture in which to show a column that the user has picked while looking at `current`."""
    return HISTOGRAM if column.continuous and column.gap_count < len(column) else COUNTS
