"""The natural order of worded scales, such as “Disagree” to “Strongly agree”, and of bands such as 18-24."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from engine.tables.cells.locales import LOCALES, key, vocabulary
from engine.tables.cells.units import unit_of
from engine.tables.cells.words import is_no_answer, words_of

FEWEST_STEPS, MOST_LABELS = 3, 16
FEWEST_OF_A_CYCLE = 5

# Each ladder's rungs, lowest first, without capitals or accents. The starred rung is the middle, from which a word
# such as “very” moves the others away. English, German, French, Spanish, Italian, Portuguese, Dutch, Polish, Swedish.
_LADDERS = (
    "never|nie|niemals|jamais|nunca|mai|nooit|nigdy|aldrig|none of the time|not at all"
    " < almost never|hardly ever|fast nie|presque jamais|casi nunca|quasi mai|quase nunca|bijna nooit"
    " < rarely|seldom|selten|rarement|rara vez|raramente|raras veces|pocas veces|di rado|zelden|rzadko|sallan"
    "|a little of the time|infrequently"
    " < occasionally|gelegentlich|occasionnellement|ocasionalmente|occasionalmente|af en toe|several days"
    " < *sometimes|manchmal|parfois|quelquefois|de temps en temps|a veces|algunas veces|a volte|qualche volta|talvolta"
    "|as vezes|soms|czasami|czasem|ibland|some of the time|about half the time"
    " < regularly|regelmassig|regulierement|regelmatig|more than half the days"
    " < often|frequently|oft|haufig|souvent|a menudo|frecuentemente|con frecuencia|muchas veces|spesso|frequentemente"
    "|muitas vezes|vaak|czesto|ofta"
    " < usually|most of the time|most of time|meistens|meestal|zwykle"
    " < almost always|nearly always|fast immer|presque toujours|casi siempre|quasi sempre|quase sempre|bijna altijd"
    "|nearly every day"
    " < always|all of the time|all the time|immer|toujours|siempre|sempre|altijd|zawsze|alltid",
    "never|nie|jamais|nunca|mai|nooit < rarely|seldom|less often|selten|seltener|rarement"
    " < yearly|annually|once a year|jahrlich|annuel|anual < a few times a year|several times a year|quarterly"
    " < less than monthly|less than once a month < *monthly|once a month|monatlich|mensuel|mensual|mensile|maandelijks"
    " < fortnightly|a few times a month|several times a month|mehrmals im monat < less than once a week"
    " < weekly|once a week|wochentlich|hebdomadaire|semanal|settimanale|wekelijks"
    " < twice a week|a few times a week|several times a week|mehrmals pro woche < most days|almost daily"
    " < daily|every day|once a day|taglich|quotidien|diario|giornaliero|dagelijks < several times a day|hourly",
    "none|no|nil|absent|zero|kein|keine|aucun|aucune|nul|nulle|ninguno|ninguna|nessuno|nessuna|nenhum|nenhuma|geen|brak"
    " < minimal|lowest|negligible|trace"
    " < low|lo|mild|slight|light|minor|weak|niedrig|gering|leicht|schwach|faible|bas|basse|leger|legere|bajo|baja|leve"
    "|basso|bassa|lieve|baixo|baixa|ligeiro|laag|licht|niski|niska|niskie|lag"
    " < below average|lower middle|medium low|low medium"
    " < *medium|med|mid|middle|moderate|average|normal|intermediate|mittel|massig|moyen|moyenne|modere|moderee|medio"
    "|media|moderado|moderada|moderato|moderata|gemiddeld|midden|matig|sredni|srednia|srednie|medel"
    " < above average|upper middle|medium high|marked"
    " < high|hi|severe|heavy|major|strong|serious|hoch|schwer|stark|eleve|elevee|haut|haute|fort|forte|grave|alto|alta"
    "|severo|severa|elevado|elevada|hoog|ernstig|zwaar|wysoki|wysoka|wysokie|hog"
    " < highest|extreme|critical|urgent|profound|extrem|kritisch|critique|critico|critica",
    "terrible|awful|worst|pesimo|pesima|pessimo|pessima|ungenugend < mangelhaft"
    " < poor|bad|worse|schlecht|mauvais|mauvaise|malo|mala|mal|scarso|scarsa|cattivo|insufficiente|mau|ma|ruim"
    "|slecht|onvoldoende|zły|zła|zle|dalig < fair < below average|mediocre|ausreichend|matig"
    " < *average|typical"
    "|ok|okay|neutral|acceptable|adequate|satisfactory|same|the same|about the same|unchanged|no change"
    "|mittel|mittelmassig|befriedigend|moyen|moyenne|passable|regular|aceptable|sufficiente|razoavel|redelijk|voldoende"
    "|medium|moderate|sredni|srednia < above average|discreto|discreta"
    " < good|better|gut|bon|bonne|bien|bueno|buena|buono|buona|bom|boa|goed|dobry|dobra|dobrze|bra"
    " < great|excellent|ausgezeichnet|hervorragend|excellente|excelente|ottimo|ottima|otimo|otima|uitstekend|utmarkt"
    " < outstanding|exceptional|best|eccellente",
    "tiny < small|short|klein|petit|petite|pequeno|pequena|piccolo|piccola|mały|liten"
    " < *medium|mid|average|mittel|moyen|moyenne|mediano|mediana|medio|media|middel|sredni|mellan"
    " < large|big|long|tall|gross|grand|grande|groot|duzy|stor < huge",
    "xxs|xx small < xs|x small < s|small < *m|medium < l|large < xl|x large < xxl|2xl|xx large < xxxl|3xl < 4xl < 5xl",
    # Russian, Turkish, Indonesian and Chinese, whose words are not put together as below.
    "никогда|hicbir zaman|asla|tidak pernah|从不|從不 < редко|nadiren|jarang|很少"
    " < *иногда|bazen|kadang kadang|有时|有時 < часто|sık sık|sıklıkla|sering|经常|經常"
    " < всегда|her zaman|selalu|总是|總是",
    "полностью не согласен|совершенно не согласен|kesinlikle katılmıyorum|sangat tidak setuju|非常不同意"
    " < не согласен|katılmıyorum|tidak setuju|不同意 < скорее не согласен|kurang setuju"
    " < *неитрально|kararsızım|netral|ragu ragu|一般|中立|普通 < скорее согласен < согласен|katılıyorum|setuju|同意"
    " < полностью согласен|kesinlikle katılıyorum|sangat setuju|非常同意",
    "difficult|hard|schwer|schwierig|difficile|dificil|moeilijk < *medium|moderate|mittel|moyen|medio"
    " < easy|leicht|einfach|facile|facil|makkelijk",
    "negative|negativ|negatif|negativo|negativa|negatief < *mixed"
    " < positive|positiv|positif|positivo|positiva|positief",
    "too little|too few|too low|too short < *about right|just right < too much|too many|too high|too long",
    "oppose|against < *no preference < support|favour|favor|in favour|in favor",
    "definitely not < probably not < *maybe|possibly|might or might not < probably|probably yes"
    " < definitely|definitely yes",
    "beginner|novice|anfanger|debutant|principiante < basic|elementary < *intermediate|intermediaire|intermedio"
    " < advanced|fortgeschritten|avance|avanzado|avanzato < expert|experte|experto|esperto",
    "underweight < *normal|normal weight|healthy|healthy weight < overweight < obese",
)
# Phrases that say one thing in several words, and how to say it in one.
_PHRASES = {
    r"\b(?:en desacuerdo|in disaccordo|en desaccord|discordo|ablehnung|lehne(.*) ab|nie zgadzam sie)\b": r"\1 disagree",
    r"\b(?:de acuerdo|daccordo?|en accord|concordo|zustimmung|(?:stimme|trifft)(.*) zu|zgadzam sie)\b": r"\1 agree",
    r"\b(?:not at all|(?:uberhaupt|gar) nicht|pas du tout|(?:per|para) (?:niente|nulla|nada)|nada|helemaal niet)\b": (
        "not extremely"
    ),
    r"\bnot (.+) at all\b": r"not extremely \1",
    r"\b(?:voll und ganz|tout a fait|del tutto|a great deal)\b": "extremely",
    r"\b(?:a little(?: bit)?|a bit|un peu|un poco?|um pouco|ein wenig|een beetje)\b": "slightly",
    r"\b(?:a lot|very much|quite a bit)\b": "very",
    r"\b(?:tend to|en parte|in parte|em parte)\b": "somewhat",
}
_STRENGTHS = {
    word: strength
    for strength, words in {
        0.3: "slightly little etwas legerement ligeramente leggermente",
        0.5: "somewhat moderately partly partially eher teilweise massig plutot moyennement moderement algo "
        "moderadamente parcialmente parzialmente enigszins eerder raczej delvis",
        0.7: "fairly rather quite mostly pretty ziemlich uberwiegend assez bastante abbastanza piuttosto redelijk "
        "tamelijk ganska",
        1.3: "very strongly highly much really sehr stark tres fortement muy mucho molto muito fortemente zeer heel "
        "erg bardzo mycket",
        1.4: "extremely completely totally entirely absolutely fully extra voll vollig vollkommen ausserst extrem "
        "totalement completement extremement entierement totalmente completamente extremadamente estremamente "
        "extremamente assolutamente plenamente helemaal volledig zdecydowanie helt",
    }.items()
    for word in words.split()
}
_NOT = {"not", "nicht", "pas", "no", "non", "nao", "niet", "nie", "inte"}
_HARDLY = {"wenig", "weniger", "kaum", "peu", "poco", "pouco", "weinig"}
_FILLERS = {"i", "am", "ich", "je", "suis", "estoy", "sono", "mee", "so", "too"}
_OPPOSITE_PREFIXES = ("dis", "des", "un", "in", "im", "ir", "on", "me", "nie", "miss", "o")
_NEUTRAL = re.compile(
    r"(?:neither|weder|ni|ne|nem|noch|ani|varken)\b.*|neutr(?:al|e|o|a|aal)(?:ny|nie)?|undecided|uncertain|teils.*"
    r"|nao \w+ nem \w+|unentschieden|indifferente?|indiferente|indecis[oa]?|niet (?:mee )?eens niet (?:mee )?oneens"
)
_NUMBERING = re.compile(r"^\d\d? (?=\D)| \d\d?$")
# Only after these words is a number an order: ward 3 is no more than ward 2.
_GRADES = "grade|stage|level|year|tier|grad|stadium|stufe|stade|niveau|grado|nivel|estadio|stadio|livello"
_GRADE = re.compile(rf"(?:{_GRADES}) ?(\d\d?|i{{1,3}}|iv|v)([a-c]?)|(\d\d?)(?:st|nd|rd|th) (?:{_GRADES})")
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4, "v": 5}
_POINT = re.compile(r"(\D+\s)?(\d\d?)")
_AMOUNT = r"[$€£]?\d+(?:[.,]\d+)*"
_BAND = re.compile(
    rf"(?P<below><=?|≤|under|below|less than|up to|unter|bis|moins de|menos de|meno di)? ?"
    rf"(?P<above>>=?|≥|over|above|more than|über|ab|plus de|más de|oltre)? ?(?P<low>{_AMOUNT})(?P<k>k?)[^\W\d_]{{0,3}}"
    rf"(?: ?(?:[-–]|to under|to|bis|à|a) ?(?P<high>{_AMOUNT})(?P<high_k>k?))?(?: ?(?:[^\W\d_]{{1,7}}|[%€]))??"
    r"(?P<more> ?\+| (?:and|or) (?:over|more|older|above|up))?(?P<less> (?:and|or) (?:under|less|younger|below))?"
    r"(?: [^\W\d_]{1,7})?"
)
_NUMBER = r"\d+(?:[.,\s]\d{3}(?!\d))*(?:\.\d+)?"
_TWO_NUMBERS = re.compile(
    rf"\D{{0,16}}(?P<low>{_NUMBER})(?:(?:\D{{0,7}}[-–—~～〜,]\D{{0,5}}|\D{{0,7}} \D{{1,12}})(?P<high>{_NUMBER}))?"
    r"(?P<after>\D{0,24})"
)


def _rungs(ladder: str) -> dict[str, int]:
    rungs = ladder.split(" < ")
    middle = next(place for place, rung in enumerate(rungs) if rung.startswith("*"))
    return {word: place - middle for place, rung in enumerate(rungs) for word in rung.lstrip("*").split("|")}


_RUNGS = tuple(map(_rungs, _LADDERS))


@lru_cache(256)  # a survey repeats one scale in many columns
def scale_of(labels: tuple[str, ...]) -> tuple[str, ...]:
    """The labels from lowest to highest, without any that mean no answer. Empty if they are no scale."""
    if not FEWEST_STEPS <= len(labels) <= MOST_LABELS or any(label.startswith("=") for label in labels):
        return ()
    answers = [label for label in labels if not is_no_answer(label)]
    heights = heights_of(answers)
    if heights is None or len(set(heights)) < FEWEST_STEPS:
        return ()
    return tuple(label for _, label in sorted(zip(heights, answers, strict=True)))


def cycle_of(labels: tuple[str, ...]) -> tuple[str, ...]:
    """Weekdays from Monday, or months, in any language. Empty if they are neither."""
    keys = {label: key(label) for label in labels if not is_no_answer(label)}
    if len(keys) < FEWEST_STEPS or not all(len(word) < 16 and not re.search(r"[\d_]", word) for word in keys.values()):
        return ()
    # Some few names or codes could pass for those of some language.
    for locale in LOCALES if len(keys) >= FEWEST_OF_A_CYCLE else LOCALES[:1]:
        for numbers in (vocabulary(locale).weekdays, vocabulary(locale).months):
            if all(word in numbers for word in keys.values()):
                return tuple(sorted(keys, key=lambda label: numbers[keys[label]]))
    return ()


def heights_of(labels: Sequence[str]) -> list[float] | None:
    """A number for each label that puts them in order, if all belong to one scale."""
    if heights := _of_bands([band_of(label) for label in labels]) or _of_bands(_bands_by_numbers(labels)):
        return heights
    if heights := _of_grades(labels) or _of_points(labels):
        return heights
    texts = [_NUMBERING.sub("", " ".join(words_of(label))) for label in labels]
    # Without a word that all have, as “High risk” and “Low risk” do.
    shared = set.intersection(set(texts[0].split()), *(set(text.split()) for text in texts)) if texts else set()
    bare = [" ".join(word for word in text.split() if word not in shared) for text in texts]
    attempts = (
        [_on_ladder(text, rungs) for text in each] for each in (texts, bare)[: 1 + bool(shared)] for rungs in _RUNGS
    )
    ladder = next(([float(each or 0) for each in found] for found in attempts if None not in found), None)
    return ladder or _of_one_word(texts)


def _of_grades(labels: Sequence[str]) -> list[float] | None:
    """“Grade 2”, “Stage IIIb” or “1st year”, all with the same word."""
    texts = [" ".join(words_of(label)) for label in labels]
    found = list(filter(None, map(_GRADE.fullmatch, texts)))
    if len(found) < len(labels) or len({re.findall(_GRADES, text)[0] for text in texts}) != 1:
        return None
    numbers = [_ROMAN.get(each[1]) or int(each[1] or each[3]) for each in found]
    return [number + " abc".index(each[2] or " ") / 4 for number, each in zip(numbers, found, strict=True)]


def _of_points(labels: Sequence[str]) -> list[float] | None:
    """Numbers with words before only the lowest and highest: “Not at all 1”, 2, 3, “Very 4”."""
    found = list(filter(None, map(_POINT.fullmatch, labels)))
    points = [float(each[2]) for each in found]
    worded = {point for point, each in zip(points, found, strict=True) if each[1]}
    distinct = len(set(points)) == len(labels) >= FEWEST_STEPS
    return points if distinct and worded == {min(points), max(points)} else None


def _on_ladder(text: str, rungs: dict[str, int]) -> float | None:
    if text in rungs or _NEUTRAL.fullmatch(text):
        return rungs.get(text, 0)
    first, _, rest = text.partition(" ")
    if first not in _STRENGTHS or not rungs.get(rest):
        return None
    return rungs[rest] + (_STRENGTHS[first] - 1) * (1 if rungs[rest] > 0 else -1)


def _of_one_word(texts: Sequence[str]) -> list[float] | None:
    """Any word, made stronger, weaker or its opposite: “Not at all useful”, “Dissatisfied”, “Very likely”."""
    parsed = {text: _parse(text) for text in texts if not _NEUTRAL.fullmatch(text)}
    stems = {stem for stem, _ in parsed.values()} - {""}
    root = min(stems, key=len, default="")
    if not stems <= {root, *(prefix + root for prefix in _OPPOSITE_PREFIXES if len(root) > 3)}:
        return None
    worded = sum(stem != "" for stem, _ in parsed.values())
    if worded == 1 < len(parsed) and root != "yes":
        return None
    heights = {text: height if stem in (root, "") else -height for text, (stem, height) in parsed.items()}
    return [heights.get(text, 0.0) for text in texts]


def _parse(text: str) -> tuple[str, float]:
    """What is said, and how strongly. A denial is below zero."""
    for phrase, word in _PHRASES.items():
        text = re.sub(phrase, word, text)
    words = [word for word in text.split() if word not in _FILLERS]
    strength = next((_STRENGTHS[word] for word in words if word in _STRENGTHS), 1.0)
    stem = " ".join(word for word in words if word not in _STRENGTHS and word not in _NOT | _HARDLY)
    stem = re.sub(r"(?<=\w{4})(?: [ae]|[aeo])$", "", stem)  # satisfait and satisfaite, satisfecho/a
    if _HARDLY.intersection(words):
        return stem, -0.5 * strength
    if _NOT.intersection(words):
        # “Not very” is milder than “not”, and “not at all” is stronger.
        return stem, -0.5 if strength == _STRENGTHS["very"] or {"so", "too"} & set(text.split()) else -strength
    return stem, strength


def _amount(text: str, thousands: str = "") -> float:
    digits = re.sub(r"[$€£\s]|[.,](?=\d{3}(?!\d))", "", text).replace(",", ".")
    return float(digits) * (1_000 if thousands else 1) if digits.count(".") < 2 else math.nan


def band_of(label: str) -> tuple[float, float] | None:
    """Where a band such as “18-24”, “under 5” or “65+” starts and ends. A lone number does both at once."""
    if not (parts := _BAND.fullmatch(label.strip().casefold())):
        return None
    low = _amount(parts["low"], parts["k"] or parts["high_k"])
    if parts["below"] or parts["less"]:
        return float("-inf"), low
    high = _amount(parts["high"], parts["high_k"]) if parts["high"] else low
    high = float("inf") if parts["above"] or parts["more"] else high
    return (low, high) if low <= high else None


def _bands_by_numbers(labels: Sequence[str]) -> list[tuple[float, float] | None]:
    """In any language: beside several ranges, a label with one number is the open end that this number is at."""
    found = [_TWO_NUMBERS.fullmatch(label) for label in labels]
    if not all(found):
        return []
    parts = list(filter(None, found))
    units = [next(filter(None, map(unit_of, words_of(each["after"]))), None) for each in parts]
    alike = all(units) and len({unit.quantity for unit in units if unit}) == 1
    ends = [
        [_amount(text) * (unit.size if unit and alike else 1) for text in (each["low"], each["high"] or each["low"])]
        for each, unit in zip(parts, units, strict=True)
    ]
    ranges = [(low, high) for low, high in ends if low < high]
    if len(ranges) < 2 or len(ends) - len(ranges) > 2:
        return []
    first = min(ranges)[0]
    return [
        (low, high) if low < high else None if low > high else (-math.inf, low) if low <= first else (low, math.inf)
        for low, high in ends
    ]


def _of_bands(found: Sequence[tuple[float, float] | None]) -> list[float] | None:
    """Bands do not overlap, and leave little between them; scores such as 2-1 and part numbers do."""
    bands = list(filter(None, found))
    if len(bands) < len(found) or sum(low < high for low, high in bands) < 1:
        return None
    order = sorted(set(bands))
    for (low, high), (start, end) in pairwise(order):
        if not 0 <= start - high <= max(high - low, end - start, 1):
            return None
    return [float(order.index(band)) for band in bands]
