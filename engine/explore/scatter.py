"""One column against another."""

import numpy as np

from engine import wording
from engine.charts import Chart, Points
from engine.explore.columns import axis_of, best_first, colour_option, coloured, left_out, positions_of
from engine.settings import Setting, Values
from engine.tables.table import Table
from engine.views import View, pick
from engine.work import Work


def _options(table: Table) -> tuple[Setting, ...]:
    ranked = best_first(sorted(table.columns, key=lambda column: not column.continuous))
    ranked.sort(key=lambda name: not table[name].continuous)
    return (
        pick("x", "Across", "The column on the horizontal axis.", table.names, ranked[0]),
        pick("y", "Up", "The column on the vertical axis.", table.names, ranked[:2][-1]),
        colour_option(table),
    )


def correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's, or NaN where either does not vary."""
    if len(x) < 3 or x.min() == x.max() or y.min() == y.max():
        return np.nan
    return float(np.corrcoef(x / np.abs(x).max(), y / np.abs(y).max())[0, 1])


def _scatter(table: Table, chosen: Values, work: Work) -> Chart:
    across, up = table[chosen["x"]], table[chosen["y"]]
    rows = np.flatnonzero(~(across.gaps | up.gaps))
    x, y = positions_of(across, 0)[rows], positions_of(up, 1)[rows]
    caption = f"Each point is one of {wording.count(len(rows), 'row')}."
    if not (across.continuous and up.continuous):
        caption += " Points of one category are spread a little so that all can be seen."
    elif not np.isnan(strength := correlation(x, y)):
        caption += f" The correlation is {strength:.2f}, where 0 is no straight-line link and ±1 a perfect one."
    chart = Chart(
        f"{up.name} against {across.name}", axis_of(across), axis_of(up), (), caption + left_out(len(table) - len(rows))
    )
    return coloured(chart, Points(x, y, rows=rows), None if chosen["colour"] is None else table[chosen["colour"]])


SCATTER = View("scatter", "Scatter", "How two columns go together.", _scatter, _options)
