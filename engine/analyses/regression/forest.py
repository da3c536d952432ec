"""Effects with their intervals, as a forest plot and as tables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.analyses.regression.design import Coefficient, DesignMatrix, Term, term_name
from engine.analyses.regression.inference import RegressionFit, WaldEstimate
from engine.analyses.reporting import interval_cell, interval_words, p_cell, p_words, unsure
from engine.core import wording
from engine.core.charts import Axis, Chart, Labels, Layer, Line, Points, Sheet
from engine.core.notes import Note

MOST_DRAWN, MOST_WORDED = 40, 3
# Beside the intervals, as a share of their width.
ROOM_FOR_FIGURES = 0.62
FARTHEST_LOG = 200
NO_CAUSE = "These are associations, which need not be causes."


class ForestRow(NamedTuple):
    """A reference level has no `effect`."""

    label: str
    effect: WaldEstimate | None
    rows: int | None = None
    events: int | None = None

    @property
    def cell(self) -> str:
        return "Reference" if self.effect is None else interval_cell(*self.effect[:3])


def forest_plot(title: str, rows: Sequence[ForestRow], measure: str, ratio: bool, footnote: str = "") -> Chart:
    more = f"The first {MOST_DRAWN} of {len(rows)} rows; the table has them all. " if len(rows) > MOST_DRAWN else ""
    rows, null = rows[:MOST_DRAWN], float(ratio)
    places, known = np.arange(len(rows), dtype=float), np.array([each.effect is not None for each in rows])
    values = np.array([(null,) * 3 if each.effect is None else each.effect[:3] for each in rows])
    drawn = np.log(values).clip(-FARTHEST_LOG, FARTHEST_LOG) if ratio else values
    low, high = min(drawn.min(), 0), max(drawn.max(), 0)
    edges = np.array([low, high, high]) + (high - low) * np.array([-0.05, 0.04, ROOM_FOR_FIGURES])
    start, figures, end = np.exp(edges) if ratio else edges
    ends = np.column_stack([values[known, 1:], np.full(known.sum(), np.nan)]).ravel()
    layers: list[Layer] = [
        Line(np.full(2, null), np.array([-0.5, len(rows) - 0.5]), colour="neutral", dashed=True, guide=True),
        Line(ends, np.repeat(places[known], 3)),
        Points(values[known, 0], places[known]),
        *([] if known.all() else [Points(values[~known, 0], places[~known], colour="neutral")]),
        Labels(np.full(len(rows), figures), places, tuple(each.cell for each in rows), beside=True, guide=True),
    ]
    return Chart(
        title,
        Axis(f"{measure} (95% CI)", span=(float(start), float(end)), log=ratio),
        Axis("", "category", tuple(each.label for each in rows), reverse=True),
        tuple(layers),
        f"Each dot is an estimate and its line the 95% interval. The dashed line at {null:.0f} is no difference; an "
        f"interval that crosses it leaves the direction open. {NO_CAUSE}",
        footnote=f"{more}{footnote}".strip(),
    )


def _why_left_out(note: Note) -> str:
    rows = wording.count(note.params["rows"], "row")
    if "level" not in note.params:
        return f"We left out {rows} with a missing value."
    return f"We left out {rows} with {note.params['level']} for {note.columns[0]}, a level that has no finite ratio."


@dataclass(frozen=True, eq=False)
class FittedEffects:
    """A fit in the user's terms. `measure` is 'Coefficient', or the name of a ratio."""

    design: DesignMatrix
    fit: RegressionFit
    measure: str

    @property
    def ratio(self) -> bool:
        return self.measure != "Coefficient"

    @property
    def heading(self) -> str:
        adjusted = self.ratio and len(self.design.inputs) > 1
        return f"Adjusted {self.measure.lower()}" if adjusted else self.measure

    def estimates(self, intercept: bool) -> list[dict[str, Any]]:
        """Per unit. Of a ratio, `se` is the standard error of its logarithm."""
        design, rows = self.design, []
        for parts, weights in zip(design.coefficients, design.per_unit, strict=True):
            if parts or intercept:
                term = " × ".join(each.contrast(level) for each, level in parts) or "(Intercept)"
                effect = self.fit.estimate(weights, self.ratio)
                rows.append({"term": term, **effect._asdict(), "se": self.fit.error(weights)})
        return [*rows[1:], rows[0]] if intercept else rows

    def shown(self, parts: Coefficient) -> WaldEstimate:
        weights = self.design.per_unit[self.design.coefficients.index(parts)]
        return self.fit.estimate(weights * math.prod(each.step for each, _ in parts), self.ratio)

    def rows(self, events: np.ndarray | None = None) -> list[ForestRow]:
        rows = []
        for each in self.design.inputs:
            if not each.levels:
                rows.append(ForestRow(each.contrast(0, each.step), self.shown(((each, 0),))))
                continue
            for level in (each.reference, *each.compared):
                own, effect = each.values == level, None if level == each.reference else self.shown(((each, level),))
                count = None if events is None else int(events[own].sum())
                rows.append(ForestRow(f"{each.name}: {each.levels[level]}", effect, int(own.sum()), count))
        for parts in (each for each in self.design.coefficients if len(each) == 2):
            names = (
                f"{each.name}: {each.levels[level]}" if each.levels else each.contrast(0, each.step)
                for each, level in parts
            )
            rows.append(ForestRow(" × ".join(names), self.shown(parts)))
        return rows

    @property
    def proviso(self) -> str:
        """What the coefficient of an input in an interaction means."""
        paired = dict.fromkeys(each for pair in self.design.interactions for each in pair)
        bases = wording.listed(f"{each.name} = {each.at(each.reference)}" for each in paired)
        return f"An input that interacts is shown for these values of the other: {bases}." if paired else ""

    def plot(self, title: str) -> Chart:
        return forest_plot(title, self.rows(), self.heading, self.ratio, self.proviso)

    def table(self, title: str, footnote: str, events: np.ndarray | None = None, intercept: bool = False) -> Sheet:
        rows = self.rows(events) + ([ForestRow("Intercept", self.shown(()))] if intercept else [])
        columns = {
            "Input": [each.label for each in rows],
            "Rows": ["" if each.rows is None else f"{each.rows:,}" for each in rows],
            "Events": ["" if each.events is None else f"{each.events:,}" for each in rows],
            f"{self.heading} (95% CI)": [each.cell for each in rows],
            "p": ["" if each.effect is None else p_cell(each.effect.p) for each in rows],
        }
        columns = {heading: cells for heading, cells in columns.items() if any(cells)}
        caption = f"{footnote} {self.proviso}".strip()
        return Sheet(title, tuple(columns), tuple(zip(*columns.values(), strict=True)), caption)

    def term_tests(self) -> Sheet:
        tests = ((term_name(term), *self.fit.test(self.design, term)) for term in self.design.terms)
        return Sheet(
            "Each term as a whole",
            ("Term", "χ²" if self.fit.freedom is None else "F", "Degrees of freedom", "p"),
            tuple((name, f"{statistic:,.2f}", freedom, p_cell(p)) for name, statistic, freedom, p in tests),
            "Type II Wald tests: each term is tested after all others, except the interactions that contain it.",
        )

    def beside(self, title: str, fits: Mapping[str, RegressionFit], caption: str) -> Sheet:
        """The same effects from other fits of the same design, each under its heading."""
        others = [FittedEffects(self.design, fit, self.measure).rows() for fit in fits.values()]
        rows = tuple((line[0].label, *(each.cell for each in line)) for line in zip(*others, strict=True))
        return Sheet(title, ("Input", *fits), rows, caption)

    @property
    def noun(self) -> str:
        return f"{self.measure.lower()} of" if self.ratio else "difference in mean"

    def lead(self, outcome: str) -> str:
        """The first input's effect on the `outcome`, which is worded as the object of a sentence."""
        first = self.design.inputs[0]
        effects = {level: self.shown(((first, level),)) for level in first.compared}
        if len(effects) > MOST_WORDED:  # the first of many may be the least telling
            level = min(effects, key=lambda each: effects[each].p)
            effects = {level: effects[level]}
        (level, effect), *rest = effects.items()
        text = f"The {self.noun} {outcome} {first.change(level)} is {interval_words(*effect[:3])}, {p_words(effect.p)}"
        for level, other in rest:
            text += f", and for {wording.quoted(first.at(level))} {interval_words(*other[:3])}, {p_words(other.p)}"
        text, p = text + self.adjusted((first,)), effect.p
        if len(first.compared) > 1:
            p = self.fit.test(self.design, (first,))[2]
            text += "; that is the clearest contrast" * (len(effects) < len(first.compared))
            text += f"; over all {len(first.levels)} levels, {p_words(p)}"
        return f"{text}.{unsure(p, 'link')}"

    def adjusted(self, term: Term) -> str:
        others = [each.name for each in self.design.inputs if each not in term]
        return f", adjusted for {wording.names(others, 4)}" if others else ""

    def methods(self, outcome: str, size: str, notes: Sequence[Note]) -> str:
        design, fit = self.design, self.fit
        references = [f"{each.levels[each.reference]} for {each.name}" for each in design.inputs if each.levels]
        article = "a " if fit.method.startswith("linear mixed") else ""
        sentences = (
            f"We modelled {outcome} on {wording.listed(map(term_name, design.terms), 300)}, using "
            f"{article}{fit.method} ({size}).",
            *(_why_left_out(each) for each in notes if each.code in ("rows_with_gaps_left_out", "level_left_out")),
            fit.details.strip(),
            f"Reference levels were {wording.listed(references, 300)}." if references else "",
            "Intervals are 95% Wald intervals; tests are two-sided and not corrected for the number of coefficients.",
        )
        return " ".join(filter(None, sentences))

    def fit_words(self, size: str) -> str:
        method = self.fit.method
        return f"{method[0].upper()}{method[1:]}: {'; '.join(filter(None, (size, self.fit.quality)))}."
