"""Panning a scatter against plain pyqtgraph, a lasso, and every picture of a long and of a wide table.

    python -m tests.benchmarks.exploring [--rows 1000000] [--columns 5000] [--cpu]

"Job" is spent in the background; "show" and "select" hold up the window. `--cpu` counts processor time, for a machine
that is busy. The exit status is 1 if panning is less than 8 times as fast as pyqtgraph's.
"""

import argparse
import os
import statistics
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyqtgraph as pg
from PySide6.QtWidgets import QApplication

import engine
from desktop.pages.pictures.option_bar import OptionBar
from desktop.plots.chart_view import ChartView
from desktop.plots.linking import rows_within
from desktop.services.theme import LIGHT
from engine.core.charts import Chart
from engine.explore import raster
from engine.tables.summary import summarise_table

SIZE = (980, 540)
FRAMES = 7
LEAST_SPEED_UP = 8


def invented(rows, columns):
    """Three common classes and a rare one, a date, and numbers of which the third has gaps."""
    random = np.random.default_rng(0)
    kind = random.choice(4, rows, p=[0.6, 0.3, 0.0998, 0.0002])
    numbers = random.normal(size=(columns - 2, rows)) + random.normal(size=(columns - 2, 4))[:, kind] * 3
    numbers[2, random.random(rows) < 0.05] = np.nan
    frame = {f"x{place}": column for place, column in enumerate(numbers)} | {
        "seen": pd.to_datetime(random.integers(16 * 10**8, 17 * 10**8, rows), unit="s"),
        "kind": pd.Categorical.from_codes(kind, ["common", "usual", "scarce", "rare"]),
    }
    table = engine.Table.from_frame(pd.DataFrame(frame))
    summarise_table(table)
    return table


def timed(clock, function):
    start = clock()
    result = function()
    return clock() - start, result


def pan(widget, box, direction):
    box.translateBy(x=direction * np.ptp(box.viewRange()[0]) / 100)
    widget.grab()


def panning(table, view, clock):
    chart = engine.TABLE_VIEWS["scatter"].draw(table, {"colour": "kind"})
    (points,) = chart.layers
    view.show_chart(chart)
    plain, brushes = pg.PlotWidget(), np.array([pg.mkBrush(colour) for colour in LIGHT.classes])
    plain.addItem(pg.ScatterPlotItem(points.x, points.y, size=3, pen=None, brush=brushes[points.groups]))
    plain.resize(*SIZE)
    plain.show()
    x_range, y_range = view.view_range()
    plain.setRange(xRange=x_range, yRange=y_range, padding=0)
    sides = (view, view.figure.box), (plain, plain.getViewBox())
    frames = [[timed(clock, partial(pan, *side, (-1) ** frame))[0] for side in sides] for frame in range(FRAMES)]
    ours, theirs = map(statistics.median, zip(*frames, strict=True))
    print(f"Panning: {ours * 1e3:.0f} ms a frame; pyqtgraph {theirs * 1e3:.0f} ms; {theirs / ours:.1f} times as fast")
    plain.close()

    turn = np.linspace(0, 2 * np.pi, 400)
    across, up = (np.median(side) + 2 * wave(turn) for side, wave in ((points.x, np.cos), (points.y, np.sin)))
    outline = list(map(view.pixel_at, across, up))
    seconds, rows = timed(clock, lambda: rows_within(view.figure.stage, outline))
    print(f"Lasso: {len(rows):,} rows in {seconds * 1e3:.0f} ms")
    return theirs / ours


def pictures(table, view, clock):
    print(f"\n{f'{len(table):,} x {len(table.columns):,}':<20}    job   show select (s)")
    selection, options = table["x0"].data > np.median(table["x0"].data), OptionBar()

    def show(drawing):
        options.show_options(drawing.options, drawing.values, {})
        view.show_chart(replace(drawing.picture, rows_of=table))
        view.grab()

    def select():
        view.show_selection(selection)
        view.grab()

    for each in engine.TABLE_VIEWS.values():
        seconds, drawing = timed(clock, partial(each.attempt, table, {"colour": "kind"}, engine.Work()))
        assert isinstance(drawing.picture, Chart), drawing.picture
        times = seconds, timed(clock, partial(show, drawing))[0], timed(clock, select)[0]
        print(f"{each.label:<20}", *(f"{part:6.2f}" for part in times), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=5_000)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--panning", action="store_true", help="leave out the pictures")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu else time.perf_counter
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    raster.warm_up()
    view = ChartView(LIGHT)
    view.resize(*SIZE)
    view.show()
    application.processEvents()
    table = invented(arguments.rows, 20)
    speed_up = panning(table, view, clock)
    if not arguments.panning:
        pictures(table, view, clock)
        pictures(invented(1_000, arguments.columns), view, clock)
    return int(speed_up < LEAST_SPEED_UP)


if __name__ == "__main__":
    sys.exit(main())
