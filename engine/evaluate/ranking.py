"""Which runs can fairly be compared, and in what order they stand."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine import wording
from engine.evaluate.costs import Costs
from engine.evaluate.headlines import headlines
from engine.evaluate.run import Run
from engine.evaluate.splits import KFold
from engine.notes import MAY_LEAK
from engine.prepare.screening import unsuitable

MOST_NAMED = 2


def inputs_remark(run: Run, runs: Sequence[Run]) -> str:
    """How its inputs fall short of all that these runs use for its question: 'without age'. Or nothing."""
    question = run.question
    rivals = (each for each in runs if each.question.table is question.table and each.question.title == question.title)
    used = dict.fromkeys(column.name for each in rivals for column in each.model.inputs)
    own = dict.fromkeys(column.name for column in run.model.inputs)
    # Lacking a column that is usually left out, such as a blank pixel, is nothing to remark on.
    lacking = [name for name in used if name not in own and not unsuitable(question.table[name])]
    if not lacking:
        return ""
    if len(own) <= min(len(lacking), MOST_NAMED):
        return f"from {' and '.join(own)}"
    return f"without {' and '.join(lacking)}" if len(lacking) <= MOST_NAMED else wording.count(len(own), "input")


def _test_of(run: Run) -> tuple[object, ...]:
    """Equal for runs that answer one question on the same held-out rows."""
    question, validation = run.question, run.validation
    # Clusters are judged in the space of their inputs, and which rows are copies depends on the inputs too.
    one_fold_of_copies = isinstance(validation, KFold) and validation.copies_together and validation.last_only
    inputs = frozenset(each.name for each in question.columns)
    return (
        question.table,
        question.title,
        question.positive if run.task == "survival" else None,  # the value that means the event
        run.task,
        validation,
        run.model.seed,
        question.sample,
        question.counts,
        inputs if run.task == "clustering" or one_fold_of_copies else None,
    )


def ranked_groups(runs: Sequence[Run]) -> list[list[Run]]:
    """Runs that can be compared, best first; the group trained in last comes first."""
    groups: dict[object, list[Run]] = {}
    for run in reversed(runs):
        groups.setdefault(_test_of(run), []).append(run)
    return [sorted(group, key=partial(_rank, costs=costs_of(group))) for group in groups.values()]


def costs_of(group: Sequence[Run]) -> Costs | None:
    """Where the user has said what errors cost, the whole group is ranked by that. Of several, the steepest counts."""
    stated = (run.costs for run in group if run.costs is not None)
    return max(stated, key=lambda costs: (abs(costs.miss - costs.false_alarm), costs.miss), default=None)


def _rank(run: Run, costs: Costs | None) -> tuple[bool, float]:
    """A run that may have seen the answer comes after all that have not."""
    tested = run.held_out
    loss = -run.scores.get(headlines(run.question)[0], -np.inf) if costs is None or tested is None else costs.of(tested)
    return any(note.code == MAY_LEAK for note in run.notes), loss
