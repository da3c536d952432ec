"""A column's formula as a program, with the meanings that `engine.edits.formulas` gives it.

Cutting or respelling text has no form here, since ONNX has no operators for it.
"""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from math import nan

from engine.edits.formulas.cells import NO, YES
from engine.edits.formulas.functions import BINARY
from engine.edits.formulas.parsing import Node
from engine.edits.values import typed_value
from engine.export.derived.program import Program, Term, Untranslatable
from engine.tables.column import DAY


def translate(program: Program, node: Node, columns: Mapping[str, Term]) -> Term:
    if node.kind == "number":
        return program.number(node.number)
    if node.kind == "text":
        return program.text(node.text)
    if node.kind == "column":
        return columns[node.text]
    if node.text in ("TRUE", "FALSE"):
        return program.number(node.text == "TRUE", "flag")
    function = partial(_of_numbers, node.text.upper()) if node.text in BINARY else FUNCTIONS.get(node.text)
    if function is None:
        raise Untranslatable
    try:
        return function(*[translate(program, part, columns) for part in node.parts])
    except TypeError:  # the wrong number of parts, in a damaged model
        raise Untranslatable from None


def as_text(term: Term) -> Term:
    if term.sort == "flag":
        return term.choose(term.program.text(YES), term.program.text(NO))
    # Spaces at the ends of a result would have to be trimmed.
    if term.sort != "text" or (term.typed and term.typed != term.typed.strip()):
        raise Untranslatable
    return term


def _number(term: Term) -> Term:
    if term.typed == "":
        return term.program.number(nan)
    if term.sort in ("text", "date"):
        raise Untranslatable
    return term.of_sort("number")


def _date(term: Term) -> Term:
    if term.typed is not None:
        return term.program.number(typed_value(term.typed, "date") if term.typed else nan, "date")
    if term.sort != "date":
        raise Untranslatable
    return term


def _flag(term: Term) -> Term:
    if term.sort == "text" and term.typed is None:
        return term.then("reads", sort="flag", data=(YES,))
    return term if term.sort == "flag" else _number(term).opposite.opposite


def _of_numbers(operation: str, *parts: Term) -> Term:
    first, *others = map(_number, parts)
    return first.then(operation, *others)


def _add(left: Term, right: Term) -> Term:
    if "date" not in (left.sort, right.sort):
        return _of_numbers("+", left, right)
    date, days = (left, right) if left.sort == "date" else (right, left)
    return date.then("+", _number(days).then("*", DAY), sort="date")


def _subtract(left: Term, right: Term) -> Term:
    if right.sort == "date" or (left.sort, right.sort) == ("date", "text"):
        return _date(left).then("-", _date(right)).then("/", DAY)
    if left.sort == "date":
        return left.then("-", _number(right).then("*", DAY), sort="date")
    return _of_numbers("-", left, right)


def _comparable(left: Term, right: Term) -> tuple[Term, Term]:
    if "" in (left.typed, right.typed):
        return right.gap, left.gap
    read = _date if "date" in (left.sort, right.sort) else _number
    return read(left), read(right)


def _less(left: Term, right: Term) -> Term:
    one, other = _comparable(left, right)
    return one.then("<", other, sort="flag")


def _equal(left: Term, right: Term) -> Term:
    for label, sought in ((left, right.typed), (right, left.typed)):
        if sought and label.typed != "" and label.sort in ("text", "flag"):
            return as_text(label).then("reads", sort="flag", data=(sought,))
    one, other = _comparable(left, right)
    return one.then("=", other, sort="flag")


def _choose(test: Term, yes: Term, no: Term) -> Term:
    sorts = {part.sort for part in (yes, no) if part.typed != ""}
    if sorts == {"date"}:
        return test.choose(_date(yes), _date(no))
    if sorts and sorts <= {"number", "flag"}:
        return test.choose(_number(yes), _number(no)).of_sort("flag" if sorts == {"flag"} else "number")
    return test.choose(as_text(yes), as_text(no))


def _every(*parts: Term) -> Term:
    """One failed test settles it, whatever gaps there are beside it."""

    def both(one: Term, other: Term) -> Term:
        possible = one.filled(1).then("*", other.filled(1))
        return possible.choose(one.then("*", other), possible).of_sort("flag")

    return reduce(both, map(_flag, parts))


def _total(mean: bool, *parts: Term) -> Term:
    def plus(one: Term, other: Term) -> Term:
        return one.then("+", other)

    total = reduce(plus, (_number(part).filled(0) for part in parts))
    filled = reduce(plus, (part.gap.opposite for part in parts))
    return total.then("/", filled if mean else _flag(filled))


def _extreme(most: bool, *parts: Term) -> Term:
    def better(one: Term, other: Term) -> Term:
        test = one.then("<", other) if most else other.then("<", one)
        return test.choose(other, one).filled(one).filled(other)

    return reduce(better, map(_date if any(part.sort == "date" for part in parts) else _number, parts))


def _is_whole(value: Term) -> Term:
    return value.then("=", value.then("ROUND", 0), sort="flag")


def _int(value: Term) -> Term:
    number = _number(value)
    return _is_whole(number).choose(number.then("ROUND", 0), number.then("INT"))


def _mod(value: Term, divisor: Term) -> Term:
    return _is_whole(_of_numbers("/", value, divisor)).choose(
        value.program.number(0), _of_numbers("MOD", value, divisor)
    )


def _contains(text: Term, sought: Term) -> Term:
    if not sought.typed:
        raise Untranslatable
    return as_text(text).then("contains", sort="flag", data=(sought.typed,))


def _date_part(part: str, date: Term) -> Term:
    return _date(date).then(part)


FUNCTIONS: dict[str, Callable[..., Term]] = {
    "+": _add,
    "-": _subtract,
    "&": lambda left, right: as_text(left).then("&", as_text(right), sort="text"),
    "=": _equal,
    "<>": lambda left, right: _equal(left, right).opposite,
    "<": _less,
    ">": lambda left, right: _less(right, left),
    "<=": lambda left, right: _less(right, left).opposite,
    ">=": lambda left, right: _less(left, right).opposite,
    "IF": lambda test, yes, no=None: _choose(_flag(test), yes, no or test.program.number(0, "flag")),
    "AND": _every,
    "OR": lambda *parts: _every(*(_flag(part).opposite for part in parts)).opposite,
    "NOT": lambda test: _flag(test).opposite,
    "ISBLANK": lambda value: value.gap,
    "IFBLANK": lambda value, other: _choose(value.gap, other, value),
    "ROUND": lambda value, decimals=None: _of_numbers("ROUND", value, decimals or value.program.number(0)),
    "INT": _int,
    "MOD": _mod,
    "SUM": partial(_total, False),
    "AVERAGE": partial(_total, True),
    "MIN": partial(_extreme, False),
    "MAX": partial(_extreme, True),
    "CONTAINS": _contains,
    "VALUE": _number,
    **{name: partial(_of_numbers, name) for name in ("*", "/", "^", "ABS", "SQRT", "LN", "LOG10", "EXP")},
    **{name: partial(_date_part, name) for name in ("YEAR", "MONTH", "DAY", "WEEKDAY", "HOUR")},
}
