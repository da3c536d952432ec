import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import engine
from tests.invented import mixed_frame, table_of, train_mixed


@pytest.fixture(scope="module")
def classifier():
    return train_mixed("logistic", "classification").model


@pytest.fixture(scope="module")
def regressor():
    return train_mixed("ridge", "regression").model


def predict(model, frame, **options):
    return engine.predict_table(model, engine.Table.from_frame(frame), **options)


def by_code(predicted):
    return {note.code: note.params for note in predicted.notes}


def notes_of(predicted):
    return " ".join(map(str, predicted.notes))


def sloping(rows, seed, noise):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 10, rows)
    errors = {
        "even": random.normal(size=rows),
        "skewed": random.exponential(2, rows),
        "growing": 0.3 * x * random.normal(size=rows),
    }
    return table_of(x=x, y=3 * x + errors[noise])


@pytest.mark.parametrize("noise", ["even", "skewed", "growing"])
def test_intervals_hold_their_share_of_new_values(noise):
    model, fresh = engine.train(sloping(4_000, 0, noise), "y", "least_squares").model, sloping(20_000, 1, noise)
    for percent in (50, 80, 90, 95, 99):
        spread = np.sqrt(percent * (100 - percent) * (1 / 4_000 + 1 / 20_000))
        held = 100 * engine.predict_table(model, fresh, coverage=percent).scores["coverage"]
        assert held == pytest.approx(percent, abs=3 * spread)


def test_intervals_widen_where_the_errors_do():
    model, fresh = engine.train(sloping(4_000, 0, "growing"), "y", "least_squares").model, sloping(20_000, 1, "growing")
    (lower, upper), x, y = engine.predict_table(model, fresh).interval, fresh["x"].data, fresh["y"].data
    for rows in (x < 4, x > 7):
        assert ((lower <= y) & (y <= upper))[rows].mean() == pytest.approx(0.9, abs=0.03)


def test_intervals_hold_on_average_with_few_rows_and_a_model_that_learns_them_by_heart():
    fresh = sloping(1_000, 99, "even")
    models = (engine.train(sloping(40, seed, "even"), "y", "knn", {"neighbours": 1}).model for seed in range(30))
    assert 0.88 < np.mean([engine.predict_table(model, fresh).scores["coverage"] for model in models]) < 0.96


def test_intervals_hold_for_new_groups_when_few_were_seen():
    def wards(count, seed):
        random = np.random.default_rng(seed)
        ward, x = np.repeat(np.arange(count), 20), random.uniform(0, 10, 20 * count)
        return table_of(x=x, ward=ward, y=x + random.normal(0, 2, count)[ward] + random.normal(size=20 * count))

    fresh, test = wards(300, 99), engine.KFold(5, "ward")
    runs = (engine.train(wards(10, seed), "y", "least_squares", inputs=["x"], validation=test) for seed in range(40))
    assert 0.88 < np.mean([engine.predict_table(run.model, fresh).scores["coverage"] for run in runs]) < 0.96


def test_an_interval_that_the_test_cannot_support_is_withheld():
    table = sloping(40, 0, "even")
    few = engine.predict_table(engine.train(table, "y", "least_squares").model, table, coverage=99)
    untested = engine.predict_table(engine.train(table, "y", "least_squares", validation=None).model, table)
    assert few.interval is None and "at least 199 tested rows" in notes_of(few)
    assert untested.interval is None and "untested_intervals" in by_code(untested)


def test_columns_match_in_any_order_case_and_spacing(regressor):
    frame = mixed_frame(30, 1)
    muddled = frame[frame.columns[::-1]].rename(columns=lambda name: f" {name.upper()} ")
    plain, found = predict(regressor, frame), predict(regressor, muddled)
    assert (found.prediction.values == plain.prediction.values).all() and found.scores == plain.scores


def test_an_absent_column_is_named_and_another_can_stand_in(regressor):
    frame = mixed_frame(30, 1)
    renamed = frame.rename(columns={"dose": "mg"})
    with pytest.raises(engine.InputError, match="lacks the column “dose”"):
        predict(regressor, renamed)
    mapped, left = (predict(regressor, renamed, columns={"dose": source}) for source in ("mg", None))
    assert (mapped.prediction.values == predict(regressor, frame).prediction.values).all()
    assert (left.prediction.values == predict(regressor, frame.assign(dose=np.nan)).prediction.values).all()
    assert "“mg” was used as the model's “dose”" in notes_of(mapped) and "empty in all 30 rows" in notes_of(left)


