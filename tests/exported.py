"""Uses an exported model as its receiver would, and compares the answers with the engine's."""

import json
from functools import cache

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

import engine
from tests.invented import mixed_frame, train_mixed

CLASSES, NUMBER, PAIR = "classification", "regression", {"target": "pair"}
IMAGE = {"inputs": ["ward", *(f"p{place}" for place in range(9))]}
MEMBERS = [
    {"algorithm": "logistic", "settings": {"penalty": 1, "degree": 2}, "weight": 0.5},
    {"algorithm": "cart", "settings": {"pruning": 0}, "weight": 0.3},
    {"algorithm": "naive_bayes", "settings": {}, "weight": 0.1},
    {"algorithm": "lda", "settings": {}, "weight": 0.1, "shape": "bends"},
]
# Every fitted shape and every kind of preparation: the method, task, settings and other arguments of `train`.
CASES = {
    "baseline": ("baseline", CLASSES, {}),
    "powers": ("least_squares", NUMBER, {"degree": 2, "products": True, "date_parts": True}),
    "no intercept": ("least_squares", NUMBER, {"intercept": False}),
    "unscaled": ("ridge", NUMBER, {"normalise": False, "penalty": 1}),
    "components": ("logistic", CLASSES, {"components": 4, "date_parts": True, "penalty": 1}),
    "threshold": ("logistic", CLASSES, {"penalty": 1}, PAIR | {"positive": "a", "threshold": 0.9}),
    "lda": ("lda", CLASSES, {}),
    "qda": ("qda", CLASSES, {}, PAIR),
    "naive bayes": ("naive_bayes", CLASSES, {"date_parts": True}, PAIR),
    "tree": ("cart", NUMBER, {"pruning": 0, "date_parts": True}),
    "one leaf": ("cart", CLASSES, {"min_leaf": 100}),
    "c4.5": ("c45", CLASSES, {"confidence": 0.5}, PAIR),
    "id3": ("id3", CLASSES, {}, PAIR),
    "forest": ("random_forest", CLASSES, {"trees": 8}, PAIR),
    "boosting": ("gradient_boosting", CLASSES, {"trees": 6}),
    "weighted median": ("adaboost", NUMBER, {"trees": 9, "max_depth": 3}),
    "weighted vote": ("adaboost", CLASSES, {"trees": 9, "max_depth": 2}, PAIR),
    "bagged": ("bagging", NUMBER, {"base": "least_squares", "copies": 3}),
    "linear svm": ("svm", CLASSES, {"kernel": "linear"}),
    "svm": ("svm", CLASSES, {}),
    "balanced svm": ("svm", CLASSES, {"class_weights": "balanced"}),
    "balanced forest": ("random_forest", CLASSES, {"trees": 8, "min_leaf": 9, "class_weights": "balanced"}),
    "polynomial": ("kernel_ridge", NUMBER, {"kernel": "polynomial", "penalty": 1}),
    "network": ("mlp", CLASSES, {"layers": [5, 3], "epochs": 5, "activation": "sigmoid"}, PAIR),
    "convolution": ("cnn", NUMBER, {"layers": ["conv 2x3", "pool 2", "conv 3x2", 4], "epochs": 2}, IMAGE),
    "blend": ("blend", CLASSES, {"members": MEMBERS}, PAIR | {"positive": "a", "threshold": 0.7}),
    "log": ("ridge", NUMBER, {"target_scale": "log"}, {"target": "days", "validation": engine.KFold(2)}),
    "root": ("random_forest", NUMBER, {"trees": 8, "target_scale": "root"}, {"target": "days"}),
    "k-means": ("kmeans", "clustering", {}),
    "neighbours": ("knn", CLASSES, {"neighbours": 4}, PAIR),
}


def open_onnx(model, folder):
    engine.export_onnx(model, folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])


def feed(session, table):
    def values(column, kind):
        if kind != "category":
            return column.data if column.continuous else np.full(len(column), np.nan)
        return np.array(column.texts().fill_null("").to_pylist(), object)

    columns = json.loads(session.get_modelmeta().custom_metadata_map["columns"])
    return {each["input"]: values(table[each["name"]], each["kind"])[:, None] for each in columns}


def assert_agrees(expected, values, beside, intervals=None):
    """`beside` are the probabilities, or the ends of the intervals."""
    if expected.classes:
        assert list(values) == list(expected.values)
    else:
        assert np.array(values, float) == pytest.approx(expected.values, rel=1e-9, abs=1e-7)
    wanted = expected.probabilities
    if intervals and intervals.usual_percent:
        wanted = np.column_stack(intervals.around(expected.values, intervals.usual_percent))
    assert (beside is None) == (wanted is None)
    if beside is not None:
        assert np.array(beside, float) == pytest.approx(wanted, rel=1e-9, abs=1e-7)


def assert_onnx_agrees(model, table, folder):
    session = open_onnx(model, folder)
    values, *others = session.run(None, feed(session, table))
    assert_agrees(model.predict(table), values, np.column_stack(others) if others else None, model.intervals)
    return session


@cache
def model_of(case):
    key, task, settings, *options = CASES[case]
    frame = mixed_frame(120)
    frame["pair"] = np.where(frame.amount + frame.weight.fillna(60) / 4 > 22, "a", 'b "2"')
    frame["seen"] += pd.to_timedelta(np.arange(120) % 5 * 5, "h")
    if key == "cnn":
        frame = frame.assign(**{f"p{place}": np.sin(frame.dose * place) for place in range(9)})
    return train_mixed(
        key, task, frame, settings=settings, **{"validation": None} | (options[0] if options else {})
    ).model


@cache
def new_rows():
    """With gaps, unseen labels and dates far from those in training."""
    frame = mixed_frame(24, seed=1).astype({"ward": object})
    frame = frame.assign(**{f"p{place}": np.sin(frame.dose * place) for place in range(9)})
    frame.loc[0, "ward"], frame.loc[1, "ward"], frame.loc[2, "dose"] = "never seen", "NORTH", None
    frame.loc[3, ["level", "weight", "ward", "seen"]] = None
    frame.loc[4:7, "seen"] = pd.to_datetime(
        ["1969-12-31 23:59", "2000-02-29 05:00", "2024-03-01 00:00", "2025-12-31 20:00"]
    )
    return engine.Table.from_frame(frame)
