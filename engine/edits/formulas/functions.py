"""The signs and functions of formulas. A gap going in gives a gap, unless a function's help says otherwise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.errors import InputError
from engine.edits.formulas.cells import FormulaValues, Sort, floats, number_cells, text_cells
from engine.edits.formulas.previous import EXAMPLE, at_rows
from engine.tables.cells.numbers import parse_numbers
from engine.tables.cells.spellings import Spellings
from engine.tables.column import DAY

MANY = 10_000
LONGEST_TEXT = 2**30
# As in a spreadsheet, 0.1 + 0.2 equals 0.3.
ROUNDING_ERROR = 1e-15
NO_AND_YES = ("no", "yes", "false", "true", "n", "y")


@dataclass(frozen=True)
class Function:
    compute: Callable[..., FormulaValues]
    fewest: int = 2
    most: int = 2
    example: str = ""
    help: str = ""


def _of_numbers(compute: Callable[..., np.ndarray]) -> Callable[..., FormulaValues]:
    def call(*parts: FormulaValues) -> FormulaValues:
        values = compute(*(part.numbers() for part in parts))
        return number_cells(np.where(reduce(np.logical_or, (part.gaps for part in parts)), np.nan, values))

    return call


def _add(left: FormulaValues, right: FormulaValues) -> FormulaValues:
    if "date" not in (left.sort, right.sort):
        return number_cells(left.numbers() + right.numbers())
    date, days = (left, right) if left.sort == "date" else (right, left)
    return number_cells(date.data + days.numbers() * DAY, "date")


def _subtract(left: FormulaValues, right: FormulaValues) -> FormulaValues:
    if right.sort == "date" or (left.sort, right.sort) == ("date", "text"):
        return number_cells((left.dates() - right.dates()) / DAY)
    if left.sort == "date":
        return number_cells(left.data - right.numbers() * DAY, "date")
    return number_cells(left.numbers() - right.numbers())


def _value(cells: FormulaValues) -> FormulaValues:
    if cells.sort != "text":
        return number_cells(cells.numbers())
    spellings = Spellings.of("", pa.chunked_array([cells.data]))
    return number_cells(spellings.spread(parse_numbers(spellings, ".").values, np.nan))


def _amounts(cells: FormulaValues) -> np.ndarray:
    """For comparing with a number or a test, so that smoker = TRUE holds where the column says yes."""
    values = _value(cells).data
    if cells.sort != "text":
        return values
    places = floats(pc.index_in(pc.utf8_lower(cells.data), value_set=pa.array(NO_AND_YES)))
    return np.where(np.isnan(values), places % 2, values)


def _alike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.abs(one - other) < ROUNDING_ERROR / 2 * np.abs(one)


def _compare(test: np.ufunc, left: FormulaValues, right: FormulaValues) -> FormulaValues:
    sorts = {left.sort, right.sort}
    if "" in (left.fixed, right.fixed):  # how a spreadsheet asks for an empty cell
        return FormulaValues("flag", test(right.gaps * 1, left.gaps * 1).astype(float))
    if "date" in sorts:
        order = left.dates() - right.dates()
    elif sorts == {"text"} or (sorts == {"text", "flag"} and (left.fixed or right.fixed)):
        one, other = (pc.utf8_lower(each.texts()) for each in (left, right))
        order = floats(pc.greater(one, other)) - floats(pc.less(one, other))
    else:
        one, other = _amounts(left), _amounts(right)
        order = np.where(_alike(one, other), 0, one - other)
        if test in (np.equal, np.not_equal):  # a label that is no number differs from every number
            order = np.where(np.isnan(order) & ~(left.gaps | right.gaps), 1, order)
    return FormulaValues("flag", np.where(np.isnan(order), np.nan, test(order, 0)))


def _join(left: FormulaValues, right: FormulaValues) -> FormulaValues:
    return text_cells(pc.binary_join_element_wise(left.texts().fill_null(""), right.texts().fill_null(""), ""))


def _common_sort(*parts: FormulaValues) -> Sort:
    sorts = {part.sort for part in parts if part.fixed != ""}
    return sorts.pop() if len(sorts) == 1 else "number" if sorts == {"number", "flag"} else "text"


def _choose(flags: np.ndarray, yes: FormulaValues, no: FormulaValues) -> FormulaValues:
    sort = _common_sort(yes, no)
    if sort == "text":
        return FormulaValues(sort, pc.if_else(pa.array(flags == 1, mask=np.isnan(flags)), yes.texts(), no.texts()))
    one, other = (each.dates() if sort == "date" else each.numbers() for each in (yes, no))
    return FormulaValues(sort, np.where(np.isnan(flags), np.nan, np.where(flags == 1, one, other)))


def _if(test: FormulaValues, yes: FormulaValues, no: FormulaValues | None = None) -> FormulaValues:
    return _choose(test.flags(), yes, no or FormulaValues("flag", np.zeros(len(test.data))))


def _if_blank(cells: FormulaValues, other: FormulaValues) -> FormulaValues:
    return _choose(cells.gaps * 1.0, other, cells)


def _logic(decisive: int, *parts: FormulaValues) -> FormulaValues:
    """One `decisive` answer settles it, whatever gaps there are beside it."""
    flags = np.array([part.flags() for part in parts])
    otherwise = np.where(np.isnan(flags).any(axis=0), np.nan, 1 - decisive)
    return FormulaValues("flag", np.where((flags == decisive).any(axis=0), decisive, otherwise))


def _round(values: np.ndarray, decimals: np.ndarray | float = 0) -> np.ndarray:
    """Halves go away from zero, and 2.675 counts as a half though its float is a little less."""
    scale = 10.0 ** np.abs(np.trunc(decimals))
    scaled = np.abs(np.where(decimals < 0, values / scale, values * scale))
    whole = np.sign(values) * np.floor(scaled * (1 + ROUNDING_ERROR / 4) + 0.5)
    return np.where(scaled >= 2**50, values, np.where(decimals < 0, whole * scale, whole / scale))


def _int(values: np.ndarray) -> np.ndarray:
    """4.35 * 100 is 435, though its float is a little less."""
    return np.where(_alike(values, nearest := _round(values)), nearest, np.floor(values))


def _mod(values: np.ndarray, divisors: np.ndarray) -> np.ndarray:
    """0.1 goes into 0.3 with nothing over."""
    return np.where(_alike(times := values / divisors, _round(times)), 0, np.mod(values, divisors))


def _extreme(pick: np.ufunc, *parts: FormulaValues) -> FormulaValues:
    dated = any(part.sort == "date" for part in parts)
    return FormulaValues(
        "date" if dated else "number", reduce(pick, (p.dates() if dated else p.numbers() for p in parts))
    )


def _total(mean: bool, *parts: FormulaValues) -> FormulaValues:
    total, filled = sum(np.nan_to_num(part.numbers()) for part in parts), sum(~part.gaps for part in parts)
    return number_cells(np.divide(total, filled if mean else np.sign(filled)))


def _date_part(part: Callable[[pa.Array], pa.Array], cells: FormulaValues) -> FormulaValues:
    seconds = cells.dates()
    moments = pa.array(np.floor(np.nan_to_num(seconds)).astype(np.int64), pa.timestamp("s"))
    return FormulaValues("number", np.where(np.isnan(seconds), np.nan, part(moments).to_numpy()))


def _weekday(moments: pa.Array) -> pa.Array:
    return pc.day_of_week(moments, count_from_zero=False, week_start=7)


def _count(cells: FormulaValues | None) -> int:
    if cells is None:
        return 1
    if not isinstance(cells.fixed, float) or not cells.fixed.is_integer():
        raise InputError("A count of letters must be a whole number typed into the formula, like LEFT(code, 3).")
    return min(int(cells.fixed), LONGEST_TEXT)


def _words(cells: FormulaValues, may_be_empty: bool = False) -> str:
    if not isinstance(cells.fixed, str) or not (cells.fixed or may_be_empty):
        raise InputError('The text to look for or put in must be typed in quotation marks, like CONTAINS(name, "Dr").')
    return cells.fixed


def _slice(cells: FormulaValues, start: int, length: int) -> FormulaValues:
    return text_cells(pc.utf8_slice_codeunits(cells.texts(), start, start + length))


def _middle(cells: FormulaValues, start: FormulaValues, letters: FormulaValues) -> FormulaValues:
    return _slice(cells, max(_count(start) - 1, 0), _count(letters))


def _left(cells: FormulaValues, letters: FormulaValues | None = None) -> FormulaValues:
    return _slice(cells, 0, _count(letters))


def _right(cells: FormulaValues, letters: FormulaValues | None = None) -> FormulaValues:
    return _slice(cells, -_count(letters), LONGEST_TEXT * 2 - 1 if _count(letters) else 0)


def _beside(pattern: str, cells: FormulaValues, mark: FormulaValues) -> FormulaValues:
    literal = "".join(f"\\x{{{ord(letter):x}}}" for letter in _words(mark))
    return text_cells(pc.struct_field(pc.extract_regex(cells.texts(), pattern.replace("MARK", literal)), "part"))


def _of_text(compute: Callable[[pa.Array], pa.Array]) -> Callable[[FormulaValues], FormulaValues]:
    return lambda cells: text_cells(compute(cells.texts()))


def _contains(cells: FormulaValues, sought: FormulaValues) -> FormulaValues:
    return FormulaValues("flag", floats(pc.match_substring(cells.texts(), _words(sought), ignore_case=True)))


def _substitute(cells: FormulaValues, old: FormulaValues, new: FormulaValues) -> FormulaValues:
    return text_cells(pc.replace_substring(cells.texts(), _words(old), _words(new, may_be_empty=True)))


def _trim(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, " +", " "))


SIGNS = {
    "+": Function(_add),
    "-": Function(_subtract),
    "*": Function(_of_numbers(np.multiply)),
    "/": Function(_of_numbers(np.divide)),
    "^": Function(_of_numbers(np.power)),
    "&": Function(_join),
    "=": Function(partial(_compare, np.equal)),
    "<>": Function(partial(_compare, np.not_equal)),
    "<": Function(partial(_compare, np.less)),
    "<=": Function(partial(_compare, np.less_equal)),
    ">": Function(partial(_compare, np.greater)),
    ">=": Function(partial(_compare, np.greater_equal)),
}
# For `AddFormula.binary`. Nobody can type these, as a function's name is read in capitals.
BINARY = {"int": Function(_of_numbers(np.floor), 1, 1), "mod": Function(_of_numbers(np.mod))}
_DECLARED = (
    Function(_if, 2, 3, 'IF(age < 18, "child", "adult")', "The second part where the test holds, or else the third"),
    Function(partial(_logic, 0), 1, MANY, "AND(age > 17, age < 65)", "Whether every test holds"),
    Function(partial(_logic, 1), 1, MANY, "OR(age < 18, age > 64)", "Whether any test holds"),
    Function(lambda test: FormulaValues("flag", 1 - test.flags()), 1, 1, "NOT(age < 18)", "The opposite of a test"),
    Function(lambda cells: FormulaValues("flag", cells.gaps * 1.0), 1, 1, "ISBLANK(age)", "Whether the cell is a gap"),
    Function(_if_blank, 2, 2, "IFBLANK(dose, 0)", "The first part, or the second where that is a gap"),
    Function(_of_numbers(_round), 1, 2, "ROUND(dose, 1)", "Rounded to that many decimals"),
    Function(_of_numbers(_int), 1, 1, "INT(age)", "Rounded down to a whole number"),
    Function(_of_numbers(np.abs), 1, 1, "ABS(change)", "Without its minus sign"),
    Function(_of_numbers(_mod), 2, 2, "MOD(days, 7)", "The remainder after dividing"),
    Function(_of_numbers(np.sqrt), 1, 1, "SQRT(area)", "The square root"),
    Function(_of_numbers(np.log), 1, 1, "LN(dose)", "The natural logarithm"),
    Function(_of_numbers(np.log10), 1, 1, "LOG10(dose)", "The logarithm to base 10"),
    Function(_of_numbers(np.exp), 1, 1, "EXP(rate)", "e to that power"),
    Function(partial(_total, False), 2, MANY, "SUM(first, second)", "The total within each row, skipping gaps"),
    Function(partial(_total, True), 2, MANY, "AVERAGE(first, second)", "The mean within each row, skipping gaps"),
    Function(partial(_extreme, np.fmin), 2, MANY, "MIN(first, second)", "The least within each row, skipping gaps"),
    Function(partial(_extreme, np.fmax), 2, MANY, "MAX(first, second)", "The most within each row, skipping gaps"),
    Function(partial(_date_part, pc.year), 1, 1, "YEAR(admitted)", "The year of a date"),
    Function(partial(_date_part, pc.month), 1, 1, "MONTH(admitted)", "The month, from 1 to 12"),
    Function(partial(_date_part, pc.day), 1, 1, "DAY(admitted)", "The day of the month"),
    Function(partial(_date_part, _weekday), 1, 1, "WEEKDAY(admitted)", "From 1 for Sunday to 7 for Saturday"),
    Function(partial(_date_part, pc.hour), 1, 1, "HOUR(admitted)", "The hour, from 0 to 23"),
    Function(_contains, 2, 2, 'CONTAINS(remark, "fall")', "Whether the text holds those letters, in any capitals"),
    Function(_left, 1, 2, "LEFT(code, 3)", "The first letters"),
    Function(_right, 1, 2, "RIGHT(code, 3)", "The last letters"),
    Function(_middle, 3, 3, "MID(code, 2, 3)", "From that letter on, so many letters"),
    Function(partial(_beside, "(?s)^(?P<part>.*?)MARK"), 2, 2, 'TEXTBEFORE(name, ",")', "The text before a mark"),
    Function(partial(_beside, "(?s)MARK(?P<part>.*)"), 2, 2, 'TEXTAFTER(name, ",")', "The text after a mark"),
    Function(_substitute, 3, 3, 'SUBSTITUTE(code, "-", "")', "With one piece of text in place of another"),
    Function(_of_text(pc.utf8_upper), 1, 1, "UPPER(ward)", "In capitals"),
    Function(_of_text(pc.utf8_lower), 1, 1, "LOWER(ward)", "In small letters"),
    Function(_of_text(_trim), 1, 1, "TRIM(ward)", "Without stray spaces"),
    Function(
        lambda text: FormulaValues("number", floats(pc.utf8_length(text.texts()))),
        1,
        1,
        "LEN(code)",
        "How many letters",
    ),
    Function(
        at_rows, 2, MANY, EXAMPLE, "The first part in the latest earlier row, going by the second, within any groups"
    ),
    Function(_value, 1, 1, "VALUE(code)", "Text as a number, or a gap if it is none"),
)
FUNCTIONS = {function.example.partition("(")[0]: function for function in _DECLARED}
