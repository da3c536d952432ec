"""Which runs can fairly be compared, and in what order they stand."""

from collections.abc import Sequence

import numpy as np

from engine.evaluate.run import Run
from engine.evaluate.scores import HEADLINES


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
