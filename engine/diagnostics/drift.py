"""A target that moves with time. Shuffled folds then let a model fill in between moments that it has seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.sampling import sample_rows
from engine.core.tasks import Task
from engine.core.work import Work
from engine.diagnostics.evidence import (
    clustering,
    encoded,
    group_means,
    is_rough,
    rank_correlations,
    ranks,
    residuals,
    telling_inputs,
    values_at,
)
from engine.preprocessing.screening import SERIAL_WORDS, are_years, unsuitable
from engine.tables.column import DAY, Column
from engine.validation.dataset import Dataset
from engine.validation.durations import could_be_follow_up
from engine.validation.row_keys import moments, names_periods
from engine.validation.vocabulary import CLOCKS, MONTHS, ORIGINS, PLACES, words_of

FEWEST_ROWS, FEWEST_ROWS_BY_NUMBERS = 30, 100
FEWEST_YEARS, FEWEST_MONTHS, FEWEST_MOMENTS = 3, 10, 20
# Dates in no order that spread over more than this are more likely births or buildings than a record's own.
LONGEST_UNSORTED_YEARS = 25
UNIX_SECONDS = (6e8, 2.5e9)
ROWS_SAMPLED, MOST_CLOCKS, MOST_SORTERS, MOST_SLOPES = 5_000, 5, 100, 5
STRETCHES, ROWS_FOR_SEASONS = 10, 50_000
# The share of the variance between stretches of time from which a shuffled test is about a tenth too kind.
DRIFTS, SLOPE_DRIFTS, SIGNIFICANCE = 0.05, 0.08, 1e-4
# How alike each row is to the next. With nothing to say that the order is time, it takes a far smoother target.
ALIKE, SMOOTH, STANDARD_ERRORS = 0.2, 0.75, 4
TELLS_TIME, SORTED = 0.9, 0.9


@dataclass(frozen=True)
class Clock:
    """`columns` order the rows, the first most; with none, the file does. A `doubtful` one may be a mere row number."""

    columns: tuple[str, ...]
    doubtful: bool = False


def find_drift(dataset: Dataset, groups: np.ndarray | None, subject: tuple[str, ...], work: Work) -> Clock | None:
    """The clock with which the target moves. `groups` are those of the `subject` columns, if there are any."""
    # Recent rows have shorter follow-up whatever happens to them, so times to an event always move with the date.
    if len(dataset.rows) < FEWEST_ROWS or dataset.task == Task.SURVIVAL:
        return None
    clocks = list(_clocks(dataset, subject, work))[:MOST_CLOCKS]
    for clock in clocks or ([Clock((), True)] if groups is None else []):
        work.check()
        times = moments(dataset, clock.columns)
        work.check()
        if _is_smooth(dataset, clock, times) if clock.doubtful else _drifts(dataset, clock, times, groups):
            return clock
    return None


def _clocks(dataset: Dataset, subject: tuple[str, ...], work: Work) -> Iterator[Clock]:
    """Dates first, then years, then other numbers."""
    taken, found = {dataset.target, dataset.event, *subject}, []
    for column in dataset.table.columns:
        work.check()
        if column.name in taken or column.gap_count > len(column) / 5 or words_of(column.name) & ORIGINS:
            continue
        if not column.continuous:
            if names_periods(column):
                found.append((False, False, Clock((column.name,))))
            continue
        glance = column.data[dataset.rows[:ROWS_SAMPLED]]
        glance = glance[~np.isnan(glance)]
        if len(glance) < 2 or not (_could_count(column, glance) or column.kind == "date" or are_years(glance)):
            continue
        own = Column(column.name, column.kind, column.data[dataset.rows])
        if len(dataset.classes) == 2 and could_be_follow_up(own, dataset.answer_column):
            continue
        if clock := _as_clock(dataset, column, own.data[~own.gaps], bool(subject)):
            found.append((column.kind != "date", not are_years(glance), clock))
    return (clock for *_, clock in sorted(found, key=lambda each: each[:2]))


def _could_count(column: Column, values: np.ndarray) -> bool:
    steps, words = np.diff(values), words_of(column.name)
    whole = (values == np.round(values)).all()
    return bool((whole and values.min() >= 0) or (words <= CLOCKS and ((steps >= 0).all() or (steps <= 0).all())))


def _as_clock(dataset: Dataset, column: Column, values: np.ndarray, of_subjects: bool) -> Clock | None:
    distinct, counts = np.unique(values, return_counts=True)
    steps, words, own = np.diff(values), words_of(column.name), Clock((column.name,))
    one_way = (steps >= 0).all() or (steps <= 0).all()
    # A panel that is sorted by its series starts again with each, and any panel has equal rows at each moment.
    rising = (steps > 0).mean() >= 0.75 or (steps < 0).mean() >= 0.75
    regular = one_way or rising or (counts.var() <= counts.mean() / 4 and counts.mean() >= 2)
    if column.kind == "date":
        daily = len(distinct) >= np.ptp(distinct) / DAY / 2
        return own if regular or daily or np.ptp(distinct) <= LONGEST_UNSORTED_YEARS * 365.25 * DAY else None
    if are_years(values) and (regular or np.ptp(distinct) <= LONGEST_UNSORTED_YEARS):
        month = next((each.name for each in dataset.table.columns if _is_month(each, dataset)), None)
        if month is not None and len(distinct) < FEWEST_MOMENTS:
            return Clock((column.name, month))
        return own if len(distinct) >= FEWEST_YEARS else None
    named, monthly = bool(words & CLOCKS) and words <= CLOCKS | SERIAL_WORDS, words & MONTHS
    if len(distinct) < (FEWEST_MONTHS if named and monthly else FEWEST_MOMENTS):
        return None
    if distinct[-1] <= 12 and _comes_full_circle(dataset, column):
        return None
    if _are_year_months(distinct):
        return own
    if (np.diff(distinct) == 1).mean() >= 0.9:
        if named and (regular or (monthly and distinct[-1] > 12)) and not (of_subjects and distinct[0] <= 0):
            return own
        if counts.max() == 1:
            return Clock(own.columns, True) if one_way and not of_subjects else None
        even = counts.std() <= counts.mean() / (2 if one_way else 5)
        counts_up = regular and even and distinct[0] in (0, 1) and not (named or words <= SERIAL_WORDS)
        return own if counts_up and not _numbers_places(dataset, column) else None
    stamps = UNIX_SECONDS[0] < distinct[0] and distinct[-1] < UNIX_SECONDS[1]
    plenty = len(values) >= FEWEST_ROWS_BY_NUMBERS and len(dataset.columns) > 1
    return own if one_way and plenty and (named or stamps) else None


def _comes_full_circle(dataset: Dataset, months: Column) -> bool:
    """Whether December is about as January was, as with seasons."""
    known = np.flatnonzero(~months.gaps[dataset.rows])
    known = known[sample_rows(len(known), ROWS_FOR_SEASONS, 0)]
    means = group_means(encoded(dataset.answer_column, known), months.data[dataset.rows[known]])[0]
    return bool(np.abs(means[-1] - means[0]).max() < np.ptp(means, axis=0).max() / 2)


def _numbers_places(dataset: Dataset, column: Column) -> bool:
    """Shop 7 is no more like shop 8 than like any other, whereas one month leads to the next."""
    known = np.flatnonzero(~column.gaps[dataset.rows])
    rows = known[sample_rows(len(known), ROWS_SAMPLED, 0)]
    rough = is_rough(encoded(dataset.answer_column, rows), column.data[dataset.rows[rows]])
    return rough or bool(words_of(column.name) & PLACES)


def _is_month(column: Column, dataset: Dataset) -> bool:
    if column.kind != "number" or column.name == dataset.target or column.gap_count:
        return False
    values = column.data[:ROWS_SAMPLED]
    in_turn = np.isin(np.diff(values), (0, 1, -11)).all()
    return bool(np.isin(values, np.arange(1, 13)).all() and values.max() == 12) and (
        bool(in_turn) or not MONTHS.isdisjoint(words_of(column.name))
    )


def _are_year_months(values: np.ndarray) -> bool:
    """As 202403, or 20240315."""
    months = values // 100 if values[0] > 1e7 else values
    return are_years(months // 100) and bool(np.isin(months % 100, np.arange(1, 13)).all())


def telling_time(columns: Sequence[Column], rows: np.ndarray, times: np.ndarray) -> set[str]:
    found = rank_correlations((values_at(each, rows) for each in columns), times[rows])
    return {each.name for each, correlation in zip(columns, found, strict=True) if abs(correlation) >= TELLS_TIME}


def _other_inputs(dataset: Dataset, clock: Clock, rows: np.ndarray, times: np.ndarray) -> list[Column]:
    """Without any that tells the time, as it would explain the drift away."""
    inputs = telling_inputs(dataset, clock.columns)[:MOST_SORTERS]
    clocks = telling_time(inputs, rows, times)
    return [each for each in inputs if each.name not in clocks]


def _drifts(dataset: Dataset, clock: Clock, times: np.ndarray, groups: np.ndarray | None) -> bool:
    """In its level or in an input's effect from one stretch of time to another, or from one row to the next."""
    known = np.flatnonzero(np.isfinite(times))
    rows = known[sample_rows(len(known), ROWS_SAMPLED, 0)]
    if len(rows) < FEWEST_ROWS or np.ptp(times[rows]) == 0:
        return False
    inputs, stretches = _other_inputs(dataset, clock, rows, times), ranks(times[rows]) * STRETCHES // len(rows)
    left = residuals(dataset, rows, inputs)
    answers = encoded(dataset.answer_column, rows)
    levels = [(answers, DRIFTS), (left, DRIFTS)]
    if groups is not None:  # differences between subjects would hide it
        own = np.unique(groups[rows], return_inverse=True)[1]
        levels.append((answers - group_means(answers, own)[0][own], DRIFTS))
    numbers = [each for each in inputs if each.continuous][:MOST_SLOPES]
    for values, least in (*levels, *((left * encoded(each, rows), SLOPE_DRIFTS) for each in numbers)):
        within = stretches
        if groups is not None:  # a subject's rows in one stretch are one witness
            cells = groups[rows] * STRETCHES + stretches
            values, within = group_means(values, cells)[0], np.unique(cells) % STRETCHES
        if (found := clustering(values, within)).share >= least and found.p < SIGNIFICANCE:
            return True
    return groups is None and _likeness_in_turn(dataset, clock, times) > max(ALIKE, STANDARD_ERRORS / len(rows) ** 0.5)


