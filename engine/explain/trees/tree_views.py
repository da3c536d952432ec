"""A single tree as a diagram, and as a sheet of rules."""

import heapq

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Branches, Chart, Scale, Sheet
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.trees.tree_outline import TreeOutline, tree_outline
from engine.explain.trees.tree_wording import TreeWords, commonest_leaves
from engine.predictors.decision import decide
from engine.predictors.model import Model
from engine.training.run import Run

MOST_BOXES = 2_000
MOST_RULES = 2_000

LEVELS = Setting(
    "levels",
    "Questions deep",
    "How many questions are unfolded at first.",
    kind="whole",
    default=None,
    low=1,
    high=1_000,
    auto="as fits",
)


def _boxes(outline: TreeOutline) -> list[int]:
    """The nodes to draw, each after its parent. Of a huge tree, they are the branches that hold most rows."""
    nodes, waiting = [0], [(0.0, 0)]
    while waiting:
        branches = outline.branches(heapq.heappop(waiting)[1])
        if len(nodes) + len(branches) <= MOST_BOXES:
            nodes += branches
            for node in branches:
                heapq.heappush(waiting, (-outline.rows[node], node))
    return nodes


def _adjustment_remark(model: Model) -> str:
    if model.scale:
        return f" It learned {model.fitted_target}; the answers are its predictions, in your units."
    return " Predicted probabilities are calibrated, so they differ from these." if model.calibration else ""


def _diagram(run: Run, chosen: Values, work: Work) -> Chart:
    model, outline = run.model, tree_outline(run.model)
    words, nodes = TreeWords(outline), _boxes(outline)
    places = {node: place for place, node in enumerate(nodes)}
    parents, depths = [-1], [0]
    for node in nodes[1:]:
        parents.append(places[outline.parents[node]])
        depths.append(depths[parents[-1]] + 1)
    work.check()
    splits, replies = zip(("All rows", ""), *map(words.brief, nodes[1:]), strict=True)
    values, levels = (outline.values if model.classes else outline.outputs)[nodes], chosen["levels"]
    layer = Branches(
        np.array(parents),
        splits,
        replies,
        tuple(map(words.answer, nodes)),
        tuple(map(words.evidence, nodes)),
        tuple(map(words.sentence, nodes)),
        outline.rows[nodes],
        outline.leaf_counts[nodes],
        values,
        folded=frozenset(place for place, depth in enumerate(depths) if depth >= levels) if levels else None,
    )
    caption = f"From the left, follow what is true of a row to one of {wording.count(len(outline.leaves), 'answer')}."
    if len(nodes) < len(outline.parents):
        caption += f" Only the largest {len(nodes):,} of {len(outline.parents):,} boxes can be unfolded."
    return Chart(
        f"How the tree decides {model.target}",
        Axis(kind="hidden"),
        Axis(kind="hidden", reverse=True),
        (layer,),
        caption,
        model.classes,
        model.target,
        None if model.classes else Scale(model.target, float(values.min()), float(values.max())),
        footnote="Figures are from the training rows, so they flatter the tree." + _adjustment_remark(model),
    )


def _rule_options(run: Run) -> tuple[Setting, ...]:
    classes = run.model.classes
    if not classes:
        return ()
    return (pick("answer", "Answer", "Lists only the rules that give this answer.", classes, none="Any"),)


def _rules(run: Run, chosen: Values, work: Work) -> Sheet:
    model, outline = run.model, tree_outline(run.model)
    words, leaves = TreeWords(outline), commonest_leaves(outline)
    caption = "One rule for each leaf, the commonest first."
    if (answer := chosen.get("answer")) is not None:
        gives = decide(outline.outputs, model.cut) == model.classes.index(answer)
        if gives[leaves].any():
            leaves = [leaf for leaf in leaves if gives[leaf]]
        else:
            caption = f"No rule gives {wording.quoted(answer)}, so all the rules are listed."
    if len(leaves) > MOST_RULES:
        caption += f" The first {MOST_RULES:,} of {len(leaves):,} are shown; a lower Max depth gives fewer."
    caption += " Figures are from the training rows, so a rule with few rows may be chance." + _adjustment_remark(model)
    caption += (
        " A row that fits no branch, through a gap or a new label, is shared among them all."
        if outline.shares_rows
        else " A kind of gap or a label that training never met there follows the larger branch."
    )
    rows = []
    for leaf in leaves[:MOST_RULES]:
        work.check()
        answer = words.answer(leaf) if model.classes else float(outline.outputs[leaf, 0])
        rows.append((answer, round(float(outline.rows[leaf])), words.sentence(leaf)))
    hints = ("The rule's answer.", "How many training rows it covers.", "Every part must hold.")
    return Sheet(f"Rules for {model.target}", (model.target, "Rows", "Rule"), tuple(rows), caption, hints)


TREE = View("tree", "Tree", "The questions that the tree asks.", _diagram, lambda _: (LEVELS,))
RULES = View("rules", "Rules", "The tree as sentences.", _rules, _rule_options)
