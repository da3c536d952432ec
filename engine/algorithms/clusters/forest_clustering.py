"""Clusters from the proximities of a forest that learns to tell the rows from a shuffled copy."""

import math
from dataclasses import replace

import numpy as np
from scipy import linalg, sparse

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.clusters.numbering import CLUSTER_COUNT
from engine.algorithms.trees.forest import TREES, grow_forest
from engine.algorithms.trees.proximity import groups_in, main_directions, memberships
from engine.core import wording
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Values
from engine.core.tasks import CLUSTERS
from engine.core.work import Work
from engine.predictors.trees import LEAF, Trees

MOST_ROWS = 5_000
# Nodes are not divided once they hold this share of an average cluster.
UNDIVIDED_SHARE = 0.2


def clustering_trees(
    matrix: np.ndarray, slot_counts: np.ndarray, clusters: int, trees: int, seed: int, work: Work
) -> Trees:
    """The predictor that places any row, old or new: it gives each cluster's share of the row's companions.

    The largest cluster is first. There are fewer than asked for where the rows are too alike to make so many.
    """
    if matrix.shape[1] < 2:
        raise InputError("Forest clustering looks at how columns vary together; give it at least two, or use k-means.")
    if len(matrix) < clusters:
        rows = wording.count(len(matrix), "row")
        raise InputError(f"{clusters:,} clusters cannot be made from {rows}; ask for fewer.")
    random = np.random.default_rng(seed)
    real = np.ascontiguousarray(matrix[random.permutation(len(matrix))[:MOST_ROWS]])
    both, is_copy = np.vstack([real, random.permuted(real, axis=0)]), np.arange(2, dtype=np.int32).repeat(len(real))
    forest, _ = grow_forest(
        TrainingData(both, is_copy, 2, np.ones(len(both)), slot_counts, (), seed), trees, work.part(0, 0.7)
    )

    smallest = int(UNDIVIDED_SHARE * len(real) / clusters)
    placed = work.part(0.7, 0.8).map(lambda tree: groups_in(forest, tree, real, smallest), range(trees))
    of_nodes, of_rows = zip(*placed, strict=True)
    groups = np.column_stack(of_rows)
    with serial_blas():
        labels = _spectral_labels(memberships(groups, np.ones(groups.shape, bool)), clusters, work)
    voters = _voting(forest, np.concatenate(of_nodes), groups, labels, clusters)
    sizes = np.bincount(voters.predict(real, work.part(0.9, 1)).argmax(axis=1), minlength=clusters)
    return replace(voters, values=np.ascontiguousarray(voters.values[:, np.argsort(-sizes, kind="stable")]))


def _spectral_labels(together: sparse.csr_array, clusters: int, work: Work) -> np.ndarray:
    """A normalised cut of the proximities. Pivoted QR picks one row to stand for each cluster, so nothing is random."""
    root_degrees = np.sqrt(together @ together.sum(axis=0))
    directions = main_directions(sparse.diags_array(1 / root_degrees) @ together, root_degrees, clusters - 1, work)
    basis = np.column_stack([root_degrees, directions])
    lengths = np.linalg.norm(basis, axis=0)
    basis = basis[:, lengths > 1e-5] / lengths[lengths > 1e-5]
    leaders = linalg.qr(basis.T, mode="r", pivoting=True)[1][: basis.shape[1]]
    left, _, right = np.linalg.svd(basis[leaders].T)
    return np.abs(basis @ left @ right).argmax(axis=1)


def _voting(forest: Trees, of_nodes: np.ndarray, of_rows: np.ndarray, labels: np.ndarray, clusters: int) -> Trees:
    """The same trees, with each leaf holding the clusters' shares of the rows in its group."""
    leaves = np.flatnonzero(forest.columns == LEAF)
    groups, places = np.unique(of_nodes[leaves], return_inverse=True)
    place_of_group = np.zeros(len(forest.columns), np.int64)
    place_of_group[groups] = np.arange(len(groups))
    cells = (place_of_group[of_rows] * clusters + labels[:, None]).ravel()
    counts = np.bincount(cells, minlength=len(groups) * clusters).reshape(-1, clusters)
    counts[~counts.any(axis=1)] = np.bincount(labels, minlength=clusters) > 0  # only shuffled rows came here
    children = forest.children.copy()
    children[leaves] = places
    return replace(
        forest, children=children, values=counts / counts.sum(axis=1, keepdims=True), base=np.zeros(clusters)
    )


def fit_forest_clustering(data: TrainingData, settings: Values, work: Work) -> Fit:
    predictor = clustering_trees(
        data.matrix, data.slot_counts, settings["clusters"], settings["trees"], data.seed, work
    )
    if len(predictor.base) < 2:
        raise InputError("The forest found no groups in these rows; choose inputs that vary, or use k-means.")
    sampled = Note.of("forest_clustering_sampled", rows=MOST_ROWS)
    return Fit(predictor, notes=(sampled,) if len(data.matrix) > MOST_ROWS else ())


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
