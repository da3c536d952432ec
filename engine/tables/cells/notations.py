"""Numbers with something attached that changes or explains them: <0.5, 120 DR, 66.71K, 8/10, “10 - Very likely”."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.locales import magnitude_of
from engine.tables.cells.remarks import AS_LABELS, Other, Remark, Topic
from engine.tables.cells.spellings import Spellings, matches, pieces
from engine.tables.cells.units import CURRENCY_SIGN, unit_of
from engine.tables.cells.words import is_no_answer

MANY_VALUES = 12
MOST_WORDS = 20

AT_LIMITS = Topic("limits_as_values", others=(Other("Read <5 as 2.5", {"half_limits": True}), AS_LABELS))
_FLAGGED = Topic("flags_dropped", others=(AS_LABELS,))
_DEBITS = Topic("debits_as_negative", others=(AS_LABELS,))
_CREDITS = Topic("credits_as_negative", others=(AS_LABELS,))
_MAGNITUDES = Topic("magnitudes", others=(AS_LABELS,))
_MARKS = Topic("marks_out_of", others=(AS_LABELS,))
_NAMED_POINTS = Topic("named_points", others=(AS_LABELS,))

# Agencies mark provisional and estimated figures: 98 [p], 1.1*, 13.1 p. Laboratories mark high ones: 5.9 H.
# A lone L may be litres, and is taken off as a unit.
_FLAG = (
    r"^([-+<>]?\d[\d.,]*)(?: ?(?:\[(?:[a-z]{1,2}|note \d+)\]|\([eprHL]\)|\*{1,3}|[†‡↑↓])| (?:HH?|LL))$"
    r"|^(-?\d+\.\d+) [bdepru]{1,2}$"
)
LIMIT = r"^\s*(?:[<>]=?|[≤≥＜＞]) ?([-−.,]?\d)"
_AMOUNT = r"\D{0,5}\d[\d.,'’ \x{a0}\x{202f}]*"
_SIDE = (
    rf"(?i)^(?:(?P<before>cr|dr)\.? ?)?(?P<amount>{_AMOUNT}?(?: ?{CURRENCY_SIGN})?) ?(?P<after>cr|d[rb]|[cdsh])?\.?$"
)
_SIDE_SPELLINGS = {r"(?i)\(cr\.?\)$|cr[eé]dit$": "CR", r"(?i)\(dr\.?\)$|d[eé]bit$": "DR"}
# Elsewhere these are metres, millimetres, a credit and litres.
_AMONG_SUMS = {"m": 10**6, "MM": 10**6, "Cr": 10**7, "L": 10**5}
_TEMPERATURE = re.compile(r"(?i)temp|kelvin")
_SCALED = (
    rf"^(?P<head>{_AMOUNT}?)(?P<space>[ \x{{a0}}]?)(?P<word>[^\x00-@\[-`{{-\x{{bf}}₠-₿\x{{202f}}’]+)\.?"
    rf"(?P<tail>[ \x{{a0}}]\D+|{CURRENCY_SIGN}|\))?$"
)
_OUT_OF = (
    r"^(?P<mark>\d{1,4}(?:[.,]\d\d?)?) ?(?:/|out of|of|von|sur|su|de|van|av|z|из) ?(?P<total>[1-9]\d{0,2}|1000)"
    r"(?: (?i:stars|sternen?|étoiles|estrellas|stelle|points|pts))?$"
)
# Two ideographs make a word.
_WORDS = r"(?:[^\d\s.,%/-]\D{2,}?|[^\x00-\x{2e7f}]{2})"
_NAMED = rf"^(?:(-?\d{{1,3}})(?:[ \n]*[-–—=:.)(]+[ \n]*|\n| +){_WORDS}|{_WORDS}(?: ?[(\n] ?| [-–=] )(-?\d{{1,3}})\)?)$"
# Loose enough to hold each of them, but not a plain sum or a date, of which a long column has very many.
NOTATION_SHAPE = (
    rf"{LIMIT}|{_NAMED}|^(?i:[cd]r)\.? ?(?:{CURRENCY_SIGN})?\d+[.,]\d"
    rf"|^(?:[-+(−]?(?:{CURRENCY_SIGN} ?)?|[A-Z]{{3}} )\d[\d.,' ]*(?:[^-\d.,:/' ]|/ ?\d+(?: |$))"
)


@dataclass(frozen=True, eq=False)
class _Stripped:
    """The `texts` without the notation, `which` had it, and the `factors` that it stood for."""

    topic: Topic
    which: np.ndarray
    texts: pa.Array
    factors: np.ndarray | float = 1.0


def without_notations(
    spellings: Spellings, texts: pa.Array, asked: bool
) -> tuple[pa.Array, np.ndarray | float, list[Remark]]:
    """The texts, their factors, and remarks. Unless numbers were `asked` for, the column must bear each one out."""
    factors: np.ndarray | float = 1.0
    remarks = []
    for rule in _RULES if matches(texts, NOTATION_SHAPE).any() else ():
        if rule is _magnitudes and _TEMPERATURE.search(spellings.name):
            continue
        if (found := rule(texts, asked)) and found.which.any():
            texts, factors = found.texts, factors * found.factors
            remarks += spellings.remark(found.topic, found.which)
    return texts, factors, remarks


def _only(which: np.ndarray, new: pa.Array, old: pa.Array) -> pa.Array:
    return pc.if_else(pa.array(which), new, old)


def _flags(texts: pa.Array, asked: bool) -> _Stripped | None:
    if matches(texts, r"[.,]\d\d ?S$").any():  # H is then the German for a credit
        return None
    return _Stripped(_FLAGGED, matches(texts, _FLAG), pc.replace_substring_regex(texts, _FLAG, r"\1\2"))


def _limits(texts: pa.Array, asked: bool) -> _Stripped | None:
    """A laboratory's <5 is a result, and as a gap it would leave only the high ones. <=50K and >50K are labels."""
    limits = matches(texts, LIMIT)
    if not limits.any():
        return None
    results = matches(texts, r"^[-−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?(?: ?[^\d-]{1,9})?$").sum()
    if not asked and results < (1 if matches(texts, r"^< ?\d*[.,]\d").any() else 2):
        return None
    return _Stripped(AT_LIMITS, limits, pc.replace_substring_regex(texts, LIMIT, r"\1"))


