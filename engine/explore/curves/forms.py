"""The equations on offer.

Each is a sum of terms. The parameters that multiply the terms follow by linear least squares; only the `Bend`s inside
the terms have to be searched for.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

HIGHEST_DEGREE = 6
RAISED = "⁰¹²³⁴⁵⁶"
LOWERED = "₀₁₂₃₄₅₆"


@dataclass(frozen=True)
class Bend:
    """A parameter inside a term. `kind` says what it measures, and so where it is sought."""

    symbol: str
    meaning: str
    kind: Literal["rate", "exponent", "place", "width", "signed width", "level", "steepness"]


@dataclass(frozen=True)
class CurveTerm:
    """`symbol` times `shape(x, *bends)`, which `text` spells out with `{x}` and each bend's symbol in braces."""

    symbol: str
    meaning: str
    text: str
    shape: Callable[..., np.ndarray]


@dataclass(frozen=True)
class CurveForm:
    """`derived` holds what people read off the curve: each has a meaning, and a function of the parameters by symbol.

    Where x lies more than `farthest` times its own range from zero, it is counted from its lowest value instead.
    """

    key: str
    label: str
    terms: tuple[CurveTerm, ...]
    bends: tuple[Bend, ...] = ()
    constant_meaning: str = "Constant"
    usually_constant: bool = True
    needs: Literal["", "0 or more", "above 0"] = ""
    farthest: float = math.inf
    derived: tuple[tuple[str, Callable[..., float]], ...] = ()

    def allows(self, x: np.ndarray) -> np.ndarray:
        return x > 0 if self.needs == "above 0" else x >= 0 if self.needs else np.isfinite(x)


def polynomial(degree: int) -> CurveForm:
    def term(power: int) -> CurveTerm:
        factor = f"x{RAISED[power]}" if power > 1 else "x"
        return CurveTerm(f"a{LOWERED[power]}", f"Factor of {factor}", f"·{{x}}{factor[1:]}", lambda x: x**power)

    terms = tuple(map(term, range(1, degree + 1)))
    return CurveForm("polynomial", "Polynomial", terms, farthest=1e4 ** (1 / degree))


def _peak(key: str, label: str, text: str, profile: Callable[[np.ndarray], np.ndarray], area: float) -> CurveForm:
    """`profile` is 1/2 at half a width from the centre, and `area` is that under it."""
    return CurveForm(
        key,
        label,
        (CurveTerm("a", "Height above the baseline", text, lambda x, m, w: profile((x - m) / w)),),
        (Bend("m", "Centre", "place"), Bend("w", "Full width at half height", "width")),
        "Baseline",
        derived=(("Area above the baseline", lambda a, w, **_: a * w * area),),
    )


_ALL = (
    CurveForm("line", "Straight line", (CurveTerm("a", "Slope", "·{x}", lambda x: x),), (), "Intercept", farthest=1e4),
    polynomial(2),
    CurveForm(
        "exponential",
        "Exponential",
        (CurveTerm("a", "Amplitude", "·exp({k}·{x})", lambda x, k: np.exp(k * x)),),
        (Bend("k", "Rate", "rate"),),
        "Plateau",
        farthest=2,
        derived=(("Half-life or doubling time", lambda k, **_: math.log(2) / np.abs(k)),),
    ),
    CurveForm(
        "power",
        "Power",
        (CurveTerm("a", "Factor", "·{x}^{n}", lambda x, n: x**n),),
        (Bend("n", "Exponent", "exponent"),),
        usually_constant=False,
        needs="0 or more",
    ),
    CurveForm("logarithm", "Logarithm", (CurveTerm("a", "Factor", "·ln({x})", np.log),), needs="above 0"),
    CurveForm(
        "saturation",
        "Saturation",
        (CurveTerm("a", "Maximum rise (Vmax)", "·{x} / ({K} + {x})", lambda x, half: x / (half + x)),),
        (Bend("K", "x at half the rise (Km)", "level"),),
        "Baseline",
        usually_constant=False,
        needs="0 or more",
    ),
    CurveForm(
        "sigmoid",
        "Sigmoid",
        (CurveTerm("a", "Step", " / (1 + exp(({m} - {x}) / {w}))", lambda x, m, w: special.expit((x - m) / w)),),
        (Bend("m", "Midpoint", "place"), Bend("w", "Width: 46% of the step lies within w of m", "signed width")),
        "Level before the step",
        derived=(("Level after the step", lambda a, w, c=0, **_: c + a * (w > 0)),),
    ),
    CurveForm(
        "dose_response",
        "Dose-response",
        (CurveTerm("a", "Step", " / (1 + ({K} / {x})^{n})", lambda x, half, n: special.expit(n * np.log(x / half))),),
        (Bend("K", "x at half the step (EC50)", "level"), Bend("n", "Hill slope", "steepness")),
        "Level before the step",
        needs="0 or more",
        derived=(("Level after the step", lambda a, n, c=0, **_: c + a * (n > 0)),),
    ),
    _peak(
        "gaussian",
        "Gaussian peak",
        "·exp(-4·ln(2)·(({x} - {m}) / {w})²)",
        lambda z: np.exp2(-4 * z**2),
        math.sqrt(math.pi / math.log(16)),
    ),
    _peak(
        "lorentzian", "Lorentzian peak", " / (1 + 4·(({x} - {m}) / {w})²)", lambda z: 1 / (1 + 4 * z**2), math.pi / 2
    ),
)
FORMS = {form.key: form for form in _ALL}
