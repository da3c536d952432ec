"""Rows that a fit sets aside for itself."""

import numpy as np

from engine.algorithms.algorithm import Problem

NEVER_SET_ASIDE = -1


def inner_folds(problem: Problem, count: int) -> np.ndarray:
    """Each row's fold. The folds are alike in their answers, and leaving one out never loses a whole class."""
    random, rows = np.random.default_rng(problem.seed), len(problem.answers)
    shuffled = random.permutation(rows)
    folds = np.empty(rows, np.int64)
    folds[shuffled[np.argsort(problem.answers[shuffled], kind="stable")]] = np.arange(rows) % count
    if problem.classes:
        folds[np.bincount(problem.answers)[problem.answers] == 1] = NEVER_SET_ASIDE
    return folds
