import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import engine
from engine.algorithms import fitting as preparing
from engine.preprocessing.matching import match_inputs
from engine.validation import pipeline
from tests.invented import mixed_frame, table_of, train_mixed

VALIDATIONS = [
    engine.KFold(4),
    engine.KFold(3, group="ward"),
    engine.HoldOut(0.3),
    engine.TrainValidateTest(0.2, 0.2),
    engine.LeaveOneOut(),
    engine.TimeOrdered("seen", 3),
]


def prepared(model, table):
    matrix = model.preprocessor.apply(match_inputs(model.inputs, table)[0])
    return pd.DataFrame(matrix, columns=model.preprocessor.names(model.inputs))


@pytest.mark.parametrize("validation", VALIDATIONS, ids=str)
def test_the_preprocessor_never_sees_a_row_that_it_is_tested_on(validation, monkeypatch):
    seen, tested = {}, []
    fit_preprocessor, predict_outputs = preparing.fit_preprocessor, pipeline.predict_outputs

    def watched_fit(raw, *arguments):
        preprocessor, matrix = fit_preprocessor(raw, *arguments)
        seen[preprocessor] = set(raw[:, 0])  # every row has its own dose
        return preprocessor, matrix

    def watched_predict(preprocessor, shape, raw, work):
        assert not seen[preprocessor] & set(raw[:, 0])
        tested.extend(raw[:, 0])
        return predict_outputs(preprocessor, shape, raw, work)

    monkeypatch.setattr(preparing, "fit_preprocessor", watched_fit)
    monkeypatch.setattr(pipeline, "predict_outputs", watched_predict)
    run = train_mixed("knn", "regression", mixed_frame(40), validation=validation)
    assert len(tested) >= len(run.held_out) > 0


@pytest.mark.parametrize("key", [key for key, entry in engine.ALGORITHMS.items() if "regression" in entry.tasks])
def test_spoiling_some_test_rows_leaves_the_predictions_of_the_others_alone(key):
    frame = mixed_frame(80).astype({"ward": object})
    first = train_mixed(key, "regression", frame, validation=engine.HoldOut()).held_out
    frame.loc[first.rows[::2], ["dose", "weight", "ward", "amount"]] = [1e4, -1e4, "a new ward", 1e6]
    second = train_mixed(key, "regression", frame, validation=engine.HoldOut()).held_out
    assert second.predicted[1::2] == pytest.approx(first.predicted[1::2], rel=1e-12)


def test_filling_scaling_and_coding_match_scikit_learn():
    frame = mixed_frame()
    model = train_mixed("knn", "regression", frame, inputs=["dose", "weight", "ward"], validation=None).model
    reference = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["dose", "weight"]),
        (OneHotEncoder(), ["ward"]),
    ).fit(frame)
    new = mixed_frame(50, seed=1)
    names = ["dose", "weight", "ward = <east>", "ward = north", "ward = south", "ward = (gap)"]
    assert prepared(model, engine.Table.from_frame(new))[names].to_numpy() == pytest.approx(reference.transform(new))


def test_rare_labels_are_pooled_with_unseen_ones():
    table = table_of(ward=pd.Categorical(["a"] * 20 + ["b"] * 20 + ["c", "d", "e"]), y=np.arange(43) * 0.5)
    run = engine.train(table, "y", "knn", validation=None)
    matrix = prepared(run.model, table_of(ward=["b", "d", "new"]))
    assert matrix.to_dict("list") == {"ward = a": [0, 0, 0], "ward = b": [1, 0, 0], "ward = (rare labels)": [0, 1, 1]}
    assert any("3 rare labels" in str(note) for note in run.notes)


def test_date_parts_agree_with_pandas():
    moments = pd.Series(pd.date_range("1968-12-25", periods=900, freq="31h"))
    table = table_of(when=moments, y=np.arange(900) * 0.5)
    matrix = prepared(engine.train(table, "y", "knn", {"date_parts": True}, validation=None).model, table)
    assert np.array_equal(matrix["when (month) = Feb"], moments.dt.month == 2)
    assert np.array_equal(matrix["when (weekday) = Sunday"], moments.dt.day_of_week == 6)
    assert np.array_equal(matrix["when (hour) = 13:00"], moments.dt.hour == 13)


def test_too_many_powers_are_refused_with_the_count():
    table = table_of(**{f"x{n}": np.random.default_rng(n).normal(size=30) for n in range(12)})
    with pytest.raises(engine.InputError, match="4,367 columns"):
        engine.train(table, "x0", "least_squares", {"degree": 5, "products": True})