def _sides(texts: pa.Array, asked: bool) -> _Stripped | None:
    """A statement marks debits, credits or both. A lone letter needs both, and cents."""
    for spelling, short in _SIDE_SPELLINGS.items():
        if matches(texts, spelling).any():
            texts = pc.replace_substring_regex(texts, spelling, short)
    if not matches(texts, r"(?i)^[cd]r\.? ?\d|[\d €$£](?:cr|d[rb])\.?$|[.,]\d\d ?[cdsh]$").any():
        return None
    parts = pieces(texts, _SIDE)
    sides = pc.utf8_lower(pc.binary_join_element_wise(parts["before"], parts["after"], ""))
    written = set(pc.unique(sides).to_pylist()) - {""}
    cents = matches(parts["amount"], r"[.,]\d\d\D*$")
    if not (
        written <= {"cr", "dr", "db"} or (written in ({"c", "d"}, {"s", "h"}) and cents[matches(sides, ".")].all())
    ):
        return None
    if (written == {"db"} or not (asked or cents.any() or len(written) > 1)) or matches(
        texts, r"(?i)la(?:kh|c)|\d ?l$"
    ).any():
        return None  # decibels, codes, or crores
    marked, debit = matches(sides, "."), matches(sides, "^[ds]")
    # A card's statement marks only its credits, which count against the rest.
    against = not debit.any() and (matches(parts["amount"], ".") & ~marked).any()
    factors = np.where(marked if against else debit, -1.0, 1.0)
    return _Stripped(_CREDITS if against else _DEBITS, marked, _only(marked, parts["amount"], texts), factors)


