"""How the loss of gradient boosting fell, round by round: drawn while it trains, and kept with the model."""

import numpy as np

from engine import wording
from engine.charts import Axis, Chart, Line
from engine.settings import Values

LOSS_NAMES = {"log": "Log loss", "squared": "Root mean squared error", "absolute": "Mean absolute error"}
TRAINING, SET_ASIDE = 1, 2


def rounds_label(classes: int) -> str:
    return "Trees for each class" if classes > 2 else "Trees"


def loss_chart(history: np.ndarray, settings: Values, classes: int, kept: int = 0) -> Chart:
    """A row of `history` holds a count of rounds, the training loss and perhaps that of the rows set aside."""
    rounds = history[:, 0]
    lines = [Line(rounds, history[:, TRAINING], "Training rows", "neutral")]
    caption = "The loss on training rows falls with every tree, so it does not say how good the model is."
    if history.shape[1] > SET_ASIDE:
        lines.append(Line(rounds, history[:, SET_ASIDE], "Rows set aside"))
        caption = "Trees are added until the loss on rows set aside stops falling. Later ones would only learn noise."
        if kept:
            span = np.array([history[:, 1:].min(), history[:, 1:].max()])
            lines.append(Line(np.full(2, float(kept)), span, f"Chosen: {kept:,}", "ink", dashed=True))
            caption = (
                f"Trials that set some rows aside chose {wording.count(kept, 'tree')}. That many were then grown "
                "on all the rows. Where the two lines part, it is learning what holds only for the rows it has seen."
            )
    loss = LOSS_NAMES[settings.get("loss", "log")]
    return Chart("Loss while training", Axis(rounds_label(classes), "whole"), Axis(loss), tuple(lines), caption)
