"""Do groups differ? The outcome picks the test, and so does the way in which subjects repeat."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from engine.analyses.analysis import Result
from engine.analyses.choices import Levels, column_option, complete_rows, is_grouping, reference_option
from engine.analyses.groups import choosing, pictures
from engine.analyses.groups.comparison import compare_samples
from engine.analyses.groups.outcomes import (
    ComparedValues,
    is_binary,
    is_comparable,
    on_its_scale,
    split,
    usual_no_event,
    varies,
)
from engine.analyses.groups.repeats import counted, counts_option, means_by, subject_codes, subject_option
from engine.core import wording
from engine.core.charts import Members
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.work import Work
from engine.tables.column import Column
from engine.tables.table import Table

# With fewer of the subjects in every group, to leave out the others would lose too much.
ENOUGH_MATCHED = 0.7
FEW_CLUSTERS = 20


@dataclass(frozen=True, eq=False)
class _Units:
    """What the test counts: rows, or subjects within groups. Matched ones are in the same order in each group."""

    values: np.ndarray
    codes: np.ndarray
    members: Members
    design: str = "separate"
    subjects: np.ndarray | None = None
    averaged: bool = False


def options(table: Table) -> tuple[Setting, ...]:
    return (
        column_option(table, "outcome", "Outcome", "What was measured or answered.", is_comparable),
        column_option(table, "group", "Groups", "The column that says which group a row is in.", is_grouping),
        *choosing.rank_options(table, "outcome"),
    )


def further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    outcome, group = on_its_scale(table[chosen["outcome"]])[0], table[chosen["group"]]
    if outcome.name == group.name:
        raise InputError(f"{wording.quoted(group.name)} cannot be both the outcome and the groups; choose another.")
    rows = complete_rows([outcome, group])[0]
    offered = [replace(reference_option(group), default=_usual_reference(outcome, group, rows))]
    if is_binary(outcome):
        label, help = f"{outcome.name}: no event is", "Risks and odds are those of the other level."
        offered.append(replace(reference_option(outcome), label=label, help=help, default=usual_no_event(outcome)))
    offered.append(subject_option(table, table[outcome.name], [group], group))
    return *offered, *counts_option(table, outcome.name, group.name)


def _usual_reference(outcome: Column, group: Column, rows: np.ndarray) -> str:
    """Where the commonest levels tie, the one with the lowest outcome is taken, so that differences are positive."""
    levels = Levels.of(group, rows)
    sizes, means = np.bincount(levels.codes), means_by(levels.codes, ComparedValues.of(outcome).values[rows])
    return replace(levels, codes=np.lexsort((means, -sizes))[:1]).usual_reference


def answer(table: Table, chosen: Values, work: Work) -> Result:
    (column, notes), group = on_its_scale(table[chosen["outcome"]]), table[chosen["group"]]
    outcome = ComparedValues.of(column, chosen.get(f"reference.{column.name}"))
    rows, lost = complete_rows([column, group])
    notes += lost
    rows = counted(table, chosen, rows, notes)
    subjects = subject_codes(table, table[column.name], chosen["subject"], rows)
    if subjects is not None or (outcome.kind == "number" and not chosen["ranks"]):
        rows = _without_lone(group, rows, subjects, notes)
        subjects = subject_codes(table, table[column.name], chosen["subject"], rows)
    levels = Levels.of(group, rows)
    _refuse_if_alike(column, group, rows, levels)
    names = levels.names
    if chosen[f"reference.{group.name}"] == _usual_reference(column, group, complete_rows([column, group])[0]):
        chosen = {**chosen, f"reference.{group.name}": _usual_reference(column, group, rows)}  # it may be left out
    base = levels.reference(group, chosen)
    work.check()
    units = _Units(outcome.values[rows], levels.codes, Members(rows, np.arange(len(rows))))
    if subjects is not None:
        units = _by_subject(units, outcome, subjects, chosen["subject"], notes)
    samples = split(units.values, units.codes, len(names))
    kind, swapped = choosing.treatment(outcome, samples, units.design == "matched", chosen)
    tested = samples
    if units.subjects is not None:
        ranked = kind in ("ranked", "ordered")
        values = 100 * stats.rankdata(units.values) / len(units.values) if ranked else units.values
        tested = split(np.column_stack([values, units.subjects]), units.codes, len(names))
    found = compare_samples(choosing.family_of(kind, units.design), tested, names, base, work)

    title, quoted = f"{outcome.name} by {group.name}", wording.quoted(outcome.name)
    summary = found.summary(choosing.described(quoted, outcome, kind, samples, names, base))
    remark = f"The reference is {wording.quoted(names[base])}."
    if kind == "binary":
        remark += f" The event is {wording.quoted(outcome.levels[1])}."
    if kind == "ordered" and units.averaged:  # means of ranks are no answers, so the rows are shown
        units = _Units(outcome.values[rows], levels.codes, Members(rows, np.arange(len(rows))))
        samples = split(units.values, units.codes, len(names))
    drawn = units.values, units.codes, names, units.members
    if outcome.kind == "number":
        chart = pictures.points_by_group(
            title,
            (group.name, outcome.name),
            *drawn,
            medians=kind == "ranked",
            joined=units.design == "matched",
            independent=units.design != "clustered",
        )
    else:
        chart = pictures.shares_by_group(title, group.name, outcome, *drawn)
    sheets = found.sheet(f"{title}: effects", remark), choosing.sample_sheet(title, group.name, outcome, samples, names)
    repeats = f" Rows of one subject were identified by {wording.quoted(chosen['subject'])}." * (subjects is not None)
    methods = (
        f"{quoted} was compared between the levels of {wording.quoted(group.name)} "
        f"({wording.count(len(units.members.rows), 'observation')}) by {found.methods}{repeats} {remark} "
        f"{choosing.TWO_SIDED}"
    )
    every = (*notes, *swapped, *found.notes)
    return Result(title, summary, found.estimates, every, (replace(chart, rows_of=table),), sheets, methods)


def _without_lone(group: Column, rows: np.ndarray, subjects: np.ndarray | None, notes: list[Note]) -> np.ndarray:
    """One row, or one subject, says nothing of how its group varies."""
    levels, unit = Levels.of(group, rows), "row" if subjects is None else "subject"
    count = len(levels.names)
    sizes = np.bincount(levels.codes if subjects is None else np.unique(subjects * count + levels.codes) % count)
    lone = [name for name, size in zip(levels.names, sizes, strict=True) if size < 2]
    if not lone or count == 1:
        return rows
    if count - len(lone) < 2:
        raise InputError(
            f"In {wording.quoted(group.name)}, {wording.names(lone)} {'has' if len(lone) == 1 else 'each have'} only "
            f"one {unit}, and a group needs two to be compared; add rows, or choose other groups."
        )
    notes.append(Note.of("lone_groups_left_out", [group.name], warning=True, levels=lone, unit=unit))
    return rows[sizes[levels.codes] > 1]


def _refuse_if_alike(outcome: Column, group: Column, rows: np.ndarray, levels: Levels) -> None:
    if len(levels.names) < 2:
        raise InputError(
            f"Every row that is used has {wording.quoted(levels.names[0])} in {wording.quoted(group.name)}, so there "
            "is only one group; choose a column with two or more."
        )
    if not varies(outcome.data[rows]):
        raise InputError(
            f"Every row that is used has {wording.quoted(outcome.text_at(rows[0]))} in {wording.quoted(outcome.name)}, "
            "so there is nothing to compare; choose another outcome."
        )


def _by_subject(rows: _Units, outcome: ComparedValues, subjects: np.ndarray, name: str, notes: list[Note]) -> _Units:
    """A subject's rows in a group become one value. Those are separate, or matched, or else the rows are clustered."""
    groups, count = int(rows.codes.max()) + 1, int(subjects.max()) + 1
    cells, firsts, marks = np.unique(subjects * groups + rows.codes, return_index=True, return_inverse=True)
    averaged = bool((rows.values != rows.values[firsts][marks]).any())
    values = means_by(marks, rows.values) if averaged else rows.values[firsts]
    reach = np.bincount(cells // groups)
    complete = int(np.count_nonzero(reach == groups))
    regular = not averaged or outcome.kind in ("number", "ordered")
    if regular and reach.max() == 1:
        notes.append(Note.of("subjects_averaged", [name], rows=len(marks), subjects=count))
        return _Units(values, cells % groups, Members(rows.members.rows, marks), averaged=averaged)
    if regular and complete >= max(ENOUGH_MATCHED * count, 2) and (outcome.kind != "nominal" or groups == 2):
        kept = reach[cells // groups] == groups
        notes.append(Note.of("subjects_matched", [name], subjects=complete))
        if len(cells) < len(marks):
            notes.append(Note.of("subjects_averaged_in_groups", [name]))
        if complete < count:
            notes.append(Note.of("unmatched_left_out", [name], subjects=count - complete, rows=(~kept[marks]).sum()))
        members = Members(rows.members.rows[kept[marks]], (np.cumsum(kept) - 1)[marks[kept[marks]]])
        return _Units(values[kept], cells[kept] % groups, members, "matched", averaged=averaged)
    if count <= groups:
        raise InputError(
            f"{wording.quoted(name)} shows only {count} subjects, too few to compare {groups} groups; choose fewer "
            "groups, or another column as Subject."
        )
    notes.append(Note.of("subjects_clustered", [name], rows=len(marks), subjects=count))
    if count < FEW_CLUSTERS:
        notes.append(Note.of("few_clusters", [name], warning=True, subjects=count))
    return replace(rows, design="clustered", subjects=subjects)
