"""Training speed against scikit-learn, and against scikit-learn-intelex, LightGBM and scikit-survival if installed.

    python -m tests.benchmarks.methods [WORK]... [--tables NAME...] [--turns 3] [--cpu]

The sides take turns after a warm-up, and the median ratio counts. Ours is the whole of `engine.train`, on a table that
it has not seen. Scores are accuracy, R2 or concordance on held-out rows; for kmeans and pca, the share of the variation
explained. `--cpu` counts processor time with the peers on one thread, for a machine that is busy. The exit status is 1
if, on generated rows, a ratio is under its target or our score is more than 0.01 below the peer's. `default_forest` has
every setting at its default, and is judged on real tables instead, where it must also be ahead of scikit-learn-intelex.
Its `bare` lines leave out calibration and the choice of a scale for the target, which the peers do not do.
"""

import argparse
import os
import sys
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

import engine
from tests.benchmarks import timed_tables
from tests.benchmarks.contests import CONTESTS
from tests.benchmarks.defaults import ALLOWANCE
from tests.benchmarks.generated import QUESTIONS, generated

TESTED_ROWS = 10_000
WARM_UP_ROWS = 1_000
# Quick work gets more turns, until it has had the least time; slow work gets fewer, once it has had the most.
LEAST_SECONDS, MOST_SECONDS, MOST_TURNS = 1.0, 20.0, 9
# A peer's threads spin for a while after their work, and would slow whoever came next.
REST_SECONDS = 0.03
KDE_LEAST, KDE_GOAL, KDE_ERROR = 100, 200, 0.001


def divided(contest, table):
    """The task, training rows and test rows; or nothing, if the method does not suit the table."""
    task = contest.tasks[0]
    if table == "generated":
        frame = generated(task, contest.rows + TESTED_ROWS)
        return task, frame[: contest.rows], frame[contest.rows :]
    own, frame = timed_tables.load(table)
    if task != "clustering" and own not in contest.tasks:
        return None
    if task == "clustering":
        numbers = frame.drop(columns="y").select_dtypes("number")
        return task, numbers, numbers[:0]
    tested = len(frame) // 4
    return own, frame[tested:][: contest.rows], frame[:tested]


def our_side(contest, task, training, test):
    """Like a peer's: it gives the work to be timed, and a function that scores the result."""
    table = engine.Table.from_frame(training)
    if contest.key == "pca":
        return partial(engine.pca, table), lambda found: found.shares[:2].sum()
    train = partial(engine.train, table, algorithm=contest.key, settings=contest.settings, validation=None)
    train = partial(train, **QUESTIONS[task])
    if task == "clustering":
        return train, lambda run: run.scores["explained"]
    unseen = engine.Table.from_frame(test)

    def score(predicted):
        if task == "survival":
            from sksurv.metrics import concordance_index_censored  # optional, like the forest that it judges

            return concordance_index_censored(test.ended > 0, test.y, predicted.values)[0]
        if task == "regression":
            return r2_score(test.y, predicted.values)
        return accuracy_score(test.y.astype(str), np.asarray(predicted.values, str))

    if contest.predicts:
        return lambda: train().model.predict(unseen), score
    return train, lambda run: score(run.model.predict(unseen))


def peer_side(make, contest, task, training, test):
    both, rows = pd.concat([training, test]), len(training)
    inputs = both.drop(columns=["y", "ended"], errors="ignore")
    labelled = ~inputs.columns.isin(inputs.select_dtypes("number").columns)
    coded = [
        pd.factorize(inputs[name], sort=True)[0] if label else inputs[name].to_numpy(float, na_value=np.nan)
        for name, label in zip(inputs, labelled, strict=True)
    ]
    matrix, answers, model = np.column_stack(coded).astype(float), np.zeros(len(both)), make(task, rows, len(coded))
    if task == "survival":
        answers = np.rec.fromarrays([both.ended > 0, both.y])
    elif task != "clustering":
        answers = pd.factorize(both.y, sort=True)[0] if task == "classification" else both.y.to_numpy(float)
    if contest.key == "mlp" and task == "regression":  # it learns nothing from answers in the hundred thousands
        model = TransformedTargetRegressor(model, transformer=StandardScaler())
    if contest.scaled:
        steps = [SimpleImputer(strategy="median"), StandardScaler()]
        if labelled.any():
            coder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
            steps = [ColumnTransformer([("numbers", make_pipeline(*steps), ~labelled), ("labels", coder, labelled)])]
        model = make_pipeline(*steps, model)
    fit = partial(model.fit, matrix[:rows], answers[:rows])
    if contest.predicts:
        score = accuracy_score if task == "classification" else r2_score
        return lambda: fit().predict(matrix[rows:]), partial(score, answers[rows:])
    if contest.key == "pca":
        return fit, lambda _: model[-1].explained_variance_ratio_[:2].sum()
    if contest.key == "kmeans":
        return fit, lambda _: 1 - model[-1].inertia_ / (model[:-1].transform(matrix[:rows]) ** 2).sum()
    return fit, lambda _: model.score(matrix[rows:], answers[rows:])


