"""Rows that stand apart, in one column or only in a combination."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage, special, stats

from engine.core import wording
from engine.core.sampling import sample_rows
from engine.core.work import Work
from engine.explore.builder.spec import ChartSpec
from engine.explore.findings import miniatures
from engine.explore.findings.finding import Finding
from engine.explore.findings.links import Link
from engine.explore.findings.miniatures import Extent, Miniature, MiniMarks
from engine.explore.findings.tails import NO_ROWS, Tail, prior_of, tail_shares
from engine.explore.findings.variables import Variable, shown
from engine.tables.column import Column

FEWEST_ROWS = 30
MOST_CONSULTED = 60
LEAST_LINK, MOST_LINKS, MOST_TERMS = 0.25, 20, 4
# In standard deviations of the column: a smaller miss is only rounding, however exact the other rows are.
LEAST_MISS = 0.5
WINDOW = 15
ODD_SCORE = 0.6


def odd_rows(variables: list[Variable], links: list[Link], alpha: float, work: Work) -> list[Finding]:
    """Every row is looked at, even where the relations were judged on a sample."""
    columns = [each.column for each in variables if each.measured]
    made = work.part(0, 0.4).map(lambda column: Tail.of(column.data), columns)
    tails = {column: tail for column, tail in zip(columns, made, strict=True) if tail}
    # A short column says little of its own tail, and the table's other columns help.
    consulted = [list(tails)[place] for place in sample_rows(len(tails), MOST_CONSULTED, 0)]
    shares = tail_shares([tails[each] for each in consulted])
    alone: dict[Column, np.ndarray] = {}
    for column, tail in tails.items():
        work.check()
        prior = prior_of(shares[[each is not column for each in consulted]])
        if len(rows := tail.apart(alpha / len(tails), prior)):
            alone[column] = rows
    found: list[Finding] = []
    for column, rows in alone.items():
        twin = next((place for place, each in enumerate(found) if set(each.rows) == set(rows.tolist())), None)
        if twin is None:
            found.append(_in_one(column, rows, ()))
        else:
            first, *twins = (each for each in alone if each.name in found[twin].columns)
            found[twin] = _in_one(first, alone[first], (*twins, column))

    combinations = list(_combinations(links))
    for place, (y, others, straight) in enumerate(combinations):
        work.report(0.5 + place / len(combinations) / 2)
        usable = ~np.logical_or.reduce([each.gaps for each in (y, *others)])
        for each in (y, *others):
            usable[alone.get(each, NO_ROWS)] = False
        if len(kept := np.flatnonzero(usable)) < FEWEST_ROWS:
            continue
        for misses in _misses(y.data[kept], [each.data[kept] for each in others], others[0].continuous, straight):
            missed = Tail.of(misses)
            if missed and len(rows := kept[missed.apart(alpha / 2 / len(combinations), prior_of(shares), LEAST_MISS)]):
                if not any(2 * len(set(each.rows).intersection(rows.tolist())) >= len(rows) for each in found):
                    found.append(_in_combination(y, others, rows, kept))
                break
    return found


def _combinations(links: list[Link]) -> Iterator[tuple[Column, tuple[Column, ...], bool]]:
    """A column of numbers, those from which it can be foretold, and whether by a rise or fall."""
    partners: dict[Column, list[Column]] = {}
    for link in links[:MOST_LINKS]:
        if link.form != "level" or not link.y.measured or link.y.dated:
            continue
        straight = link.monotone and link.x.measured and not link.x.dated
        for y in link.members[1 : MOST_TERMS + 1]:
            if link.effect >= LEAST_LINK and y.column.kind == "number":
                yield y.column, (link.x.column,), straight
            if straight and y.measured:
                partners.setdefault(y.column, []).append(link.x.column)
                partners.setdefault(link.x.column, []).append(y.column)
    for column, others in partners.items():
        if len(others) > 1:
            yield column, tuple(others[:MOST_TERMS]), True


def _misses(y: np.ndarray, others: list[np.ndarray], ordered: bool, straight: bool) -> Iterator[np.ndarray]:
    """How far each row is from what the others suggest, in standard deviations of `y`."""
    y, x = _scaled(y), others[0]
    if straight:
        yield _off_plane(y, list(map(_scaled, others)))
        if len(others) == 1:  # for a relation that bends or fans out
            scores = [special.ndtri((stats.rankdata(each) - 0.5) / len(y)) for each in (y, x)]
            yield _off_plane(scores[0], scores[1:])
    elif ordered and len(np.unique(x[:2_000])) > WINDOW:
        order, misses = np.argsort(x, kind="stable"), np.empty(len(y))
        misses[order] = y[order] - ndimage.median_filter(y[order], WINDOW, mode="nearest")
        # A row that is the median of its own window says nothing of how far rows stray.
        yield np.where(misses == 0, np.nan, misses)
    else:
        order, misses, spreads = np.argsort(x, kind="stable"), np.full(len(y), np.nan), np.zeros(len(y))
        for rows in np.split(order, np.flatnonzero(np.diff(x[order])) + 1):
            if len(rows) >= WINDOW:
                misses[rows] = y[rows] - np.median(y[rows])
                spreads[rows] = np.quantile(np.abs(misses[rows]), 0.75)
        if (usual := np.median(spreads)) > 0:
            yield misses * usual / np.maximum(spreads, usual)


def _scaled(values: np.ndarray) -> np.ndarray:
    values = values / (np.abs(values).max() or 1)
    return (values - values.mean()) / (values.std() or 1)


def _off_plane(y: np.ndarray, others: list[np.ndarray]) -> np.ndarray:
    """Fitted again without the worst rows, which would otherwise pull the plane towards them."""
    design, near = np.column_stack([np.ones(len(y)), *others]), np.ones(len(y), bool)
    for _ in range(2):
        misses = y - design @ np.linalg.lstsq(design[near].T @ design[near], y[near] @ design[near])[0]
        near = np.abs(misses) <= 6 * np.median(np.abs(misses))
    # Where the other rows fit exactly, they are given a little scatter to be judged by.
    return misses + np.random.default_rng(0).normal(0, 1e-3, len(y))


def _which(rows: np.ndarray) -> str:
    if len(rows) > 3:
        return wording.count(len(rows), "row")
    return f"{'Row' if len(rows) == 1 else 'Rows'} {wording.listed(f'{row + 1:,}' for row in sorted(rows.tolist()))}"


def _in_one(column: Column, rows: np.ndarray, also: Sequence[Column]) -> Finding:
    filled = np.flatnonzero(np.isfinite(column.data))
    rest = np.delete(column.data, rows)
    low, high, farthest = (shown(column, each, 4) for each in (np.nanmin(rest), np.nanmax(rest), column.data[rows[0]]))
    names, one = tuple(each.name for each in (column, *also)), len(rows) == 1
    text = f"{_which(rows)} {'stands' if one else 'stand'} far apart in {wording.names(names, 3)}"
    text += f": {'the first' if also else 'it'} {'is' if one else 'reaches'} {farthest} there"
    text += f", and runs from {low} to {high} in all the others."
    y = Extent.of(column, column.data[filled], whole=True)
    last = len(column) - 1
    marks = (miniatures.dots(filled / last, y(column.data[filled])), _rings(rows / last, y(column.data[rows])))
    picture = Miniature(marks, "Row", column.name, ((0.0, "1"), (1.0, f"{last + 1:,}")), y.ticks)
    score = ODD_SCORE + 0.2 * (0.5 - np.ptp(y(np.array([np.nanmin(rest), np.nanmax(rest)]))))
    return Finding("odd_rows", names, text, ChartSpec(column.name), float(score), picture, tuple(rows.tolist()))


def _rings(x: np.ndarray, y: np.ndarray) -> MiniMarks:
    return MiniMarks("rings", np.column_stack([x, y])[: miniatures.MOST_DOTS // 10])


def _in_combination(y: Column, others: tuple[Column, ...], rows: np.ndarray, kept: np.ndarray) -> Finding:
    x, one = others[0], len(rows) == 1
    text = (
        f"{_which(rows)} {'has' if one else 'have'} an odd combination: {wording.quoted(y.name)} is far from what is "
        f"usual for {'its' if one else 'their'} {wording.names(each.name for each in others)}."
    )
    across, up = (Extent.of(each, each.data[kept].astype(float), whole=True) for each in (x, y))
    cloud = miniatures.dots(across(x.data[kept]), up(y.data[kept]))
    picture = miniatures.framed(across, up, cloud, _rings(across(x.data[rows]), up(y.data[rows])))
    if not x.continuous and x.level_count > 2:  # naming only the ends would suggest a scale
        picture = replace(picture, x_ticks=())
    spec = ChartSpec(
        x.name, y.name, colour=others[1].name if others[1:] else None, view="scatter" if x.continuous else ""
    )
    names = tuple(each.name for each in (*others, y))
    return Finding("odd_rows", names, text, spec, ODD_SCORE, picture, tuple(rows.tolist()))