def _magnitudes(texts: pa.Array, asked: bool) -> _Stripped | None:
    """5K is also a race, 2B a ward and 0.5M a solution, so a few like those stay labels."""
    parts = pieces(texts, _SCALED)
    words = [word for word in pc.unique(parts["word"]).to_pylist() if word]
    if not 0 < len(words) <= MOST_WORDS:
        return None
    money = bool(matches(texts, CURRENCY_SIGN).any())
    sizes = {word: size for word in words if (size := _size(word, money or "k" in words))}
    if not sizes or any(len(word) == 1 and word.isascii() and word not in sizes for word in words):
        return None
    factors = np.array([*sizes.values(), 1.0])[pc.index_in(parts["word"], pa.array(sizes)).fill_null(-1).to_numpy()]
    scaled = factors != 1
    fractions, bare = matches(parts["head"], r"[.,]\d")[scaled].any(), matches(texts, r"^-?[\d.,]+$").any()
    thousands, several = 1_000 in sizes.values(), len(set(sizes.values())) > 1
    if {word.upper() for word in sizes} <= set("KMBT") and not money:
        varied = scaled.sum() > MANY_VALUES and not matches(parts["space"], ".")[scaled].all()
        if thousands:
            sure = fractions or several or varied or (bare and scaled.sum() > 2)
        else:  # a car's engine may be 1.6 or 1.8T
            sure = fractions and (several or varied or (bare and set(sizes) != {"T"}))
        if not (sure or (asked and (thousands or fractions))):
            return None
    stripped = pc.binary_join_element_wise(parts["head"], parts["tail"], "")
    return _Stripped(_MAGNITUDES, scaled, _only(scaled, stripped, texts), factors)


def _size(word: str, among_sums: bool) -> int | None:
    if among_sums and word in _AMONG_SUMS:
        return _AMONG_SUMS[word]
    return None if unit_of(word) and word not in ("K", "k") else magnitude_of(word)


def _marks(texts: pa.Array, asked: bool) -> _Stripped | None:
    """Out of one total, unlike a blood pressure; and never above it, unlike the days of a month."""
    parts = pieces(texts, _OUT_OF)
    marked = matches(parts["total"], ".")
    totals = pc.unique(parts["total"].filter(pa.array(marked))).to_pylist()
    if len(totals) != 1 or matches(parts["mark"], r"^0\d").any() or (marked.sum() < 2 and not asked):
        return None
    marks = pc.replace_substring(parts["mark"].filter(pa.array(marked)), ",", ".").cast(pa.float64())
    if pc.max(marks).as_py() > int(totals[0]):
        return None
    return _Stripped(_MARKS, marked, _only(marked, parts["mark"], texts))


def _named_points(texts: pa.Array, asked: bool) -> _Stripped | None:
    """The ends of a scale, and perhaps its middle, have words. Where every point has them, they are its labels."""
    named, bare = matches(texts, _NAMED), matches(texts, r"^-?\d{1,3}$")
    if not 0 < named.sum() <= (MANY_VALUES if asked else 3) or not (asked or bare.sum() >= 2):
        return None
    for at in np.flatnonzero(named):  # “9 = Don't know” is no point
        named[at] = not is_no_answer(re.sub(r"\d", "", texts[at].as_py()))
    plain = _only(named, pc.replace_substring_regex(texts, _NAMED, r"\1\2"), texts)
    points, others = ([int(text) for text in plain.filter(pa.array(each)).to_pylist()] for each in (named, bare))
    written = texts.filter(pa.array(named)).to_pylist()
    if not all(re.search(r"[-–—=:.)(\n]", text) for text in written):  # not “5 or more”, nor “2 days”
        wordings = {text.partition(" ")[2] for text in written}
        phrase = any(each[0].isupper() for each in wordings if " " in each)
        if (len(wordings) < 2 and not phrase) or any(
            unit_of(each) or re.match(r"(?i)or |and ", each) for each in wordings
        ):
            return None
    ends = {min(points + others, default=0), max(points + others, default=0)}
    if not asked and (len(set(points)) < len(points) or ends.isdisjoint(points) or max(ends) > 100):
        return None
    return _Stripped(_NAMED_POINTS, named, plain)


_RULES: tuple[Callable[[pa.Array, bool], _Stripped | None], ...] = (
    _flags,
    _limits,
    _sides,
    _magnitudes,
    _marks,
    _named_points,
)
