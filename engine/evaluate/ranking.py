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
        groups.setdefault((question.table, question.title, run.task, run.validation, run.model.seed), []).append(run)
    return [
        sorted(group, key=lambda run: -run.scores.get(HEADLINES[run.task][0], -np.inf)) for group in groups.values()
    ]
