"""Describe my sample: the first table of a paper."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from math import isnan, nan

import numpy as np
from scipy import stats

from engine.analyses.analysis import Result, estimates_of
from engine.analyses.choices import (
    MOST_COLUMNS,
    Levels,
    column_option,
    columns_option,
    complete_rows,
    is_grouping,
    reference_option,
    tells_nothing,
)
from engine.analyses.corrections import holm
from engine.analyses.groups.choosing import family_of
from engine.analyses.groups.comparison import Samples, TestOutcome
from engine.analyses.groups.outcomes import (
    ComparedValues,
    count_cell,
    is_comparable,
    mean_cells,
    median_cells,
    on_its_scale,
    split,
    varies,
)
from engine.analyses.groups.repeats import counted, counts_option, subject_codes, subject_option
from engine.analyses.reporting import ALPHA, p_cell
from engine.core import wording
from engine.core.charts import Sheet
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.work import Work
from engine.preprocessing.screening import unsuitable
from engine.tables.cells.words import folded, truth
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_USUAL_LEVELS = 15
# Numbers with so few values, each in so many rows on average, are counted like labels.
MOST_CODES, ROWS_FOR_A_CODE = 5, 5
SKEWED = 1
IMBALANCE = 0.1
INDENT = "\u2003"


@dataclass(frozen=True)
class _Characteristic:
    """Each of the `lines` has a label, then a cell for all rows and one for each group."""

    name: str
    lines: list[list[str]]
    difference: float = nan
    test: TestOutcome | None = None


def options(table: Table) -> tuple[Setting, ...]:
    help = "What to describe. With none ticked, every column is, apart from IDs, dates, free text and the like."
    return (
        columns_option(table, "columns", "Columns", help, is_comparable),
        column_option(table, "group", "Groups", "Gives each group a column of its own.", is_grouping, "None"),
    )


def further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    columns, group = _columns(table, chosen)[0], table[chosen["group"]] if chosen["group"] else None
    counts = counts_option(table, (group or columns[0]).name)
    if group is None:
        return subject_option(table, _lead(columns), []), *counts
    complete_rows([group])
    help = "Reports of randomised trials usually leave them out, as any difference at the start is by chance."
    tests = Setting("tests", "Show p values", help, "flag", True)
    return tests, reference_option(group), subject_option(table, _lead(columns), [group], group), *counts


def _lead(columns: list[Column]) -> Column:
    """The column by which subjects are noticed: the most varied measurement."""
    return max(columns, key=lambda each: (not unsuitable(each), each.continuous, summary_of(each).distinct))


def _columns(table: Table, chosen: Values) -> tuple[list[Column], list[Note]]:
    others = [table[name] for name in chosen["columns"] or table.names if name != chosen["group"]]
    columns = others if chosen["columns"] else list(filter(_is_usual, others))[:MOST_COLUMNS]
    if not columns or not len(table):
        raise InputError("There is nothing to describe; tick a column of numbers or categories that has values.")
    left = [each.name for each in others if each not in columns]
    return columns, [Note.of("columns_not_described", left)] if left else []


def usual_columns(table: Table) -> tuple[str, ...]:
    return tuple(each.name for each in table.columns if _is_usual(each))[:MOST_COLUMNS]


def _is_usual(column: Column) -> bool:
    return is_comparable(column) and column.level_count <= MOST_USUAL_LEVELS and not tells_nothing(column)


def answer(table: Table, chosen: Values, work: Work) -> Result:
    (columns, notes), group = _columns(table, chosen), table[chosen["group"]] if chosen["group"] else None
    rows, lost = complete_rows([group]) if group else (np.arange(len(table)), [])
    rows = counted(table, chosen, rows, notes)
    levels = Levels.of(group, rows) if group else Levels(("",), np.zeros(len(rows), int), False)
    names, codes, base = levels.names, levels.codes, levels.reference(group, chosen) if group else 0
    notes += lost
    if group and len(names) == 1:
        notes.append(Note.of("one_group_described", [group.name], level=names[0]))
    unit, testable = "case" if chosen.get("counts") else "row", len(names) > 1
    if (subjects := subject_codes(table, _lead(columns), chosen["subject"], rows)) is not None:
        firsts, count = np.sort(np.unique(subjects * len(names) + codes, return_index=True)[1]), int(subjects.max()) + 1
        if len(firsts) < len(rows):
            notes.append(Note.of("first_rows_described", [chosen["subject"]], rows=len(rows), subjects=count))
        if len(firsts) > count:
            notes.append(Note.of("shared_subjects_untested", [chosen["subject"]]))
        rows, codes, testable = rows[firsts], codes[firsts], testable and len(firsts) == count
        unit = "subject" if len(firsts) == count else unit
    roles = chosen.get("counts"), None if subjects is None else chosen["subject"]
    found, columns = [], [each for each in columns if each.name not in roles] or columns
    for done, column in enumerate(columns):
        work.report(done / len(columns))
        found.append(_characteristic(column, rows, codes, len(names), base, testable))

    tests = [each.test or TestOutcome("", nan, nan) for each in found]
    adjusted = holm(np.array([each.p for each in tests]))
    estimates = estimates_of(
        {"term": each.name, "estimate": each.difference, "statistic": test.statistic, "p": test.p, "p_holm": p}
        for each, test, p in zip(found, tests, adjusted, strict=True)
    )
    with_p = testable and chosen["tests"]
    title = "Characteristics of the sample" + (f", by {group.name}" if group else "")
    sheet = _sheet(title, found, names, np.bincount(codes), base, with_p)
    summary = f"{wording.count(len(rows), unit)} described in {wording.count(len(found), 'characteristic')}"
    if len(names) > 1:
        sizes = (f"{wording.quoted(name)} ({size:,})" for name, size in zip(names, np.bincount(codes), strict=True))
        summary += f", in the groups {wording.listed(sizes)}. {_balance(found, adjusted if with_p else None)}"
    else:
        summary += ", by n (%), mean (SD), or median (quartiles) where skewed."
    methods = (
        "Categories are described by n (%) of those with a value, and numbers by mean (SD), or by median (quartiles) "
        f"where skewed. {_comparisons(found, names, base, with_p)}"
    )
    return Result(title, summary, estimates, tuple(notes), (), (sheet,), methods.strip())


def _characteristic(
    column: Column, rows: np.ndarray, codes: np.ndarray, groups: int, base: int, testable: bool
) -> _Characteristic:
    outcome = _values(column)
    whole = [outcome.values[rows], *(split(outcome.values[rows], codes, groups) if groups > 1 else [])]
    samples, name, kind = [each[~np.isnan(each)] for each in whole], column.name, str(outcome.kind)
    name += f" ({column.style.unit})" if column.style.unit and column.style.unit not in name else ""
    if not len(samples[0]):
        lines = [[name, *["–"] * len(samples)]]
    elif kind == "number" and _is_skewed(samples[1:] or samples):
        kind, lines = "ranked", [[f"{name}, median (quartiles)", *median_cells(samples)]]
    elif kind == "number":
        lines = [[f"{name}, mean (SD)", *mean_cells(samples)]]
    else:
        cells = [[count_cell(each, level) for each in samples] for level in range(len(outcome.levels))]
        if [truth(folded(level).rpartition(" ")[2]) for level in outcome.levels] == [False, True]:  # also 0_no, 1_yes
            lines = [[f"{name}: {outcome.levels[1]}, n (%)", *cells[1]]]
        else:
            lines = [[f"{name}, n (%)", *[""] * len(samples)]]
            order = outcome.colours if kind == "binary" else range(len(cells))
            lines += [[INDENT + outcome.levels[int(level)], *cells[int(level)]] for level in order]
    if len(samples[0]) < len(rows):
        lines.append([f"{INDENT}Missing", *(f"{np.isnan(each).sum():,}" for each in whole)])
    compared = [samples[1 + place] for place in sorted(range(groups), key=lambda at: at != base)] if groups > 1 else []
    compared = [each for each in compared if len(each)]
    if len(compared) < 2 or not varies(samples[0]):
        return _Characteristic(column.name, lines)
    if kind == "number" and not (min(map(len, compared)) > 1 and (any if groups == 2 else all)(map(varies, compared))):
        kind = "ranked"
    differences = [_standardised(*pair, outcome) for pair in combinations(compared, 2)]
    difference = differences[0] if groups == 2 else np.abs(differences).mean()
    return _Characteristic(
        column.name, lines, difference, family_of(kind, "separate").test(compared) if testable else None
    )


def _values(column: Column) -> ComparedValues:
    outcome, summary = ComparedValues.of(column), summary_of(column)
    few = 0 < summary.distinct <= min(MOST_CODES, (len(column) - column.gap_count) / ROWS_FOR_A_CODE)
    if outcome.kind == "number" and few:
        levels, values = Levels.of(column), np.full(len(column), nan)
        values[~column.gaps] = levels.codes
        return ComparedValues(column.name, "nominal", values, levels.names)
    # Every answer is counted, and one such as “don't know” has no rank.
    return replace(outcome, kind="nominal") if outcome.kind == "ordered" and on_its_scale(column)[1] else outcome


def _is_skewed(samples: Samples) -> bool:
    """Within the groups, and by more than twice what chance gives."""
    residuals = np.concatenate([each - each.mean() for each in samples if len(each)])
    return bool(abs(stats.skew(residuals)) > max(SKEWED, 2 * np.sqrt(6 / len(residuals))))


def _standardised(base: np.ndarray, other: np.ndarray, outcome: ComparedValues) -> float:
    """As Austin defines it; for more than two levels, Yang and Dalton's, which has no sign."""
    if outcome.kind in ("number", "binary"):
        spread = np.sqrt(np.mean([each.var(ddof=outcome.kind == "number") for each in (base, other)]))
        return (other.mean() - base.mean()) / spread if spread > 0 else 0 if base[0] == other[0] == base.mean() else nan
    shares = [np.bincount(each.astype(int), minlength=len(outcome.levels)) / len(each) for each in (base, other)]
    if not shares[0] @ shares[1]:
        return nan
    covariance, change = sum(np.diag(each) - np.outer(each, each) for each in shares) / 2, shares[1] - shares[0]
    return float(np.sqrt(np.abs(change @ np.linalg.pinv(covariance, 1e-10, hermitian=True) @ change)))


