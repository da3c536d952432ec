"""Reading speed against `pandas.read_csv`, on tables made for the purpose.

    python -m tests.benchmarks.reading [SHAPE]... [--rows 1000000] [--repeats 3]

The two sides take turns, and the best time of each counts. The exit status is 1 if a table of 20 columns takes more
than twice as long as with pandas, or if the values differ. pandas is told the separator, the decimal mark and the date
column, which Fitscope has to work out.
"""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import engine

MOST_RATIO = 2
COLUMNS = 20
WIDE_COLUMNS = 5_000
PLACES = np.array(["north", "south", "east", "west", "New Town", "Old Town, upper"])


def numbers(rows, random, columns=COLUMNS):
    return pd.DataFrame(random.normal(50, 20, (rows, columns)).round(4)).add_prefix("x")


def mixed(rows, random):
    """Measurements with gaps, counts, labels, a date and an ID."""
    frame = numbers(rows, random, 10).mask(random.random((rows, 10)) < 0.02)
    for place in range(4):
        frame[f"count{place}"] = random.integers(0, 10 ** (place + 1), rows)
        frame[f"place{place}"] = random.choice(PLACES, rows)
    frame["day"] = np.datetime64("2015-01-01") + random.integers(0, 3_650, rows)
    frame["id"] = "P" + pd.Series(random.permutation(rows)).astype(str)
    return frame


def wide(rows, random):
    return numbers(max(rows * COLUMNS // WIDE_COLUMNS, 3), random, WIDE_COLUMNS)


# How each table is made, and how it is written.
SHAPES = {
    "numbers": (numbers, {}),
    "mixed": (mixed, {}),
    "european": (mixed, {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"}),
    "wide": (wide, {}),
}


def timed(read):
    """Seconds on the clock, and seconds of all processors together."""
    start, used = time.perf_counter(), time.process_time()
    read()
    return time.perf_counter() - start, time.process_time() - used


def measure(shape, rows, repeats, folder):
    make, style = SHAPES[shape]
    frame, path = make(rows, np.random.default_rng(0)), folder / f"{shape}.csv"
    frame.to_csv(path, index=False, **style)
    ours = partial(engine.read_table, path)
    theirs = partial(pd.read_csv, path, parse_dates=["day"] if "day" in frame else None, **style)
    table = ours()
    same = all(np.array_equal(table[name].data, frame[name], equal_nan=True) for name in frame.select_dtypes("number"))
    our_best, their_best = np.min([(timed(ours), timed(theirs)) for _ in range(repeats)], axis=0)
    ratio, processor_ratio = our_best / their_best
    print(
        f"{shape:<10}{len(frame):>10,} x {frame.shape[1]:<6,}{path.stat().st_size / 1e6:>6.0f}"
        f"{our_best[0]:>10.2f}{their_best[0]:>9.2f}{ratio:>8.2f}{processor_ratio:>12.2f}{'' if same else '  DIFFERS'}",
        flush=True,
    )
    path.unlink()
    return same and (ratio <= MOST_RATIO or frame.shape[1] != COLUMNS)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"{'Table':<10}{'Size':^19}{'MB':>6}{'Fitscope':>10}{'pandas':>9}{'Ratio':>8}{'CPU ratio':>12}")
    with tempfile.TemporaryDirectory() as folder:
        met = [measure(shape, options.rows, options.repeats, Path(folder)) for shape in options.shapes or SHAPES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
