"""The contract that every catalogue entry keeps, for each of its tasks."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import engine
import engine.core.work
from engine.core.charts import Chart, Sheet
from engine.export.chart_numbers import save_numbers
from tests.exported import assert_onnx_agrees
from tests.invented import INPUTS, mixed_frame, train_mixed
from tests.projects import assert_can_be_stored, assert_same, project_with, reopened

pytestmark = pytest.mark.parametrize(
    ("key", "task"), [(key, task) for key, entry in engine.ALGORITHMS.items() for task in entry.tasks]
)
GOOD = {"classification": 0.85, "regression": 0.8, "survival": 0.8}


@cache
def trained(key, task):
    return train_mixed(key, task, validation=engine.KFold(3))


def new_rows():
    frame = mixed_frame(60, seed=1)[INPUTS].astype({"ward": object})
    frame.loc[0, "ward"] = "never seen"
    frame.loc[1, :] = None
    return frame


def outputs(model, frame):
    result = model.predict(engine.Table.from_frame(frame))
    assert len(result.values) == len(frame)
    return next(each for each in (result.probabilities, result.codes, result.values) if each is not None)


def test_learns_a_plain_pattern(key, task):
    run, headline = trained(key, task), task.headlines[0]
    if key == "baseline":
        assert run.scores == pytest.approx(run.baseline_scores)
    elif task == "clustering":
        frame = mixed_frame()
        found = train_mixed(key, task, inputs=["dose", "level"]).model.predict(engine.Table.from_frame(frame))
        assert adjusted_rand_score(frame.outcome, found.values) > 0.9
    else:
        assert run.scores[headline] > GOOD[task]


def test_predictions_are_sound_with_gaps_and_unseen_labels(key, task):
    model = trained(key, task).model
    result = model.predict(engine.Table.from_frame(new_rows()))
    assert any("never seen" in str(note) for note in result.notes)
    assert np.isfinite(outputs(model, new_rows()).astype(float)).all()
    if result.probabilities is not None:
        assert (result.probabilities >= 0).all()
        assert result.probabilities.sum(axis=1) == pytest.approx(1)
        assert list(result.values) == [result.classes[code] for code in result.probabilities.argmax(axis=1)]


def test_same_seed_same_result_on_any_number_of_threads(key, task, monkeypatch):
    first = trained(key, task)
    monkeypatch.setattr(engine.core.work, "THREADS", 1)
    again = train_mixed(key, task, validation=engine.KFold(3))
    assert again.scores == first.scores
    assert np.array_equal(outputs(again.model, new_rows()), outputs(first.model, new_rows()))


def test_inputs_are_left_untouched(key, task):
    pipeline = trained(key, task).pipeline
    examples = pipeline.dataset.examples()
    before = examples.raw.copy(), examples.answers.copy()
    pipeline.fit(examples, engine.Work()).outputs(examples.raw, engine.Work())
    assert np.array_equal(examples.raw, before[0], equal_nan=True)
    assert np.array_equal(examples.answers, before[1])


def test_batch_size_and_column_order_are_irrelevant(key, task):
    model, frame = trained(key, task).model, new_rows()
    pieces = [outputs(model, frame.iloc[rows, ::-1]) for rows in (slice(0, 1), slice(1, 2), slice(2, 9), slice(9, 60))]
    assert np.concatenate(pieces) == pytest.approx(outputs(model, frame), rel=1e-9, abs=1e-9)


def test_saving_and_loading_is_exact(key, task, tmp_path):
    model = trained(key, task).model
    engine.save_model(model, tmp_path / "saved.fsmodel")
    loaded = engine.load_model(tmp_path / "saved.fsmodel")
    assert np.array_equal(outputs(loaded, new_rows()), outputs(model, new_rows()))
    assert (loaded.settings, loaded.scores, loaded.classes) == (model.settings, model.scores, model.classes)


def test_a_project_brings_the_run_back_whole(key, task, tmp_path):
    run = trained(key, task)
    assert_same(reopened(project_with(run.dataset.table, runs=[run]), tmp_path).runs[1], run)


def test_onnx_gives_the_same_predictions(key, task, tmp_path):
    model = trained(key, task).model
    if key in ("survival_forest", "hierarchical", "dbscan", "forest_clustering"):
        with pytest.raises(engine.InputError, match=r"ONNX.*;"):
            engine.export_onnx(model, tmp_path / "model.onnx")
    else:
        assert_onnx_agrees(model, engine.Table.from_frame(new_rows()), tmp_path)


def test_reports_progress_and_stops_when_asked(key, task):
    reported = []
    train_mixed(key, task, validation=None, work=engine.Work(lambda fraction, _: reported.append(fraction)))
    assert reported[-1] == 1

    after_stop = []
    work = engine.Work(lambda fraction, _: (after_stop.append(fraction), work.stop()))
    with pytest.raises(engine.Stopped):
        train_mixed(key, task, work=work)
    assert len(after_stop) <= engine.core.work.THREADS


def test_every_picture_draws_and_exports(key, task, tmp_path):
    run = trained(key, task)
    views = engine.run_views(run)
    assert set(engine.ALGORITHMS[key].pictures) <= set(views)
    for view in views.values():
        options = [option for option in view.options(run) if option.kind == "choice"]
        for chosen in [{}, *({option.name: option.choices[-1][0]} for option in options)]:
            picture = view.attempt(run, chosen, engine.Work()).picture
            assert not isinstance(picture, str), (view.key, chosen, picture)
            assert picture.title and picture.caption
            assert not isinstance(picture, Chart) or picture.layers
            assert not isinstance(picture, Sheet) or picture.rows
            save_numbers(picture, tmp_path / "numbers.csv")
            assert_can_be_stored(picture)


def test_every_setting_is_explained_and_checked(key, task):
    for setting in engine.ALGORITHMS[key].settings_for(task):
        assert setting.help.endswith(".") and setting.check(setting.default) == setting.default
        beyond = [setting.low - 1, setting.high * 2 + 1, float("nan")] if setting.kind in ("whole", "number") else []
        for wrong in ["nonsense", *beyond]:
            with pytest.raises(engine.InputError, match=setting.label.split("(")[0]):
                train_mixed(key, task, settings={setting.name: wrong})


def test_every_choice_and_lowest_value_trains_or_is_plainly_refused(key, task):
    frame = mixed_frame(60)
    for setting in engine.ALGORITHMS[key].settings_for(task):
        values = {"choice": [value for value, _ in setting.choices], "flag": [True, False]}.get(setting.kind, [])
        values += [setting.low, min(setting.low + 1, setting.high)] if setting.kind in ("whole", "number") else []
        needs = {setting.when[0]: setting.when[1][0]} if setting.when else {}
        for value in set(values) - {setting.default}:
            try:
                model = train_mixed(key, task, frame, settings=needs | {setting.name: value}, validation=None).model
            except engine.InputError as refusal:
                assert ";" in str(refusal), "a refusal names the remedy too"
            else:
                assert np.isfinite(outputs(model, new_rows()).astype(float)).all(), (setting.name, value)


DEGENERATE = {
    "four rows": lambda frame: frame.head(4),
    "constant inputs": lambda frame: frame.assign(dose=1.0, level=0.0, weight=2.0, ward="x", seen=frame.seen[0]),
    "empty input": lambda frame: frame.assign(weight=np.nan),
    "repeated input": lambda frame: frame.assign(weight=frame.dose * 100),
    "repeated rows": lambda frame: pd.concat([frame.head(6)] * 8, ignore_index=True),
    "huge numbers": lambda frame: frame.assign(weight=frame.weight * 1e200, level=frame.level * 1e-200),
    "class of one row": lambda frame: frame.assign(outcome=["lone", *frame.outcome[1:]]),
    "every label different": lambda frame: frame.assign(ward=[f"w{row}" for row in range(len(frame))]),
}
NOTHING_TO_DRAW = {
    "four rows": {"bias_variance", "learning_curve", "pruning"},
    "class of one row": {"live"},
    "constant inputs": {"class_profiles", "discriminants"},
}
# These train again many times, by the same code for every method, so a few quick methods try them on odd tables.
RETRAINING, QUICK = {"bias_variance", "learning_curve", "validation_curve"}, {"ridge", "logistic", "knn", "cart"}


@pytest.mark.parametrize("case", DEGENERATE)
def test_degenerate_data_is_handled_or_plainly_refused(key, task, case, tmp_path):
    frame = DEGENERATE[case](mixed_frame(48))
    try:
        run = train_mixed(key, task, frame, validation=engine.KFold(2))
    except engine.InputError as refusal:
        assert ";" in str(refusal), "a refusal names the remedy too"
        return
    assert np.isfinite(list(run.scores.values())).all()
    engine.save_model(run.model, tmp_path / "saved.fsmodel")
    assert np.isfinite(outputs(engine.load_model(tmp_path / "saved.fsmodel"), frame).astype(float)).all()
    for view in engine.run_views(run).values():
        if view.key in RETRAINING and key not in QUICK:
            continue
        picture = view.attempt(run, {}, engine.Work()).picture
        if isinstance(picture, str):
            assert view.key in {"misjudged", *NOTHING_TO_DRAW.get(case, ())}, picture  # it may misjudge none
        else:
            assert_can_be_stored(picture)
    engine.save_project(project_with(run.dataset.table, runs=[run]), tmp_path / "saved.fsproject", compress=False)


def test_unscaled_numbers_whose_squares_overflow_are_refused_unless_the_method_needs_no_scaling(key, task):
    entry, frame = engine.ALGORITHMS[key], mixed_frame(48)
    frame["level"] *= 1e200
    defaults = {setting.name: setting.default for setting in entry.settings_for(task)}
    settings = {"normalise": False} if "normalise" in defaults else {}
    if entry.coding_for(defaults) in ("native", "image"):
        assert np.isfinite(
            outputs(train_mixed(key, task, frame, settings=settings, validation=None).model, frame)
        ).all()
    else:
        with pytest.raises(engine.InputError, match="turn on Normalise numbers"):
            train_mixed(key, task, frame, settings=settings, validation=None)


def test_reasons_add_up_to_the_prediction(key, task):
    table = engine.Table.from_frame(new_rows())
    reasons = engine.prediction_reasons(trained(key, task).model, table, seconds=0)
    assert reasons.base + reasons.effects.sum() == pytest.approx(reasons.prediction, abs=1e-6)
