import subprocess
import sys
from dataclasses import replace

import pytest

from desktop.self_test.tour import Tour
from desktop.self_test.trial import SelfTest
from engine import ALGORITHMS, TABLE_VIEWS, InputError


def test_the_self_test_passes_and_leaves_its_files_in_its_folder(user, tmp_path, monkeypatch):
    monkeypatch.setattr(user.window.context.compiler, "start", lambda: None)
    folder = tmp_path / "trial"
    folder.mkdir()
    list(SelfTest(user.window, folder).steps())
    saved = {".csv", ".db", ".docx", ".fsmodel", ".fsproject", ".html", ".onnx", ".parquet", ".pdf", ".sav", ".xlsx"}
    assert saved == {file.suffix for file in folder.iterdir()}


def test_any_problem_in_the_window_fails_the_self_test(user, tmp_path):
    trial = SelfTest(user.window, tmp_path)
    user.window.context.messages.problem.emit("A part is missing.")
    with pytest.raises(InputError, match="The self-test failed: A part is missing"):
        trial.wait()


def test_a_missing_part_is_named_in_the_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    code = "import sys; from desktop.cli.main import main; sys.modules['onnx'] = None; sys.exit(main(['--self-test']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and "ModuleNotFoundError: No module named 'onnx" in done.stderr


def test_the_tour_reads_edits_draws_and_exports(application, tmp_path):
    tour = Tour(tmp_path)
    tour.read_and_write()
    tour.edit()
    tour.use(ALGORITHMS["baseline"], "regression")
    assert {"residuals of regression", "what_if of a case in regression"} <= tour.drawn
    assert {"model.onnx", "model.xlsx", "numbers.csv", "predictions.csv"} <= {file.name for file in tmp_path.iterdir()}


def test_a_picture_that_is_never_drawn_fails_the_tour(application, tmp_path):
    def refuse(*_):
        raise InputError("It suits no table.")

    tour = Tour(tmp_path)
    tour.draw({"counts": replace(TABLE_VIEWS["counts"], make=refuse)}, tour.table, "a table")
    with pytest.raises(InputError, match=r"counts of a table \(It suits no table"):
        tour.expect_all_drawn()
    tour.draw({"counts": TABLE_VIEWS["counts"]}, tour.table, "a table")
    tour.expect_all_drawn()
