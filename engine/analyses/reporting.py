"""Figures as a journal prints them."""

import math

from engine.core import wording

ALPHA = 0.05
SMALLEST_P = 0.001


def p_cell(p: float) -> str:
    if math.isnan(p):
        return ""
    return "<0.001" if p < SMALLEST_P else ">0.99" if p > 0.99 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_words(p: float) -> str:
    """As in 'p = 0.061' and 'p < 0.001'."""
    cell = p_cell(p)
    return f"p {cell[0]} {cell[1:]}" if cell[:1] in ("<", ">") else f"p = {cell}"


def unsure(p: float, what: str) -> str:
    """To follow the sentence that gives `p`."""
    return f" Chance alone could give this, which does not show that there is no {what}." if p >= ALPHA else ""


def figures(*values: float) -> list[str]:
    """With the same decimals, enough for three figures of the largest and for no value to look like 0."""
    sizes = [abs(each) for each in values if math.isfinite(each) and each] or [1]
    usual = 2 - math.floor(math.log10(max(max(sizes), 1 if max(sizes) >= 0.1 else 0)))
    decimals = max(usual, min(-math.floor(math.log10(min(sizes))), max(usual, 0) + 2), 0)
    if decimals > 8 or max(sizes) >= 1e12:
        return [wording.number(each, 3) for each in values]
    return [f"{each:,.{decimals}f}".replace("inf", "∞").replace("nan", "–") for each in values]


def interval_cell(estimate: float, low: float, high: float) -> str:
    return "{} ({} to {})".format(*figures(estimate, low, high))


def interval_words(estimate: float, low: float, high: float) -> str:
    return "{} (95% CI {} to {})".format(*figures(estimate, low, high))
