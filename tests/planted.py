"""Tables of awkward noise, and patterns to plant in them."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2019-01-01")


def _labels(rng, rows, levels, lopsided=0.0):
    weights = 1 / np.arange(1, levels + 1) ** lopsided
    return pd.Categorical.from_codes(
        rng.choice(levels, rows, p=weights / weights.sum()), [f"kind {chr(97 + k % 26)}{k}" for k in range(levels)]
    )


def _days(days):
    return START + pd.to_timedelta(days, "D")


NOISES = {
    "normal": lambda rng, n: rng.normal(50, 10, n),
    "uniform": lambda rng, n: rng.random(n),
    "lognormal": lambda rng, n: rng.lognormal(0, rng.uniform(0.5, 2), n),
    "student": lambda rng, n: rng.standard_t(rng.choice([2, 3, 5]), n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "pareto": lambda rng, n: rng.pareto(rng.uniform(1, 3), n),
    "exponential": lambda rng, n: rng.exponential(3, n).round(1),
    "counts": lambda rng, n: rng.poisson(rng.choice([0.1, 1, 6]), n),
    "zeros": lambda rng, n: rng.lognormal(3, 1, n) * (rng.random(n) < rng.uniform(0.05, 0.6)),
    "rating": lambda rng, n: rng.choice([1, 2, 3, 4, 5], n, p=[0.05, 0.1, 0.2, 0.45, 0.2]),
    "flag": lambda rng, n: (rng.random(n) < rng.choice([0.03, 0.2, 0.5])).astype(int),
    "few": lambda rng, n: _labels(rng, n, rng.integers(2, 7)),
    "many": lambda rng, n: _labels(rng, n, rng.choice([15, 60, 300]), rng.choice([0, 1])),
    "when": lambda rng, n: _days(rng.integers(0, 1_500, n)),
}


def noise(rng, rows, columns):
    """Independent columns, a quarter of them with gaps, after a row number."""
    frame = {"id": np.arange(1, rows + 1)}
    for place, kind in enumerate(rng.choice(list(NOISES), columns)):
        values = pd.Series(NOISES[kind](rng, rows))
        gappy = rng.random() < 0.25
        frame[f"{kind}_{place}"] = values.mask(rng.random(rows) < rng.uniform(0.02, 0.6)) if gappy else values
    return pd.DataFrame(frame)


def _curve(shape):
    def plant(rng, n, blur):
        x = rng.uniform(-1, 1, n)
        y = shape(x)
        return {"a": x, "b": y / y.std() + rng.normal(0, blur, n)}

    return plant


def _groups(rng, n, blur):
    labels = _labels(rng, n, 3)
    return {"a": labels, "b": np.exp(np.array([-1.2, 1.2, 0])[labels.codes] + rng.normal(0, blur, n))}


def _shares(rng, n, blur):
    labels = _labels(rng, n, 3)
    return {"a": labels, "b": np.where((labels.codes == 1) * 2 - 1 + rng.normal(0, blur, n) > 0, "won", "lost")}


def _dated(days, shape):
    def plant(rng, n, blur):
        when = np.arange(n) * days // n
        when = rng.permutation(when)  # or the dates of two patterns would be copies
        y = shape(when)
        return {"a": _days(when), "b": y / y.std() + rng.normal(0, blur, n)}

    return plant


def _simpson(rng, n, blur):
    labels, own = _labels(rng, n, 3), rng.normal(size=n)
    return {"a": 3 * labels.codes + own, "b": 4 * labels.codes - own + rng.normal(0, blur, n), "c": labels}


def _opposed(rng, n, blur):
    labels, x = _labels(rng, n, 2), rng.normal(size=n)
    return {"a": x, "b": x * (2 * labels.codes - 1) + rng.normal(0, blur, n), "c": labels}


def _odd(count, distance):
    def plant(rng, n, blur):
        values = rng.normal(size=n)
        values[rng.choice(n, count, replace=False)] = distance * rng.uniform(1, 1.3, count)
        return {"a": values}

    return plant


def _odd_pair(rng, n, blur):
    x = rng.normal(size=n)
    y, rows = x + rng.normal(0, 0.25, n), rng.choice(n, 3, replace=False)
    x[rows], y[rows] = [1.6, -1.7, 1.8], [-1.6, 1.7, -1.5]
    return {"a": x, "b": y}


def _gaps(rng, n, blur):
    lost = rng.random(n) < 0.2
    return {name: np.where(lost ^ (rng.random(n) < 0.02), np.nan, rng.normal(size=n)) for name in "ab"}


# The kind of finding that each should give, and its columns.
PATTERNS = {
    "line": ("relation", _curve(lambda x: x)),
    "u": ("relation", _curve(np.square)),
    "wave": ("relation", _curve(lambda x: np.sin(8 * x))),
    "step": ("relation", _curve(lambda x: 1.0 * (x > 0.2))),
    "groups": ("groups", _groups),
    "shares": ("groups", _shares),
    "trend": ("trend", _dated(1_461, lambda day: 1.0 * day)),
    "yearly": ("season", _dated(1_461, lambda day: np.cos(2 * np.pi * (day - 195) / 365.25))),
    "weekly": ("season", _dated(380, lambda day: 1.0 * ((day + 1) % 7 >= 5))),
    "simpson": ("reversal", _simpson),
    "opposed": ("reversal", _opposed),
    "one_odd": ("odd_rows", _odd(1, 12)),
    "three_odd": ("odd_rows", _odd(3, 8)),
    "odd_pair": ("odd_rows", _odd_pair),
    "gaps": ("gaps", _gaps),
}


def planted(rng, rows, columns, patterns, blur=0.5):
    """The frame, and each pattern's column names. `blur` is the noise, where the signal has a spread of 1."""
    frame, names = noise(rng, rows, columns), {}
    for pattern in patterns:
        made = {f"{pattern}_{name}": values for name, values in PATTERNS[pattern][1](rng, rows, blur).items()}
        frame, names[pattern] = frame.assign(**made), set(made)
    return frame[rng.permutation(frame.columns)], names
