"""A test of two samples or more, with the sizes of their differences. Every family of tests has this form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isnan, nan

import numpy as np
import pandas as pd
from scipy import stats

from engine.analyses.analysis import estimates_of
from engine.analyses.corrections import holm
from engine.analyses.reporting import ALPHA, figures, interval_cell, interval_words, p_cell, p_words, unsure
from engine.core.charts import Sheet
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.work import Work

Z = float(stats.norm.isf(ALPHA / 2))
MOST_WITH_ALL_PAIRS = 8

Samples = Sequence[np.ndarray]


@dataclass(frozen=True)
class TestOutcome:
    """`reading` is the statistic as a paper gives it: 't(55.3) = 1.92'."""

    method: str
    statistic: float
    p: float
    reading: str = ""
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class EffectSize:
    """One `in_points` is a difference of shares, and is shown in percentage points."""

    name: str
    estimate: float
    low: float = nan
    high: float = nan
    statistic: float = nan
    p: float = nan
    in_points: bool = False
    pair: str = ""

    @property
    def term(self) -> str:
        return f"{self.name}: {self.pair}" if self.pair else self.name

    def shown(self, form: Callable[[float, float, float], str]) -> str:
        estimate, low, high = (each * (100 if self.in_points else 1) for each in (self.estimate, self.low, self.high))
        return "" if isnan(estimate) else figures(estimate)[0] if isnan(low) else form(estimate, low, high)

    @property
    def words(self) -> str:
        size, space, interval = self.shown(interval_words).partition(" ")
        return f"{size}{' percentage points' * self.in_points}{space}{interval}"


@dataclass(frozen=True)
class TestFamily:
    """`effects` are of the second sample against the first, the main one first. `overall` are those of all at once.

    `post_hoc` compares two among so many samples; without it, the test of each two gets Holm's correction.
    `intervals` says for a paper how the effects were estimated.
    """

    test: Callable[[Samples], TestOutcome]
    effects: Callable[[np.ndarray, np.ndarray], list[EffectSize]] | None = None
    intervals: str = ""
    overall: Callable[[Samples], list[EffectSize]] = lambda _: []
    post_hoc: Callable[[np.ndarray, np.ndarray, int], EffectSize] | None = None


@dataclass(frozen=True)
class SampleComparison:
    """`main` is the effect to tell of: among several, the greatest against the reference."""

    test: TestOutcome
    effects: tuple[EffectSize, ...]
    main: EffectSize
    methods: str
    notes: tuple[Note, ...]
    correction: str = ""

    @property
    def estimates(self) -> pd.DataFrame:
        fields = ("term", "estimate", "low", "high", "statistic", "p")
        return estimates_of({name: getattr(each, name) for name in fields} for each in self.effects)

    def sheet(self, title: str, remark: str) -> Sheet:
        rows = tuple(
            (each.term + ", percentage points" * each.in_points, each.shown(interval_cell), p_cell(each.p))
            for each in self.effects
        )
        test = ": ".join(filter(None, (capitalised(self.test.method), self.test.reading)))
        caption = " ".join(filter(None, (remark, f"{test}.", self.correction, "CI, confidence interval.")))
        return Sheet(title, ("Measure", "Estimate (95% CI)", "p"), rows, caption)

    def summary(self, described: str, what: str = "difference") -> str:
        """The effect and its interval, then p and the method."""
        main, tested = self.main, f"{p_words(self.test.p)} by {self.test.method}"
        name = main.name if main.name.startswith("Cramér") else main.name[0].lower() + main.name[1:]
        if self.correction:
            text = f"{described}. For {main.pair}, the widest contrast with the reference, the {name} is {main.words}; "
            text += f"over all groups, {tested}."
        else:
            text = f"{described}: {'the ' * name[0].islower()}{name} is {main.words}, {tested}."
        return text + unsure(self.test.p, what)


def capitalised(text: str) -> str:
    text = text.removeprefix("the ").removeprefix("a ")
    return text[0].upper() + text[1:]


def compare_samples(
    family: TestFamily, samples: Samples, names: Sequence[str], reference: int, work: Work
) -> SampleComparison:
    order = sorted(range(len(samples)), key=lambda place: place != reference)
    samples, names = [samples[place] for place in order], [names[place] for place in order]
    test = family.test(samples)
    if isnan(test.p):
        raise InputError("These values vary too little to be tested; add rows, or choose other columns.")
    work.check()
    methods = f"{test.method}. {family.intervals}".strip()
    if len(samples) == 2 and family.effects:
        main, *rest = family.effects(*samples)
        main = replace(main, statistic=test.statistic, p=test.p, pair=f"{names[1]} vs {names[0]}")
        return SampleComparison(test, (main, *rest), main, methods, test.notes)
    first, overall = (
        EffectSize(capitalised(test.method), nan, statistic=test.statistic, p=test.p),
        family.overall(samples),
    )
    if not family.effects:
        main = replace(overall[0], statistic=test.statistic, p=test.p)
        return SampleComparison(test, (main,), main, methods, test.notes)
    pairs = [pair for pair in combinations(range(len(samples)), 2) if not pair[0] or len(names) <= MOST_WITH_ALL_PAIRS]
    effects = []
    for done, (i, j) in enumerate(pairs):
        work.report(done / len(pairs))
        if family.post_hoc:
            effect = family.post_hoc(samples[i], samples[j], len(samples))
        else:
            own = family.test([samples[i], samples[j]])
            effect = replace(family.effects(samples[i], samples[j])[0], statistic=own.statistic, p=own.p)
        effects.append(replace(effect, pair=f"{names[j]} vs {names[i]}"))
    correction = "The intervals and p values of pairs allow for their number by the Games-Howell method."
    if not family.post_hoc:
        correction = "The p values of pairs have Holm's correction; their intervals are not widened."
        adjusted = holm(np.array([each.p for each in effects]))
        effects = [replace(each, p=p) for each, p in zip(effects, adjusted, strict=True)]
    even = 0.5 if effects[0].name.startswith("Chance") else 0
    main = max(effects[: len(samples) - 1], key=lambda each: abs(each.estimate - even))
    notes = [Note.of("pairs_with_reference", groups=len(names), level=names[0])] * (len(names) > MOST_WITH_ALL_PAIRS)
    listed = (first, *effects, *overall)
    return SampleComparison(test, listed, main, f"{methods} {correction}", (*test.notes, *notes), correction)
