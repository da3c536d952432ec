"""Which columns an export asks for, and how it makes the model's inputs from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from engine.core.errors import InputError
from engine.core.notes import Note
from engine.edits.columns import RenameColumn
from engine.edits.formulas.cells import Sort
from engine.edits.formulas.formula import AddFormula
from engine.edits.recoding import BinNumbers, FillGaps, MergeCategories
from engine.edits.step import ColumnStep, Operand
from engine.edits.values import typed_value
from engine.export.derived.formulas import as_text, translate
from engine.export.derived.program import Program, Term, Untranslatable
from engine.export.spellings import label_spellings
from engine.predictors.model import Model
from engine.preprocessing.inputs import Input
from engine.tables.column import Kind

Result = TypeVar("Result")

SORTS: dict[Kind, Sort] = {"number": "number", "date": "date", "category": "text", "text": "text"}
RAW = -1


@dataclass(frozen=True, eq=False)
class Intake:
    """`places` says which instruction gives each of the model's inputs.

    `made` are the steps that the export repeats. It cannot repeat those `supplied`, and asks for their results.
    """

    columns: tuple[Input, ...]
    program: Program
    places: dict[str, int]
    made: tuple[ColumnStep, ...]
    supplied: tuple[ColumnStep, ...]

    def inputs(self, columns: dict[str, Result], operations: dict[str, Callable[..., Result]]) -> dict[str, Result]:
        results = self.program.run(operations | {"column": columns.__getitem__})
        return {name: results[place] for name, place in self.places.items()}

    @property
    def notes(self) -> list[Note]:
        notes = [Note.of("export_lacks_step", [step.writes], warning=True, step=step.title) for step in self.supplied]
        if made := tuple(dict.fromkeys(step.writes for step in self.made)):
            notes.append(Note.of("export_repeats_steps", made))
        return notes


class _Clash(Exception):
    """One name would have to be asked for with two meanings."""


def intake_of(model: Model) -> Intake:
    steps = [each.step for each in model.derivations]
    left_out: set[int] = set()
    while True:
        try:
            return _Tracing(steps, left_out).intake(model.inputs)
        except _Clash as clash:
            # With every step left out, only the inputs themselves are asked for.
            readers = {place for place, step in enumerate(steps) if clash.args[0] in _names(step.operands)}
            left_out |= readers - left_out or set(range(len(steps)))


def _names(operands: Sequence[Operand]) -> list[str]:
    return [each.name for each in operands]


class _Tracing:
    """Follows each input back through the steps, as far as they can be repeated."""

    def __init__(self, steps: Sequence[ColumnStep], left_out: set[int]) -> None:
        self._steps, self._program = steps, Program()
        self._sorts = [None if place in left_out else _sort_made(step) for place, step in enumerate(steps)]
        self._asked: dict[str, tuple[Input, int]] = {}
        self._made: dict[int, Term] = {}

    def intake(self, inputs: Sequence[Input]) -> Intake:
        places = {each.name: self._term(each, len(self._steps)).place for each in inputs}
        if not self._asked:
            raise _Clash("")
        made = tuple(self._steps[place] for place in sorted(self._made))
        supplied = tuple(self._steps[place] for _, place in self._asked.values() if place != RAW)
        return Intake(tuple(column for column, _ in self._asked.values()), self._program, places, made, supplied)

    def _term(self, wanted: Input, before: int) -> Term:
        """The column as it was before that step."""
        place = max((place for place in range(before) if self._steps[place].writes == wanted.name), default=RAW)
        if place == RAW or self._sorts[place] != SORTS[wanted.kind]:
            return self._ask(wanted, place, for_a_step=before < len(self._steps))
        if place not in self._made:
            step = self._steps[place]
            parts = [self._term(_as_input(each, _labels_before(step, wanted)), place) for each in step.operands]
            self._made[place] = _repeat(self._program, step, parts)
        return self._made[place]

    def _ask(self, wanted: Input, place: int, for_a_step: bool) -> Term:
        known, known_place = self._asked.get(wanted.name, (wanted, place))
        if (known.kind, known_place) != (wanted.kind, place):
            raise _Clash(wanted.name)
        self._asked[wanted.name] = replace(known, levels=tuple(dict.fromkeys((*known.levels, *wanted.levels)))), place
        term = self._program.add(SORTS[wanted.kind], "column", data=(wanted.name,))
        blank = wanted.style.blank
        if wanted.continuous:
            return term.filled(0) if blank else term
        if for_a_step or blank:
            marks = tuple(mark for mark, code in label_spellings(wanted).items() if code == len(wanted.levels))
            term = term.then("relabel", sort="text", data=(marks, ("",) * len(marks)))
        return term.filled(self._program.text(blank)) if blank else term


def _as_input(operand: Operand, labels: tuple[str, ...]) -> Input:
    if SORTS[operand.kind] == "text":
        return Input(operand.name, "category", labels, operand.style)
    return Input(operand.name, operand.kind, (), operand.style)


def _labels_before(step: ColumnStep, made: Input) -> tuple[str, ...]:
    """As far as they can be told from those after."""
    if isinstance(step, MergeCategories):
        return tuple(dict.fromkeys((*made.levels, *step.old)))
    return made.levels if isinstance(step, RenameColumn | FillGaps) else ()


def _sort_made(step: ColumnStep) -> Sort | None:
    """None if the step cannot be repeated."""
    trial = Program()
    try:
        return _repeat(trial, step, [trial.add(SORTS[each.kind], "column") for each in step.operands]).sort
    except (Untranslatable, InputError):
        return None


def _repeat(program: Program, step: ColumnStep, parts: list[Term]) -> Term:
    if isinstance(step, AddFormula):
        term = translate(program, step.tree, dict(zip(step.reads, parts, strict=True)))
        return replace(term if term.sort in ("number", "date") else as_text(term), typed=None)
    (column,) = parts
    if isinstance(step, RenameColumn):
        return column
    if isinstance(step, MergeCategories) and column.sort == "text":
        return column.then("relabel", sort="text", data=(step.old, step.new))
    if isinstance(step, BinNumbers) and column.sort == "number":
        return column.then("bin", sort="text", data=(step.cuts, step.labels))
    if isinstance(step, FillGaps):
        value = step.value.strip()
        return column.filled(
            program.text(value) if column.sort == "text" else typed_value(value, step.operands[0].kind)
        )
    raise Untranslatable
