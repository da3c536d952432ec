"""The scores that a question is judged by."""

import numpy as np

from engine.evaluate.amounts import rare_class
from engine.evaluate.question import Question
from engine.evaluate.scores import HEADLINES


def headlines(question: Question) -> tuple[str, ...]:
    """The first ranks the runs. With uneven classes, accuracy would reward a model for missing the rare one."""
    if (rare := rare_code(question)) is None:
        return HEADLINES[question.task]
    if len(question.classes) > 2:
        return "balanced_accuracy", "accuracy"
    return "balanced_accuracy", "recall" if question.classes[rare] == question.positive else "specificity"


def rare_code(question: Question) -> int | None:
    if "rare" not in (memo := question.answer_column.memo):
        memo["rare"] = rare_class(np.bincount(question.answer_column.data)) if question.classes else None
    return memo["rare"]