def _sheet(
    title: str, found: list[_Characteristic], names: tuple[str, ...], sizes: np.ndarray, base: int, with_p: bool
) -> Sheet:
    headings, extra = ["Characteristic", f"All (n = {sizes.sum():,})"], 0 if len(names) == 1 else 1 + with_p
    if extra:
        headings += [
            *(f"{name} (n = {size:,})" for name, size in zip(names, sizes, strict=True)),
            *("SMD", "p")[:extra],
        ]
    rows = []
    for each in found:
        difference = "–" if isnan(each.difference) else f"{round(each.difference, 2) + 0.0:.2f}"
        ends = [difference, p_cell(each.test.p) if each.test else "–"][:extra]
        rows += [(*each.lines[0], *ends), *((*line, *[""] * extra) for line in each.lines[1:])]
    caption = (
        f"Percentages are of those with a value. SD, standard deviation. {_comparisons(found, names, base, with_p)}"
    )
    return Sheet(title, tuple(headings), tuple(rows), caption.strip())


def _comparisons(found: list[_Characteristic], names: tuple[str, ...], base: int, with_p: bool) -> str:
    if len(names) == 1:
        return ""
    against = f"against {wording.quoted(names[base])}" if len(names) == 2 else "averaged over the pairs of groups"
    text = f"SMD is the standardised mean difference, {against}."
    tested = defaultdict(list)
    for each in found:
        if each.test and with_p:
            tested[each.test.method].append(each.name)
    parts = [f"{method} ({wording.listed(columns, MOST_COLUMNS)})" for method, columns in tested.items()]
    return text + f" The p values are two-sided and uncorrected, by {wording.listed(parts, 10)}." * bool(parts)


def _balance(found: list[_Characteristic], adjusted: np.ndarray | None) -> str:
    sized = [each for each in found if not isnan(each.difference)]
    if not sized:
        return "No standardised difference can be given."
    top, over = (
        max(sized, key=lambda each: abs(each.difference)),
        sum(abs(each.difference) > IMBALANCE for each in sized),
    )
    text = (
        f"The largest standardised difference is {top.difference:.2f}, in {wording.quoted(top.name)}; "
        f"{over or 'none'} of {len(sized)} {'is' if over < 2 else 'are'} beyond ±{IMBALANCE}"
    )
    if adjusted is None:
        return f"{text}."
    clear = np.count_nonzero(adjusted < ALPHA)
    text += f", and {clear or 'none'} {'has' if clear < 2 else 'have'} p < {ALPHA} after Holm's correction"
    return f"{text}; the table's p values are uncorrected."
