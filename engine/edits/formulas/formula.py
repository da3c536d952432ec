"""The steps that add or replace a column by formula."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from engine.core import wording
from engine.core.errors import InputError
from engine.core.integrity import IntegrityError
from engine.core.notes import Note, sentence
from engine.core.wording import quoted
from engine.core.work import Work
from engine.edits.forms import Entry, Form
from engine.edits.formulas.cells import FormulaValues
from engine.edits.formulas.functions import BINARY, FUNCTIONS, MANY, SIGNS, Function
from engine.edits.formulas.parsing import Node, parse, reference, with_names_bracketed
from engine.edits.formulas.previous import NO_ROW, at_rows, is_lag, lags_in, own_row_columns, previous_rows
from engine.edits.step import ColumnStep, check_new_name, column_named
from engine.tables.column import Column, Style
from engine.tables.meanings.interpreting import in_order
from engine.tables.table import Table, unused_name

HELP = "It is worked out for each row. Use + - * / ^, compare with = <> < >, and join text with &."
UNANSWERED = {"formula_added": "formula_unanswered", "formula_replaced": "formula_replaced_unanswered"}


@dataclass(frozen=True)
class AddFormula(ColumnStep):
    """`binary` keeps the results of a formula from format 1, where INT, MOD and text saw a float's last bits."""

    name: str
    formula: str
    binary: bool = False

    @classmethod
    def from_form(cls, form: Form) -> Self:
        name = form.text("name", "Name", unused_name("new column", form.table.names))
        return cls(name, with_names_bracketed(form.ask(Entry("formula", "Formula", HELP, "formula")), form.table.names))

    @property
    def title(self) -> str:
        return f"Add {quoted(self.name)} = {self.formula.strip().removeprefix('=').strip()}"

    @cached_property
    def tree(self) -> Node:
        return _in_binary(parse(self.formula)) if self.binary else parse(self.formula)

    @property
    def reads(self) -> tuple[str, ...]:
        """As the formula spells them; `operands` has the table's spellings, in the same order."""
        return tuple(dict.fromkeys(self.tree.columns()))

    @property
    def writes(self) -> str:
        return self.name

    @property
    def looks_back(self) -> bool:
        return any(lags_in(self.tree))

    @property
    def own_row_operands(self) -> set[str]:
        return self._operand_names(own_row_columns(self.tree))

    @property
    def lags(self) -> list[tuple[set[str], str]]:
        """For each PREVIOUS, the columns that it takes from an earlier row, and the one that says when."""
        return [
            (self._operand_names(value.columns()), self._operand_names([when.text]).pop())
            for value, when, *_ in (lag.parts for lag in lags_in(self.tree))
        ]

    def _operand_names(self, spellings: Iterable[str]) -> set[str]:
        names = dict(zip(self.reads, self.operands, strict=True))
        return {names[each].name for each in spellings}

    def first_rows(self, columns: list[Column], work: Work) -> np.ndarray:
        """Marks the rows for which some PREVIOUS has no earlier row."""
        named = dict(zip(self.reads, columns, strict=True))
        return np.any([previous_rows(lag, named, work) == NO_ROW for lag in lags_in(self.tree)], axis=0)

    def verify(self) -> None:
        try:
            parse(self.formula)
        except InputError:
            raise IntegrityError from None

    def make(self, columns: list[Column], rows: int, work: Work) -> Column:
        with np.errstate(all="ignore"):
            named = dict(zip(self.reads, columns, strict=True))
            made = evaluate(self.tree, named, rows, work, self.binary).column(self.name)
        return _in_scale_of(columns, made) if self.in_place or self.looks_back else made

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        check_new_name(self.name, table)
        return self._applied(table, "formula_added", work)

    def _applied(self, table: Table, code: str, work: Work) -> tuple[Table, Note]:
        columns = [column_named(table, name) for name in self.reads]
        new = self.make(columns, len(table), work)
        # A gap from PREVIOUS is explained by another row, or by there being none.
        unanswered = new.gaps & (not self.looks_back)
        for column in columns:
            unanswered = unanswered & ~column.gaps
        rows, first = int(unanswered.sum()), int(unanswered.argmax()) + 1
        gaps = sentence("formula_gaps", gaps=new.gap_count) if new.gap_count else ""
        if self.looks_back:
            gaps += sentence("formula_first_rows", rows=int(self.first_rows(columns, work).sum()))
        code = UNANSWERED[code] if rows else code
        note = Note.of(code, [self.name], warning=rows > 0, kind=new.kind, gaps=gaps, rows=rows, first=first)
        return table.with_columns([new]), note


