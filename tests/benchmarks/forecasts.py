"""The forecast time of one fit beside the processor time that it takes, on the tables in ../shared/data/bench.

python -m tests.benchmarks.forecasts [KEY]... [--tables NAME...] [--rows 20000]
"""

import argparse
import os

import engine
from engine.training.cost_estimate import estimate_cost
from tests.benchmarks.defaults import CLASS_TABLES, TABLES, load

WARM_UP_ROWS = 500


def processor_seconds():
    """Those of child processes too, in which hierarchical clustering does its work."""
    return sum(os.times()[:4])


def measure(key, name, most_rows):
    """Forecast seconds, then processor seconds."""
    frame = load(name, most_rows)
    *inputs, target = frame.columns
    task = "classification" if name in CLASS_TABLES else "regression"
    if "clustering" in engine.ALGORITHMS[key].tasks:
        target, task = None, "clustering"
    for table in map(engine.Table.from_frame, (frame.sample(min(WARM_UP_ROWS, len(frame)), random_state=0), frame)):
        started = processor_seconds()
        run = engine.train(table, target, key, None, inputs, task, None)
    return estimate_cost(run.pipeline, None).seconds, processor_seconds() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("keys", nargs="*", metavar="KEY", help="by default every method")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=["adult", "california"], metavar="NAME")
    parser.add_argument("--rows", type=int, default=20_000, help="longer tables are sampled down to this")
    options = parser.parse_args()
    print(f"{'':<32}{'forecast':>9}{'taken':>9}")
    for key in options.keys or engine.ALGORITHMS:
        for name in options.tables:
            try:
                said, taken = measure(key, name, options.rows)
            except engine.InputError:  # the method does not suit this table
                continue
            print(f"{key:<20}{name:<12}{said:9.2f}{taken:9.2f}", flush=True)


if __name__ == "__main__":
    main()
