"""Boosters that each set some rows aside, to learn how many trees to grow and which style of boosting suits."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.algorithms.boosting.booster import Booster
from engine.core.work import Work

ROUNDS_PER_LOOK = 10
PATIENCE = 30
# A fall in the loss by less than this share is not worth more trees.
LEAST_FALL = 5e-4
# How far a likelihood is believed. The rows set aside also chose where to stop.
CREDENCE = 0.3
SMALLEST_SHARE = 0.15

# A count of rounds, the training loss, and perhaps that of the rows set aside.
History = list[tuple[float, ...]]


def advance(boosters: Sequence[Booster], rounds: int, work: Work) -> Iterator[History]:
    """Runs the boosters in step, and yields the history of their pooled losses after every few rounds."""
    each_course = work.relay(lambda *_: work.report(sum(each.rounds for each in boosters) / len(boosters) / rounds))
    ground, history = boosters[0].ground, []
    sides = [[each.sampled for each in boosters], [each.held for each in boosters]][: 1 + bool(len(boosters[0].held))]
    while True:
        done = boosters[0].rounds
        history.append((done, *(ground.mean_loss(_outputs(boosters, rows), np.concatenate(rows)) for rows in sides)))
        yield history
        if done == rounds:
            return
        step = min(max(ROUNDS_PER_LOOK, done // 6), rounds - done)
        work.quiet().map(lambda booster, step=step: booster.advance(step, each_course), boosters)  # type: ignore[misc]


def _outputs(boosters: Sequence[Booster], rows: Sequence[np.ndarray]) -> np.ndarray:
    return np.hstack([booster.outputs[:, own] for booster, own in zip(boosters, rows, strict=True)])


class Trial:
    """Boosters of one style, stopped together where their `outputs` for the `rows` set aside were best."""

    def __init__(self, boosters: list[Booster], most: int, work: Work, watch: Callable[[History], None]) -> None:
        self.boosters, self.rounds, lowest = boosters, 0, math.inf
        held = [each.held for each in boosters]
        self.rows = np.concatenate(held)
        hastened = work.relay(lambda share, _: work.report(math.sqrt(share)))  # most trials end long before the limit
        for history in advance(boosters, most, hastened):
            done, loss = int(history[-1][0]), history[-1][-1]
            if done and (not self.rounds or loss < lowest * (1 - LEAST_FALL)):
                self.rounds, lowest, self.outputs = done, loss, _outputs(boosters, held)
            watch(history)
            if done - self.rounds >= max(PATIENCE, self.rounds // 4):
                break
        self.history = history
        for booster in boosters:
            booster.keep(self.rounds)


def mixed(trials: Sequence[Trial], shares: np.ndarray) -> np.ndarray:
    """The outputs for the rows set aside, were the trials' scores averaged."""
    outputs = np.array([each.outputs for each in trials])
    if not trials[0].boosters[0].ground.classes:
        return np.tensordot(shares, outputs, 1)
    chances = np.exp(np.tensordot(shares, np.log(outputs), 1))
    return chances / chances.sum(axis=0)


def shares_of(trials: Sequence[Trial]) -> np.ndarray:
    """Of one or two trials: the mean of all mixtures, weighed by likelihood. Few rows give about half each."""
    if len(trials) == 1:
        return np.ones(1)
    ground, rows = trials[0].boosters[0].ground, trials[0].rows
    mixtures = np.linspace([1, 0], [0, 1], 11)
    losses = np.array([ground.mean_loss(mixed(trials, shares), rows) for shares in mixtures])
    surprises = len(rows) * (losses if ground.classes else np.log(losses.clip(1e-300)))
    shares = np.average(mixtures, axis=0, weights=np.exp(CREDENCE * (surprises.min() - surprises)))
    return shares.round() if shares.min() < SMALLEST_SHARE else shares