@dataclass(frozen=True)
class ReplaceByFormula(AddFormula):
    """The column keeps its name and its place."""

    @classmethod
    def from_form(cls, form: Form) -> Self:
        name = form.one_column().name
        typed = form.ask(Entry("formula", "Its new values", HELP, "formula", reference(name)))
        return cls(name, with_names_bracketed(typed, form.table.names))

    @property
    def title(self) -> str:
        return f"Change {quoted(self.name)} to {self.formula.strip().removeprefix('=').strip()}"

    @property
    def in_place(self) -> bool:
        return any(each.name == self.name for each in self.operands)

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        changed, note = self._applied(table, "formula_replaced", work)
        if changed[self.name].gap_count == len(table) > table[self.name].gap_count:
            raise InputError(f"That would leave {quoted(self.name)} with nothing but gaps; check the formula.")
        return changed, note

    def settled(self, table: Table) -> Self:
        return replace(super().settled(table), name=table[self.name].name)


def _in_scale_of(sources: list[Column], made: Column) -> Column:
    """Labels that all come from an ordered column stay in its order."""
    for style in (each.style for each in sources if made.level_count):
        if made.level_count <= len(style.scale) and set(made.levels) <= set(style.scale):
            ordered = replace(made, kind="category", style=Style(scale=style.scale, unranked=style.unranked))
            return in_order(ordered, style.scale)
    return made


def _in_binary(node: Node) -> Node:
    renamed = node.kind == "call" and node.text.lower() in BINARY
    return replace(node, text=node.text.lower() if renamed else node.text, parts=tuple(map(_in_binary, node.parts)))


def evaluate(node: Node, columns: Mapping[str, Column], rows: int, work: Work, binary: bool) -> FormulaValues:
    work.check()
    if node.kind == "number":
        return FormulaValues("number", np.broadcast_to(node.number, rows), wording.exact(node.number), node.number)
    if node.kind == "text":
        return FormulaValues(
            "text", pa.repeat(pa.scalar(node.text or None, pa.string()), rows), quoted(node.text), node.text
        )
    if node.kind == "column":
        column = columns[node.text]
        if column.kind == "number" or column.kind == "date":
            return FormulaValues(column.kind, column.data, quoted(column.name))
        return FormulaValues("text", column.texts().cast(pa.string()).combine_chunks(), quoted(column.name))
    if node.text in ("TRUE", "FALSE") and not node.parts:
        return FormulaValues("flag", np.broadcast_to(float(node.text == "TRUE"), rows))
    if is_lag(node):
        earlier = previous_rows(node, columns, work)
        return at_rows(evaluate(node.parts[0], columns, rows, work, binary), earlier)
    function = _function(node)
    return function.compute(
        *[replace(evaluate(part, columns, rows, work, binary), binary=binary) for part in node.parts]
    )


def _function(node: Node) -> Function:
    function = SIGNS.get(node.text) or FUNCTIONS.get(node.text) or BINARY.get(node.text)
    if function is None:
        alike = difflib.get_close_matches(node.text, FUNCTIONS, 1)
        advice = f"did you mean {alike[0]}?" if alike else "choose one from the list."
        raise InputError(f"There is no function named {quoted(node.text)}; {advice}")
    if not function.fewest <= len(node.parts) <= function.most:
        within = " works within each row, so it" if function.most == MANY and function.fewest > 1 else ""
        given = wording.count(len(node.parts), "part")
        raise InputError(f"{node.text}{within} cannot take {given}; write it like {function.example}.")
    return function
