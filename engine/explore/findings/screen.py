"""A quick look at every pair of columns on a sample, to choose those worth a proper test."""

from functools import cache

import numpy as np
from scipy import sparse, special

from engine.core.sampling import sample_rows
from engine.core.work import Work
from engine.explore.findings.seasons import cycles_of
from engine.explore.findings.significance import LEAST_EFFECT, Basis, contrasts, most_degrees
from engine.explore.findings.variables import FEWEST_ROWS, Variable, standardised
from engine.tables.column import code_counts

FEWEST_SAMPLED, MOST_SAMPLED = 300, 10_000
MOST_PRODUCTS = 3_000_000_000
# With more columns than this, only the broad shapes are sought.
WIDE = 600
WIDE_MERGING, WIDE_DEGREES = 4, 8
MOST_INDICATORS, WIDE_INDICATORS = 12, 3
PARTNERS = 20
CHANCE_CANDIDATES = 20
# So that a trend is told by the date, and not by a count of days beside it.
DATE_FAVOUR = 1.1
# Telling one level from the rest is easier than explaining a whole column.
INDICATOR_WEIGHT = 0.75


def candidates(variables: list[Variable], work: Work) -> list[tuple[int, int]]:
    """The places of pairs that may be related, strongest first."""
    count, total = len(variables), len(variables[0].codes)
    wide = count > WIDE
    rows = sample_rows(total, int(np.clip(MOST_PRODUCTS // (2 * count**2), FEWEST_SAMPLED, MOST_SAMPLED)), 1)
    features = [_responses(each, rows, wide) for each in variables]
    widths = [len(each) for each in features]
    starts = np.cumsum([0, *widths[:-1]])
    responses = np.stack([feature for each in features for feature in each], axis=1)
    filled = np.array([each.codes[rows] >= 0 for each in variables], np.float32)
    present, chance = filled.sum(axis=1), min(1e-3, CHANCE_CANDIDATES / count**2)
    critical = cache(lambda degrees: special.chdtri(degrees, chance))
    weights = np.array([1 if each.graded else INDICATOR_WEIGHT for each in variables])

    strengths: dict[tuple[int, int], float] = {}
    for place, variable in enumerate(variables):
        work.report(place / count)
        shared = present if present[place] == len(rows) else filled @ filled[place]
        overlap = np.repeat(np.maximum(shared, 1), widths)
        best = np.zeros(len(overlap))
        for codes, size, basis in _predictors(variable, rows, wide):
            for degrees, explained in _explained(codes, size, basis, responses, wide):
                statistic = explained * (present[place] / overlap)
                best = np.maximum(best, np.where(statistic > critical(degrees), (statistic - degrees) / overlap, 0))
        by_partner = np.where(shared >= FEWEST_ROWS, np.maximum.reduceat(best, starts), 0)
        by_partner *= weights if variable.graded else 1
        by_partner[place] = 0
        favour = DATE_FAVOUR if variable.dated else 1
        hopeful = np.flatnonzero(by_partner > LEAST_EFFECT / 2)
        for other in hopeful[np.argsort(-by_partner[hopeful], kind="stable")[:PARTNERS]].tolist():
            pair = (min(place, other), max(place, other))
            strengths[pair] = max(strengths.get(pair, 0), by_partner[other] * favour)
    return sorted(strengths, key=lambda pair: -strengths[pair])


def _responses(variable: Variable, rows: np.ndarray, wide: bool) -> list[np.ndarray]:
    if variable.ranks is None:
        codes = variable.codes[rows]
        commonest = np.argsort(-variable.counts(), kind="stable")[: WIDE_INDICATORS if wide else MOST_INDICATORS]
        return [standardised(np.where(codes < 0, np.nan, codes == level)) for level in commonest]
    ranks = variable.ranks[rows]
    return [standardised(ranks), *([standardised(np.abs(ranks - 0.5))] if variable.graded and not wide else [])]


def _predictors(variable: Variable, rows: np.ndarray, wide: bool) -> list[tuple[np.ndarray, int, Basis]]:
    codes = variable.codes[rows]
    if not variable.graded:
        return [(codes, variable.size, "nominal")]
    merging = WIDE_MERGING if wide and variable.size > WIDE_MERGING * WIDE_DEGREES else 1
    own: tuple[np.ndarray, int, Basis] = (codes // merging, -(-variable.size // merging), "ordered")
    return [own, *((cycle.phases[rows], len(cycle.names), "cyclic") for cycle in cycles_of(variable))]


def _explained(
    codes: np.ndarray, size: int, basis: Basis, responses: np.ndarray, wide: bool
) -> list[tuple[int, np.ndarray]]:
    """For each test, its degrees of freedom and the sum of squares that it explains of every response."""
    counts = code_counts(codes, size)
    if np.count_nonzero(counts) < 2 or counts.sum() < FEWEST_ROWS:
        return []
    members = np.argsort(codes, kind="stable")[len(codes) - counts.sum() :]
    ones = np.ones(len(members), np.float32)
    sums = sparse.csr_array((ones, members, np.append(0, np.cumsum(counts))), (size, len(codes))) @ responses
    if basis == "nominal":
        between = (1 / np.maximum(counts, 1)).astype(np.float32) @ sums**2 - sums.sum(axis=0) ** 2 / counts.sum()
        return [(int(np.count_nonzero(counts)) - 1, between)]
    weights, steps = contrasts(counts, basis, WIDE_DEGREES if wide else most_degrees(int(counts.sum())))
    squares = (weights.astype(np.float32) @ sums) ** 2
    return [(degrees, squares[:degrees].sum(axis=0)) for degrees in steps]