def race(sides, turns, clock):
    """Each side's seconds in each turn, and its score."""
    seconds, scores = [], []
    while np.sum(seconds) < MOST_SECONDS and len(seconds) < (
        max(turns, MOST_TURNS) if np.sum(seconds) < LEAST_SECONDS else turns
    ):
        seconds.append([])
        for side in sides:
            work, score = side()
            time.sleep(REST_SECONDS)
            started = clock()
            result = work()
            seconds[-1].append(clock() - started)
            if len(seconds) == 1:
                scores.append(score(result))
            del work, score, result  # a peer's forest can take gigabytes
    return np.transpose(seconds), scores


def report(name, table, peers, seconds, scores, least, goal, sound, leads=False):
    """Prints a line for each peer, and says whether the target is met."""
    ratios = np.median(seconds[1:] / seconds[0], axis=1)
    verdict = "SCORE" if not sound else "goal" if ratios[0] >= goal else "met" if ratios[0] >= least else "SHORT"
    if leads and sound and ratios.min() <= 1:
        verdict = "BEHIND"
    for place, peer in enumerate(peers, 1):
        print(
            f"{name:<18}{table:<11}{peer:<16}{np.median(seconds[0]):8.3f}{np.median(seconds[place]):8.3f}"
            f"{ratios[place - 1]:7.1f}x{scores[0]:8.4f}{scores[place]:8.4f}",
            f" {verdict} ({least}x, {goal}x)" if place == 1 else "",
            flush=True,
        )
    return verdict in ("met", "goal")


def hold(name, table, turns, clock):
    contest = CONTESTS[name]
    if not (division := divided(contest, table)):
        return True
    task, training, test = division
    peers = {}
    for library, make in contest.peers.items():
        with suppress(ImportError):
            make(task, 1, 1)
            peers[library] = partial(peer_side, make)
    if not peers or (contest.leads and len(peers) < len(contest.peers)):
        print(f"{name:<18}not measured: {', '.join(contest.peers.keys() - peers)} is not installed")
    if not peers:
        return True
    sides = [partial(side, contest, task) for side in (our_side, *peers.values())]
    if contest.bare:
        sides.append(partial(our_side, replace(contest, settings=contest.settings | contest.bare[task]), task))
    for side in sides:
        side(training[:WARM_UP_ROWS], test[:WARM_UP_ROWS])[0]()
    seconds, scores = race([partial(side, training, test) for side in sides], turns, clock)

    def reported(title, ours):
        order, sound = [ours, *range(1, len(peers) + 1)], scores[ours] >= scores[1] - ALLOWANCE
        figures = seconds[order], np.take(scores, order)
        return report(title, table, peers, *figures, contest.least, contest.goal, sound, contest.leads)

    met = reported(name, 0)
    if contest.bare:
        reported("  bare", -1)
    return met or table not in contest.judged


def hold_kde(turns, clock):
    """The score is the largest difference from the exact density, as a share of its peak."""
    values = generated("regression", 100_000).y.to_numpy()
    bandwidth = values.std(ddof=1) * len(values) ** -0.2
    points = engine.kde(values, bandwidth)[0]
    exact = stats.gaussian_kde(values)(points)

    def error(density):
        return np.abs(density - exact).max() / exact.max()

    sides = (
        lambda: (lambda: engine.kde(values, bandwidth)[1], error),
        lambda: (lambda: stats.gaussian_kde(values)(points), error),
    )
    seconds, errors = race(sides, turns, clock)
    name = f"kde, {len(points):,} points"
    return report(name, "generated", ["scipy"], seconds, errors, KDE_LEAST, KDE_GOAL, errors[0] < KDE_ERROR)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    works, tables = [*CONTESTS, "kde"], ["generated", *filter(timed_tables.at_hand, timed_tables.TABLES)]
    parser.add_argument("works", nargs="*", metavar="WORK", help=f"by default all of {', '.join(works)}")
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--turns", type=int, default=3, help="the fewest for work that takes a few seconds")
    parser.add_argument("--cpu", action="store_true")
    options, met = parser.parse_args(), True
    if unknown := [work for work in options.works if work not in works]:
        parser.error(f"there is no comparison for {', '.join(unknown)}; choose from {', '.join(works)}")
    clock = time.process_time if options.cpu else time.perf_counter
    warnings.simplefilter("ignore")  # peers complain of the few epochs
    if options.cpu:
        os.environ["OMP_NUM_THREADS"] = "1"  # for the peers that have yet to be imported
    print(f"{'Work':<18}{'Table':<11}{'Peer':<16}{'Ours s':>8}{'Peer s':>8}{'Ratio':>8}{'Score':>8}{'Peer':>8}")
    with threadpool_limits(1 if options.cpu else None):
        for table in options.tables:
            for name in options.works or works:
                if name == "kde":
                    met &= table != "generated" or hold_kde(options.turns, clock)
                elif table in CONTESTS[name].tables:
                    met &= hold(name, table, options.turns, clock)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
