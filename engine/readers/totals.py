"""Rows that add up other rows, found by their arithmetic and so in any language.

Rows that are marked alike, by a label or an empty cell, are judged together. They are totals if most of them equal the
sum of the rows since the one before, and chance would hardly ever make them do so.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.work import Work
from engine.tables.cells.labels import TOTAL
from engine.tables.column import Column

PROBED_ROWS = 2_000
MOST_AMOUNTS, MOST_MARKERS, MOST_LEVELS_OF_TOTALS = 12, 3, 4
FEWEST_ROWS = 3
MOST_UNMARKED_PARTS = 500
# The share of tables with no totals in which any would be found.
FALSE_ALARMS, FALSE_ALARMS_AT_END = 1e-3, 1e-2
FEWEST_AGREEING = 0.6
UNMARKED = -1
_ROUND_STEPS = np.outer(10.0 ** np.arange(-4, 10), (1, 2, 2.5, 5)).ravel()


def find_totals(columns: Sequence[Column]) -> np.ndarray:
    """Their places. Totals may stand above their parts, as in official statistics."""
    numbers = [each.data for each in columns if each.kind == "number" and each.gap_count < len(each)]
    rows = len(columns[0])
    if not numbers or rows < FEWEST_ROWS:
        return np.zeros(0, int)
    amounts = numbers if len(numbers) <= MOST_AMOUNTS else numbers[: MOST_AMOUNTS // 2] + numbers[-MOST_AMOUNTS // 2 :]
    labels = [each for each in columns if not each.continuous][:MOST_MARKERS]
    markers = labels + [each for each in columns if each.continuous and each.gap_count][:MOST_MARKERS]
    days = next((each.data for each in columns if each.kind == "date"), np.broadcast_to(np.nan, rows))
    sums = Work().map(_sum_of, amounts) if rows > PROBED_ROWS else []
    for order in (slice(None), slice(None, None, -1)):
        head = slice(PROBED_ROWS) if order.step is None else slice(PROBED_ROWS - 1, None, -1)
        # A long table is searched only if its first rows have totals, or its last is one.
        if rows <= PROBED_ROWS or _ends_in_sum(amounts, sums, order) or _search(amounts, markers, days, head).any():
            found = _search(amounts, markers, days, order)[order]
            if found.any():
                return np.flatnonzero(found)
    return np.zeros(0, int)


@np.errstate(all="ignore")
def _sum_of(values: np.ndarray) -> float:
    """`np.nansum` would first copy the whole column."""
    total = values.sum()
    return float(np.add.reduce(values, where=~np.isnan(values)) if np.isnan(total) else total)


@np.errstate(all="ignore")
def _ends_in_sum(amounts: Sequence[np.ndarray], totals: Sequence[float], order: slice) -> bool:
    ends = [values[order][-3:] for values in amounts]
    sums = [total - np.nancumsum(end[::-1])[::-1] for total, end in zip(totals, ends, strict=True)]
    return bool((np.abs(np.array(sums) / ends - 1) < 1e-3).any())


class _Amounts:
    def __init__(self, values: np.ndarray, exempt: np.ndarray) -> None:
        self.exempt = exempt
        self.values = values = np.where(np.abs(values) < 1e100, values, np.nan)
        self.sizes = np.sort(np.abs(values), axis=0)
        gaps = np.diff(self.sizes, axis=0)
        self.steps = np.where(gaps > 0, gaps, np.inf).min(axis=0)
        units = 10.0 ** -np.arange(7)
        rounded = [~(np.abs(values / unit - np.round(values / unit)) > 1e-6).any(axis=0) for unit in units]
        self.units = np.select(rounded, list(units), 0)
        counted = np.nan_to_num(np.round(values / self.units), posinf=0, neginf=0).clip(-1e18, 1e18)
        self.divisors = np.gcd.reduce(counted.astype(np.int64)) * self.units
        self.found = np.zeros(len(values), bool)
        self.leave_out(self.found)

    def leave_out(self, rows: np.ndarray) -> None:
        self.found = self.found | rows
        parts = np.where(self.found[:, None], 0, np.nan_to_num(self.values))
        self.sums, self.terms = (np.cumsum(np.insert(each, 0, 0, axis=0), axis=0) for each in (parts, 1 * (parts != 0)))

    def evidence(self, rows: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The share of each row's numbers that are sums from its start, and minus the log of the chance of that."""
        stated, sums, terms = (
            self.values[rows],
            self.sums[rows] - self.sums[starts],
            self.terms[rows] - self.terms[starts],
        )
        # Figures that were rounded after they were added up are a little out.
        slack = np.minimum(0.6 * self.units * np.sqrt(terms), 1e-3 * np.abs(stated)) + 1e-11 * np.abs(self.sums[rows])
        agree = (np.abs(sums - stated) <= slack) & (terms > 0) & (stated != 0) & ~self.exempt[rows, None]
        last = self.sums[rows] - self.sums[np.maximum(rows - 1, 0)]
        agree &= (terms < 3) | (np.abs(sums - 2 * last) > slack)  # each of 1, 1, 2, 4, 8 adds up those before
        evidence = np.zeros(len(rows))
        telling = agree & (terms > 1)
        for column in np.flatnonzero(telling.any(axis=0)).tolist():
            at = np.flatnonzero(telling[:, column])
            # Doses of 10, 20 and 30 add up every time that they come round, which is one coincidence.
            endings = stated[at, column] + 1j * last[at, column].round(6)
            _, same, times = np.unique(endings, return_inverse=True, return_counts=True)
            evidence[at] -= np.log(self._chance(column, np.abs(stated[at, column]), slack[at, column])) / times[same]
        return agree.sum(axis=1) / np.maximum((np.abs(stated) > 0).sum(axis=1), 1), evidence

    def _chance(self, column: int, sizes: np.ndarray, slack: np.ndarray) -> np.ndarray:
        """That an ordinary row has such a value: few reach so far, and they spread over many steps."""
        known = self.sizes[: np.searchsorted(self.sizes[:, column], np.nan), column]
        below, through = (np.searchsorted(known, sizes, side) for side in ("left", "right"))
        # A few values lie far apart, yet their last digits still show how fine the steps are.
        steps = np.minimum(self.steps[column], np.maximum(self.divisors[column], _roundness(sizes)))
        spread = (len(known) - below) * np.minimum(np.maximum(steps, 2 * slack) / sizes, 1)
        _, same, times = np.unique(sizes, return_inverse=True, return_counts=True)
        return np.maximum(spread, through - below - times[same]) / len(known)


