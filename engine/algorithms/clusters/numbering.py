"""What the clustering methods share: how many clusters, and in what order."""

import numpy as np

from engine.core.errors import InputError
from engine.core.settings import Setting

MOST_CLUSTERS = 100
ALL_ALIKE = "These rows are all alike, so there are no groups to find; choose inputs that vary."

CLUSTER_COUNT = Setting(
    "clusters",
    "Clusters",
    "How many groups to make. The silhouette says which number suits the rows.",
    kind="whole",
    default=3,
    low=2,
    high=MOST_CLUSTERS,
    tries=(2, 3, 4, 5, 6, 8, 10),
)


def largest_first(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The labels renumbered from the largest cluster, and the old number of each new one. Empty ones go."""
    sizes = np.bincount(labels)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    if len(order) < 2:
        raise InputError(ALL_ALIKE)
    renumbered = np.zeros(len(sizes), np.int32)
    renumbered[order] = np.arange(len(order))
    return renumbered[labels], order
