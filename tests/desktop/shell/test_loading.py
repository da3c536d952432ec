import importlib
import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from desktop.pages.page import LoadingPage
from desktop.services import operations
from desktop.shell.actions import MENUS, REPORT
from desktop.shell.navigator import FIRST_MODULES
from tests.desktop.user import PATIENCE_MS


@pytest.fixture
def early(start, qtbot, samples, monkeypatch):
    """A user whose table is on show, while the rest of the program loads until `finish` is called."""
    user, gate, load = start(overview=True), threading.Event(), importlib.import_module
    late = SimpleNamespace(import_module=lambda name: (name in FIRST_MODULES or gate.wait(60)) and load(name))
    monkeypatch.setattr("desktop.shell.navigator.importlib", late)
    user.window.navigator.preload()
    operations.open_file(user.window.context, samples / "iris.csv")
    qtbot.waitUntil(lambda: user.document.table is not None, timeout=PATIENCE_MS)

    def finish():
        gate.set()
        qtbot.waitUntil(lambda: user.window.navigator.loaded and user.jobs.idle, timeout=PATIENCE_MS)
        user.wait()

    user.finish = finish
    yield user
    gate.set()


def test_the_first_table_shows_before_the_other_pages_which_then_know_of_it(early):
    workspace = early.window.workspace
    assert workspace.explore.overview.isVisible() and len(workspace.explore.overview.columns.subjects) == 5
    assert not early.window.navigator.loaded and workspace.tabs.count() == 5
    early.finish()
    assert workspace.explore.overview.isVisible() and workspace.explore.overview.findings.subjects
    assert early.go_to("Data").table.cells.rowCount() == 150
    assert early.go_to("Analyse").desk.isVisible()
    assert early.train("species", "Logistic").scores["accuracy"] > 0.9


def test_a_page_chosen_before_it_has_loaded_comes_in_its_place(early):
    workspace = early.window.workspace
    workspace.tabs.tabBar().setCurrentIndex(workspace.page_names.index("Model"))
    assert isinstance(workspace.page, LoadingPage)
    early.finish()
    assert workspace.page is workspace.model and workspace.model.train_button.isVisible()


def test_a_pages_shortcut_answers_at_once_and_does_not_undo_a_later_click(early):
    workspace = early.window.workspace
    next(each for each in MENUS["&View"] if each and each.name == "Model").attempt(early.window.shell)
    assert workspace.page_name == "Model"
    workspace.tabs.tabBar().setCurrentIndex(workspace.page_names.index("Data"))
    early.finish()
    assert workspace.page is workspace.data


def test_a_search_begun_while_the_program_loads_gains_what_was_not_there_yet(early):
    box = early.window.toolbar.search
    early.window.context.messages.search_sought.emit()
    QTest.keyClicks(box, "t-SNE map")
    assert "Chart" not in {each.kind for each in box.found}
    early.finish()
    assert (box.found[0].name, box.found[0].kind) == ("t-SNE map", "Chart")


def test_a_column_chosen_before_charts_have_loaded_is_drawn_when_they_have(early):
    early.document.choose_column(name := early.document.table.names[2])
    early.finish()
    builder = early.window.workspace.explore.builder
    assert builder.isVisible() and builder.picture.x.label == name


def test_a_command_given_while_the_program_loads_waits_for_it(early):
    REPORT.attempt(early.window.shell)
    assert QApplication.activeModalWidget() is None and not early.window.findChildren(QDialog)
    early.finish()
    assert any(each.isVisible() for each in early.window.findChildren(QDialog))


def test_a_table_is_read_and_shown_without_the_slow_libraries(samples):
    code = (
        f"import sys, {', '.join(FIRST_MODULES)}; from engine.api import tables; from engine.core.work import Work;"
        "from desktop.services.operations import source_of, surveyed; from pathlib import Path;"
        "surveyed(tables.read_source(source_of(Path(sys.argv[1])), Work()), Work()); print(*sys.modules)"
    )
    ran = subprocess.run(
        [sys.executable, "-c", code, samples / "penguins.csv"], capture_output=True, text=True, check=True
    )
    assert not {"scipy", "numba", "pyqtgraph", "clevercsv", "bs4"} & set(ran.stdout.split())


def test_a_page_that_is_needed_half_way_through_loading_is_finished_at_once(user, qtbot, samples):
    window = user.window
    window.navigator.preload()
    qtbot.waitUntil(lambda: window.navigator.count() == 2)
    window.navigator.show_page("Predict")
    assert window.workspace.page_name == "Predict" and window.navigator.count() == 2
    user.open(samples / "iris.csv")
    assert len(user.document.table) == 150


def test_a_held_job_can_be_stopped_and_never_runs(user):
    ran, told = [], []
    user.jobs.hold()
    user.jobs.start("test", "Testing", ran.append, ran.append, told.append)
    user.jobs.stop("test")
    user.wait()
    assert (ran, told) == ([], ["Stopped."])


def test_qts_classes_are_all_made_before_any_thread_can_ask_for_one():
    code = "import desktop.shell.app; from PySide6 import QtWidgets; print('QDial' in vars(QtWidgets))"
    plain = {name: value for name, value in os.environ.items() if not name.startswith("PYSIDE")}
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=plain, check=True)
    assert ran.stdout.strip() == "True"
