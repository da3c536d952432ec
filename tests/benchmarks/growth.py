"""How time and memory grow with rows and columns, whether memory leaks, and whether too large a job is refused.

    python -m tests.benchmarks.growth [KEY]... [--largest] [--cpu]

A peak is the process's resident memory at its highest, less what it was before the table was made and less the model's
own arrays, in multiples of the table's size as float64. `--largest` adds 1,000,000 x 200, which needs 8 GB. The exit
status is 1 if ten times the cells take over 25 times as long, a forest's peak is over 5, or either other check fails.

The forest and boosting are also fitted to real flights. On both tables, ten times the rows may take them at most 14
times the time and 11 times the memory, model included. `--cpu` counts processor time, for a busy machine.
"""

import argparse
import ctypes
import gc
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import psutil

import engine
from tests.benchmarks import timed_tables
from tests.benchmarks.contests import CONTESTS
from tests.benchmarks.generated import QUESTIONS, generated_table

KEYS = ("random_forest", "cart", "gradient_boosting", "least_squares", "logistic", "kmeans")
SIZES = ((100_000, 20), (1_000_000, 20), (100_000, 200))
LARGEST = (1_000_000, 200)
MOST_GROWTH, MOST_FOREST_PEAK = 25, 5
PACED, MOST_TIME, MOST_MEMORY = ("random_forest", "gradient_boosting"), 14, 11
FLIGHTS = (30_000, 300_000)
LEAST_SECONDS = 1.0
CYCLES, SETTLING_CYCLES, MOST_CREEP_MB = 50, 10, 10


def resident():
    return psutil.Process().memory_info().rss


def train(key, table, task):
    return engine.train(table, algorithm=key, settings=CONTESTS[key].settings, validation=None, **QUESTIONS[task])


def measured(key, clock, rows, columns=None):
    """Seconds, the peak in bytes, and the bytes of the model. Without `columns`, the rows are flights."""
    task, flights = (CONTESTS[key].tasks[0], None) if columns else timed_tables.load("flights")

    def made(count):
        return generated_table(task, count, columns) if columns else engine.Table.from_frame(flights[:count])

    train(key, made(1_000), task)
    gc.collect()
    if sys.platform == "linux":  # or what loading has freed would hide much of a small peak
        ctypes.CDLL(None).malloc_trim(0)
    before, done = resident(), threading.Event()
    table, seen, seconds = made(rows), [], []

    def watch():
        while not done.wait(0.002):
            seen.append(resident())

    threading.Thread(target=watch, daemon=True).start()
    while sum(seconds) < LEAST_SECONDS:
        table, started = made(rows) if seconds else table, clock()
        predictor = train(key, table, task).model.predictor
        seconds.append(clock() - started)
        done.set()
    own = sum(part.nbytes for part in vars(predictor).values() if isinstance(part, np.ndarray))
    return np.median(seconds), max(seen) - before, own


def at_sizes(key, clock, sizes):
    # A new process each time, or memory kept from the last size would hide some of the next.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as other:
        return np.transpose([other.submit(measured, key, clock, *size).result() for size in sizes])


def keeps_pace(table, seconds, peaks):
    slower, larger = seconds[1] / seconds[0], peaks[1] / peaks[0]
    kept = slower <= MOST_TIME and larger <= MOST_MEMORY
    print(
        f"  ten times the {table}: {seconds[0]:.2f} to {seconds[1]:.2f} s ({slower:.1f}x), "
        f"{peaks[0] / 1e6:.0f} to {peaks[1] / 1e6:.0f} MB ({larger:.1f}x){'' if kept else '  STEEP'}",
        flush=True,
    )
    return kept


def grows_gently(key, clock, sizes):
    seconds, peaks, models = at_sizes(key, clock, sizes)
    multiples = (peaks - models) / (8 * np.prod(sizes, axis=1))
    gentle = seconds[1:3].max() <= MOST_GROWTH * seconds[0]
    gentle &= key != "random_forest" or multiples.max() <= MOST_FOREST_PEAK
    cells = (f"{taken:11.2f} s{multiple:5.1f}x" for taken, multiple in zip(seconds, multiples, strict=True))
    print(f"{key:<18}{''.join(cells)}{'' if gentle else '  STEEP'}", flush=True)
    if key in PACED:
        gentle &= keeps_pace("generated rows", seconds, peaks)
        gentle &= keeps_pace("flights", *at_sizes(key, clock, [(rows,) for rows in FLIGHTS])[:2])
    return gentle


def stays_flat():
    sizes = []
    for _ in range(CYCLES):
        engine.train(generated_table("classification", 5_000), "y", "random_forest", {"trees": 10})
        gc.collect()
        sizes.append(resident() / 1e6)
    early, late = max(sizes[:SETTLING_CYCLES]), max(sizes[-SETTLING_CYCLES:])
    print(f"{CYCLES} cycles of training and discarding: {early:.0f} MB in the first ten, {late:.0f} MB in the last ten")
    return late - early <= MOST_CREEP_MB


def refuses_too_much():
    """Every product of up to three of 20 inputs takes 14 kB a row."""
    table = generated_table("regression", psutil.virtual_memory().total // 10_000)
    started = time.perf_counter()
    try:
        engine.train(table, "y", "ridge", {"degree": 3, "products": True}, patience=1)
    except engine.InputError as refusal:
        print(f"Refused in {time.perf_counter() - started:.2f} s: {refusal}")
        return "GB of memory" in str(refusal)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("keys", nargs="*", metavar="KEY", help=f"by default {', '.join(KEYS)}")
    parser.add_argument("--largest", action="store_true")
    parser.add_argument("--cpu", action="store_true")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    sizes = (*SIZES, *[LARGEST] * options.largest)
    print(" " * 18 + "".join(f"{f'{rows:,} x {columns}':>19}" for rows, columns in sizes))
    met = [grows_gently(key, clock, sizes) for key in options.keys or KEYS]
    return int(not all([*met, stays_flat(), refuses_too_much()]))


if __name__ == "__main__":
    sys.exit(main())
