"""Clusters from the proximities of a forest."""

import math

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Problem, Size
from engine.algorithms.clusters.numbering import CLUSTER_COUNT
from engine.algorithms.trees.forest import TREES
from engine.algorithms.trees.forest_clusters import MOST_ROWS, clustering_trees
from engine.errors import InputError
from engine.notes import Note
from engine.settings import Values
from engine.tasks import CLUSTERS
from engine.work import Work


def fit_forest_clustering(problem: Problem, settings: Values, work: Work) -> Fit:
    shape = clustering_trees(
        problem.matrix, problem.slot_counts, settings["clusters"], settings["trees"], problem.seed, work
    )
    if len(shape.base) < 2:
        raise InputError("The forest found no groups in these rows; choose inputs that vary, or use k-means.")
    text = f"The clusters were found in a sample of {MOST_ROWS:,} rows; the forest then placed the others."
    return Fit(shape, notes=(Note(text),) if len(problem.matrix) > MOST_ROWS else ())


def _cost(size: Size, settings: Values) -> Cost:
    learning = min(size.rows, MOST_ROWS) * (math.sqrt(size.width) + 2) * 4e-7
    return Cost(settings["trees"] * (learning + size.rows * 1e-7), settings["trees"] * MOST_ROWS * 100)


FOREST_CLUSTERING = Algorithm(
    key="forest_clustering",
    label="Forest clustering",
    family="Clustering",
    tasks=CLUSTERS,
    approach="groups",
    summary="A forest learns to tell the rows from a shuffled copy; rows that share its leaves form a cluster.",
    works_well="For a mix of numbers, categories and gaps, as it needs no scaling.",
    fit=fit_forest_clustering,
    coding="native",
    particulars=f"The proximities of up to {MOST_ROWS:,} rows are parted by a normalised cut. Its silhouette is taken "
    "on the normalised inputs, as that of k-means is, which favours round groups.",
    own_settings=(CLUSTER_COUNT, TREES),
    cost=_cost,
)
