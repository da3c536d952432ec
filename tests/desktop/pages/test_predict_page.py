import numpy as np
import pandas as pd
import pytest

import engine
from desktop.pages.predict.mapping_dialog import MappingDialog
from desktop.services import operations
from engine.edits.formulas.formula import AddFormula
from engine.export.predictions import predict_table
from tests.invented import INPUTS, mixed_frame, table_of, train_mixed


@pytest.fixture(scope="module")
def model():
    return train_mixed("ridge", "regression").model


@pytest.fixture
def page(user, model, tmp_path):
    engine.save_model(model, tmp_path / "amount.fsmodel")
    user.open(tmp_path / "amount.fsmodel")
    return user.window.workspace.predict


def test_a_typed_case_changes_the_answer_its_interval_and_its_reasons(user, page, model):
    bar, panel = page.tabs.tabBar(), page.case
    user.click(bar, bar.tabRect(1).center())
    assert list(panel.form.boxes) == INPUTS
    user.type(panel.form.boxes["dose"], "11")
    user.choose(panel.form.boxes["ward"], "<east>")
    expected = model.predict(engine.one_case(model, panel.form.values)).values[0]
    assert panel.answer.text() == f"amount: {expected:.4g}" and "90 times in 100" in panel.uncertainty.text()
    assert panel.pictures.picture.y.ticks[0] == "dose = 11" and "ward = <east>" in panel.pictures.picture.y.ticks
    user.choose(page.coverage.box, "50%")
    assert "50 times in 100" in panel.uncertainty.text()

    user.type(panel.form.boxes["dose"], "lots")
    user.wait()
    assert "type a number" in panel.uncertainty.text() and not panel.pictures.isVisible()
    user.click(panel.reset)
    assert user.look_at(panel.pictures, "What if", input="ward").x.label == "ward"


def test_a_file_is_mapped_scored_flagged_saved_and_explained(user, page, model, tmp_path):
    frame = mixed_frame(30, 1)
    frame.loc[0, "level"] = 9_000
    frame.rename(columns={"dose": "mg", "weight": "Weight (kg)", "ward": "WARD"}).to_csv(
        tmp_path / "new.csv", index=False
    )
    user.click(page.choose_file)
    user.pick_file(tmp_path / "new.csv")
    assert "lacks the columns “dose” and “weight”" in page.message.text() and not page.save_button.isEnabled()
    user.choose(page.stand_ins.boxes["dose"], "mg")
    assert "lacks the column “weight”" in page.message.text()
    box = page.stand_ins.boxes["weight"]
    assert box.itemText(1) == "Weight (kg)" and "WARD" not in box.values
    user.choose(box, "Weight")
    assert "30 rows with a true answer" in page.verdict.text()

    user.click(page.save_button)
    user.pick_file(tmp_path / "out.csv")
    saved, expected = pd.read_csv(tmp_path / "out.csv"), model.predict(engine.Table.from_frame(frame)).values
    assert saved.prediction.tolist() == pytest.approx(expected)
    assert saved.warning.dropna().to_dict() == {0: "far outside training: level"}

    user.click(page.explain)
    assert page.case.isVisible() and page.case.case.prediction.values[0] == pytest.approx(expected[0])


def test_one_case_asks_for_what_a_formula_is_made_from(penguins):
    operations.apply_step(penguins.window.context, AddFormula("shape", "bill_length_mm / bill_depth_mm"))
    penguins.wait()
    run = engine.train(penguins.document.table, "species", "lda", inputs=["shape", "island"])
    penguins.document.add_run(run)
    page = penguins.go_to("Predict")
    penguins.click(page.use_open)
    penguins.click(page.explain)
    assert page.case.form.values == {"bill_length_mm": "39.1", "bill_depth_mm": "18.7", "island": "Torgersen"}
    penguins.type(page.case.form.boxes["bill_depth_mm"], "10")
    penguins.wait()
    assert page.case.case.table["shape"].data[0] == pytest.approx(3.91)


def test_the_selected_row_is_the_one_explained(penguins):
    penguins.train(method="Logistic")
    penguins.document.select(np.arange(344) == 41)
    assert "row 42" in penguins.look_at(penguins.window.workspace.model.pictures, "Reasons").title


