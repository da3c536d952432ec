"""The words and signs that the world's main languages use in dates and amounts, from Babel's locale data."""

import pickle
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from babel.core import get_global
from babel.localedata import resolve_locale_filename
from babel.numbers import get_territory_currencies

# Where a word has two meanings, the earlier locale's holds.
_LOCALES = (
    "en en_GB de fr es pt it nl pl ru tr sv da no fi cs sk sl hr sr sr_Latn bg uk ro hu el is et lv lt ca ar he fa hi "
    "bn ur ta th vi id ms fil sw ja ko zh zh_Hant root de_AT de_CH ar_SY ar_MA en_IN en_PK en_ZA en_KE en_NG en_CA "
    "en_AU en_NZ en_SG en_HK es_MX es_AR es_CL es_CO es_PE"
)
LOCALES = tuple(_LOCALES.split())
ENGLISH = LOCALES[:2]
SHORTEST_ABBREVIATION = 3
_KEPT = ("months", "days", "eras", "date_formats", "time_formats", "compact_decimal_formats", "number_symbols")
# A bundle holds no other part of a locale.
PARTS_READ = (*_KEPT, "currency_symbols", "currency_names", "currency_names_plural")

# Common in files, but not in the data.
_MORE_CURRENCIES = {
    word: code
    for code, words in {
        "INR": "rs",
        "CNY": "元 rmb",
        "CHF": "fr sfr",
        "TRY": "tl",
        "UAH": "грн",
        "RUB": "р",
        "VND": "đ vnđ",
        "BDT": "tk",
        "XOF": "cfa fcfa",
        "MAD": "dh",
        "MXN": "peso pesos",
    }.items()
    for word in words.split()
}
_MORE_MAGNITUDES = {
    "tsd": 10**3,
    "mn": 10**6,
    "bn": 10**9,
    "lakh": 10**5,
    "lakhs": 10**5,
    "crore": 10**7,
    "crores": 10**7,
}
_MORE_MONTHS = {"de": {"mrz": 3, "maerz": 3}}
# Stated, so that a file reads the same after a country changes its money.
_CURRENCIES_IN_USE = date(2020, 1, 1), date(2026, 1, 1)


class Vocabulary:
    """One locale's words, each as its `key`. Months and weekdays count from 1, and magnitudes are such as 1000.

    Each kind is worked out on first use, as most files ask every locale for one kind only.
    """

    def __init__(self, locale: str) -> None:
        # `babel.Locale` would keep every locale's whole data, over 100 MB, for the sake of these few words.
        data = pickle.loads(Path(resolve_locale_filename(locale)).read_bytes())
        self._locale, self._data = locale, {name: data.get(name) for name in _KEPT}
        self.currencies = _currencies(locale, data)

    @cached_property
    def months(self) -> Mapping[str, int]:
        months = _numbered(self._data["months"], 0) | _MORE_MONTHS.get(self._locale, {})
        for letter in set(re.findall(r"([^\0-\x7f\s])MMM", self._patterns)):  # Hebrew joins “in” to the month
            months |= {letter + name: number for name, number in months.items()}
        return months

    @cached_property
    def weekdays(self) -> Mapping[str, int]:
        return _numbered(self._data["days"], 1)

    @cached_property
    def fillers(self) -> frozenset[str]:
        """Beside a format's own words, there are the era and the “tháng” of Vietnamese “tháng 1”."""
        words = re.findall(r"'[^']*'|[^\0-\x7f]+", self._patterns)
        words += [name for path, name in _leaves(self._data["eras"]) if path[-1] == 1 and not name.isascii()]
        words += [
            name for _, name in _leaves(self._data["months"]) if isinstance(name, str) and re.search(r" \d", name)
        ]
        return frozenset(map(key, re.findall(r"[^\s\d',()]+", " ".join(words))))

    @cached_property
    def magnitudes(self) -> Mapping[str, int]:
        return dict(_magnitudes(self._data["compact_decimal_formats"]))

    @cached_property
    def symbols(self) -> Mapping[str, str]:
        return dict(_symbols(self._data["number_symbols"]))

    @property
    def _patterns(self) -> str:
        formats = (each for name in ("date_formats", "time_formats") for _, each in _leaves(self._data[name]))
        return " ".join(getattr(each, "pattern", "") for each in formats)


@lru_cache(4_096)
def key(word: str) -> str:
    """Without capitals, Latin or Greek accents, dots, hyphens, spaces or marks of direction."""
    letters = unicodedata.normalize("NFKD", word.casefold().replace("ı", "i"))
    return re.sub(r"[\u0300-\u036f\u200e\u200f\u061c.\s-]", "", letters)


