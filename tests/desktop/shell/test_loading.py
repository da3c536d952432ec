import os
import subprocess
import sys

from desktop.services import operations


def test_a_table_opened_while_the_program_loads_finds_every_page_built(user, samples):
    window, tabs_at_opening = user.window, []
    window.navigator.preload()
    operations.read_table(
        window.context,
        "test",
        samples / "iris.csv",
        lambda _: tabs_at_opening.append(window.navigator.widget(1).widget().tabs.count()),
    )
    user.wait()
    assert tabs_at_opening == [5] and window.workspace is None and window.start.isVisible()
    user.open(samples / "iris.csv")
    assert user.train("species", "Logistic").scores["accuracy"] > 0.9 and window.navigator.count() == 2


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
