import numpy as np
from PySide6.QtWidgets import QDialog, QPushButton

import engine
from desktop.pages.data.edit_dialog import EditDialog
from engine.validation.pipeline import Pipeline
from tests.invented import labels, matrix_table, numbers

MATRIX, SIGNAL = numbers(200)


def press(user, parent, text):
    user.click(next(each for each in parent.findChildren(QPushButton) if each.isVisible() and text in each.text()))


def trained(user, method):
    user.document.open_table(matrix_table(MATRIX, labels(SIGNAL, 2)))
    user.train("y", method)
    return user.go_to("Model").pictures


def test_a_leak_is_left_out_until_it_is_asked_for_and_then_never_stands_first(user):
    user.document.open_table(matrix_table(np.column_stack([MATRIX, SIGNAL * 3]), SIGNAL))
    page = user.go_to("Model")
    user.choose(page.dataset.target, "y")
    user.qtbot.waitUntil(page.cautions.text.isVisible)
    assert "“x5” is left out" in page.cautions.text.text() and "x5" not in page.dataset.inputs
    honest = user.train(method="Ridge")
    press(user, page.notes, "Use it anyway")
    assert user.document.run.scores["r2"] > 0.999 > honest.scores["r2"] and "x5" in page.dataset.inputs
    assert list(page.leaderboard.items) == [honest, user.document.run]
    user.click(page.change_button)
    user.qtbot.waitUntil(lambda: "may give the answer away" in page.cautions.text.text())
    press(user, page.notes, "Leave out")
    assert "x5" not in [each.name for each in user.document.run.model.inputs]
    assert page.dataset.arguments()["inputs"] is None


def test_what_was_chosen_for_one_table_is_no_choice_for_the_next(user):
    user.document.open_table(matrix_table(MATRIX, np.where(np.quantile(SIGNAL, 0.8) < SIGNAL, "yes", "no")))
    user.train(method="Logistic")
    page = user.go_to("Model")
    press(user, page.notes, "Weigh the classes")
    assert page.method.arguments()["settings"]["class_weights"] == "balanced"
    user.click(page.change_button)
    user.choose(page.testing.method, "Hold-out")
    user.document.open_table(matrix_table(MATRIX, np.where(SIGNAL > 0, "up", "down")))
    run = user.train()
    assert run.model.settings["class_weights"] == "none" and run.validation.automatic


def test_a_drag_ends_on_the_last_value_and_skips_those_between(user, monkeypatch):
    panel = trained(user, "Nearest")
    user.look_at(panel, "Live regions")
    control, fit, fitted = panel.options.controls["neighbours"], Pipeline.fit, set()
    monkeypatch.setattr(
        Pipeline, "fit", lambda self, *rest: fitted.add(self.settings["neighbours"]) or fit(self, *rest)
    )
    for step in range(100, 201):
        control.slider.setValue(step)
    user.wait()
    assert "neighbours 66" in panel.picture.footnote and len(fitted) < 10
    assert panel.options.controls["neighbours"] is control
    press(user, panel, "Train with these settings")
    assert user.document.run.pipeline.settings["neighbours"] == 66


def test_a_slow_picture_is_drafted_during_a_drag_and_exact_at_rest(user, monkeypatch):
    monkeypatch.setattr("desktop.pages.pictures.panel.QUICK_SECONDS", 0)
    panel, shown = trained(user, "Support"), []
    user.look_at(panel, "Live regions")
    show, control = panel.show_picture, panel.options.controls["gamma"]

    def watched(picture, **how):
        show(picture, **how)
        shown.append(("draft" in picture.caption, panel.export.isEnabled(), "pin" in panel.abilities()))

    monkeypatch.setattr(panel, "show_picture", watched)
    control.slider.setValue(120)
    user.wait()
    assert shown == [(True, False, False), (False, True, True)]
    exact = panel.view.draw(user.document.run, {"gamma": control.value})
    assert panel.picture.caption == exact.caption
    assert np.array_equal(panel.picture.layers[0].values, exact.layers[0].values)


def test_a_live_setting_replaces_a_tuned_one_instead_of_being_tuned_away(user):
    user.document.open_table(matrix_table(MATRIX, labels(SIGNAL, 2)))
    panel = user.go_to("Model").pictures
    user.document.add_run(engine.tune(user.document.table, target="y", algorithm="knn", vary={"neighbours": [3, 5]}))
    user.look_at(panel, "Live regions")
    panel.options.controls["neighbours"].slider.setValue(200)
    user.wait()
    press(user, panel, "Train with these settings")
    assert (user.document.run.pipeline.settings["neighbours"], user.document.run.search) == (66, None)


def test_another_run_keeps_the_live_axes_but_starts_from_its_own_settings(user):
    panel = trained(user, "Decision tree")
    user.look_at(panel, "Live regions", x="x4", y="x2")
    panel.options.controls["max_depth"].slider.setValue(10)
    user.wait()
    user.train(method="Random forest")
    assert (panel.picture.x.label, panel.picture.y.label, panel.picture.fixes) == ("x4", "x2", ())


def test_a_dragged_threshold_is_saved_with_the_model(user, tmp_path):
    panel = trained(user, "Logistic")
    before = user.look_at(panel, "Threshold").layers[0].values
    panel.options.controls["threshold"].slider.setValue(20)
    user.wait()
    assert (panel.picture.layers[0].values != before).any()
    press(user, panel, "Use 0.1")
    user.click(user.go_to("Model").save_button)
    user.pick_file(tmp_path / "kept.fsmodel")
    assert engine.load_model(tmp_path / "kept.fsmodel").threshold == 0.1


def test_the_worst_rows_are_selected_in_the_table(user):
    panel = trained(user, "Logistic")
    sheet = user.look_at(panel, "Worst rows")
    press(user, panel, "Select them")
    assert user.window.workspace.page is user.window.workspace.data
    assert set(np.flatnonzero(user.document.selection) + 1) == {line[0] for line in sheet.rows}


def test_a_warning_about_the_table_is_mended_from_the_form(user, tmp_path):
    answers = ["Yes", "No", "yes", "N", "Y", "No"] * 10
    (path := tmp_path / "falls.csv").write_text(
        "age,fell\n" + "".join(f"{60 + at % 23},{each}\n" for at, each in enumerate(answers))
    )
    user.open(path)
    user.train("fell", "Linear discriminant")
    page = user.go_to("Model")
    cautions = page.cautions
    assert [fix.label for fix in page.notes.notes[0].fixes] == ["Merge labels…"]
    user.click(page.change_button)
    user.qtbot.waitUntil(cautions.more.isVisible)
    assert cautions.notes[0] == page.notes.notes[0]
    user.click(cautions.more)
    buttons = user.dialog(QDialog).findChildren(QPushButton)
    user.click(next(each for each in buttons if each.text() == "Merge labels…"))
    dialog = user.dialog(EditDialog)
    user.qtbot.waitUntil(lambda: not dialog.pause.isActive())
    user.wait()
    user.confirm(dialog)
    assert user.document.table["fell"].levels == ("No", "Yes")
    assert list(page.notes.notes) == list(user.document.run.notes)
