"""Which row holds the column names, if any does."""

import re
from dataclasses import dataclass, replace

import numpy as np

from engine.readers.excerpt import DATE, EMPTY, NUMBER, WORD, Excerpt
from engine.readers.grid import Grid
from engine.readers.headings import holds_parts, is_import_ids, words_the_names

EXAMINED_ROWS = 400
DATA_RUN = 3

_DETAIL = re.compile(r"(?i)#.|```|.*[:=]$|(?:exported|generated|created|printed|downloaded) (?:on|by|at|from)$")
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|units?|[-%‰$€£#]|°.?|deg ?[cf]?"
    r"|[kmµunc]?(?:g|m|l|s|v|a|w|n|j|pa|hz|mol|wh)[23²³]?|\w{1,4}/\w{1,4}"
    r"|years?|yrs?|days?|h|min|sec|ppm|ppb|eur|usd|gbp|count|percent|k|ts|rn|avg|smp|tot"
)


@dataclass(frozen=True, eq=False)
class Header:
    """Rows of the grid: the `names` or None, more headings `below` them, and the `start` of the data.

    `looks` is NUMBER, DATE or WORD for each of the first columns, and `width` the filled cells of a full row.
    `ambiguity` is the code of a note on why the names may be data. A survey has the `parts` of its questions, or their
    `wording`, in one of the rows below.
    """

    names: int | None
    below: list[int]
    start: int
    looks: np.ndarray
    width: int
    ambiguity: str = ""
    parts: int | None = None
    wording: int | None = None


def find_header(grid: Grid, rows: np.ndarray, named: bool | None = None) -> Header:
    """`rows` are those that are not empty. `named` is the user's word on whether the first of them holds names."""
    top = _Top(grid, Excerpt.of(grid, rows[:EXAMINED_ROWS]))
    names, first = top.find_names()
    near = (0,) if named else () if named is False else sorted({max(first - 1, 0), first})
    for index in near:
        if holds_parts(top.excerpt, index + 1) or words_the_names(top.excerpt, index + 1):
            return _of_survey(grid, rows, top.excerpt, index)
    if named is not None:
        names, first = (0, 0) if named else (None, first if names is None else names)
    if names is None:
        return Header(None, [], int(rows[first]), top.column_looks, top.width)
    last = names
    while last + 2 < top.count and last - names < 2 and top.is_subheading(last + 1):
        last += 1
    below = rows[names + 1 : last + 1].tolist()
    numeric = top.values[names] > top.misfits[names] and not top.has_numbers_as_names(names)
    ambiguity = "numeric_header" if numeric else ""
    if not top.valued.any() and top.width > 1 and top.recurs(names, any_cell=True):
        ambiguity = "recurring_header"
    return Header(int(rows[names]), below, int(rows[last]) + 1, top.column_looks, top.width, "" if named else ambiguity)


def _of_survey(grid: Grid, rows: np.ndarray, top: Excerpt, names: int) -> Header:
    start = names + 2 + is_import_ids(top, names + 2)
    data = _Top(grid, Excerpt.of(grid, rows[min(start, len(rows) - 1) : EXAMINED_ROWS]))
    below = rows[names + 1 : start].tolist()
    header = Header(int(rows[names]), below, below[-1] + 1, data.column_looks, data.width)
    return replace(header, parts=below[0]) if holds_parts(top, names + 1) else replace(header, wording=below[0])


