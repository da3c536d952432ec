"""A formula's text as a small tree of plain records."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from engine.core.errors import InputError
from engine.core.wording import quoted
from engine.tables.column import loose_name

MOST_NESTED = 40
DEEPEST_TREE = 200

_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>{_NAME})
    |\[(?P<column>(?:[^\]]|\]\])*)\]|"(?P<text>(?:[^"]|"")*)"|“(?P<curly>[^”]*)”|(?P<sign><=|>=|<>|!=|==|\S))""",
    re.VERBOSE,
)
_SPELLINGS = {";": ",", "!=": "<>", "==": "=", "×": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">=", "≠": "<>"}
_STRENGTHS = {"=": 1, "<>": 1, "<": 1, "<=": 1, ">": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}
_COMPARISON = 1
_HINTS = {
    '"': "A quotation mark is not closed; put one at each end of the text.",
    "[": "A square bracket is not closed; write a column's name like [blood pressure].",
    "'": 'Text goes in double quotation marks, like "yes".',
}


@dataclass(frozen=True)
class Node:
    """`text` is the column's name, the text itself, or the function or sign that is called on `parts`."""

    kind: Literal["number", "text", "column", "call"]
    text: str = ""
    number: float = 0.0
    parts: tuple["Node", ...] = ()

    def columns(self) -> Iterator[str]:
        if self.kind == "column":
            yield self.text
        for part in self.parts:
            yield from part.columns()


def reference(name: str) -> str:
    """How a formula names this column."""
    plain = re.fullmatch(_NAME, name) and name.upper() not in ("TRUE", "FALSE")
    return name if plain else f"[{name.replace(']', ']]')}]"


def with_names_bracketed(formula: str, names: Sequence[str]) -> str:
    """People type Unit price * Qty. A name that is itself a formula, such as 2020 or a-b, still needs its brackets."""
    known, typed = set(map(loose_name, names)), loose_name(formula)

    def is_formula(name: str) -> bool:
        try:
            return all(loose_name(each) in known for each in parse(name).columns())
        except InputError:
            return False

    bare = [name for name in names if loose_name(name) in typed and re.search(r"\w", name) and not is_formula(name)]
    if not bare:
        return formula
    spellings = (r"\s+".join(map(re.escape, name.split())) for name in sorted(bare, key=len, reverse=True))
    pattern = re.compile(rf"\s*((?i:{'|'.join(spellings)}))(?![\w.])")
    pieces, at = [], 0
    while found := pattern.match(formula, at) or _TOKEN.match(formula, at):
        pieces.append(found[0].replace(found[1], reference(found[1])) if found.re is pattern else found[0])
        at = found.end()
    return "".join(pieces)


def parse(formula: str) -> Node:
    formula = formula.strip().removeprefix("=").strip()
    if not formula:
        raise InputError("Type a formula, such as weight / height ^ 2.")
    _refuse_decimal_commas(formula)
    parser = _Parser(formula)
    tree = parser.expression(_COMPARISON, 0)
    if parser.tokens:
        raise parser.unexpected()
    level = [tree]
    for _ in range(DEEPEST_TREE):
        level = [part for node in level for part in node.parts]
    if level:
        raise _too_long()
    return tree


def _refuse_decimal_commas(formula: str) -> None:
    """Whoever parts with semicolons means one number by 1,5, and MAX(dose; 1,5) must not become MAX(dose, 1, 5)."""
    bare = _TOKEN.sub(lambda token: token[0] if token.lastgroup in ("number", "sign") else " x ", formula)
    if (";" in bare or "(" not in bare) and (number := re.search(r"[0-9]+,[0-9]+", bare)):
        raise InputError(
            f"In a formula, write {quoted(number[0])} with a decimal point, and no marks between thousands."
        )


def _too_long() -> InputError:
    return InputError("The formula is too long; work out a part of it in a column of its own first.")


