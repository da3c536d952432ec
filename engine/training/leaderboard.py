"""Which runs can fairly be compared, in what order they stand, and the figures of their list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.core import wording
from engine.core.sentences.modelling import MAY_LEAK
from engine.core.tasks import Task
from engine.preprocessing.screening import unsuitable
from engine.training.run import Run
from engine.validation.class_balance import headlines, rare_code
from engine.validation.costs import Costs
from engine.validation.metrics import SCORES, Score
from engine.validation.pipeline import Pipeline
from engine.validation.splitters import KFold, Validation

MOST_NAMED = 2


def inputs_remark(run: Run, runs: Sequence[Run]) -> str:
    """How its inputs fall short of all that these runs use for its target: 'without age'. Or nothing."""
    dataset = run.dataset
    rivals = (each for each in runs if each.dataset.table is dataset.table and each.dataset.title == dataset.title)
    used = dict.fromkeys(column.name for each in rivals for column in each.model.inputs)
    own = dict.fromkeys(column.name for column in run.model.inputs)
    # Lacking a column that is usually left out, such as a blank pixel, is nothing to remark on.
    lacking = [name for name in used if name not in own and not unsuitable(dataset.table[name], words=True)]
    if not lacking:
        return ""
    if len(own) <= min(len(lacking), MOST_NAMED):
        return f"from {' and '.join(own)}"
    return f"without {' and '.join(lacking)}" if len(lacking) <= MOST_NAMED else wording.count(len(own), "input")


def _test_of(pipeline: Pipeline, validation: Validation | None) -> tuple[object, ...]:
    """Equal for runs of one target on the same held-out rows."""
    dataset = pipeline.dataset
    # Clusters are judged in the space of their inputs, and which rows are copies depends on the inputs too.
    one_fold_of_copies = isinstance(validation, KFold) and validation.copies_together and validation.last_only
    inputs = frozenset(each.name for each in dataset.columns)
    return (
        dataset.table,
        dataset.title,
        dataset.positive if dataset.task == Task.SURVIVAL else None,  # the value that means the event
        dataset.task,
        validation,
        pipeline.seed,
        dataset.sample,
        dataset.counts,
        inputs if not dataset.task.supervised or one_fold_of_copies else None,
    )


def already_trained(pipeline: Pipeline, validation: Validation | None, runs: Sequence[Run]) -> Run | None:
    """The one of the runs that training this would only repeat."""

    def identity(each: Pipeline, test: Validation | None) -> tuple[object, ...]:
        inputs = [column.name for column in each.dataset.columns]
        return _test_of(each, test), each.algorithm.key, dict(each.settings), inputs, each.dataset.positive

    plain = (run for run in runs if run.search is None and run.costs is None and not run.own_threshold)
    return next(
        (run for run in plain if identity(run.pipeline, run.validation) == identity(pipeline, validation)), None
    )


def ranked_groups(runs: Sequence[Run]) -> list[list[Run]]:
    """Runs that can be compared, best first; the group trained in last comes first."""
    groups: dict[object, list[Run]] = {}
    for run in reversed(runs):
        groups.setdefault(_test_of(run.pipeline, run.validation), []).append(run)
    return [sorted(group, key=partial(_rank, costs=costs_of(group))) for group in groups.values()]


def costs_of(group: Sequence[Run]) -> Costs | None:
    """Where the user has said what errors cost, the whole group is ranked by that. Of several, the steepest counts."""
    stated = (run.costs for run in group if run.costs is not None)
    return max(stated, key=lambda costs: (abs(costs.miss - costs.false_alarm), costs.miss), default=None)


def _rank(run: Run, costs: Costs | None) -> tuple[bool, float]:
    """A run that may have seen the answer comes after all that have not."""
    tested = run.held_out
    loss = -run.scores.get(headlines(run.dataset)[0], -np.inf) if costs is None or tested is None else costs.of(tested)
    return any(note.code in MAY_LEAK for note in run.notes), loss


COST = Score("Cost", "What its misses and false alarms cost over the tested rows. Lower is better.", in_units=True)


@dataclass(frozen=True)
class Figures:
    """One or two `columns`, and their texts for each of the runs and for the baseline, if there is one."""

    columns: tuple[Score, ...]
    runs: tuple[tuple[str, ...], ...]
    baseline: tuple[str, ...] | None


def figures(group: Sequence[Run]) -> Figures:
    first, names = group[0], headlines(group[0].dataset)
    columns = [SCORES[name] for name in names]
    if (rare := rare_code(first.dataset)) is not None and len(first.dataset.classes) == 2:
        label = wording.quoted(wording.shortened(first.dataset.classes[rare], 12))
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
