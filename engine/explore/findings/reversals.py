"""Relations that turn round within groups (Simpson's paradox), or go opposite ways in different groups."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from engine.core import wording
from engine.core.sampling import sample_rows
from engine.core.work import Work
from engine.explore.builder.spec import ChartSpec
from engine.explore.findings import miniatures
from engine.explore.findings.finding import Finding
from engine.explore.findings.miniatures import Extent, Miniature
from engine.explore.findings.significance import correlation, correlation_p
from engine.explore.findings.variables import Variable, both_filled, standardised

MOST_GROUPS = 20
MOST_GROUPINGS = 100
MOST_SAMPLED = 5_000
MOST_CELLS = 2_000_000
# Of the columns that differ most between the groups; and of all, where the groups need not differ.
MOST_DIFFERING, MOST_CROSSED = 60, 200
MOST_TRIED = 6
FEWEST_IN_GROUP = 8
LEAST_OVERALL, LEAST_WITHIN, LEAST_OPPOSED = 0.15, 0.2, 0.3
# Between two columns of yes and no, a correlation of 0.06 is already some six points in a hundred.
LEAST_BETWEEN_SHARES, SHARES_WEIGHT = 0.05, 6
OVERALL_LEVEL = 0.01
AGREEING = 0.9
DIFFERING_Z = 16


def reversals(variables: list[Variable], alpha: float, work: Work) -> list[Finding]:
    ordered = [each for each in variables if each.ranks is not None]
    groupings = [each for each in variables if each.labels and each.size <= MOST_GROUPS]
    groupings = sorted(groupings, key=lambda each: each.column.continuous)[:MOST_GROUPINGS]
    if len(ordered) < 2 or not groupings:
        return []
    rows = sample_rows(len(ordered[0].codes), min(MOST_SAMPLED, MOST_CELLS // len(ordered) + 100), 2)
    ranks = np.stack([standardised(each.order[rows]) for each in ordered], axis=1)
    filled = np.stack([each.codes[rows] >= 0 for each in ordered], axis=1)
    measured = np.flatnonzero([each.measured for each in ordered])[:MOST_CROSSED]
    crossed_level = alpha / 2 / max(len(groupings) * len(measured) * (len(measured) - 1) / 2, 1)
    found: list[Finding | None] = []
    for place, by in enumerate(groupings):
        work.report(place / len(groupings))
        codes = by.codes[rows]
        groups = [members for level in range(by.size) if len(members := np.flatnonzero(codes == level)) > 1]
        if len(groups) < 2:
            continue
        sizes = np.array([filled[members].sum(axis=0) for members in groups], np.float32)
        means = np.array([ranks[members].sum(axis=0) for members in groups]) / np.maximum(sizes, 1)
        within = [(ranks[members] - mean) * filled[members] for members, mean in zip(groups, means, strict=True)]

        between = (sizes * means**2).sum(axis=0)
        between[[each is by for each in ordered]] = 0
        differing = np.flatnonzero(between > 2 * (len(groups) - 1) + DIFFERING_Z)
        differing = np.sort(differing[np.argsort(-between[differing], kind="stable")[:MOST_DIFFERING]])
        overall, pooled = _correlations(ranks[:, differing]), _correlations(np.vstack(within)[:, differing])
        turned = np.where(overall * pooled < 0, np.minimum(np.abs(overall), np.abs(pooled)), 0)
        # Whether groups differ says nothing of the slope within them, so only these pairs count as tests.
        level = alpha / 2 / len(groupings) / max(len(differing) * (len(differing) - 1) / 2, 1)
        for x, y in _best_pairs(turned, LEAST_BETWEEN_SHARES / 2):
            found.append(_simpson(ordered[differing[x]], ordered[differing[y]], by, level))

        scores = np.array([_correlations(each[:, measured]) * (len(each) - 1) ** 0.5 for each in within])
        for x, y in _best_pairs(np.minimum(scores.max(axis=0), -scores.min(axis=0)), 3):
            found.append(_opposed(ordered[measured[x]], ordered[measured[y]], by, crossed_level))
    return [each for each in found if each]


def _correlations(centred: np.ndarray) -> np.ndarray:
    products = centred.T @ centred
    lengths = np.sqrt(np.maximum(np.diag(products), 1e-6))
    return products / np.outer(lengths, lengths)


def _best_pairs(strengths: np.ndarray, least: float) -> Iterator[np.ndarray]:
    pairs = np.argwhere(np.triu(strengths, 1) > least)
    return islice(pairs[np.argsort(-strengths[tuple(pairs.T)], kind="stable")], MOST_TRIED)


def _by_group(x: Variable, y: Variable, by: Variable) -> tuple[list[int], list[np.ndarray], np.ndarray]:
    """The levels with enough rows, those rows, and the correlation in each."""
    codes = np.where(both_filled(x, y), by.codes, -1)
    groups = {level: np.flatnonzero(codes == level) for level in range(by.size)}
    groups = {level: rows for level, rows in groups.items() if len(rows) >= FEWEST_IN_GROUP}
    slopes = np.array([correlation(x.order[rows], y.order[rows]) for rows in groups.values()])
    return list(groups), list(groups.values()), slopes


def _simpson(x: Variable, y: Variable, by: Variable, level: float) -> Finding | None:
    if (y.graded, not y.dated) < (x.graded, not x.dated):
        x, y = y, x
    levels, groups, slopes = _by_group(x, y, by)
    if len(groups) < 2:
        return None
    rows, sizes = np.concatenate(groups), np.array([len(each) for each in groups])
    overall = correlation(x.order[rows], y.order[rows])
    within = correlation(*(np.concatenate([each.order[g] - each.order[g].mean() for g in groups]) for each in (x, y)))
    least = (LEAST_OVERALL, LEAST_WITHIN) if y.graded else (LEAST_BETWEEN_SHARES, LEAST_BETWEEN_SHARES)
    agreeing = slopes * within > 0
    if (
        overall * within >= 0
        or abs(overall) < least[0]
        or abs(within) < least[1]
        or sizes[agreeing].sum() < AGREEING * len(rows)
        or np.count_nonzero(agreeing) < 2
        or correlation_p(overall, len(rows) - 2) > OVERALL_LEVEL
        or correlation_p(within, len(rows) - len(groups) - 1) > level
    ):
        return None
    each = "each group" if agreeing.all() else "most groups"
    text = (
        f"Over all rows, those with {_high(x)} {_tendency(y, overall)}, "
        f"but within {each} of {by.quoted} it is the reverse."
    )
    strength = min(abs(overall), abs(within)) * abs(within) * (1 if y.graded else SHARES_WEIGHT)
    score = min(1.0, 0.2 + strength**0.3)
    return _finding(x, y, by, text, score, levels, groups)


def _high(x: Variable) -> str:
    if x.graded:
        return f"{'later' if x.dated else 'higher'} {x.quoted}"
    return f"{wording.quoted(x.labels[1])} for {x.quoted}"


def _tendency(y: Variable, r: float) -> str:
    if y.graded:
        return f"tend to have {(('lower', 'higher'), ('earlier', 'later'))[y.dated][r > 0]} {y.quoted}"
    return f"{'more' if r > 0 else 'less'} often have {_high(y)}"


def _opposed(x: Variable, y: Variable, by: Variable, level: float) -> Finding | None:
    if by in (x, y):
        return None
    if y.dated:
        x, y = y, x
    levels, groups, slopes = _by_group(x, y, by)
    # Two independent groups must both be significant, so each needs only the root of the level.
    sure = [correlation_p(r, len(rows) - 2) * len(groups) <= level**0.5 for r, rows in zip(slopes, groups, strict=True)]
    slopes = np.where(sure, slopes, 0)
    if len(groups) < 2 or (weaker := min(slopes.max(), -slopes.min())) < LEAST_OPPOSED:
        return None
    ends = [int(slopes.argmax()), int(slopes.argmin())]
    rising, falling = (wording.quoted(by.labels[levels[end]]) for end in ends)
    text = f"{y.quoted} rises with {x.quoted} where {by.quoted} is {rising}, but falls with it where it is {falling}."
    share = sum(len(rows) for rows, r in zip(groups, slopes, strict=True) if r) / len(x.codes)
    return _finding(x, y, by, text, weaker * share**0.5, [levels[end] for end in ends], [groups[end] for end in ends])


def _finding(
    x: Variable, y: Variable, by: Variable, text: str, score: float, levels: list[int], groups: list[np.ndarray]
) -> Finding:
    if x.measured and y.measured:
        spec = ChartSpec(x.name, y.name, colour=by.name, view="scatter", options={"trend": "straight"})
    else:
        spec = ChartSpec(x.name, y.name, split=by.name)
    return Finding("reversal", (x.name, y.name, by.name), text, spec, float(score), _picture(x, y, by, levels, groups))


def _picture(x: Variable, y: Variable, by: Variable, levels: list[int], groups: list[np.ndarray]) -> Miniature:
    rows = np.concatenate(groups)
    across, up = (Extent.of(each.column, each.values[rows].astype(float)) for each in (x, y))
    clouds, lines = [], []
    for level, members in zip(levels, groups, strict=True):
        places, heights = across(x.values[members]), up(y.values[members])
        if x.graded or y.graded:
            clouds.append(miniatures.dots(places, heights, level, miniatures.MOST_DOTS * len(members) // len(rows) + 5))
        places, heights = places.clip(0, 1), heights.clip(0, 1)
        slope = correlation(places, heights) * heights.std() / max(places.std(), 1e-9)
        ends = np.quantile(places, [0.02, 0.98])
        lines.append(miniatures.line(ends, heights.mean() + slope * (ends - places.mean()), level))
    return miniatures.framed(across, up, *clouds, *lines, legend=tuple((level, by.labels[level]) for level in levels))