class _Parser:
    def __init__(self, formula: str) -> None:
        # Last first, so that the next is popped.
        self.tokens = [(str(each.lastgroup), each[str(each.lastgroup)]) for each in _TOKEN.finditer(formula)][::-1]

    @property
    def sign(self) -> str:
        """The next token, if it is a sign."""
        kind, text = self.tokens[-1] if self.tokens else ("", "")
        return _SPELLINGS.get(text, text) if kind == "sign" else ""

    def takes(self, sign: str) -> bool:
        found = self.sign == sign
        if found:
            self.tokens.pop()
        return found

    def unexpected(self) -> InputError:
        if not self.tokens:
            return InputError("The formula stops too soon; finish it, and close every bracket.")
        kind, text = self.tokens[-1]
        if kind == "sign":
            return InputError(_HINTS.get(text, f"{quoted(text)} does not belong where it stands; remove or move it."))
        if kind == "name" and text.upper() in ("AND", "OR"):
            return InputError(f"Write {text.upper()} in front, like {text.upper()}(age > 17, age < 65).")
        if kind == "name" and text.upper() == "X":
            return InputError("To multiply, write * in place of x.")
        return InputError(
            f"A sign such as + or * is missing before {quoted(text)}; if it is part of a column's name, put the "
            "whole name in square brackets."
        )

    def expression(self, weakest: int, depth: int) -> Node:
        left, compared = self._operand(depth), False
        while (strength := _STRENGTHS.get(sign := self.sign, 0)) >= weakest:
            if strength == _COMPARISON and compared:
                raise InputError("Compare two things at a time, like AND(age > 17, age < 65).")
            compared = strength == _COMPARISON
            self.tokens.pop()
            right = self._after_sign(depth + 1) if sign == "^" else self.expression(strength + 1, depth + 1)
            left = Node("call", sign, parts=(left, right))
        return left

    def _after_sign(self, depth: int) -> Node:
        """What a leading minus or a ^ takes. As in a spreadsheet, -2^2 is (-2)^2 and 2^3^2 is (2^3)^2."""
        return self._operand(depth)

    def _operand(self, depth: int) -> Node:
        if depth > MOST_NESTED:
            raise _too_long()
        if self.takes("-"):
            return Node("call", "-", parts=(Node("number"), self._after_sign(depth + 1)))
        if self.takes("+"):
            return self._after_sign(depth + 1)
        node = self._value(depth)
        while self.takes("%"):
            node = Node("call", "/", parts=(node, Node("number", number=100.0)))
        return node

    def _value(self, depth: int) -> Node:
        if self.takes("("):
            inner = self.expression(_COMPARISON, depth + 1)
            self._close()
            return inner
        if not self.tokens or self.sign:
            raise self.unexpected()
        kind, text = self.tokens.pop()
        if kind == "number":
            if math.isinf(float(text)):
                raise InputError(f"{quoted(text)} is too large to compute with; use a smaller number.")
            return Node("number", number=float(text) / (100 if self.takes("%") else 1))
        if kind in ("text", "curly"):
            return Node("text", text.replace('""', '"'))
        if kind == "name" and self.takes("("):
            return Node("call", text.upper(), parts=self._arguments(depth + 1))
        if kind == "name" and text.upper() in ("TRUE", "FALSE"):
            return Node("call", text.upper())
        return Node("column", text.replace("]]", "]"))

    def _arguments(self, depth: int) -> tuple[Node, ...]:
        if self.takes(")"):
            return ()
        parts = [self.expression(_COMPARISON, depth)]
        while self.takes(","):
            parts.append(self.expression(_COMPARISON, depth))
        self._close()
        return tuple(parts)

    def _close(self) -> None:
        if not self.takes(")"):
            raise self.unexpected()


def with_powers_bracketed(formula: str) -> str:
    """A formula of format 1, in which -2^2 was -(2^2) and 2^3^2 was 2^(3^2), with those brackets written in."""
    formula = formula.strip().removeprefix("=").strip()
    parser, pieces = _PowersFirst(formula), [token[0] for token in _TOKEN.finditer(formula)]
    parser.expression(_COMPARISON, 0)
    for before, after in parser.powers:
        pieces[-before] = re.sub(r"^\s*", r"\g<0>(", pieces[-before], count=1)
        pieces[-after - 1] += ")"
    return "".join(pieces)


class _PowersFirst(_Parser):
    """`powers` has, for each that follows a sign, how many tokens were left before it and after it."""

    def __init__(self, formula: str) -> None:
        super().__init__(formula)
        self.powers: list[tuple[int, int]] = []

    def _after_sign(self, depth: int) -> Node:
        before, base = len(self.tokens), self._operand(depth)
        if not self.takes("^"):
            return base
        power = Node("call", "^", parts=(base, self._after_sign(depth + 1)))
        self.powers.append((before, len(self.tokens)))
        return power