def _likeness_in_turn(dataset: Dataset, clock: Clock, times: np.ndarray) -> float:
    """Of the latest rows, how much of what the inputs leave unexplained each shares with the next."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(times)))
    latest = shuffled[(times >= np.sort(times)[-ROWS_SAMPLED:][0])[shuffled]]
    rows = latest[np.argsort(times[latest], kind="stable")][-ROWS_SAMPLED:]
    left = residuals(dataset, rows, _other_inputs(dataset, clock, rows, times))
    return float((left[1:] * left[:-1]).sum() / max(np.square(left).sum(), 1e-9))


def _is_smooth(dataset: Dataset, clock: Clock, times: np.ndarray) -> bool:
    """A file that was merely sorted, by the target or by an input, is smooth too. So is a curve through one input."""
    head = dataset.answer_column.data[:ROWS_SAMPLED]
    if dataset.task != Task.REGRESSION or rank_correlations([head[1:]], head[:-1])[0] < ALIKE:
        return False
    inputs = [each for each in dataset.columns if each.name not in clock.columns and not unsuitable(each)]
    if not inputs or _likeness_in_turn(dataset, clock, times) < SMOOTH:
        return False
    for column in (dataset.answer_column, *inputs[:MOST_SORTERS]):
        steps = np.diff(column.data[:ROWS_SAMPLED])
        if max(np.mean(steps >= 0), np.mean(steps <= 0)) >= (SORTED if column is dataset.answer_column else 0.99):
            return False
    return True
