import sys

import pytest
from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from desktop.platform import bundle, system_links

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
IN_MENU = "Show in the applications menu"


@pytest.fixture
def data_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    monkeypatch.setattr(system_links, "REFRESHERS", {})
    return tmp_path / "share"


@on_linux
def test_the_menu_entry_comes_follows_a_moved_program_and_goes(user, data_home, monkeypatch):
    user.menu("Help", IN_MENU)
    assert "*.fsproject" in (data_home / system_links.TYPES).read_text() and system_links.in_menu()
    monkeypatch.setattr(system_links, "BUNDLED", True)
    monkeypatch.setattr(sys, "executable", '/à moi/100% "$5"/fitscope')
    user.menu("Help", IN_MENU)
    entry = (data_home / system_links.ENTRY).read_text(encoding="utf-8")
    assert r'Exec="/à moi/100%% \\"\\$5\\"/fitscope" %f' in entry.splitlines()
    user.menu("Help", IN_MENU)
    assert not list(data_home.rglob("fitscope.*"))


@on_linux
def test_a_menu_that_cannot_be_written_is_explained(user, data_home):
    data_home.touch()
    user.menu("Help", IN_MENU)
    assert user.problem.startswith("The applications menu could not be changed")


def test_a_file_from_the_finder_is_opened(application, tmp_path):
    receiver, opened = QObject(), []
    system_links.FinderFiles(receiver, opened.append)
    QApplication.sendEvent(receiver, QFileOpenEvent(QUrl.fromLocalFile(tmp_path / "é.csv")))
    assert opened == [tmp_path / "é.csv"]


def test_the_command_line_that_macos_sends_again_is_not_opened_twice(application, tmp_path, monkeypatch):
    receiver, opened, url = QObject(), [], QUrl.fromLocalFile(tmp_path / "a.csv")
    monkeypatch.setattr(sys, "orig_argv", ["fitscope", url.toLocalFile()])
    system_links.FinderFiles(receiver, opened.append)
    for _ in ("the echo", "a later double click"):
        QApplication.sendEvent(receiver, QFileOpenEvent(url))
    assert opened == [tmp_path / "a.csv"]


def test_licences_are_the_bundles_own_or_else_the_manuals_word_on_them(user, tmp_path, monkeypatch):
    user.menu("Help", "Licences")
    assert user.window.navigator.help_window.browser.toPlainText().startswith("Installing")
    monkeypatch.setattr(bundle, "NOTICES", tmp_path / "notices")
    bundle.NOTICES.write_text("Copyright <somebody>")
    user.menu("Help", "Licences")
    assert user.window.findChild(QPlainTextEdit).toPlainText() == "Copyright <somebody>"
