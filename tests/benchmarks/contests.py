"""Each method beside its peers, with the settings that make both sides do the same work."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module

from engine.algorithms.trees.forest import TREES as USUAL_TREES
from engine.algorithms.trees.forest import usual_columns_per_split
from engine.core.work import THREADS
from tests.benchmarks.timed_tables import TABLES

LABELS, NUMBERS, BOTH = ("classification",), ("regression",), ("classification", "regression")
TREES, ROUNDS, LEAVES, CLUSTERS, SURVIVAL_TREES = 20, 100, 31, 8, 50
NETWORK = {"layers": (128, 64), "batch_size": 200, "epochs": 5, "learning_rate": 0.001, "weight_decay": 0}


@dataclass(frozen=True)
class Contest:
    """`peers` has, for each library, a function of the task, the rows and the columns that makes its estimator.

    The targets are set against the first, and hold on the `judged` tables. On those, a method that `leads` must also
    be ahead of every other peer. Peers of a `scaled` method get median filling, scaling and one-hot coding, as part of
    their time; the others are handed a finished matrix. `bare` has, for each task, the settings that leave out the work
    that only our side does by default; that is timed as well, but not judged.
    """

    key: str
    tasks: tuple[str, ...]
    least: float
    goal: float
    peers: dict[str, Callable]
    settings: dict = field(default_factory=dict)
    rows: int = 100_000
    scaled: bool = True
    predicts: bool = False
    tables: tuple[str, ...] = ("generated", "adult", "california", "letter")
    judged: tuple[str, ...] = ("generated",)
    leads: bool = False
    bare: dict = field(default_factory=dict)


def peer(module, for_labels, for_numbers=None, **settings):
    """A setting may be a function of the task, the rows and the columns."""

    def make(task, rows, columns):
        name = for_numbers if task == "regression" and for_numbers else for_labels
        given = {key: value(task, rows, columns) if callable(value) else value for key, value in settings.items()}
        return getattr(import_module(module), name)(**given)

    return make


def plain(module, *names, **settings):
    return {"scikit-learn": peer(f"sklearn.{module}", *names, **settings)}


def with_intel(module, *names, **settings):
    return plain(module, *names, **settings) | {"intelex": peer(f"sklearnex.{module}", *names, **settings)}


def forests(trees):
    return with_intel(
        "ensemble",
        "RandomForestClassifier",
        "RandomForestRegressor",
        n_estimators=trees,
        max_features=lambda task, rows, columns: usual_columns_per_split(columns, task == "classification"),
        n_jobs=THREADS,
        random_state=0,
    )


_TREE = plain("tree", "DecisionTreeClassifier", "DecisionTreeRegressor", random_state=0)
_BOOSTERS = plain(
    "ensemble",
    "HistGradientBoostingClassifier",
    "HistGradientBoostingRegressor",
    max_iter=ROUNDS,
    max_leaf_nodes=LEAVES,
    l2_regularization=0.1,
    early_stopping=False,
) | {
    "LightGBM": peer(
        "lightgbm", "LGBMClassifier", "LGBMRegressor", n_estimators=ROUNDS, reg_lambda=0.1, n_jobs=0, verbose=-1
    )
}
_BOOSTING = {"trees": ROUNDS, "leaves": LEAVES, "learning_rate": 0.1, "early_stopping": False, "min_leaf": 20}
_NETWORKS = plain(
    "neural_network",
    "MLPClassifier",
    "MLPRegressor",
    hidden_layer_sizes=NETWORK["layers"],
    batch_size=NETWORK["batch_size"],
    max_iter=NETWORK["epochs"],
    alpha=0,
    random_state=0,
)
_NEIGHBOURS = with_intel("neighbors", "KNeighborsClassifier", "KNeighborsRegressor", n_jobs=THREADS)
_LASSO = plain("linear_model", "Lasso", alpha=lambda task, rows, columns: 100 / (2 * rows))
_LDA = plain("discriminant_analysis", "LinearDiscriminantAnalysis")
# Without a little shrinkage, scikit-learn refuses one-hot columns.
_QDA = plain("discriminant_analysis", "QuadraticDiscriminantAnalysis", reg_param=1e-3)
_KMEANS = with_intel("cluster", "KMeans", n_clusters=CLUSTERS, n_init=10, random_state=0)
_SURVIVAL = {
    "scikit-survival": peer(
        "sksurv.ensemble", "RandomSurvivalForest", n_estimators=SURVIVAL_TREES, min_samples_leaf=15, n_jobs=THREADS
    )
}

CONTESTS = {
    "random_forest": Contest(
        "random_forest", BOTH, 5, 10, forests(TREES), {"trees": TREES}, scaled=False, tables=("generated",)
    ),
    "default_forest": Contest(
        "random_forest",
        BOTH,
        5,
        10,
        forests(USUAL_TREES.default),
        rows=300_000,
        scaled=False,
        tables=tuple(TABLES),
        judged=tuple(TABLES),
        leads=True,
        bare={"classification": {"calibrate": False}, "regression": {"target_scale": "plain"}},
    ),
    "cart": Contest("cart", BOTH, 8, 15, _TREE, {"pruning": 0}, scaled=False),
    "gradient_boosting": Contest(
        "gradient_boosting", BOTH, 1.2, 2, _BOOSTERS, _BOOSTING | {"row_share": 1, "column_share": 1}, scaled=False
    ),
    "svm": Contest("svm", LABELS, 2, 4, with_intel("svm", "SVC"), {"c": 1, "probabilities": False}, rows=10_000),
    "knn": Contest("knn", BOTH, 1.5, 4, _NEIGHBOURS, {"neighbours": 5}, predicts=True),
    "mlp": Contest("mlp", BOTH, 2, 4, _NETWORKS, NETWORK | {"early_stopping": False, "dropout": 0}),
    "least_squares": Contest("least_squares", NUMBERS, 1, 3, with_intel("linear_model", "LinearRegression")),
    "ridge": Contest("ridge", NUMBERS, 1, 3, with_intel("linear_model", "Ridge"), {"penalty": 1}),
    "lasso": Contest("lasso", NUMBERS, 1, 3, _LASSO, {"penalty": 100}),
    "logistic": Contest("logistic", LABELS, 1, 3, with_intel("linear_model", "LogisticRegression"), {"penalty": 1}),
    "lda": Contest("lda", LABELS, 1, 3, _LDA),
    "qda": Contest("qda", LABELS, 1, 3, _QDA),
    "kmeans": Contest("kmeans", ("clustering",), 1, 3, _KMEANS, {"clusters": CLUSTERS}),
    "pca": Contest("pca", ("clustering",), 1, 3, with_intel("decomposition", "PCA")),
    "survival_forest": Contest(
        "survival_forest", ("survival",), 5, 20, _SURVIVAL, {"trees": SURVIVAL_TREES, "min_leaf": 15}, 2_000, False
    ),
}
