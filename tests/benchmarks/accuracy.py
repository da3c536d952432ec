"""Default gradient boosting and Find best, beside default CatBoost and AutoGluon.

    python -m tests.benchmarks.accuracy RIVALS_PYTHON [--tuning | --tables NAME...] [--only SIDE...] [--splits 1]

RIVALS_PYTHON is the interpreter of an environment with `autogluon.tabular[lightgbm,catboost,xgboost]` and torch.
Every side trains on the same two thirds of a table, and its loss on the rest is log loss or RMSE. Run it on an idle
machine. The exit status is 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import gmean

import engine
from engine.warm_up import warm_up
from tests.benchmarks.real_tables import REPORTING, TABLES, TUNING, load, loss, split

SECONDS = 30
SIDES = ("boosting", "catboost", "find_best", "autogluon")
LOSS, TIME = range(2)
# The most that the geometric mean of each ratio may be.
TARGETS = {
    ("boosting", "catboost", LOSS): 0.98,
    ("boosting", "catboost", TIME): 0.5,
    ("find_best", "catboost", LOSS): 0.955,
    ("find_best", "autogluon", LOSS): 0.98,
}


def ours(side, train, test, task):
    table, (*inputs, target) = engine.Table.from_frame(train), train.columns
    inputs = [name for name in inputs if train[name].nunique() > 1]
    started = time.perf_counter()
    if side == "boosting":
        run = engine.train(table, target, "gradient_boosting", inputs=inputs, task=task, validation=None)
    else:
        run = engine.find_best(table, target, SECONDS, inputs, task)
    taken, given = time.perf_counter() - started, run.model.predict(engine.Table.from_frame(test))
    return loss(test, *((given.probabilities, given.classes) if given.classes else (given.values,))), taken


def theirs(side, train, test, task, python):
    with tempfile.TemporaryDirectory() as folder:
        train.to_parquet(Path(folder, "train.parquet"))
        test.to_parquet(Path(folder, "test.parquet"))
        script = Path(__file__).with_name("rivals.py")
        subprocess.run([python, "-P", script, side, folder, task, str(SECONDS)], check=True)
        outputs, classes, taken = json.loads(Path(folder, "answer.json").read_text())
    return loss(test, outputs, classes), taken


def measure(side, name, seed, python):
    task = TABLES[name][0]
    given = side, *split(load(name), task, seed), task
    return ours(*given) if side in ("boosting", "find_best") else theirs(*given, python)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", metavar="RIVALS_PYTHON")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(REPORTING), metavar="NAME")
    parser.add_argument("--tuning", dest="tables", action="store_const", const=list(TUNING))
    parser.add_argument("--only", nargs="+", choices=SIDES, default=SIDES, metavar="SIDE")
    parser.add_argument("--splits", type=int, default=1, help="how many times each table is split anew")
    options = parser.parse_args()
    list(warm_up())
    results = {side: [] for side in options.only}
    print(f"{'loss, seconds':<30}" + "".join(f"{side:>19}" for side in results))
    for name in options.tables:
        for side, found in results.items():
            found.append(np.mean([measure(side, name, seed, options.python) for seed in range(options.splits)], 0))
        cells = (f"{found[-1][LOSS]:12.5g}{found[-1][TIME]:7.2f}" for found in results.values())
        print(f"{name:<30}" + "".join(cells), flush=True)
    missed = False
    for (side, rival, what), most in TARGETS.items():
        if side in results and rival in results:
            ratios = (np.array(results[side]) / results[rival])[:, what]
            missed |= gmean(ratios) > most
            print(
                f"{side} / {rival}, {('loss', 'time')[what]}: {gmean(ratios):.3f} (at most {most}); "
                f"median {np.median(ratios):.3f}, lower on {np.sum(ratios < 1)} of {len(ratios)}"
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
