import numpy as np
import pytest

import engine
from engine.explain.inspection.shapley import exact_effects
from engine.export.reasons import effects_of_rows
from tests.invented import fit_all, matrix_table, mixed_frame, numbers, train_mixed


def added(predicted):
    return {each.name: each for each in predicted.added}


def test_effects_are_the_shapley_values_of_pairs_of_inputs():
    rows, background = numbers(6, 4)[0], numbers(5, 4, seed=1)[0]
    weights = np.array([0.1, 0.2, 0.3, 0.3, 0.1])

    def predict(x):
        return x[:, 0] * x[:, 1] + np.sin(x[:, 2]) - np.maximum(x[:, 3], x[:, 0])

    expected = [exact_effects(predict, row, background, engine.Work(), weights) for row in rows]
    np.testing.assert_allclose(effects_of_rows(predict, rows, background, weights), expected, atol=1e-12)


def test_a_lines_reasons_are_its_terms_strongest_first():
    matrix, answers = numbers(300, 3)
    table = matrix_table(matrix, answers)
    columns = added(engine.predict_table(fit_all(table, "least_squares").model, table, reasons=5))
    slopes = np.linalg.lstsq(np.column_stack([matrix, np.ones(300)]), answers)[0][:3]
    terms = (matrix - matrix.mean(axis=0)) * slopes
    assert "reason_4" not in columns and (np.abs(columns["effect_1"].data) >= np.abs(columns["effect_2"].data)).all()
    for rank in "123":
        places = [int(text[1]) for text in columns[f"reason_{rank}"].texts().to_pylist()]
        np.testing.assert_allclose(
            columns[f"effect_{rank}"].data, terms[np.arange(300), places], atol=0.1 * terms.std()
        )


def test_training_rows_are_explained_by_the_fits_that_predicted_them():
    run = train_mixed("knn", "regression", mixed_frame(60), inputs=["dose"], settings={"neighbours": 1})
    predicted = engine.predict_table(run.model, run.dataset.table, run=run, reasons=1)
    starts = predicted.prediction.values - added(predicted)["effect_1"].data
    assert len(np.unique(starts.round(6))) <= 5  # one average for each fold


@pytest.mark.parametrize(("key", "task"), [("logistic", "classification"), ("kmeans", "clustering")])
def test_reasons_for_classes_speak_for_the_predicted_one_and_are_saved(key, task, tmp_path):
    run = train_mixed(key, task, mixed_frame(60))
    predicted = engine.predict_table(run.model, run.dataset.table, reasons=2)
    assert np.mean(added(predicted)["effect_1"].data > 0) > 0.85
    predicted.save(tmp_path / "out.csv")
    assert {"reason_1", "effect_1", "reason_2", "effect_2"} <= set(engine.read_table(tmp_path / "out.csv").names)
