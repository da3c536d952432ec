"""A distinct name for every column, and a warning on names whose letters are garbled."""

import re
from collections.abc import Iterable, Sequence

from engine.core import wording
from engine.core.notes import Note

# Letters that some program once read in the wrong encoding, so that é became Ã© and a Chinese ° became ¡ã.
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


def distinct_names(written: Sequence[str]) -> tuple[list[str], list[Note]]:
    """Blank names are numbered by position and repeats get a suffix, never taking a name that another column has."""
    taken = set(written)
    used: set[str] = set()
    last_suffix: dict[str, int] = {}
    names: list[str] = []
    blank: list[str] = []
    repeated: list[str] = []
    for position, original in enumerate(written, 1):
        name = stem = original or f"Column {position}"
        if not original or original in used:
            while name in taken:
                last_suffix[stem] = last_suffix.get(stem, 1) + 1
                name = f"{stem} ({last_suffix[stem]})"
            taken.add(name)
            (repeated if original else blank).append(name)
        used.add(name)
        names.append(name)
    groups = {"unnamed_columns": blank, "repeated_names": repeated}
    return names, [Note.of(code, group, count=len(group)) for code, group in groups.items() if group]
