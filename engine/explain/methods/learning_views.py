"""How training went, step by step, for the perceptron and for logistic regression."""

from engine.algorithms.descent import descent_chart
from engine.algorithms.perceptron import mistakes_chart
from engine.charts import Chart
from engine.errors import InputError
from engine.evaluate.run import Run
from engine.settings import Values
from engine.views import View
from engine.work import Work


def _history(run: Run, name: str) -> list:
    if name not in run.model.details:
        raise InputError("No input varies, so there was nothing to learn from; choose other inputs.")
    return list(run.model.details[name])


def _mistakes(run: Run, chosen: Values, work: Work) -> Chart:
    return mistakes_chart(_history(run, "mistakes"), run.model.training_rows)


def _descent(run: Run, chosen: Values, work: Work) -> Chart:
    losses, settled = _history(run, "losses"), _history(run, "settled")[0]
    remark = "It ended once the line was flat." if settled else "It ran out of steps before it had settled."
    if run.model.settings["solver"] == "stochastic":
        remark += " A step here is at least one pass through the rows, in small batches."
    return descent_chart(losses, remark=remark)


DESCENT = View("descent", "Loss", "How the loss fell while the coefficients were searched for.", _descent)
MISTAKES = View("mistakes", "Passes", "How many mistakes each pass through the rows made.", _mistakes)
