"""A single tree in the table's own terms, whichever method grew it. Diagrams, rules and exports all read this."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.errors import InputError
from engine.predictors.many_way import BY_RANGE_OR_GAP, BY_SLOT, ManyWayTree
from engine.predictors.model import Model
from engine.predictors.trees import GAP_GOES_LEFT, LEAF, Trees
from engine.preprocessing.categories import NO_SLOT, Category, labels_of

LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True)
class SplitCondition:
    """What a row must hold in the model's input number `source`, or in that `part` of it if it is a date.

    A number must be `above` one end and `at_most` the other; with `above` at infinity, none will do. A label must
    be among `labels`, which is None for a number. `gap` and `unseen` say whether a gap or a new label will do too.
    """

    source: int
    part: str = ""
    above: float = -math.inf
    at_most: float = math.inf
    labels: frozenset[str] | None = None
    gap: bool = False
    unseen: bool = False

    def __and__(self, other: "SplitCondition") -> "SplitCondition":
        labels = None if self.labels is None or other.labels is None else self.labels & other.labels
        above, at_most = max(self.above, other.above), min(self.at_most, other.at_most)
        gap, unseen = self.gap and other.gap, self.unseen and other.unseen
        return SplitCondition(self.source, self.part, above, at_most, labels, gap, unseen)


@dataclass(frozen=True, eq=False)
class TreeOutline:
    """Node 0 is the root. Every node comes after its parent, and the branches of a node stand together.

    A row takes the one branch whose `condition` it meets. If it meets none, as can happen only where the tree
    `shares_rows`, it goes down them all, each for its entry of `shares`. `values` are each node's class
    probabilities, or its one number, as it was fitted; `outputs` are what the model makes of those.
    `rows` counts its training rows, which sharing can leave fractional.
    """

    model: Model
    parents: np.ndarray
    columns: np.ndarray
    first_branches: np.ndarray
    branch_counts: np.ndarray
    rows: np.ndarray
    shares: np.ndarray
    values: np.ndarray

    @property
    def shares_rows(self) -> bool:
        return isinstance(self.model.predictor, ManyWayTree)

    @property
    def leaves(self) -> np.ndarray:
        return np.flatnonzero(self.branch_counts == 0)

    @cached_property
    def outputs(self) -> np.ndarray:
        return self.model.adjust(self.values)

    @cached_property
    def leaf_counts(self) -> np.ndarray:
        """For each node, the leaves that it leads to."""
        counts, parents = (self.branch_counts == 0).astype(int).tolist(), self.parents.tolist()
        for node in range(len(counts) - 1, 0, -1):
            counts[parents[node]] += counts[node]
        return np.array(counts)

    def branches(self, node: int) -> range:
        return range(self.first_branches[node], self.first_branches[node] + self.branch_counts[node])

    def condition(self, node: int) -> SplitCondition:
        """What leads to this node from its parent."""
        predictor, parent = self.model.predictor, int(self.parents[node])
        if isinstance(predictor, ManyWayTree):
            return self._many_way_condition(predictor, parent, node)
        assert isinstance(predictor, Trees)
        return self._binary_condition(predictor, parent, bool(node == self.first_branches[parent]))

    def _binary_condition(self, predictor: Trees, parent: int, left: bool) -> SplitCondition:
        threshold, gap = float(predictor.thresholds[parent]), bool(predictor.flags[parent] & GAP_GOES_LEFT) == left
        if category := self._category(parent):
            bits = np.unpackbits(predictor.sets[int(threshold)].astype("<u8").view(np.uint8), bitorder="little")
            return self._among(category, np.where(category.slots == NO_SLOT, gap, bits[category.slots] == left))
        end = math.inf if threshold == LARGEST else threshold
        anything = SplitCondition(self._source(parent), self._part(parent), gap=gap)
        return replace(anything, at_most=end) if left else replace(anything, above=end)

    def _many_way_condition(self, predictor: ManyWayTree, parent: int, node: int) -> SplitCondition:
        if predictor.kinds[parent] == BY_SLOT and (category := self._category(parent)):
            return self._among(category, category.slots == predictor.keys[node])
        ranges = self.branches(parent)[: -1 if predictor.kinds[parent] == BY_RANGE_OR_GAP else None]
        if node not in ranges:
            return SplitCondition(self._source(parent), self._part(parent), above=math.inf, gap=True)
        above = -math.inf if node == ranges[0] else float(predictor.keys[node - 1])
        return SplitCondition(
            self._source(parent),
            self._part(parent),
            above,
            math.inf if node == ranges[-1] else float(predictor.keys[node]),
        )

    def _source(self, node: int) -> int:
        return int(self.model.preprocessor.sources[self.columns[node]])

    def _part(self, node: int) -> str:
        return self.model.preprocessor.score_names(self.model.classes).get(int(self.columns[node]), "")

    def _category(self, node: int) -> Category | None:
        preprocessor = self.model.preprocessor
        place = self.columns[node] - len(preprocessor.sources)
        return preprocessor.categories[place] if place >= 0 else None

    def _among(self, category: Category, taken: np.ndarray) -> SplitCondition:
        names = labels_of(self.model.inputs[category.source], category.part)
        labels = frozenset(names[place] for place in np.flatnonzero(taken[:-2]))
        return SplitCondition(
            category.source, category.part, labels=labels, gap=bool(taken[-2]), unseen=bool(taken[-1])
        )


def tree_outline(model: Model) -> TreeOutline:
    if not isinstance(model, Model):
        raise InputError("Only a model has a tree; for a run, give its .model.")
    predictor, rows = model.predictor, model.details.get("node_rows", np.empty(0))
    if isinstance(predictor, ManyWayTree) and rows.shape == predictor.columns.shape:
        links = predictor.parents, predictor.columns, predictor.first_branches, predictor.branch_counts
        return TreeOutline(model, *links, rows, predictor.shares, predictor.values)
    if isinstance(predictor, Trees) and len(predictor.roots) == 1 and rows.shape == predictor.columns.shape:
        asks, values = predictor.columns != LEAF, model.details.get("node_values", np.empty(0))
        parents = np.full(len(asks), -1)
        parents[predictor.children[asks]] = parents[predictor.children[asks] + 1] = np.flatnonzero(asks)
        if values.shape == (len(asks), len(predictor.base)):
            shares = rows / rows[np.maximum(parents, 0)]
            return TreeOutline(
                model, parents, predictor.columns, predictor.children * asks, 2 * asks, rows, shares, values
            )
    raise InputError("This model is not a single tree, so it has no branches or rules; train a decision tree.")
