"""The score on training rows and on unseen ones, as one setting varies."""

from collections.abc import Sequence

import numpy as np

from engine.core.cache import cached
from engine.core.charts import Axis, Chart, Line, Points
from engine.core.notes import Retrain
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.explain.what_if.refits import Outcome, refit_each
from engine.explain.what_if.score_lines import BAND, merits, refusal_remark, score_lines, score_option, score_span
from engine.explain.what_if.sweeps import Sweep, plan_sweep, setting_option
from engine.training.run import Run
from engine.validation.metrics import SCORES
from engine.validation.significance import can_be_told_apart

# Why a value does worse on unseen rows, by whether it fits the training rows less closely than the best, or more.
FAULTS = {
    -1: "misses real patterns (underfitting)",
    0: "does clearly worse",
    1: "learns noise (overfitting): past the best, only the training rows gain",
}


@cached()
def _refitted(run: Run, setting: str, work: Work) -> tuple[Sweep, list[Outcome | str]]:
    sweep, folds = plan_sweep(run, setting)
    return sweep, refit_each(run, [(pipeline, folds) for pipeline in sweep.pipelines], work)


def _validation_curve(run: Run, chosen: Values, work: Work) -> Chart:
    sweep, outcomes = _refitted(run, chosen["setting"], work)
    name, slider = chosen["score"], sweep.slider
    seen, unseen = lines = score_lines(sweep.x, outcomes, name)
    advised, caption = _advice(sweep, outcomes, seen, unseen, name)
    value = sweep.values[advised]
    ends = np.concatenate([seen.y, unseen.y])
    fix = Retrain(f"Train with {slider.show(value)}", run.changes_for({slider.name: value}))
    return Chart(
        f"Validation curve of {run.model.target}",
        sweep.axis,
        Axis(SCORES[name].label, span=score_span(lines, name)),
        (
            *lines,
            *sweep.marker(np.nanmin(ends), np.nanmax(ends)),
            Points(sweep.x[[advised]], unseen.y[[advised]], "Advised", "ink", rings=True),
        ),
        caption,
        footnote=f"{run.title}. {BAND} The best of several scores flatters a little.{sweep.remark}"
        + refusal_remark(outcomes),
        fixes=() if value == slider.default else (fix,),
    )


def _advice(sweep: Sweep, outcomes: Sequence[Outcome | str], seen: Line, unseen: Line, name: str) -> tuple[int, str]:
    """The place of the value to take, and why."""
    assert unseen.low is not None and unseen.high is not None
    best, score = int(np.nanargmax(merits(unseen, name))), SCORES[name]
    within_band = (unseen.low[best] <= unseen.y) & (unseen.y <= unseen.high[best])
    # Row for row is the keener test, but one wild error blunts it, so a value has to pass both.
    tested = {place: each.unseen for place, each in enumerate(outcomes) if isinstance(each, Outcome)}
    tied = [
        at for at in tested if at == best or (within_band[at] and not can_be_told_apart(tested[best], tested[at], name))
    ]
    simplest = sweep.simplest(tied)
    advised = best if simplest is None else simplest

    def scored(place: int) -> str:
        return f"{sweep.at(place)} ({score.label} {score.show(unseen.y[place])})"

    text = f"On unseen rows it does best with {scored(best)}."
    if advised != best:
        text = f"Take {scored(advised)}: it is the simplest that the folds cannot tell from the best, {scored(best)}."
    worse = ~np.isnan(unseen.y)
    worse[tied] = False
    closer = np.sign(np.round(merits(seen, name) - merits(seen, name)[best], 9))
    for side, fault in FAULTS.items():
        if (which := worse & (closer == side)).any():
            text += f" With {sweep.at(int(np.where(which, merits(unseen, name), np.inf).argmin()))} it {fault}."
    if len(tied) == len(tested) > 1:
        text += " The other values are as good, to within luck."
    return advised, text


VALIDATION_CURVE = View(
    "validation_curve",
    "Validation curve",
    "The score as one setting varies.",
    _validation_curve,
    lambda run: (setting_option(run), score_option(run)),
)
