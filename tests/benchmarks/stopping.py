"""How soon Stop ends each method's training in the window, and whether the cores then rest.

    python -m tests.benchmarks.stopping [KEY]... [--rows 100000] [--after 0.1 0.4 1.2]

Training starts afresh for each moment in `--after`, with default settings and five folds. The exit status is 1 if a
Stop takes over half a second, or work goes on afterwards.
"""

import argparse
import sys
import time
from functools import cache, partial

import engine
from desktop.pages.model.trainer import TRAINING, Trainer
from engine.api.training import TrainingJob, TrainRequest
from engine.training.jit_warm_up import warm_up_kernels
from tests.benchmarks.generated import QUESTIONS, generated_table
from tests.benchmarks.pauses import measure, real_window

LONGEST_STOP = 0.5
WATCHED_SECONDS, MOST_BUSY = 0.05, 0.2
IMAGE_COLUMNS = 64


def stops(window, trainer, request, moments):
    """For each moment at which it is still training: the seconds to stop, and the share of a core in use afterwards."""
    jobs = window.context.jobs
    for moment in moments:
        measure(window, partial(trainer.start, TrainingJob("train", request)), moment)
        if not jobs.running(TRAINING):
            measure(window, jobs.stop_all)
            return
        seconds = measure(window, jobs.stop_all)[2]
        used = time.process_time()
        time.sleep(WATCHED_SECONDS)
        yield seconds, (time.process_time() - used) / WATCHED_SECONDS


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("keys", nargs="*", metavar="KEY", help="by default every method")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--after", type=float, nargs="+", default=[0.1, 0.4, 1.2], metavar="SECONDS")
    options, table_for, met = parser.parse_args(), cache(generated_table), True
    with real_window() as window:
        trainer, refusals = Trainer(window.context, window), []
        window.context.jobs.refused.connect(refusals.append)
        print(f"{'':20}{'Stops':>6}{'Longest s':>11}{'Busy after':>12}")
        for key in options.keys or engine.ALGORITHMS:
            entry = engine.ALGORITHMS[key]
            task = entry.tasks[0]
            warm_up_kernels(key, task)
            table = table_for(task, options.rows, IMAGE_COLUMNS if entry.reads_images else 20)
            request = TrainRequest(table, **{"target": None, **QUESTIONS[task]}, algorithm=key, patience=None)
            if found := list(stops(window, trainer, request, sorted(options.after))):
                longest, busy = map(max, zip(*found, strict=True))
                prompt = longest <= LONGEST_STOP and busy <= MOST_BUSY
                print(f"{key:20}{len(found):6}{longest:11.3f}{busy:12.0%}{'' if prompt else '  SLOW'}", flush=True)
                met &= prompt
            else:
                print(f"{key:20}  {refusals[-1] if refusals else 'It finished first.'}")
            refusals.clear()
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