@cache
def vocabulary(locale: str) -> Vocabulary:
    return Vocabulary(locale)


def _leaves(tree: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    if isinstance(tree, dict):
        for name, branch in tree.items():
            yield from _leaves(branch, (*path, name))
    elif tree is not None:
        yield path, tree


def _numbered(names: Any, offset: int) -> dict[str, int]:
    """With every start of a name that tells it from the others, as “janv” and “thurs” do."""
    whole = {
        key(name): path[-1] + offset
        for path, name in _leaves(names)
        if isinstance(name, str) and "narrow" not in path and not re.search(r"\d", name)
    }
    meanings = defaultdict(set)
    for name, number in whole.items():
        for length in range(SHORTEST_ABBREVIATION, len(name)):
            meanings[name[:length]].add(number)
    return {start: numbers.pop() for start, numbers in meanings.items() if len(numbers) == 1} | whole


def _own_currencies(locale: str) -> list[str]:
    territory = (locale if locale[-2:].isupper() else get_global("likely_subtags").get(locale, "")).split("_")[-1]
    return get_territory_currencies(territory, *_CURRENCIES_IN_USE)


def _currencies(locale: str, data: Mapping[str, Any]) -> dict[str, frozenset[str]]:
    found, own = defaultdict(set), _own_currencies(locale)
    for code, symbol in data.get("currency_symbols", {}).items():
        if code in currency_codes():
            found[key(symbol)].add(code)
    for code in (*own, "EUR", "USD"):
        names = [
            data.get("currency_names", {}).get(code, ""),
            *data.get("currency_names_plural", {}).get(code, {}).values(),
        ]
        for word in map(key, " ".join(names).split()):
            # Outside the Latin alphabet a start such as руб is the usual sign; within it, “can” and “new” are words.
            shortest = (
                max(len(word), SHORTEST_ABBREVIATION) if word.isascii() else min(len(word), SHORTEST_ABBREVIATION)
            )
            for length in range(shortest, len(word) + 1):
                found[word[:length]].add(code)
    return {word: frozenset(codes) for word, codes in found.items()}


def _magnitudes(formats: Any) -> Iterator[tuple[str, int]]:
    """The pattern for 10000000 is “00 Mio.”, so that its word stands for a million."""
    for path, pattern in _leaves(formats):
        if parts := re.fullmatch(r"(0+)\s?([^\s0;]+)", getattr(pattern, "pattern", "").replace("'", "")):
            yield key(parts[2]), int(path[-1]) // 10 ** (len(parts[1]) - 1)


def _symbols(systems: Any) -> Iterator[tuple[str, str]]:
    plain = {"decimal": ".", "group": ",", "minusSign": "-", "plusSign": "+", "percentSign": "%"}
    for path, symbol in _leaves(systems):
        sign = symbol.strip("\u200e\u200f\u061c") if isinstance(symbol, str) else ""
        if path[-1] in plain and len(sign) == 1 and not (sign.isascii() or sign.isspace() or sign == "’"):
            yield sign, plain[path[-1]]


@cache
def currency_codes() -> frozenset[str]:
    """Those of the locales, without reading their words."""
    return frozenset(code for locale in LOCALES for code in _own_currencies(locale))


@cache
def currencies_meant(written: str) -> frozenset[str]:
    """The codes of the currencies that a code, a sign or a word may stand for."""
    if written in get_global("all_currencies"):
        return frozenset([written])
    word = key(written)
    found = frozenset().union(*(vocabulary(locale).currencies.get(word, ()) for locale in LOCALES))
    if not found and written.endswith("$"):  # AU$
        return frozenset(code for code in currencies_meant("$") if code.startswith(written[:-1]))
    return found | ({_MORE_CURRENCIES[word]} if word in _MORE_CURRENCIES else {word.upper()} & currency_codes())


def magnitude_of(word: str) -> int | None:
    """A word of one or two Latin letters is a magnitude only if it is one in English."""
    locales = ENGLISH if word.isascii() and len(word) < SHORTEST_ABBREVIATION else LOCALES
    sizes = (vocabulary(locale).magnitudes.get(key(word)) for locale in locales)
    return _MORE_MAGNITUDES.get(key(word)) or next(filter(None, sizes), None)


@cache
def plain_symbols() -> dict[str, str]:
    """The signs of other scripts, each with the one that means the same in ASCII."""
    return {sign: plain for locale in ("root", "ar", "fa") for sign, plain in vocabulary(locale).symbols.items()}
