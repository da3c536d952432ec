"""Coefficients as a picture and as a table."""

from dataclasses import replace

import numpy as np

from engine.algorithms.target_scale import AS_IT_IS
from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Picture, Sheet
from engine.core.notes import QuickFix, Retrain
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.methods.coefficients import SECONDS_PER_DAY, Coefficients, coefficients, rival_class
from engine.predictors.model import Model
from engine.preprocessing.powers import fill_powers
from engine.training.run import Run

MOST_BARS = 15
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
    step = Setting(
        "step",
        "For a rise of",
        "A standard deviation lets inputs in different units be compared; one unit is what reports usually quote.",
        kind="choice",
        default="spread",
        choices=choices(spread="1 std. deviation", unit="1 unit"),
        when=("show", ("bars",)),
    )
    classes = run.model.classes
    if not classes:
        return show, step
    usual = run.model.positive or classes[-1]
    return show, step, pick("class", "Odds of", "The class whose odds are explained.", classes, usual)


def _picture(run: Run, chosen: Values, work: Work) -> Picture:
    model, label = run.model, chosen.get("class")
    found = coefficients(model, label)
    outcome = f"log odds of {label} against {rival_class(model, label)}" if label is not None else model.fitted_target
    picture: Picture
    if chosen["show"] == "bars" and not found.unbounded[1:].all():
        picture = _bars(run, found, outcome, by_spread=chosen["step"] == "spread")
    else:
        picture = _table(found, outcome, odds=label is not None, multiplied=_multiplied(model))
    if model.scale:
        as_it_is = Retrain(f"Fit {model.target} as it is", run.changes_for(AS_IT_IS))
        picture = replace(picture, caption=f"{picture.caption} The model learned {outcome}.", fixes=(as_it_is,))
    elif model.calibration and model.calibration.reshapes:
        picture = replace(picture, caption=f"{picture.caption} These are the odds before they are calibrated.")
    if found.unbounded.all():
        penalised = {"algorithm": "logistic", "settings": {"regularisation": "l2", "penalty": None}}
        return replace(picture, fixes=(Retrain("Train again with a penalty", penalised),))
    if np.isfinite(found.errors).any():
        return picture
    reason, fixes = _why_no_intervals(run)
    return replace(picture, caption=f"{picture.caption} {reason}", fixes=(*fixes, *picture.fixes))


def _multiplied(model: Model) -> str:
    """What the inputs multiply, on the log scale."""
    if model.scale is None or model.scale.kind != "log":
        return ""
    return f"{model.target} + {wording.exact(model.scale.shift)}" if model.scale.shift else model.target


def _why_no_intervals(run: Run) -> tuple[str, tuple[QuickFix, ...]]:
    model, label = run.model, "Train again with intervals"
    if model.algorithm not in ("least_squares", "logistic", "ridge", "lasso"):
        if not model.classes:
            fix = Retrain(label, {"algorithm": "least_squares"})
            return "Intervals and p-values need linear regression.", (fix,)
        plain = {"algorithm": "logistic", "settings": {"regularisation": "none"}}
        return "Intervals and p-values need logistic regression with no penalty.", (Retrain(label, plain),)
    if model.details.get("penalty", [0])[0] > 0:
        changes = {"regularisation": "none"} if model.classes else {"penalty": 0}
        return "Intervals and p-values need a fit with no penalty.", (Retrain(label, run.changes_for(changes)),)
    if "error_root" not in model.details and model.settings.get("class_weights") == "balanced":  # a stored run's
        return "This fit weighed the classes, and has no intervals.", (Retrain(label, run.changes_for({})),)
    return "There are no intervals: the fit is perfect or had not settled, or the inputs are too many.", ()


def _unbounded_remark(found: Coefficients) -> str:
    if not (names := [name for name, flat in zip(found.names[1:], found.unbounded[1:], strict=True) if flat]):
        return ""
    if found.unbounded.all():
        return " The odds ratios cannot be estimated, because the inputs split the classes perfectly (separation)."
    return (
        f" The odds ratio cannot be estimated for {wording.names(names)}, because one outcome never occurs in one of "
        "the groups compared (separation)."
    )


