"""The whole search, and the order in which its findings are told."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from engine.core.cache import cached
from engine.core.work import Work
from engine.edits.derivation import sources_of
from engine.explore.findings.finding import Finding
from engine.explore.findings.links import Link, links_among, pair_level, restates_date
from engine.explore.findings.odd_rows import odd_rows
from engine.explore.findings.reversals import reversals
from engine.explore.findings.shared_gaps import shared_gaps
from engine.explore.findings.telling import finding_of
from engine.explore.findings.variables import FEWEST_ROWS, variables_of
from engine.preprocessing.targets import file_column, likely_target
from engine.tables.table import Table

# The chance that a table of noise gives a finding of each sort, shared out among all its tests (Bonferroni).
LINKS_ALPHA, REVERSALS_ALPHA, ODD_ALPHA, GAPS_ALPHA = 0.005, 0.001, 0.004, 0.001
MOST_FINDINGS = 24
MOST_REVERSALS = 4
# What is left of a score for each earlier finding of its kind, and for each earlier mention of one of its columns.
SAME_KIND, SAME_COLUMN = 0.8, 0.75
PART_OF_REVERSAL = 0.2
# A reversal with less than this much of the score of a difference does not stand in for it.
OUTSHONE = 0.75
# Squared correlation from which a finding about one column is hardly news about the other.
KINDRED = 0.8


def findings(table: Table, work: Work | None = None) -> list[Finding]:
    """What is worth a look in the table, best first. The same table always gives the same."""
    return list(_search(table, work or Work()))


@cached()
def _search(table: Table, work: Work) -> list[Finding]:
    if len(table) < FEWEST_ROWS:
        return []
    with np.errstate(all="ignore"):  # numbers near the largest possible overflow, harmlessly, in pictures and spreads
        variables = variables_of(table, work.part(0, 0.2, "Ranking values"))
        links = links_among(variables, pair_level(variables, LINKS_ALPHA), work.part(0.2, 0.7, "Comparing columns"))
        turned = reversals(variables, REVERSALS_ALPHA, work.part(0.7, 0.8, "Looking within groups"))
        odd = odd_rows(variables, links, ODD_ALPHA, work.part(0.8, 0.9, "Looking for odd rows"))
        gaps = shared_gaps(table, GAPS_ALPHA, work.part(0.9, 0.95, "Comparing gaps"))
        links = [link for link in links if not (restates_date(link) or _is_made_so(link, table))]
        related = work.part(0.95, 1).map(partial(finding_of, outcome=likely_target(table)), links)
    original = _families(links)
    turned = _distinct(turned, original)
    return _varied([*turned, *_beside(related, turned, original), *odd, *gaps], original)


def _is_made_so(link: Link, table: Table) -> bool:
    """It is no news that each month's file holds that month, or that a formula follows its own columns."""
    x, y = link.x.name, link.y.name
    derived = not link.alike and (x in sources_of(table, y) or y in sources_of(table, x))
    return derived or (link.y.dated and x == file_column(table))


def _families(links: list[Link]) -> dict[str, str]:
    """For each column that has near-copies, one name that stands for them all."""
    families = DisjointSet(each.name for link in links for each in link.members)
    for link in links:
        if link.effect >= KINDRED and (link.monotone or not (link.x.graded or link.y.graded)):
            for each in link.members:
                families.merge(link.x.name, each.name)
    return {name: families[name] for name in families}


def _distinct(turned: list[Finding], original: dict[str, str]) -> list[Finding]:
    """The best reversals, of which no two share two columns or near-copies of them."""
    kept: list[Finding] = []
    for finding in sorted(turned, key=lambda each: -each.score):
        own = _standing_for(finding.columns, original)
        if all(len(own & _standing_for(each.columns, original)) < 2 for each in kept):
            kept.append(finding)
    return kept[:MOST_REVERSALS]


def _beside(related: list[Finding], turned: list[Finding], original: dict[str, str]) -> list[Finding]:
    """A relation that reverses would mislead by itself, and the differences between its groups are told already."""
    pairs = [_standing_for(each.columns[:2], original) for each in turned]
    kept = []
    for finding in related:
        own = _standing_for(finding.columns, original)
        told = len(own) > 1 and any(
            own < _standing_for(each.columns, original) and each.score >= OUTSHONE * finding.score for each in turned
        )
        if own not in pairs:
            kept.append(replace(finding, score=finding.score * PART_OF_REVERSAL) if told else finding)
    return kept


def _standing_for(names: tuple[str, ...], original: dict[str, str]) -> set[str]:
    return {original.get(name, name) for name in names}


def _varied(found: list[Finding], original: dict[str, str]) -> list[Finding]:
    """Each next is the one that adds most, so that neither one kind nor one column fills the page."""
    chosen: list[Finding] = []
    kinds: Counter[str] = Counter()
    mentions: Counter[tuple[bool, str]] = Counter()

    def subjects(finding: Finding) -> list[tuple[bool, str]]:
        # A column's odd rows and gaps are news even after its relations.
        return [(finding.kind in ("odd_rows", "gaps"), name) for name in _standing_for(finding.columns, original)]

    def worth(finding: Finding) -> float:
        repeats = max(mentions[each] for each in subjects(finding))
        return finding.score * SAME_KIND ** kinds[finding.kind] * SAME_COLUMN**repeats

    while found and len(chosen) < MOST_FINDINGS:
        chosen.append(best := max(found, key=worth))
        found = [each for each in found if each is not best]
        kinds[best.kind] += 1
        mentions.update(subjects(best))
    return chosen
