"""The network that a form describes, before it is trained: each layer's shape and size, and the images it will see."""

import numpy as np

from engine.algorithms.algorithm import Algorithm
from engine.algorithms.networks.layout import describe, fold, gallery_of
from engine.algorithms.networks.plan import NO_IMAGE, PlannedLayer, check_size, count_weights, plan_layers
from engine.core import wording
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.layer_lists import Outline
from engine.core.settings import Values, resolve
from engine.core.tasks import Task
from engine.core.work import Work
from engine.preprocessing.inputs import raw_matrix
from engine.preprocessing.preprocessor import fit_preprocessor
from engine.tables.table import Table
from engine.validation.dataset import Dataset, Inputs, make_dataset

# The outline follows every keystroke, so a large table is judged by some of its rows.
CELLS_SAMPLED = 250_000
FEWEST_ROWS_SAMPLED = 20
PREVIEW_IMAGES, PREVIEW_SIGNALS = 5, 3


def outline(
    table: Table,
    target: str,
    task: Task,
    inputs: Inputs,
    algorithm: Algorithm,
    settings: Values,
    work: Work,
) -> Outline:
    """Whatever training would refuse becomes the outline's `problem`."""
    taken, preview = "", None
    try:
        values = resolve(algorithm.settings_for(task), settings, algorithm.label)
        dataset = make_dataset(table, target, task, inputs, None, algorithm.reads_images)
        total = len(dataset.rows)
        sampled = min(max(CELLS_SAMPLED // len(dataset.columns), FEWEST_ROWS_SAMPLED), total)
        rows = np.linspace(0, total - 1, sampled).astype(np.int64)
        raw = raw_matrix([column.take(rows) for column in dataset.columns], sampled)
        with serial_blas(), np.errstate(all="ignore"):
            preprocessor, _ = fit_preprocessor(raw, dataset.inputs, algorithm.coding_for(values), values, work)
        rough = "about " if sampled < total and preprocessor.categories else ""
        extent, others = NO_IMAGE, preprocessor.width
        taken = f"In: {rough}{wording.count(others, 'value')} for each row"
        if algorithm.reads_images:
            taken = ""
            pixels = preprocessor.sources[fold(preprocessor.pixels(dataset.inputs), values)]
            extent, others = pixels.shape, others - pixels.size
            taken = f"In: {describe(extent)}" + (
                f", and {rough}{wording.count(others, 'other value')}" if others else ""
            )
            shown = _varied(dataset.answer_column.data[rows], PREVIEW_SIGNALS if extent[0] == 1 else PREVIEW_IMAGES)
            texts = tuple((dataset.answer_column.text_at(row),) for row in rows[shown])
            preview = gallery_of(raw[shown][:, pixels], (target,), texts, ("{}",))
        *hidden, last = plan = plan_layers(values["layers"], extent, preprocessor.width, max(len(dataset.classes), 1))
    except InputError as refusal:
        return Outline(taken, preview, problem=str(refusal))
    problem = ""
    try:
        check_size(plan)
    except InputError as refusal:
        problem = str(refusal)
    layers = tuple(_describe(layer, signal=extent[0] == 1) for layer in hidden)
    in_all = f"In all: {rough}{wording.count(count_weights(plan), 'weight')}, from {wording.count(total, 'row')}"
    return Outline(taken, preview, layers, _output(dataset, last), in_all, problem)


def _varied(answers: np.ndarray, count: int) -> np.ndarray:
    """The places of `count` rows whose answers differ, as far as they can."""
    firsts = np.unique(answers, return_index=True)[1]
    spread = firsts[np.linspace(0, len(firsts) - 1, count).astype(np.intp)]
    return np.array(list(dict.fromkeys([*spread, *range(min(count, len(answers)))]))[:count])


def _describe(layer: PlannedLayer, signal: bool) -> str:
    if layer.kind == "dense":
        shape = wording.count(layer.units, "value")
    else:
        shape = " × ".join(f"{side:,}" for side in layer.gives[signal:])
    weights = wording.count(layer.weights, "weight") if layer.weights else "no weights"
    return f"Gives {shape}; {weights}" + (f"; only {max(layer.window, default=0)} wide fits" if layer.cut else "")


def _output(dataset: Dataset, layer: PlannedLayer) -> str:
    gives = wording.count(layer.units, "class", "classes") if dataset.classes else "1 number"
    return f"Out: {gives}; {wording.count(layer.weights, 'weight')}"
