"""The answers to rating questions, as bars that diverge from the middle of their scale."""

from collections.abc import Sequence

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Members
from engine.core.errors import InputError
from engine.core.settings import Setting, Values
from engine.core.views import View
from engine.core.work import Work
from engine.explore.multiples import Multiples, Plotted, split_option
from engine.tables.cells.names import question_and_part
from engine.tables.column import Column, loose_name
from engine.tables.meanings.scales import heights_of, scale_of
from engine.tables.summary import summary_of
from engine.tables.table import Table

MOST_QUESTIONS = 60
TOP_POINT = 10


def steps_of(column: Column) -> tuple[str, ...]:
    """Those of its scale, lowest first: labels in order, or a few small whole numbers. Empty if it is no rating."""
    if not column.continuous:
        return () if column.style.unranked else column.style.scale
    summary = summary_of(column)
    if column.kind != "number" or not summary.whole or summary.distinct < 2:
        return ()
    low, high = (int(summary.statistics[end]) for end in ("minimum", "maximum"))
    return tuple(map(str, range(low, high + 1))) if low >= -TOP_POINT / 2 and low + 1 < high <= TOP_POINT else ()


def shared_scale(columns: Sequence[Column]) -> tuple[str, ...]:
    """One that holds the steps of them all, although a question may lack some answers. Empty if there is none."""
    scales = [steps_of(column) for column in columns]
    if not any(scales) or len({column.continuous for column in columns}) > 1:
        return ()
    if columns[0].continuous:
        points = [int(step) for scale in scales for step in scale]
        return tuple(map(str, range(min(points), max(points) + 1))) if all(scales) else ()
    longest = max(scales, key=len)
    # A question that got only two different answers shows no scale by itself.
    labels = {
        loose_name(step): step for scale, each in zip(scales, columns, strict=True) for step in scale or each.levels
    }
    whole = longest if labels.keys() <= set(map(loose_name, longest)) else scale_of(tuple(labels.values()))
    return (
        whole
        if all(not set(map(loose_name, scale)).isdisjoint(map(loose_name, whole)) for scale in scales if scale)
        else ()
    )


def rated_like(table: Table, first: Column) -> tuple[str, ...]:
    """The columns that seem to answer on the same scale."""
    own = set(steps_of(first))
    alike = (
        each.name
        for each in table.columns
        if each.kind == first.kind and (steps := set(steps_of(each))) and 3 * len(steps & own) >= 2 * len(steps | own)
    )
    return tuple(alike)[:MOST_QUESTIONS]


def _options(table: Table) -> tuple[Setting, ...]:
    rated = [each for each in table.columns if steps_of(each)]
    if not rated:
        raise InputError("No column holds ratings; put a column's labels in order on the Data page.")
    first = min(rated, key=lambda each: each.continuous)
    names = tuple((each.name, each.name) for each in table.columns if steps_of(each) or each.kind == "category")
    return (
        Setting(
            "columns",
            "Questions",
            "Those with one scale.",
            "several",
            rated_like(table, first),
            high=MOST_QUESTIONS,
            choices=names,
        ),
        split_option(table),
        Setting("ranked", "Highest first", "Otherwise they are in the table's order.", "flag", True),
    )


def _answers(column: Column, scale: Sequence[str]) -> np.ndarray:
    """Each row's step, or -1."""
    if column.continuous:
        return np.where(column.gaps, -1, column.data - int(scale[0])).astype(np.int8)
    places = {loose_name(step): place for place, step in enumerate(scale)}
    return np.array([*(places.get(loose_name(label), -1) for label in column.levels), -1], np.int16)[column.data]


def _middle(scale: Sequence[str]) -> float:
    """The place of the neutral answer, or halfway between two. Words know it even if an end was never chosen."""
    heights = None if scale[0][-1:].isdigit() else heights_of(scale)
    if heights and min(heights) < 0 < max(heights):
        return (sum(each < 0 for each in heights) + sum(each <= 0 for each in heights) - 1) / 2
    return (len(scale) - 1) / 2


def tones_of(scale: Sequence[str]) -> list[float]:
    """The colour of each step. They deepen on both sides of the middle."""
    middle = _middle(scale)
    return [0.5 + 0.5 * (step - middle) / max(middle, len(scale) - 1 - middle) for step in range(len(scale))]


def _title_and_labels(columns: Sequence[Column]) -> tuple[str, tuple[str, ...]]:
    """A question that they all share is said once."""
    wordings = tuple(each.description or each.name for each in columns)
    questions, parts = zip(*map(question_and_part, wordings), strict=True)
    if questions[0] and len(set(questions)) == 1:
        return questions[0], parts
    labels = (each.name if each.name == part else own for each, part, own in zip(columns, parts, wordings, strict=True))
    return "Ratings" if len(columns) > 1 else columns[0].name, tuple(labels)


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    columns = [table[name] for name in chosen["columns"]]
    if not columns or len(scale := shared_scale(columns)) < 2:
        raise InputError("These columns do not share one scale; choose questions that have the same answers.")
    answers, middle = [_answers(column, scale) for column in columns], _middle(scale)
    if chosen["ranked"]:
        higher = [(each > middle).sum() / ((each >= 0).sum() or 1) for each in answers]
        order = np.argsort(-np.array(higher), kind="stable")
        columns, answers = [columns[at] for at in order], [answers[at] for at in order]
    multiples, steps = (
        Multiples(table, {"split": chosen["split"]}, Plotted(np.arange(len(table)))),
        np.arange(len(scale)),
    )
    sides = np.sign(steps - middle)
    tones = tones_of(scale)
    for series in multiples:
        work.check()
        given = np.array([each[series.own] for each in answers])
        counts = np.array([np.bincount(each + 1, minlength=len(scale) + 1)[1:] for each in given])
        shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        feet = np.cumsum(shares, axis=1) - shares - (shares @ ((1 - sides) / 2))[:, None]
        for step, name in enumerate(scale):
            questions, own = np.nonzero(given == step)
            members = Members(series.own[own].astype(np.int32), questions.astype(np.int16))
            bars = Bars(
                np.arange(len(columns), dtype=float),
                shares[:, step],
                0.75,
                name,
                tones[step],
                True,
                bases=feet[:, step],
                members=members,
            )
            multiples.add(series.panel, bars)
    answered = [int(np.count_nonzero(each >= 0)) for each in answers]
    sizes = " to ".join(dict.fromkeys(f"{count:,}" for count in (min(answered), max(answered))))
    title, labels = _title_and_labels(columns)
    chart = Chart(
        title,
        Axis("Share of answers (%)", unsigned=True),
        Axis("", "category", labels, reverse=True),
        (),
        f"Answers towards {wording.quoted(scale[-1])} lie to the right, and a neutral one across the middle.",
        footnote=f"n = {sizes}" + (", without gaps and answers off the scale." if min(answered) < len(table) else "."),
    )
    return multiples.chart(chart)


RATINGS = View("ratings", "Ratings", "Rating questions, as bars that diverge from the middle.", _picture, _options)
