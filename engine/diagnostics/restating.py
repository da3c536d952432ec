"""Inputs that only restate the target: a copy, a recoding, a band or another unit. No new row could have them yet.

An honest input, however strong, has noise of its own. These have none beyond rounding and the odd slip.
"""

from bisect import bisect_right

import numpy as np

from engine.core.work import Work
from engine.diagnostics.evidence import (
    FEWEST_ROWS,
    SETTLES,
    SIGNIFICANCE,
    likeness_within,
    log_orders,
    ranks,
    sample_for,
    values_at,
)
from engine.edits.derivation import sources_of
from engine.tables.column import Column
from engine.validation.dataset import Dataset

MOST_LABELS, MOST_BANDS = 12, 30
SLIPS = 0.02
NEAR = 0.5
# A smooth curve through fewer points than this can keep their order although it has noise.
FEWEST_FOR_ORDER = 50
# Rows that stand this many usual steps apart at an edge are two real groups, not one amount that was cut.
WIDE_GAP = 8


def restatements(dataset: Dataset, witnesses: np.ndarray, work: Work) -> dict[str, str]:
    """Each such input, with the ending of a “restates” code. `witnesses` are the places of the rows to judge by."""
    found = _made_by_steps(dataset)
    outcomes = [(dataset.answer_column, bool(dataset.classes))]
    if dataset.events is not None:
        outcomes.append((Column(dataset.event, "number", dataset.events.copy()), True))
    for outcome, classes in outcomes:
        rows = sample_for(outcome, classes, witnesses)
        answers, needed = outcome.data[rows], np.log(len(dataset.columns) / SIGNIFICANCE)
        if len(rows) < FEWEST_ROWS or log_orders(answers) < needed:
            continue
        firsts = np.unique(answers, return_index=True)[1]
        amounts = len(firsts) > 2 and dataset.table[outcome.name].continuous
        in_file = np.diff(outcome.data)
        sorted_by_target = bool((in_file >= 0).all() or (in_file <= 0).all())
        for column in dataset.columns:
            work.check()
            values, how = values_at(column, rows), ""
            if column.kind == "date" and not column.gap_count:
                continue
            if classes:
                how = _of_classes(values, column, answers.astype(np.int64), needed)
            if not how and amounts and not (column.continuous and _zigzags(values[firsts])):
                how = _of_amounts(values, column, answers, needed, sorted_by_target)
            if how:
                found.setdefault(column.name, how)
    return found


def _made_by_steps(dataset: Dataset) -> dict[str, str]:
    table = dataset.table
    if not table.steps:
        return {}
    own, found = sources_of(table, dataset.target), {}
    for column in dataset.columns:
        if (made := dataset.target in (sources := sources_of(table, column.name))) or column.name in own:
            roots = {name for name in own if sources_of(table, name) == {name}}
            if made or roots <= sources:
                found[column.name] = "made" if made else "source"
    return found


def _of_classes(values: np.ndarray, column: Column, answers: np.ndarray, needed: float) -> str:
    """A number that a threshold cuts into the classes is not one: it may well have been measured first."""
    gaps, classes = np.isinf(values), len(np.unique(answers))
    if log_orders(gaps) >= needed and likeness_within(gaps, answers, True) >= SETTLES:
        return "gaps"
    labels = len(np.unique(values[~gaps]))
    few = labels <= (classes if column.continuous else min(max(MOST_LABELS, 2 * classes), len(values) / 5))
    return "recoding" if few and _settles(values, answers) else ""


def _settles(values: np.ndarray, answers: np.ndarray) -> bool:
    codes, classes = np.unique(values, return_inverse=True)[1], answers.max() + 1
    counts = np.bincount(codes * classes + answers, minlength=(codes.max() + 1) * classes).reshape(-1, classes)
    wrong = len(answers) - counts.max(axis=1).sum()
    return bool(wrong <= SLIPS * (len(answers) - counts.sum(axis=0).max()))


def _zigzags(values: np.ndarray) -> bool:
    """A quick look at values in the order of the answers, which spares most inputs the full one."""
    steps = np.diff(values[np.isfinite(values)])
    return bool(min(np.sum(steps > 0), np.sum(steps < 0)) > 2 + len(steps) / 5)


def _of_amounts(values: np.ndarray, column: Column, answers: np.ndarray, needed: float, sorted_by_target: bool) -> str:
    known = np.isfinite(values)
    values, answers = values[known], answers[known]
    if len(values) < FEWEST_ROWS or log_orders(values) < needed:
        return ""
    _, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
    order = ranks(answers)
    if not column.continuous:
        if len(sizes) > len(values) / 5:
            return ""
        codes = np.argsort(np.argsort(np.bincount(codes, order) / sizes))[codes]
    if np.ptp(order) == 0 or abs(together := np.corrcoef(codes, order)[0, 1]) < NEAR / 5:
        return ""
    codes = codes if together > 0 else -codes
    by_answer = np.lexsort((codes, answers))
    ordered, allowed = codes[by_answer], SLIPS * (len(codes) - sizes.max())
    if np.count_nonzero(np.diff(ordered) < 0) > allowed or _out_of_order(ordered) > allowed:
        return ""
    if len(sizes) <= min(MOST_BANDS, len(values) / 5):
        return _how_banded(answers[by_answer], ordered)
    straight = column.continuous and _is_straight(values, answers)
    return "unit" if straight or (len(values) >= FEWEST_FOR_ORDER and not sorted_by_target) else ""


def _out_of_order(values: np.ndarray) -> int:
    """The fewest to remove for the rest never to fall."""
    ends: list[int] = []
    for value in values.tolist():
        place = bisect_right(ends, value)
        ends[place : place + 1] = [value]
    return len(values) - len(ends)


def _how_banded(answers: np.ndarray, bands: np.ndarray) -> str:
    """Both are in the order of the answers."""
    distinct, edges = np.unique(answers), np.flatnonzero(np.diff(bands) > 0)
    if len(distinct) <= len(edges) + 1:
        return "recoding"
    steps, at = np.diff(distinct), np.searchsorted(distinct, answers[edges]).clip(max=len(distinct) - 2)
    around = [np.delete(steps[max(each - 10, 0) : each + 11], min(each, 10)).mean() for each in at]
    return "bands" if np.median(steps[at] / around) < WIDE_GAP else ""


def _is_straight(values: np.ndarray, answers: np.ndarray) -> bool:
    """Whether a line joins them to within their rounding."""
    x, y = (each / np.abs(each).max() for each in (values, answers))
    x, y = x - x.mean(), y - y.mean()
    slope = x @ y / (x @ x)
    rounding = abs(slope) * _resolution(values) + _resolution(answers)
    return bool(np.quantile(np.abs(y - slope * x), 1 - SLIPS) <= rounding)


def _resolution(values: np.ndarray) -> float:
    """The last decimal place in use, as a share of the largest value."""
    largest = np.abs(values).max()
    places = (10.0**-decimals for decimals in range(9) if largest < 1e12)
    unit = next((each for each in places if np.allclose(values / each, np.round(values / each), 0, 1e-4)), 0.0)
    return float(max(unit / largest, 1e-6))
