"""The rows that are least like the others, and what makes each so."""

from collections.abc import Sequence

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Chart, Labels, Picture, Points, Sheet
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work
from engine.explore.columns import colour_option, coloured
from engine.explore.structure.basis import compared_columns, made_from, without_option
from engine.explore.structure.embedding import SEED
from engine.explore.structure.isolation import IsolationForest
from engine.preprocessing.inputs import Input
from engine.preprocessing.screening import unsuitable
from engine.tables.cache import remembered_for
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import SelectRows, Table

MOST_REASONS, MOST_NAMED = 3, 5
# A column is named if it does this much of what the first does.
LEAST_CREDIT = 0.35
TAIL = 0.1
ENDS = {"number": (("lowest", "lower"), ("highest", "higher")), "date": (("earliest", "earlier"), ("latest", "later"))}


def _judged(table: Table, columns: Sequence[Column], seed: int, work: Work) -> tuple[IsolationForest, np.ndarray]:
    def find() -> tuple[IsolationForest, np.ndarray]:
        forest = IsolationForest(columns, seed, work.part(0, 0.1, "Growing trees"))
        return forest, forest.scores(work.part(0.1, 1, "Scoring the rows"))

    return remembered_for(table, ("unusual", tuple(each.name for each in columns), seed), find)


def unusual_rows(
    table: Table, columns: Sequence[str] | None = None, *, seed: int = 0, work: Work | None = None
) -> np.ndarray:
    """A score from 0 to 1 for each row, by isolation forest; higher is more unusual.

    By default it uses every column but IDs, free text and constants.
    """
    return _judged(table, compared_columns(table, columns), SEED.check(seed), work or Work())[1].copy()


def _value(column: Column, row: int) -> str:
    if column.continuous:
        shown = Input.of(column).show(column.data[row])
    else:
        shown = wording.quoted(text) if (text := column.text_at(row)) else "empty"
    return f"{wording.quoted(column.name)} is {shown}"


def _rarity(column: Column, row: int) -> str:
    """Empty if the value is ordinary by itself."""
    value, data, summary = column.data[row], column.data, summary_of(column)
    known, same = len(column) - column.gap_count, int(np.count_nonzero(data == value))
    if not column.continuous or summary.distinct <= 2:
        if same > max(TAIL * len(column), 1):
            return ""
        return "as in no other row" if same == 1 else f"as in only {wording.count(same - 1, 'other row')}"
    above, below = int(np.count_nonzero(data > value)), int(np.count_nonzero(data < value))
    if min(above, below) + same > max(TAIL * known, 1):
        return ""
    most, more = ENDS[column.kind][above < below]
    if not (beyond := min(above, below)):
        rank = f"the {most} of all"
    elif beyond < 0.01 * known:
        rank = f"with only {wording.count(beyond, 'row')} {more}"
    else:
        rank = f"{more} than {wording.percent(max(above, below) / known)} of rows"
    return f"{rank} (median {Input.of(column).show(summary.statistics['median'])})"


def _reasons(columns: Sequence[Column], credit: np.ndarray, row: int) -> str:
    ranked = [at for at in np.argsort(-credit, kind="stable")[:MOST_REASONS].tolist() if credit[at] > 0]
    rarities = {at: _rarity(columns[at], row) for at in ranked if credit[at] >= LEAST_CREDIT * credit.max()}
    said = [f"{_value(columns[at], row)}, {rarity}" for at, rarity in rarities.items() if rarity]
    if ordinary := [_value(columns[at], row) for at in (rarities if said else ranked) if not rarities.get(at)]:
        values = wording.listed(ordinary)
        said.append(f"and with that, {values}" if said else f"{values}, which is uncommon in this table")
    return "; ".join(said) or "Nothing stands out"


def _options(table: Table) -> tuple[Setting, ...]:
    return (
        Setting(
            "show",
            "Show",
            "The most unusual rows with their reasons, or a point for every row.",
            kind="choice",
            default="list",
            choices=choices(list="Rows and reasons", scores="Every row's score"),
        ),
        Setting("count", "Rows", "How many of the most unusual to mark.", kind="whole", default=20, low=1, high=200),
        without_option(table),
        colour_option(table, when=("show", ("scores",))),
    )


def _picture(table: Table, chosen: Values, work: Work) -> Picture:
    columns = compared_columns(table, without=chosen["without"])
    forest, scores = _judged(table, columns, 0, work)
    top = np.argsort(-scores, kind="stable")[: chosen["count"]]
    caption = (
        "An isolation forest scores how easily each row is told from the rest: half of all rows score under "
        f"{np.median(scores):.2f}, and over 0.6 is worth a look. Unusual need not mean wrong, and a gap does not count "
        f"against a row.{made_from(table, columns)}"
    )
    fixes = (SelectRows(f"Show {'it' if len(top) == 1 else f'these {len(top)}'} in the table", table, top),)
    if chosen["show"] == "scores":
        rows, first = np.arange(len(table)), top[:MOST_NAMED]
        marks = (
            Points(top + 1.0, scores[top], "Most unusual", "ink", rings=True),
            Labels(first + 1.0, scores[first], tuple(f"Row {row + 1:,}" for row in first), beside=True, guide=True),
        )
        chart = Chart("How unusual each row is", Axis("Row", "whole"), Axis("Score"), marks, caption, fixes=fixes)
        return coloured(chart, Points(rows + 1.0, scores, rows=rows), table, chosen["colour"])
    ids = [each for each in table.columns if unsuitable(each) == "an ID"][:1]
    lines = []
    for row, credit in zip(top.tolist(), forest.credit(top, work), strict=True):
        work.check()
        named = (each.text_at(row) for each in ids)
        lines.append((row + 1, *named, float(scores[row]), _reasons(columns, credit, row)))
    headings = ("Row", *(each.name for each in ids), "Score", "What makes it unusual")
    caption = f"Click rows to select them everywhere. {caption}"
    return Sheet("The most unusual rows", headings, tuple(lines), caption, fixes=fixes, table_rows=tuple(top.tolist()))


UNUSUAL = View("unusual", "Unusual rows", "The rows least like the others, and what makes them so.", _picture, _options)
