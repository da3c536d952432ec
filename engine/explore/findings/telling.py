"""A link between two columns as a finding: its sentence, its chart and its small picture."""

from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.explore.builder.spec import ChartSpec
from engine.explore.findings import miniatures
from engine.explore.findings.finding import Finding, FindingKind
from engine.explore.findings.links import COPY, Link
from engine.explore.findings.miniatures import Extent, Miniature, MiniMarks
from engine.explore.findings.seasons import Season
from engine.explore.findings.significance import BinnedFit, correlation, cross_counts
from engine.explore.findings.variables import Variable, both_filled, mid_ranks, shown

# One thing measured twice is little news.
COPY_DISCOUNT = 0.55
# A turn counts if the curve comes back by this much of its whole range.
TURN = 0.3
# A straight line has three quarters of its variation in its best single step.
STEP = 0.93
FEWEST_IN_GROUP = 5
MOST_CODES = 6

Told = tuple[FindingKind, str, ChartSpec, Miniature]
Phrases = dict[tuple[int, ...], str]


def finding_of(link: Link, outcome: str) -> Finding:
    """Between two columns of labels, the shares told are those of the likely `outcome`."""
    x, y = link.x, link.y
    if x.dated and y.measured and not y.dated:
        tell = _over_time
    elif link.monotone or (x.measured and y.measured and not _coded(link)):
        tell = _relation
    elif x.measured or y.measured:
        tell = _groups
    else:
        tell = _shares
        if x.name == outcome or (x.size == 2 < y.size and y.name != outcome):
            link = replace(link, x=y, y=x)
    kind, text, spec, miniature = tell(link)
    score = link.effect**0.5 * both_filled(x, y).mean() ** 0.25
    score *= COPY_DISCOUNT if link.effect > COPY and kind not in ("trend", "season") else 1
    return Finding(kind, tuple(each.name for each in link.members), text, spec, float(score), miniature)


def _coded(link: Link) -> bool:
    """A few numbers in no telling order are most likely codes for groups."""
    few = [each for each in (link.x, link.y) if each.labels]
    return len(few) == 1 and few[0].size <= MOST_CODES and (link.fit is None or len(_turns(link.fit)) > 1)


def _points(link: Link) -> tuple[np.ndarray, np.ndarray]:
    filled = both_filled(link.x, link.y)
    return link.x.values[filled].astype(float), link.y.values[filled].astype(float)


