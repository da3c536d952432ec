"""A list of simple operations on one row, each of which both ONNX and a spreadsheet can do.

A value is a number or a text. Dates are Unix seconds, a flag is 1 or 0, and empty text is a gap. An operation on
numbers gives a gap if it is given one or has no answer; only `is_gap` and the choices of `if` take a gap as it is.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from engine.edits.formulas.cells import Sort

Result = TypeVar("Result")


class Untranslatable(Exception):
    """The operations cannot express this."""


@dataclass(frozen=True)
class Instruction:
    """`parts` are the places of earlier instructions, and `data` is what is fixed."""

    operation: str
    parts: tuple[int, ...]
    data: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Program:
    instructions: list[Instruction] = field(default_factory=list)

    def add(self, sort: Sort, operation: str, *parts: "Term", data: tuple[Any, ...] = ()) -> "Term":
        self.instructions.append(Instruction(operation, tuple(part.place for part in parts), data))
        return Term(self, len(self.instructions) - 1, sort)

    def number(self, value: float, sort: Sort = "number") -> "Term":
        return self.add(sort, "number", data=(float(value),))

    def text(self, value: str) -> "Term":
        return replace(self.add("text", "text", data=(value,)), typed=value)

    def run(self, operations: Mapping[str, Callable[..., Result]]) -> list[Result]:
        """Each operation is given its parts' results, and then its data."""
        results: list[Result] = []
        for each in self.instructions:
            results.append(operations[each.operation](*(results[place] for place in each.parts), *each.data))
        return results


@dataclass(frozen=True, eq=False)
class Term:
    """The result of an instruction. `typed` is its value, if it is fixed text."""

    program: Program
    place: int
    sort: Sort
    typed: str | None = None

    def then(
        self, operation: str, *others: "Term | float", sort: Sort = "number", data: tuple[Any, ...] = ()
    ) -> "Term":
        parts = [each if isinstance(each, Term) else self.program.number(each) for each in others]
        return self.program.add(sort, operation, self, *parts, data=data)

    def of_sort(self, sort: Sort) -> "Term":
        return replace(self, sort=sort)

    @property
    def gap(self) -> "Term":
        return self.then("is_empty" if self.sort == "text" else "is_gap", sort="flag")

    @property
    def opposite(self) -> "Term":
        return self.then("=", 0, sort="flag")

    def choose(self, yes: "Term", no: "Term") -> "Term":
        return self.then("text_if" if no.sort == "text" else "if", yes, no, sort=no.sort)

    def filled(self, other: "Term | float") -> "Term":
        return self.gap.choose(other if isinstance(other, Term) else self.program.number(other), self)
