"""Units and currencies: how they are written, and how one becomes another."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.locales import currencies_meant, currency_codes
from engine.tables.cells.spellings import matches, pieces

PERCENT = "%"
# What a workbook stores for a cell that shows a percentage: 0.45 for 45%.
FRACTION = "fraction"

_POUND, _INCH, _DAY, _YEAR = 0.45359237, 0.0254, 86_400, 31_557_600
# For each quantity, the spellings of each unit and its size. The first spelling names the unit.
_SIZES: dict[str, dict[str, float]] = {
    "mass": {
        "ng": 1e-12,
        "µg μg ug mcg": 1e-9,
        "mg milligram milligrams": 1e-6,
        "g gr gram grams gramme grammes gramm gramos grammi г": 1e-3,
        "kg kgs kilo kilos kilogram kilograms kilogramme kilogrammes kilogramm кг": 1,
        "t tonne tonnes tonnen toneladas": 1e3,
        "oz ounce ounces": _POUND / 16,
        "lb lbs pound pounds libra libras livre livres libbra libbre": _POUND,
        "st stone stones": 14 * _POUND,
    },
    "length": {
        "nm": 1e-9,
        "µm μm um micron microns": 1e-6,
        "mm millimetre millimetres millimeter millimeters мм": 1e-3,
        "cm centimetre centimetres centimeter centimeters zentimeter см": 1e-2,
        "dm": 0.1,
        "m metre metres meter meters mètre mètres metro metros metri м": 1,
        "km kms kilometre kilometres kilometer kilometers км": 1e3,
        'in inch inches " ″ zoll': _INCH,
        "ft foot feet ′": 12 * _INCH,
        "yd yds yard yards": 36 * _INCH,
        "mi mile miles": 63_360 * _INCH,
        "nmi": 1_852,
    },
    "area": {
        "mm² mm2": 1e-6,
        "cm² cm2": 1e-4,
        "m² m2 sqm sq_m qm": 1,
        "ha hectare hectares": 1e4,
        "km² km2": 1e6,
        "in² in2 sq_in": _INCH**2,
        "ft² ft2 sqft sq_ft": (12 * _INCH) ** 2,
        "acre acres": 43_560 * (12 * _INCH) ** 2,
    },
    "volume": {
        "µl μl ul": 1e-6,
        "ml mL cc cm³ cm3 millilitre millilitres milliliter milliliters мл": 1e-3,
        "cl": 1e-2,
        "dl": 0.1,
        "l L ltr litre litres liter liters litro litros litri л": 1,
        "hl": 100,
        "m³ m3": 1e3,
        "ft³ ft3 cu_ft": 1e3 * (12 * _INCH) ** 3,
        "fl_oz floz": 3.785411784 / 128,
        "pint pints": 3.785411784 / 8,
        "qt quart quarts": 3.785411784 / 4,
        "gal gallon gallons US_gal": 3.785411784,
        "imp_gal UK_gal": 4.54609,
    },
    "time": {
        "µs μs": 1e-6,
        "ms msec": 1e-3,
        "s sec secs second seconds sek sekunden secondes segundos secondi": 1,
        "min mins minute minutes minuten minuto minutos minuti": 60,
        "h hr hrs hour hours std stunde stunden heure heures hora horas ore uur": 3_600,
        "days d day tag tage jour jours día días dia dias giorno giorni dag dagen": _DAY,
        "weeks week wk wks woche wochen semaine semaines semana semanas settimana settimane weken": 7 * _DAY,
        "months month mo mos monat monate mois mes meses mese mesi maand maanden": _YEAR / 12,
        "years year yr yrs jahr jahre an ans año años ano anos anno anni jaar": _YEAR,
    },
    "temperature": {"°C ºC ℃ degC celsius C": 1, "°F ºF ℉ degF fahrenheit F": 5 / 9, "K kelvin": 1},
    "speed": {"m/s": 1, "km/h kph kmh": 1 / 3.6, "mph": 0.44704, "kn knot knots": 1_852 / 3_600},
    "pressure": {
        "Pa": 1,
        "hPa mbar": 100,
        "kPa": 1e3,
        "MPa": 1e6,
        "bar": 1e5,
        "atm": 101_325,
        "psi": 6_894.757293168,
        "mmHg": 133.322387415,
        "inHg": 3_386.389,
    },
    "energy": {"J": 1, "kJ": 1e3, "MJ": 1e6, "kcal": 4_184, "Wh": 3_600, "kWh": 3.6e6, "MWh": 3.6e9},
    "power": {"mW": 1e-3, "W": 1, "kW": 1e3, "MW": 1e6, "hp": 745.699871582},
    "voltage": {"mV": 1e-3, "V": 1, "kV": 1e3},
    "frequency": {"Hz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9},
    "storage": {"kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12},
    "share": {f"{PERCENT} percent pct": 1, "‰": 0.1, "ppm": 1e-4, FRACTION: 100},
}
_PREFIXES = {"": 1, "m": 1e-3, "µ": 1e-6, "μ": 1e-6, "u": 1e-6, "n": 1e-9, "p": 1e-12}
# Grams and moles stay apart, as only the substance tells how they compare.
_SIZES |= {
    f"{amount} in a volume": {
        f"{prefix}{amount}/{per}L": size / volume
        for prefix, size in _PREFIXES.items()
        for per, volume in (("", 1), ("d", 0.1), ("m", 1e-3))
    }
    for amount in ("g", "mol", "IU", "U")
}
_ZEROS = {"°F": -32 * 5 / 9, "K": -273.15}
# Characters are listed, because Arrow compiles a pattern at every call and Unicode classes make that slow.
CURRENCY_SIGN = "[A-Z]{0,3}[$¢£¥֏؋৳฿៛₠-⃀＄￡￥￦]"
# In a pattern, it stands for the words for a currency that the texts in hand have.
CURRENCY_WORD = "¤"
SAMPLED_AMOUNTS = 5_000
MOST_CURRENCY_WORDS = 40
_WORD = r"[^\x00-@\[-`{-\x{bf}−–’\x{202f}₠-₿][^\d()]{0,14}?"
_WITH_WORD = (
    rf"^[-+(−]? ?(?:(?P<before>{_WORD})[ \x{{a0}}]?[-(]?\d[\d.,' \x{{a0}}]*-{{0,2}}\)?"
    rf"|\d[\d.,'’ \x{{a0}}\x{{202f}}]*-{{0,2}}[ \x{{a0}}]?(?P<after>{_WORD})\)?)$"
)
_IN_BRACKETS = re.compile(r"(.*?)[ _]*[(\[](?:in |en )?([^()\[\]]+)[)\]]")
_TWO_PARTS = re.compile(r"(\d+) ?([^\W\d]+|['’′]) ?(\d+(?:[.,]\d+)?) ?([^\W\d]+|''|[\"”″])?")
_REST = {"ft": "in", "st": "lb", "h": "min", "m": "cm"}
_LAST_WORD = re.compile(r"(.+?)(?:[ _.,]+(?:in|en))?[ _.,]+([^ _.,]+)")
# At the end of a name these are as often something else: a minimum, a state, a check-in.
_OTHER_WORDS = {"min", "in", "st", "an", "mo", "bar", "second", "day", "week", "month", "year", "hour", "minute"}


@dataclass(frozen=True)
class Unit:
    name: str
    quantity: str
    size: float
    zero: float


_UNITS = {
    spelling.replace("_", " "): Unit(name, quantity, size, _ZEROS.get(name, 0))
    for quantity, sizes in _SIZES.items()
    for spellings, size in sizes.items()
    for name in [spellings.split()[0].replace("_", " ")]
    for spelling in spellings.split()
}
_ANY_CASE = {spelling.lower(): unit for spelling, unit in _UNITS.items() if len(spelling) > 1}
_FORINTS = "Ft"
_WRITTEN = [each for each in _UNITS if each != FRACTION]
# After a number. A lone letter needs a space, or it is more often a code such as ward 2B; 1st is a place, 5 K a sum.
UNIT_PATTERN = (
    rf" ?(?i:{'|'.join(each for each in _WRITTEN if len(each) > 2 or not each.isascii())})"
    rf"| ?(?:{'|'.join(each for each in _WRITTEN if len(each) == 2 and each != 'st')}|K[GgMmB]|CM|MM|ML|L[Bb]|\")"
    r"| (?:[gmlLshtdVWJ]|st)"
)


def fitted_to(texts: pa.Array, pattern: str) -> str:
    """With the texts' own words for a currency. Without the units unless some text may have one, as they are many."""
    if not matches(texts, r"^[^A-Za-z]{0,30}\d ?[^-+\d.,:/ ]").any():
        pattern = pattern.replace(UNIT_PATTERN, "%")
    words = "".join(f"|\\Q{word}\\E" for word in _currency_words(texts))
    return pattern.replace(f"|{CURRENCY_WORD}", words)


