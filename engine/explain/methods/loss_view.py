"""How the loss fell during the final model's training."""

import numpy as np

from engine import wording
from engine.algorithms.networks.loss_chart import LOSS_NAMES, loss_chart
from engine.charts import Chart
from engine.errors import InputError
from engine.evaluate.run import Run
from engine.settings import Values
from engine.views import View
from engine.work import Work

NO_LOSSES = np.empty(0)


def _loss(run: Run, chosen: Values, work: Work) -> Chart:
    model = run.model
    training = model.details.get("losses", NO_LOSSES)
    if not len(training):
        raise InputError("The inputs gave this model nothing to improve on, so its training took no steps.")

    loss = LOSS_NAMES["log" if model.classes else model.settings["loss"]]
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
