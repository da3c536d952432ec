"""Numbers as people write them: either decimal mark, grouped thousands, currency, percent and brackets."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.clock import hours
from engine.tables.cells.digits import with_plain_digits
from engine.tables.cells.notations import without_notations
from engine.tables.cells.remarks import AS_LABELS, Other, Remark, Topic
from engine.tables.cells.spellings import Spellings, blanked, mask, matches, rewritten
from engine.tables.cells.units import (
    CURRENCY_SIGN,
    CURRENCY_WORD,
    PERCENT,
    UNIT_PATTERN,
    conversion,
    fitted_to,
    spelt_out,
    unit_in_name,
    unit_name,
    unit_of,
)

ROWS_PER_SLIP = 5
MOST_RESPELT = 5_000

INFINITE = Topic("infinite_cells", warning=True)
DECIMAL_COMMAS = Topic("decimal_commas")
_GROUPED = Topic("thousands_marks", others=(AS_LABELS,))
MIXED_MARKS = Topic("mixed_decimal_marks", warning=True)
_PERCENT = Topic("percent_signs")
_UNITS = Topic("units_dropped", others=(AS_LABELS,))
_CONVERTED = Topic("units_converted", others=(AS_LABELS,))
_FEW_UNITS = Topic("few_units", warning=True)
_SOME_PERCENT = Topic("some_percent_signs", warning=True)
_BRACKETS = Topic("bracketed_negatives")
_DASH_ZERO = Topic("dash_as_zero")
_PADDED = Topic("leading_zeros_dropped", warning=True, others=(AS_LABELS,))
GUESSES = {
    (".", ","): Topic("comma_as_thousands", warning=True),
    (",", ","): Topic("comma_as_decimal", warning=True),
    (".", "."): Topic("dot_as_decimal", warning=True),
    (",", "."): Topic("dot_as_thousands", warning=True),
}

# Characters are listed, because Arrow compiles a pattern at every call and Unicode classes make that slow.
_SPACES = " \u00a0\u2007\u2009\u202f"
_CURRENCY = f"{CURRENCY_SIGN}|{CURRENCY_WORD}"
_SUFFIX = rf"{UNIT_PATTERN}| ?(?:%|{_CURRENCY}|°|bpm)"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_BARE = rf"^[-+]?(?:\d[\d.,]*|[.,]\d+){_EXPONENT}$"
_DIGITS = rf"(?:\d(?:[\d.,' ]*[\d.,])?|[.,]\d+){_EXPONENT}"
_DRESSED = (
    rf"^(?P<open>[-+(]?) ?(?P<prefix>{_CURRENCY}|%)? ?(?P<sign>[-+(]?) ?(?P<digits>{_DIGITS}|-)"
    rf"(?P<close>[-)]?)(?P<suffix>{_SUFFIX})? ?(?P<end>\)?)$"
)
# Loose enough to hold every number, and quick, as it captures nothing.
NUMBER_SHAPE = (
    rf"^[-+(−–]? ?(?:{_CURRENCY}|%)?[{_SPACES}(−–+-]*[.,]?"
    rf"[\d][\d.,'’{_SPACES}]*(?:[eE][-+−]?\d+|[.,][-–]{{1,2}})?[-)]?[{_SPACES}]?"
    rf"(?:{_SUFFIX})?\)?$|^(?:{_CURRENCY})[{_SPACES}]*-$|^-[{_SPACES}]*(?:{_CURRENCY})$|^[-+]?\d*\.\d+D[-+]\d+$"
)
# A last zero that a decimal would have lost, or a whole number far above such decimals.
_HUNDREDS = r"^[-+]?[1-9]\d\d$"
GROUPING_SIGN = rf"^[-+]?[1-9]\d{{0,2}}[.,]\d\d?0$|{_HUNDREDS}"
INFINITY = r"(?i)^[-+−]?(?:inf|infinity|∞|1\.#inf0*)$"
_LOOKALIKES = {"[−–]": "-", "’": "'", f"[{_SPACES}]+": " "}
# The dash of the price 89,- stands for no cents, not for a minus. Fortran writes its exponents with a D.
_RESPELLINGS = _LOOKALIKES | {r"(\d[.,])--?": r"\100", r"(\d)D([-+]\d)": r"\1e\2"}


@dataclass(frozen=True, eq=False)
class Numbers:
    """One value for each spelling: NaN where it is no number, and infinite where it says so.

    `other_mark` marks those that only the other decimal mark could read.
    """

    values: np.ndarray
    decimal_mark: str
    shows_mark: bool = False
    ambiguous: bool = False
    remarks: list[Remark] = field(default_factory=list)
    other_mark: np.ndarray | None = None
    unit: str = ""


@dataclass(frozen=True, eq=False)
class _Undressed:
    """The digits and marks of each number, and what was taken off. Factors and offsets give signs and one unit."""

    digits: pa.Array
    factors: np.ndarray | float = 1.0
    offsets: np.ndarray | float = 0.0
    unit: str = ""
    dress: tuple[tuple[Topic, np.ndarray], ...] = ()


def parse_numbers(
    spellings: Spellings,
    usual_mark: str | None = None,
    semicolons: bool = False,
    firm: bool = False,
    asked: bool = False,
) -> Numbers:
    """`usual_mark` settles 1.234 and 1,234 where no cell does, or always if `firm`.

    Failing that, `semicolons` speaks for the comma. If numbers were `asked` for, 5K or 8/10 needs no other evidence.
    """
    if not matches(spellings.texts, r"[^-+.,\d]").any():
        return _parse_amounts(spellings, spellings.texts, usual_mark, semicolons, firm)
    written = with_plain_digits(spellings.texts)
    texts, factors, remarks = without_notations(spellings, written, asked)
    numbers = _parse_amounts(spellings, texts, usual_mark, semicolons, firm)
    unread = np.isnan(numbers.values)
    if unit_of(unit := numbers.unit or unit_in_name(spellings.name)) and 0 < unread.sum() <= MOST_RESPELT:
        respelt = rewritten(texts, unread, lambda text: spelt_out(text, unit))
        if not respelt.equals(texts):
            numbers = _parse_amounts(spellings, respelt, usual_mark, semicolons, firm)
    times, topics = hours(written) or (numbers.values, {})
    if spellings.rows(~np.isnan(times)) > spellings.rows(~np.isnan(numbers.values)):
        remarks = [remark for topic, which in topics.items() for remark in spellings.remark(topic, which)]
        return Numbers(times, usual_mark or ".", remarks=remarks, unit="h")
    # Rounded, or 66.71K would be 66709.99999999999.
    values = np.where(
        np.abs(factors) > 1, np.round(numbers.values.clip(-1e99, 1e99) * factors, 4), numbers.values * np.sign(factors)
    )
    return replace(numbers, values=values, remarks=numbers.remarks + remarks)


def _parse_amounts(
    spellings: Spellings, texts: pa.Array, usual_mark: str | None, semicolons: bool, firm: bool
) -> Numbers:
    values = np.where(matches(texts, INFINITY), np.inf, np.nan)
    shaped = matches(texts, fitted_to(texts, NUMBER_SHAPE))
    if not shaped.any():
        return Numbers(values, usual_mark or ".")
    bare = _undress(spellings, blanked(texts, ~shaped))
    digits = bare.digits
    by_mark = {mark: _read_digits(digits, mark) for mark in ".,"}
    fits = {mark: ~np.isnan(read) for mark, read in by_mark.items()}
    only = {".": fits["."] & ~fits[","], ",": fits[","] & ~fits["."]}
    either = fits["."] & fits[","] & (by_mark["."] != by_mark[","])
    commas = mask(pc.match_substring(digits, ","))
    shows_mark = bool(only["."].any() or only[","].any())
    mark = max(".,", key=lambda mark: spellings.rows(only[mark]))
    other = "," if mark == "." else "."
    groups = mark == "," or semicolons or usual_mark == ","
    if shows_mark and usual_mark != mark and _are_slips(spellings, digits, only[mark], either, groups):
        fits[mark], only[mark], shows_mark = either, np.zeros_like(either), False
        mark = usual_mark or other
    elif firm or not shows_mark:
        mark = usual_mark or ("," if semicolons and commas[either].any() else ".")
    other = "," if mark == "." else "."
    amounts = np.where(fits[mark], by_mark[mark], by_mark[other]) * bare.factors + bare.offsets
    values = np.where(fits[mark] | fits[other], amounts, values)

    read = np.isfinite(values)
    remarks = [remark for topic, which in bare.dress for remark in spellings.remark(topic, which & read)]
    remarks += spellings.remark(MIXED_MARKS, only[other])
    if (padded := matches(texts, r"^0\d+\.\d+$") & read).any():
        remarks += spellings.remark(_PADDED, padded)
    ambiguous = not shows_mark and not firm and bool(either.any())
    shows_mark = shows_mark and not firm
    if not ambiguous:
        remarks += spellings.remark(DECIMAL_COMMAS, commas & fits[mark] & (mark == ","))
        remarks += spellings.remark(_GROUPED, fits[mark] & matches(digits, f"[{other}' ]"))
    elif commas[either].any():
        remarks += spellings.remark(GUESSES[mark, ","], either, _other_mark(mark, ","))
    elif mark == "," or (usual_mark is None and (semicolons or _dots_look_grouping(digits))):
        remarks += spellings.remark(GUESSES[mark, "."], either, _other_mark(mark, "."))
    return Numbers(values, mark, shows_mark, ambiguous, remarks, only[other], bare.unit)


def _are_slips(spellings: Spellings, digits: pa.Array, telling: np.ndarray, either: np.ndarray, groups: bool) -> bool:
    """Whether a few such as 4,50 are mistyped thousands. Nobody who writes 4,5 also writes 2,430, or 986 beside it.

    Zeros are too little to go by unless the mark often `groups` thousands in such a file.
    """
    slips, thousands = spellings.rows(telling), spellings.rows(either)
    if slips * 2 > thousands or matches(digits, r"^[-+]?0[.,]")[telling].any():
        return False
    hundreds = spellings.rows(matches(digits, _HUNDREDS))
    if slips * ROWS_PER_SLIP > slips + thousands + hundreds:
        return False
    signs = matches(digits, GROUPING_SIGN)
    return bool(spellings.rows(signs & ~telling) > slips or signs[telling].all()) if groups else hundreds > slips


def _other_mark(mark: str, written: str) -> Other:
    label = "Read as thousands" if written == mark else "Read as decimals"
    return Other(label, {"decimal_mark": "," if mark == "." else "."})


def _dots_look_grouping(digits: pa.Array) -> bool:
    """Whoever keeps the last zero of 3.250 as a decimal would not write a bare 870."""
    return bool(matches(digits, r"\.\d\d0$").any() and matches(digits, r"^[-+]?[1-9]\d{0,2}$").any())


def _undress(spellings: Spellings, texts: pa.Array) -> _Undressed:
    if pc.all(pc.match_substring_regex(texts, _BARE)).as_py():
        return _Undressed(texts)
    for spelling, plain in _RESPELLINGS.items():
        if matches(texts, spelling).any():
            texts = pc.replace_substring_regex(texts, spelling, plain)
    parts = pc.extract_regex(texts, fitted_to(texts, _DRESSED))

    def joined(*names: str) -> pa.Array:
        return pc.binary_join_element_wise(*(pc.struct_field(parts, name) for name in names), "")

    digits, signs = pc.struct_field(parts, "digits"), joined("open", "sign", "close", "end")
    units = pc.utf8_trim(joined("prefix", "suffix"), " ").fill_null("")
    sound = matches(signs, r"^(?:[-+]?|\(\))$")
    has_unit = matches(units, ".")
    unit, factors, offsets = _one_unit(units, spellings.counts * matches(digits, r"\d|-"), spellings.name)
    sound &= ~np.isnan(factors)
    dash, percent = mask(pc.equal(digits, "-")), has_unit & (unit == PERCENT)
    digits = blanked(pc.if_else(pa.array(dash), "0", digits), ~sound)
    some_bare = (sound & ~has_unit & matches(digits, "[1-9]")).any()
    few = spellings.rows(has_unit) < spellings.rows(sound & ~has_unit)
    converted = (factors != 1) | (offsets != 0)
    dress = (
        (_SOME_PERCENT if some_bare else _PERCENT, percent),
        (
            _FEW_UNITS if few and unit_of(unit) and unit != unit_in_name(spellings.name) else _UNITS,
            has_unit & ~percent & ~dash & ~converted,
        ),
        (_CONVERTED, converted),
        (_BRACKETS, matches(joined("close", "end"), ".")),
        (_DASH_ZERO, dash),
    )
    return _Undressed(digits, np.where(matches(signs, r"[-(]"), -factors, factors), offsets, unit, dress)


def _one_unit(units: pa.Array, counts: np.ndarray, name: str) -> tuple[str, np.ndarray, np.ndarray]:
    """The commonest unit, and the factor and offset that bring each cell to it: NaN for dollars among euros.

    Bare numbers are in the unit that the column's name gives, if it gives one.
    """
    encoded = pc.dictionary_encode(units)
    names, codes = list(map(unit_name, encoded.dictionary.to_pylist())), encoded.indices.to_numpy()
    rows = np.bincount(codes, counts)
    unit = max(filter(None, names), key=lambda each: rows[np.equal(names, each)].sum(), default="")
    if rows[np.equal(names, "")].any() and conversion(unit, named := unit_in_name(name)):
        unit = named
    ways = np.array([conversion(each or unit, unit) or (np.nan, 0) for each in names], float)
    return unit, ways[codes, 0], ways[codes, 1]


def _read_digits(digits: pa.Array, mark: str) -> np.ndarray:
    """The values if `mark` is the decimal mark. Thousands come in threes, or in twos before the last as in India."""
    group = "," if mark == "." else "."
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+" + (r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else "")
    fitting = blanked(digits, ~matches(digits, rf"^[-+]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}$"))
    for dropped in (group, "'", " "):
        fitting = pc.replace_substring(fitting, dropped, "")
    return pc.replace_substring(fitting, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
