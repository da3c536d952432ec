"""Which runs can fairly be compared, and in what order they stand."""

from collections.abc import Sequence

import numpy as np

from engine import wording
from engine.evaluate.run import Run
from engine.evaluate.scores import HEADLINES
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


def ranked_groups(runs: Sequence[Run]) -> list[list[Run]]:
    """Runs that answer one question on the same held-out rows, best first; the group trained in last comes first."""
    groups: dict[object, list[Run]] = {}
    for run in reversed(runs):
        question = run.question
        # Clusters are judged in the space of their inputs, so only those on the same ones compare.
        space = frozenset(each.name for each in question.columns) if run.task == "clustering" else None
        key = (question.table, question.title, run.task, run.validation, run.model.seed, question.sample, space)
        groups.setdefault(key, []).append(run)
    return [
        sorted(group, key=lambda run: -run.scores.get(HEADLINES[run.task][0], -np.inf)) for group in groups.values()
    ]
