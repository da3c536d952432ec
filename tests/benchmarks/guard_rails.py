"""What the checks before training cost on large tables, and how long a frame of the live picture takes to work out.

python -m tests.benchmarks.guard_rails [--rows 1000000]
"""

import argparse
import statistics
import time

import engine
from engine.core.work import Work
from tests.invented import labels, matrix_table, mixed_frame, numbers, train_mixed

FRAMES = 5


def timed(function, *arguments):
    """Seconds on the clock, and of the processor."""
    started = time.perf_counter(), time.process_time()
    function(*arguments)
    return time.perf_counter() - started[0], time.process_time() - started[1]


def report(what, times):
    clock, processor = map(statistics.median, zip(*times, strict=True))
    print(f"{what:<44}{clock:8.3f} s{processor:8.3f} s of processor", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    most = parser.parse_args().rows
    engine.check(matrix_table(*numbers()), "y")
    for rows, width in ((most // 10, 20), (most, 20), (most // 500, 2_000)):
        matrix, signal = numbers(rows, width)
        for task, answers in (("numbers", signal), ("classes", labels(signal, 2))):
            report(f"Checks, {rows:,} x {width:,}, {task}", [timed(engine.check, matrix_table(matrix, answers), "y")])
    for key, entry in engine.ALGORITHMS.items():
        run = train_mixed(key, entry.tasks[0], mixed_frame(300), validation=None)
        if live := engine.run_views(run).get("live"):
            frames = [timed(live.attempt, run, {"x": "dose", "y": "level"}, Work()) for _ in range(FRAMES)]
            report(f"Live, 300 rows, {key}", frames)


if __name__ == "__main__":
    main()
