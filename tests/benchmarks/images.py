"""The two networks, with their default settings, on a shuffled split of 5,000 MNIST digits.

    python -m tests.benchmarks.images

The exit status is 1 unless the convolutional one reaches 0.95 and beats the other.
"""

import sys
import time

import engine
from tests.benchmarks.defaults import BENCH

GOAL = 0.95


def main():
    table, accuracy = engine.read_table(BENCH / "mnist_5k.csv.gz"), {}
    for key in ("mlp", "cnn"):
        started = time.process_time()
        run = engine.train(table, "digit", key, validation=engine.HoldOut())
        accuracy[key], processor = run.scores["accuracy"], time.process_time() - started
        print(f"{key}: accuracy {accuracy[key]:.4f} in {run.seconds:.0f} s ({processor:.0f} s of processor time)")
    return int(accuracy["cnn"] < GOAL or accuracy["cnn"] <= accuracy["mlp"])


if __name__ == "__main__":
    sys.exit(main())
