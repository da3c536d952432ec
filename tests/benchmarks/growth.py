"""How time and memory grow with rows and columns, whether memory leaks, and whether too large a job is refused.

    python -m tests.benchmarks.growth [KEY]... [--largest]

A peak is the process's resident memory at its highest, less what it was before the table was made and less the model's
own arrays, in multiples of the table's size as float64. `--largest` adds 1,000,000 x 200, which needs 8 GB. The exit
status is 1 if ten times the cells take over 25 times as long, a forest's peak is over 5, or either other check fails.
"""

import argparse
import gc
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import psutil

import engine
from tests.benchmarks.contests import CONTESTS
from tests.benchmarks.generated import QUESTIONS, generated_table

KEYS = ("random_forest", "cart", "gradient_boosting", "least_squares", "logistic", "kmeans")
SIZES = ((100_000, 20), (1_000_000, 20), (100_000, 200))
LARGEST = (1_000_000, 200)
MOST_GROWTH, MOST_FOREST_PEAK = 25, 5
CYCLES, SETTLING_CYCLES, MOST_CREEP_MB = 50, 10, 10


def resident():
    return psutil.Process().memory_info().rss


def train(key, table):
    contest = CONTESTS[key]
    return engine.train(table, algorithm=key, settings=contest.settings, validation=None, **QUESTIONS[contest.tasks[0]])


def time_and_peak(key, rows, columns):
    task = CONTESTS[key].tasks[0]
    train(key, generated_table(task, 1_000))
    before, done = resident(), threading.Event()
    table, seen = generated_table(task, rows, columns), []

    def watch():
        while not done.wait(0.002):
            seen.append(resident())

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    shape = train(key, table).model.predictor
    seconds = time.perf_counter() - started
    done.set()
    own = sum(part.nbytes for part in vars(shape).values() if isinstance(part, np.ndarray))
    return seconds, (max(seen) - before - own) / (8 * rows * columns)


def grows_gently(key, sizes):
    # A new process each time, or memory kept from the last size would hide some of the next.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as other:
        seconds, peaks = np.transpose([other.submit(time_and_peak, key, *size).result() for size in sizes])
    gentle = seconds[1:3].max() <= MOST_GROWTH * seconds[0]
    gentle &= key != "random_forest" or peaks.max() <= MOST_FOREST_PEAK
    cells = (f"{taken:11.2f} s{optimum:5.1f}x" for taken, optimum in zip(seconds, peaks, strict=True))
    print(f"{key:<18}{''.join(cells)}{'' if gentle else '  STEEP'}", flush=True)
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
    options = parser.parse_args()
    sizes = (*SIZES, *[LARGEST] * options.largest)
    print(" " * 18 + "".join(f"{f'{rows:,} x {columns}':>19}" for rows, columns in sizes))
    met = [grows_gently(key, sizes) for key in options.keys or KEYS]
    return int(not all([*met, stays_flat(), refuses_too_much()]))


if __name__ == "__main__":
    sys.exit(main())
