"""Pictures of how near predicted numbers came, on held-out rows."""

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Line, Members, Points
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work
from engine.explain.results.class_results import tested
from engine.explore import density
from engine.training.run import Run


def _predicted_against_actual(run: Run, chosen: Values, work: Work) -> Chart:
    held_out, target = tested(run), run.model.target
    ends = np.array([held_out.actual.min(), held_out.actual.max()])
    return Chart(
        f"Predicted against actual {target}",
        Axis(f"Actual {target}"),
        Axis(f"Predicted {target}"),
        (
            Points(held_out.actual, held_out.predicted, rows=held_out.rows),
            Line(ends, ends, "Perfect", "ink", dashed=True),
        ),
        f"Each point is one of {wording.count(len(held_out), 'unseen row')}. The nearer the dashed line, the better.",
        rows_of=run.tested_table,
    )


def _residuals(run: Run, chosen: Values, work: Work) -> Chart:
    held_out, target = tested(run), run.model.target
    residuals, label = held_out.actual - held_out.predicted, "Actual − predicted"
    half, most = (wording.number(value, 3) for value in np.quantile(np.abs(residuals), [0.5, 0.9]))
    sizes = f"Half of the predictions are within {half} of the truth, and 9 in 10 within {most}."
    if chosen["show"] == "histogram":
        edges = density.bin_edges(residuals, density.rule_bins(residuals, "root"))
        members, middles = Members(held_out.rows, density.bins_of(residuals, edges)), (edges[:-1] + edges[1:]) / 2
        bars = Bars(middles, members.tally(len(middles)), float(edges[1] - edges[0]), members=members)
        return Chart(
            f"Residuals of {target}", Axis(label), Axis("Rows", "whole"), (bars,), sizes, rows_of=run.tested_table
        )
    ends = np.array([held_out.predicted.min(), held_out.predicted.max()])
    return Chart(
        f"Residuals of {target}",
        Axis(f"Predicted {target}"),
        Axis(label),
        (
            Points(held_out.predicted, residuals, rows=held_out.rows),
            Line(ends, np.zeros(2), "No error", "ink", dashed=True),
        ),
        f"{sizes} An even band around the line is healthy; a curve or a funnel means that the model misses something.",
        rows_of=run.tested_table,
    )


_SHOW = Setting(
    "show",
    "Show",
    "Against the prediction, to see patterns; as a histogram, to see their sizes.",
    kind="choice",
    default="scatter",
    choices=choices(scatter="Against the prediction", histogram="Histogram"),
)
PREDICTED = View("predicted", "Predicted", "Predicted against actual values.", _predicted_against_actual)
RESIDUALS = View("residuals", "Residuals", "The errors, and any pattern in them.", _residuals, lambda _: (_SHOW,))
