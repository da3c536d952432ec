"""Kaplan-Meier curves as a journal prints them."""

from collections.abc import Sequence

import numpy as np

from engine.analyses.reporting import p_words
from engine.analyses.survival.curves import GroupCurve
from engine.analyses.survival.event_words import EventWords
from engine.analyses.survival.log_rank import LogRank
from engine.core.charts import Axis, Chart, Labels, Layer, Line, Members
from engine.core.settings import Values
from engine.tables.table import Table

MOST_STEPS = 1_000
# With more, the marks would merge into a thick line.
MOST_MARKS = 600
MOST_GROUPS_WITH_BANDS = 4
SPARE = 1.02


def survival_figure(
    table: Table, curves: Sequence[GroupCurve], test: LogRank | None, words: EventWords, chosen: Values, title: str
) -> Chart:
    rising, bands = chosen["rising"], chosen["bands"] and len(curves) <= MOST_GROUPS_WITH_BANDS
    censored = [np.unique(each.followed.times[each.followed.events == 0]) for each in curves]
    marked = max(map(len, censored)) <= MOST_MARKS
    lines = [
        _line(curve, own if marked else None, len(curves) == 1, rising, bands)
        for curve, own in zip(curves, censored, strict=True)
    ]
    end = max(float(each.exits[-1]) for each in curves)
    # Rare events fill a rising plot, as its axis need not reach 100.
    highest = max(np.nanmax(each) for line in lines for each in (line.y, line.high) if each is not None)
    top = min(1.15 * float(highest), 100) if rising else 100
    layers: list[Layer] = [*lines]
    if test:
        # Curves that move early cross the corner on the left, and leave the opposite one empty.
        early = min(each.survival[each.steps_at(0.4 * end)] for each in curves) < 0.25
        corner = np.array([end if early else 0.01 * end]), np.array([top * (0.95 if rising != early else 0.05)])
        layers.append(Labels(*corner, (f"Log-rank {p_words(test.p)}",), beside=True, guide=True))
    remarks = [f"Kaplan-Meier estimates; the event is {words.coding}."]
    if bands:
        remarks.append("Bands are 95% confidence intervals.")
    elif chosen["bands"]:
        remarks.append("With so many groups, bands are left out.")
    if any(map(len, censored)):
        remarks.append("Strokes mark censored times." if marked else "Censored times are too many to mark.")
    if test and test.method != "log-rank":
        remarks.append(f"The test is the {test.method}.")
    measures = ("Survival", "Cumulative mortality") if words.is_death else ("Event-free", "Had the event")
    return Chart(
        title,
        Axis(words.time_name, span=(0, SPARE * end)),
        Axis(f"{measures[rising]} (%)", span=(0, SPARE * top)),
        tuple(layers),
        "The number at risk counts the rows still followed and without the event.",
        groups_label=chosen["group"] or "",
        footnote=" ".join(remarks),
        rows_of=table,
    )


def _line(curve: GroupCurve, censored: np.ndarray | None, alone: bool, rising: bool, band: bool) -> Line:
    """It runs on level to its last row. Of very many steps, some are kept at even heights and some at even times."""
    kept = np.arange(len(curve.times))
    if len(kept) > MOST_STEPS:
        by_height = np.searchsorted(-curve.survival, np.linspace(-1, -curve.survival[-1], MOST_STEPS // 2))
        kept = np.union1d(by_height, curve.steps_at(np.linspace(0, curve.times[-1], MOST_STEPS // 2)))
    x, kept = np.r_[curve.times[kept], curve.exits[-1]], np.r_[kept, kept[-1]]
    shares = [np.where(np.isnan(each), curve.survival, each)[kept] for each in (curve.survival, curve.low, curve.high)]
    y, *edges = (100 * (1 - each if rising else each) for each in shares)
    low, high = (edges[::-1] if rising else edges) if band else (None, None)
    return Line(
        x,
        y,
        "" if alone else curve.name,
        "accent" if alone else curve.place,
        steps=True,
        low=low,
        high=high,
        members=Members(curve.followed.rows, np.searchsorted(x, curve.followed.times, "right") - 1),
        censored=censored,
        exits=curve.exits,
    )