def _currency_words(texts: pa.Array) -> list[str]:
    """R12 is a code and “TOP 10” a title, so letters before a whole number must be a well-known currency's."""
    worded = np.flatnonzero(matches(texts, _WITH_WORD))
    if not len(worded):
        return []
    sample = texts.take(worded[:SAMPLED_AMOUNTS])
    sums = matches(sample, r"\d[.,](?:\d\d|-)|\d \d{3}").any()
    before, after = (pc.unique(each).to_pylist()[:MOST_CURRENCY_WORDS] for each in pieces(sample, _WITH_WORD).values())
    before = [word for word in before if sums or is_currency(word) or (1 < len(word) < 4 and not word.isupper())]
    # So are rs1234 and PEN101. Unlike codes, prices are mostly round and have no leading zeros.
    joined = matches(sample, r"^[A-Za-z]+\d+$")
    if matches(sample, r"^[A-Za-z]+0\d").any() or (
        not sums and 2 * matches(sample, "[05]$")[joined].sum() < joined.sum()
    ):
        before = []
    after = [word for word in after if len(word) > 1 or not word.isascii()]
    return [word for word in before + after if word and not unit_of(word) and currencies_meant(word)]


def unit_of(spelling: str) -> Unit | None:
    return _UNITS.get(spelling) or (None if spelling == _FORINTS else _ANY_CASE.get(spelling.lower()))


