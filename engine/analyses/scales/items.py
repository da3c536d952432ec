"""The answers to a scale's questions as numbers, and the formula that scores them in the same way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.analyses.choices import Levels
from engine.core.notes import Note
from engine.core.wording import exact
from engine.edits.formulas.formula import AddFormula
from engine.edits.formulas.parsing import reference
from engine.explore.ratings import shared_scale, steps_of
from engine.tables.column import Column, loose_name
from engine.tables.meanings.words import is_no_answer
from engine.tables.table import ApplyStep, Table, unused_name

# A formula can nest only so many tests.
MOST_STEPS = 30


@dataclass(frozen=True, eq=False)
class ScaleItem:
    """`numbers` has the answers in the `source` column. If those are labels, `points` says what each counts."""

    source: Column
    numbers: Column
    points: dict[str, int]

    @property
    def term(self) -> str:
        """The same numbers in a formula."""
        name = reference(self.source.name)
        quoted = {label.replace('"', '""'): point for label, point in self.points.items()}
        tests = "".join(f'IF({name} = "{label}", {point}, ' for label, point in quoted.items())
        return f'{tests}""{")" * len(quoted)}' if quoted else name

    @property
    def off_scale(self) -> np.ndarray:
        return self.numbers.gaps & ~self.source.gaps


def can_be_item(column: Column) -> bool:
    """Numbers, ordered labels, or one of two answers."""
    if column.kind != "category":
        return column.kind == "number"
    return 0 < len(steps_of(column)) <= MOST_STEPS or (column.level_count <= 4 and 0 < len(_answers(column)) <= 2)


def _answers(column: Column) -> tuple[str, ...]:
    return (
        tuple(label for label in column.levels if not is_no_answer(label)) if column.level_count > 2 else column.levels
    )


def items_of(columns: Sequence[Column]) -> tuple[list[ScaleItem], list[Note]]:
    labelled = [each for each in columns if not each.continuous]
    shared = shared_scale(labelled) if labelled else ()
    items: list[ScaleItem] = []
    alike: dict[tuple[tuple[str, int], ...], list[str]] = {}
    for column in columns:
        if column.continuous:
            items.append(ScaleItem(column, column, {}))
            continue
        points = _points(column, shared, labelled)
        alike.setdefault(tuple(points.items()), []).append(column.name)
        by_spelling = {loose_name(label): point for label, point in points.items()}
        own = {label: by_spelling[loose_name(label)] for label in column.levels if loose_name(label) in by_spelling}
        data = np.array([*(own.get(label, np.nan) for label in column.levels), np.nan])[column.data]
        items.append(ScaleItem(column, Column(column.name, "number", data), points | own))
    notes = [
        Note.of("items_numbered", names, lowest=lowest, low=low, highest=highest, high=high)
        for steps, names in alike.items()
        for (lowest, low), (highest, high) in [(steps[0], steps[-1])]
    ]
    if stray := [each for each in items if each.off_scale.any()]:
        names, answers = [each.source.name for each in stray], sum(int(each.off_scale.sum()) for each in stray)
        example = stray[0].source.text_at(int(stray[0].off_scale.argmax()))
        notes.append(Note.of("answers_off_scale", names, answers=answers, example=example))
    return items, notes


def _points(column: Column, shared: tuple[str, ...], others: Sequence[Column]) -> dict[str, int]:
    """Steps count from 1, and two answers as 0 and 1, unless the labels bear their own numbers."""
    steps = shared or steps_of(column)
    if not steps:  # two answers, which may be from another question's scale
        own = set(map(loose_name, _answers(column)))
        steps = next((each for each in map(steps_of, others) if own <= set(map(loose_name, each))), ())
    if not steps:
        levels = Levels(_answers(column), np.zeros(1, int), False)
        steps = tuple(sorted(levels.names, key=lambda label: label != levels.usual_reference))
    numbers = [int(found[1]) for step in steps if (found := re.match(r"(-?\d{1,3})(?:$|[ .:=)]+\D*$)", step))]
    if len(numbers) == len(steps) and (np.diff(numbers) == 1).all():
        return dict(zip(steps, numbers, strict=True))
    return {step: point for point, step in enumerate(steps, len(steps) > 2)}


def mirrors(items: Sequence[ScaleItem], pooled: bool) -> list[float]:
    """The lowest plus the highest possible answer, from which each is taken to reverse it.

    Numbers on one scale are `pooled`, since a question may never have got its lowest answer.
    """
    ends = [
        (min(each.points.values()), max(each.points.values()))
        if each.points
        else (np.nanmin(each.numbers.data), np.nanmax(each.numbers.data))
        for each in items
    ]
    whole = min(low for low, _ in ends) + max(high for _, high in ends)
    return [float(whole if pooled and not each.points else sum(own)) for each, own in zip(items, ends, strict=True)]


def score_fixes(
    table: Table, items: Sequence[ScaleItem], flipped: np.ndarray, weighed: np.ndarray | None
) -> tuple[ApplyStep, ...]:
    """Steps that add the mean and the total. Given the `weighed` answers, each is first put in standard deviations."""
    terms = [each.term for each in items]
    for at, mirror in enumerate(mirrors(items, weighed is None)):
        if weighed is not None:
            mean, spread = (exact(float(f"{each(weighed[:, at]):.10g}")) for each in (np.mean, _deviation))
            terms[at] = f"({mean} - {terms[at]}) / {spread}" if flipped[at] else f"({terms[at]} - {mean}) / {spread}"
        elif flipped[at]:
            terms[at] = f"{exact(mirror)} - {terms[at]}"
    blanks = (f"ISBLANK({each.term if each.off_scale.any() else reference(each.source.name)})" for each in items)
    start, mean = f'IF(SUM({", ".join(blanks)}) > {len(items) // 2}, "", ', f"AVERAGE({', '.join(terms)})"
    stems = {re.sub(r"[\W_]*\d.*", "", each.source.name) for each in items}
    stem = stems.pop() if len(stems) == 1 else ""
    offers = {"score": ("Add the mean score as a column", f"{start}{mean})")}
    if weighed is None:
        offers["total"] = "Add the total as a column", f"{start}ROUND({len(items)} * {mean}, 10))"
    added = {each.formula for each in table.steps if isinstance(each, AddFormula) and each.name in table}
    return tuple(
        ApplyStep(label, AddFormula(unused_name(f"{stem} {word}".strip(), table.names), formula))
        for word, (label, formula) in offers.items()
        if formula not in added
    )


def _deviation(values: np.ndarray) -> float:
    return float(np.std(values, ddof=1))
