"""How a model's columns were made from those of the file, so that it can make them again in another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from engine.core.integrity import require
from engine.core.notes import Note
from engine.core.work import Work
from engine.edits.formulas.formula import AddFormula
from engine.edits.grouping import Summarise
from engine.edits.recoding import MergeCategories
from engine.edits.step import ColumnStep
from engine.preprocessing.matching import find_columns
from engine.tables.column import Column
from engine.tables.table import Table, loose_name


@dataclass(frozen=True)
class Derivation:
    """`reused` says that the step gives a name or a label of the raw file a new meaning.

    Such a column alone cannot show whether a file has been through the step.
    """

    step: ColumnStep
    reused: bool = False


def derivations_of(table: Table, names: Iterable[str]) -> tuple[Derivation, ...]:
    """Those of the table's steps that went into these columns."""
    needed, found = set(names), []
    for place, step in reversed(list(enumerate(table.steps))):
        if isinstance(step, Summarise):  # the model is about groups, and a file of single rows is no use to it
            break
        if isinstance(step, ColumnStep) and step.writes in needed:
            needed = (needed - {step.writes, *step.removes}) | {each.name for each in step.operands}
            found.append(Derivation(step, _reuses(step, table, place)))
        else:
            needed -= set(step.removes)
    return tuple(reversed(found))


def _reuses(step: ColumnStep, table: Table, place: int) -> bool:
    if isinstance(step, MergeCategories):
        later = [each for each in table.steps[place:] if isinstance(each, MergeCategories)]
        return any(set(each.new) & set(step.old) for each in later if each.column == step.column)
    made: set[str] = set()
    for earlier in () if step.in_place else table.steps[:place]:
        if loose_name(step.writes) in {loose_name(name) for name in earlier.removes} - made:
            return True
        if isinstance(earlier, ColumnStep) and not earlier.in_place:
            made.add(loose_name(earlier.writes))
    return False


def verify_derivations(derivations: Sequence[Derivation]) -> None:
    for step in (each.step for each in derivations):
        require(len(step.operands) == len(step.reads))
        require(all(each.style.decimal_mark in (".", ",") for each in step.operands))
        require(isinstance(step, AddFormula) or step.operands[0].name == step.reads[0])


def raw_names(derivations: Sequence[Derivation], names: Iterable[str]) -> list[str]:
    """The columns that a raw file needs, for these to be made."""
    needed = list(names)
    for step in (each.step for each in reversed(derivations)):
        sources = [each.name for each in step.operands]
        needed = [source for name in needed for source in (sources if name == step.writes else [name])]
        needed = list(dict.fromkeys(needed))
    return needed


def sources_of(table: Table, name: str) -> set[str]:
    """The column itself, and every other that went into it."""
    found = {name}
    for trace in reversed(table.traces):  # such as clusters, which are no step on columns
        if name in trace.writes and name not in (sources := {each.name for each in trace.columns}):
            found |= sources
    return found | {operand.name for each in derivations_of(table, found) for operand in each.step.operands}


def derive(
    derivations: Sequence[Derivation], names: Iterable[str], table: Table, work: Work
) -> tuple[Table, list[Note]]:
    """The table with these columns made as in training. Those that it already has are used; no row is dropped."""
    pending = _pending(derivations, names, table)
    made: dict[str, Column] = {}
    notes: list[Note] = []
    for step in (each.step for each in pending):
        columns = []
        for operand in step.operands:
            found = made[operand.name] if operand.name in made else find_columns([operand.name], table)[0]
            column, remarks = operand.read(found)
            columns.append(column)
            notes += remarks
        made[step.writes] = step.make(columns, len(table), work)
    if made:
        notes.append(Note.of("columns_derived", made))
    if reused := dict.fromkeys(each.step.writes for each in pending if each.reused):
        notes.append(Note.of("assumed_unedited", reused, warning=True))
    steps = (*table.steps, *(each.step for each in pending))  # so that asking again does not do them twice
    return replace(table.with_columns(made.values()), notes=table.notes, steps=steps) if made else table, notes


def as_derived(derivations: Sequence[Derivation], table: Table) -> Table:
    """For a table that holds a model's inputs themselves, to which no step must be done again."""
    return replace(table, steps=tuple(each.step for each in derivations))


def _pending(derivations: Sequence[Derivation], names: Iterable[str], table: Table) -> list[Derivation]:
    present = {loose_name(name) for name in table.names} if derivations else set()
    creating = [each for each in derivations if not each.step.in_place and not each.reused]
    # A name that only the steps give shows that the file was saved after them.
    edited = any(each.step.writes in table and not _only_respells(each.step) for each in creating)
    needed, pending = set(names), []
    for each in reversed(derivations):
        step = each.step
        if step.writes not in needed:
            continue
        has_it = loose_name(step.writes) in present
        if step.in_place:
            done = has_it and (step in table.steps or (each.reused and edited))
        else:
            done = has_it and (step in table.steps or edited or not each.reused)
            needed.remove(step.writes)
        if not done:
            pending.append(each)
            needed |= {operand.name for operand in step.operands}
    return pending[::-1]


def _only_respells(step: ColumnStep) -> bool:
    return loose_name(step.writes) in map(loose_name, step.removes)
