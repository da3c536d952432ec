"""Outputs for training rows from the members of an ensemble that never drew them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.algorithms.algorithm import ROWS_JUDGED, Outputs, TrainingData
from engine.algorithms.trees.growing import draw_bootstrap
from engine.algorithms.trees.tree import random_state
from engine.core.compiled import kernel
from engine.core.sampling import sample_rows
from engine.core.work import Work, blocks
from engine.predictors.predictor import Predictor
from engine.predictors.trees import Trees, descend

MOST_ASKED, SHARES_ASKED = 500, 8


class Poll(NamedTuple):
    """Some training rows and their inputs. For each, the sum of the members' answers, and how many answered."""

    rows: np.ndarray
    matrix: np.ndarray
    totals: np.ndarray
    votes: np.ndarray


def mean_out_of_bag(data: TrainingData, members: int, ask: Callable[[range, Poll], None], work: Work) -> Outputs | None:
    """For a sample of rows. `ask` adds some members' answers for the rows that they never drew."""
    if data.structure.times is not None:
        return None  # bags know nothing of time
    some = sample_rows(len(data.answers), ROWS_JUDGED, data.seed)
    matrix = np.ascontiguousarray(data.matrix[some])

    def add_up(block: slice) -> Poll:
        poll = Poll(some, matrix, np.zeros((len(some), data.classes or 1)), np.zeros(len(some)))
        ask(range(block.start, block.stop), poll)
        return poll

    # The shares do not depend on the core count, so neither does the order of the sums.
    asked = min(members, MOST_ASKED)
    polls = work.quiet().map(add_up, blocks(asked, math.ceil(asked / SHARES_ASKED)))
    totals, votes = np.zeros_like(polls[0].totals), np.zeros(len(some))
    for poll in polls:
        totals += poll.totals
        votes += poll.votes
    return some[votes > 0], totals[votes > 0] / votes[votes > 0, None]


def trees_left_out(trees: Predictor, data: TrainingData, work: Work) -> Outputs | None:
    assert isinstance(trees, Trees)
    groups = data.structure.groups
    draws = len(data.matrix) if groups is None else int(groups.max()) + 1

    def ask(members: range, poll: Poll) -> None:
        states = np.array([random_state(data.seed, index) for index in members])
        units = (poll.rows if groups is None else groups[poll.rows]).astype(np.int64)
        roots = trees.roots[members.start : members.stop]
        _ask_trees(trees.nodes, trees.values, roots, states, draws, units, poll, work.stop_flag)

    return mean_out_of_bag(data, len(trees.roots), ask, work)


@kernel
def _ask_trees(
    nodes: tuple[np.ndarray, ...],
    values: np.ndarray,
    roots: np.ndarray,
    states: np.ndarray,
    draws: int,
    units: np.ndarray,
    poll: Poll,
    stop: np.ndarray,
) -> None:
    """Each tree's bag is drawn again from its state. `units` are the polled rows' places among what is drawn."""
    drawn, unseen, reached = np.empty(draws, np.uint8), np.empty(len(units), np.int64), np.empty(len(units), np.int32)
    rows, children = np.empty(poll.matrix.shape), nodes[3]
    for tree in range(len(roots)):
        if stop[0]:
            return
        drawn[:], count = 0, 0
        draw_bootstrap(states[tree], drawn)
        for place in range(len(units)):
            unseen[count] = place
            count += drawn[units[place]] == 0
        for row in range(count):
            for column in range(poll.matrix.shape[1]):
                rows[row, column] = poll.matrix[unseen[row], column]
        descend(nodes, np.int64(roots[tree]), rows[:count], reached[:count])  # type: ignore[arg-type]
        for row in range(count):
            totals, answers = poll.totals[unseen[row]], values[children[reached[row]]]
            poll.votes[unseen[row]] += 1
            for output in range(len(totals)):
                totals[output] += answers[output]
