import json
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from desktop.platform.locations import DOCS
from engine.export.onnx import graph, trees
from engine.predictors.reach import CoreRows
from engine.predictors.survival import SurvivalTrees
from engine.storage.schema import PREDICTORS
from tests.conftest import ROOT
from tests.exported import CASES, assert_onnx_agrees, feed, model_of, new_rows, open_onnx
from tests.invented import table_of


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_the_engine(case, tmp_path, monkeypatch):
    monkeypatch.setattr(graph, "CELLS_PER_BLOCK", 500)
    assert_onnx_agrees(model_of(case), new_rows(), tmp_path)


def test_every_shape_that_can_be_exported_is_among_the_cases():
    used = [each for model in map(model_of, CASES) for each in (model.predictor, model.adjusted)]
    used += [member.predictor for member in model_of("blend").predictor.members]
    assert set(PREDICTORS) - set(map(type, used)) == {SurvivalTrees, CoreRows}


@pytest.mark.parametrize("splits_per_step", [0, 1_000])
def test_gaps_and_unseen_labels_take_their_way_through_chained_category_splits(splits_per_step, tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "SPLITS_PER_STEP", splits_per_step)
    random = np.random.default_rng(0)

    def rows(labels):
        columns = {name: random.choice([None, *map(str, range(labels))], 900) for name in "abc"}
        return table_of(
            **{name: pd.Categorical(each) for name, each in columns.items()}, y=random.integers(2, size=900)
        )

    run = engine.train(rows(80), "y", "random_forest", {"trees": 10}, inputs=list("abc"), validation=None)
    assert_onnx_agrees(run.model, rows(90), tmp_path)


def test_takes_raw_columns_in_any_number_of_rows_and_describes_itself(tmp_path, samples):
    table = engine.read_table(samples / "penguins.csv")
    run = engine.train(table, "species", "lda")
    session = assert_onnx_agrees(run.model, table, tmp_path)
    inputs = {each.name: (each.type, each.shape) for each in session.get_inputs()}
    assert list(inputs) == [each.name for each in run.model.inputs]
    assert (inputs["island"], inputs["body_mass_g"]) == (("tensor(string)", ["N", 1]), ("tensor(double)", ["N", 1]))
    assert [each.name for each in session.get_outputs()] == ["prediction", "probabilities"]
    assert session.run(None, feed(session, table.take(np.arange(1))))[0].tolist() == ["Adelie"]

    facts = session.get_modelmeta().custom_metadata_map
    assert json.loads(facts["classes"]) == ["Adelie", "Chinstrap", "Gentoo"]
    assert json.loads(facts["scores"]) == run.scores and facts["version"] == engine.__version__
    assert json.loads(facts["columns"])[0]["labels"] == ["Biscoe", "Dream", "Torgersen"]


def test_labels_may_be_spelt_as_the_engine_allows(tmp_path):
    ward, answers = pd.Categorical(["Ward A", "07", "x", "X", None] * 4), [1.0, 2.0, 3.0, 4.0, 5.0] * 4
    model = engine.train(table_of(ward=ward, y=answers), "y", "cart", {"pruning": 0}, task="regression").model
    spellings = np.array(["WARD A", "ward a", "7", "7.0", "x", "X", "", "nan"], object)[:, None]
    assert open_onnx(model, tmp_path).run(None, {"ward": spellings})[0] == pytest.approx([1, 1, 2, 2, 3, 4, 5, 5])


def test_a_number_that_stood_for_a_gap_in_training_still_does(tmp_path):
    (tmp_path / "t.csv").write_text("dose,y\n1,10\n2,20\n3,30\n9999,20\n")
    table = engine.read_table(tmp_path / "t.csv", gap_marks=[9999])
    model = engine.train(table, "y", "least_squares", inputs=["dose"], task="regression", validation=None).model
    assert open_onnx(model, tmp_path).run(None, {"dose": np.array([[9999.0], [4]])})[0] == pytest.approx([20, 40])


def test_a_column_may_have_any_name(tmp_path):
    values = np.random.default_rng(0).normal(size=(4, 30))
    table = table_of(**dict(zip(["prediction", "_0", 'größe "cm"', "y"], values, strict=True)))
    model = engine.train(table, "y", "ridge", inputs=table.names[:3], validation=None).model
    session = assert_onnx_agrees(model, table, tmp_path)
    assert [each.name for each in session.get_inputs()] == ["prediction_2", "_0", 'größe "cm"']
    assert "“prediction_2”" in str(engine.export_onnx(model, tmp_path / "again.onnx")[0])


def test_the_threshold_changes_the_labels(tmp_path):
    model = model_of("threshold")
    assert list(model.predict(new_rows()).values) != list(replace(model, threshold=None).predict(new_rows()).values)
    assert json.loads(open_onnx(model, tmp_path).get_modelmeta().custom_metadata_map["threshold"]) == model.threshold


def test_a_refusal_leaves_the_earlier_file(tmp_path, monkeypatch):
    (path := tmp_path / "model.onnx").write_bytes(b"earlier")
    monkeypatch.setattr(graph, "MOST_BYTES", 100)
    with pytest.raises(engine.InputError, match="too large"):
        engine.export_onnx(model_of("forest"), path, replace=True)
    with pytest.raises(engine.InputError, match="for a run"):
        engine.export_onnx("a run", path)
    assert path.read_bytes() == b"earlier"


def test_looking_at_the_ways_to_export_does_not_import_onnx():
    script = """
import sys, engine
from engine.export.models import prospects
found = prospects(engine.load_model("tests/engine/storage/stored/logistic-classification.fsmodel"), engine.Work())
assert not found["onnx"].refusal and "onnx" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_the_example_in_the_manual_runs(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = engine.train(engine.read_table(samples / "penguins.csv"), "species", "lda", validation=None).model
    engine.export_onnx(model, "penguins.onnx")
    names = {}
    exec(re.search(r"```python\n(.*?)```", (DOCS / "exporting.md").read_text(encoding="utf-8"), re.S)[1], names)
    assert names["prediction"].tolist() == ["Adelie", "Gentoo"]


def test_exporting_leaves_out_the_library_whose_import_would_freeze_the_window():
    code = "import sys, engine.export.onnx.model; print('ml_dtypes' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "False\n"
