"""The Model page's room for its plot, its folding form, and its groups of pictures."""

import html

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QToolTip

import engine
from desktop.pages.pictures.thumbnails import ICONS, USUAL_ICON
from desktop.services.icons import icon
from desktop.widgets.sheet_view import SheetView
from engine.api.documents import PictureChoices
from engine.core.charts import Sheet
from engine.core.views import View
from tests.desktop.shell.test_projects import save_as

SCREEN = 1366, 768
TOOLBAR_HEIGHT = 36


def fits(label):
    return label.isVisible() and label.height() >= label.heightForWidth(label.width())


@pytest.mark.parametrize(
    ("file", "method", "pictures"),
    [
        ("bank_marketing_semicolon.csv", "Logistic", ("Confusion", "ROC", "Coefficients")),
        ("us_arrests.csv", "Linear regression", ("Predicted", "Importance")),
    ],
)
def test_the_plot_has_half_the_window_with_a_toolbars_height_to_spare(start, shared, file, method, pictures):
    """The first has a verdict of two lines, a warning and two quick fixes."""
    user = start(SCREEN)
    user.open(shared / "data" / "bench" / file)
    user.train(method=method)
    page = user.window.workspace.model
    chart = page.pictures.chart
    for picture in pictures:
        user.look_at(page.pictures, picture)
        assert chart.isVisible() and user.window.rect().contains(chart.mapTo(user.window, chart.rect().bottomRight()))
        assert chart.width() * (chart.height() - TOOLBAR_HEIGHT) >= SCREEN[0] * SCREEN[1] / 2
        assert fits(page.summary) and fits(page.pictures.caption)
    assert user.window.size().toTuple() == SCREEN
    assert all(fits(each) for each in page.notes.findChildren(QLabel) if each.isVisible())


def test_the_form_folds_away_and_the_column_list_gives_way(penguins, samples):
    page, columns = penguins.go_to("Model"), penguins.window.workspace.columns
    assert page.form.isVisible() and columns.isVisible() and not page.change_button.isVisible()
    penguins.train(method="Linear disc")
    assert not page.form.isVisible() and not columns.isVisible()
    assert page.title.text() == f"species by {engine.ALGORITHMS['lda'].label}"
    line = page.change_button, page.train_button, page.search_buttons["compare"], page.search_buttons["find_best"]
    assert all(each.isVisible() and not each.icon().isNull() for each in line)
    penguins.click(page.change_button)
    assert page.form.isVisible()
    penguins.go_to("Data")
    assert columns.isVisible()
    penguins.train()
    assert not page.form.isVisible()
    penguins.open(samples / "iris.csv")
    assert penguins.go_to("Model").form.isVisible() and columns.isVisible()


def test_the_form_follows_the_chosen_run_so_that_train_repeats_it(penguins):
    page = penguins.go_to("Model")
    penguins.choose(page.method.method, "Nearest")
    penguins.type(page.method.settings.control("neighbours").box, "9")
    penguins.choose(page.testing.method, "Hold-out")
    first = penguins.train("sex")
    penguins.click(page.change_button)
    penguins.choose(page.testing.method, "Automatic")
    penguins.train("body_mass_g", "Ridge")
    penguins.click(page.change_button)
    penguins.click_item(page.leaderboard, "1. Nearest")
    assert page.form.isVisible() and page.title.text().startswith("sex by Nearest")
    again = penguins.train()
    assert again is not first and (again.scores, again.model.settings) == (first.scores, first.model.settings)


def test_a_run_from_elsewhere_is_followed_too(penguins):
    inputs = ["island", "bill_depth_mm"]
    run = engine.train(penguins.document.table, "body_mass_g", "ridge", inputs=inputs, validation=engine.KFold(3))
    penguins.document.add_run(run)
    assert penguins.train().scores == run.scores


def test_what_is_typed_during_training_is_not_lost(penguins):
    page = penguins.go_to("Model")
    penguins.choose(page.method.method, "Nearest")
    penguins.click(page.train_button, wait=False)
    page.method.settings.control("neighbours").box.setText("")
    QTest.keyClicks(page.method.settings.control("neighbours").box, "7")
    penguins.wait()
    assert penguins.document.run and page.form.isVisible() and page.method.settings.typed()["neighbours"] in (7, "7")


