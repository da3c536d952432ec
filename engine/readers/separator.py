"""Which character separates the cells."""

import re
from collections import Counter

from engine.readers.quoting import QUOTED_FIELD
from engine.tables.source import NO_SEPARATOR, SPACES, WIDE_SPACES

SEPARATORS = "\t;|,"  # the rarer in ordinary text, the earlier
RARE_SEPARATORS = "~^"
SAMPLE_BYTES = 2**20
SAMPLE_LINES = 400
DETECTOR_CHARACTERS = 10_000

_HINT = re.compile(rb'"?sep=([\t -/:-@\[-`{-~])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?|NA|NaN|nan|\?")
_NUMBER_WITH_COMMAS = re.compile(r"[^\w,]*(?:[\d.]+(?:,\d+)?|\d{1,3}(?:,\d{3})+(?:\.\d+)?)[^\w,]*|[^\d,]*")


def find_separator(text: bytes, chosen: str | None = None) -> tuple[str, bytes]:
    """The separator, and the text with any `sep=` line emptied so that rows keep their numbers."""
    if (hint := _HINT.match(text)) and hint[1] != b'"':
        return chosen or hint[1].decode(), text[hint.end() :]
    if chosen:
        return chosen, text
    sample = text[:SAMPLE_BYTES].decode(errors="ignore")
    lines = [line for line in re.split(r"[\r\n][\r\n]*", sample, maxsplit=SAMPLE_LINES * 4) if line.strip()]
    if len(text) > SAMPLE_BYTES or len(lines) > SAMPLE_LINES * 4:
        lines = lines[:-1] or lines
    sample = "\n".join(lines)
    lines = (QUOTED_FIELD.sub("x", sample) if '"' in sample else sample).split("\n")[:SAMPLE_LINES]
    lines = [line for line in lines if not line.startswith(("# ", "```"))] or lines
    counts = {separator: [line.count(separator) for line in lines] for separator in SEPARATORS}
    candidates = [separator for separator in SEPARATORS if _splits(counts[separator])]
    if not candidates:
        return _unusual_separator(lines), text
    if candidates == [","] and _is_one_column(lines):
        return NO_SEPARATOR, text
    evenness = {separator: _evenness(counts[separator]) for separator in candidates}
    best = max(candidates, key=evenness.__getitem__)
    if len(candidates) > 1 and evenness[best] < 1:
        from clevercsv import Detector  # slow to import, and seldom needed

        dialect = Detector().detect(sample[:DETECTOR_CHARACTERS], delimiters=candidates)
        if dialect is not None and dialect.delimiter in candidates:
            best = dialect.delimiter
    return best, text


def _unusual_separator(lines: list[str]) -> str:
    for separator in RARE_SEPARATORS:
        if len(lines) > 2 and separator in lines[0] and len({line.count(separator) for line in lines}) == 1:
            return separator
    if _is_aligned_by_spaces(lines):
        return SPACES
    widths = {len(re.split(" {2,}", line.strip())) for line in lines}
    return WIDE_SPACES if len(lines) > 2 and len(widths) == 1 and widths != {1} else NO_SEPARATOR


def _splits(counts: list[int]) -> bool:
    """Whether a character is in most lines, or alike in a run of them between titles and notes."""
    used = [count for count in counts if count]
    if len(used) * 2 >= len(counts) or (counts[0] and len(used) > 1):
        return bool(used)
    runs = re.findall("1+", "".join("1" if count else "0" for count in counts))
    return len(runs) == 1 and len(used) >= 3 and len(set(used)) == 1


def _evenness(counts: list[int]) -> float:
    return Counter(filter(None, counts)).most_common(1)[0][1] / len(counts)


def _is_one_column(lines: list[str]) -> bool:
    """A heading over numbers such as 1,5 or over names such as Smith, John."""
    if "," in lines[0]:
        return False
    if all(map(_NUMBER_WITH_COMMAS.fullmatch, lines[1:])):
        return True
    cells = [cell.strip() for line in lines[1:] for cell in line.split(",")]
    return not any(re.search(r",(?! )", line) for line in lines) and not any(map(_NUMBER.fullmatch, cells))


def _is_aligned_by_spaces(lines: list[str]) -> bool:
    """Labels have spaces too, so it takes rows of equal length that are rich in numbers."""
    rows = [line.split() for line in lines]
    body = rows[len(rows) // 2 :]
    width = len(body[0])
    if len(rows) < 2 or width < 2 or any(len(row) != width for row in body):
        return False
    if sum(len(row) in (width, width - 1) for row in rows) < len(rows) * 0.7:
        return False
    if all(re.fullmatch(r"\d{1,3}( \d{3})+([.,]\d+)?", line.strip()) for line in lines[len(rows) // 2 :]):
        return len(rows[0]) == width
    numeric = sum(all(_NUMBER.fullmatch(row[column]) for row in body) for column in range(width))
    headed = len(rows[0]) == width and not any(re.search(r"^\d", cell) for cell in rows[0])
    return numeric == width or (numeric > 0 and width > 2 and (headed or numeric > 2))
