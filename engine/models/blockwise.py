"""Preparing and predicting in blocks, so that the prepared matrix of a long table never exists whole."""

import numpy as np

from engine.models.shape import Shape
from engine.prepare.preparation import Preparation
from engine.work import Work, blocks

CELLS_PER_BLOCK = 4_000_000


def predict_in_blocks(preparation: Preparation, shape: Shape, raw: np.ndarray, work: Work) -> np.ndarray:
    pieces = blocks(len(raw), CELLS_PER_BLOCK // max(preparation.expanded_width, 20)) or [slice(0, 0)]
    outputs = []
    for place, rows in enumerate(pieces):
        part = work.part(place / len(pieces), (place + 1) / len(pieces))
        outputs.append(shape.predict(preparation.apply(raw[rows]), part))
    work.check()
    return np.concatenate(outputs)