def test_strange_rows_are_flagged_and_saved_in_their_places(regressor, tmp_path):
    frame = mixed_frame(6, 1).assign(ward=["north", "moon", "south", "north", "moon", None])
    frame.loc[[2, 4], "dose"] = 500
    predicted = predict(regressor, frame)
    predicted.save(tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv")
    assert list(saved.columns) == [*frame.columns, "prediction", "lower_90", "upper_90", "warning"]
    assert saved.dose.tolist() == pytest.approx(frame.dose.tolist())
    label, far = "unseen label: ward", "far outside training: dose"
    assert saved.warning.fillna("").tolist() == ["", label, far, "", f"{label}; {far}", ""]
    assert "rows 2 and 5" in notes_of(predicted) and "rows 3 and 5" in notes_of(predicted)


def test_predictions_are_saved_beside_the_original_cells(tmp_path):
    (tmp_path / "new.csv").write_text("code,dose,Prediction\n007,0.50,x\n010,10,y\n")
    model = train_mixed("lda", "classification", mixed_frame(), inputs=["dose"]).model
    engine.predict_table(model, engine.read_table(tmp_path / "new.csv")).save(tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv", dtype=str)
    assert saved.iloc[:, :4].to_dict("list") == {
        "code": ["007", "010"],
        "dose": ["0.50", "10"],
        "Prediction": ["x", "y"],
        "prediction_2": ["low", "'=high"],
    }
    assert list(saved.columns[4:]) == ["probability_=high", "probability_low", "probability_mid"]
    assert saved.iloc[:, 4:].astype(float).sum(axis=1).tolist() == pytest.approx([1, 1])


def test_true_numbers_are_scored_where_they_are_given(regressor):
    frame = mixed_frame(80, 1)
    frame.loc[:4, "amount"] = np.nan
    predicted = predict(regressor, frame)
    actual, values = frame.amount[5:], predicted.prediction.values[5:]
    assert predicted.scores["r2"] == pytest.approx(metrics.r2_score(actual, values))
    assert predicted.scores["mae"] == pytest.approx(metrics.mean_absolute_error(actual, values))
    assert by_code(predicted)["rows_unscored"]["rows"] == 5
    assert predict(regressor, frame.drop(columns="amount")).scores == {}


def test_true_classes_are_scored_and_a_new_one_counts_as_wrong(classifier):
    frame = mixed_frame(80, 1)
    frame.loc[:9, "outcome"] = "low"
    frame.loc[10:12, "outcome"] = "other"
    predicted = predict(classifier, frame)
    assert predicted.scores["accuracy"] == pytest.approx(np.mean(frame.outcome == predicted.prediction.values))
    assert by_code(predicted)["unseen_classes"]["rows"] == 3


def test_answers_that_cannot_be_scored_do_not_stop_the_predictions(classifier):
    predicted = predict(classifier, mixed_frame(20, 1).assign(outcome="other"))
    assert (len(predicted.prediction.values), predicted.scores) == (20, {})
    assert "not_scored" in by_code(predicted)


def test_a_new_file_and_a_typed_case_are_read_as_the_training_file_was(tmp_path):
    lines = [f"{day:02}/03/2024;{day * 7 % 5},25;{day + day * 7 % 5},25" for day in range(1, 29)]
    (tmp_path / "old.csv").write_text("\n".join(["when;size;y", *lines]))
    (tmp_path / "new.csv").write_text("when;size;y\n04/03/2024;1,250;5,250\n05/03/2024;2,500;7,500\n")
    model = engine.train(engine.read_table(tmp_path / "old.csv"), "y", "least_squares", inputs=["when", "size"]).model
    predicted = engine.predict_table(model, engine.read_table(tmp_path / "new.csv"))
    assert predicted.prediction.values == pytest.approx([5.25, 7.5])
    assert predicted.scores["mae"] == pytest.approx(0, abs=1e-6)
    for size in ("1,25", "1.25", 1.25):
        case = engine.one_case(model, {"when": "04/03/2024", "size": size})
        assert model.predict(case).values == pytest.approx([5.25])


def test_the_training_files_mark_for_a_gap_holds_for_answers_and_typed_cases(tmp_path):
    (tmp_path / "old.csv").write_text("x,y\n999,999\n" + "".join(f"{x % 17}.5,{x % 17 * 2 + 1}\n" for x in range(40)))
    (tmp_path / "new.csv").write_text("x,y\n1.5,3\n2.5,999\n3.5,7\n")
    marked = tuple(engine.ColumnOptions(name, gap_marks=("999",)) for name in "xy")
    table = engine.read_table(tmp_path / "old.csv", engine.ReadOptions(columns=marked))
    model = engine.train(table, "y", "least_squares", task="regression").model
    assert engine.predict_table(model, engine.read_table(tmp_path / "new.csv")).scores["mae"] < 1e-6
    assert engine.one_case(model, {"x": "999"})["x"].gap_count == 1