class _Top:
    """The top rows, measured against the look of the data beneath them. Indices count rows that are not empty."""

    def __init__(self, grid: Grid, excerpt: Excerpt) -> None:
        self.excerpt, self.count = excerpt, len(excerpt.rows)
        self.lengths, self.filled = grid.lengths[excerpt.rows], excerpt.filled
        looks = excerpt.looks
        usual = np.quantile(self.filled[self.count // 4 :], 0.8, method="higher")
        # In a short table, one overlong row would otherwise make all the others look thin.
        self.width = max(int(min(usual, np.sort(self.filled)[-2]) if self.count > DATA_RUN else usual), 1)
        # A label and its value, such as "Batch, 17", would pass for a row of a three-column table.
        self.full = (self.filled * 2 > self.width) & ((excerpt.reach > 2) | (self.width <= 2))
        body = looks[self.full] if self.full.any() else looks
        numbers, dates, words = ((body[len(body) // 2 :] == look).sum(axis=0) for look in (NUMBER, DATE, WORD))
        self.column_looks = np.where(numbers + dates > words, np.where(dates > numbers, DATE, NUMBER), WORD)
        self.valued = self.column_looks != WORD
        fitting = (looks == self.column_looks) | ((looks == NUMBER) & (self.column_looks == DATE))
        self.values = (fitting & self.valued).sum(axis=1)
        self.misfits = (~fitting & self.valued & np.isin(looks, (WORD, DATE))).sum(axis=1)
        # Where every row starts with a number sign, as colours do, it marks no comment.
        details = np.array([_is_detail(excerpt.cells(index)) for index in range(self.count)])
        self.detail = details & (not details[self.count // 2 :].all())

    def find_names(self) -> tuple[int | None, int]:
        """The row of names, and the first row of data in case there is none."""
        solid = self.full & ~self.detail
        first = int(solid.argmax())
        if not self.valued.any():
            first = self._first_of_words(first)
            return (None if self.recurs(first) or self._has_form_of_data(first) else first), first
        if self.has_numbers_as_names(first):
            return first, first
        data = solid & (self.values > self.misfits)
        run = min(DATA_RUN, max(int(data.sum()), 1))
        runs = np.convolve(data & ((self.misfits == 0) | (np.arange(self.count) > first)), np.ones(run), "valid") == run
        start = int(runs.argmax()) if runs.any() else int(data.argmax()) if data.any() else self.count
        candidates = [index for index in range(start) if self._could_be_names(index, start)]
        if candidates:
            best = self._best(candidates)
            return (None, start) if self._are_settings(best, start) else (best, first)
        # Thin rows straight above the first full one may be data as well.
        while first and self.values[first - 1] and not self.misfits[first - 1] and self._is_attached(first - 1):
            first -= 1
        return (None if self.values[first] and not self.misfits[first] else first), first

    def _is_attached(self, index: int) -> bool:
        adjacent = self.excerpt.rows[index] + 1 == self.excerpt.rows[index + 1]
        return bool(adjacent and not self.detail[index] and self.lengths[index] >= self.width)

    def _could_be_names(self, index: int, start: int) -> bool:
        if self.values[index] and not self.misfits[index]:
            return False
        if self.full[index]:
            return not (index and self.full[index - 1] and self.misfits[index - 1] and self._is_units(index))
        # R writes no name above its row labels.
        wide_enough = self.lengths[index] >= self.width or self.filled[index] == self.width - 1 > 1
        return bool(index == start - 1 and wide_enough and not self.detail[index])

    def _best(self, candidates: list[int]) -> int:
        """The row with most words over numbers. Of equals the first, unless it is a title or names groups."""

        def merit(index: int) -> tuple[int, int, bool]:
            cells = self.excerpt.texts[index]
            named = self.valued & (self.excerpt.looks[index] != EMPTY) & (self.excerpt.looks[index] != NUMBER)
            words = len(set(cells[named])) + int(named.sum())
            return words, len(set(self.excerpt.cells(index))), not self.detail[index]

        best, rows = candidates[0], self.excerpt.rows
        for index in candidates[1:]:
            if self.excerpt.cells(index) == self.excerpt.cells(best):
                continue  # the names again, as where exports were joined
            apart = rows[index] - rows[best] > index - best and not self.recurs(index, any_cell=True)
            if merit(index) > merit(best) or (merit(index) == merit(best) and (apart or self._is_terse(index))):
                best = index
        return best

    def _are_settings(self, first: int, start: int) -> bool:
        """An instrument lists its settings, and then a lone word such as XYDATA opens numbers that have no names."""
        labelled = self.valued[0] and (self.excerpt.looks[first:start, 0] == WORD).all()
        return bool(labelled and first < start - 2 and start < self.count and self.filled[start - 1] == 1 < self.width)

    def _is_terse(self, index: int) -> bool:
        """A second heading of few words holds the names; a wordy one describes them."""
        cells = self.excerpt.cells(index)
        return self.is_subheading(index) and not self._is_units(index) and all(len(cell.split()) < 4 for cell in cells)

    def _first_of_words(self, first: int) -> int:
        """With no numbers to go by, names are the first full row, or a thinner one attached to it."""
        if self.width == 1:
            return int(np.argmax(self.filled > 1)) if self.filled.max() > 1 else first
        if first and self._is_attached(first - 1) and self.recurs(first):
            return first - 1
        return first

    def _has_form_of_data(self, index: int) -> bool:
        """Whether a cell is built like all those under it, as P001 is like P002, and one address like another."""
        for cells in self.excerpt.texts[index : index + 20].T:
            forms = {re.sub(r"\d+", "0", re.sub(r"^\S+@\S+$|^https?://.*", "0@", cell)) for cell in cells if cell}
            if cells[0] and np.count_nonzero(cells != "") > 2 and len(forms) == 1 and "0" in forms.pop():
                return True
        return False

    def recurs(self, index: int, any_cell: bool = False) -> bool:
        """Whether the row's cells come again below, as labels do and names do not."""
        texts = self.excerpt.texts
        same = (texts[index + 1 :] == texts[index]) & (texts[index] != "")
        if self.width > 1:
            whole = same.sum(axis=1) == self.filled[index]
            same = same if whole.sum() * 10 > len(same) > 10 else same[~whole]
        again = int(same.any(axis=0).sum())
        return again > 0 if any_cell else again * 2 > self.filled[index]

    def has_numbers_as_names(self, index: int) -> bool:
        """Years, wavelengths or 0, 1, 2: an orderly row of numbers above rows that are not."""
        columns = (self.excerpt.looks[index] == NUMBER) & self.valued
        if not columns.any() or index + 1 >= self.count:
            return False
        numbers = np.array([[_plain(text) for text in row] for row in self.excerpt.texts[index : index + 20, columns]])
        steps = np.diff(numbers, axis=1)
        monotone = np.asarray((steps > 0).all(axis=1) | (steps < 0).all(axis=1))
        years = np.asarray(((numbers >= 1800) & (numbers <= 2100) & (numbers == np.round(numbers))).all(axis=1))
        if years[0] and monotone[0] and not ((numbers[1:] >= 1500) & (numbers[1:] <= 2500)).all(axis=1).any():
            return True
        counting = np.asarray((steps == 1).all(axis=1)) & (steps.shape[1] >= (1 if numbers[0, 0] == 0 else 2))
        if counting[0] and not counting[1:].any() and numbers[0, 0] in (0, 1):
            return len(numbers) > 2 and not self._recurs_in_labels(index)
        return bool(steps.shape[1] >= 6 and monotone[0] and monotone[1:].mean() < 0.2)

    def _recurs_in_labels(self, index: int) -> bool:
        labels = self.excerpt.texts[index:, ~self.valued]
        return bool(((labels[1:] == labels[0]) & (labels[0] != "")).any())

    def _is_units(self, index: int) -> bool:
        cells = self.excerpt.cells(index)
        return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) * 2 > len(cells)

    def is_subheading(self, index: int) -> bool:
        """Units, descriptions or a ruled line between the names and the data."""
        if all(re.fullmatch(r":?[-=_]{3,}:?", cell) for cell in self.excerpt.cells(index)):
            return True
        if self.values[index] or not self.valued.any() or self._recurs_in_labels(index):
            return False
        if not self.misfits[index]:
            return self.width > 1 and all(map(_UNIT.fullmatch, self.excerpt.cells(index)))
        words = self.excerpt.texts[index:, self.valued]
        again = ((words[1:] == words[0]) & (words[0] != "")).any()
        return bool(self._is_units(index) or (self.misfits[index] > 1 and not again))


def _is_detail(cells: list[str]) -> bool:
    """A comment, or a label such as "Batch:" with its value. A form's export ends every name with a colon."""
    return bool(cells and _DETAIL.match(cells[0])) and not (len(cells) > 1 and cells[1].endswith(":"))


def _plain(text: str) -> float:
    return float(text.replace(",", ".")) if re.fullmatch(r"-?[0-9]{1,15}(?:[.,][0-9]+)?", text) else np.nan
