"""Letters that some program once read in the wrong encoding, so that é became Ã© and a Chinese ° became ¡ã."""

import re
from collections.abc import Iterable

from engine.core import wording
from engine.core.notes import Note

_SIGNS = {"utf-8": "".join(map(chr, range(0xA1, 0x100))) + "€–—‘’“μΩ℃", "gbk": "°±×℃μ"}
_MEANT = {
    garbled: sign
    for encoding, signs in _SIGNS.items()
    for sign in signs
    if "\ufffd" not in (garbled := sign.encode(encoding).decode("cp1252", "replace"))
}
GARBLED = "|".join(_MEANT)
GARBLED_NAMES = "garbled_names"


def as_meant(text: str) -> str:
    """Only ever suggested: the reader keeps what the file has."""
    return re.sub(GARBLED, lambda found: _MEANT[found[0]], text)


def garbled_names(names: Iterable[str]) -> list[Note]:
    """One warning for them all, if there are any."""
    if not (garbled := tuple(name for name in names if not name.isascii() and as_meant(name) != name)):
        return []
    return [Note.of(GARBLED_NAMES, garbled, warning=True, names=wording.names(garbled, 3), meant=as_meant(garbled[0]))]
