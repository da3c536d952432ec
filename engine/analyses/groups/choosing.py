"""Which family of tests suits the values, and how to tell of the samples that it compared."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.analyses.groups import clustered, means, ranks, shares
from engine.analyses.groups.comparison import Samples, TestFamily
from engine.analyses.groups.outcomes import (
    ComparedValues,
    count_cell,
    is_binary,
    is_heavily_skewed,
    mean_cells,
    median_cells,
    percent,
    varies,
)
from engine.core import wording
from engine.core.charts import Sheet
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.tables.table import Table

RANKS = Setting("ranks", "Use ranks", "Goes by the order of values, so that extreme ones matter less.", "flag", False)
NEVER_RANKS = Setting(
    "never_ranks",
    "Keep to the values",
    "Uses the values themselves, even where heavy skew would call for ranks.",
    kind="flag",
    default=False,
    when=("ranks", (False,)),
    advanced=True,
)
TWO_SIDED = "Tests are two-sided, and intervals 95%."

# For separate, matched and clustered samples.
FAMILIES = {
    "number": (means.MEANS, means.MATCHED_MEANS, clustered.CLUSTERED_MEANS),
    "ranked": (ranks.RANKS, ranks.MATCHED_RANKS, clustered.CLUSTERED_RANKS),
    "ordered": (ranks.GRADES, ranks.MATCHED_GRADES, clustered.CLUSTERED_RANKS),
    "binary": (shares.RISKS, shares.MATCHED_RISKS, clustered.CLUSTERED_RISKS),
    "nominal": (shares.SHARES, shares.MATCHED_SHARES, clustered.CLUSTERED_SHARES),
}


def rank_options(table: Table, outcome: str) -> tuple[Setting, Setting]:
    """They are hidden where the column chosen as `outcome` leaves no choice: yes or no, and ordered answers."""
    unordered = (each for each in table.columns if each.style.unranked or not each.style.scale)
    names = (each.name for each in unordered if not is_binary(each))
    return replace(RANKS, when=(outcome, (None, *names))), NEVER_RANKS


def treatment(outcome: ComparedValues, samples: Samples, matched: bool, chosen: Values) -> tuple[str, list[Note]]:
    """A key of `FAMILIES`, with a note if an assumption of the usual one fails."""
    if outcome.kind == "ordered":
        return outcome.kind, [Note.of("ranks_for_order", [outcome.name], ends=[outcome.levels[0], outcome.levels[-1]])]
    if outcome.kind != "number":
        unranked = outcome.kind == "nominal" and chosen["ranks"]
        return outcome.kind, [Note.of("no_order_to_rank", [outcome.name], warning=True)] if unranked else []
    if chosen["ranks"]:
        return "ranked", []
    judged = [each - samples[0] for each in samples[1:]] if matched else samples
    if not (any if matched or len(samples) == 2 else all)(map(varies, judged)):
        return "ranked", [Note.of("ranks_for_no_spread", [outcome.name])]
    if not chosen["never_ranks"] and is_heavily_skewed(judged):
        return "ranked", [Note.of("ranks_for_skew", [outcome.name], rows=min(map(len, samples)))]
    return "number", []


def family_of(kind: str, design: str) -> TestFamily:
    return FAMILIES[kind][("separate", "matched", "clustered").index(design)]


def described(
    subject: str, outcome: ComparedValues, kind: str, samples: Samples, names: Sequence[str], base: int
) -> str:
    """The start of a summary: two samples in full, or the lowest and the highest of more."""
    places = [f"{wording.quoted(name)}{' (the reference)' * (place == base)}" for place, name in enumerate(names)]
    if kind == "nominal":
        return f"The shares of {subject} were compared between {wording.names(names, 4)}"
    if kind == "binary":
        start, sizes = f"The share with {wording.quoted(outcome.levels[1])} in {subject}", list(map(np.mean, samples))
        texts = [percent(float(each)) for each in sizes]
    elif kind == "ordered":
        start, sizes = f"The median of {subject}", list(map(np.mean, samples))
        texts = [wording.quoted(outcome.levels[round(np.quantile(each, 0.5, method="lower"))]) for each in samples]
    else:
        middle, cells = (np.mean, mean_cells) if kind == "number" else (np.median, median_cells)
        start, sizes = f"The {middle.__name__} of {subject}", list(map(middle, samples))
        texts = [cell.partition(" ")[0] for cell in cells(samples)]
    if len(samples) == 2:
        return f"{start} is {texts[1 - base]} in {places[1 - base]} against {texts[base]} in {places[base]}"
    low, *_, high = np.argsort(sizes, kind="stable")
    rest = "" if base in (low, high) else f", with {texts[base]} in {places[base]}"
    return f"{start} runs from {texts[low]} in {places[low]} to {texts[high]} in {places[high]}{rest}"


def sample_sheet(title: str, label: str, outcome: ComparedValues, samples: Samples, names: Sequence[str]) -> Sheet:
    if outcome.kind == "number":
        headings: Sequence[str] = ("Mean (SD)", "Median (quartiles)")
        columns, caption = [mean_cells(samples), median_cells(samples)], "SD, standard deviation."
    else:
        headings, caption = outcome.levels, "Values are n (%)."
        columns = [[count_cell(each, level) for each in samples] for level in range(len(outcome.levels))]
    rows = zip(names, (f"{len(each):,}" for each in samples), *columns, strict=True)
    return Sheet(title, (label, "n", *headings), tuple(rows), caption)
