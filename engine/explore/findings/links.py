"""Which pairs of columns are related, leaving out those that stronger relations account for."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from engine.core.work import Work
from engine.explore.findings.screen import candidates
from engine.explore.findings.seasons import Season, seasons_of
from engine.explore.findings.significance import (
    OTHER_SHARE,
    PLAIN_SHARE,
    BinnedFit,
    correlation,
    fit_bins,
    table_effect,
)
from engine.explore.findings.variables import Variable, both_filled

MOST_TESTED = 1_500
MOST_LINKS = 50
# Squared rank correlation from which two columns say the same thing.
COPY = 0.97
EXACT = 0.99999
# A fit is monotone if a straight line through the ranks has this much of it.
STRAIGHT = 0.8
# From this correlation between one row and the next, a column wanders like a share price.
WANDERING = 0.9


@dataclass(frozen=True, eq=False)
class Link:
    """How `y` goes with `x`: by its `level`, its `spread`, or in some other way that a `table` of counts shows.

    `r` is the rank correlation, where both have an order. `alike` holds more columns that move with both.
    """

    x: Variable
    y: Variable
    form: Literal["level", "spread", "table"]
    effect: float
    fit: BinnedFit | None = None
    r: float = 0.0
    seasons: tuple[Season, ...] = ()
    alike: tuple[Variable, ...] = ()

    @property
    def monotone(self) -> bool:
        return self.x.graded and self.y.graded and not self.seasons and self.r**2 >= STRAIGHT * self.effect

    @property
    def members(self) -> tuple[Variable, ...]:
        return (self.x, self.y, *self.alike)


def pair_level(variables: list[Variable], alpha: float) -> float:
    return alpha / max(len(variables) * (len(variables) - 1) / 2, 1)


def links_among(variables: list[Variable], level: float, work: Work) -> list[Link]:
    """A maximum spanning forest, as Chow and Liu's: two columns that stronger links already join get none."""
    if len(variables) < 2:
        return []
    pairs = candidates(variables, work.part(0, 0.7))
    joined, tested = DisjointSet(range(len(variables))), 0
    links: list[Link] = []
    for place, (first, second) in enumerate(pairs):
        if joined.connected(first, second):
            continue
        work.report(0.7 + 0.3 * max(place / len(pairs), len(links) / MOST_LINKS))
        tested += 1
        if link := link_between(variables[first], variables[second], level):
            joined.merge(first, second)
            links = _added(links, link)
        if len(links) == MOST_LINKS or tested == MOST_TESTED + len(variables):
            break
    return links


def link_between(one: Variable, other: Variable, level: float) -> Link | None:
    """`one` goes across, unless the other is the date or the groups, or says much more about it."""
    if (other.graded, not other.dated, other.measured) < (one.graded, not one.dated, one.measured):
        one, other = other, one
    r = 0.0 if one.ranks is None or other.ranks is None else correlation(one.ranks, other.ranks)
    timed = one.dated and other.measured and not other.dated
    if timed:
        seasons, rest = seasons_of(one, other, level)
        if seasons:
            trend = fit_bins(one.codes, one.size, rest, "ordered", level)
            shares = sum(season.share for season in seasons)
            effect = max(shares + (1 - shares) * (trend.effect if trend else 0), seasons[0].effect / 2)
            return Link(one, other, "level", min(effect, 1), trend, r, tuple(seasons))
    worth = _worth(one, other, r)
    directions = [(one, other), *([(other, one)] if one.graded and not timed else [])] if other.graded else []
    levels, spreads = [], []
    for x, y in directions:
        basis: Literal["ordered", "nominal"] = "ordered" if x.graded else "nominal"
        if fit := fit_bins(x.codes, x.size, y.order, basis, level, worth):
            levels.append(Link(x, y, "level", fit.effect, fit, r))
        if fit := fit_bins(x.codes, x.size, y.spread, basis, level * OTHER_SHARE / PLAIN_SHARE, worth):
            spreads.append(Link(x, y, "spread", fit.effect, fit, r))
    tables = (
        [Link(one, other, "table", effect, r=r)] if worth == 1 and (effect := table_effect(one, other, level)) else []
    )
    found = [*levels, *spreads, *tables]
    if not found:
        return None
    # The plainest account wins unless another explains far more.
    appeal = {"level": 1.0, "spread": 0.5, "table": 0.25}
    best = max(found, key=lambda link: link.effect * appeal[link.form] * (1.0 if link.x is one else 0.8))
    return best if one.graded else replace(best, effect=max(link.effect for link in found))


def restates_date(link: Link) -> bool:
    """Whether `y` is only the year, month, weekday or hour of the date `x`, or a count of its days."""
    if not (link.x.dated and link.y.measured) or link.y.dated or link.effect < 0.5:
        return False
    filled = both_filled(link.x, link.y)
    seconds, values = link.x.values[filled], link.y.values[filled]
    years = np.floor(seconds).astype(np.int64).astype("datetime64[s]").astype("datetime64[Y]").astype(float)
    if max(correlation(each, values) for each in (seconds, years)) > EXACT:
        return True
    phases = [season.cycle.phases[filled] for season in link.seasons]
    return any(len(np.unique(each + 1j * values)) == len(np.unique(each)) and _counts_up(values) for each in phases)


def _counts_up(values: np.ndarray) -> bool:
    return bool(values.min() in (0, 1) and (values == np.round(values)).all() and values.max() <= 24)


def _worth(one: Variable, other: Variable, r: float) -> float:
    """What a row counts for. Two series that wander down the table often agree by chance (Bartlett's correction)."""
    if not (one.measured and other.measured):
        return 1.0
    steps = [np.diff(each.order) for each in (one, other)]
    if any(not (step < 0).any() or not (step > 0).any() for step in steps):  # the table is sorted by it
        return 1.0
    memory = min(correlation(each.order[1:], each.order[:-1]) for each in (one, other))
    if memory < WANDERING or abs(correlation(*steps)) > max(0.2, 5 / len(steps[0]) ** 0.5):
        return 1.0
    rest = other.order - r * one.order
    kept = memory * max(correlation(rest[1:], rest[:-1]), 0)
    return (1 - kept) / (1 + kept)


def _added(links: list[Link], new: Link) -> list[Link]:
    """Columns that all move together make one link, however many pairs they have."""
    if not _can_gather(new):
        return [*links, new]
    touched = [old for old in links if _can_gather(old) and {new.x, new.y} & set(old.members)]
    for host in touched:
        guest = new.y if new.x in host.members else new.x
        weakest, own = min(correlation(guest.order, each.order) ** 2 for each in (host.x, host.y)), host.r**2
        if weakest >= COPY or (weakest >= 0.7 * own and 1 - weakest <= 1.7 * (1 - own)):
            # The guest brings its own near-copies, but not its other relations.
            brought = [old for old in touched if guest in old.members and old.r**2 <= own]
            brought = [old for old in brought if _moves_with(old, host, weakest)]
            guests = dict.fromkeys([guest, *(each for old in brought for each in old.members)])
            grown = replace(host, alike=(*host.alike, *guests))
            return [grown if old is host else old for old in links if old not in brought]
    return [*links, new]


def _moves_with(link: Link, host: Link, strength: float) -> bool:
    return all(correlation(each.order, host.x.order) ** 2 >= 0.8 * strength for each in (link.x, link.y))


def _can_gather(link: Link) -> bool:
    return link.monotone and link.x.dated == link.y.dated
