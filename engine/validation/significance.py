"""95% intervals on the headline scores, and whether the gap between two sets of predictions is more than chance."""

import numpy as np
from scipy import special
from scipy.special import expit, logit, stdtrit

from engine.validation.out_of_fold import OutOfFold
from engine.validation.survival_metrics import NORMAL_95, discordance, expected_events, hazard_ratio, risk_groups

Interval = tuple[float, float]
FEWEST_ROWS = 5


def intervals(held_out: OutOfFold) -> dict[str, Interval]:
    """Those that can be had. Rows that were kept together in a fold count for less than as many independent ones."""
    if len(held_out) < FEWEST_ROWS:
        return {}
    find = _of_risks if held_out.actual.ndim == 2 else _of_classes if held_out.classes else _of_numbers
    with np.errstate(all="ignore"):
        found = find(held_out)
    return {name: (float(low), float(high)) for name, (low, high) in found.items() if np.isfinite([low, high]).all()}


def crowding(influence: np.ndarray, groups: np.ndarray | None) -> float:
    """How many times the variance of a mean grows because the rows of a group err together."""
    centred = influence - influence.mean()
    if groups is None or not centred.any():
        return 1.0
    sums = np.bincount(groups, centred)
    freedom = max(len(np.unique(groups)) - 1, 1)
    few = (freedom + 1) / freedom * (stdtrit(freedom, 0.975) / NORMAL_95) ** 2
    return max(float(few * (sums @ sums) / (centred @ centred)), 1.0)


def _reach(influence: np.ndarray, groups: np.ndarray | None) -> float:
    """Half the interval of a mean. Heavy tails make its standard error unsure, so leave fewer degrees of freedom."""
    rows, centred = len(influence), influence - influence.mean()
    if not (variance := centred.var(ddof=1)):
        return 0.0
    kurtosis = np.mean((centred**2 / variance) ** 2)
    freedom = min(rows - 1, 2 * rows / max(kurtosis - 1, 1))
    return float(stdtrit(freedom, 0.975) * np.sqrt(variance / rows * crowding(influence, groups)))


def _wilson(share: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    pull = NORMAL_95**2 / rows
    middle, reach = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.clip((middle - reach) / (1 + pull), 0, share), np.clip((middle + reach) / (1 + pull), share, 1)


def _of_classes(held_out: OutOfFold) -> dict[str, Interval]:
    right = (held_out.predicted == held_out.actual).astype(float)
    low, high = _wilson(right.mean(), np.array(len(right) / crowding(right, held_out.groups)))
    _, places, sizes = np.unique(held_out.actual, return_inverse=True, return_counts=True)
    recalls = np.bincount(places, right) / sizes
    lows, highs = _wilson(recalls, sizes / crowding((right - recalls[places]) / sizes[places], held_out.groups))
    # The classes' own distances to their limits add as independent errors do.
    below, above = (np.linalg.norm(ends - recalls) / len(sizes) for ends in (lows, highs))
    balanced = float(recalls.mean() - below), float(recalls.mean() + above)
    return {"accuracy": (float(low), float(high)), "balanced_accuracy": balanced}


def _of_numbers(held_out: OutOfFold) -> dict[str, Interval]:
    """On the scale of logarithms, where sizes of errors are nearer to normal."""
    errors = np.abs(held_out.predicted - held_out.actual)
    squares, spread = errors**2, (held_out.actual - held_out.actual.mean()) ** 2
    unexplained = squares.mean() / spread.mean()
    of_r2 = np.exp(_reach(squares / squares.mean() - spread / spread.mean(), held_out.groups))
    of_error = np.exp(_reach(errors / errors.mean(), held_out.groups))
    return {
        "r2": (1 - unexplained * of_r2, 1 - unexplained / of_r2),
        "mae": (errors.mean() / of_error, errors.mean() * of_error),
    }


def _of_risks(held_out: OutOfFold) -> dict[str, Interval]:
    outcomes, risks = held_out.actual, held_out.predicted
    losses = discordance(outcomes, risks, held_out.folds)
    concordance = 1 - losses.mean()
    reach = _reach(losses, held_out.groups) / (concordance * (1 - concordance)) or np.nan
    riskier = risk_groups(risks, 2, held_out.folds)
    ratio = hazard_ratio(outcomes, riskier)
    observed, expected = np.bincount(riskier, outcomes[:, 1], 2), expected_events(outcomes, riskier)
    variance = max((1 / observed).sum(), (1 / expected).sum()) * crowding(losses, held_out.groups)
    factor = np.exp(NORMAL_95 * np.sqrt(variance))
    return {
        "concordance": (expit(logit(concordance) - reach), expit(logit(concordance) + reach)),
        "hazard_ratio": (ratio / factor, ratio * factor),
    }


SIGNIFICANCE = 0.05
STANDARD_ERRORS_TO_TELL = 1.645


def _standard_error(gains: np.ndarray, groups: np.ndarray | None) -> float:
    return float(np.sqrt(gains.var(ddof=1) / len(gains) * crowding(gains, groups)))


@np.errstate(over="ignore", invalid="ignore")
def beats(one: OutOfFold, other: OutOfFold, score: str = "") -> bool:
    """One-sided, for when only `one` is expected to lead."""
    gains = other.losses(score) - one.losses(score)
    return bool(len(gains) > 1 and gains.mean() > STANDARD_ERRORS_TO_TELL * _standard_error(gains, one.groups))


@np.errstate(over="ignore", invalid="ignore")
def can_be_told_apart(one: OutOfFold, other: OutOfFold, score: str = "") -> bool:
    """Two-sided, as either might have led. Accuracy gets McNemar's exact test, since few rows may differ."""
    gains = other.losses(score) - one.losses(score)
    if len(gains) < 2 or not gains.any():
        return False
    if one.classes and score != "balanced_accuracy":
        fewer, more = np.sort([np.sum(gains > 0), np.sum(gains < 0)]) / crowding(gains, one.groups)
        # The binomial tail, in the form that takes fractions.
        return bool(2 * special.betainc(more, fewer + 1, 0.5) < SIGNIFICANCE)
    return not abs(gains.mean()) <= special.stdtrit(len(gains) - 1, 1 - SIGNIFICANCE / 2) * _standard_error(
        gains, one.groups
    )