def unit_name(spelling: str) -> str:
    """One name for all the spellings of a unit."""
    return unit.name if (unit := unit_of(spelling)) else spelling


def is_currency(spelling: str) -> bool:
    """Whether it is a sign or a well-known code, which no other word is spelt like."""
    return bool(re.fullmatch(CURRENCY_SIGN, spelling)) or spelling in currency_codes()


def unit_in_format(code: str) -> str:
    """The unit that a workbook's number format shows, such as 0.0% or #,##0 "kg"."""
    code = code.partition(";")[0]
    if PERCENT in re.sub(r'"[^"]*"|\\.', "", code):
        return FRACTION
    shown = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", code)
    shown = re.sub(r'["\\]', "", shown).strip("#0?,. \u00a0")
    return unit_name(shown) if unit_of(shown) or (shown and currencies_meant(shown)) or is_currency(shown) else ""


def conversion(given: str, wanted: str) -> tuple[float, float] | None:
    """The factor and then the offset that turn one unit into the other, if any do."""
    one, other = unit_of(given), unit_of(wanted)
    if given == wanted or (
        given and wanted and not (one or other) and currencies_meant(given) & currencies_meant(wanted)
    ):
        return 1.0, 0.0
    if one is None or other is None or one.quantity != other.quantity:
        return None
    return one.size / other.size, (one.zero - other.zero) / other.size


def spelt_out(text: str, expected: str) -> str:
    """Where an amount is `expected`, 380g is no code, 98 F is a temperature, and 5' 10" is 70 in."""
    if parts := _TWO_PARTS.fullmatch(text):
        large, small = ("ft", "in") if parts[2] in "'’" else (parts[2], parts[4] or _REST.get(unit_name(parts[2]), ""))
        small = "min" if (unit_name(large), small) == ("h", "m") else small
        if (way := conversion(large, small)) and way[0] > 1:
            return f"{int(parts[1]) * way[0] + float(parts[3].replace(',', '.')):.4f} {unit_name(small)}"
    if (
        (parts := re.fullmatch(r"(.*\d) ?(\w)", text))
        and (unit := unit_of(parts[2]))
        and conversion(unit.name, expected)
    ):
        return f"{parts[1]} {'kelvin' if unit.name == 'K' else unit.name}"
    return text


def split_name(name: str) -> tuple[str, str]:
    """A column's name without its unit, and that unit if it has one: “Weight (kg)” and weight_kg give kg."""
    bracketed = _IN_BRACKETS.fullmatch(name.strip())
    if parts := bracketed or _LAST_WORD.fullmatch(name.strip()):
        stem, word = parts.groups()
        clear = bracketed or word in ("g", "m", PERCENT) or (len(word) > 1 and word.lower() not in _OTHER_WORDS)
        if is_currency(currency := word.upper() if len(word) == 3 else word):
            return stem, currency
        if bracketed and not unit_of(word) and len(word) > 1 and currencies_meant(word):
            return stem, word
        if clear and word != FRACTION and (unit := unit_of(word)):
            return stem, unit.name
    return name, ""


def unit_in_name(name: str) -> str:
    """Not a percent sign, which may head 45 or 0.45."""
    unit = split_name(name)[1]
    return "" if conversion(unit, PERCENT) else unit
