"""A tree's conditions and answers in words: brief for a diagram, and as sentences for its rules."""

import math
from functools import cache

import numpy as np

from engine.core import wording
from engine.explain.trees.tree_outline import SplitCondition, TreeOutline, tree_outline
from engine.predictors.decision import decide
from engine.predictors.model import Model
from engine.preprocessing.categories import NO_SLOT, labels_of

MOST_LABELS_IN_BRIEF = 6
THRESHOLD_DIGITS = 7


class TreeWords:
    """Gaps are mentioned only for inputs that had some in training; otherwise half of all conditions would."""

    def __init__(self, outline: TreeOutline) -> None:
        self._outline, self._model = outline, outline.model
        preprocessor = self._model.preprocessor
        had_gaps = self._model.details.get("had_gaps", np.ones(preprocessor.width, bool))
        self._gappy = {(int(source), "") for source, had in zip(preprocessor.sources, had_gaps, strict=False) if had}
        self._labels: dict[tuple[int, str], tuple[str, ...]] = {}
        for category in preprocessor.categories:
            key = category.source, category.part
            self._labels[key] = labels_of(self._model.inputs[category.source], category.part)
            if category.slots[-2] not in (NO_SLOT, category.slots[-1]):
                self._gappy.add(key)
        self._paths: dict[int, dict[tuple[int, str], SplitCondition]] = {0: {}}
        self._cached_clause = cache(self._clause)
        self._years = wording.are_years(outline.outputs.min(), outline.outputs.max(), self._model.target)

    def path(self, node: int) -> dict[tuple[int, str], SplitCondition]:
        """All that leads from the root to this node, as one condition for each input, in the order first asked."""
        unknown = []
        while node not in self._paths:
            unknown.append(node)
            node = int(self._outline.parents[node])
        path = self._paths[node]
        for step in reversed(unknown):
            new = self._outline.condition(step)
            key = new.source, new.part
            path = self._paths[step] = path | {key: path[key] & new if key in path else new}
        return path

    def conditions(self, node: int) -> str:
        """'outlook is sunny and humidity is high'."""
        clauses = [self._cached_clause(condition) for condition in self.path(node).values()]
        # A clause with a list or a range in it needs a stronger mark to show where it ends.
        crowded = any(mark in clause for clause in clauses for mark in (", ", " or ", " but "))
        return ("; and " if crowded else " and ").join(clauses)

    def brief(self, node: int) -> tuple[str, str]:
        """The input that the node's parent asks about, and the reply that leads here: 'age', '≤ 40'."""
        own = self._outline.condition(node)
        if own.labels is not None:
            named, excluded = self._listed(self.path(node)[own.source, own.part])
            if not excluded:
                return self._name(own), "= " + (wording.listed(named, MOST_LABELS_IN_BRIEF, "or") or "any other")
            return self._name(own), "≠ " + wording.listed(named, MOST_LABELS_IN_BRIEF, "or")
        if own.above == math.inf or (own.above, own.at_most) == (-math.inf, math.inf):
            return self._name(own), "is a gap" if own.above == math.inf else "is not a gap"
        ends = [
            f"{sign} {self._show(own, end)}"
            for sign, end in ((">", own.above), ("≤", own.at_most))
            if math.isfinite(end)
        ]
        gap = self._takes_gaps(self.path(node)[own.source, own.part])
        return self._name(own), ", ".join(ends) + (" or gap" if gap else "")

    def answer(self, node: int) -> str:
        values, classes = self._outline.outputs[node], self._model.classes
        return (
            classes[decide(values, self._model.cut)] if classes else wording.number(float(values[0]), year=self._years)
        )

    def evidence(self, node: int) -> str:
        """'95% of 213 rows', or for a number just the rows."""
        rows = float(self._outline.rows[node])
        count = "under 1 row" if rows < 0.5 else wording.count(round(rows), "row")
        if not self._model.classes:
            return count
        share = self._outline.values[node, decide(self._outline.outputs[node], self._model.cut)]
        return f"{wording.percent(round(share, 9))} of {count}"

    def sentence(self, node: int) -> str:
        outcome = f"{self._model.target} is {'' if self._model.classes else 'about '}{self.answer(node)}"
        opening = f"If {self.conditions(node)}, then" if node else "For every row,"
        return f"{opening} {outcome} ({self.evidence(node)})."

    def _clause(self, condition: SplitCondition) -> str:
        name = self._name(condition)
        if condition.labels is not None:
            named, excluded = self._listed(condition)
            negation = "" if not excluded else "not " if len(named) == 1 else "none of "
            return f"{name} is {negation}{wording.listed(named, len(named), 'or') or 'any other label'}"
        if condition.above >= condition.at_most:
            return f"{name} is a gap"
        dated = self._model.inputs[condition.source].kind == "date"
        words = zip(
            ("after", "no later than") if dated else ("over", "at most"),
            (condition.above, condition.at_most),
            strict=True,
        )
        ends = [f"{word} {self._show(condition, end)}" for word, end in words if math.isfinite(end)]
        return f"{name} is {' but '.join(ends) or 'not a gap'}{' or a gap' if self._takes_gaps(condition) else ''}"

    def _listed(self, condition: SplitCondition) -> tuple[list[str], bool]:
        """The labels that will do or, where that is much shorter, those that will not; and whether it is those."""
        key, wanted = (condition.source, condition.part), condition.labels or ()
        inside = [label for label in self._labels[key] if label in wanted]
        outside = [label for label in self._labels[key] if label not in wanted]
        if key in self._gappy or (condition.gap and not inside):
            (inside if condition.gap else outside).append("a gap")
        excluded = 0 < 2 * len(outside) < len(inside)
        return outside if excluded else inside, excluded

    def _takes_gaps(self, condition: SplitCondition) -> bool:
        return condition.gap and (condition.source, condition.part) in self._gappy

    def _name(self, condition: SplitCondition) -> str:
        name = self._model.inputs[condition.source].name
        return f"{name} ({condition.part})" if condition.part else name

    def _show(self, condition: SplitCondition, end: float) -> str:
        """With enough figures to keep the half that lies between two whole numbers, however large."""
        source = self._model.inputs[condition.source]
        if source.kind == "date":
            return wording.date(math.floor(end))
        whole = len(f"{abs(end):.0f}")
        return wording.number(end, max(THRESHOLD_DIGITS, whole + 2) if whole < 15 else THRESHOLD_DIGITS, source.years)


def commonest_leaves(outline: TreeOutline) -> list[int]:
    return outline.leaves[np.argsort(-outline.rows[outline.leaves], kind="stable")].tolist()


def rules(model: Model) -> list[str]:
    """A decision tree as sentences, one for each leaf, starting with the one that covers most training rows."""
    outline = tree_outline(model)
    return list(map(TreeWords(outline).sentence, commonest_leaves(outline)))
