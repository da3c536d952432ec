"""Every algorithm, in the order in which the window lists them."""

from collections.abc import Mapping
from types import MappingProxyType

from engine.algorithms.algorithm import Algorithm
from engine.algorithms.bagging import bagging_of
from engine.algorithms.baseline import BASELINE
from engine.algorithms.boosting.adaboost import ADABOOST
from engine.algorithms.boosting.gradient import GRADIENT_BOOSTING
from engine.algorithms.clusters.dbscan import DBSCAN
from engine.algorithms.clusters.forest_clustering import FOREST_CLUSTERING
from engine.algorithms.clusters.hierarchical import HIERARCHICAL
from engine.algorithms.clusters.kmeans import KMEANS
from engine.algorithms.discriminant import LDA, QDA
from engine.algorithms.kernels.kernel_ridge import KERNEL_RIDGE
from engine.algorithms.kernels.svm import HARD_SVM, SVM
from engine.algorithms.knn import KNN
from engine.algorithms.linear.lasso import LASSO
from engine.algorithms.linear.least_squares import LEAST_SQUARES
from engine.algorithms.linear.logistic import LOGISTIC
from engine.algorithms.linear.perceptron import PERCEPTRON
from engine.algorithms.linear.ridge import RIDGE
from engine.algorithms.naive_bayes import NAIVE_BAYES
from engine.algorithms.networks.entries import CNN, MLP
from engine.algorithms.trees.cart import CART
from engine.algorithms.trees.forest import RANDOM_FOREST
from engine.algorithms.trees.quinlan import C45, ID3
from engine.algorithms.trees.survival_forest import SURVIVAL_FOREST
from engine.core import wording
from engine.core.errors import InputError
from engine.core.tasks import Task

# Methods that fit one model to classes or numbers. Bagging can copy them.
_SINGLE = (
    LEAST_SQUARES,
    RIDGE,
    LASSO,
    LOGISTIC,
    PERCEPTRON,
    NAIVE_BAYES,
    LDA,
    QDA,
    KNN,
    SVM,
    HARD_SVM,
    KERNEL_RIDGE,
    MLP,
    CNN,
    CART,
    C45,
    ID3,
)
_ENTRIES = (
    *_SINGLE,
    RANDOM_FOREST,
    bagging_of(_SINGLE),
    GRADIENT_BOOSTING,
    ADABOOST,
    BASELINE,
    SURVIVAL_FOREST,
    KMEANS,
    HIERARCHICAL,
    DBSCAN,
    FOREST_CLUSTERING,
)
ALGORITHMS: Mapping[str, Algorithm] = MappingProxyType({entry.key: entry for entry in _ENTRIES})
DEFAULT_ALGORITHM = RANDOM_FOREST.key


def default_algorithm(task: Task) -> Algorithm:
    usual = ALGORITHMS[DEFAULT_ALGORITHM]
    return usual if task in usual.tasks else next(entry for entry in _ENTRIES if task in entry.tasks)


def find_algorithm(key: str) -> Algorithm:
    spelt = str(key).strip().casefold().replace("-", "_").replace(" ", "_")
    if spelt not in ALGORITHMS:
        known = wording.listed(ALGORITHMS, most=len(ALGORITHMS), last="or")
        raise InputError(f"There is no method named {wording.quoted(key)}; choose {known}.")
    return ALGORITHMS[spelt]
