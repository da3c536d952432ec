"""The squared error split into bias and variance, as one setting varies.

Two models learn from separate halves of the training rows, so they err independently: half their mean squared
difference is the variance, and the rest of their error is bias and noise. Bootstrap samples would overlap, and hide
some of the variance.
"""

import numpy as np

from engine.core.cache import cached
from engine.core.charts import Axis, Chart, Line
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.explain.what_if.refits import Outcome, refit_each
from engine.explain.what_if.score_lines import refusal_remark
from engine.explain.what_if.sweeps import Sweep, plan_sweep, setting_option
from engine.training.run import Run
from engine.validation.out_of_fold import OutOfFold

FEWEST_IN_A_HALF = 3
# As a share of the least error.
LARGEST_STANDARD_ERROR = 0.25
# One wild fit would flatten the rest, so the axis ends at this many times the middling error.
TALLEST = 4


def _split_error(one: OutOfFold, other: OutOfFold) -> tuple[float, float, float]:
    """Of two independent fits on the same rows: the mean squared error, the variance, the bias's standard error."""
    truth = np.eye(len(one.classes))[one.actual] if one.classes else one.actual[:, None]
    with np.errstate(over="ignore", invalid="ignore"):
        first, second, apart = (
            np.square(each).sum(axis=1) / 2
            for each in (one.outputs - truth, other.outputs - truth, one.outputs - other.outputs)
        )
        error = first + second
        standard_error = np.std((error - apart) / (error.mean() or 1)) * error.mean() / np.sqrt(len(error))
        return float(error.mean()), float(apart.mean()), float(standard_error)


@cached()
def _measure(run: Run, name: str, work: Work) -> tuple[Sweep, np.ndarray, str]:
    sweep, folds = plan_sweep(run, name)
    half = min(len(fold.train) for fold in folds) // 2
    if half < FEWEST_IN_A_HALF:
        raise InputError("There are too few rows to train on two halves of them; use a longer table.")
    halves = [[fold.stretch(start, start + half) for fold in folds] for start in (0, half)]
    outcomes = refit_each(run, [(pipeline, each) for pipeline in sweep.pipelines for each in halves], work)
    parts = np.full((len(sweep.values), 3), np.nan)
    for place, (one, other) in enumerate(zip(outcomes[::2], outcomes[1::2], strict=True)):
        if isinstance(one, Outcome) and isinstance(other, Outcome):
            parts[place] = _split_error(one.unseen, other.unseen)
    parts[~np.isfinite(parts).all(axis=1)] = np.nan
    if np.isnan(parts).all():
        raise InputError(f"It could not be trained on both halves of the rows.{refusal_remark(outcomes)}")
    return sweep, parts, f"Pairs of models learned from separate sets of {half:,} rows.{refusal_remark(outcomes)}"


def _bias_variance(run: Run, chosen: Values, work: Work) -> Chart:
    sweep, parts, remark = _measure(run, chosen["setting"], work)
    error = parts[:, 0]
    variance = np.minimum(parts[:, 1], error)  # by chance the estimate can pass the whole
    best, top = int(np.nanargmin(error)), float(min(np.nanmax(error), TALLEST * np.nanmedian(error))) or 1.0
    share = f", where {variance[best] / error[best]:.0%} of it is variance" if error[best] else ""
    caption = (
        "Variance is the error that comes from the luck of the training rows. Bias is what the model misses whichever "
        f"rows it gets, and noise what no model could know. Their sum is least with {sweep.at(best)}{share}."
    )
    # Where variance is nearly all of a large error, the rest is a small difference between two unsure numbers.
    swamped = (variance > error / 2) & (parts[:, 2] > LARGEST_STANDARD_ERROR * error[best])
    remark += " Bias is left out where variance swamps it." if swamped.any() else ""
    lines = (
        Line(sweep.x, error, "Whole error", 0, dots=True),
        Line(sweep.x, np.where(swamped, np.nan, error - variance), "Bias² and noise", 1, dots=True),
        Line(sweep.x, variance, "Variance", 2, dots=True),
    )
    label = "Squared error of the probabilities" if run.model.classes else f"Squared error in {run.model.target}"
    return Chart(
        f"Bias and variance of {run.model.target}",
        sweep.axis,
        Axis(label, span=(-0.03 * top, 1.05 * top)),
        (*lines, *sweep.marker(0, top)),
        caption,
        footnote=f"{run.title}. {remark}",
    )


BIAS_VARIANCE = View(
    "bias_variance",
    "Bias, variance",
    "The two sources of error, as one setting varies.",
    _bias_variance,
    lambda run: (setting_option(run),),
)
