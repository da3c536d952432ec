"""Dates that name their month or weekday in another language, put into English."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import pyarrow as pa

from engine.tables.cells.locales import LOCALES, key, vocabulary
from engine.tables.cells.spellings import matches, rewritten

SAMPLED_TEXTS = 200

ENGLISH_MONTHS = vocabulary("en").months
_IN_ENGLISH = {number: name for name, number in ENGLISH_MONTHS.items() if len(name) == 3}
_LETTER = r"[^\x00-@\[-`{-\x{bf}]"
_WORDED = (
    rf"{_LETTER}.*(?:19|20|25)\d\d|(?:19|20|25)\d\d.*{_LETTER}"
    rf"|\d\D*{_LETTER}\.?{_LETTER}\D*\d\d|^{_LETTER}{{3,}}\.?[-/]\d\d$"
)
_WORDS = re.compile(r"^日|[^\s,./()（）،\-–]+")
# What stands in a time is no word of the date.
_OF_TIME = re.compile(r"[ ,]*(?:[thz]|[ap]\.? ?m\.?|utc|gmt|[a-z]{1,3}t)[-+ ]*")
_MORE_FILLERS = {"er", "o", "um", "a", "as", "alle", "las", "om", "kl", "uhr", "พศ", "года", "року", "ngay", "nam"}


def in_english(texts: pa.Array, unread: np.ndarray) -> pa.Array:
    """`texts` are in lower case. One language is chosen for all, as listopad is another month in Croatian."""
    worded = matches(texts, _WORDED) & matches(texts, r"^\D{0,32}\d.{0,50}$")
    if not (worded & unread).any():
        return texts
    # Those that are spelt as in English also tell the language: only two Swedish months are not.
    groups = np.flatnonzero(worded & unread), np.flatnonzero(worded & ~unread)
    sample = texts.take(np.concatenate([rows[:: len(rows) // SAMPLED_TEXTS + 1] for rows in groups])).to_pylist()
    spans = {span for text in sample for piece in re.findall(r"\D+", text) for span, _ in _spans(piece)}
    locale = max(LOCALES, key=lambda each: len(spans & vocabulary(each).months.keys()))
    if spans.isdisjoint(_all_words()[0].keys() | _all_words()[1] | _all_words()[2]):
        return texts
    months = {**_all_words()[0], **vocabulary(locale).months}
    # “Led-12” and “Pro 2020” are Czech months only among other Czech months.
    sure = len({months[span] for span in spans if span in vocabulary(locale).months}) > 2

    @cache
    def piece_in_english(piece: str, may_be_month: bool) -> str:
        return _translated(piece, months if may_be_month else {})

    def text_in_english(text: str) -> str:
        first, *rest = re.split(r"(\d+)", text)
        if first.endswith("-") and _is_idle(list(map(key, _WORDS.findall(first)))) and key(first) not in months:
            return text  # a code such as DE-2020-01
        later = [each if each.isdecimal() else piece_in_english(each, True) for each in rest]
        # In “mar 5 mar 2024” the first word is Tuesday.
        dated = len(rest) >= 6 and ":" not in "".join(rest[:5])
        dated = dated or any(each.strip() in _IN_ENGLISH.values() for each in later)
        lone = not sure and (first.endswith("-") or (len(rest) <= 2 and len(text) - len(rest[0]) < 6))
        english = " ".join("".join([piece_in_english(first, not dated and not lone), *later]).split())
        return re.sub(r"(?<=[a-z] )(?=\d\d(?: |$))", "25", english, count=1) if locale == "th" else english

    return rewritten(texts, worded & unread, text_in_english)


@cache
def _all_words() -> tuple[dict[str, int], frozenset[str], frozenset[str]]:
    """The months, weekdays and fillers of every locale."""
    every = [vocabulary(locale) for locale in reversed(LOCALES)]
    return (
        {name: number for each in every for name, number in each.months.items()},
        frozenset(name for each in every for name in each.weekdays),
        frozenset(_MORE_FILLERS).union(*(each.fillers for each in every)),
    )


def _spans(piece: str) -> list[tuple[str, Sequence[str]]]:
    """Each run of its words, the longest first, with the words around the run. A Thai month has dots inside."""
    words = list(map(key, _WORDS.findall(piece)))
    runs = [(start, start + length) for length in (3, 2, 1) for start in range(len(words) - length + 1)]
    return [("".join(words[start:stop]), words[:start] + words[stop:]) for start, stop in runs]


def _is_idle(words: Sequence[str]) -> bool:
    """Whether they are only a weekday and words such as “de”."""
    _, weekdays, fillers = _all_words()
    joined = "".join(words)  # as Thai writes them
    if not joined.isascii() and any(joined[:at] in weekdays and joined[at:] in fillers for at in range(len(joined))):
        return True
    runs = ("".join(words[:length]) for length in range(1, len(words) + 1))
    return not words or any(
        (run in weekdays or run in fillers) and _is_idle(words[length:]) for length, run in enumerate(runs, 1)
    )


def _translated(piece: str, months: Mapping[str, int]) -> str:
    words = list(map(key, _WORDS.findall(piece)))
    if not words or len(words) > 6:
        return piece
    for span, others in _spans(piece):
        if span in months and _is_idle(others):
            return f" {_IN_ENGLISH[months[span]]}{piece[-1] if piece[-1] in '-/' and piece[0] not in '-/' else ' '}"
    return " " if _is_idle(words) and not _OF_TIME.fullmatch(piece) else piece
