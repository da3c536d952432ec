"""How much of the best run's lead is the luck of being picked: the bootstrap bias correction for cross-validation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.evaluate.headlines import headlines
from engine.evaluate.run import Run
from engine.evaluate.scoring import with_verdict
from engine.evaluate.search_record import Pick

DRAWS, MOST_BLOCKS = 500, 1_000


def as_winner(runs: Sequence[Run]) -> Run:
    """The first of runs that were tested on the same rows, with the score to expect of whichever comes first."""
    winner, name = runs[0], headlines(runs[0].question)[0]
    tests = [run.held_out for run in runs if run.held_out is not None and name in run.scores]
    if len(tests) < 2 or tests[0] is not winner.held_out:
        return winner
    first, random = tests[0], np.random.default_rng(0)
    groups = np.arange(len(first)) if first.groups is None else first.groups
    blocks = random.permutation(groups.max() + 1)[groups] % MOST_BLOCKS
    with np.errstate(over="ignore", invalid="ignore"):
        losses = np.array([np.bincount(blocks, each.losses(name)) for each in tests])
    losses, count = losses[np.isfinite(losses).all(axis=1)], losses.shape[1]
    if len(losses) < 2 or not losses[0].any():
        return winner
    drawn = random.multinomial(count, np.full(count, 1 / count), DRAWS)
    picked, left_out = (drawn @ losses.T).argmin(axis=1), (drawn == 0) @ losses.T
    # Every headline score is 1 less a multiple of the summed losses.
    growth = left_out[np.arange(DRAWS), picked].sum() / max(left_out[:, 0].sum(), np.finfo(float).tiny)
    score = 1 - (1 - winner.scores[name]) * max(float(growth), 1)
    return with_verdict(replace(winner, selection=Pick(len(tests), score)))
