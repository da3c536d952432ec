"""How long until it happens: the medians, the shares at chosen times and the test, in words and tables."""

from collections.abc import Iterator, Sequence
from math import floor, isnan, log10
from typing import Any

import numpy as np

from engine.analyses.analysis import Result, estimates_of
from engine.analyses.reporting import ALPHA, p_cell, p_words
from engine.analyses.survival.cohort import FollowedRows, followed_rows
from engine.analyses.survival.curves import GroupCurve, curve_of
from engine.analyses.survival.event_words import EventWords
from engine.analyses.survival.figure import survival_figure
from engine.analyses.survival.log_rank import (
    FEWEST_AT_RISK,
    FEWEST_EXPECTED,
    LogRank,
    clearly_cross,
    log_rank,
    pairwise,
)
from engine.core import wording
from engine.core.charts import Sheet
from engine.core.notes import Note
from engine.core.settings import Values
from engine.core.work import Work
from engine.tables.table import Table

MOST_GROUPS_IN_WORDS, MOST_GROUPS_PAIRED = 3, 6
Curves = Sequence[GroupCurve]


def answer_survival(table: Table, chosen: Values, work: Work) -> Result:
    followed, words, notes = followed_rows(table, chosen, work)
    curves = []
    for place in np.unique(followed.groups).tolist():
        work.check()
        curves.append(curve_of(followed, place, chosen["interval"]))
    group, asked = chosen["group"], chosen["times"]
    test = log_rank(followed, work) if group else None
    # Where a median is not reached, a share says what it cannot.
    times = asked or (_late_time(curves) if any(isnan(each.median[0]) for each in curves) else ())
    title = ("Survival" if words.is_death else "Time to the event") + (f" by {group}" if group else "")
    tables = [_main_table(title, curves, times, test, words, group)]
    if paired := test is not None and 2 < len(curves) <= MOST_GROUPS_PAIRED:
        tables.append(_pairs_table(followed, curves, work))
    notes += _curve_notes(curves, times, words) + (_test_notes(curves, test, group) if group else [])
    return Result(
        title,
        _summary(curves, times, test, words, group),
        estimates_of(_estimates(curves, asked, test)),
        tuple(notes),
        (survival_figure(table, curves, test, words, chosen, title),),
        tuple(tables),
        _methods(followed, test, words, chosen, paired),
    )


def _late_time(curves: Curves) -> tuple[float, ...]:
    """A round time at which every group still has a tenth of its rows. It does not look at how the groups differ."""
    late = min(float(np.quantile(each.exits, 0.9, method="lower")) for each in curves)
    if not late:
        return ()
    step = 10.0 ** (floor(log10(late)) - 1)
    return (min(float(f"{floor(late / step + 1e-9) * step:.2g}"), late),)


def _estimates(curves: Curves, times: Sequence[float], test: LogRank | None) -> Iterator[dict[str, Any]]:
    def row(term: str, curve: GroupCurve, values: tuple[float, float, float], **more: float) -> dict[str, Any]:
        group = {"term": f"{term}: {curve.name}", "group": curve.name} if len(curves) > 1 else {"term": term}
        return group | dict(zip(("estimate", "low", "high"), values, strict=True)) | more

    for curve in curves:
        yield row("median", curve, curve.median, rows=len(curve.exits), events=curve.events)
    for time in times:
        for curve in curves:
            yield row(
                f"survival at {wording.exact(time)}", curve, curve.at(time), time=time, at_risk=curve.at_risk(time)
            )
    if test:
        yield {"term": test.name, "statistic": test.statistic, "p": test.approximate, "df": test.freedom}
    if test and test.exact is not None:
        yield {"term": test.method, "p": test.exact}


def _percent(share: float) -> str:
    """A share that is not all or nothing never reads so."""
    return "<0.1" if 0 < share < 0.0005 else ">99.9" if 0.9995 <= share < 1 else f"{100 * share:.1f}"


def _time(time: float, unreached: str = "not reached") -> str:
    return unreached if isnan(time) else wording.number(time)


def _median_words(curve: GroupCurve, words: EventWords) -> str:
    median, low, high = curve.median
    if isnan(median):
        return "not reached"
    return words.amount(median) + ("" if isnan(low) else f" (95% CI {_time(low)} to {_time(high)})")


def _share_words(curve: GroupCurve, time: float) -> str:
    share, low, high = curve.at(time)
    if isnan(share):
        return "not known"
    return f"{_percent(share)}%" + ("" if isnan(low) else f" (95% CI {_percent(low)} to {_percent(high)})")


def _summary(curves: Curves, times: Sequence[float], test: LogRank | None, words: EventWords, group: str | None) -> str:
    def each_group(texts: Sequence[str], sizes: Sequence[float]) -> str:
        if group is None:
            return texts[0]
        named = [f"{text} for {wording.quoted(curve.name)}" for text, curve in zip(texts, curves, strict=True)]
        if len(named) <= MOST_GROUPS_IN_WORDS:
            return wording.listed(named)
        return f"between {named[np.nanargmin(sizes)]} and {named[np.nanargmax(sizes)]}"

    medians = [each.median[0] for each in curves]
    known = [time for time in times if not all(isnan(each.at(time)[0]) for each in curves)]
    event, spared = ("death", "alive") if words.is_death else ("the event", "free of the event")
    subject, said = f"the median time to {event} ({words.coding})", []
    if not all(map(isnan, medians)):
        texts, sizes = [_median_words(each, words) for each in curves], np.nan_to_num(medians, nan=np.inf).tolist()
        said.append(f"{subject} was {each_group(texts, sizes)}")
    if known:
        texts, sizes = [_share_words(each, known[-1]) for each in curves], [each.at(known[-1])[0] for each in curves]
        said.append(f"the share still {spared} at {words.moment(known[-1])} was {each_group(texts, sizes)}")
    if all(map(isnan, medians)):
        said.append(f"{subject} was not reached{' in any group' if group else ''}")
    text = f"{f'In Kaplan-Meier curves by {wording.quoted(group)}' if group else 'By Kaplan-Meier'}, {'; '.join(said)}."
    if test is None:
        return text
    if test.p < ALPHA:
        return f"{text} The curves differ by more than chance would explain ({test.method} test, {p_words(test.p)})."
    return (
        f"{text} These rows show no clear difference, but do not rule one out ({test.method} test, {p_words(test.p)})."
    )


