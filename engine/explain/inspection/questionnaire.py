"""What to ask about one case: not a formula's result or a bin, but the columns that these are worked out from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.core.work import Work
from engine.edits.columns import RenameColumn
from engine.edits.derivation import Derivation, derive, raw_names
from engine.edits.recoding import MergeCategories
from engine.edits.step import ColumnStep, Operand
from engine.explain.inspection.case import Case, judge_case, one_case, typical_values, values_of_row
from engine.explain.inspection.shapley import one_row
from engine.predictors.model import Model
from engine.preprocessing.cases import as_typed, case_table
from engine.preprocessing.inputs import Input
from engine.preprocessing.matching import find_columns
from engine.preprocessing.out_of_range import training_range
from engine.preprocessing.summaries import summarise
from engine.tables.column import Column
from engine.tables.table import Table
from engine.training.predicting import with_chosen_columns


@dataclass(frozen=True)
class Box:
    """`typical` and `span` describe the column in training, if that is known. With no labels, any can be typed."""

    column: Input
    typical: str = ""
    span: str = ""


@dataclass(frozen=True, eq=False)
class Questionnaire:
    """The boxes hold columns as they are after the steps `taken`. Those `to_take` make the model's inputs of them."""

    model: Model
    boxes: tuple[Box, ...]
    taken: tuple[Derivation, ...]
    to_take: tuple[Derivation, ...] = ()

    @property
    def columns(self) -> tuple[Input, ...]:
        return tuple(box.column for box in self.boxes)

    @property
    def typical(self) -> dict[str, str]:
        return {box.column.name: box.typical for box in self.boxes}

    def judge(self, typed: Mapping[str, str], coverage: int, work: Work, times: Sequence[float] | str = ()) -> Case:
        made = self._made(typed, work)
        case = judge_case(self.model, self._inputs(typed, made), coverage, work, times)
        results = [
            sentence("case_derived_value", name=name, value=_shown(column))
            for name, column in made.items()
            if not typed.get(name)
        ]
        note = Note.of("case_inputs_derived", values=results)
        return replace(case, notes=(*case.notes, note)) if results else case

    def for_row(
        self, table: Table, row: int, columns: Mapping[str, str | None], work: Work
    ) -> tuple["Questionnaire", dict[str, str]]:
        """A row as it would be typed. An edited table may lack what is asked, and then the inputs themselves are."""
        model, inputs = self.model, values_of_row(self.model, table, row, columns)
        if not self.to_take:
            return self, inputs
        with suppress(InputError):
            names, own = list(self.typical), with_chosen_columns(model, one_row(table, row), columns)[0]
            found = find_columns(names, derive(self.taken, names, own, work)[0])
            typed = {each.name: _as_typed(each, column) for each, column in zip(self.columns, found, strict=True)}
            remade = model.read_inputs(one_case(model, self._inputs(typed, self._made(typed, work))))[0][0]
            if as_typed(model.inputs, remade) == inputs:
                return self, typed
        return of_inputs(model), inputs

    def _made(self, typed: Mapping[str, str], work: Work) -> dict[str, Column]:
        """Those of the model's inputs that the steps give."""
        columns = {column.name: column for column in case_table(self.columns, typed).columns}
        for step in (each.step for each in self.to_take):
            columns[step.writes] = step.make([each.read(columns[each.name])[0] for each in step.operands], 1, work)
        written = {each.step.writes for each in self.to_take}
        return {each.name: columns[each.name] for each in self.model.inputs if each.name in written}

    def _inputs(self, typed: Mapping[str, str], made: Mapping[str, Column]) -> dict[str, object]:
        def value(wanted: Input) -> object:
            if (column := made.get(wanted.name)) is None:
                return typed[wanted.name]
            return column.data[0].item() if column.kind == wanted.kind == "number" else column.text_at(0)

        return {each.name: value(each) for each in self.model.inputs}


def of_inputs(model: Model) -> Questionnaire:
    """Asks for the inputs themselves, however they were made."""
    typical, summaries = typical_values(model), model.summaries

    def span(place: int, column: Input) -> str:
        if summaries and column.continuous and summaries.gap_shares[place] < 1:
            return training_range(column, summaries, place)
        return ""

    boxes = (Box(each, typical[each.name], span(place, each)) for place, each in enumerate(model.inputs))
    return Questionnaire(model, tuple(boxes), model.derivations)


def of_sources(model: Model, table: Table | None = None) -> Questionnaire:
    """A model remembers only its inputs, so the `table` that it trained on helps to describe their sources."""
    plain = of_inputs(model)
    taken, to_take = _split(model.derivations)
    known, steps = {box.column.name: box for box in plain.boxes}, [each.step for each in to_take]
    operands = {each.name: each for step in reversed(steps) for each in step.operands}
    boxes = tuple(
        _box(operands[name], steps, known, table) if name in operands else known[name]
        for name in raw_names(to_take, known)
    )
    return Questionnaire(model, boxes, taken, to_take) if boxes and to_take else plain


def _split(derivations: Sequence[Derivation]) -> tuple[tuple[Derivation, ...], tuple[Derivation, ...]]:
    """A tidied name or label is what the user knows, so it is asked for, unless an earlier step needs the old one."""
    taken, to_take, needed = [], [], set[str]()
    for each in derivations:
        names = {each.step.writes, *(operand.name for operand in each.step.operands)}
        if isinstance(each.step, RenameColumn | MergeCategories) and not names & needed:
            taken.append(each)
        else:
            to_take.append(each)
            needed |= names
    return tuple(taken), tuple(to_take)


def _box(operand: Operand, steps: Sequence[ColumnStep], known: Mapping[str, Box], table: Table | None) -> Box:
    """Like the column that the operand became, by any new name."""
    name, merged = operand.name, list[str]()
    for step in steps:
        if isinstance(step, RenameColumn) and step.column == name:
            name = step.name
        elif isinstance(step, MergeCategories) and step.column == name:
            merged += step.old
    kind = "category" if operand.kind == "text" else operand.kind
    like = known.get(name) or (_box_of(table[name]) if table is not None and name in table else None)
    if like is None or like.column.kind != kind:
        return Box(Input(operand.name, kind, (), operand.style, span=operand.span))
    labels = tuple(dict.fromkeys((*like.column.levels, *merged)))
    return replace(like, column=replace(like.column, name=operand.name, levels=labels))


def _box_of(column: Column) -> Box | None:
    if column.kind == "text" or column.gap_count == len(column):
        return None
    own, summaries = Input.of(column), summarise([column])
    span = training_range(own, summaries, 0) if own.continuous else ""
    return Box(own, as_typed([own], summaries.typical([own]))[own.name], span)


def _as_typed(wanted: Input, column: Column) -> str:
    column = Operand(wanted.name, wanted.kind, wanted.style, span=wanted.span).read(column)[0]
    return as_typed([wanted], column.data)[wanted.name] if wanted.continuous else column.text_at(0)


def _shown(column: Column) -> str:
    if column.gap_count:
        return "not known"
    return Input.of(column).show(column.data[0]) if column.continuous else wording.quoted(column.text_at(0))
