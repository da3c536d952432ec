"""Pictures of several runs that were tested on the same rows."""

from collections.abc import Mapping

import numpy as np

from engine.core import wording
from engine.core.cache import cached
from engine.core.charts import Axis, Chart, Layer, Line, Points, Sheet
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.diagnostics.leaks import leak_warning
from engine.explain.results.class_results import one_vs_rest, roc_chart, roc_line, tested
from engine.training.leaderboard import costs_of, figures
from engine.training.run import Run
from engine.validation.class_balance import headlines
from engine.validation.metrics import SCORES, roc_area
from engine.validation.significance import can_be_told_apart

MOST_CURVES = 8
MOST_FOLDS_SHOWN = 20


def leaders(runs: Mapping[str, Run], work: Work) -> list[str]:
    """The first run, and those that it does not beat significantly in a paired test."""
    (first, best), *others = runs.items()
    tied = [first]
    for name, run in others:
        work.check()
        if not can_be_told_apart(tested(best), tested(run), headlines(best.dataset)[0]):
            tied.append(name)
    return tied


def standing(tied: list[str], count: int) -> str:
    if len(tied) == 1:
        return f"{wording.quoted(tied[0])} is better than the rest by more than luck would explain."
    others = "the rest" if len(tied) == count > 2 else wording.names(tied[1:], most=3)
    return (
        f"{wording.quoted(tied[0])} stands first, but cannot be told apart from {others}: the gaps could be luck. "
        "Of these, take the simplest or the quickest."
    )


@cached()
def _fold_score(run: Run, fold: int, work: Work) -> float:
    """Kept, because Compare all draws the picture again as each run arrives."""
    work.check()
    held_out = tested(run)
    return float(held_out.take(held_out.folds == fold).scores().get(headlines(run.dataset)[0], np.nan))


def _comparison(runs: Mapping[str, Run], work: Work) -> Chart:
    best = next(iter(runs.values()))
    if costs_of(list(runs.values())):  # the list is by cost, and this picture by the score
        runs = dict(sorted(runs.items(), key=lambda each: -each[1].scores[headlines(best.dataset)[0]]))
    name, tied = headlines(best.dataset)[0], leaders(runs, work)
    places = np.arange(len(runs), dtype=float)
    reached = np.array([run.scores.get(name, np.nan) for run in runs.values()])
    ends = np.array([(*run.intervals.get(name, (np.nan, np.nan)), np.nan) for run in runs.values()])
    layers: list[Layer] = [Line(ends.ravel(), places.repeat(3), "95% interval", "ink")]
    folds = range(tested(best).folds.max() + 1)
    if best.spreads and len(folds) <= MOST_FOLDS_SHOWN:
        by_fold = [_fold_score(run, fold, work) for run in runs.values() for fold in folds]
        layers.append(Points(np.array(by_fold), places.repeat(len(folds)) + 0.22, "One fold", "neutral"))
    leading = np.array([each in tied for each in runs])
    for chosen, label, colour in ((leading, "Among the best", 0), (~leading, "Clearly behind", 1)):
        if chosen.any():
            layers.append(Points(reached[chosen], places[chosen], label, colour))
    caption = standing(tied, len(runs))
    if name in best.baseline_scores:
        caption += f" The baseline gets {SCORES[name].show(best.baseline_scores[name])}."
    names = Axis("", "category", tuple(runs), reverse=True)
    return Chart(f"Models of {best.dataset.title}", Axis(SCORES[name].label), names, tuple(layers), caption)


def _overlay(runs: Mapping[str, Run], chosen: Values) -> Chart:
    lines = []
    for colour, (name, run) in enumerate(list(runs.items())[: chosen["curves"]]):
        ((_, _, members, chances),) = one_vs_rest(run, chosen)
        lines.append(roc_line(members, chances, f"{roc_area(members, chances):.3f} · {name}", colour))
    caption = (
        "The leading models, on the same unseen rows, each listed with its area. Where curves cross, the "
        "better model depends on how many false alarms you can accept."
    )
    return roc_chart(f"ROC curves for {chosen['class']} in {run.model.target}", lines, caption)


def _all_runs(runs: Mapping[str, Run]) -> Sheet:
    best, shown = next(iter(runs.values())), figures(list(runs.values()))
    rows = [
        (name, *scores, wording.duration(run.seconds), f"{leak_warning(run.notes)} {run.summary}".strip())
        for (name, run), scores in zip(runs.items(), shown.runs, strict=True)
    ]
    if shown.baseline:
        rows.append(("Baseline", *shown.baseline, "", best.baseline_summary))
    caption = f"{best.tested_by}; ± is the spread between them." if best.spreads else f"{best.tested_by}."
    headings = ("Run", *(each.short for each in shown.columns), "Time", "Verdict")
    hints = ("", *(f"{each.label}. {each.help}" for each in shown.columns), "How long it took to train and test.", "")
    return Sheet(f"Models of {best.dataset.title}", headings, tuple(rows), caption, hints)


def comparison_views(runs: Mapping[str, Run]) -> dict[str, View[Run]]:
    """For one of the leaderboard's groups, by name and best first. They are the same whichever run is chosen."""
    best = next(iter(runs.values()))
    if len(runs) < 2:
        return {}
    help = "Each run's scores, time and verdict."
    table: View[Run] = View("all_runs", "All runs", help, lambda _, __, ___: _all_runs(runs))
    if best.held_out is None:
        return {table.key: table}
    help = "The runs side by side, and which of them cannot be told apart."
    views: list[View[Run]] = [
        View("comparison", "Comparison", help, lambda _, __, work: _comparison(runs, work)),
        table,
    ]
    if classes := best.model.classes:
        options = (
            pick("class", "Class", "The class that counts as positive.", classes, best.model.positive),
            Setting("curves", "Curves", "How many of the leaders to draw.", "whole", 5, low=2, high=MOST_CURVES),
        )
        help = "The leaders' ROC curves in one picture."
        views.append(
            View("roc_overlay", "ROC of all", help, lambda _, chosen, __: _overlay(runs, chosen), lambda _: options)
        )
    return {view.key: view for view in views}
