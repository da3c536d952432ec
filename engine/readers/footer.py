"""Which of the last rows are notes, or figures that say what they are: a mean, or a total that need not add up.

Totals that do add up are found in any language, by `totals`.
"""

import re

import numpy as np
import pyarrow as pa

from engine.readers.excerpt import EMPTY, NUMBER, WORD, Excerpt
from engine.readers.grid import Grid
from engine.readers.header import Header
from engine.tables.cells.numbers import parse_numbers
from engine.tables.cells.spellings import Spellings

EXAMINED_ROWS = 200
LONGEST_FOOTER = 60
CHECKED_COLUMNS = 3

_TOTAL = r"(?:grand |sub-? ?|overall )?totals?|sum"
_STATISTIC = r"average|avg|mean|median|std\.? ?dev\.?|stdev|standard deviation|minimum|maximum"
_SUMMARY = re.compile(rf"(?i)(?:{_TOTAL}|{_STATISTIC})(?: ?\(.*\))? ?[:=*.]?")
# These are also names and titles, so the numbers have to agree.
_PERHAPS_SUMMARY = re.compile(rf"(?i).*\b(?:{_TOTAL}|{_STATISTIC}|all|overall|min|max|count|sd|std|n)\b")
_REMARK = re.compile(
    r"(?i)[*†©]+ ?\S|# |```|(?:sources?|notes?|quelle|fuente|fonte)\b.*:|\(?\d[\d,]* (?:rows?|records?)\b"
    r"|(?:generated|exported|printed|created|downloaded)(?: on| by| at| from|:)|end of (?:report|file|data)|copyright "
)


def find_footer(grid: Grid, rows: np.ndarray, header: Header) -> tuple[list[int], list[int]]:
    """The rows of totals and the rows of notes among the last of `rows`, which are the filled ones under the header."""
    bottom = Excerpt.of(grid, rows[-EXAMINED_ROWS:])
    count, filled, reach = len(bottom.rows), bottom.filled, bottom.reach
    # In a table of two columns, a label and its value stand out only by the label's being no number.
    labelled = (bottom.looks[:, 0] == WORD) & (header.looks[0] != WORD)
    thin = (filled == 1) | ((reach <= 2) & ((header.width > 2) | labelled))
    start = count
    while start > max(count - LONGEST_FOOTER, 1) and (thin[start - 1] or _is_labelled(bottom, start - 1)):
        start -= 1
    for index in range(start, count):
        if thin[index] and _is_remark(grid, bottom, index, header):
            opens = all((bottom.looks[index:] == WORD).any(axis=1))
        else:
            opens = _sums_up(grid, rows[: len(rows) - count + index], bottom, index, header) and all(
                thin[later] or _is_labelled(bottom, later) for later in range(index + 1, count)
            )
        if opens:
            numeric = (bottom.looks[index:] == NUMBER).any(axis=1)
            return bottom.rows[index:][numeric].tolist(), bottom.rows[index:][~numeric].tolist()
    return [], []


def _is_labelled(bottom: Excerpt, index: int) -> bool:
    return bool(_PERHAPS_SUMMARY.match(bottom.first_cell(index)))


def _is_remark(grid: Grid, bottom: Excerpt, index: int, header: Header) -> bool:
    text, column = bottom.first_cell(index), int((bottom.looks[index] != EMPTY).argmax())
    if bottom.looks[index, column] != WORD or _SUMMARY.fullmatch(text):
        return False
    above = bottom.texts[:index, column]
    if _REMARK.match(text):
        return not any(map(_REMARK.match, above))
    if header.width == 1 or text in above:
        return False
    steps = np.diff(bottom.rows[: index + 1])
    set_apart = steps[-1] > 1 and (steps > 1).sum() <= max(1, len(steps) // 10)
    sentence = len(text.split()) >= max(4, 2 * max(len(cell.split()) for cell in above))
    alone = bottom.filled[index] == 1
    return bool(set_apart or text.endswith(":") or (alone and (sentence or header.looks[column] != WORD)))


def _sums_up(grid: Grid, body: np.ndarray, bottom: Excerpt, index: int, header: Header) -> bool:
    if not _is_labelled(bottom, index):
        return False
    label, column = bottom.first_cell(index), int((bottom.looks[index] != EMPTY).argmax())
    if label in bottom.texts[:index, column]:
        return False  # a label like any other, such as Total beside Men and Women
    numeric = np.flatnonzero((bottom.looks[index] == NUMBER) & (header.looks == NUMBER))
    if _SUMMARY.fullmatch(label):
        if re.match(f"(?i){_TOTAL}", label):
            return bool((header.looks == NUMBER).any() or len(bottom.cells(index)) > 1) and (
                len(numeric) > 0 or bottom.filled[index] < header.width or "=" in "".join(bottom.cells(index))
            )
        if header.looks[column] != WORD or bottom.filled[index] < header.width:
            return True
    if len(body) < 3 or not len(numeric):
        return False
    checked = [grid.columns[position] for position in numeric[-CHECKED_COLUMNS:]]
    rows = np.append(body, bottom.rows[index])
    return sum(_agrees(_values(column, rows), label) for column in checked) * 2 > len(checked)


def _values(column: pa.ChunkedArray, rows: np.ndarray) -> np.ndarray:
    """NaN in place of what is no number, or too large to add."""
    spellings = Spellings.of("", column.slice(rows[0], rows[-1] - rows[0] + 1).take(rows - rows[0]))
    values = spellings.spread(parse_numbers(spellings).values, np.nan)
    return np.where(np.abs(values) < 1e100, values, np.nan)


def _agrees(values: np.ndarray, label: str) -> bool:
    """Whether the last of these cells is the sum of the others, or the statistic that the label names."""
    stated, values = values[-1], values[:-1][~np.isnan(values[:-1])]
    if not np.isfinite(stated) or np.count_nonzero(values) < 3:
        return False
    if re.search(f"(?i){_STATISTIC}", label):
        decimals = len(repr(float(stated)).removesuffix(".0").partition(".")[2])
        statistics = np.array([values.mean(), np.median(values), values.std(ddof=1), values.min(), values.max()])
        return bool((np.abs(statistics - stated) <= 0.51 * 10.0**-decimals + 1e-9 * abs(stated)).any())
    return bool(stated != 0 and abs(values.sum() - stated) <= 1e-4 * abs(stated))
