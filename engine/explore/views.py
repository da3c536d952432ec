"""The pictures of a table, in the order in which the window lists them."""

from engine.explore.counts import COUNTS
from engine.explore.histogram import HISTOGRAM
from engine.explore.projection import PCA
from engine.explore.scatter import SCATTER
from engine.tables.column import Column
from engine.tables.table import Table
from engine.views import View

TABLE_VIEWS: dict[str, View[Table]] = {view.key: view for view in (HISTOGRAM, COUNTS, SCATTER, PCA)}


def view_for(column: Column) -> View[Table]:
    """The picture that shows this column best."""
    return HISTOGRAM if column.continuous and column.gap_count < len(column) else COUNTS
