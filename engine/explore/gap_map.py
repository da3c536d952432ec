"""Where in the table the gaps lie."""

import numpy as np

from engine.core import wording
from engine.core.charts import GAP_NAME, Axis, Cells, Chart, Members
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.gaps import gappy_columns
from engine.tables.table import Table

MOST_BLOCKS = 400
MOST_COLUMNS = 30
FAINTEST = 0.3


def _options(table: Table) -> tuple[Setting, ...]:
    gappy_columns(table)
    help = "Gaps that bunch together in this order depend on that column."
    return (pick("order", "Rows in order of", help, table.names, none="(the table)"),)


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    gappy = gappy_columns(table)
    shown, key = gappy[:MOST_COLUMNS], None if chosen["order"] is None else table[chosen["order"]]
    order = np.arange(len(table)) if key is None else key.order()
    size = -(-len(table) // MOST_BLOCKS)
    starts = np.arange(0, len(table), size)
    ends = np.minimum(starts + size, len(table))
    rows, marks = [], []
    for line, column in enumerate(shown):
        work.report(line / len(shown))
        places = np.flatnonzero(column.gaps[order])
        rows.append(order[places].astype(np.int32))
        marks.append((line * len(starts) + places // size).astype(np.int32))
    members = Members(np.concatenate(rows), np.concatenate(marks))
    counts = members.tally(len(shown) * len(starts)).reshape(len(shown), -1)
    # One gap among thousands of rows must still show.
    shades = np.where(counts, FAINTEST + (1 - FAINTEST) * counts / (ends - starts), 0)

    def name(first: int, last: int) -> str:
        texts = (f"{at + 1:,}" if key is None else key.text_at(order[at]) or GAP_NAME for at in (first, last))
        return " to ".join(dict.fromkeys(texts))

    caption = "Colour marks the gaps. Marks that line up are gaps in the same rows."
    if size > 1:
        caption += f" Each strip is {size:,} rows, and is stronger the more of them have a gap."
    if len(shown) < len(gappy):
        caption += f" These are the {len(shown)} columns with most gaps, of {len(gappy):,}."
    if full := len(table.columns) - len(gappy):
        caption += f" {wording.count(full, 'other column has', 'other columns have')} none."
    return Chart(
        f"Map of gaps in {table.name}",
        Axis(
            "Row" if key is None else f"Rows by {key.name}",
            "category",
            tuple(map(name, starts.tolist(), (ends - 1).tolist())),
            sparse=True,
        ),
        Axis("Column", "category", tuple(column.name for column in shown), reverse=True),
        (Cells(counts, "Gaps", shades=shades, members=members),),
        caption,
    )


GAP_MAP = View("gap_map", "Map of gaps", "Which rows have gaps, and in which columns.", _picture, _options)
