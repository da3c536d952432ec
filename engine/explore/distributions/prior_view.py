"""What the user expects, what the rows say, and the two together."""

import math
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Colour, Line
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore.columns import MOST_GROUPS
from engine.explore.distributions.families import FAMILIES
from engine.explore.distributions.fit_view import column_options
from engine.explore.distributions.fitting import suitable
from engine.explore.distributions.priors import (
    OF_AVERAGES,
    OF_SHARES,
    Belief,
    Update,
    outcome_shares,
    update_average,
    update_shares,
)
from engine.tables.column import Column
from engine.tables.summary import summary_of
from engine.tables.table import Table

SLIDER_STEPS = 200
CURVE_POINTS = 200
MOST_OUTCOMES_DRAWN = 12
USES = {
    "normal": "amounts",
    "exponential": "waits",
    "poisson": "counts",
    "bernoulli": "yes or no",
    "categorical": "labels",
}
STAGES: tuple[tuple[str, Colour], ...] = (
    ("Prior: what you expect", 1),
    ("Likelihood: the rows alone", "neutral"),
    ("Posterior: both together", 0),
)


def _tidy(value: float) -> float:
    return float(f"{value:.15g}")


def _expected_option(column: Column) -> Setting:
    """The slider reaches well past the rows' average on either side, in round steps."""
    statistics = summary_of(column).statistics
    mean = statistics["mean"]
    spread = max(statistics.get("standard_deviation", 0), abs(mean) * 1e-10, 1e-290)
    if summary_of(column).distinct == 1:
        spread = max(mean, 1) ** 0.5
    step = wording.round_step(min(spread, 1e300) * 6 / SLIDER_STEPS)
    middle = round(mean / step / 10) * 10
    first = middle - SLIDER_STEPS // 2
    if statistics["minimum"] >= 0:
        first = max(first, 1)
    return Setting(
        "expected",
        "You expect an average of",
        "What you would have guessed before seeing these rows. It starts at a round number near their average.",
        kind="number",
        default=_tidy(max(middle, first) * step),
        low=_tidy(first * step),
        high=_tidy((first + SLIDER_STEPS) * step),
        slider=True,
        when=("family", OF_AVERAGES),
    )


def _share_options(column: Column) -> tuple[Setting, ...]:
    seen = outcome_shares(column)
    names = list(seen) if len(seen) <= MOST_GROUPS else sorted(seen, key=lambda name: -seen[name])[:MOST_GROUPS]
    first, when = names[-1] if len(names) == 2 else names[0], ("family", OF_SHARES)
    return (
        pick("outcome", "Outcome", "The value whose share you have a view on.", names, first, when=when),
        Setting(
            "share",
            "You expect a share (%) of",
            "What you would have guessed before seeing these rows. Other outcomes divide the rest evenly.",
            kind="number",
            default=100 / len(seen),
            low=0,
            high=100,
            slider=True,
            when=when,
        ),
    )


def _further(table: Table, chosen: Values) -> tuple[Setting, ...]:
    column = table[chosen["column"]]
    keys = suitable(column, ("bernoulli", *OF_AVERAGES, "categorical"))
    return (
        Setting(
            "family",
            "Distribution",
            "How single rows are taken to vary. The Best fit picture shows which suits them.",
            kind="choice",
            default=keys[0],
            choices=tuple((key, f"{FAMILIES[key].label}: {USES[key]}") for key in keys),
        ),
        *(_share_options(column) if set(keys) & set(OF_SHARES) else ()),
        *((_expected_option(column),) if set(keys) & set(OF_AVERAGES) else ()),
        Setting(
            "worth",
            "Worth how many rows",
            "How sure you are: your expectation counts as much as this many rows of data.",
            kind="whole",
            default=10,
            low=1,
            high=max(wording.round_step(10 * len(table)), 1_000),
            log=True,
            slider=True,
        ),
    )


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    column, family = table[chosen["column"]], chosen["family"]
    if family in OF_AVERAGES:
        update = update_average(column, family, chosen["expected"], chosen["worth"])
        chart = _curves(update, f"True average of {column.name}", 1)
        caption = _story(update, "an average of", 1, "")
        if chosen["expected"] == _expected_option(column).default:
            caption = f"Drag the sliders to say what you expected before seeing the rows. {caption}"
        footnote = f"Rows are taken to follow the {FAMILIES[family].label} distribution"
        footnote += ", with the spread that they show." if family == "normal" else "."
    else:
        name = chosen["outcome"]
        updates = update_shares(column, {name: chosen["share"] / 100}, chosen["worth"])
        update = updates[name]
        caption, footnote = _story(update, f"{wording.quoted(name)} in", 100, "%"), ""
        if family == "bernoulli":
            chart = _curves(update, f"True share of {wording.quoted(name)} (%)", 100)
        else:
            chart = _bars(column, updates, name)
            footnote = "Whiskers hold 95% of the posterior."
            if len(updates) > MOST_OUTCOMES_DRAWN:
                footnote += f" {MOST_OUTCOMES_DRAWN} of the {len(updates):,} outcomes are shown."
    if column.gap_count:
        caption += f" {wording.count(column.gap_count, 'gap is', 'gaps are')} left out."
    worth = f"The prior is worth {wording.count(chosen['worth'], 'row')}."
    title = f"{column.name}: prior, likelihood and posterior"
    return replace(chart, title=title, caption=caption, footnote=f"{worth} {footnote}".strip())