def _roundness(sizes: np.ndarray) -> np.ndarray:
    """The largest of 1, 5, 10, 25 and the like that divides each."""
    times = sizes[:, None] / _ROUND_STEPS
    return np.where((np.abs(times - np.round(times)) < 1e-6) & (times > 0.5), _ROUND_STEPS, 0).max(axis=1)


@np.errstate(all="ignore")
def _search(amounts: Sequence[np.ndarray], markers: Sequence[Column], days: np.ndarray, order: slice) -> np.ndarray:
    """A mask of the rows in that `order`."""
    count = len(days := days[order])
    markings = [marks for column in markers for marks in _markings(column, order)]
    runs = [_run_starts(column.data[order]) for column in markers if not column.continuous][:2]
    named = np.zeros(count, bool)
    for column in (each for each in markers if 0 < each.level_count <= PROBED_ROWS):
        named |= np.array([*(bool(TOTAL.fullmatch(label)) for label in column.levels), False])[column.data[order]]
    labelled = any(not column.continuous for column in markers)
    # A payment may settle the bills above it, but unlike a total it has a date of its own.
    dated = ~np.isnan(days) & (days != np.append(np.nan, days[:-1])) & ~named
    numbers = _Amounts(np.column_stack([values[order] for values in amounts]), dated)
    chains = [marks for values in numbers.values.T if labelled and (marks := _chain(values)) is not None][:1]
    for _ in range(MOST_LEVELS_OF_TOTALS):
        found = np.zeros(count, bool)
        for marks in markings + chains:
            found[_totals_among(numbers, marks, runs, named, len(markings))] = True
        if not found.any():
            found[_grand_total(numbers, markings)] = True
        if not found.any():
            break
        numbers.leave_out(found)
    return numbers.found


def _markings(column: Column, order: slice) -> Iterator[np.ndarray]:
    """Ways to group the rows: by label, by its first or last word, by being its only use, and by being empty."""
    data = column.data[order]
    if column.gap_count:
        yield np.where(np.isnan(data) if column.continuous else data < 0, 0, UNMARKED)
    if column.labels is None:
        return
    used, codes = np.unique(data, return_inverse=True)
    labels = column.labels.take(pa.array(used, mask=used < 0)).fill_null("")
    yield np.where(data < 0, UNMARKED, codes)
    lone = (np.bincount(codes)[codes] == 1) & (data >= 0)
    if 1 < lone.sum() < len(data) / 2:
        yield np.where(lone, 0, UNMARKED)
    for word in (r"^(\S+?)[\s:]+\S.*$|^([^\x00-\x{2e7f}]{2}).+$", r"^.*\S\s+(\S+)$|^.+([^\x00-\x{2e7f}]{2})$"):
        words = pc.dictionary_encode(pc.replace_substring_regex(labels, word, r"\1\2"))
        if len(words.dictionary) < len(labels):
            yield np.where(data < 0, UNMARKED, words.indices.to_numpy()[codes])


