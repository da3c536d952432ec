"""Before and after? Two columns that were measured on the same rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from engine.analyses.analysis import Result
from engine.analyses.choices import MOST_LEVELS, column_option, complete_rows
from engine.analyses.groups import choosing, pictures
from engine.analyses.groups.comparison import compare_samples
from engine.analyses.groups.outcomes import ComparedValues, is_binary, is_comparable, on_its_scale, usual_no_event
from engine.analyses.groups.repeats import counted, counts_option, means_by, subject_codes, subject_option
from engine.core import wording
from engine.core.charts import Members, Sheet
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.views import pick
from engine.core.work import Work
from engine.tables.column import GAP_CODE, Column, Style
from engine.tables.table import Table


def options(table: Table) -> tuple[Setting, ...]:
    return (
        column_option(table, "first", "Before", "The first measurement or answer.", is_comparable),
        column_option(table, "second", "After", "The second, of the same subject in the same row.", is_comparable),
        *choosing.rank_options(table, "first"),
    )


def further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    first, second = table[chosen["first"]], table[chosen["second"]]
    if first is second:
        raise InputError(f"{wording.quoted(first.name)} cannot be both before and after; choose another column.")
    both = on_its_scale(_stacked(first, second))[0]
    repeats = subject_option(table, second, [first]), *counts_option(table, second.name, first.name)
    if not is_binary(both):
        return repeats
    help, levels = "The share is that of the other level.", ComparedValues.of(both).levels
    return pick("no_event", "No event is", help, levels, usual_no_event(both)), *repeats


def _stacked(first: Column, second: Column) -> Column:
    """One above the other, so that a label has one code in both."""
    name = f"{first.name} and {second.name}"
    if first.continuous != second.continuous:
        raise InputError(
            f"Of {wording.names([first.name, second.name])}, one holds numbers and the other labels; choose two of "
            "one kind. If before and after are in separate rows, ask “Do groups differ?”."
        )
    if first.continuous:
        return Column(name, "number", np.concatenate([first.data, second.data]))
    labels = dict.fromkeys(first.levels + second.levels)
    if set(first.levels).isdisjoint(second.levels) and len(labels) > 2:
        raise InputError(
            f"{wording.names([first.name, second.name])} share no label; choose two with the same answers."
        )
    if len(labels) > MOST_LEVELS:
        raise InputError(f"These columns have over {MOST_LEVELS} labels between them; choose others.")
    scales = [each.style.scale for each in (first, second) if not each.style.unranked]
    scale = max(scales, key=lambda each: len(labels.keys() & each), default=())
    names = list(dict.fromkeys([*(each for each in scale if each in labels), *labels]))
    codes = [np.array([*map(names.index, each.levels), GAP_CODE], np.int32)[each.data] for each in (first, second)]
    return Column(name, "category", np.concatenate(codes), pa.array(names, pa.string()), style=Style(scale=scale))


def answer(table: Table, chosen: Values, work: Work) -> Result:
    names = chosen["first"], chosen["second"]
    both, notes = on_its_scale(_stacked(table[names[0]], table[names[1]]))
    outcome = ComparedValues.of(both, chosen.get("no_event"))
    halves = [Column(name, "number", half) for name, half in zip(names, np.split(outcome.values, 2), strict=True)]
    rows, lost = complete_rows(halves)
    notes += lost
    rows = counted(table, chosen, rows, notes)
    answers = samples = [each.data[rows] for each in halves]
    marks, judged = np.arange(len(rows)), outcome
    if (subjects := subject_codes(table, table[names[1]], chosen["subject"], rows)) is not None:
        if outcome.kind == "nominal":
            rows = rows[np.sort(np.unique(subjects, return_index=True)[1])]
            answers = samples = [each.data[rows] for each in halves]
            notes.append(Note.of("first_rows_described", [chosen["subject"]], rows=len(marks), subjects=len(rows)))
        else:
            samples, marks = [means_by(subjects, each) for each in samples], subjects
            judged = replace(outcome, kind="number") if outcome.kind == "binary" else outcome
            notes.append(Note.of("subjects_averaged", [chosen["subject"]], rows=len(rows), subjects=len(samples[0])))
    count = len(samples[0])
    if count < 2:
        raise InputError("There is only one pair of values, and a test needs at least two; add rows.")
    if np.array_equal(*samples):
        raise InputError(
            f"{wording.names(names)} are the same in every pair, so nothing changed; choose other columns."
        )
    work.check()
    kind, swapped = choosing.treatment(judged, samples, True, chosen)
    found = compare_samples(choosing.family_of(kind, "matched"), samples, names, 0, work)

    title, pairs = f"Change from {names[0]} to {names[1]}", wording.count(count, "pair")
    summary = found.summary(choosing.described(pairs, judged, kind, samples, names, 0), "change")
    remark = f"Changes are {wording.quoted(names[1])} less {wording.quoted(names[0])}."
    if outcome.kind == "binary":
        remark += f" The event is {wording.quoted(outcome.levels[1])}."
    if outcome.kind != "number":
        samples, marks = answers, np.arange(len(rows))
    size = len(samples[0])
    members = Members(np.tile(rows, 2), np.concatenate([marks, marks + size]))
    drawn = np.concatenate(samples), np.repeat([0, 1], size), names, members
    sheets = [found.sheet(title, remark), choosing.sample_sheet(outcome.name, "Column", outcome, samples, names)]
    if outcome.kind == "number":
        joined = pictures.points_by_group(title, ("", "Value"), *drawn, medians=kind == "ranked", joined=True)
        charts = [joined, pictures.bland_altman(names, samples[0], samples[1], Members(rows, marks))]
    else:
        charts = [pictures.shares_by_group(title, "", outcome, *drawn)]
        sheets.append(_moves(outcome, names, *samples))
    methods = f"{wording.names(names)} were compared in {pairs} by {found.methods} {remark} {choosing.TWO_SIDED}"
    shown = tuple(replace(each, rows_of=table) for each in charts)
    return Result(title, summary, found.estimates, (*notes, *swapped, *found.notes), shown, tuple(sheets), methods)


def _moves(outcome: ComparedValues, names: tuple[str, str], first: np.ndarray, second: np.ndarray) -> Sheet:
    size = len(outcome.levels)
    counts = np.bincount((size * first + second).astype(int), minlength=size**2).reshape(size, size)
    rows = tuple((name, *(f"{each:,}" for each in line)) for name, line in zip(outcome.levels, counts, strict=True))
    headings = (names[0], *(f"{names[1]}: {level}" for level in outcome.levels))
    return Sheet("Pairs of answers", headings, rows, "Values are numbers of pairs.")
