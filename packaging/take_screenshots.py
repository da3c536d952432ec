"""Remakes the pictures of the manual and the README by working the real window. It needs no screen.

.venv/bin/python packaging/take_screenshots.py
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import QApplication

from desktop.platform.locations import DOCS
from desktop.shell.app import set_up
from desktop.shell.window import MainWindow
from engine.api.pictures import Board, ChartSpec

SIZE = 1280, 760
# Longer than any pause before the window starts work of its own accord.
QUIET_MS = 200
# With all the inputs, the island at which Regions holds the rest would hide the species that does not live there.
BILL = ["bill_length_mm", "bill_depth_mm"]
BOARD = (
    ChartSpec("bill_length_mm", "flipper_length_mm", "species"),
    ChartSpec("body_mass_g"),
    ChartSpec("island", "species"),
    ChartSpec("species", "body_mass_g", "sex", view="means"),
)


def pause() -> None:
    """Not QTest's own wait, which holds the interpreter lock and so starves the jobs."""
    loop = QEventLoop()
    QTimer.singleShot(QUIET_MS, loop.quit)
    loop.exec()


def settle(window: MainWindow) -> None:
    pause()
    while not window.context.jobs.idle:
        pause()
    window.context.messages.news.emit("")
    pause()


def first_analysis(window: MainWindow) -> Iterator[str]:
    """Follows the First steps page, and names each picture when the window has been asked to show it."""
    window.start.sample_buttons["penguins.csv"].click()
    yield "first-overview.png"
    assert window.workspace is not None
    explore, model, predict = window.workspace.explore, window.workspace.model, window.workspace.predict
    window.navigator.show_page("Data")
    yield "first-data.png"
    window.navigator.show_page("Explore")
    explore.show_tab("Chart")
    explore.builder.show_spec(ChartSpec("bill_length_mm", "flipper_length_mm", "species"))
    yield "first-explore.png"
    window.context.document.set_board(Board(BOARD))
    explore.show_tab("Board")
    settle(window)
    table = window.context.document.table
    assert table is not None
    window.context.document.select(table["flipper_length_mm"].data > 205)
    yield "board.png"
    window.context.document.select(None)
    window.navigator.show_page("Model")
    settle(window)
    model.train_button.click()
    yield "first-model.png"
    model.pictures.show_view("importance")
    yield "first-why.png"
    window.navigator.show_page("Predict")
    predict.tabs.setCurrentIndex(1)
    yield "first-predict.png"
    window.navigator.show_page("Model")
    model.train_again({"inputs": BILL}, window.context.document.run)
    settle(window)
    model.pictures.show_view("regions")
    yield "screenshot.png"


def take(window: MainWindow, folder: Path) -> None:
    window.context.appearance.choose("light")
    window.resize(*SIZE)
    window.show()
    for name in first_analysis(window):
        settle(window)
        if window.banner.isVisible():
            raise SystemExit(f"{name} would show a problem: {window.banner.text.text()}")
        window.grab().toImage().save(str(folder / name))


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as settings:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        application = QApplication([])
        set_up(application)
        take(MainWindow(), DOCS)
