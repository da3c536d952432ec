"""A map on which rows lie close if the trees keep them together: classical scaling of the proximities."""

from dataclasses import dataclass, replace

import numpy as np

from engine.algorithms.trees.forest import bag
from engine.algorithms.trees.proximity import groups_in, main_directions, memberships
from engine.core import wording
from engine.core.charts import Axis, Chart, Points
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.explain.forests.bags import trees_of
from engine.explore.columns import coloured
from engine.training.run import Run

MOST_ROWS = 3_000
MOST_TREES = 500
UNDIVIDED_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class RowMap:
    """`positions` has two coordinates for each of the table's `rows`."""

    rows: np.ndarray
    positions: np.ndarray


def row_map(run: Run, work: Work | None = None) -> RowMap:
    """For a random forest or bagged trees, on a sample of a long table.

    Only the trees that never drew a row place it. The others know its answer, and would part the classes of any table.
    """
    trees, work = trees_of(run), work or Work()
    data = run.pipeline.training_problem(work)
    some = sample_rows(len(data.matrix), MOST_ROWS, data.seed)
    matrix = np.ascontiguousarray(data.matrix[some])

    def place(tree: int) -> tuple[np.ndarray, np.ndarray]:
        return groups_in(trees, tree, matrix, int(UNDIVIDED_SHARE * len(some)))[1], bag(data, tree)[some] == 0

    placed = work.part(0, 0.8).map(place, range(min(len(trees.roots), MOST_TREES)))
    groups, unseen = map(np.column_stack, zip(*placed, strict=True))
    judged = unseen.any(axis=1)
    if judged.sum() < 3:
        raise InputError("Too few rows were left out of the trees' bags to map; train with more rows or more trees.")
    with serial_blas():
        positions = main_directions(memberships(groups[judged], unseen[judged]), np.ones(judged.sum()), 2, work)
    return RowMap(run.dataset.rows[some[judged]], positions)


def coloured_by_target(chart: Chart, points: Points, run: Run) -> Chart:
    dataset = run.dataset
    if not dataset.classes:
        return coloured(chart, points, dataset.table, dataset.target)
    assert points.rows is not None
    points = replace(points, groups=dataset.answer_column.data[np.searchsorted(dataset.rows, points.rows)])
    return replace(chart, layers=(points,), groups=dataset.classes, groups_label=dataset.target)


def _picture(run: Run, chosen: Values, work: Work) -> Chart:
    found, rows = row_map(run, work), run.model.training_rows
    some = f" {len(found.rows):,} of {wording.count(rows, 'row')} are shown." if len(found.rows) < rows else ""
    chart = Chart(
        f"Rows as the trees see them, for {run.model.target}",
        Axis("First direction of the proximities"),
        Axis("Second direction"),
        (),
        "Rows lie close together if trees that never saw them sort them alike. A row among another colour is hard to "
        f"predict, or wrongly recorded. The axes have no units.{some}",
        equal_axes=True,
    )
    return coloured_by_target(chart, Points(found.positions[:, 0], found.positions[:, 1], rows=found.rows), run)


ROW_MAP = View("row_map", "Map of rows", "Which rows the trees treat alike.", _picture)
