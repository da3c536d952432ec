"""From a file to exported pictures, a saved model and predictions, through the real controls."""

from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

import engine
from desktop.pages.model.inputs_dialog import InputsDialog
from desktop.services import operations
from engine.core.charts import Bars
from tests.invented import QUESTIONS, mixed_frame


@pytest.mark.parametrize(
    ("sample", "target", "linear", "first", "plane"),
    [
        ("penguins.csv", "species", "Logistic", "Confusion", "Regions"),
        ("auto_mpg.csv", "mpg", "Linear regression", "Predicted", "Surface"),
    ],
)
def test_open_train_judge_export_restart_and_predict(start, samples, tmp_path, sample, target, linear, first, plane):
    user = start()
    user.open(samples / sample)
    assert user.window.windowTitle() == f"{sample} – Fitscope"
    user.train(target, linear)
    run = user.train(method="Random forest")
    page, table = user.go_to("Model"), engine.read_table(samples / sample)
    assert run.scores == engine.train(table, target).scores
    assert page.summary.text() == run.summary
    names = [page.leaderboard.topLevelItem(row).text(0) for row in range(4)]
    assert (names[0], names[3]) == (target, "Baseline") and "2. Random forest" in names

    assert target in user.look_at(page.pictures, first).title
    assert "usual at each place" in user.look_at(page.pictures, plane).footnote
    assert "held at" in user.look_at(page.pictures, plane, plane="Two, others fixed").footnote
    assert user.look_at(page.pictures, plane, plane="Principal").x.label.startswith("Component 1")
    for name, extension in (("PNG", "png"), ("SVG", "svg"), ("PDF", "pdf"), ("Numbers", "csv")):
        user.export(page.pictures, name, tmp_path / "plot")
        assert (tmp_path / f"plot.{extension}").stat().st_size > 1_000
    assert QImage(str(tmp_path / "plot.png")).width() == round(16 / 2.54 * 300)
    assert "components are held at zero" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    user.click(page.pictures.copy)
    assert not QGuiApplication.clipboard().image().isNull()

    user.click(page.save_button)
    user.pick_file(tmp_path / "model")
    user.window.leave()

    user = start()
    user.open(tmp_path / "model.fsmodel")
    page = user.window.workspace.predict
    user.click(page.choose_file)
    user.pick_file(samples / sample)
    user.click(page.save_button)
    user.pick_file(tmp_path / "predictions.csv")
    saved = pd.read_csv(tmp_path / "predictions.csv", engine="pyarrow")  # which reads the last digit exactly
    assert list(saved.prediction) == list(run.model.predict(table).values)
    assert tuple(saved.columns[: len(table.names)]) == table.names


@pytest.mark.parametrize("key", engine.ALGORITHMS)
def test_every_method_trains_and_shows_all_its_pictures(user, key, tmp_path):
    entry = engine.ALGORITHMS[key]
    mixed_frame(90).to_csv(tmp_path / "mixed.csv", index=False)
    user.open(tmp_path / "mixed.csv")
    run = user.train(QUESTIONS[entry.tasks[0]].get("target"), entry.label, entry.tasks[0].label)
    assert (run.algorithm, user.problem) == (key, "")
    panel = user.go_to("Model").pictures
    refused = {}
    for view in engine.run_views(run).values():
        if user.look_at(panel, view.label) is None:
            refused[view.key] = panel.message.text()
        assert not panel.grab().isNull()
    if run.scores.get("accuracy") == 1:
        refused.pop("misjudged", None)  # it has nothing to show
    assert not refused
    least = user.window.workspace.minimumSizeHint()
    assert least.width() <= 1366 and least.height() <= 640  # the menus and the status bar take the rest


def test_the_form_decides_inputs_settings_task_and_test(penguins):
    page = penguins.go_to("Model")
    penguins.choose(page.dataset.target, "year")
    assert page.dataset.task.currentText().startswith("Classes")
    penguins.choose(page.dataset.task, "Numbers")
    penguins.click(page.dataset.inputs_button)
    dialog = penguins.dialog(InputsDialog)
    penguins.click(dialog.shortcuts["None"])
    penguins.click_item(dialog.list, "island")
    penguins.click_item(dialog.list, "body_mass_g")
    penguins.confirm(dialog)
    penguins.type(page.method.settings.control("trees").box, "7")
    penguins.choose(page.testing.method, "Hold-out")
    penguins.type(page.testing.settings.control("share").box, "0,5")
    run = penguins.train()
    assert [each.name for each in run.model.inputs] == ["island", "body_mass_g"]
    assert (run.task, run.model.settings["trees"], len(run.held_out)) == ("regression", 7, 172)


