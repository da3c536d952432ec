"""Every algorithm, in the order in which the window lists them."""

from collections.abc import Mapping
from types import MappingProxyType

from engine import wording
from engine.algorithms.algorithm import Algorithm
from engine.algorithms.baseline import BASELINE
from engine.algorithms.discriminant import LDA, QDA
from engine.algorithms.knn import KNN
from engine.algorithms.least_squares import LEAST_SQUARES
from engine.algorithms.logistic import LOGISTIC
from engine.algorithms.trees.cart import CART
from engine.algorithms.trees.forest import RANDOM_FOREST
from engine.algorithms.trees.quinlan import C45, ID3
from engine.errors import InputError
from engine.tasks import Task

_ENTRIES = (
    LEAST_SQUARES,
    LOGISTIC,
    LDA,
    QDA,
    KNN,
    CART,
    C45,
    ID3,
    RANDOM_FOREST,
    BASELINE,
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