def _steps(run: Run, terms: int) -> np.ndarray:
    """One usual step in each term: a number's standard deviation, or from low to high if it has only two values."""
    preprocessor, examples = run.model.preprocessor, run.dataset.examples()
    units = [SECONDS_PER_DAY if run.model.inputs[source].kind == "date" else 1 for source in preprocessor.sources]
    raw = examples.raw[:: 1 + len(examples) // ROWS_FOR_SPREAD]
    numbers, scores = np.empty((len(raw), len(units))), preprocessor.scores(raw)
    for place in range(len(units)):
        numbers[:, place] = preprocessor.number(raw, place, scores)
    numbers = np.where(np.isnan(numbers), preprocessor.fills, numbers) / units
    powers, steps = np.empty((len(numbers), len(preprocessor.powers))), np.ones(terms)
    with np.errstate(over="ignore", invalid="ignore"):
        fill_powers(numbers, preprocessor.powers, powers)
        values = np.hstack([numbers, powers])
        steps[1 : 1 + values.shape[1]] = np.hypot.reduce(values - values.mean(axis=0)) / np.sqrt(len(values))
        low, high = numbers.min(axis=0), numbers.max(axis=0)
        two_valued = np.flatnonzero(((numbers == low) | (numbers == high)).all(axis=0))
        steps[1 + two_valued] = (high - low)[two_valued]
    return np.where(np.isfinite(steps), steps, np.nan)


def _bars(run: Run, found: Coefficients, outcome: str, by_spread: bool) -> Chart:
    multiplied = f"the {outcome.removeprefix('log ')}" if run.model.classes else _multiplied(run.model)
    steps = _steps(run, len(found.names)) if by_spread else np.ones(len(found.names))
    effects, margins = np.nan_to_num(found.values * steps), found.margins * steps
    order = 1 + np.argsort(-np.abs(effects[1:]), kind="stable")
    order = order[~found.unbounded[order]]
    order, drawable = order[:MOST_BARS], len(order)
    bars = Bars(np.arange(len(order), dtype=float), effects[order], 0.7, horizontal=True)
    caption = "Each bar is the effect of one input while the others stay as they are."
    rise = "one standard deviation (from low to high if it has two values)" if by_spread else "one unit"
    footnote = f"A number rises by {rise}."
    if np.isfinite(margins).any():
        bars = replace(bars, low=(effects - margins)[order], high=(effects + margins)[order])
        footnote += " Whiskers are 95% intervals."
        caption += f" Where a whisker crosses {int(bool(multiplied))}, the effect may be chance."
    if zeros := int(np.count_nonzero(found.values[1:] == 0)):
        caption += f" {wording.count(zeros, 'coefficient')} of {len(effects) - 1:,} came out as exactly zero."
    footnote += _unbounded_remark(found)
    if len(order) < drawable:
        caption += f" The largest {len(order)} of {len(effects) - 1:,} are shown; the table has them all."
    terms = Axis("Input", "category", tuple(found.names[place] for place in order), reverse=True)
    axis = Axis(f"Change in {outcome}")
    if multiplied:
        ratios, low, high = (
            None if v is None else np.exp(np.clip(v, -25, 25)) for v in (bars.lengths, bars.low, bars.high)
        )
        bars = replace(bars, bases=np.ones(len(order)), lengths=np.asarray(ratios) - 1, low=low, high=high)
        axis = Axis(f"Multiplies {multiplied} by", log=True)
        odds = " These are odds ratios: 1 is no effect, and 2 doubles the odds."
        caption += odds if run.model.classes else " 1 is no effect, and 1.1 is 10% more."
    return Chart(f"What moves {run.model.target}", axis, terms, (bars,), caption, footnote=footnote)


def _table(found: Coefficients, outcome: str, odds: bool, multiplied: str) -> Sheet:
    columns = {"Coefficient": (found.values, f"The change in {outcome} for one unit more of the input.")}
    low, high = found.intervals
    if odds or multiplied:
        with np.errstate(over="ignore"):
            low, high = np.exp([low, high])
    if odds:
        columns["Odds ratio"] = (found.odds_ratios, "What one unit more multiplies the odds by: 1 is no effect.")
    if multiplied:
        columns["Multiplier"] = (
            found.odds_ratios,
            f"What one unit more multiplies {multiplied} by: 1.1 is 10% more.",
        )
    caption = f"The change in {outcome} for one unit more of each input, while the others stay as they are."
    if np.isfinite(found.errors).any():
        of = "odds ratio" if odds else "multiplier" if multiplied else "coefficient"
        columns |= {
            "95% from": (low, f"The low end of the {of}'s 95% interval."),
            "95% to": (high, f"The high end of the {of}'s 95% interval."),
            "Std. error": (found.errors, "How much the coefficient would vary between samples of this size."),
            "z" if odds else "t": (found.statistics, "The coefficient divided by its standard error."),
            "p-value": (found.p_values, "How often an input with no effect would seem to have one this large."),
        }
        caption += f" Intervals are for the {of}."
    redundant = np.isnan(found.values) & ~found.unbounded
    if missing := [name for name, repeats in zip(found.names[1:], redundant[1:], strict=True) if repeats]:
        caption += f" No coefficient can be given for {wording.names(missing)}, which the other inputs repeat."
    caption += _unbounded_remark(found)
    figures = np.column_stack([values for values, _ in columns.values()]).tolist()
    for term in np.flatnonzero(found.unbounded):
        figures[term][1] = "no estimate"
    rows = tuple((name, *row) for name, row in zip(found.names, figures, strict=True))
    return Sheet("Coefficients", ("Input", *columns), rows, caption, ("", *(hint for _, hint in columns.values())))


COEFFICIENTS = View("coefficients", "Coefficients", "How each input moves the answer.", _picture, _options)
