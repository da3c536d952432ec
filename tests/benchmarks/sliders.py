"""Frames a second, painted in the window, of the decision regions and of a live slider, on the samples.

    python -m tests.benchmarks.sliders [KEY]... [--samples FILE...] [--cpu]

Each cell has the regions (for numbers, the surface), then the slider. Networks and ensembles are left out unless named.
`--cpu` counts processor time. The exit status is 1 if any is under ten.
"""

import argparse
import json
import sys
import time
from functools import partial

import numpy as np

import engine
from desktop.platform.locations import SAMPLES
from desktop.widgets.controls import SLIDER_STEPS, SliderControl
from engine.preprocessing.targets import judge_task
from tests.benchmarks.pauses import measure, real_window

FEWEST_FRAMES = 10
POSITIONS = (0.2, 0.5, 0.8)
HEAVY = ("mlp", "cnn", "random_forest", "bagging", "gradient_boosting", "adaboost")
TARGETS = {each["file"]: each["target"] for each in json.loads((SAMPLES / "samples.json").read_text(encoding="utf-8"))}


def frames_a_second(window, actions, clock):
    seconds = []
    for action in actions:
        started = clock()
        measure(window, action)
        seconds.append(clock() - started)
    return 1 / np.median(seconds)


def rates(window, run, clock):
    """NaN where the method has no such picture, or no slider."""
    panel, found = window.workspace.model.pictures, [np.nan, np.nan]
    measure(window, partial(window.context.document.add_run, run))
    regions = partial(panel.show_view, "surface" if run.task == "regression" else "regions")
    found[0] = frames_a_second(window, [regions] * len(POSITIONS), clock)
    if "live" in panel.keys:
        measure(window, partial(panel.show_view, "live"))
        controls = panel.options.controls
        if isinstance(dial := "setting" in controls and controls[controls["setting"].value], SliderControl):
            drags = [partial(dial.slider.setValue, round(place * SLIDER_STEPS)) for place in POSITIONS]
            found[1] = frames_a_second(window, drags, clock)
    window.context.document.remove_run(run)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("keys", nargs="*", metavar="KEY")
    parser.add_argument("--samples", nargs="+", choices=TARGETS, default=list(TARGETS), metavar="FILE")
    parser.add_argument("--cpu", action="store_true")
    options, every = parser.parse_args(), []
    clock = time.process_time if options.cpu else time.perf_counter
    keys = options.keys or [key for key in engine.ALGORITHMS if key not in (*HEAVY, "baseline")]
    with real_window() as window:
        for file in options.samples:
            table, cells = engine.read_table(SAMPLES / file), []
            measure(window, partial(window.context.document.open_table, table))
            window.navigator.show_page("Model")
            for key in (key for key in keys if judge_task(table[TARGETS[file]]) in engine.ALGORITHMS[key].tasks):
                try:
                    run = engine.train(table, TARGETS[file], key, validation=engine.HoldOut())
                except engine.InputError:  # the method does not suit this table
                    continue
                every.append(rates(window, run, clock))
                cells.append(f"{key} {every[-1][0]:.0f}/{every[-1][1]:.0f}".replace("nan", "-"))
            print(f"{file}: {', '.join(cells)}", flush=True)
    for name, found in zip(("Regions", "Sliders"), np.transpose(every), strict=True):
        if len(found := found[~np.isnan(found)]):
            slow = f"{np.count_nonzero(found < FEWEST_FRAMES)} of {len(found)} under {FEWEST_FRAMES}"
            print(f"{name}: median {np.median(found):.0f} a second, slowest {found.min():.1f}; {slow}")
    return int(np.nanmin(every) < FEWEST_FRAMES)


if __name__ == "__main__":
    sys.exit(main())
