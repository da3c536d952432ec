"""The step that adds a column by formula."""

import difflib
from collections.abc import Mapping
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
from engine.edits.formulas.parsing import Node, parse
from engine.edits.step import ColumnStep, check_new_name, column_named
from engine.tables.column import Column
from engine.tables.table import Table, unused_name


@dataclass(frozen=True)
class AddFormula(ColumnStep):
    """`binary` keeps the results of a formula from format 1, where INT, MOD and text saw a float's last bits."""

    name: str
    formula: str
    binary: bool = False

    @classmethod
    def from_form(cls, form: Form) -> Self:
        name = form.text("name", "Name", unused_name("new column", form.table.names))
        help = "It is worked out for each row. Use + - * / ^, compare with = <> < >, and join text with &."
        return cls(name, form.ask(Entry("formula", "Formula", help, "formula")))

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

    def verify(self) -> None:
        try:
            parse(self.formula)
        except InputError:
            raise IntegrityError from None

    def make(self, columns: list[Column], rows: int, work: Work) -> Column:
        with np.errstate(all="ignore"):
            named = dict(zip(self.reads, columns, strict=True))
            return evaluate(self.tree, named, rows, work, self.binary).column(self.name)

    def apply(self, table: Table, work: Work) -> tuple[Table, Note]:
        check_new_name(self.name, table)
        columns = [column_named(table, name) for name in self.reads]
        new = self.make(columns, len(table), work)
        unanswered = new.gaps
        for column in columns:
            unanswered = unanswered & ~column.gaps
        rows, first = int(unanswered.sum()), int(unanswered.argmax()) + 1
        code = "formula_unanswered" if rows else "formula_added"
        gaps = sentence("formula_gaps", gaps=new.gap_count) if new.gap_count else ""
        note = Note.of(code, [self.name], warning=rows > 0, kind=new.kind, gaps=gaps, rows=rows, first=first)
        return table.with_columns([new]), note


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
