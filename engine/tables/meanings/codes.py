"""Numbers that are not amounts: codes for no answer, and codes for places and classes."""

import re

import numpy as np

from engine.core import wording
from engine.tables.cells.words import words_of
from engine.tables.column import Column

FEWEST_ROWS = 10
SAMPLED_ROWS = 5_000
TOP_OF_A_SCALE = 10
# Beyond this share of the rows, a number is an answer in its own right.
MOST_UNANSWERED = 0.5
MOST_NAMED_CLASSES = 50

_NINES = re.compile(r"-99+(?:\.9+)?|999+(?:\.9+)?")
_SURE = {99, 999, 9999, -9, -99, -999, -9999}
_LIKELY = {66, 77, 88, 96, 97, 98, 777, 888, 997, 998, 7777, 8888, 9998, -7, -8, -77, -88, -97, -98}
_RATING = re.compile(
    r"q\d+[a-z]?|item\d*|question\d*|rating|satisf\w*|agree\w*|likert|nps|recommend\w*|\w*zufrieden\w*"
)
_POSTCODE = re.compile(
    r"\b(?:zip(?: ?code|5)?|post(?:al)? ?code|postal|plz|postleitzahl|post ?(?:nummer|nr)|cep|npa|psc|pin ?code|fips"
    r"|kod pocztowy|insee)\b"
)
_CODE = re.compile(
    r"\b(?:\w*code|codigo|codice|cod|kod|kode|\w*schlussel|\w*kennzahl|icd\d*|drg|naics|sic|nace|isco|sku|mcc|cpt)\b|код"
)
_CLASS = re.compile(
    r"(?:region|district|county|province|municipality|country|department|dept|branch|store|shop|ward|clinic|site"
    r"|occupation|diagnosis|category|type|filiale|abteilung|bezirk|kategorie|departement|magasin|categorie|provincia"
    r"|tienda|categoria|tipo)(?: (?:no|nr|number|num))?|.+ (?:id|type)"
)
# With one of these, the name is that of an amount or a moment: “lines of code”, “zip population”.
_AMOUNT = re.compile(
    r"\b(?:of|per|n|count|lines|size|length|total|mean|average|median|rate|share|churn|coverage|changes|reviews|score"
    r"|price|cost|income|population|pop|distance|age|year|month|week|day|hour|time|period|wave|visit|anzahl|nombre)\b"
)


def _sample(column: Column) -> np.ndarray:
    some = column.data[:: len(column) // SAMPLED_ROWS + 1]
    return some[~np.isnan(some)]


def gap_codes(column: Column, least: float, most: float) -> list[float]:
    """The numbers that stand for no answer: 99 or 9 beside a scale from 1 to 5, or -999 beside any amounts."""
    ends = {least, most}
    far = [end for end in ends if _NINES.fullmatch(wording.exact(end))]
    if not (far or ends & (_SURE | _LIKELY | {9, -1})) or len(column) - column.gap_count < FEWEST_ROWS:
        return []
    if ends & (_SURE | _LIKELY | {9, -1}) == {9} and not far and (column.data == 6).any() and (column.data == 8).any():
        return []  # the usual case, as in a picture's pixels, needs no counting
    if column.style.unit or (not far and len(np.unique(_sample(column))) > 2 * TOP_OF_A_SCALE):
        return []
    values, counts = np.unique(column.data[~column.gaps], return_counts=True)
    rows = dict(zip(values.tolist(), counts.tolist(), strict=True))
    codes = _beside_a_scale(rows, column.name) or [code for code in far if _stands_apart(code, values, rows[code])]
    return codes if sum(rows[code] for code in codes) <= MOST_UNANSWERED * counts.sum() else []


def _stands_apart(code: float, values: np.ndarray, rows: int) -> bool:
    """One 999 may be a large amount, and even several may be a price among others in the hundreds."""
    rest = values[values != code]
    return len(rest) > 2 and (rest / code).max() < 0.2 and (rows > 2 or (code < 0 and rest.min() > code / 5))


def _beside_a_scale(rows: dict[float, int], name: str) -> list[float]:
    codes = [value for value in rows if value in _SURE or value in _LIKELY]
    scale = [value for value in rows if value not in codes]
    if codes and not _SURE.intersection(codes) and max(rows[code] for code in codes) < 3:
        return []
    if scale[-1:] == [9] and (nines := [value for value in scale if value > 7]) != scale:
        top = scale[-len(nines) - 1]
        # A count thins out towards its end, so it does not skip some values and then bunch up at 9.
        bunched = rows[9] >= (3 if top <= 5 else 6) and rows[top] >= 3 and top <= (7 if len(nines) == 1 else 5)
        if bunched and len(set(rows.values())) > 1 and scale[0] <= 1 and len(scale) - len(nines) == top - scale[0] + 1:
            codes, scale = codes + nines, scale[: -len(nines)]
    if scale[:1] == [-1] and len(scale) > 3:
        rated = scale[-1] >= 4 and any(map(_RATING.fullmatch, words_of(name)))
        if scale[1] == 1 or rated:
            codes, scale = [-1, *codes], scale[1:]
    if len(scale) < 2 or any(value % 1 for value in scale) or scale[-1] > TOP_OF_A_SCALE or scale[0] < -3:
        return []
    # The dim edge of a picture is nearly all 0, with a few stray values.
    answered = sum(rows[value] > 1 for value in scale) >= 2
    return codes if answered and len(scale) >= 0.7 * (scale[-1] - scale[0] + 1) else []


def are_labels(column: Column, least: float, most: float) -> bool:
    """Digits alone cannot tell a postcode from a salary, so the name must say so, and the values must bear it out."""
    name = " ".join(words_of(column.name))
    postal = _POSTCODE.search(name)
    coded = _CODE.search(name) or (name in ("cp", "cap") and 1_000 <= least <= most < 100_000)
    if least < 0 or column.style.unit or not (postal or coded or _CLASS.fullmatch(name)) or _AMOUNT.search(name):
        return False
    values = _sample(column)
    distinct = len(np.unique(values))
    if distinct < 3 or len(values) < FEWEST_ROWS or (values % 1).any():
        return False
    if postal:
        return least >= 100 and most < 1e9
    if coded:
        return len(values) >= 2 * distinct
    return least > 0 and distinct <= MOST_NAMED_CLASSES and len(values) >= max(5 * distinct, 5 * FEWEST_ROWS)