def test_a_project_opens_on_its_picture_and_with_its_own_form(start, samples, tmp_path):
    user = start()
    user.open(samples / "iris.csv")
    user.train(method="Linear disc")
    page = user.window.workspace.model
    user.look_at(page.pictures, "Ellipses")
    user.click(page.change_button)
    user.choose(page.method.method, "Nearest")
    save_as(user, tmp_path / "work.fsproject")
    user.window.leave()

    user = start()
    user.open(tmp_path / "work.fsproject")
    page = user.window.workspace.model
    assert page.pictures.choices().view == "class_ellipses" and page.pictures.picture is not None
    assert page.pictures.list.groups["Inside the model"].isChecked() and page.method.algorithm.key == "knn"
    page.pictures.show_choices(PictureChoices("roc"))
    assert page.pictures.list.groups["How good?"].isChecked()


def test_groups_open_on_their_best_picture_and_only_quick_thumbnails_are_made(penguins, monkeypatch):
    drawn, attempt = [], View.attempt
    penguins.go_to("Model")
    monkeypatch.setattr(View, "attempt", lambda view, *rest: drawn.append(view.key) or attempt(view, *rest))
    penguins.train(method="Decision tree")
    panel = penguins.window.workspace.model.pictures
    listing = panel.list
    assert list(listing.groups) == ["How good?", "What matters?", "Why this row?", "Inside the model", "What if?"]
    assert set(drawn) == set(listing.thumbnails) == {"confusion", "roc", "precision_recall", "calibration"}
    assert all(listing.thumbnails.values())
    drawn.clear()
    penguins.click(listing.groups["What matters?"])
    assert drawn == ["importance"] and listing.thumbnails["importance"]
    QTest.keyClick(listing.tiles, Qt.Key.Key_Right)
    penguins.wait()
    penguins.click(listing.groups["How good?"])
    penguins.click(listing.groups["What matters?"])
    assert panel.view.key == "dependence"
    for name in listing.groups:
        listing.choose(next(key for key, view in listing.views.items() if view.section == name))
        places = map(listing.tiles.visualItemRect, listing.items.values())
        assert all(listing.tiles.viewport().rect().contains(place) for place in places)
    assert not any(icon(name).isNull() for name in {USUAL_ICON, *ICONS.values()})


def test_all_runs_lists_what_the_narrow_list_leaves_out(penguins):
    runs = [penguins.train(method=method) for method in ("Linear disc", "Nearest")]
    sheet = penguins.look_at(penguins.window.workspace.model.pictures, "All runs")
    assert sheet.headings == ("Run", "Accuracy", "Balanced", "Time", "Verdict")
    assert {row[-1] for row in sheet.rows} == {*(run.summary for run in runs), runs[0].baseline_summary}


def test_long_names_wrap_so_that_the_p_values_stay_in_view(user):
    random = np.random.default_rng(0)
    wards = ["Acute medical assessment unit, north wing, second floor", "Orthopaedic trauma and rehabilitation ward"]
    frame = {
        "systolic_blood_pressure_on_admission_in_mmHg_at_the_first_reading": random.normal(size=80),
        "ward of admission as the night clerk recorded it": random.choice(wards, 80),
        "stay": random.normal(size=80),
    }
    user.document.open_table(engine.Table.from_frame(pd.DataFrame(frame)))
    user.train("stay", "Linear regression")
    page = user.window.workspace.model
    user.click(page.change_button)
    sheet, view = user.look_at(page.pictures, "Coefficients", show="Table"), page.pictures.sheet
    assert sheet.headings[-1] == "p-value" and view.horizontalHeader().length() <= view.viewport().width()
    assert view.rowHeight(0) < view.rowHeight(1) <= view.rowHeight(2) >= view.sizeHintForRow(2)


def test_a_sheet_prints_years_as_years_and_times_as_numbers(application, qtbot):
    view = SheetView()
    qtbot.addWidget(view)
    view.show_sheet(Sheet("", ("built", "time"), ((2018.0, 2018.0), (1971.0, 1371.0))))
    assert [view.model().index(0, place).data() for place in range(2)] == ["2018", "2,018"]


def test_dates_are_not_offered_as_the_target_and_a_shortened_name_is_whole_in_the_tooltip(start, tmp_path):
    long = "How much <b> do you agree that a long question is cut short in its box?"
    columns = {"age": np.arange(30) % 7, long: ["yes", "no"] * 15, "seen": pd.date_range("2024-01-01", periods=30)}
    pd.DataFrame(columns).to_csv(tmp_path / "survey.csv", index=False)
    user = start(SCREEN)
    user.open(tmp_path / "survey.csv")
    box = user.go_to("Model").dataset.target
    assert box.values == ["age", long]

    def tip_for(name):
        user.choose(box, name)
        QApplication.sendEvent(box, QHelpEvent(QEvent.Type.ToolTip, QPoint(), box.mapToGlobal(QPoint())))
        return QToolTip.text()

    assert html.escape(long) in (tip := tip_for(long)) and "The target" in tip
    assert tip_for("age") == box.toolTip()
