"""How a model's columns were made from those of the file, so that it can make them again in another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from engine.core.errors import InputError
from engine.core.integrity import require
from engine.core.notes import Note
from engine.core.wording import quoted
from engine.core.work import Work
from engine.edits.columns import RenameColumn
from engine.edits.formulas.formula import AddFormula, ReplaceByFormula
from engine.edits.grouping import Summarise
from engine.edits.recoding import MergeCategories
from engine.edits.reshaping import ToLong, ToWide
from engine.edits.rows import RowStep
from engine.edits.step import ColumnStep
from engine.preprocessing.matching import find_columns
from engine.tables.column import Column
from engine.tables.table import Table, loose_name

# After these, a model's rows are no longer those of the raw file, so it repeats no step from before them.
REGROUPING = (Summarise, ToLong, ToWide)


@dataclass(frozen=True)
class Derivation:
    """`reused` says that the step gives a name or a label of the raw file a new meaning.

    Such a column alone cannot show whether a file has been through the step.
    `filtered` says that it looks at earlier rows, of which some had been removed; in a raw file it would find others.
    """

    step: ColumnStep
    reused: bool = False
    filtered: bool = False


def derivations_of(table: Table, names: Iterable[str]) -> tuple[Derivation, ...]:
    """Those of the table's steps that went into these columns."""
    needed, found = set(names), []
    for place, step in reversed(list(enumerate(table.steps))):
        if isinstance(step, REGROUPING):
            break
        if isinstance(step, ColumnStep) and step.writes in needed:
            needed = (needed - {step.writes, *step.removes}) | {each.name for each in step.operands}
            filtered = step.looks_back and any(isinstance(each, RowStep) for each in table.steps[:place])
            found.append(Derivation(step, _reuses(step, table, place), filtered))
        else:
            needed -= set(step.removes)
    return tuple(reversed(found))


def _reuses(step: ColumnStep, table: Table, place: int) -> bool:
    if isinstance(step, ReplaceByFormula):
        return True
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
    """The column itself, and every other whose value in a row went into that row of it, as they are now named."""
    found = {name}
    for trace in reversed(table.traces):  # such as clusters, which are no step on columns
        sources = {each.name for each in trace.columns}
        if name in trace.writes and name not in sources and not isinstance(trace.step, ColumnStep):
            found |= sources
    needed = set(found)
    for step in (each.step for each in reversed(derivations_of(table, found))):
        if step.writes in needed:
            needed = (needed - {step.writes}) | step.own_row_operands
            found |= {_name_now(table, step, each) for each in step.own_row_operands}
    return found


def _name_now(table: Table, since: ColumnStep, name: str) -> str:
    """Of a column that the step read. One that has gone must not be taken for a later column of its name."""
    start = next(place for place, step in enumerate(table.steps) if step is since)
    for place, step in enumerate(table.steps[start:], start):
        if name in step.removes:
            if not isinstance(step, RenameColumn):
                return f"{name}, until step {place + 1}"
            name = step.name
    return name


def lags_of(table: Table, target: str, names: Iterable[str]) -> dict[str, str]:
    """Those of these columns that hold something of the target's earlier values, each with its column of times."""
    if not any(isinstance(step, ColumnStep) and step.looks_back for step in table.steps):
        return {}
    own, found = sources_of(table, target), {}
    for name in names:
        steps = [each.step for each in derivations_of(table, [name])]
        for step in (each for each in steps if isinstance(each, AddFormula)):
            for values, when in step.lags:
                if any(own & sources_of(table, _name_now(table, step, value)) for value in values):
                    found[name] = _name_now(table, step, when)
    return found


def is_typed_as_input(derivation: Derivation) -> bool:
    """Whether a single case should give the step's result: it has no earlier row, and a replaced column no old name."""
    return derivation.step.looks_back or isinstance(derivation.step, ReplaceByFormula)


def needs_no_steps(derivations: Sequence[Derivation], names: Iterable[str], table: Table) -> bool:
    """Whether these columns, if the table has them, already mean what they did in training."""
    try:
        pending = _pending(derivations, names, table)[0]
    except InputError:
        return False
    return not any(isinstance(each.step, ReplaceByFormula) and each.step.writes in table for each in pending)