def test_testing_on_another_file(penguins, samples, tmp_path):
    pd.read_csv(samples / "penguins.csv").sample(30, random_state=0).to_csv(tmp_path / "test.csv", index=False)
    penguins.choose(penguins.go_to("Model").testing.method, "Another table")
    penguins.pick_file(tmp_path / "test.csv")
    assert len(penguins.train().held_out) == 30


def test_methods_that_do_not_suit_are_greyed_out_with_the_reason(penguins):
    box = penguins.go_to("Model").method.method
    row = box.values.index("least_squares")
    assert not box.model().item(row).isEnabled() and "only predicts numbers" in box.itemText(row)


def test_runs_can_be_picked_and_removed(penguins):
    first, second = penguins.train(method="Linear disc"), penguins.train(method="Decision tree")
    page = penguins.go_to("Model")
    penguins.click_item(page.leaderboard, "1. Linear")
    assert page.summary.text() == first.summary
    penguins.menu("Edit", "Remove run")
    assert penguins.document.runs == [second] and penguins.go_to("Predict").model.values == [second.model]


def test_saving_a_model_that_holds_rows_says_so_first(penguins, tmp_path):
    penguins.train(method="Nearest")
    penguins.menu("File", "Save model")
    warning = penguins.dialog(QMessageBox)
    assert "rows of your table" in warning.text()
    penguins.confirm(warning)
    penguins.pick_file(tmp_path / "knn")
    assert engine.load_model(tmp_path / "knn.fsmodel").algorithm == "knn"


def test_exploring_follows_the_column_the_colour_and_the_sliders(penguins):
    panel = penguins.chart_builder()
    penguins.click_item(penguins.window.workspace.columns.list, "bill_depth_mm")
    assert penguins.build(panel, "Histogram", colour="species").title == "bill_depth_mm by species"
    for name in ("bins", "smoothing"):
        slider, before = panel.options.controls[name].slider, panel.picture.caption
        handle = slider.rect().center()
        handle.setX(7 + round((slider.width() - 14) * slider.value() / slider.maximum()))
        QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=handle)
        handle.setX(handle.x() + 25)
        QTest.mouseMove(slider, handle)
        penguins.wait()
        assert slider.isSliderDown() and panel.picture.caption != before
        QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=handle)
    bars = next(layer for layer in panel.picture.layers if isinstance(layer, Bars))
    assert len(bars.lengths) == panel.options.controls["bins"].value > 19

    assert penguins.build(panel, "PCA").groups == ("Adelie", "Chinstrap", "Gentoo")
    assert "scree" in penguins.build(panel, "PCA", show="Scree").title
    penguins.click_item(penguins.window.workspace.columns.list, "island")
    assert panel.picture.y.ticks == ("Biscoe", "Dream", "Torgersen")


def test_a_second_file_starts_afresh_and_keeps_the_runs(penguins, samples):
    workspace = penguins.window.workspace
    workspace.data.table.scrollToBottom()
    run = penguins.train(method="Linear disc")
    penguins.look_at(workspace.model.pictures, "Regions")
    workspace.model.pictures.list.tiles.setFocus()
    penguins.open(samples / "auto_mpg.csv")
    assert (penguins.problem, workspace.data.table.rowAt(0), workspace.data.summary.name.text()) == (
        "",
        0,
        "displacement",
    )
    page = penguins.go_to("Model")
    assert page.advice.isVisible() and page.leaderboard.topLevelItem(0).text(0) == "species (penguins.csv)"
    penguins.click_item(page.leaderboard, "1. Linear")
    assert penguins.document.run is run


def test_results_are_saved_beside_the_file_that_was_dropped(user, tmp_path):
    (tmp_path / "ward").mkdir()
    (path := tmp_path / "ward" / "beds.csv").write_text("a,b\n1,2\n3,4\n")
    operations.open_file(user.window.context, path)
    user.wait()
    user.menu("File", "Save table as CSV")
    assert Path(user.dialog(QFileDialog).directory().path()) == path.parent
