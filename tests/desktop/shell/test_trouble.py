"""Bad input, Stop, unexpected errors and closing: nothing is lost, and the program goes on."""

import os
import subprocess
import sys
import textwrap

import pytest
from PySide6.QtWidgets import QLabel

from engine.api.training import TrainingJob
from tests.invented import matrix_table, numbers


@pytest.fixture
def trained(penguins):
    table, run = penguins.document.table, penguins.train(method="Linear disc")
    yield penguins
    assert penguins.document.table is table and penguins.document.runs == [run]


@pytest.mark.parametrize(
    ("name", "contents", "words"),
    [("e.csv", b"", "empty"), ("b.csv", bytes(range(256)) * 9, "b.csv"), ("m.fsmodel", b"PK\x03\x04", "damaged")],
)
def test_a_file_that_cannot_be_opened(trained, tmp_path, name, contents, words):
    (tmp_path / name).write_bytes(contents)
    trained.open(tmp_path / name)
    assert words in trained.problem


def test_a_setting_out_of_range(trained):
    page = trained.go_to("Model")
    trained.click(page.change_button)
    trained.type(page.method.settings.control("shrinkage").box, "7")
    assert any("from 0 to 1" in label.text() for label in page.method.findChildren(QLabel))
    trained.train()
    assert trained.problem == "Shrinkage cannot be “7”; it must be a number from 0 to 1."


def test_a_missing_column_at_prediction(trained, samples):
    page = trained.go_to("Predict")
    trained.click(page.choose_file)
    trained.pick_file(samples / "iris.csv")
    assert "lacks the columns “island”" in page.message.text() and not page.save_button.isEnabled()


def test_a_folder_that_cannot_be_written(trained, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    trained.click(trained.go_to("Model").save_button)
    monkeypatch.setattr(os, "fsync", refuse)  # permissions do not bind a test that runs as root
    trained.pick_file(tmp_path / "model")
    assert "read-only" in trained.problem and not list(tmp_path.glob("*.fsmodel"))


def test_an_unexpected_error_is_logged_and_shown_without_its_text(trained, start, monkeypatch, caplog):
    monkeypatch.setattr(TrainingJob, "run", lambda *_: {}["library jargon"])
    trained.train()
    assert "still here" in trained.problem and "jargon" not in trained.problem
    assert "library jargon" in caplog.text
    start.crashes.clear()


def test_a_target_with_one_value(user, tmp_path):
    (tmp_path / "t.csv").write_text("x,verdict\n1.5,ok\n2,ok\n3,ok\n")
    user.open(tmp_path / "t.csv")
    assert user.train("verdict") is None and "only one value" in user.problem


def test_stop_ends_the_work_while_the_table_stays_usable(user):
    user.document.open_table(matrix_table(*numbers(rows=100_000)))
    page = user.go_to("Model")
    user.type(page.method.settings.control("trees").box, "200")
    user.click(page.train_button, wait=False)
    user.qtbot.waitUntil(
        lambda: user.window.status.stop.isVisible() and user.jobs.active[0].fraction > 0, timeout=120_000
    )
    user.window.navigator.show_page("Data")
    user.window.workspace.data.table.scrollToBottom()
    user.click(user.window.status.stop)
    assert (user.document.runs, user.problem, page.train_button.text()) == ([], "", "Train")


def test_closing_during_training_exits_cleanly(tmp_path, samples, request):
    script = f"""
        import sys
        from PySide6.QtCore import QSettings, QStandardPaths, QTimer
        from desktop.cli import main as cli
        from desktop.shell import app

        QStandardPaths.setTestModeEnabled(True)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {str(tmp_path)!r})

        class Window(app.MainWindow):
            def showEvent(self, event):
                self.timer = QTimer(self, interval=50, timeout=self.step)
                self.timer.start()

            def step(self):
                if any(job.label.startswith("Training") and job.fraction for job in self.context.jobs.active):
                    print("closing")
                    self.timer.stop()
                    self.close()
                elif self.workspace and self.context.jobs.idle:
                    self.workspace.model.method.settings.control("trees").box.setText("5000")
                    self.workspace.model.train_button.click()

        app.MainWindow = Window
        sys.exit(cli.main([{str(samples / "digits.csv")!r}]))
    """
    command = [sys.executable, "-u", "-c", textwrap.dedent(script)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, cwd=request.config.rootpath)
    assert (result.returncode, result.stdout) == (0, "closing\n")
    assert "Traceback" not in result.stderr and "QThread" not in result.stderr
