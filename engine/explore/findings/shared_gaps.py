"""Columns whose gaps fall in the same rows."""

import numpy as np
from scipy import stats

from engine.core import wording
from engine.core.sampling import sample_rows
from engine.core.work import Work, blocks
from engine.explore.builder.spec import ChartSpec
from engine.explore.findings import miniatures
from engine.explore.findings.finding import Finding
from engine.preprocessing.screening import unsuitable
from engine.tables.column import Column
from engine.tables.table import Table

FEWEST_GAPS = 3
LEAST_CORRELATION = 0.3
MOST_CELLS = 10_000_000
MOST_FOUND = 10
BLOCK = 128


def shared_gaps(table: Table, alpha: float, work: Work) -> list[Finding]:
    """Fisher's exact test of each pair. A column gathers all those not yet taken whose gaps go with its own."""
    columns = [
        each
        for each in table.columns
        if FEWEST_GAPS <= each.gap_count <= len(table) - FEWEST_GAPS and unsuitable(each) != "an ID"
    ]
    if len(columns) < 2:
        return []
    rows = sample_rows(len(table), max(MOST_CELLS // len(columns), 500), 3)
    gaps = np.array([each.gaps[rows] for each in columns], np.float32)
    counts, total = gaps.sum(axis=1).astype(float), len(rows)
    spreads = np.sqrt(np.maximum(counts * (total - counts), 1))
    level, free = alpha / (len(columns) * (len(columns) - 1) / 2), np.ones(len(columns), bool)
    groups = []
    for block in blocks(len(columns), BLOCK):
        work.report(block.start / len(columns))
        for first, shared in enumerate((gaps[block] @ gaps.T).astype(float), block.start):
            if not free[first]:
                continue
            phi = (total * shared - counts[first] * counts) / (spreads[first] * spreads)
            phi[first] = 0
            others = np.flatnonzero(free & (phi >= LEAST_CORRELATION) & (shared >= FEWEST_GAPS))
            if len(others):
                others = others[stats.hypergeom.sf(shared[others] - 1, total, counts[first], counts[others]) <= level]
            if len(others):
                others = others[np.argsort(-phi[others], kind="stable")]
                free[first] = free[others] = False
                score = phi[others[0]] ** 0.5 * (0.4 + 0.3 * min(10 * shared[others[0]] / total, 1))
                groups.append((float(score), [columns[place] for place in (first, *others)]))
    return [_finding(*group) for group in sorted(groups, key=lambda group: -group[0])[:MOST_FOUND]]


def _finding(score: float, columns: list[Column]) -> Finding:
    names, tally = tuple(each.name for each in columns), np.zeros(len(columns[0]), np.int32)
    for column in columns:
        tally += column.gaps
    every, some = np.count_nonzero(tally == len(columns)), np.count_nonzero(tally)
    lacking = "both" if len(columns) == 2 else "all of them"
    if every == some:
        detail = f"the same {every:,} rows lack {lacking}"
    else:
        if every < some / 4 and len(columns) > 2:
            every, lacking = np.count_nonzero(tally > 1), "several"
        detail = f"of the {some:,} rows that lack one, {every:,} lack {lacking}"
    text = f"Gaps in {wording.names(names, 3)} go together: {detail}."
    return Finding("gaps", names, text, ChartSpec(view="gap_map"), score, miniatures.gap_strips(columns))
