"""A run's scores, and one plain sentence on how good it is and on what."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.algorithms.baseline import BASELINE
from engine.core import wording
from engine.core.tasks import Task
from engine.training.run import Run
from engine.validation.class_balance import headlines, rare_code
from engine.validation.metrics import SCORES, confusion, roc_area_error
from engine.validation.out_of_fold import OutOfFold
from engine.validation.significance import beats, intervals
from engine.validation.splitters import UNSEEN_ROWS

STANDARD_ERRORS = 3


def standing(run: Run) -> int:
    """1 if it is clearly better than the baseline, -1 if clearly worse, and 0 if chance could explain the gap."""
    assert run.held_out is not None and run.baseline is not None
    score = headlines(run.dataset)[0]
    spoken = "mae" if run.task == Task.REGRESSION else score  # the verdict must not contradict its own figures
    worse = all(beats(run.baseline, run.held_out, name) for name in (score, spoken))
    return beats(run.held_out, run.baseline, score) - worse


def ranks_well(run: Run) -> bool:
    """Whether its chances of two classes are clearly better than guessing, whatever its answers are."""
    if run.held_out is None or len(run.model.classes) != 2 or "roc_auc" not in run.scores:
        return False
    members = np.count_nonzero(run.held_out.actual == run.model.classes.index(run.model.positive))
    return run.scores["roc_auc"] - 0.5 > STANDARD_ERRORS * roc_area_error(int(members), len(run.held_out))


def _ending(run: Run) -> str:
    if (against := standing(run)) == 0 and ranks_well(run) and run.model.cut is None:
        return (
            f", so only its chances are useful: they rank a {wording.quoted(run.model.positive)} row above another "
            f"{of_100(run.scores['roc_auc'])} times in 100."
        )
    return {1: ".", 0: ", so it is not clearly better than that.", -1: ", so it is worse than that."}[against]


def verdict(run: Run) -> str:
    held_out, baseline = run.held_out, run.baseline
    assert held_out is not None and baseline is not None and run.validation is not None
    if run.pipeline.algorithm is BASELINE and held_out.cut is None:
        return baseline_verdict(baseline)
    unseen = run.validation.unseen(run.dataset)
    if run.costs is not None:
        return f"{_finds(run, unseen)} {_on_costs(run)}"
    end = _ending(run)
    if run.selection is not None and (picked := _as_picked(run, unseen)):
        return picked + end
    if run.task == Task.SURVIVAL:
        return _on_risks(held_out, unseen, end)
    return (_on_classes(run, unseen) if held_out.classes else _on_numbers(held_out, baseline, unseen)) + end


def baseline_verdict(baseline: OutOfFold) -> str:
    if baseline.actual.ndim == 2:
        return "Tossing a coin says whose event comes first 50 times in 100."
    if not baseline.classes:
        return f"Always guessing the same number is off by {wording.number(baseline.scores()['mae'], 3)} on average."
    guess, right = _guess(baseline)
    return f"Always guessing {guess} is right on {right} of 100 rows."


def _guess(baseline: OutOfFold) -> tuple[str, str]:
    guess = int(baseline.outputs.mean(axis=0).round(9).argmax())
    return wording.quoted(baseline.classes[guess]), of_100(float(np.mean(baseline.actual == guess)))


def _on_classes(run: Run, unseen: str) -> str:
    held_out, baseline = run.held_out, run.baseline
    assert held_out is not None and baseline is not None
    right = float(np.mean(held_out.predicted == held_out.actual))
    (guess, guessed), rows = _guess(baseline), f"{of_100(right)} of 100 rows"
    if rare_code(run.dataset) is not None:
        return f"{_finds(run, unseen)} It is right on {rows}; always guessing {guess} gets {guessed} and finds none"
    rest = f"{_likely(held_out, 'accuracy', _ends_beside(right))}; always guessing {guess} gets {guessed}"
    if run.model.threshold is not None:
        return f"{_finds(run, unseen)} It is right on {rows}{rest}"
    return (
        f"Right on {rows} it had not seen{rest}"
        if unseen == UNSEEN_ROWS
        else f"On {unseen}, it is right on {rows}{rest}"
    )


def _finds(run: Run, unseen: str) -> str:
    """How many of the rare class, or else of the positive one, and at what cost."""
    held_out, model, rare = run.held_out, run.model, rare_code(run.dataset)
    assert held_out is not None
    sought = model.classes.index(model.positive) if rare is None or run.costs else rare
    counts = confusion(held_out.actual, held_out.predicted, len(held_out.classes))
    found, members, flagged = (int(each.sum()) for each in (counts[sought, sought], counts[sought], counts[:, sought]))
    at = "" if model.threshold is None else f" and at a threshold of {model.threshold:g}"
    share = f" ({wording.percent(found / members)})" if members else ""
    return (
        f"On {unseen}{at}, it finds {found:,} of the {members:,} {wording.quoted(model.classes[sought])}{share}, at "
        f"the cost of {wording.count(flagged - found, 'false alarm')}."
    )


def _on_costs(run: Run) -> str:
    """The baseline is the cheaper of the two fixed answers."""
    costs = run.costs
    assert costs is not None and run.held_out is not None
    fixed, whom = costs.of_guessing(run.held_out)
    picked = ", allowing for the threshold's having been picked" if costs.total != costs.of(run.held_out) else ""
    return (
        f"If a miss costs {wording.number(costs.miss)} and a false alarm {wording.number(costs.false_alarm)}, such "
        f"rows cost {wording.number(costs.total)}{picked}; flagging {whom} costs {wording.number(fixed)}."
    )


def _as_picked(run: Run, unseen: str) -> str:
    """Nothing if being picked made no difference that would show."""
    selection, name = run.selection, headlines(run.dataset)[0]
    assert selection is not None
    score = SCORES[name]
    label = score.label if name == "r2" else score.label.lower()
    if not selection.matters(run.scores[name]):
        return ""
    found = "" if rare_code(run.dataset) is None else f" In its own test{_finds(run, '')[3:]}"
    return (
        f"On {unseen}, expect {score.show(selection.score)} for {label}. "
        f"The best of {selection.rivals:,} {selection.among} is partly the luckiest, and that is allowed for."
        f"{found} Guessing gets {score.show(run.baseline_scores.get(name, 0))}"
    )


def _on_numbers(held_out: OutOfFold, baseline: OutOfFold, unseen: str) -> str:
    scores, guessed = held_out.scores(), wording.number(baseline.scores()["mae"], 3)
    error = wording.number(scores.get("mae", np.inf), 3)
    share = f" and explains {wording.percent(scores['r2'])} of the variation" if scores.get("r2", 0) > 0 else ""
    likely = _likely(held_out, "mae", lambda size: wording.number(size, 3))
    return f"On {unseen}, it is off by {error} on average{likely}{share}; always guessing the mean is off by {guessed}"


def _on_risks(held_out: OutOfFold, unseen: str, end: str) -> str:
    if (concordance := held_out.scores().get("concordance")) is None:
        return "The tested rows hold too few events to say how good it is."
    likely = _likely(held_out, "concordance", _ends_beside(concordance))
    return (
        f"Of two {unseen}, it says whose event comes first {of_100(concordance)} times in 100{likely}; "
        f"tossing a coin gets 50{end}"
    )


def _likely(held_out: OutOfFold, name: str, show: Callable[[float], str]) -> str:
    ends = list(map(show, intervals(held_out).get(name, ())))
    return f" (likely {ends[0]} to {ends[1]})" if len(set(ends)) == 2 else ""


def _ends_beside(share: float) -> Callable[[float], str]:
    """An interval's ends need a decimal only where the share itself is nearly all, or nearly none."""
    return lambda end: of_100(min(max(end, 0.01), 0.99) if 0.005 < share < 0.995 else end)


def of_100(share: float) -> str:
    """With a decimal where it would otherwise round up to all, or down to none."""
    whole = round(share * 100)
    return f"{min(max(share * 100, 0.1), 99.9):.1f}" if whole in (0, 100) and 0 < share < 1 else str(whole)


def scored(run: Run) -> Run:
    """Afresh, with every prediction decided as its model now decides."""
    model, positive = run.model, run.model.positive
    held_out, trained, validated = (
        each and replace(each, cut=model.cut) for each in (run.held_out, run.trained, run.validated)
    )
    assert held_out is not None and run.baseline is not None
    return with_verdict(
        replace(
            run,
            model=replace(model, scores=held_out.scores(positive, run.pipeline.algorithm is BASELINE)),
            held_out=held_out,
            trained=trained,
            validated=validated,
            spreads=held_out.spreads(run.task.headlines),
            baseline_scores=run.baseline.scores(positive, constant=True),
            baseline_summary=baseline_verdict(run.baseline),
            validation_scores=validated.scores(positive) if validated else {},
        )
    )


def with_verdict(run: Run) -> Run:
    return replace(run, model=replace(run.model, summary=verdict(run)))
