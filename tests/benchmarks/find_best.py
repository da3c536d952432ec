"""Find best against the best of scikit-learn's defaults, picked in hindsight, on ../shared/data/bench.

    python -m tests.benchmarks.find_best [--tables NAME...] [--seconds 30] [--splits 1]

Both sides train on the same three quarters of at most 5,000 rows and are tested on the rest. The exit status is 1 if
Find best averages more than 0.003 below.
"""

import argparse
import sys
import time

import numpy as np

import engine
from tests.benchmarks.defaults import CLASS_TABLES, PEERS, TABLES, load, peer_score

ALLOWANCE = 0.003
MOST_ROWS = 5_000


def contest(name, seconds, seed):
    """Our score, the best peer's, and the seconds that we took."""
    frame, classes = load(name, MOST_ROWS), name in CLASS_TABLES
    *inputs, target = frame.columns
    tested = np.random.default_rng(seed).permutation(len(frame)) < len(frame) // 4
    training, test = (engine.Table.from_frame(frame[rows]) for rows in (~tested, tested))
    started = time.perf_counter()
    run = engine.find_best(training, target, seconds, inputs, "classification" if classes else "regression", seed=seed)
    taken, predicted = time.perf_counter() - started, run.model.predict(test).values
    if classes:
        ours = np.mean(predicted == np.array([test[target].text_at(row) for row in range(len(test))]))
    else:
        ours = 1 - np.mean((predicted - test[target].data) ** 2) / np.var(test[target].data)
    peers = (pair[not classes] for pair in PEERS.values())
    return ours, max(peer_score(peer, frame, tested, classes, seed) for peer in peers if peer), taken


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES), metavar="NAME")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--splits", type=int, default=1, help="how many times each table is split anew")
    options = parser.parse_args()
    print(f"{'':<16}{'ours':>8}{'theirs':>8}{'lead':>8}{'seconds':>8}")
    results = {}
    for name in (*options.tables, "mean"):
        splits = (contest(name, options.seconds, seed) for seed in range(options.splits))
        ours, theirs, taken = results[name] = np.mean(list(results.values() if name == "mean" else splits), axis=0)
        print(f"{name:<16}{ours:8.4f}{theirs:8.4f}{ours - theirs:+8.4f}{taken:8.1f}", flush=True)
    return int(ours < theirs - ALLOWANCE)


if __name__ == "__main__":
    sys.exit(main())
