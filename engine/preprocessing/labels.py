"""Which of a model's labels or choices another file's label means."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from engine.tables.cells.words import folded, truth
from engine.tables.column import loose_name
from engine.tables.meanings.choices import split
from engine.tables.meanings.scales import band_of, heights_of

UNSEEN = -1
# A set of choices that no label of training has is this, less the sum of their bits.
FIRST_MIX = -2
MOST_BESIDE_A_PAIR = 2

_NUMBERED = re.compile(r"(\d+) *[-–=:.)] *[^\W\d].*")
_SEXES = dict.fromkeys(("m", "male", "man", "mannlich", "homme", "masculin", "hombre", "masculino", "maschio"), True)
_SEXES |= dict.fromkeys(("f", "w", "female", "woman", "weiblich", "femme", "feminin", "mujer", "femenino"), False)


def label_places(known: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """Each label's place among the known ones, or `UNSEEN`.

    Failing an exact match, letter case is ignored, then how a number is written (a spreadsheet turns 07 into 7), and
    then how yes and no or the sexes are put, as long as only one known label fits.
    """
    places = np.full(len(labels), UNSEEN)
    keys: tuple[Callable[[str], object], ...] = (str, loose_name, _as_number, _unguarded, _by_number, truth, _sex)
    for key in keys:
        if key in (truth, _sex) and not _both_two_way(key, known, labels):
            continue
        if key is _by_number and not any(all(map(str.isdecimal, side)) for side in (known, labels)):
            continue
        lookup: dict[object, int] = {}
        for place, label in enumerate(known):
            lookup[key(label)] = UNSEEN if key(label) in lookup else place
        lookup.pop(None, None)
        for index in np.flatnonzero(places == UNSEEN).tolist():
            places[index] = lookup.get(key(labels[index]), UNSEEN)
        if UNSEEN not in places:
            break
    return places


def _both_two_way(side: Callable[[str], object], known: Sequence[str], labels: Sequence[str]) -> bool:
    """Beside a 2, a 1 need not mean yes, and beside an M, an F does not mean false."""
    if len(known) > 2 + MOST_BESIDE_A_PAIR:
        return False
    sides = set(map(side, known))
    paired = {True, False} <= sides or sides == {True}
    return paired and all(side(each) is not None or (len(each) > 1 and each[0].isalpha()) for each in (*known, *labels))


def _sex(label: str) -> bool | None:
    return _SEXES.get(folded(label))


def _unguarded(label: str) -> str:
    """Without the apostrophe that a saved CSV puts before a label such as -ve."""
    return label[1:] if label.startswith(("'=", "'+", "'-", "'@")) else label


def _as_number(label: str) -> object:
    whole, _, fraction = label.partition(".")
    if whole.lstrip("-").isdecimal() and (fraction.isdecimal() or not fraction):
        return whole.lstrip("0"), fraction.rstrip("0")
    return label


def _by_number(label: str) -> object:
    """One file may have only the number of “1 - Never”."""
    return numbered[1] if (numbered := _NUMBERED.fullmatch(label)) else label


def nearest_on_scale(scale: Sequence[str], label: str) -> str | None:
    """For an answer that belongs to a worded scale, although nobody gave it in training."""
    heights = None if band_of(label) or not scale else heights_of([*scale, label])
    return scale[int(np.abs(np.subtract(heights[:-1], heights[-1])).argmin())] if heights else None


def separators_for(choices: Sequence[str], usual: str) -> str:
    """Another file may part its choices by another mark, if no choice holds that."""
    return usual + "".join(mark for mark in ";,|" if mark != usual and not any(mark in each for each in choices))


def choice_masks(choices: Sequence[str], separator: str, labels: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """For each label, the sum of the bits of its choices; and the pieces that are none of them."""
    bits = {loose_name(choice): 1 << bit for bit, choice in enumerate(choices)}
    separators = separators_for(choices, separator)
    cells = [split(label, separators) for label in labels]
    masks = [sum({bits.get(loose_name(piece), 0) for piece in cell}) for cell in cells]
    unknown = dict.fromkeys(piece for cell in cells for piece in cell if loose_name(piece) not in bits)
    return np.array(masks, np.int64), list(unknown)
