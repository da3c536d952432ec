"""What `fitscope describe`, `train` and `export` do and print."""

import json
from argparse import Namespace
from typing import Any

import engine
from desktop.cli.parsers import REPLACE_FLAG
from desktop.cli.printing import print_notes, print_table
from desktop.cli.reading_arguments import read_options
from engine.api.predicting import export_model
from engine.api.tables import Summary, summarise_table
from engine.api.training import SCORES, score_of
from engine.core import wording
from engine.storage.destinations import EXPORT, MODEL


def describe(options: Namespace) -> None:
    table = engine.read_table(options.file, read_options(options))
    summaries = summarise_table(table)
    if options.json:
        columns = [summary.as_json() for summary in summaries]
        print(json.dumps({"rows": len(table), "columns": columns, "notes": list(map(str, table.notes))}, indent=2))
        return
    print(f"{wording.count(len(table), 'row')}, {wording.count(len(summaries), 'column')}")
    rows = [(" ".join(each.name.split()), each.kind, f"{each.gaps:,}", _in_brief(each)) for each in summaries]
    print_table([("Column", "Kind", "Gaps", "Summary"), *rows])
    print_notes(table.notes, table)


def _in_brief(summary: Summary) -> str:
    if summary.statistics:
        facts = dict(summary.facts())
        return f"{facts['Minimum']} to {facts['Maximum']}, mean {facts['Mean']}, median {facts['Median']}"
    commonest = ", ".join(f"{wording.quoted(label)} ({rows:,})" for label, rows in summary.commonest[:3])
    return f"{summary.distinct:,} different: {commonest}" if commonest else "empty"


def train(options: Namespace) -> None:
    if malformed := [pair for pair in options.set if "=" not in pair]:
        raise engine.InputError(f"--set {wording.quoted(malformed[0])} has no value; write it as NAME=VALUE.")
    settings = {name.strip(): value for name, _, value in (pair.partition("=") for pair in options.set)}
    if options.save:
        MODEL.check(options.save, options.replace, [options.file, options.test], REPLACE_FLAG)
    table = engine.read_table(options.file, read_options(options))
    run = engine.train(
        table,
        target=options.target,
        algorithm=options.algorithm,
        settings=settings,
        inputs=options.input,
        task=options.task,
        seed=options.seed,
        event=options.event,
        positive=options.positive,
        sample=options.sample,
        threshold=options.threshold,
        **_validation(options),
    )
    if options.save:
        engine.save_model(run.model, options.save, replace=options.replace)
    notes = [*table.notes, *run.notes]
    if options.json:
        result = {"task": run.task, "algorithm": run.algorithm, "scores": run.scores, "notes": list(map(str, notes))}
        print(json.dumps(result, indent=2))
        return
    print(f"{run.title}: {run.summary}")
    rows = [
        (
            score_of(name, run.model.positive).label,
            *(SCORES[name].show(of[name]) if name in of else "" for of in (run.scores, run.baseline_scores)),
        )
        for name in run.scores
    ]
    print_table([("Score", "Model", "Baseline"), *rows])
    print_notes(notes, table)


def _validation(options: Namespace) -> dict[str, Any]:
    """Empty where none was asked for, so that `train` chooses."""
    if options.test:
        table = engine.read_table(options.test, read_options(options), sheet=options.test_sheet, sample_rows=None)
        return {"validation": engine.TestTable(table)}
    if options.leave_one_out:
        return {"validation": engine.LeaveOneOut()}
    if options.hold_out is not None:
        return {"validation": engine.HoldOut(options.hold_out)}
    return {} if options.folds is None else {"validation": engine.KFold(options.folds)}


def export(options: Namespace) -> None:
    EXPORT.check(options.out, options.replace, [options.model], REPLACE_FLAG)
    notes = export_model(engine.load_model(options.model), options.out, options.rows, replace=options.replace)
    print(f"Saved {options.out}")
    print_notes(notes)
