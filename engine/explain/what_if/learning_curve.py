"""Whether more rows would help."""

from collections.abc import Sequence

import numpy as np

from engine.core.cache import cached
from engine.core.charts import Axis, Chart, Line
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.explain.what_if.refits import Outcome, folds_of, refit_each
from engine.explain.what_if.score_lines import BAND, merits, refusal_remark, score_lines, score_option, score_span
from engine.training.run import Run
from engine.validation.metrics import SCORES
from engine.validation.significance import beats

SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
FEWEST_ROWS = 5
# As shares of the error that is left: a smaller gain is not worth gathering rows for, nor a smaller gap a worry.
WORTHWHILE, WIDE_GAP = 0.02, 0.5
NEARLY_PERFECT = 0.98


@cached()
def _refitted(run: Run, work: Work) -> tuple[np.ndarray, list[Outcome | str]]:
    folds = folds_of(run)
    counts = [len(fold.train) for fold in folds]
    shares = [share for share in SHARES if share * min(counts) >= max(FEWEST_ROWS, len(run.dataset.classes))]
    if 1 / 2 not in shares:
        raise InputError("There are too few rows to train on half of them; add more, which would almost surely help.")
    trials = [(run.pipeline, [fold.stretch(0, round(share * len(fold.train))) for fold in folds]) for share in shares]
    return np.round(np.array(shares) * np.mean(counts)), refit_each(run, trials, work)


def _learning_curve(run: Run, chosen: Values, work: Work) -> Chart:
    sizes, outcomes = _refitted(run, work)
    name = chosen["score"]
    lines = score_lines(sizes, outcomes, name)
    return Chart(
        f"Learning curve of {run.model.target}",
        Axis("Training rows", "whole"),
        Axis(SCORES[name].label, span=score_span(lines, name)),
        lines,
        _advice(outcomes, *lines, name),
        footnote=f"{run.title}. {BAND}{refusal_remark(outcomes)}",
    )


def _advice(outcomes: Sequence[Outcome | str], seen: Line, unseen: Line, name: str) -> str:
    """Judged by the last doubling of the rows, as the next would bring about as much or a little less."""
    half, whole, score = outcomes[-3], outcomes[-1], SCORES[name]
    if isinstance(half, str) or isinstance(whole, str) or np.isnan([*unseen.y[[-3, -1]], seen.y[-1]]).any():
        return "It could not be scored at every size, so whether more rows would help is not known."
    change = (
        f"doubling them from {unseen.x[-3]:,.0f} to {unseen.x[-1]:,.0f} took {score.label} from "
        f"{score.show(unseen.y[-3])} to {score.show(unseen.y[-1])}"
    )
    gain, gap = merits(unseen, name)[-1] - merits(unseen, name)[-3], merits(seen, name)[-1] - merits(unseen, name)[-1]
    left = unseen.y[-1] if score.in_units else 1 - unseen.y[-1]
    if gain > WORTHWHILE * left and beats(whole.unseen, half.unseen, name):
        return f"More rows would probably help: {change}."
    if not score.in_units and unseen.y[-1] >= NEARLY_PERFECT:
        return f"More rows would add little, as it is nearly always right already: {change}."
    if gain > WORTHWHILE * left:
        return f"More rows might help: {change}, but a change that small could be luck."
    if gap > WIDE_GAP * left:
        return f"A few more rows are unlikely to help: {change}. Try better inputs, or a simpler model."
    return f"More rows are unlikely to help: {change}. Try better inputs, or a more flexible method."


LEARNING_CURVE = View(
    "learning_curve", "Learning curve", "Would more rows help?", _learning_curve, lambda run: (score_option(run),)
)
