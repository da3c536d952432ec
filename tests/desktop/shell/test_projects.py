"""Saving, closing, recovering and reloading, through the window."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

import engine
from desktop.services import operations
from desktop.shell.projects.recovery import abandoned
from engine.edits.columns import RenameColumn
from engine.edits.formulas.formula import AddFormula
from engine.edits.picked import EditCell
from engine.storage.project import pinned
from tests.conftest import ROOT
from tests.invented import cells_of, mixed_frame
from tests.projects import assert_same


@pytest.fixture
def clinic(tmp_path):
    mixed_frame(60).to_csv(path := tmp_path / "clinic.csv", index=False)
    return path


def edit(user, step):
    operations.apply_step(user.window.context, step)
    user.wait()


def at_work(user, path, name="double"):
    user.open(path)
    edit(user, AddFormula(name, "dose * 2"))
    return user


def answer(user, text):
    """Presses a button of the question on show, and gives its words."""
    box = user.dialog(QMessageBox)
    asked = box.text()
    user.click(next(each for each in box.buttons() if each.text().replace("&", "").startswith(text)))
    return asked


def save_as(user, path):
    user.menu("File", "Save project as")
    user.pick_file(path)


def autosave(user, home):
    user.window.project.start(home)
    user.window.project.keep_copy()
    user.wait()


def test_a_project_reopens_whole_without_its_source_or_any_training(start, clinic, tmp_path, monkeypatch):
    first = at_work(start(), clinic)
    edit(first, RenameColumn("level", "height"))
    first.menu("Edit", "Undo")
    run = first.train("outcome", "Linear discriminant")
    first.train("amount", "Ridge")
    pages = first.window.workspace
    first.document.choose_run(run)
    first.document.set_pins([pinned(first.look_at(pages.model.pictures, "ROC"), "As <b>seen</b>", "1")])
    first.click(pages.model.change_button)
    first.choose(pages.model.testing.method, "Hold-out")
    first.build(first.chart_builder(), "Scatter", colour="ward")
    first.document.select(np.arange(60) < 5)
    first.click(first.go_to("Predict").use_open)
    pages.predict.tabs.setCurrentIndex(1)
    first.type(pages.predict.case.form.boxes["dose"], "7.5")
    first.go_to("Model")
    assert first.window.windowTitle() == "clinic.csv (unsaved) – Fitscope"
    first.menu("File", "Save project")
    first.pick_file(tmp_path / "work")
    assert first.window.windowTitle() == "work.fsproject – Fitscope"
    clinic.unlink()

    monkeypatch.setattr("engine.validation.pipeline.Pipeline.fit", None)
    user = start()
    user.open(tmp_path / "work.fsproject")
    document, shown = user.document, user.window.workspace
    assert (user.problem, user.window.windowTitle()) == ("", "work.fsproject – Fitscope")
    assert_same(document.runs, first.document.runs)
    assert_same(document.pins, first.document.pins)
    assert shown.page is shown.model and document.run is document.runs[0] and document.selection.sum() == 5
    assert shown.model.pictures.picture.title == pages.model.pictures.picture.title
    assert shown.model.form_arguments() | {"table": 0} == pages.model.form_arguments() | {"table": 0}
    assert document.origin_of(document.run.dataset.table) == ""
    assert user.chart_builder().picture.groups_label == "ward"
    case = user.go_to("Predict").case
    assert case.isVisible() and case.form.values["dose"] == "7.5" and case.case is not None
    assert shown.predict.predicted.source is document.table and not user.window.project.unsaved
    user.menu("Edit", "Redo")
    assert "height" in document.table and user.window.project.unsaved


def test_closing_asks_only_when_there_is_work_to_lose(start, clinic, tmp_path):
    looking = start()
    looking.open(clinic)
    assert looking.window.close()

    user = at_work(start(), clinic)
    assert not user.window.close()
    assert answer(user, "Cancel") == "Save your work (1 step) as a project before closing?"
    user.window.close()
    answer(user, "Save")
    user.pick_file(tmp_path / "work.fsproject")
    assert not user.window.isVisible()
    assert "double" in engine.load_project(tmp_path / "work.fsproject").tables[0]


def test_a_save_that_fails_keeps_the_window_open(user, clinic, tmp_path):
    (folder := tmp_path / "stick").mkdir()
    save_as(at_work(user, clinic), folder / "work.fsproject")
    shutil.rmtree(folder)
    edit(user, RenameColumn("dose", "mg"))
    user.window.close()
    answer(user, "Save")
    assert user.window.isVisible() and user.window.project.unsaved and "folder does not exist" in user.problem
    user.window.close()
    answer(user, "Don't save")
    assert not user.window.isVisible()


def test_a_name_with_a_full_stop_still_makes_a_project(user, clinic, tmp_path):
    save_as(at_work(user, clinic), tmp_path / "study 1.2")
    assert user.window.windowTitle() == "study 1.2.fsproject – Fitscope"
    save_as(user, tmp_path / "study 1.2")
    assert answer(user, "Cancel") == "study 1.2.fsproject already exists."
    with pytest.raises(engine.InputError, match="is a Fitscope model or project, not a table"):
        engine.read_table(tmp_path / "study 1.2.fsproject")


def test_the_columns_chosen_for_a_file_to_predict_are_kept(start, clinic, tmp_path):
    first = start()
    first.open(clinic)
    first.train("amount", "Ridge")
    page = first.go_to("Predict")
    first.document.set_table_to_predict(engine.Table.from_frame(mixed_frame(9).rename(columns={"dose": "mg"})))
    first.wait()
    first.choose(page.stand_ins.boxes["dose"], "mg")
    first.choose(page.coverage.box, "80")
    save_as(first, tmp_path / "work.fsproject")
    user = start()
    user.open(tmp_path / "work.fsproject")
    assert_same(user.window.workspace.predict.predicted.added, page.predicted.added)


def test_opening_a_project_asks_first_and_a_damaged_one_changes_nothing(user, clinic, tmp_path):
    save_as(at_work(user, clinic), path := tmp_path / "work.fsproject")
    user.train("amount", "Ridge")
    (tmp_path / "cut.fsproject").write_bytes(path.read_bytes()[:-30])
    user.open(tmp_path / "cut.fsproject")
    assert "cut.fsproject is damaged" in user.problem and len(user.document.runs) == 1
    user.open(path)
    answer(user, "Don't save")
    assert not user.document.runs and not user.window.workspace.model.leaderboard.items
    user.train("amount", "Ridge")
    user.open(path)
    answer(user, "Save")
    assert len(user.document.runs) == len(engine.load_project(path).runs) == 1


def test_one_window_does_not_silently_replace_what_another_saved(start, clinic, tmp_path):
    one, other = start(), start()
    save_as(at_work(one, clinic), path := tmp_path / "work.fsproject")
    other.open(path)
    edit(other, RenameColumn("dose", "mg"))
    other.menu("File", "Save project")
    one.menu("File", "Save project")
    assert "changed elsewhere" in answer(one, "Cancel")
    assert "mg" in engine.load_project(path).tables[0]


def test_two_windows_keep_their_own_copies(start, clinic, tmp_path):
    home, one, other = tmp_path / "recovery", at_work(start(), clinic, "one"), at_work(start(), clinic, "other")
    autosave(one, home)
    autosave(other, home)
    assert len(list(home.glob("*/*.fsproject"))) == 2 and not other.window.project.bar.isVisible()
    save_as(one, tmp_path / "work.fsproject")
    one.window.close()
    edit(other, RenameColumn("dose", "mg"))
    other.window.leave(keep_copy=True)

    rivals = start(), start()
    for user in rivals:
        user.window.project.start(home)
    for user in rivals:
        user.click(user.window.project.bar.recover)
    assert {"other", "mg"} <= set(rivals[0].document.table.names) and rivals[0].window.project.unsaved
    assert rivals[1].document.table is None and "Another window" in rivals[1].problem
    rivals[0].window.close()
    answer(rivals[0], "Don't save")
    assert not list(home.iterdir())


HOLDER = """
import sys
from pathlib import Path
from desktop.shell.projects.recovery import Locker
locker = Locker(Path(sys.argv[1]))
print(locker.take(), flush=True)
sys.stdin.read()
"""


def test_a_copy_is_offered_once_its_process_has_been_killed(start, clinic, tmp_path):
    first, home = at_work(start(), clinic), tmp_path / "recovery"
    autosave(first, home)
    first.window.leave(keep_copy=True)
    command = [sys.executable, "-c", HOLDER, abandoned(home)[0].folder]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "True\n" and not abandoned(home)
        child.kill()
    user = start()
    user.window.project.start(home)
    bar = user.window.project.bar
    assert "your work on clinic.csv" in bar.text.text() and "(1 step)" in bar.text.text()
    user.click(bar.later)
    assert not bar.isVisible()
    user.window.project.start(home)
    user.click(bar.discard)
    answer(user, "Discard")
    assert not list(home.iterdir())


def test_the_user_is_told_once_when_no_copy_can_be_kept(user, clinic):
    autosave(at_work(user, clinic), clinic / "not a folder")
    assert user.problem.startswith("No copy of your work could be kept")
    user.window.banner.hide()
    user.window.project.keep_copy()
    assert not user.problem


def test_reloading_repeats_the_steps_and_names_those_that_no_longer_apply(user, clinic, tmp_path):
    edit(at_work(user, clinic), EditCell("level", 2, "5"))
    edit(user, RenameColumn("weight", "kilos"))
    user.train("amount", "Ridge")
    newer = mixed_frame(80, seed=3).drop(columns="weight")
    newer.to_csv(clinic, index=False)
    user.menu("File", "Reload from file")
    asked = answer(user, "Cancel")
    assert "2 of 3 steps" in asked and "Step 2 (Set “level”" in asked and "Step 3 (Rename" in asked
    assert len(user.document.table) == 60

    clinic.rename(moved := tmp_path / "april.csv")
    user.menu("File", "Reload from file")
    assert user.dialog(QFileDialog).windowTitle() == "Where is clinic.csv now?"
    user.pick_file(moved)
    answer(user, "Reload without them")
    assert user.document.table["double"].data == pytest.approx(newer.dose * 2)
    assert len(user.document.histories) == len(user.document.runs) == 1
    assert user.window.workspace.model.form_arguments()["target"] == "amount"
    newer.head(7).to_csv(moved, index=False)
    user.menu("File", "Reload from file")
    assert len(cells_of(user.document.table, "double")) == 7


def test_reloading_says_when_the_options_leave_out_the_end_of_the_file(user, clinic):
    operations.read_source(user.window.context, engine.Source(str(clinic)).changed(last_row=11))
    user.wait()
    user.menu("File", "Reload from file")
    assert len(user.document.table) == 10 and "only as far as row 11" in user.problem


def test_the_stored_example_opens_on_every_page(user):
    user.open(ROOT / "tests" / "engine" / "storage" / "stored" / "format-1.fsproject")
    pages = user.window.workspace
    assert user.document.run_name(user.document.run).startswith("3. Decision tree") and pages.model.pictures.picture
    assert pages.model.form_arguments()["validation"] == engine.KFold(4)
    assert user.chart_builder().picture.groups_label == "outcome"
    assert user.go_to("Predict").case.form.values["dose"] == "4"
    assert not user.problem
