"""Frames a second, painted in the window, while a slider is dragged on the samples.

    python -m tests.benchmarks.sliders [KEY]... [--samples FILE...] [--cpu]

Each cell has the slider of a held input on Regions (for numbers, Surface), then the first slider of the live picture.
The slider goes from end to end, always a step ahead of the picture. `--cpu` counts processor time, which adds up the
window's thread and the worker beside it. The exit status is 1 if any is under twenty.
"""

import argparse
import json
import sys
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

import engine
from desktop.platform.locations import SAMPLES
from desktop.widgets.controls import SLIDER_STEPS, SliderControl
from engine.preprocessing.targets import judge_task
from tests.benchmarks.pauses import measure, real_window

FEWEST_FRAMES = 20
POSITIONS = np.linspace(0.05, 0.95, 10)
TARGETS = {each["file"]: each["target"] for each in json.loads((SAMPLES / "samples.json").read_text(encoding="utf-8"))}


def frames_a_second(window, panel, clock):
    """NaN where no slider is on show."""
    dials = [each for each in panel.options.controls.values() if isinstance(each, SliderControl) and each.isVisible()]
    if not dials:
        return np.nan
    started = clock()
    dials[0].slider.setValue(0)
    for place in POSITIONS:
        before = panel.picture
        dials[0].slider.setValue(round(place * SLIDER_STEPS))
        while panel.picture is before and window.context.jobs.running(panel):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        for _ in range(2):  # a scene asks for its painting in the round after it has changed
            QApplication.processEvents()
    return len(POSITIONS) / (clock() - started)


def rates(window, run, clock):
    panel, found = window.workspace.model.pictures, [np.nan, np.nan]
    window.context.document.add_run(run)
    regions = "surface" if run.task == "regression" else "regions"
    for place, (key, wishes) in enumerate(((regions, {"plane": "inputs"}), ("live", {}))):
        if key in panel.keys:
            panel.forget_wishes()
            measure(window, partial(panel.show_view, key, **wishes))
            found[place] = frames_a_second(window, panel, clock)
    window.context.document.remove_run(run)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("keys", nargs="*", metavar="KEY")
    parser.add_argument("--samples", nargs="+", choices=TARGETS, default=list(TARGETS), metavar="FILE")
    parser.add_argument("--cpu", action="store_true")
    options, every = parser.parse_args(), []
    clock = time.process_time if options.cpu else time.perf_counter
    keys = options.keys or [key for key in engine.ALGORITHMS if key != "baseline"]
    with real_window() as window:
        for file in options.samples:
            table, cells = engine.read_table(SAMPLES / file), []
            measure(window, partial(window.context.document.open_table, table))
            window.navigator.show_page("Model")
            for key in keys:
                tasks = engine.ALGORITHMS[key].tasks
                if "clustering" not in tasks and judge_task(table[TARGETS[file]]) not in tasks:
                    continue
                try:
                    given = {} if "clustering" in tasks else {"target": TARGETS[file], "validation": engine.HoldOut()}
                    run = engine.train(table, algorithm=key, **given)
                except engine.InputError:  # the method does not suit this table
                    continue
                every.append(rates(window, run, clock))
                cells.append(f"{key} {every[-1][0]:.0f}/{every[-1][1]:.0f}".replace("nan", "-"))
            print(f"{file}: {', '.join(cells)}", flush=True)
    for name, found in zip(("Regions", "Live"), np.transpose(every), strict=True):
        if len(found := found[~np.isnan(found)]):
            slow = f"{np.count_nonzero(found < FEWEST_FRAMES)} of {len(found)} under {FEWEST_FRAMES}"
            print(f"{name}: median {np.median(found):.0f} a second, slowest {found.min():.1f}; {slow}")
    return int(np.nanmin(every) < FEWEST_FRAMES)


if __name__ == "__main__":
    sys.exit(main())
