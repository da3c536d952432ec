"""Agglomerative clustering."""

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.clusters.linkage import link
from engine.algorithms.clusters.numbering import CLUSTER_COUNT, largest_first
from engine.core.notes import Note
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values, choices
from engine.core.tasks import CLUSTERS
from engine.core.work import Work
from engine.predictors.neighbours import Neighbours

MOST_ROWS_LINKED = 10_000


def cut(joins: np.ndarray, count: int) -> np.ndarray:
    """The cluster of each row and then of each join, once the last joins are undone; those have -1.

    Rows that are identical are never parted, so there may be fewer clusters than `count`.
    """
    rows = len(joins) + 1
    undone = min(count - 1, int(np.count_nonzero(joins[:, 2] > 0)))
    clusters, made = np.full(2 * rows - 1, -1 if undone else 0), 0
    for place in reversed(range(len(joins))):
        for part in joins[place, :2].astype(int):
            if clusters[rows + place] >= 0:
                clusters[part] = clusters[rows + place]
            elif part < len(clusters) - undone:
                clusters[part], made = made, made + 1
    return clusters


def fit_hierarchical(data: TrainingData, settings: Values, work: Work) -> Fit:
    linked = sample_rows(len(data.matrix), MOST_ROWS_LINKED, data.seed)
    rows = np.ascontiguousarray(data.matrix[linked])
    joins = link(rows, settings["linkage"], work)
    labels, order = largest_first(cut(joins, settings["clusters"])[: len(rows)])
    predictor = Neighbours(rows, labels.astype(float), 1, False, np.ones(len(order)))
    details = {"joins": joins, "linked": linked}
    if len(linked) == len(data.matrix):
        return Fit(predictor, details, labels=labels)
    return Fit(predictor, details, (Note.of("linkage_sampled", rows=len(linked)),))


def _cost(size: Size, settings: Values) -> Cost:
    linked = min(size.rows, MOST_ROWS_LINKED)
    return Cost(linked**2 * (size.width + 100) * 4e-10 + size.rows * linked * size.width * 4e-11, 8 * linked**2)


HIERARCHICAL = Algorithm(
    key="hierarchical",
    label="Hierarchical clustering",
    family="Clustering",
    tasks=CLUSTERS,
    approach="groups",
    summary="Joins the nearest rows, then the nearest groups, into one family tree, and cuts it.",
    works_well="It shows groups within groups, and suits small tables.",
    fit=fit_hierarchical,
    coding="one_hot",
    particulars=f"Distances are Euclidean. Beyond {MOST_ROWS_LINKED:,} rows a sample is joined. Other rows, and new "
    "ones, go with their nearest joined row.",
    own_settings=(
        CLUSTER_COUNT,
        Setting(
            "linkage",
            "Join by",
            "Ward makes compact groups of like size; the nearest pair follows chains.",
            kind="choice",
            default="ward",
            choices=choices(
                ward="Least spread (Ward)", average="Average distance", complete="Furthest pair", single="Nearest pair"
            ),
            tries=("ward", "average", "complete"),
        ),
    ),
    pictures=("dendrogram",),
    cost=_cost,
)
