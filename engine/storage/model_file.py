""".fsmodel files."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from engine.algorithms.blend import MAKERS
from engine.core import wording
from engine.core.errors import InputError
from engine.core.integrity import require, require_array, require_within
from engine.core.tasks import Task
from engine.core.work import Work
from engine.edits.derivation import verify_derivations
from engine.predictors.adjustments import Adjusted
from engine.predictors.ensembles import Blend
from engine.predictors.model import Model
from engine.predictors.survival import SurvivalTrees
from engine.preprocessing.categories import DATE_PARTS, NO_SLOT, labels_of
from engine.preprocessing.inputs import Input
from engine.preprocessing.powers import UNUSED
from engine.preprocessing.preprocessor import Preprocessor, sources_of
from engine.storage.archive import Format
from engine.storage.records import ArrayAt, rebuild
from engine.tables.meanings.choices import MOST_CHOICES

MODEL_FORMAT = Format("model", version=3)


def save_model(model: Model, path: str | os.PathLike[str], *, replace: bool = False, work: Work | None = None) -> None:
    """If saving fails, a file already at `path` is left as it was."""
    if not isinstance(model, Model):
        raise InputError("Only a model can be saved as one; for a run, save its .model.")
    MODEL_FORMAT.write(Path(path), model, work or Work(), replace=replace)


def load_model(path: str | os.PathLike[str], *, work: Work | None = None) -> Model:
    """Every size and index is checked, so a damaged file is refused before a kernel sees it."""
    return MODEL_FORMAT.read(Path(path), partial(_build, Path(path)), work or Work())


def _build(path: Path, record: Any, array_at: ArrayAt) -> Model:
    check_method(record, path)
    return verified(rebuild(Model, record, array_at))


def check_method(record: Any, path: Path) -> None:
    """Before a stored model is rebuilt, as an unknown method may have a predictor that would only seem damaged."""
    require(isinstance(record, dict) and isinstance(record.get("algorithm"), str))
    if record["algorithm"] not in MAKERS:
        raise InputError(
            f"{path.name} uses the method {wording.quoted(record['algorithm'])}, which this version of "
            "Fitscope does not have; update Fitscope to open it."
        )


def verified(model: Model) -> Model:
    require(model.task in MAKERS[model.algorithm].tasks)
    require(model.task == Task.SURVIVAL or model.positive in ("", *model.classes))
    require(isinstance(model.predictor, SurvivalTrees) == (model.task == Task.SURVIVAL))
    require(len(model.classes) >= 2 if model.task in (Task.CLASSIFICATION, Task.CLUSTERING) else not model.classes)
    if model.threshold is not None:
        require(model.task == Task.CLASSIFICATION and len(model.classes) == 2 and model.positive in model.classes)
        require(0 <= model.threshold <= 1)
    if model.base_rates is not None:
        require(model.task == Task.CLASSIFICATION and len(model.base_rates.shares) == len(model.classes) > 2)
        require(min(model.base_rates.shares) > 0)
    require(0 < len({each.name for each in model.inputs}) == len(model.inputs))
    require(all(each.style.decimal_mark in (".", ",") for each in model.inputs))
    for each in (each for each in model.inputs if each.choices):
        require(each.levels and each.style.separator and len(each.choices) <= MOST_CHOICES)
    verify_derivations(model.derivations)
    _verify_preprocessor(model.preprocessor, model.inputs, len(model.classes))
    require(not isinstance(model.predictor, Adjusted))
    if isinstance(model.predictor, Blend):
        require(model.preprocessor.coding == "raw")
        for member in model.predictor.members:
            _verify_preprocessor(member.preprocessor, model.inputs, len(model.classes))
    model.adjusted.verify(model.preprocessor.width, max(len(model.classes), 1))
    if model.summaries:
        model.summaries.verify(model.inputs)
    if model.intervals:
        model.intervals.verify()
    return _with_spans(model)


def _with_spans(model: Model) -> Model:
    """A file may hold the range of each number only in its summaries."""
    if (summaries := model.summaries) is None:
        return model
    spans = zip(model.inputs, summaries.lows.tolist(), summaries.highs.tolist(), summaries.gap_shares, strict=True)
    inputs = tuple(
        replace(each, span=(low, high)) if each.kind == "number" and gaps < 1 else each
        for each, low, high, gaps in spans
    )
    return replace(model, inputs=inputs)


def _verify_preprocessor(preprocessor: Preprocessor, inputs: tuple[Input, ...], classes: int) -> None:
    require_array(preprocessor.sources, np.int64, None)
    for ranking in preprocessor.rankings:
        require(0 <= ranking.source < len(inputs) and inputs[ranking.source].levels and preprocessor.coding != "raw")
        require_array(ranking.ranks, np.int32, len(inputs[ranking.source].levels) + 2)
    for statistic in preprocessor.statistics:
        require(0 <= statistic.source < len(inputs) and preprocessor.coding == "native")
        require(inputs[statistic.source].levels and not inputs[statistic.source].choices)
        require_array(statistic.values, np.float64, len(inputs[statistic.source].levels) + 2)
    texts = [place for place, each in enumerate(inputs) if each.kind == "text" and preprocessor.coding != "raw"]
    require([each.source for each in preprocessor.words] == texts)
    for words in preprocessor.words:
        words.verify()
        require((words.classes < classes).all())
    sources = sources_of(inputs, preprocessor.coding, preprocessor.rankings, preprocessor.words).tolist()
    require(preprocessor.sources.tolist() == sources)
    numbers = len(preprocessor.sources)
    require_array(preprocessor.powers, np.int32, None, None)
    require(preprocessor.powers.shape[1] >= 1)
    require_within(preprocessor.powers, UNUSED, numbers)
    require_within(preprocessor.powers[:, 0], 0, numbers)
    require_array(preprocessor.fills, np.float64, numbers)
    require_array(preprocessor.centres, np.float64, numbers + len(preprocessor.powers))
    require_array(preprocessor.scales, np.float64, numbers + len(preprocessor.powers))
    require((preprocessor.scales > 0).all())
    for category in preprocessor.categories:
        require(0 <= category.source < len(inputs) and category.names)
        if choices := inputs[category.source].choices:
            require(
                category.masks is not None and category.part and (category.bit, category.part) in enumerate(choices)
            )
            assert category.masks is not None
            require_array(category.masks, np.int64, len(inputs[category.source].levels))
        else:
            require(category.masks is None and category.part in ("", *DATE_PARTS))
            require(inputs[category.source].kind == ("date" if category.part else "category"))
        require_array(category.slots, np.int32, len(labels_of(inputs[category.source], category.part)) + 2)
        require_within(category.slots, NO_SLOT, len(category.names))
    require(
        {category.source for category in preprocessor.categories if not category.part}
        == {place for place, each in enumerate(inputs) if not each.choices} - set(sources)
    )
    if preprocessor.coding in ("native", "raw"):
        require(preprocessor.components is None and len(preprocessor.powers) == 0)
    if preprocessor.components is not None:
        require_array(preprocessor.components.centre, np.float64, preprocessor.expanded_width)
        require_array(preprocessor.components.loadings, np.float64, preprocessor.expanded_width, None)
