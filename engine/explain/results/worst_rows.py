"""The unseen rows that a run got most wrong."""

import numpy as np

from engine.core import wording
from engine.core.charts import Sheet
from engine.core.settings import Setting, Values
from engine.core.views import View
from engine.core.work import Work
from engine.explain.results.class_results import tested
from engine.preprocessing.matching import find_columns
from engine.tables.table import SelectRows
from engine.training.run import Run

MOST_INPUTS_SHOWN = 30
_ROWS = Setting("rows", "Rows", "How many to list.", kind="whole", default=20, low=1, high=1_000)


def _worst(run: Run, chosen: Values, work: Work) -> Sheet:
    held_out, table, own = tested(run), run.tested_table, run.dataset.table
    actual, predicted, names = held_out.actual, held_out.predicted, held_out.classes
    wrong = np.flatnonzero(actual != predicted)
    if names:
        amounts = held_out.outputs[np.arange(len(actual)), actual]
        nearness, heading, order = amounts, "Chance given to actual", "surest mistakes"
    else:
        amounts = actual - predicted
        nearness, heading, order = -np.abs(amounts), "Actual − predicted", "largest errors"
    listed = wrong if len(wrong) else np.arange(len(actual))
    worst = listed[np.argsort(nearness[listed], kind="stable")[: chosen["rows"]]]
    inputs = find_columns([each.name for each in run.model.inputs[:MOST_INPUTS_SHOWN]], table)
    lines = tuple(
        (
            int(row) + 1,
            *(names[each[place]] if names else float(each[place]) for each in (actual, predicted)),
            float(amounts[place]),
            *(column.text_at(row) for column in inputs),
        )
        for place, row in zip(worst, held_out.rows[worst], strict=True)
    )
    caption = (
        f"The {order} among {wording.count(len(held_out), 'unseen row')} of {table.name}, worst first. "
        "Look for slips in the data, or for something that the inputs do not record."
    )
    if len(wrong) == 0:
        caption = "Every unseen row was predicted rightly." + (" These were the closest calls." if names else "")
    if len(inputs) < len(run.model.inputs):
        caption += f" The first {len(inputs)} inputs are shown."
    fix = SelectRows("Select them in the table", table, held_out.rows[worst])
    headings = ("Row", "Actual", "Predicted", heading, *(column.name for column in inputs))
    return Sheet(
        f"Worst-predicted rows of {run.model.target}", headings, lines, caption, fixes=(fix,) if table is own else ()
    )


WORST_ROWS = View("worst", "Worst rows", "The unseen rows that it got most wrong.", _worst, lambda _: (_ROWS,))
