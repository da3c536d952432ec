"""One plain sentence on how good a run is."""

import numpy as np

from engine import wording
from engine.evaluate.held_out import HeldOut

UNTESTED = "Trained on every row and not tested, so how good it is is not known."
STANDARD_ERRORS_TO_TELL = 1.645


def beats(held_out: HeldOut, baseline: HeldOut) -> bool:
    """Whether it errs less than the baseline, row for row, by more than luck would give one time in twenty."""
    with np.errstate(over="ignore", invalid="ignore"):
        gains = baseline.losses() - held_out.losses()
        return bool(len(gains) > 1 and gains.mean() > STANDARD_ERRORS_TO_TELL * gains.std(ddof=1) / np.sqrt(len(gains)))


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
        return f"Right on {_of(right, out_of)} of {out_of:,} rows it had not seen; {always} gets {guessed}{doubt}"
    scores, guessed = held_out.scores(), wording.number(baseline.scores()["mae"], 3)
    error = wording.number(scores.get("mae", np.inf), 3)
    if is_baseline:
        return f"Always guessing the same number is off by {error} on average."
    share = f" and explains {wording.percent(scores['r2'])} of the variation" if scores.get("r2", 0) > 0 else ""
    return (
        f"On rows it had not seen, it is off by {error} on average{share}; "
        f"always guessing the mean is off by {guessed}{doubt}"
    )


def _on_risks(held_out: HeldOut, is_baseline: bool, doubt: str) -> str:
    if is_baseline:
        return "Tossing a coin says whose event comes first 50 times in 100."
    if (concordance := held_out.scores().get("concordance")) is None:
        return "The tested rows hold too few events to say how good it is."
    return (
        f"Of two rows it had not seen, it says whose event comes first {_of(concordance, 100)} times in 100; "
        f"tossing a coin gets 50{doubt}"
    )


def _of(share: float, out_of: int) -> str:
    """Never rounded up to all, nor down to none."""
    return f"{min(max(round(share * out_of), share > 0), out_of - (share < 1)):,}"
