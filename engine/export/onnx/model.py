"""A whole model as an ONNX graph: raw columns in, a prediction out."""

import json
from typing import Any

import numpy as np

from engine.algorithms.blend import MAKERS
from engine.core.tasks import Task
from engine.core.work import Work
from engine.export.derived.intake import Intake, intake_of
from engine.export.onnx.graph import IR_VERSION, OPSETS, Graph, Value
from engine.export.onnx.messages import DOUBLE, STRING, schema
from engine.export.onnx.names import OUTPUTS, PREDICTION, PROBABILITIES, input_names
from engine.export.onnx.operations import escaped, operations
from engine.export.onnx.predictors import predict_outputs
from engine.export.spellings import label_spellings, numbers_for_gaps
from engine.predictors.decision import moved
from engine.predictors.intervals import Intervals
from engine.predictors.model import Model
from engine.preprocessing.inputs import Input
from engine.preprocessing.labels import FIRST_MIX, UNSEEN, separators_for
from engine.tables.table import unused_name
from engine.version import __version__

ABOUT_KINDS = {
    "number": "A number; NaN is a gap.",
    "date": "A date in Unix seconds; NaN is a gap.",
    "category": "A label; the empty string is a gap.",
}


def onnx_model(model: Model, work: Work) -> schema.ModelProto:
    proto = schema.ModelProto(ir_version=IR_VERSION, producer_name="Fitscope", producer_version=__version__)
    for domain, version in OPSETS.items():
        proto.opset_import.add(domain=domain, version=version)
    proto.graph.name, proto.doc_string = model.algorithm, model.summary
    intake = intake_of(model)
    names = input_names([each.name for each in intake.columns])
    graph = Graph(proto.graph, [*names.values(), *OUTPUTS], work)
    columns = {each.name: _input(graph, each, names[each.name]) for each in intake.columns}
    inputs = intake.inputs(columns, operations(columns[intake.columns[0].name]))
    raw = graph.join([_raw_column(each, inputs[each.name]) for each in model.inputs])
    outputs = predict_outputs(model.preprocessor, model.adjusted, raw)
    _add_outputs(model, outputs)
    interval = _add_interval(model.intervals, outputs, list(names.values()))
    facts = _metadata(model, intake, names) | {"interval": interval}
    for key, each in facts.items():
        proto.metadata_props.add(key=key, value=each if isinstance(each, str) else json.dumps(each))
    return proto


def _input(graph: Graph, column: Input, name: str) -> Value:
    value = graph.input(name, DOUBLE if column.continuous else STRING, ABOUT_KINDS[column.kind])
    for mark in numbers_for_gaps(column):
        value = value.equals(mark).where(np.nan, value)
    return value


def _raw_column(wanted: Input, column: Value) -> Value:
    if wanted.continuous:
        return column
    if wanted.choices:
        return _mix(wanted, column)
    spellings = label_spellings(wanted)
    places = np.array(list(spellings.values()), float)
    return column.op(
        "LabelEncoder",
        keys_tensor=np.array(list(spellings), object),
        values_tensor=np.where(places == len(wanted.levels), np.nan, places),
        default_tensor=np.array([UNSEEN], float),
    )


def _mix(wanted: Input, column: Value) -> Value:
    """Every cell is coded as a new mix of choices would be."""
    between = f"[{escaped(separators_for(wanted.choices, wanted.style.separator))}]"
    mix = column.each_row(np.array([float(FIRST_MIX)]))
    for bit, choice in enumerate(wanted.choices):
        words = r"\s+".join(map(escaped, choice.split()))
        pattern = rf"(?is)(?:.*{between})?\s*{words}\s*(?:{between}.*)?"
        mix = mix - column.op("RegexFullMatch", pattern=pattern).where(2.0**bit, 0.0)
    return mix


def _add_outputs(model: Model, outputs: Value) -> None:
    graph = outputs.graph
    if not model.classes:
        graph.output(PREDICTION, outputs.pick(0), DOUBLE, ["N"], model.title)
        return
    if cut := moved(model.cut):
        positive, threshold = cut
        codes = (outputs.pick(positive) >= float(threshold)).where(positive, 1 - positive)
    else:
        standings = outputs if model.base_rates is None else outputs / np.array(model.base_rates.shares)
        codes = standings.op("ArgMax", axis=1, keepdims=0)
    graph.output(PREDICTION, codes.look_up(np.array(model.classes, object)), STRING, ["N"], model.title)
    if model.task == Task.CLASSIFICATION:
        graph.output(
            PROBABILITIES, outputs, DOUBLE, ["N", len(model.classes)], "In the order of the metadata's classes."
        )


def _add_interval(intervals: Intervals | None, outputs: Value, taken: list[str]) -> dict[str, Any] | None:
    """Gives its coverage and the names of its ends, for the metadata."""
    if intervals is None or (percent := intervals.usual_percent) is None:
        return None
    predicted, place = outputs.pick(0), intervals.percents.index(percent)
    size = outputs.each_row(intervals.sizes[:1]).pick(0)
    for start, end, slope in intervals.ramps():
        size = size + (predicted.within(start, end) - start) * slope
    lower = predicted - size * float(intervals.below[place])
    ends = {
        "lower": lower.op("Max", predicted.op("Min", 0.0)) if intervals.never_negative else lower,
        "upper": predicted + size * float(intervals.above[place]),
    }
    names = {side: unused_name(f"{side}_{percent}", taken) for side in ends}
    for side, value in ends.items():
        about = f"The {side} end of an interval that should hold the true value {percent} times in 100."
        outputs.graph.output(names[side], value, DOUBLE, ["N"], about)
    return {"coverage": percent, **names}


def _metadata(model: Model, intake: Intake, names: dict[str, str]) -> dict[str, Any]:
    columns = [
        {"name": each.name, "input": names[each.name], "kind": each.kind}
        | ({} if each.continuous else {"labels": each.levels})
        | ({"choices": each.choices, "separator": each.style.separator} if each.choices else {})
        | ({"unit": each.style.unit} if each.style.unit and each.continuous else {})
        for each in intake.columns
    ]
    return {
        "version": __version__,
        "algorithm": model.algorithm,
        "method": MAKERS[model.algorithm].label,
        "task": model.task,
        "target": model.target,
        "columns": columns,
        "steps_inside": [step.title for step in intake.made],
        "steps_to_supply": [step.title for step in intake.supplied],
        "classes": model.classes,
        "positive": model.positive,
        "threshold": model.threshold,
        "base_rates": model.base_rates and model.base_rates.shares,
        "scores": dict(model.scores),
        "settings": dict(model.settings),
        "training_rows": model.training_rows,
        "seed": model.seed,
    }
