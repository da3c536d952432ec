"""Uses an exported model as its receiver would, and compares the answers with the engine's."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest

import engine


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


def assert_agrees(expected, values, probabilities):
    if expected.classes:
        assert list(values) == list(expected.values)
    else:
        assert np.array(values, float) == pytest.approx(expected.values, rel=1e-9, abs=1e-7)
    assert (probabilities is None) == (expected.probabilities is None)
    if probabilities is not None:
        assert np.array(probabilities, float) == pytest.approx(expected.probabilities, abs=1e-7)


def assert_onnx_agrees(model, table, folder):
    session = open_onnx(model, folder)
    values, *probabilities = session.run(None, feed(session, table))
    assert_agrees(model.predict(table), values, probabilities[0] if probabilities else None)
    return session
