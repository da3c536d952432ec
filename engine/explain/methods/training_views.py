"""How training went: the loss or the mistakes step by step, and the choice of the number of neighbours."""

import numpy as np

from engine.algorithms.knn import VOTES, inner_errors, usable_counts
from engine.algorithms.linear.descent import descent_chart
from engine.algorithms.linear.perceptron import mistakes_chart
from engine.algorithms.networks.fitting import LOSS_NAMES, loss_chart
from engine.core import wording
from engine.core.charts import Axis, Chart, Line
from engine.core.errors import InputError
from engine.core.settings import Values
from engine.core.views import View
from engine.core.work import Work
from engine.predictors.neighbours import Neighbours
from engine.training.run import Run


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


NO_LOSSES = np.empty(0)


def _loss(run: Run, chosen: Values, work: Work) -> Chart:
    model = run.model
    training = model.details.get("losses", NO_LOSSES)
    if not len(training):
        raise InputError("The inputs gave this model nothing to improve on, so its training took no steps.")

    loss = LOSS_NAMES["log" if model.classes else model.settings["loss"]]
    loss += f" in {model.fitted_target}" if model.scale else ""
    if "validation_losses" not in model.details:
        caption = "Lower is better. No rows were set aside, so this curve cannot tell learning from memorising."
        return loss_chart(training, NO_LOSSES, loss, caption)
    epoch, held, learned = (int(model.details[name][0]) for name in ("chosen_epoch", "validation_rows", "rows_learned"))
    ending = (
        f"The model was then trained afresh on all rows for {wording.count(epoch, 'epoch')}."
        if learned == model.training_rows
        else f"The model keeps the weights of epoch {epoch:,}."
    )
    caption = (
        f"Lower is better. {wording.count(held, 'row')} were set aside as validation rows; the ring marks the last "
        f"epoch at which their loss was not clearly above its lowest. {ending}"
    )
    if model.settings["dropout"]:
        caption += " Dropout raises the training loss only."
    return loss_chart(training, model.details["validation_losses"], loss, caption, epoch)


LOSS = View("loss", "Loss", "How the error fell as training went on.", _loss)


def _choice(run: Run, chosen: Values, work: Work) -> Chart:
    predictor = run.model.predictor
    if not isinstance(predictor, Neighbours):
        raise InputError("No input varies, so no row is nearer than another; choose other inputs.")
    data = run.pipeline.training_problem(work, run.model.scale)
    counts = usable_counts(data, predictor.count)
    errors = inner_errors(predictor, data, counts, work)
    axis = Axis("Error in the probabilities (Brier score)")
    if not run.model.classes:
        errors, axis = np.sqrt(errors), Axis(f"Error in {run.model.fitted_target} (RMSE)")
    lines = [Line(counts * 1.0, errors[way], label, way, dots=True) for way, label in enumerate(VOTES.values())]
    ends = np.array([errors.min(), errors.max()])
    used = Line(np.full(2, float(predictor.count)), ends, f"Neighbours used: {predictor.count:,}", "ink", dashed=True)
    caption = (
        "Training rows were each predicted from other rows. Too few neighbours follow noise, and too many blur the "
        "pattern; left automatic, the fewest that do about as well as the best are used. This test only guides "
        "the choice, and is not the model's score."
    )
    return Chart("Error as neighbours are added", Axis("Neighbours", log=True), axis, (*lines, used), caption)


NEIGHBOURS_CHOICE = View("neighbours_choice", "Neighbours", "The error with more or fewer neighbours.", _choice)
