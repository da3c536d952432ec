"""What goes with how soon it happens?"""

import numpy as np

from engine.analyses.analysis import Result, estimates_of
from engine.analyses.corrections import holm
from engine.analyses.regression.forest import FittedEffects
from engine.analyses.regression.hazards import PartialLikelihood, fit_cox
from engine.analyses.regression.inference import fitting
from engine.analyses.regression.options import COX_ROLES
from engine.analyses.regression.sample import RegressionSample, usable_rows, without_lopsided_levels
from engine.analyses.reporting import ALPHA, p_cell, p_words
from engine.analyses.stretches import refuse_stretches
from engine.core import wording
from engine.core.charts import Sheet
from engine.core.errors import InputError
from engine.core.notes import Note, sentence
from engine.core.settings import Values
from engine.core.work import Work
from engine.tables.column import Column
from engine.tables.table import Table
from engine.validation.dataset import make_survival_dataset
from engine.validation.events import check_times, event_labels, read_events
from engine.validation.survival_metrics import pair_counts


def explain_times(table: Table, chosen: Values, work: Work) -> Result:
    time, event = table[chosen["time"]], table[chosen["event"]]
    rows, notes = usable_rows(table, chosen, COX_ROLES)
    check_times(time)
    refuse_stretches(table, time)
    events, label = _events(event, chosen["positive"], rows)
    with fitting():
        rows, lost = without_lopsided_levels(table, chosen, rows, {"no event": ~events[rows]})
        times, events, count = time.data[rows], events[rows], int(events[rows].sum())
        sample = RegressionSample.of(
            table,
            chosen,
            rows,
            lambda: make_survival_dataset(table, time.name, event.name, chosen["inputs"], label),
            work,
        )
        if count <= len(sample.design.coefficients) - 1:
            raise InputError(
                f"The event happened in only {wording.count(count, 'row')}, too few for these inputs; choose fewer."
            )
        fit, likelihood = fit_cox(sample.design, times, events, sample.subjects, work)
        work.report(0.7, "Checking proportional hazards")
        effects = FittedEffects(sample.design, fit, "Hazard ratio")
        checks, doubts = _check_hazards(sample, effects, likelihood, times, events, work)
        right, judged = pair_counts(np.column_stack([times, events]), sample.design.matrix @ fit.beta)
        size = sample.size(count) + (f"; concordance {right.sum() / judged.sum():.2f}" if judged.any() else "")
        notes += [Note.of("event_taken", [event.name], label=label, events=count, others=len(rows) - count), *lost]
        notes += [*sample.notes, *fit.notes, *sample.scarcity_notes(count, "event"), *doubts]
        described = f"{wording.quoted(event.name)} being {wording.quoted(label)}"
        heading = f"Hazard ratios for {event.name} = {label}"
        methods = effects.methods(f"the time ({time.name}) to {described}", sample.size(count), notes)
        methods += " Proportional hazards were checked by Grambsch and Therneau's test." if checks else ""
        return Result(
            f"What goes with the time to {event.name} = {label}?",
            f"{effects.lead(described)} {effects.fit_words(size)}",
            estimates_of(effects.estimates(intercept=False)),
            tuple(notes),
            (effects.plot(heading),),
            (effects.table(heading, effects.fit_words(size), events), effects.term_tests(), *checks),
            methods,
        )


def _events(column: Column, happened: str | float | None, rows: np.ndarray) -> tuple[np.ndarray, str]:
    """For every row of the table, and the label that means the event."""
    name, labels = wording.quoted(column.name), event_labels(column)
    try:
        events, label, _ = read_events(column, wording.exact(happened) if isinstance(happened, float) else happened)
    except InputError:
        if len(labels) > 1:
            raise InputError(
                f"It is not clear which value of {name} means that the event happened; choose one of "
                f"{wording.names(labels)} under Happened if."
            ) from None
        events, label = np.zeros(len(column)), ""
    if not (events[rows] == 1).any():
        raise InputError(f"No row that is used had the event, going by {name}; check Event and Happened if.")
    return events == 1, label


def _check_hazards(
    sample: RegressionSample,
    effects: FittedEffects,
    likelihood: PartialLikelihood,
    times: np.ndarray,
    events: np.ndarray,
    work: Work,
) -> tuple[list[Sheet], list[Note]]:
    design = sample.design
    if len(likelihood.sets.sizes) < 2:
        return [], [Note.of("hazards_not_checked")]
    terms = {each.name: [place - 1 for place in design.places((each,))] for each in design.inputs}
    *tests, overall = likelihood.proportionality([*terms.values(), list(range(len(likelihood.beta)))])
    corrected = holm(np.array([p for _, p in tests]))
    lines = [
        (name, f"{statistic:,.2f}", f"{len(own)}", p_cell(p), p_cell(adjusted))
        for (name, own), (statistic, p), adjusted in zip(terms.items(), tests, corrected, strict=True)
    ]
    lines.append(("All together", f"{overall[0]:,.2f}", f"{len(likelihood.beta)}", p_cell(overall[1]), ""))
    headings = ("Input", "χ²", "Degrees of freedom", "p", "p (Holm)")
    caption = "Grambsch and Therneau's test on Kaplan-Meier time. A small p means that a ratio changes over time."
    sheets = [Sheet("Are the hazards proportional?", headings, tuple(lines), caption)]
    changing = [name for name, p in zip(terms, corrected, strict=True) if p < ALPHA]
    if not changing:
        return sheets, []
    periods = _by_period(sample, effects, times, events, work)
    more = sentence("hazards_not_proportional.periods") if periods else ""
    note = Note.of("hazards_not_proportional", changing, warning=True, p=p_words(corrected.min()), more=more)
    return sheets + periods, [note]


def _by_period(
    sample: RegressionSample, effects: FittedEffects, times: np.ndarray, events: np.ndarray, work: Work
) -> list[Sheet]:
    """A fit to each half of the events, if both converge. The others' rows stay at risk, as if censored."""
    middle = float(np.quantile(times[events], 0.5, method="lower"))
    shown = wording.number(middle)
    halves = {f"Up to {shown}": events & (times <= middle), f"After {shown}": events & (times > middle)}
    if not all(each.any() for each in halves.values()):
        return []
    try:
        fits = {name: fit_cox(sample.design, times, own, sample.subjects, work)[0] for name, own in halves.items()}
    except (InputError, np.linalg.LinAlgError):
        return []
    caption = "Hazard ratios (95% CI) before and after the time by which half of the events had happened."
    return [effects.beside("Hazard ratios, early and late", fits, caption)]
