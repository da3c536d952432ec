"""What `fitscope predict` and `fitscope explain` do and print."""

import json
from argparse import Namespace

import engine
from desktop.cli.parsers import REPLACE_FLAG
from desktop.cli.printing import print_notes, print_table
from desktop.cli.reading_arguments import named_values, read_options
from engine.api.predicting import (
    COVERAGE,
    as_the_model_names,
    average_is_known,
    interval_of,
    judge_case,
    known_name,
    reasons_in_words,
    strongest_first,
    values_of_row,
)
from engine.api.training import SCORES, score_of
from engine.core import wording
from engine.core.settings import Setting
from engine.storage.destinations import PREDICTIONS

MOST_REASONS = 20


def _stand_ins(options: Namespace, model: engine.Model) -> dict[str, str | None]:
    pairs = named_values("--map", options.map, [each.name for each in model.inputs])
    return {name: column or None for name, column in pairs}


def predict(options: Namespace) -> None:
    PREDICTIONS.check(options.out, options.replace, [options.file, options.model], REPLACE_FLAG)
    model, table = engine.load_model(options.model), engine.read_table(options.file, read_options(options))
    columns = _stand_ins(options, model)
    predicted = engine.predict_table(
        model, table, columns=columns, coverage=options.coverage, reasons=options.reasons, times=options.times
    )
    predicted.save(options.out, replace=options.replace)
    if options.json:
        flagged, notes = (predicted.flagged.nonzero()[0] + 1).tolist(), list(map(str, predicted.notes))
        print(
            json.dumps({"rows": len(table), "flagged": flagged, "scores": predicted.scores, "notes": notes}, indent=2)
        )
        return
    print(f"Saved {wording.count(len(table), 'prediction')} to {options.out}")
    if predicted.scores:
        print(predicted.summary)
        scores = [(score_of(name, model.positive), value) for name, value in predicted.scores.items() if name in SCORES]
        print_table([(score.label, score.show(value)) for score, value in scores])
    print_notes(predicted.notes, table)


def explain(options: Namespace) -> None:
    model, coverage = engine.load_model(options.model), COVERAGE.check(options.coverage)
    names = [each.name for each in model.inputs]
    values = {known_name(name, names): text for name, text in named_values("--value", options.value, names)}
    among = None
    if options.file:
        table = engine.read_table(options.file, read_options(options))
        row = Setting("row", "Row", "", "whole", low=1, high=len(table)).check(options.row or 1)
        # The steps are taken on the whole table, as a formula may look at earlier rows.
        prepared = as_the_model_names(model, table, _stand_ins(options, model))[0]
        values = values_of_row(model, prepared, row - 1) | values
        among = None if average_is_known(model) else table
    elif not values or options.row or options.map:
        raise engine.InputError("There is no case to explain; give a FILE and its --row, or only --value NAME=VALUE.")
    case = judge_case(model, values, coverage, engine.Work())
    reasons = engine.prediction_reasons(model, case.table, label=options.label, among=among)
    if options.json:
        interval, chances = interval_of(model, case.prediction.values, coverage)[0], case.prediction.probabilities
        result = {
            "prediction": case.prediction.values.tolist()[0],
            "interval": interval and [float(end[0]) for end in interval],
            "probabilities": None if chances is None else dict(zip(model.classes, chances[0].tolist(), strict=True)),
            "label": reasons.label or None,
            "base": reasons.base,
            "average_of": reasons.average_of or None,
            "effects": dict(zip(reasons.inputs, reasons.effects.tolist(), strict=True)),
            "errors": None if reasons.errors is None else dict(zip(names, reasons.errors.tolist(), strict=True)),
            "notes": list(map(str, case.notes)),
        }
        print(json.dumps(result, indent=2))
        return
    print(*filter(None, (case.answer, case.uncertainty, reasons_in_words(model, reasons))), sep="\n")
    order = strongest_first(reasons)
    rows = [(reasons.inputs[at], reasons.values[at], f"{reasons.effects[at]:+.4g}") for at in order[:MOST_REASONS]]
    if len(rest := order[MOST_REASONS:]):
        rows.append((wording.count(len(rest), "other input"), "", f"{reasons.effects[rest].sum():+.4g}"))
    print_table([("Input", "Value", "Effect" if reasons.errors is None else "Estimated effect"), *rows])
    print_notes(case.notes)
