"""A board of four charts of a long table: how long the window stands still, and how soon a brush is answered.

    python -m tests.benchmarks.board [--rows 1000000]

A brush is timed from letting go of the mouse until all four charts are painted. `own` is in the window thread's
processor time, which other programs do not inflate. The exit status is 1 if either is over 0.1 s.
"""

import argparse
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import engine
from desktop.services.operations import surveyed
from engine.edits.conditions import Condition
from engine.explore.builder.board import Board
from engine.explore.builder.spec import ChartSpec
from tests.benchmarks.pauses import measure, real_window

LONGEST = 0.1
BRUSHES = 5
BOARD = Board(
    (ChartSpec("price", "sales", "region"), ChartSpec("sales"), ChartSpec("day", "sales"), ChartSpec("region", "price"))
)


def sales(rows):
    random = np.random.default_rng(0)
    price, days = random.gamma(4, 5, rows), pd.to_timedelta(random.integers(0, 1_000, rows), "D")
    columns = {
        "day": pd.Timestamp("2022-01-01") + days,
        "region": pd.Categorical.from_codes(random.integers(0, 4, rows), ["north", "east", "south", "west"]),
        "price": price,
        "sales": price * random.gamma(3, 2, rows),
    }
    return surveyed(engine.Table.from_frame(pd.DataFrame(columns)), engine.Work())


def brush(window, chart, share):
    area, viewport, left = chart.figure.viewport().area, chart.canvas.viewport(), Qt.MouseButton.LeftButton
    start, end = area.bottomLeft() + QPointF(2, -2), area.topLeft() + QPointF(area.width() * share, 2)
    QTest.mousePress(viewport, left, pos=start.toPoint())
    QTest.mouseMove(viewport, end.toPoint())
    QApplication.processEvents()
    started = np.array([time.perf_counter(), time.thread_time()])
    QTest.mouseRelease(viewport, left, pos=end.toPoint())
    for _ in range(2):  # a scene asks for its painting in the round after it has changed
        QApplication.processEvents()
    assert window.context.document.selection.any()
    return np.array([time.perf_counter(), time.thread_time()]) - started


def figures(window, table):
    document, show = window.context.document, window.navigator.show_page
    explore = show("Explore").explore
    measure(window, partial(document.open_table, table))
    show("Explore")
    measure(window, partial(explore.show_tab, "Chart"))
    for spec in BOARD.charts:
        yield f"build: {', '.join(spec.columns)}", measure(window, partial(explore.builder.show_spec, spec))[:2]
    document.set_board(BOARD)
    yield "show the board", measure(window, partial(explore.show_tab, "Board"))[:2]
    for tile in explore.board.tiles:
        times = [brush(window, tile.chart, share) for share in np.linspace(0.3, 0.9, BRUSHES)]
        yield f"brush: {tile.shown.title}", np.max(times, axis=0)
    filtered = replace(BOARD, filters=(Condition("region", "is_not", "west"),))
    yield "filter the board", measure(window, partial(document.set_board, filtered))[:2]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000)
    table, worst = sales(parser.parse_args().rows), 0.0
    with real_window() as window:
        print(f"{'':34} longest    own (seconds)")
        for label, (seconds, own) in figures(window, table):
            print(f"{label:34} {seconds:7.3f} {own:6.3f}{'  LONG' * int(seconds > LONGEST)}", flush=True)
            worst = max(worst, seconds)
    return int(worst > LONGEST)


if __name__ == "__main__":
    sys.exit(main())
