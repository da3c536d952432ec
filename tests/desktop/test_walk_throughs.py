"""Five whole analyses, each done in the window as a newcomer would."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLineEdit

import engine
from desktop.pages.data.edit_dialog import EditDialog
from desktop.pages.export_model_dialog import ExportModelDialog
from desktop.pages.model.inputs_dialog import InputsDialog
from desktop.pages.model.leaderboard import NAME
from desktop.pages.model.search_dialogs import BudgetDialog
from desktop.pages.pictures.export_dialog import ExportDialog
from desktop.widgets.notes import FixButtons
from engine.core.charts import Surface
from tests import libreoffice
from tests.desktop.shell.test_projects import save_as
from tests.desktop.shell.test_report import needs_poppler, pin, poppler, save


def take_fix(user, within, label):
    fixes = (button for each in within.findChildren(FixButtons) for button in each.buttons if button.isVisible())
    user.click(next(button for button in fixes if button.text().startswith(label)))


def warnings_of(run):
    return [note.text for note in run.notes if note.warning]


def type_option(user, panel, name, text):
    field = panel.options.controls[name].findChild(QLineEdit)
    user.type(field, text)
    user.qtbot.keyClick(field, "\r")
    user.wait()


def click_input(user, dialog, name, on_box):
    line = dialog.list.visualItemRect(dialog.items[name])
    user.click(dialog.list.viewport(), QPoint(line.left() + 10, line.center().y()) if on_box else line.center())


def use_only(user, page, name):
    user.click(page.dataset.inputs_button)
    dialog = user.dialog(InputsDialog)
    user.click(dialog.shortcuts["None"])
    click_input(user, dialog, name, on_box=True)
    user.confirm(dialog)


@needs_poppler
def test_clinical_who_is_at_risk_how_surely_and_why(user, shared, tmp_path):
    user.open(shared / "data" / "bench" / "heart_failure.csv")
    page = user.go_to("Model")
    assert page.cautions.text.text().startswith("“time_days” is left out")
    honest = user.train()
    assert "time_days" not in page.dataset.inputs and len(honest.model.inputs) == 11
    assert not any("time_days" in text for text in warnings_of(honest))
    take_fix(user, page.notes, "Use it anyway")
    leaky, board = user.document.run, page.leaderboard.items
    assert board[leaky].text(NAME).startswith("⚠") and "“time_days” may give the answer" in board[leaky].toolTip(NAME)
    assert board[honest].text(NAME) == "1. Random forest, without time_days"
    user.click_item(page.leaderboard, "1. Random forest")
    low, high = honest.intervals["accuracy"]
    assert f"likely {low * 100:.0f} to {high * 100:.0f}" in page.summary.text()
    why = user.look_at(page.pictures, "Importance")
    assert set(why.y.ticks[:2]) == {"ejection_fraction", "serum_creatinine"}
    assert why.caption.startswith("It relies most on")
    assert user.look_at(page.pictures, "Reasons").x.label == "Chance that died is 1 (%)"

    take_fix(user, page.notes, "Model the time to the event")
    run = user.document.run
    assert (run.model.target, run.model.event, len(run.model.inputs)) == ("time_days", "died", 11)
    assert run.scores["concordance"] > 0.7
    assert user.look_at(page.pictures, "Risk groups").y.label == "Still alive (%)"
    take_fix(user, page.pictures, "Select the rows at high risk")
    chosen = user.document.table.frame[user.document.selection]
    assert len(chosen) in (99, 100) and chosen.died.mean() > 0.5
    user.go_to("Model")
    user.look_at(page.pictures, "Risk groups")
    pin(user, page.pictures, "Thirds of risk")
    save(user, tmp_path / "report.pdf")
    text = " ".join(poppler("pdftotext", tmp_path / "report.pdf", "-").split())
    assert "Thirds of risk" in text and f"{run.scores['concordance']:.3f}" in text
    assert "In model 2. Random forest, “time_days” may give the answer away." in text


def test_marketing_a_threshold_by_cost_and_a_spreadsheet(user, shared, tmp_path):
    user.open(shared / "data" / "bench" / "bank_marketing_semicolon.csv")
    user.train(method="Logistic")
    page = user.go_to("Model")
    assert "of the 521 “yes”" in page.summary.text()
    take_fix(user, page.notes, "Leave out “duration”")
    user.look_at(page.pictures, "Threshold")
    type_option(user, page.pictures, "miss", "10")
    take_fix(user, page.pictures, "Use the cheapest")
    run = user.document.run
    # With true probabilities, the cheapest threshold is 1 / (1 + 10).
    assert run.model.threshold == pytest.approx(1 / 11, abs=0.04) and not warnings_of(run)
    yes, flagged = run.held_out.actual == 1, run.held_out.outputs[:, 1] >= run.model.threshold
    cost = 10 * (yes & ~flagged).sum() + (~yes & flagged).sum()
    assert cost <= run.costs.total < 1.1 * cost and f"such rows cost {run.costs.total:,.0f}" in page.summary.text()
    assert page.summary.text().endswith("flagging all costs 4,000.") and next(iter(page.leaderboard.items)) is run
    assert (
        "If a miss costs 10" in page.pictures.picture.caption
        and "no threshold costs less" in page.pictures.picture.caption
    )

    user.click(page.export_button)
    dialog = user.dialog(ExportModelDialog)
    user.type(dialog.size_form.control("rows").box, "5")
    user.click(dialog.buttons["xlsx"])
    user.pick_file(tmp_path / "scoring.xlsx")
    assert len(libreoffice.read(tmp_path / "scoring.xlsx")) == 7
    with zipfile.ZipFile(tmp_path / "scoring.xlsx") as book:
        assert any(f"{run.model.threshold:g}".encode() in book.read(name) for name in book.namelist())


def test_study_powers_underfit_and_then_overfit(user):
    user.click(user.window.start.sample_buttons["auto_mpg.csv"])
    page = user.go_to("Model")
    use_only(user, page, "horsepower")
    straight = user.train(method="Linear regression")
    assert [each.name for each in straight.model.inputs] == ["horsepower"]
    curve = user.look_at(page.pictures, "Validation curve")
    seen, unseen = (
        next(each.y for each in curve.layers if each.name == f"{name} rows") for name in ("Training", "Unseen")
    )
    assert "underfitting" in curve.caption and unseen[1] > unseen[0] + 0.05
    assert seen.argmax() == len(seen) - 1 > unseen.argmax()
    take_fix(user, page.pictures, "Train with")
    assert user.document.run.model.settings["degree"] == 2
    assert user.document.run.scores["r2"] == pytest.approx(unseen[1])


def test_study_regions_of_four_methods_share_their_axes(user):
    user.click(user.window.start.sample_buttons["iris.csv"])
    page, charts = user.go_to("Model"), []
    for method in ("Linear discriminant", "Quadratic discriminant", "Nearest neighbours", "Support vector"):
        assert user.train(method=method).scores["accuracy"] > 0.9
        charts.append(user.look_at(page.pictures, "Regions"))
        assert method in charts[-1].caption + charts[-1].footnote
    assert len({(chart.x.label, chart.y.label) for chart in charts}) == 1
    panels = user.look_at(page.pictures, "Regions of all").layers
    assert sum(isinstance(each.layer, Surface) for each in panels) == 4


def test_study_a_cnn_reads_digits_and_is_not_kept_for_the_next_file(user, samples):
    user.click(user.window.start.sample_buttons["digits.csv"])
    page = user.go_to("Model")
    user.choose(page.testing.method, "Hold")
    assert user.train(method="Convolutional network (CNN)").scores["accuracy"] > 0.95
    assert user.look_at(page.pictures, "Filters").layers
    user.open(samples / "iris.csv")
    assert user.go_to("Model").method.algorithm.key == "random_forest"


def test_laboratory_an_instruments_file_becomes_a_figure(user, shared, tmp_path):
    user.open(shared / "data" / "wild" / "dma_instrument_export.csv")
    user.menu("Table", "Rename")
    dialog = user.dialog(EditDialog)
    user.type(dialog.editor("name").box, "Temperature")
    user.qtbot.waitUntil(lambda: not dialog.pause.isActive())
    user.wait()
    user.confirm(dialog)
    table = user.document.table
    assert len(table) == 365 and table.names[0] == "Temperature"

    panel = user.chart_builder()
    assert user.build(panel, "Best fit", x="tan d").caption.startswith("Log-normal fits best")
    rivals = user.build(panel, "Curve fit", x="Temperature", y="E'", show="All")
    assert rivals.rows[0][0] == "Sigmoid"
    sheet = user.build(panel, "Curve fit", show="Parameters", form="Sigmoid")
    assert float(next(row[1] for row in sheet.rows if row[-1] == "Midpoint")) == pytest.approx(66.5, abs=0.5)
    chart = user.build(panel, "Curve fit", show="Curve")
    user.click(panel.export)
    dialog = user.dialog(ExportDialog)
    user.choose(dialog.purpose_box, "A journal, one column")
    user.choose(dialog.format_box, "SVG")
    user.confirm(dialog)
    user.pick_file(tmp_path / "figure.svg")
    figure = (tmp_path / "figure.svg").read_text(encoding="utf-8")
    assert 'width="85mm" height="65mm"' in figure and chart.footnote[:20] in figure

    page = user.go_to("Model")
    user.choose(page.dataset.target, "E'")
    use_only(user, page, "Temperature")
    run = user.train(method="Kernel ridge")
    assert run.scores["r2"] > 0.98 and not any("answer away" in text for text in warnings_of(run))


def test_an_input_is_ticked_by_its_box_or_its_name_in_any_order(penguins):
    penguins.click(penguins.go_to("Model").dataset.inputs_button)
    dialog = penguins.dialog(InputsDialog)
    first, second = dialog.chosen[:2]
    for name, on_box in ((first, True), (second, False), (first, True), (second, True), (first, False)):
        expected = set(dialog.chosen) ^ {name}
        click_input(penguins, dialog, name, on_box)
        assert set(dialog.chosen) == expected


def test_large_from_find_best_to_saved_predictions_and_back_to_the_project(start, tmp_path):
    """The table is just long enough, for its budget, to take the paths of a million rows."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30_000, 4)).round(3), columns=list("abcd"))
    frame.assign(side=np.where(frame.a * frame.b > 0, "same", "other")).to_csv(tmp_path / "large.csv", index=False)
    user = start()
    user.open(tmp_path / "large.csv")
    page = user.go_to("Model")
    user.click(page.search_buttons["find_best"])
    user.type((dialog := user.dialog(BudgetDialog)).form.control("seconds").box, "2")
    user.confirm(dialog)
    run = user.document.run
    assert run.scores["accuracy"] > 0.9 and any("Give Find best more time" in str(note) for note in run.notes)
    user.click(page.predict_button)
    user.pick_file(tmp_path / "large.csv")
    user.click(user.window.workspace.predict.save_button)
    user.pick_file(tmp_path / "predictions")
    save_as(user, tmp_path / "large")
    assert user.window.close()

    (tmp_path / "large.csv").unlink()
    user = start()
    user.open(tmp_path / "large.fsproject")
    assert user.window.windowTitle() == "large.fsproject – Fitscope"
    back = user.document.run
    again = engine.predict_table(back.model, user.document.table, run=back).prediction.values
    assert user.document.run.scores == run.scores
    assert list(again) == list(pd.read_csv(tmp_path / "predictions.csv").prediction)