def _main_table(
    title: str, curves: Curves, times: Sequence[float], test: LogRank | None, words: EventWords, group: str | None
) -> Sheet:
    def median(curve: GroupCurve) -> str:
        middle, low, high = (_time(each, "NR") for each in curve.median)
        return middle if low == "NR" else f"{middle} ({low} to {high})"

    def share(curve: GroupCurve, time: float) -> str:
        middle, low, high = curve.at(time)
        if isnan(middle):
            return "–"
        return _percent(middle) + ("" if isnan(low) else f" ({_percent(low)} to {_percent(high)})")

    measure = "Alive" if words.is_death else "Event-free"
    lines = [
        ("Rows", *(f"{len(each.exits):,}" for each in curves)),
        ("Events", *(f"{each.events:,}" for each in curves)),
        (f"Median {words.time_name} (95% CI)", *map(median, curves)),
    ]
    for time in times:
        lines.append((f"{measure} at {words.moment(time)}, % (95% CI)", *(share(each, time) for each in curves)))
        lines.append((f"At risk at {words.moment(time)}", *(f"{each.at_risk(time):,}" for each in curves)))
    cells = [cell for line in lines for cell in line[1:]]
    caption = f"Kaplan-Meier estimates; the event is {words.coding}. CI, confidence interval."
    caption += " NR, not reached." * any("NR" in cell for cell in cells) + " –, beyond follow-up." * ("–" in cells)
    if test:
        freedom = wording.count(test.freedom, "degree")
        detail = f"χ² = {test.statistic:,.2f} on {freedom} of freedom, " if test.exact is None else ""
        caption += f" {test.method.capitalize()} test: {detail}{p_words(test.p)}."
    headings, *rows = [(group or "", *(each.name for each in curves)), *lines]
    if len(curves) > MOST_GROUPS_IN_WORDS:  # a page has more room downwards
        headings, *rows = zip(headings, *rows, strict=True)
    return Sheet(title, tuple(headings), tuple(rows), caption)


def _pairs_table(followed: FollowedRows, curves: Curves, work: Work) -> Sheet:
    rows = tuple(
        (f"{one.name} against {other.name}", test.method.capitalize(), p_cell(test.p), p_cell(corrected))
        for one, other, test, corrected in pairwise(followed, curves, work)
    )
    caption = f"The corrected p allows for {wording.count(len(rows), 'comparison')} by Holm's method."
    return Sheet("Each pair of groups", ("Groups", "Test", "p", "Corrected p"), rows, caption)


def _curve_notes(curves: Curves, times: Sequence[float], words: EventWords) -> list[Note]:
    notes = []
    if names := [each.name for each in curves if not each.events]:
        notes.append(Note.of("group_without_events", warning=True, groups=names))
    if names := [each.name for each in curves if each.events and isnan(each.median[0])]:
        notes.append(Note.of("median_not_reached", groups=names))
    for time in times:
        moment = words.moment(time)
        if ended := [each for each in curves if isnan(each.at(time)[0])]:
            names, last = [each.name for each in ended], words.moment(max(each.exits[-1] for each in ended))
            notes.append(Note.of("time_beyond_follow_up", warning=True, moment=moment, groups=names, last=last))
        if thin := {each.name: left for each in curves if 0 < (left := each.at_risk(time)) < FEWEST_AT_RISK}:
            notes.append(Note.of("few_at_risk", moment=moment, groups=thin))
    return notes


def _test_notes(curves: Curves, test: LogRank | None, group: str) -> list[Note]:
    if test is None:
        return [Note.of("no_log_rank", [group], warning=True)]
    notes = []
    if test.exact is not None:
        notes.append(Note.of("log_rank_permuted", expected=test.fewest_expected, usual=p_words(test.approximate)))
    elif test.fewest_expected < FEWEST_EXPECTED:
        notes.append(Note.of("log_rank_rough", [group], warning=True, expected=test.fewest_expected))
    if len(curves) == 2 and clearly_cross(*curves):
        notes.append(Note.of("survival_curves_cross", [group], warning=True))
    return notes


def _methods(followed: FollowedRows, test: LogRank | None, words: EventWords, chosen: Values, paired: bool) -> str:
    variance = "Greenwood's variance" if followed.subjects is None else "a variance that is robust to repeated subjects"
    text = (
        f"Time to the event ({wording.quoted(words.time_name)} until {words.coding}) was estimated by the "
        f"Kaplan-Meier method in {wording.count(len(followed.rows), 'row')} with "
        f"{wording.count(int(followed.events.sum()), 'event')}; the other rows were censored. 95% confidence intervals "
        f"used {variance}, on the {chosen['interval'].replace('_', '-')} scale; those of medians follow Brookmeyer "
        "and Crowley."
    )
    if test:
        text += f" Groups of {wording.quoted(chosen['group'])} were compared by the two-sided {test.method} test"
        text += ", and then in pairs with Holm's correction." if paired else "."
    return text