def test_a_file_does_not_linger_for_a_model_of_another_table(penguins, samples):
    penguins.train(method="Naive Bayes")
    page = penguins.go_to("Predict")
    penguins.click(page.use_open)
    chosen = penguins.document.table
    penguins.open(samples / "iris.csv")
    penguins.train(method="Naive Bayes")
    penguins.go_to("Predict")
    assert page.message.text().startswith("Choose the file") and not page.file_name.text() and not page.stand_ins.boxes

    penguins.document.set_table_to_predict(chosen)
    penguins.train(method="Linear discriminant")
    penguins.go_to("Predict")
    assert len(page.stand_ins.boxes) == 4, "one that was chosen for this table's models can still be matched"


def test_a_threshold_is_stated_beside_the_predictions():
    run = train_mixed("logistic", "classification", mixed_frame().query("outcome != 'mid'"), threshold=0.11)
    notes = predict_table(run.model, run.dataset.table).notes
    assert any(note.text.endswith("wherever its probability is at least 0.11.") for note in notes)


def test_one_case_leaves_a_mostly_blank_input_empty_and_shows_labels_whole(user):
    remark = "family informed by phone"
    frame = mixed_frame(60).assign(notes=[remark, "seen", None, None, None] * 12, rare=[1, 2, None, None, None] * 12)
    table = engine.Table.from_frame(frame)
    user.document.open_table(table)
    user.document.add_run(engine.train(table, "amount", "ridge", inputs=["dose", "notes", "rare"]))
    page = user.go_to("Predict")
    user.click(page.tabs.tabBar(), page.tabs.tabBar().tabRect(1).center())
    form = page.case.form
    assert [name for name, value in form.values.items() if value] == ["dose"]
    box = form.boxes["notes"]
    assert box.width() > box.fontMetrics().horizontalAdvance(remark) + 30
    assert box.mapTo(form, box.rect().topRight()).x() < form.width()


def open_model_of(user, folder, **columns):
    model = engine.train(table_of(**columns), "y", "least_squares", task="regression", validation=None).model
    engine.save_model(model, folder / "own.fsmodel")
    user.open(folder / "own.fsmodel")
    return user.window.workspace.predict


def test_millimetres_are_refused_until_they_are_mapped_to_the_bands(user, tmp_path):
    page = open_model_of(user, tmp_path, size=["<=20", "20-50", ">50"] * 4, y=[1.0, 2, 3] * 4)
    (tmp_path / "new.csv").write_text("ward,size\na,12\nb,21\nc,35\nd,60\n")
    user.click(page.choose_file)
    user.pick_file(tmp_path / "new.csv")
    assert "but training had “<=20”" in page.message.text() and not page.save_button.isEnabled()
    user.click(page.map_values)
    dialog = user.dialog(MappingDialog)
    user.type(dialog.boxes["20-50"], "25")
    user.click(dialog.predict)
    assert page.predicted.prediction.values == pytest.approx([1, 1, 2, 3])
    assert page.predicted.source.names == ("ward", "size", "size (mapped)")


def test_one_case_ticks_its_choices(user, tmp_path):
    page = open_model_of(
        user, tmp_path, x=["a", "b", "c", "a;b", "b;c", "c;a", None] * 2, y=[1.0, 2, 4, 3, 6, 5, 0] * 2
    )
    page.tabs.setCurrentIndex(1)
    user.click(page.case.clear)
    box = page.case.form.boxes["x"]
    box.menu().popup(box.pos())
    for choice in "abc":
        user.click_item(box.list, choice)
    box.menu().close()
    user.wait()
    assert page.case.answer.text() == "y: 7"


def test_a_survival_model_answers_at_the_times_typed(user, page, tmp_path):
    assert not page.times.isVisible()
    model = train_mixed("survival_forest", "survival", validation=None).model
    engine.save_model(model, tmp_path / "time.fsmodel")
    user.open(tmp_path / "time.fsmodel")
    rows, time = engine.Table.from_frame(mixed_frame(20, seed=2)), model.landmarks[0] / 2
    user.document.set_table_to_predict(rows)
    user.type(page.times.box, "soon")
    user.wait()
    assert page.predicted is None and "soon" in page.message.text()
    user.type(page.times.box, f"0 {time}")
    user.wait()
    assert (
        pytest.approx(model.survival(rows, [0, time])) == np.array([each.data for each in page.predicted.added[1:3]]).T
    )
    user.click(page.tabs.tabBar(), page.tabs.tabBar().tabRect(1).center())
    assert page.case.case.times == (0, time)
    user.type(page.times.box, str(time))
    user.wait()
    assert page.case.case.times == (time,)
    user.choose(page.model, "amount")
    assert page.case.case.times == () and not page.times.isVisible()
