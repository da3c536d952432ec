"""The columns that say most about a chosen one."""

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.preprocessing.screening import unsuitable
from engine.preprocessing.targets import likely_target
from engine.tables.association import association
from engine.tables.table import Table

MOST_BARS = 25
MOST_ROWS = 100_000
MOST_CELLS = 20_000_000


def _options(table: Table) -> tuple[Setting, ...]:
    help = "The other columns are ranked by how much each says about this one."
    return (pick("column", "Related to", help, table.names, likely_target(table)),)


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    target = table[chosen["column"]]
    if (reason := unsuitable(target)) in ("empty", "constant", "text"):
        raise InputError(
            f"{wording.quoted(target.name)} is {reason}, so nothing can explain it; choose another column."
        )
    others = [each for each in table.columns if each is not target and not unsuitable(each)]
    if not others:
        raise InputError("There is no other column to compare, apart from IDs, free text and constants.")
    rows, footnote = np.flatnonzero(~target.gaps), ""
    if len(rows) > (most := min(MOST_ROWS, MOST_CELLS // len(others))):
        rows = rows[sample_rows(len(rows), most, 0)]
        footnote = f"Judged on {most:,} rows drawn at random."
    shares = np.zeros(len(others))
    for place, other in enumerate(others):
        work.report(place / len(others))
        shares[place] = association(other, target, rows)
    order = np.argsort(-shares, kind="stable")[:MOST_BARS]
    best = order[0]
    caption = (
        f"By itself, {wording.quoted(others[best].name)} accounts for {wording.percent(shares[best])} of the variation "
        f"in {wording.quoted(target.name)}. Curved links and categories count too. A link need not be a cause."
        if shares[best]
        else f"No column by itself says more about {wording.quoted(target.name)} than chance would."
    )
    if len(order) < len(others):
        caption += f" These are the first {len(order)} of {len(others):,} columns."
    if skipped := len(table.columns) - len(others) - 1:
        caption += f" Not ranked: {wording.count(skipped, 'column')} of IDs, free text or one value."
    return Chart(
        f"Columns most related to {target.name}",
        Axis("Variation accounted for (%)", span=(0, max(105 * shares[best], 10))),
        Axis("Column", "category", tuple(others[place].name for place in order), reverse=True),
        (Bars(np.arange(len(order), dtype=float), 100 * shares[order], 0.7, horizontal=True),),
        caption,
        footnote=footnote,
    )


RELATED = View("related", "Most related", "Which columns say most about a chosen one.", _picture, _options)
