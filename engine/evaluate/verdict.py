"""One plain sentence on how good a run is."""

from collections.abc import Callable

import numpy as np

from engine import wording
from engine.evaluate.held_out import HeldOut
from engine.evaluate.intervals import intervals
from engine.evaluate.luck import beats
from engine.evaluate.scores import class_scores, confusion

UNTESTED = "Trained on every row and not tested, so how good it is is not known."


def verdict(held_out: HeldOut, baseline: HeldOut, is_baseline: bool) -> str:
    doubt = "." if is_baseline or beats(held_out, baseline) else ", so it is not clearly better than that."
    if held_out.actual.ndim == 2:
        return _on_risks(held_out, is_baseline, doubt)
    if held_out.classes:
        right = float(np.mean(held_out.predicted == held_out.actual))
        guess = int(baseline.outputs.mean(axis=0).round(9).argmax())
        always = f"always guessing {wording.quoted(held_out.classes[guess])}"
        out_of = min(len(held_out), 100)
        if out_of == 100 and 0.995 <= right < 1:
            out_of = min(len(held_out), 1_000)
        guessed = _of(float(np.mean(held_out.actual == guess)), out_of)
        if is_baseline:
            return f"{always[0].upper()}{always[1:]} is right on {guessed} of {out_of:,} rows."
        likely = _likely(held_out, "accuracy", lambda share: _of(share, out_of))
        accuracy = f"on {_of(right, out_of)} of {out_of:,} rows it had not seen{likely}; {always} gets {guessed}"
        return (
            f"Right {accuracy}{doubt}" if held_out.cut is None else f"{_at_threshold(held_out)} It is right {accuracy}."
        )
    scores, guessed = held_out.scores(), wording.number(baseline.scores()["mae"], 3)
    error = wording.number(scores.get("mae", np.inf), 3)
    if is_baseline:
        return f"Always guessing the same number is off by {error} on average."
    share = f" and explains {wording.percent(scores['r2'])} of the variation" if scores.get("r2", 0) > 0 else ""
    likely = _likely(held_out, "mae", lambda size: wording.number(size, 3))
    return (
        f"On rows it had not seen, it is off by {error} on average{likely}{share}; "
        f"always guessing the mean is off by {guessed}{doubt}"
    )


def _on_risks(held_out: HeldOut, is_baseline: bool, doubt: str) -> str:
    if is_baseline:
        return "Tossing a coin says whose event comes first 50 times in 100."
    if (concordance := held_out.scores().get("concordance")) is None:
        return "The tested rows hold too few events to say how good it is."
    likely = _likely(held_out, "concordance", lambda share: _of(share, 100))
    return (
        f"Of two rows it had not seen, it says whose event comes first {_of(concordance, 100)} times in 100{likely}; "
        f"tossing a coin gets 50{doubt}"
    )


def _likely(held_out: HeldOut, name: str, show: Callable[[float], str]) -> str:
    ends = list(map(show, intervals(held_out).get(name, ())))
    return f" (likely {ends[0]} to {ends[1]})" if len(set(ends)) == 2 else ""


def _at_threshold(held_out: HeldOut) -> str:
    """A threshold trades accuracy for one kind of error, so those are what to tell."""
    assert held_out.cut is not None
    positive, threshold = held_out.cut
    each = class_scores(confusion(held_out.actual, held_out.predicted, len(held_out.classes)))
    found, flagged = wording.percent(each["recall"][positive]), wording.percent(1 - each["specificity"][positive])
    name = wording.quoted(held_out.classes[positive])
    return f"At a threshold of {threshold:g} it finds {found} of {name}, and wrongly flags {flagged} of the rest."


def verdict_by_cost(held_out: HeldOut, miss: float, false_alarm: float) -> str:
    """For a threshold that was chosen by what its errors cost. The baseline is the cheaper of the two fixed answers."""
    assert held_out.cut is not None
    members, flagged = (each == held_out.cut[0] for each in (held_out.actual, held_out.predicted))
    cost = miss * np.count_nonzero(members & ~flagged) + false_alarm * np.count_nonzero(~members & flagged)
    fixed, whom = min((miss * np.count_nonzero(members), "none"), (false_alarm * np.count_nonzero(~members), "all"))
    return (
        f"{_at_threshold(held_out)} If a miss costs {wording.number(miss)} and a false alarm "
        f"{wording.number(false_alarm)}, {wording.count(len(held_out), 'unseen row')} cost {wording.number(cost)}; "
        f"flagging {whom} costs {wording.number(fixed)}."
    )


def _of(share: float, out_of: int) -> str:
    """Never rounded up to all, nor down to none."""
    return f"{min(max(round(share * out_of), share > 0), out_of - (share < 1)):,}"