def _story(update: Update, what: str, times: float, unit: str) -> str:
    low, high = update.interval
    # As many figures as tell the ends of the interval well apart.
    digits = int(np.clip(np.ceil(np.log10(max(abs(low), abs(high)) / (high - low))) + 2, 3, 15)) if high > low else 15
    expected, seen, estimate, lowest, highest = (
        wording.number(value * times, digits) + unit
        for value in (update.prior.optimum, update.likelihood.optimum, update.estimate, low, high)
    )
    return (
        f"You expect {what} {expected}; the {wording.count(int(update.likelihood.rows), 'row')} alone give"
        f"{'s' if update.likelihood.rows == 1 else ''} {seen}. Together, the most plausible value (MAP) is {estimate}, "
        f"with a 95% chance that the truth is between {lowest} and {highest}."
    )


def _beliefs(update: Update) -> tuple[Belief, Belief, Belief]:
    return update.prior, update.likelihood, update.posterior


def _span(update: Update) -> tuple[float, float]:
    """All of the likelihood and the posterior, and the body of the prior. Round ends keep still during a drag."""
    prior, likelihood, posterior = _beliefs(update)
    ends = [*prior.interval(0.95 if prior.rows >= 10 else 0.7), *likelihood.interval(0.999), *posterior.interval(0.999)]
    ends += [prior.optimum, likelihood.optimum]
    step = wording.round_step(max(max(ends) - min(ends), abs(prior.optimum) * 1e-12, 1e-300) / 6)
    low, high = (math.ceil(min(ends) / step) - 1) * step, (math.floor(max(ends) / step) + 1) * step
    return max(low, prior.limits[0]), min(high, prior.limits[1])


def _curves(update: Update, label: str, times: float) -> Chart:
    low, high = _span(update)
    lines = []
    for belief, (name, colour) in zip(_beliefs(update), STAGES, strict=True):
        # A narrow peak needs points of its own.
        near = np.linspace(*belief.interval(1 - 1e-6), CURVE_POINTS)
        x = np.unique(np.r_[np.linspace(low, high, CURVE_POINTS), near, belief.optimum])
        x = x[(low <= x) & (x <= high)]
        lines.append(Line(x * times, belief.height(x), name, colour))
    prior, likelihood, posterior = lines
    posterior = replace(posterior, low=np.zeros(len(posterior.y)), high=posterior.y)
    return Chart(
        "",
        Axis(label, span=(low * times, high * times)),
        Axis("Plausibility (each peak is 1)", span=(0, 1.05)),
        # The likelihood is dashed and last, so that it still shows when the posterior lies on it.
        (prior, posterior, replace(likelihood, colour="ink", dashed=True)),
    )


def _bars(column: Column, updates: dict[str, Update], chosen: str) -> Chart:
    foremost = sorted(updates, key=lambda name: (name != chosen, -updates[name].likelihood.optimum))
    kept = set(foremost[:MOST_OUTCOMES_DRAWN])
    names = tuple(name for name in updates if name in kept)
    modes = 100 * np.array([[belief.optimum for belief in _beliefs(updates[name])] for name in names])
    low, high = 100 * np.array([updates[name].interval for name in names]).T
    *others, posterior = (
        Bars(np.arange(len(names)) + (place - 1) * 0.27, modes[:, place], 0.27, name, colour)
        for place, (name, colour) in enumerate(STAGES)
    )
    layers = (*others, replace(posterior, low=low, high=high))
    return Chart("", Axis(column.name, "category", names), Axis("Share (%)"), layers)


PRIOR = View(
    "prior",
    "Prior (MAP)",
    "Weighs what you expected against what the rows say: the maximum a posteriori estimate.",
    _picture,
    column_options,
    _further,
)
