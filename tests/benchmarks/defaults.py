"""Our default settings against scikit-learn's, on the tables in ../shared/data/bench.

    python -m tests.benchmarks.defaults [KEY]... [--tables NAME...] [--rows 5000] [--tested 1000]

Both sides train on the same rows and are tested on the same quarter. scikit-learn is given median filling, scaling
and one-hot coding. The exit status is 1 if a method averages more than 0.01 below its peer.
"""

import argparse
import math
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, neighbors, neural_network, svm
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import engine

BENCH = Path(__file__).parents[3] / "shared" / "data" / "bench"
ALLOWANCE = 0.01

# For classes, and for numbers.
PEERS = {
    "logistic": (linear_model.LogisticRegression, None),
    "ridge": (None, linear_model.Ridge),
    "knn": (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor),
    "svm": (svm.SVC, svm.SVR),
    "mlp": (neural_network.MLPClassifier, neural_network.MLPRegressor),
    "random_forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
    "gradient_boosting": (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor),
}
# The file, its target, and columns that are no inputs.
CLASS_TABLES = {
    "adult": ("adult.train.csv", "income"),
    "bank": ("bank_marketing_semicolon.csv", "y"),
    "default": ("default.csv", "default"),
    "gbsg2": ("gbsg2.csv", "event", "time_days"),
    "glass": ("glass.csv", "type"),
    "heart_failure": ("heart_failure.csv", "died", "time_days"),
    "ionosphere": ("ionosphere.csv", "radar_return"),
    "letter": ("letter.csv", "letter"),
    "mnist": ("mnist_5k.csv.gz", "digit"),
    "pima": ("pima_diabetes.csv", "diabetes"),
    "sonar": ("sonar.csv", "object"),
    "spam": ("spam.csv", "class", "split"),
    "titanic": ("titanic.csv", "Survived", "PassengerId", "Name", "Ticket", "Cabin"),
    "vehicle": ("vehicle.csv", "class"),
    "vowel": ("vowel.train.csv", "vowel"),
}
# Only the first two are usually taken so; the others keep the average from resting on two tables.
NUMBER_TABLES = {
    "california": ("california_housing.csv", "median_house_value"),
    "prostate": ("prostate.csv", "lpsa", "split"),
    "faithful": ("old_faithful.csv", "waiting"),
    "arrests": ("us_arrests.csv", "Murder", "State"),
    "glass_index": ("glass.csv", "RI"),
    "pima_mass": ("pima_diabetes.csv", "mass"),
}
TABLES = CLASS_TABLES | NUMBER_TABLES


def load(name, most_rows):
    """The table with its target last."""
    file, target, *unused = TABLES[name]
    frame = engine.read_table(BENCH / file).frame.drop(columns=unused).dropna(subset=target)
    if len(frame) > most_rows:
        frame = frame.sample(most_rows, random_state=0)
    return frame[[*frame.columns.drop(target), target]].reset_index(drop=True)


def peer_score(peer, frame, tested, classes, seed):
    inputs, answers = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy(str if classes else float)
    numbers = list(inputs.select_dtypes("number"))
    labels = list(inputs.columns.drop(numbers))
    inputs = pd.concat([inputs[numbers].astype(float), inputs[labels].astype(object).fillna("").astype(str)], axis=1)
    preprocessor = ColumnTransformer(
        [
            ("numbers", make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numbers),
            ("labels", OneHotEncoder(handle_unknown="ignore", sparse_output=False), labels),
        ]
    )
    model = peer(random_state=seed) if "random_state" in peer().get_params() else peer()
    with warnings.catch_warnings(action="ignore"):  # its defaults often stop before they converge
        pipeline = make_pipeline(preprocessor, model).fit(inputs[~tested], answers[~tested])
        return (accuracy_score if classes else r2_score)(answers[tested], pipeline.predict(inputs[tested]))


def compare(key, name, most_rows, least_tested):
    """Our score and theirs, then our processor seconds and theirs, each averaged over the splits."""
    frame, classes, results = load(name, most_rows), name in CLASS_TABLES, []
    *inputs, target = frame.columns
    task = "classification" if classes else "regression"
    for seed in range(math.ceil(least_tested / (len(frame) // 4))):
        tested = np.random.default_rng(seed).permutation(len(frame)) < len(frame) // 4
        training, test = (engine.Table.from_frame(frame[rows]) for rows in (~tested, tested))
        started = time.process_time()
        run = engine.train(training, target, key, None, inputs, task, engine.TestTable(test), seed)
        between = time.process_time()
        theirs = peer_score(PEERS[key][not classes], frame, tested, classes, seed)
        ours = run.scores["accuracy" if classes else "r2"]
        results.append((ours, theirs, between - started, time.process_time() - between))
    return np.mean(results, axis=0)


def report(key, names, most_rows, least_tested):
    """Prints a line for each table, and says whether the method is within the allowance in each task."""
    print(f"\n{key:<20}{'ours':>8}{'theirs':>8}{'lead':>8}{'our s':>8}{'their s':>8}")
    passed = True
    for measure, tables, peer in zip(("accuracy", "R2"), (CLASS_TABLES, NUMBER_TABLES), PEERS[key], strict=True):
        results = []
        for name in (name for name in names if peer and name in tables):
            results.append(compare(key, name, most_rows, least_tested))
            _print_line(name, *results[-1])
        if results:
            means = np.mean(results, axis=0)
            _print_line(f"mean {measure}", *means)
            passed &= bool(means[0] >= means[1] - ALLOWANCE)
    return passed


def _print_line(name, ours, theirs, our_seconds, their_seconds):
    print(
        f"{name:<20}{ours:8.4f} {theirs:7.4f} {ours - theirs:+7.4f}{our_seconds:8.2f}{their_seconds:8.2f}", flush=True
    )


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("keys", nargs="*", metavar="KEY", help=f"by default all of {', '.join(PEERS)}")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES), metavar="NAME")
    parser.add_argument("--rows", type=int, default=5_000, help="longer tables are sampled down to this")
    parser.add_argument(
        "--tested", type=int, default=1_000, help="a table is split anew until this many rows are tested"
    )
    options = parser.parse_args(arguments)
    if unknown := [key for key in options.keys if key not in PEERS]:
        parser.error(f"there is no comparison for {', '.join(unknown)}; choose from {', '.join(PEERS)}")
    if options.rows < 20 or options.tested < 1:
        parser.error("--rows must be at least 20, and --tested at least 1")
    if not BENCH.is_dir():
        parser.error("the reference data in ../shared is absent")
    behind = []
    for key in options.keys or PEERS:
        if key not in engine.ALGORITHMS:
            print(f"\n{key} is not in the catalogue.")
        elif not report(key, options.tables, options.rows, options.tested):
            behind.append(key)
    if behind:
        print(f"\nMore than {ALLOWANCE} below scikit-learn: {', '.join(behind)}")
    return int(bool(behind))


if __name__ == "__main__":
    sys.exit(main())
