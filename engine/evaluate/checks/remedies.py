"""Offers that several checks make."""

from collections.abc import Sequence

from engine import wording
from engine.evaluate.question import Question
from engine.offers import Offer


def other_inputs(question: Question, names: Sequence[str]) -> list[str]:
    unwanted = set(names)
    return [column.name for column in question.columns if column.name not in unwanted]


def leave_out(question: Question, names: Sequence[str]) -> tuple[Offer, ...]:
    """None, if no input would be left."""
    rest = other_inputs(question, names)
    what = wording.quoted(names[0]) if len(names) == 1 else f"these {len(names):,}"
    return (Offer(f"Leave out {what}", {"inputs": rest}),) if rest else ()