def _scatter(link: Link) -> Miniature:
    across, up = _points(link)
    x, y = Extent.of(link.x.column, across), Extent.of(link.y.column, up)
    marks = [miniatures.dots(x(across), y(up))]
    if link.form == "level":
        steps = int(np.clip(len(across) // (25 if link.monotone else 8), 4, 8 if link.monotone else 40))
        middles, typical = miniatures.running(across, up, steps)
        marks.append(miniatures.line(x(middles), y(typical)))
    return miniatures.framed(x, y, *marks)


def _turns(fit: BinnedFit) -> tuple[int, ...]:
    """1 for each rise of the curve and -1 for each fall, in order."""
    curve = fit.curve[fit.counts > 0]
    least, moves = TURN * np.ptp(curve), [0]
    low = high = curve[0]
    for value in curve:
        low, high = min(low, value), max(high, value)
        move = 1 if value - low > least else -1 if high - value > least else 0
        if move and move != moves[-1]:
            moves.append(move)
        if move:
            low = high = value
    return tuple(moves[1:]) or (1,)


def _step(link: Link, fit: BinnedFit) -> float | None:
    """The value of x from which y is at another level, if one step says it all."""
    if np.count_nonzero(fit.counts) < 8 or link.y.size < 8:
        return None
    before, rows = np.cumsum(fit.counts)[:-1], fit.counts.sum()
    explained = np.cumsum(fit.sums)[:-1] ** 2 * rows / np.maximum(before * (rows - before), 1)
    best = int(np.argmax(explained))
    places = mid_ranks(fit.counts) - 0.5
    straight = (places @ fit.sums) ** 2 / (places**2 @ fit.counts)
    if explained[best] < max(STEP * fit.effect * fit.total, 1.1 * straight):
        return None
    return float(link.x.values[link.x.codes > best].min())


def _two_figures(variable: Variable, one: np.ndarray, other: np.ndarray) -> tuple[str, str, str]:
    """What is compared, and its value in two sets of rows. Medians, unless ties make them say nothing."""
    word, figures = "median", [np.median(one), np.median(other)]
    if variable.labels or figures[0] == figures[1]:
        word, figures = "mean", [one.mean(), other.mean()]
    attempts = ([shown(variable.column, each, digits) for each in figures] for digits in range(3, 12))
    first, second = next((texts for texts in attempts if texts[0] != texts[1]), [variable.show(figures[0])] * 2)
    return word, first, second


def _stepping(link: Link, at: float) -> str:
    across, up = _points(link)
    before, after = up[across < at], up[across >= at]
    word, first, second = _two_figures(link.y, before, after)
    way = "up" if correlation(np.sign(link.x.values - at).clip(max=0), link.y.order) > 0 else "down"
    return f"steps {way} where {link.x.quoted} reaches about {link.x.show(at)}, from a {word} of {first} to {second}"


def _relation(link: Link) -> Told:
    x, y = link.x, link.y
    spec = ChartSpec(x.name, y.name)
    if x.measured and y.measured and not x.dated and link.form == "level":
        straight = link.monotone and np.corrcoef(*_points(link))[0, 1] ** 2 > 0.95 * link.effect
        spec = replace(spec, view="scatter", options={"trend": "straight" if straight else "smooth"})
    return "relation", f"{_shape(link)}.", spec, _scatter(link)


def _shape(link: Link) -> str:
    x, y, fit = link.x, link.y, link.fit
    figure, moves = f"(rank correlation {link.r:.2f})", _turns(fit) if fit else ()
    if link.alike:
        names = wording.names((each.name for each in link.members), 4)
        return f"{names} all go together, most closely the first two {figure}"
    if link.form == "spread":
        places: Phrases = {(1,): "high", (-1,): "low", (1, -1): "middling", (-1, 1): "very low or very high"}
        where = f"where {x.quoted} is {places[moves]}" if moves in places else f"at some values of {x.quoted}"
        return f"{y.quoted} is more spread out {where}"
    if fit and (at := _step(link, fit)) is not None:
        return f"{y.quoted} {_stepping(link, at)}"
    if link.monotone and link.r**2 > COPY:
        order = "the same" if link.r > 0 else "opposite"
        return f"{x.quoted} and {y.quoted} put the rows in almost {order} order {figure}"
    # Small ups and downs along a clear rise are no wave.
    if link.monotone or len(moves) == 1 or (len(moves) not in (2, 3) and link.r**2 > link.effect / 2):
        way = (("lower", "higher"), ("earlier", "later"))[y.dated][link.r > 0]
        return f"Rows with {'later' if x.dated else 'higher'} {x.quoted} tend to have {way} {y.quoted} {figure}"
    if moves:
        shapes: Phrases = {(-1, 1): "falls and then rises, in a U shape,", (1, -1): "rises and then falls, in an arch,"}
        return f"{y.quoted} {shapes.get(moves, 'goes up and down in waves')} as {x.quoted} increases"
    return f"{x.quoted} and {y.quoted} go together in a pattern that is no simple rise or fall"


def _over_time(link: Link) -> Told:
    x, y, fit = link.x, link.y, link.fit
    parts = [_seasonal(season) for season in link.seasons[:2]]
    trend_share = 0.0
    if link.form != "level":
        parts.append(f"is spread differently at different times ({x.quoted})")
    elif fit:
        trend_share = fit.effect * (1 - sum(season.share for season in link.seasons))
        parts.insert(0, _trending(link, fit))
    if link.seasons and not fit:
        parts[0] = f"follows a season in {x.quoted}: it {parts[0]}"
    text = f"{y.quoted} {', and '.join(parts)}."
    if link.seasons and link.seasons[0].share > trend_share:
        options = {"period": link.seasons[0].cycle.period}
        return "season", text, ChartSpec(x.name, y.name, view="timeline", options=options), _profile(link)
    return "trend", text, ChartSpec(x.name, y.name), _scatter(link)


def _trending(link: Link, fit: BinnedFit) -> str:
    if (at := _step(link, fit)) is not None:
        return _stepping(link, at)
    moves, over = _turns(fit), f"over time ({link.x.quoted})"
    if len(moves) > 1:
        shapes: Phrases = {(-1, 1): "falls and then rises", (1, -1): "rises and then falls"}
        return f"{shapes.get(moves, 'goes up and down')} {over}"
    way = "rises" if moves[0] > 0 else "falls"
    if link.seasons:  # the ends may lie in different seasons
        return f"{way} {over}"
    across, up = _points(link)
    early, late = np.quantile(across, [0.1, 0.9])
    _, first, last = _two_figures(link.y, up[across <= early], up[across >= late])
    return f"{way} {over}, from about {first} at the start to {last} at the end"


def _seasonal(season: Season) -> str:
    cycle = season.cycle
    high, low = (cycle.names[int(pick(season.profile))] for pick in (np.nanargmax, np.nanargmin))
    return f"is highest {cycle.preposition} {high} and lowest {cycle.preposition} {low} each {cycle.unit}"


def _profile(link: Link) -> Miniature:
    cycle, filled = link.seasons[0].cycle, both_filled(link.x, link.y)
    phases, values, last = cycle.phases[filled], link.y.values[filled], len(cycle.names) - 1
    used = np.unique(phases)
    lower, upper, median = np.array([np.quantile(values[phases == each], [0.25, 0.75, 0.5]) for each in used]).T
    y = Extent.of(link.y.column, np.append(lower, upper), whole=True)
    places, half = (used + 0.5) / (last + 1), 0.3 / (last + 1)
    bars = MiniMarks("bars", np.column_stack([places - half, y(lower), places + half, y(upper)]), opacity=0.45)
    ticks = ((0.0, cycle.names[0]), (1.0, cycle.names[last]))
    return Miniature((bars, miniatures.line(places, y(median))), link.x.name, link.y.name, ticks, y.ticks)


def _sizeable(counts: np.ndarray) -> np.ndarray:
    """The levels with enough rows to be quoted; at least two."""
    order = np.argsort(-counts, kind="stable")
    return np.sort(order[: max(2, np.count_nonzero(counts >= max(FEWEST_IN_GROUP, counts.max() / 100)))])


def _groups(link: Link) -> Told:
    by, y = (link.x, link.y) if link.y.measured and link.x.labels else (link.y, link.x)
    filled = both_filled(by, y)
    codes, values = by.codes[filled], y.values[filled]
    counts = np.bincount(codes, minlength=by.size)
    levels = _sizeable(counts)
    spreading = link.form == "spread" and link.y is y
    heights = np.bincount(codes, (y.spread if spreading else y.order)[filled], by.size)[levels] / counts[levels]
    order = np.argsort(-heights, kind="stable")
    high, low = levels[order[0]], levels[order[-1]]
    first, second = (wording.quoted(by.labels[level]) for level in (high, low))
    if spreading:
        text = f"{y.quoted} is more spread out where {by.quoted} is {first} than where it is {second}"
    elif (link.form == "level" and link.y is y) or np.ptp(heights) > 0.1 or y.counts().max() > len(values) / 2:
        word, most, least = _two_figures(y, values[codes == high], values[codes == low])
        text = f"{y.quoted} differs by {by.quoted}: its {word} is {most} for {first} and {least} for {second}"
    else:
        text = f"The values of {y.quoted} gather in different places for each {by.quoted}"
    drawn = levels[miniatures.extremes(heights)]
    names, groups = [by.labels[level] for level in drawn], [values[codes == level] for level in drawn]
    return "groups", f"{text}.", ChartSpec(by.name, y.name), miniatures.boxes(y.column, by.name, names, groups)


def _shares(link: Link) -> Told:
    """The level of one column whose share differs most surely between the levels of the other."""
    by, y = link.x, link.y
    counts = cross_counts(by.codes, y.codes, (by.size, y.size))
    levels = _sizeable(counts.sum(axis=1))
    counts = counts[levels]
    sizes, overall = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / counts.sum()
    shares = counts / sizes
    telling = 1 if y.size == 2 else int(np.argmax((sizes * (shares - overall) ** 2).sum(axis=0) / (overall + 0.02)))
    shares = shares[:, telling]
    order = np.lexsort((-sizes[:, 0], -shares))
    high, low = order[0], np.lexsort((-sizes[:, 0], shares))[0]
    low = order[-1] if low == high else low
    first, second = (wording.quoted(by.labels[levels[each]]) for each in (high, low))
    text = (
        f"{y.quoted} is {wording.quoted(y.labels[telling])} in {wording.percent(shares[high])} of the rows where "
        f"{by.quoted} is {first}, and in {wording.percent(shares[low])} where it is {second}."
    )
    drawn = miniatures.extremes(shares)
    names = [by.labels[level] for level in levels[drawn]]
    picture = miniatures.share_bars(f"{y.name}: {y.labels[telling]}", by.name, names, shares[drawn])
    return "groups", text, ChartSpec(by.name, y.name, view="shares"), picture
