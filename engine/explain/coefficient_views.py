"""Coefficients as a picture and as a table."""

from dataclasses import replace

import numpy as np

from engine import wording
from engine.charts import Axis, Bars, Chart, Picture, Sheet
from engine.evaluate.run import Run
from engine.explain.coefficients import SECONDS_PER_DAY, Coefficients, coefficients, rival_class
from engine.explain.importance import MOST_BARS
from engine.prepare.powers import fill_powers
from engine.settings import Setting, Values, choices
from engine.views import View, pick
from engine.work import Work

ROWS_FOR_SPREAD = 20_000


def _options(run: Run) -> tuple[Setting, ...]:
    show = Setting(
        "show",
        "Show",
        "The bars compare inputs on one scale; the table gives each in its own units.",
        kind="choice",
        default="bars",
        choices=choices(bars="Bars", table="Table"),
    )
    classes = run.model.classes
    if not classes:
        return (show,)
    return show, pick(
        "class", "Odds of", "The class whose odds are explained.", classes, run.model.positive or classes[-1]
    )


def _picture(run: Run, chosen: Values, work: Work) -> Picture:
    model, label = run.model, chosen.get("class")
    found = coefficients(model, label)
    outcome = f"log odds of {label} against {rival_class(model, label)}" if label is not None else model.target
    return _bars(run, found, outcome) if chosen["show"] == "bars" else _table(found, outcome, odds=label is not None)


def _steps(run: Run, terms: int) -> np.ndarray:
    """One usual step in each term: a number's standard deviation, or 1 for the intercept and for a label."""
    preparation, examples = run.model.preparation, run.question.examples()
    units = [SECONDS_PER_DAY if run.model.inputs[source].kind == "date" else 1 for source in preparation.sources]
    numbers = examples.raw[:: 1 + len(examples) // ROWS_FOR_SPREAD, preparation.sources]
    numbers = np.where(np.isnan(numbers), preparation.fills, numbers) / units
    powers, steps = np.empty((len(numbers), len(preparation.powers))), np.ones(terms)
    with np.errstate(over="ignore", invalid="ignore"):
        fill_powers(numbers, preparation.powers, powers)
        values = np.hstack([numbers, powers])
        steps[1 : 1 + values.shape[1]] = np.hypot.reduce(values - values.mean(axis=0)) / np.sqrt(len(values))
    return np.where(np.isfinite(steps), steps, np.nan)


def _bars(run: Run, found: Coefficients, outcome: str) -> Chart:
    steps = _steps(run, len(found.names))
    effects, margins = np.nan_to_num(found.values * steps), found.margins * steps
    order = 1 + np.argsort(-np.abs(effects[1:]), kind="stable")[:MOST_BARS]
    bars = Bars(np.arange(len(order), dtype=float), effects[order], 0.7, horizontal=True)
    caption = (
        "Each bar is the change when a number rises by one standard deviation, or a label replaces the commonest, "
        "and the other inputs stay as they are."
    )
    if np.isfinite(margins).any():
        bars = replace(bars, low=(effects - margins)[order], high=(effects + margins)[order])
        caption += " Whiskers are 95% intervals."
    if len(order) < len(effects) - 1:
        caption += f" The largest {len(order)} of {len(effects) - 1:,} are shown; the table has them all."
    terms = Axis("Input", "category", tuple(found.names[place] for place in order), reverse=True)
    axis = Axis(f"Change in {outcome}")
    if run.model.classes:
        ratios, low, high = (
            None if v is None else np.exp(np.clip(v, -25, 25)) for v in (bars.lengths, bars.low, bars.high)
        )
        bars = replace(bars, bases=np.ones(len(order)), lengths=np.asarray(ratios) - 1, low=low, high=high)
        axis = Axis(f"Multiplies the {outcome.removeprefix('log ')} by", log=True)
        caption += " These are odds ratios: 1 is no effect, and 2 doubles the odds."
    return Chart(f"What moves {run.model.target}", axis, terms, (bars,), caption)


def _table(found: Coefficients, outcome: str, odds: bool) -> Sheet:
    columns = {"Coefficient": (found.values, f"The change in {outcome} for one unit more of the input.")}
    low, high = found.values - found.margins, found.values + found.margins
    if odds:
        with np.errstate(over="ignore"):
            ratios, low, high = np.exp([found.values, low, high])
        columns["Odds ratio"] = (ratios, "What one unit more multiplies the odds by: 1 is no effect.")
    caption = f"The change in {outcome} for one unit more of each input, while the others stay as they are."
    if np.isfinite(found.errors).any():
        of = "odds ratio" if odds else "coefficient"
        columns |= {
            "95% from": (low, f"The low end of the {of}'s 95% interval."),
            "95% to": (high, f"The high end of the {of}'s 95% interval."),
            "Std. error": (found.errors, "How much the coefficient would vary between samples of this size."),
            "z" if odds else "t": (found.statistics, "The coefficient divided by its standard error."),
            "p-value": (found.p_values, "How often an input with no effect would seem to have one this large."),
        }
        caption += f" Intervals are for the {of}."
    else:
        caption += " Intervals and p-values need a fit with no penalty, and more rows than inputs."
    if missing := [name for name, value in zip(found.names[1:], found.values[1:], strict=True) if np.isnan(value)]:
        caption += f" No coefficient can be given for {wording.names(missing)}, which the other inputs repeat."
    figures = np.column_stack([values for values, _ in columns.values()]).tolist()
    rows = tuple((name, *row) for name, row in zip(found.names, figures, strict=True))
    return Sheet("Coefficients", ("Input", *columns), rows, caption, ("", *(hint for _, hint in columns.values())))


COEFFICIENTS = View("coefficients", "Coefficients", "How each input moves the answer.", _picture, _options)
