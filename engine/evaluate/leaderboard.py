"""The figures of a list of runs that were tested on the same rows, for the window and the report alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from engine import wording
from engine.evaluate.costs import Costs
from engine.evaluate.headlines import headlines, rare_code
from engine.evaluate.ranking import costs_of
from engine.evaluate.run import Run
from engine.evaluate.scores import SCORES, Score

COST = Score("Cost", "What its misses and false alarms cost over the tested rows. Lower is better.", in_units=True)


@dataclass(frozen=True)
class Figures:
    """One or two `columns`, and their texts for each of the runs and for the baseline, if there is one."""

    columns: tuple[Score, ...]
    runs: tuple[tuple[str, ...], ...]
    baseline: tuple[str, ...] | None


def figures(group: Sequence[Run]) -> Figures:
    first, names = group[0], headlines(group[0].question)
    columns = [SCORES[name] for name in names]
    if (rare := rare_code(first.question)) is not None and len(first.question.classes) == 2:
        label = wording.quoted(wording.shortened(first.question.classes[rare], 12))
        columns[1] = Score(f"{label} found", f"Of the rows that are {label}, the share that were found.")
    runs = [_own_texts(run, names) for run in group]
    baseline = _texts(names, first.baseline_scores, {}) if first.baseline_scores else None
    if (costs := costs_of(group)) is None or first.held_out is None:
        return Figures(tuple(columns), tuple(runs), baseline)
    runs = [(_cost(run, costs), texts[1]) for run, texts in zip(group, runs, strict=True)]
    return Figures((COST, columns[1]), tuple(runs), (COST.show(costs.of_guessing(first.held_out)[0]), "–"))


def _cost(run: Run, costs: Costs) -> str:
    assert run.held_out is not None
    plain, own = costs.of(run.held_out), run.costs
    if own is None or replace(own, total=costs.total) != costs or own.total == plain:
        return COST.show(plain)
    return f"{COST.show(own.total)} (won with {COST.show(plain)})"


def _own_texts(run: Run, names: Sequence[str]) -> tuple[str, ...]:
    """The winner of a comparison shows the score to expect of it, with the one that ranked it behind."""
    texts = _texts(names, run.scores, run.spreads)
    if run.selection is None or not run.selection.matters(own := run.scores[names[0]]):
        return texts
    return f"{SCORES[names[0]].show(run.selection.score)} (won with {SCORES[names[0]].show(own)})", *texts[1:]


def _texts(names: Sequence[str], scores: Mapping[str, float], spreads: Mapping[str, float]) -> tuple[str, ...]:
    """The first with its spread."""
    first, *rest = (SCORES[name].show(scores[name]) if name in scores else "–" for name in names)
    return f"{first} ± {SCORES[names[0]].show(spreads[names[0]])}" if names[0] in spreads else first, *rest
