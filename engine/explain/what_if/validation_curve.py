"""The score on training rows and on unseen ones, as one setting varies."""

import numpy as np

from engine.charts import Axis, Chart
from engine.evaluate.run import Run
from engine.evaluate.scores import SCORES
from engine.explain.what_if.refits import refit_each
from engine.explain.what_if.score_lines import BAND, merits, refusal_remark, score_lines, score_option, score_span
from engine.explain.what_if.sweeps import plan_sweep, setting_option
from engine.offers import Offer
from engine.settings import Values
from engine.views import View
from engine.work import Work

# Why a value does worse on unseen rows, by whether it fits the training rows less closely than the best, or more.
FAULTS = {-1: "misses real patterns (underfitting)", 0: "does clearly worse", 1: "learns noise (overfitting)"}


def _validation_curve(run: Run, chosen: Values, work: Work) -> Chart:
    if (key := f"validation curve of {chosen['setting']}") not in run.memo:
        sweep, folds = plan_sweep(run, chosen["setting"])
        run.memo[key] = sweep, refit_each(run, [(recipe, folds) for recipe in sweep.recipes], work)
    sweep, outcomes = run.memo[key]
    name, dial = chosen["score"], sweep.dial
    seen, unseen = lines = score_lines(sweep.x, outcomes, name)
    assert unseen.low is not None and unseen.high is not None
    best, score = int(np.nanargmax(merits(unseen, name))), SCORES[name]
    worse = (unseen.y < unseen.low[best]) | (unseen.y > unseen.high[best])
    closer = np.sign(np.round(merits(seen, name) - merits(seen, name)[best], 9))
    caption = f"On unseen rows it does best with {sweep.at(best)} ({score.label} {score.show(unseen.y[best])})."
    for side, fault in FAULTS.items():
        if (which := worse & (closer == side)).any():
            caption += f" With {sweep.at(int(np.where(which, merits(unseen, name), np.inf).argmin()))} it {fault}."
    if not worse.any():
        caption += " The other values are as good, to within luck."
    offer = Offer(f"Train with {dial.show(sweep.values[best])}", run.changes_for({dial.name: sweep.values[best]}))
    ends = np.concatenate([seen.y, unseen.y])
    return Chart(
        f"Validation curve of {run.model.target}",
        sweep.axis,
        Axis(score.label, span=score_span(lines, name)),
        (*lines, *sweep.marker(np.nanmin(ends), np.nanmax(ends))),
        caption,
        footnote=f"{run.title}. {BAND} The best of several scores flatters a little.{sweep.remark}"
        + refusal_remark(outcomes),
        offers=(offer,) * (sweep.values[best] != dial.default),
    )


VALIDATION_CURVE = View(
    "validation_curve",
    "Validation curve",
    "The score as one setting varies.",
    _validation_curve,
    lambda run: (setting_option(run), score_option(run)),
)