def _chain(values: np.ndarray) -> np.ndarray | None:
    """Regions among their towns have no mark but this: from end to end, each adds up the rows since the one before."""
    if np.count_nonzero(values[2:] == values[1:-1] + values[:-2]) > len(values) / 2:
        return None  # each of 1, 1, 2, 3, 5 adds up the two before
    marks, start, longest = np.full(len(values), UNMARKED), 0, 0
    while True:
        run = np.nan_to_num(values[start : start + MOST_UNMARKED_PARTS])
        sums = np.flatnonzero((np.abs(np.cumsum(run) - 2 * run) < 1e-9 * np.abs(run))[2:])
        if not len(sums):
            break
        start, longest = start + sums[0] + 3, max(longest, sums[0] + 3)
        marks[start - 1] = 0
    return marks if np.count_nonzero(marks == 0) > 2 and len(values) - start < longest else None


def _run_starts(codes: np.ndarray) -> np.ndarray:
    """For each row, where the run of equal labels that ends just above it began."""
    places = np.arange(len(codes))
    return np.append(0, np.maximum.accumulate(np.where(np.append(True, codes[1:] != codes[:-1]), places, 0))[:-1])


def _totals_among(
    numbers: _Amounts, marks: np.ndarray, runs: Sequence[np.ndarray], named: np.ndarray, markings: int
) -> np.ndarray:
    rows = np.flatnonzero((marks != UNMARKED) & ~numbers.found & ~np.isnan(numbers.values).all(axis=1))
    if not len(rows):
        return rows
    rows = rows[np.argsort(marks[rows], kind="stable")]
    group = marks[rows]
    since = np.where(np.append(False, group[1:] == group[:-1]), np.append(0, rows[:-1] + 1), 0)
    tried = [numbers.evidence(rows, starts) for starts in (since, *(run[rows] for run in runs))]
    share, evidence = np.max(tried, axis=0)
    members = np.bincount(group)
    # One column may do for several rows. A lone row could match in one of many by design, as a closing balance does.
    agree = share >= np.where(members[group] > 2, 1e-9, 0.5)
    evidence = np.where(agree & (evidence > 0), evidence - np.log(len(tried) * FALSE_ALARMS_AT_END ** named[rows]), 0)
    agreeing = np.bincount(group, agree)
    weight = np.bincount(group, evidence) - (members - agreeing) * np.log(members + 1)
    sure = (agreeing >= FEWEST_AGREEING * members) & (
        weight > np.log(markings * np.count_nonzero(members) / FALSE_ALARMS)
    )
    return rows[agree & sure[group]]


def _grand_total(numbers: _Amounts, markings: Sequence[np.ndarray]) -> np.ndarray:
    """The last row needs less evidence, unless it bears an ordinary row's label. Their mean may come after the sum."""
    rows = np.flatnonzero(~np.isnan(numbers.values).all(axis=1))[-2:]
    if len(rows) < 2:
        return rows[:0]
    share, evidence = numbers.evidence(rows, np.zeros(2, int))
    means = numbers.sums[rows[0]] / np.maximum(np.count_nonzero(~np.isnan(numbers.values[: rows[0]]), axis=0), 1)
    stated = numbers.values[rows[1]]
    averaged = np.abs(stated - means) <= np.where(stated % 1, np.maximum(0.51 * numbers.units, 0.051), 0.51)
    if share[0] >= 0.5 and 2 * averaged.sum() >= np.count_nonzero(~np.isnan(stated)) and not numbers.found[rows[1]]:
        return rows if evidence[0] > -np.log(FALSE_ALARMS_AT_END) else rows[:0]
    last = rows[1]
    apart = any(
        marks[last] != UNMARKED and not ((marks == marks[last]) & ~numbers.found)[:last].any() for marks in markings
    )
    allowed = FALSE_ALARMS_AT_END if apart else FALSE_ALARMS**2 if markings else FALSE_ALARMS
    # Where most columns hold rates and means, the few sums must be all the more exact.
    sure = evidence[1] > -np.log(allowed if share[1] >= 0.5 else allowed * FALSE_ALARMS_AT_END)
    return rows[1:] if sure and not numbers.found[last] else rows[:0]
