"""The tree of joins that hierarchical clustering made."""

from collections import defaultdict

import numpy as np

from engine.algorithms.clusters.hierarchical import cut
from engine.algorithms.clusters.numbering import largest_first
from engine.core.charts import Axis, Chart, Layer, Line
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.training.run import Run


def _options(run: Run) -> tuple[Setting, ...]:
    table = run.dataset.table
    names = next((column.name for column in table.columns if column.kind == "text"), None)
    return (
        Setting("branches", "Branches", "Rows below these are folded.", kind="whole", default=50, low=2, high=500),
        pick("names", "Name rows by", "The column that labels single rows.", table.names, names, "(row number)"),
    )


def _dendrogram(run: Run, chosen: Values, work: Work) -> Chart:
    joins, count = run.model.details["joins"], len(run.model.classes)
    rows, clusters = len(joins) + 1, cut(joins, count)
    numbers = np.append(np.argsort(largest_first(clusters[:rows])[1]), -1)[clusters]
    first_open = 2 * rows - min(max(chosen["branches"], count), rows)

    tips, pending = [], [2 * rows - 2]
    while pending:
        node = pending.pop()
        if node >= first_open:
            pending += joins[node - rows, 1::-1].astype(int).tolist()
        else:
            tips.append(node)
    spots = {node: (float(place), 0.0) for place, node in enumerate(tips)}
    strokes: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for node in range(first_open, 2 * rows - 1):
        parts, height = joins[node - rows, :2].astype(int), joins[node - rows, 2]
        middle = (spots[parts[0]][0] + spots[parts[1]][0]) / 2
        spots[node] = middle, height
        for part in parts:
            x = spots[part][0]
            strokes[int(numbers[part])] += [spots[part], (x, height), (middle, height), (np.nan, np.nan)]

    layers: list[Layer] = []
    for number, corners in sorted(strokes.items()):
        x, y = np.array(corners).T
        layers.append(Line(x, y, colour="neutral") if number < 0 else Line(x, y, run.model.classes[number], number))
    level = (joins[1 - count, 2] + (joins[-count, 2] if count < rows else 0)) / 2
    layers.append(Line(np.array([-0.5, len(tips) - 0.5]), np.full(2, level), "The cut", "ink", dashed=True))

    def name(node: int) -> str:
        if node >= rows:
            return f"({joins[node - rows, 3]:,.0f})"
        row = int(run.dataset.rows[run.model.details["linked"][node]])
        return f"row {row + 1}" if chosen["names"] is None else run.dataset.table[chosen["names"]].text_at(row)

    caption = (
        "Groups that join low down are alike; a long stem marks a group that stands apart. "
        "A number in brackets counts the rows folded into that branch."
    )
    across = Axis("Rows", "category", tuple(map(name, tips)))
    return Chart("Dendrogram", across, Axis("Distance at which groups join"), tuple(layers), caption)


DENDROGRAM = View("dendrogram", "Dendrogram", "The order in which rows joined into groups.", _dendrogram, _options)
