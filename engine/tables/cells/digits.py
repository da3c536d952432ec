"""The digits of other scripts, such as ١٢٣ and ３, as 0 to 9."""

import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.locales import plain_symbols
from engine.tables.cells.spellings import matches, rewritten

_DIRECTION_MARKS = "\u200e\u200f\u061c"


def with_plain_digits(texts: pa.Array) -> pa.Array:
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    signs = plain_symbols() | {"．": ".", "，": ",", "％": "%", "－": "-"} | dict.fromkeys(_DIRECTION_MARKS, "")
    odd = re.compile(f"[^\\D0-9]|[{''.join(signs)}]")

    def plain(found: re.Match[str]) -> str:
        return signs[found[0]] if found[0] in signs else str(unicodedata.digit(found[0]))

    numeric = matches(texts, rf"[^\P{{Nd}}0-9]|\d[{''.join(signs)}]|[{''.join(signs)}]\d")
    return rewritten(texts, numeric, lambda text: odd.sub(plain, text))
