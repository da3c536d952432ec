"""What explains this outcome?"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special, stats

from engine.analyses.analysis import Result, estimates_of
from engine.analyses.regression.forest import FittedEffects
from engine.analyses.regression.generalised import fit_counts, fit_logistic
from engine.analyses.regression.inference import RegressionFit, fitting
from engine.analyses.regression.linear import fit_linear, fit_mixed
from engine.analyses.regression.options import REGRESSION_ROLES
from engine.analyses.regression.ordinal import fit_ordinal, fits_by_cut, middle_cut
from engine.analyses.regression.outcomes import COUNT_FAMILIES, RegressionOutcome
from engine.analyses.regression.sample import RegressionSample, usable_rows, without_lopsided_levels
from engine.analyses.regression.subgroups import predicted_means, subgroup_lead, subgroup_plot, subgroup_table
from engine.analyses.reporting import p_words
from engine.core import wording
from engine.core.charts import Axis, Chart, Line, Points, Sheet
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.sampling import sample_rows
from engine.core.settings import Values
from engine.core.tasks import Task
from engine.core.work import Work
from engine.tables.table import Table
from engine.validation.counts import count_column
from engine.validation.dataset import at_rows, make_dataset

MOST_POINTS, MOST_PICTURED, MOST_BINS = 5_000, 3, 40
STRONG_EVIDENCE = 0.01


def explain_outcome(table: Table, chosen: Values, work: Work) -> Result:
    with fitting():
        column = table[chosen["outcome"]]
        rows, notes = usable_rows(table, chosen, REGRESSION_ROLES)
        outcome = RegressionOutcome.of(at_rows(column, rows), chosen)
        kept, lost = without_lopsided_levels(table, chosen, rows, outcome.extremes())
        if lost:
            rows, fewer = kept, RegressionOutcome.of(at_rows(column, kept), {**chosen, "family": outcome.family})
            outcome = replace(fewer, notes=fewer.notes or outcome.notes)
        task = Task.REGRESSION if column.continuous else Task.CLASSIFICATION
        sample = RegressionSample.of(
            table, chosen, rows, lambda: make_dataset(table, column.name, task, chosen["inputs"], None), work
        )
        offset = _offset(table, chosen, outcome, rows)
        effects = FittedEffects(sample.design, _fit(sample, outcome, offset, chosen["robust"], work), outcome.measure)
        work.report(0.8, "Drawing")
        notes += [*lost, *outcome.notes, *sample.notes, *effects.fit.notes, *_tally_notes(table, chosen)]
        return _result(table, chosen, sample, outcome, effects, offset, notes, work)


def _offset(table: Table, chosen: Values, outcome: RegressionOutcome, rows: np.ndarray) -> np.ndarray | None:
    if chosen["exposure"] is None:
        return None
    name, exposure = wording.quoted(chosen["exposure"]), table[chosen["exposure"]].data[rows]
    if outcome.family not in COUNT_FAMILIES:
        raise InputError(f"Only a count can be counted over {name}; take that away, or treat the outcome as a count.")
    if empty := int((exposure <= 0).sum()):
        raise InputError(f"{name} is 0 or less in {wording.count(empty, 'row')}, which gives no rate; leave those out.")
    return np.log(exposure)


def _fit(
    sample: RegressionSample, outcome: RegressionOutcome, offset: np.ndarray | None, robust: bool, work: Work
) -> RegressionFit:
    design, values, subjects = sample.design, outcome.values, sample.subjects
    if outcome.family == "linear":
        return fit_linear(design, values, robust) if subjects is None else fit_mixed(design, values, subjects, work)
    if outcome.family in COUNT_FAMILIES:
        return fit_counts(design, values, outcome.family, offset, subjects, work)
    return (fit_logistic if outcome.family == "logistic" else fit_ordinal)(design, values, subjects, work)


def _tally_notes(table: Table, chosen: Values) -> list[Note]:
    tally = count_column(table, chosen["outcome"])
    if tally is None or tally.name in (*chosen["inputs"], chosen["exposure"], chosen["subject"]):
        return []
    return [Note.of("tallies_not_weighed", [tally.name], warning=True)]


def _result(
    table: Table,
    chosen: Values,
    sample: RegressionSample,
    outcome: RegressionOutcome,
    effects: FittedEffects,
    offset: np.ndarray | None,
    notes: list[Note],
    work: Work,
) -> Result:
    design, title = sample.design, f"What explains {outcome.name}?"
    events = outcome.values if outcome.family == "logistic" else None
    size = sample.size(None if events is None else int(events.sum()))
    if events is not None:
        rarer = int(min(events.sum(), len(events) - events.sum()))
        notes += sample.scarcity_notes(rarer, "event" if rarer == events.sum() else "non-event")
    described = outcome.described + ("" if offset is None else f" per {wording.quoted(chosen['exposure'])}")
    name = f"{outcome.name} = {outcome.levels[1]}" if events is not None else outcome.name
    heading = f"{effects.measure}s for {'a higher ' * (outcome.family == 'ordinal')}{name}"
    charts = [effects.plot(heading)]
    tables = [effects.table(heading, effects.fit_words(size), events, not effects.ratio), effects.term_tests()]
    tables += [subgroup_table(effects)] if design.interactions else []
    for term in design.interactions[:MOST_PICTURED] or design.terms[:1]:
        work.check()
        chart, sheet = predicted_means(effects, term, *_prediction(outcome, chosen["exposure"]))
        charts += [subgroup_plot(effects, term), chart] if len(term) == 2 else [chart]
        tables.append(sheet)
    methods = effects.methods(described, size, notes)
    if outcome.family == "ordinal":
        methods += _check_odds(sample, outcome, effects, tables, notes, work)
    else:
        linear = design.matrix @ effects.fit.beta + (0 if offset is None else offset)
        charts += _residual_charts(table, sample, outcome, linear)
    pair = next((each for each in design.interactions if design.inputs[0] in each), None)
    lead = effects.lead(described) if pair is None else subgroup_lead(effects, pair, described)
    estimates = estimates_of(effects.estimates(intercept=outcome.family != "ordinal"))
    summary = f"{lead} {effects.fit_words(size)}"
    return Result(title, summary, estimates, tuple(notes), tuple(charts), tuple(tables), methods)


def _prediction(outcome: RegressionOutcome, exposure: str | None) -> tuple[str, Callable[[np.ndarray], np.ndarray]]:
    """What a predicted mean is called, and how it follows from the linear predictor."""
    if not outcome.levels:
        label = f"Mean {outcome.name}" if exposure is None else f"{outcome.name} per 1 of {exposure}"
        return label, np.asarray if outcome.family == "linear" else np.exp
    ordinal = outcome.family == "ordinal"
    which = f"above {outcome.levels[middle_cut(outcome.values)]}" if ordinal else f"= {outcome.levels[1]}"
    return f"Chance (%) of {outcome.name} {which}", lambda linear: 100 * special.expit(linear)


def _check_odds(
    sample: RegressionSample,
    outcome: RegressionOutcome,
    effects: FittedEffects,
    tables: list[Sheet],
    notes: list[Note],
    work: Work,
) -> str:
    """Adds to `tables` and `notes`, and gives a sentence for the methods."""
    fits, p = fits_by_cut(sample.design, outcome.values, sample.subjects, work)
    if not fits:
        notes.append(Note.of("odds_not_checked"))
        return ""
    if p < STRONG_EVIDENCE:
        notes.append(Note.of("odds_not_proportional", warning=True, p=p_words(p)))
        by_heading = {f"Above {outcome.levels[cut]}": fit for cut, fit in fits.items()}
        caption = "Odds ratios (95% CI) from a logistic regression at each cut, which needs no proportional odds."
        tables.insert(1, effects.beside("Odds ratios at each cut", by_heading, caption))
    return f" Proportional odds were checked by a Brant test with robust covariance ({p_words(p)})."


def _residual_charts(
    table: Table, sample: RegressionSample, outcome: RegressionOutcome, linear: np.ndarray
) -> list[Chart]:
    if outcome.family == "logistic":
        return [_binned_residuals(outcome.values, special.expit(linear))]
    counted = outcome.family != "linear"
    predicted = np.exp(linear) if counted else linear
    residuals = (outcome.values - predicted) / (np.sqrt(predicted) if counted else 1)
    # The worst are what one looks for, so a sample must not miss them.
    shown = np.union1d(sample_rows(len(linear), MOST_POINTS, 0), np.argsort(np.abs(residuals))[-50:])
    rows, label = sample.rows[shown], "Pearson residual" if counted else "Residual"
    footnote = f"{len(shown):,} of {len(linear):,} rows, with the 50 farthest." if len(shown) < len(linear) else ""
    layers = _zero_line(predicted), Points(predicted[shown], residuals[shown], rows=rows)
    caption = "How far each row is from its prediction. A curve means that the model misses a pattern."
    caption += "" if sample.subjects is None else " Predictions are for an average subject."
    x = Axis(f"Predicted {outcome.name}")
    charts = [Chart("Residuals", x, Axis(label), layers, caption, footnote=footnote, rows_of=table)]
    if not counted:
        ranks = stats.rankdata(residuals, "ordinal")[shown]
        expected = stats.norm.ppf((ranks - 0.5) / len(linear)) * residuals.std()
        ends = np.array([expected.min(), expected.max()])
        layers = (
            Line(ends, ends, colour="neutral", dashed=True, guide=True),
            Points(expected, residuals[shown], rows=rows),
        )
        caption = "Normal residuals lie along the line (a Q-Q plot). With many rows, modest departures do no harm."
        x = Axis("Expected if normal")
        charts.append(
            Chart("Are the residuals normal?", x, Axis(label), layers, caption, footnote=footnote, rows_of=table)
        )
    return charts


def _zero_line(across: np.ndarray) -> Line:
    return Line(np.array([across.min(), across.max()]), np.zeros(2), colour="neutral", dashed=True, guide=True)


def _binned_residuals(events: np.ndarray, chances: np.ndarray) -> Chart:
    """One row's residual says only whether it had the event, so rows of like chance are averaged."""
    count = min(int(np.sqrt(len(events))), MOST_BINS)
    edges = np.quantile(chances, np.linspace(0, 1, count + 1)[1:-1])
    bins = np.unique(np.searchsorted(edges, chances), return_inverse=True)[1]
    sizes = np.bincount(bins)
    x, y = (100 * np.bincount(bins, each) / sizes for each in (chances, events - chances))
    reach = 196 * np.sqrt(np.bincount(bins, chances * (1 - chances))) / sizes
    return Chart(
        "Residuals",
        Axis("Predicted chance (%)"),
        Axis("Observed less predicted (points)"),
        (_zero_line(x), Points(x, y, low=y - reach, high=y + reach)),
        "Rows of like chance, averaged. If the model fits, about 19 in 20 of the whiskers cross the dashed line.",
    )
