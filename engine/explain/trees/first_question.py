"""How ID3 and C4.5 choose their root split: entropy, information gain and gain ratio."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.algorithms.trees.many_way import ManyWayGrower
from engine.algorithms.trees.quinlan import C45, ID3
from engine.core import wording
from engine.core.charts import Axis, Bars, Chart
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.explain.inspection.importance import MOST_BARS
from engine.predictors.trees import LEAF
from engine.training.run import Run


@dataclass(frozen=True, eq=False)
class FirstQuestion:
    """The `entropy` of the target and the `gains` of the inputs are in bits. `winner` is empty if none will do."""

    entropy: float
    names: tuple[str, ...]
    gains: np.ndarray
    gain_ratios: np.ndarray
    winner: str


def first_question(run: Run, work: Work | None = None) -> FirstQuestion:
    """The inputs in the model's order, each judged on all the rows just as the run's method judges it."""
    if not isinstance(run, Run) or run.algorithm not in (ID3.key, C45.key):
        raise InputError("Gains and gain ratios are how ID3 and C4.5 choose; give a run of one of those.")
    work = work or Work()
    preprocessor, data, _ = run.pipeline.prepare(run.dataset.examples(), work)
    gains, ratios, winner = ManyWayGrower(data, run.pipeline.settings, work).first_merits(work)
    totals, order = data.class_totals(), np.argsort(preprocessor.expanded_sources(), kind="stable")
    return FirstQuestion(
        float(special.entr(totals / totals.sum()).sum() / np.log(2)),
        tuple(data.names[column] for column in order),
        gains[order],
        ratios[order],
        "" if winner == LEAF else data.names[winner],
    )


def _picture(run: Run, chosen: Values, work: Work) -> Chart:
    found, by_ratio = first_question(run, work), run.algorithm == C45.key
    ranked = np.argsort(-(found.gain_ratios if by_ratio else found.gains), kind="stable")
    order = sorted(ranked, key=lambda column: found.names[column] != found.winner)[:MOST_BARS]
    places = np.arange(len(order), dtype=float)
    layers = (
        Bars(places - 0.19, found.gains[order], 0.36, "Gain (bits)", "neutral" if by_ratio else "accent", True),
        Bars(places + 0.19, found.gain_ratios[order], 0.36, "Gain ratio", "accent" if by_ratio else "neutral", True),
    )
    reason = "the best ratio among those with at least the average gain" if by_ratio else "the highest gain"
    verdict = f"{wording.quoted(found.winner)} wins, with {reason}." if found.winner else "No input is worth asking."
    caption = (
        f"{verdict} The doubt about {wording.quoted(run.model.target)}, its entropy, is {found.entropy:.3f} bits. "
        "Gain is how much of that an input removes; the ratio marks down inputs that need many branches to do it."
    )
    if len(order) < len(ranked):
        caption += f" The top {len(order)} of {len(ranked):,} are shown."
    names = Axis("Input", "category", tuple(found.names[column] for column in order), reverse=True)
    return Chart(f"What to ask first about {run.model.target}", Axis("Gain and gain ratio"), names, layers, caption)


FIRST_QUESTION = View("first_question", "First question", "How much each input tells on its own.", _picture)
