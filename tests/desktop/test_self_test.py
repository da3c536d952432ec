import pytest

from desktop.self_test import Trial
from engine import InputError


def test_the_self_test_passes_and_leaves_its_files_in_its_folder(user, tmp_path, monkeypatch):
    monkeypatch.setattr(user.window.context.compiler, "start", lambda: None)
    folder = tmp_path / "trial"
    folder.mkdir()
    list(Trial(user.window, folder).steps())
    assert {".fsmodel", ".fsproject", ".html", ".onnx", ".pdf", ".xlsx"} == {file.suffix for file in folder.iterdir()}


def test_any_problem_in_the_window_fails_the_self_test(user, tmp_path):
    trial = Trial(user.window, tmp_path)
    user.window.context.messages.problem.emit("A part is missing.")
    with pytest.raises(InputError, match="The self-test failed: A part is missing"):
        trial.wait()