def derive(
    derivations: Sequence[Derivation], names: Iterable[str], table: Table, work: Work
) -> tuple[Table, list[Note]]:
    """The table with these columns made as in training. Those that it already has are used; no row is dropped."""
    pending, notes = _pending(derivations, names, table)
    made: dict[str, Column] = {}
    for each in pending:
        step, columns = each.step, []
        for operand in step.operands:
            found = made[operand.name] if operand.name in made else find_columns([operand.name], table)[0]
            column, remarks = operand.read(found)
            columns.append(column)
            notes += remarks
        if isinstance(step, AddFormula) and step.looks_back:
            notes.append(_on_first_rows(each, step.first_rows(columns, work), table))
        made[step.writes] = step.make(columns, len(table), work)
    if made:
        notes.append(Note.of("columns_derived", made))
    if reused := dict.fromkeys(each.step.writes for each in pending if each.reused):
        notes.append(Note.of("assumed_unedited", reused, warning=True))
    steps = (*table.steps, *(each.step for each in pending))  # so that asking again does not do them twice
    return replace(table.with_columns(made.values()), notes=table.notes, steps=steps) if made else table, notes


def _on_first_rows(derivation: Derivation, first: np.ndarray, table: Table) -> Note:
    """A model holds no rows of its training table, so the earlier ones must be in the file."""
    name, title = derivation.step.writes, derivation.step.title
    if derivation.filtered:
        raise InputError(
            f"{quoted(name)} takes values from earlier rows, after steps that removed some, which a model does not "
            f"repeat; open {table.name}, take the same steps there ({title}), and use that open table."
        )
    if first.all():
        raise InputError(
            f"{quoted(name)} takes values from earlier rows, and no row of {table.name} has one; add the rows of the "
            f"period before to the file ({title})."
        )
    return Note.of("no_earlier_row", [name], warning=True, rows=int(first.sum()), flagged=first)


def as_derived(derivations: Sequence[Derivation], table: Table) -> Table:
    """For a table that holds a model's inputs themselves, to which no step must be done again."""
    return replace(table, steps=tuple(each.step for each in derivations))


def _pending(
    derivations: Sequence[Derivation], names: Iterable[str], table: Table
) -> tuple[list[Derivation], list[Note]]:
    """The steps still to be taken, and warnings on columns that formulas replace."""
    present = {loose_name(name) for name in table.names} if derivations else set()
    creating = [each for each in derivations if not each.step.in_place and not each.reused]
    # A name that only the steps give shows that the file was saved after them.
    signs = {each.step.writes for each in creating if each.step.writes in table and not _only_respells(each.step)}
    edited, saved = bool(signs), bool(signs - {each.writes for each in table.steps if isinstance(each, ColumnStep)})
    taken, strange = _replacements_in(table, derivations)
    needed, pending, spent, assumed = set(names), [], set[str](), []
    used = set(needed)
    for place, each in reversed(list(enumerate(derivations))):
        step = each.step
        if step.writes not in needed:
            continue
        has_it = loose_name(step.writes) in present
        if isinstance(step, ReplaceByFormula):
            done = has_it and (place in taken or saved)
            needed.remove(step.writes)
            spent |= {step.writes} if done else set()
            assumed += [step.writes] if done and place not in taken else []
        elif step.in_place:
            done = has_it and (step in table.steps or (each.reused and edited))
        else:
            done = has_it and (step in table.steps or edited or not each.reused)
            needed.remove(step.writes)
        if not done:
            pending.append(each)
            needed |= {operand.name for operand in step.operands}
            used |= needed
            if lost := sorted(spent & needed):
                raise InputError(
                    f"In {table.name}, a formula has replaced {quoted(lost[0])}, whose old values are needed for "
                    f"{quoted(step.writes)}; undo that step, or use the raw file."
                )
    notes = [Note.of("assumed_replaced", dict.fromkeys(assumed), warning=True)] if assumed else []
    if changed := sorted(strange & used):
        notes.append(Note.of("replaced_since_training", changed, warning=True, table=table.name))
    return pending[::-1], notes


def _replacements_in(table: Table, derivations: Sequence[Derivation]) -> tuple[set[int], set[str]]:
    """The places of the replacing formulas that the table has been through, and the columns that others replaced.

    They are known by what they say, as another file's columns may have been read in another style.
    """
    since = takewhile(lambda step: not isinstance(step, REGROUPING), reversed(table.steps))
    own = [(step.name, step.tree) for step in since if isinstance(step, ReplaceByFormula)]
    taken, missed, out_of_turn = set(), set[str](), set()
    for place, step in enumerate(each.step for each in derivations):
        if isinstance(step, ReplaceByFormula) and (step.name, step.tree) in own:
            own.remove((step.name, step.tree))
            taken.add(place)
            out_of_turn |= missed & {step.name}
        elif isinstance(step, ReplaceByFormula):
            missed.add(step.name)
    return taken, {name for name, _ in own} | out_of_turn


def _only_respells(step: ColumnStep) -> bool:
    return loose_name(step.writes) in map(loose_name, step.removes)
