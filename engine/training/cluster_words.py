"""What sets each cluster apart from the rest of the table, in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.core import wording
from engine.core.charts import NOISE_NAME
from engine.core.notes import Note
from engine.core.work import Work
from engine.preprocessing.inputs import Input
from engine.tables.column import Column

ROWS_PER_CLUSTER = 5_000
MOST_TRAITS = 4
# In standard deviations of the whole column.
LEAST_SHIFT, GREAT_SHIFT, NARROW, WIDE = 0.4, 2.0, 0.55, 1.25
LEAST_LEAD, NEARLY_ALL = 0.15, 0.95
SHARES = ((1.0, "always"), (0.9, "nearly always"), (0.6, "mostly"), (0.4, "often"))

# The cluster, how strongly the words mark it out, and the words.
Trait = tuple[int, float, str]


def _of_number(column: Column, labels: np.ndarray, weights: np.ndarray) -> Iterator[Trait]:
    """Ordered answers count by their places on the scale."""
    data = column.data if column.continuous else _places(column)
    known = ~np.isnan(data)
    if not known.any():
        return
    size = np.abs(data[known]).max() or 1.0  # or squares could overflow
    values, labels, weights = data[known] / size, labels[known], weights[known]
    centre = np.average(values, weights=weights)
    if not (spread := np.sqrt(np.average((values - centre) ** 2, weights=weights))) or not np.ptp(values):
        return
    counts, scores = np.bincount(labels), (values - centre) / spread
    shifts = np.bincount(labels, scores) / np.maximum(counts, 1)
    widths = np.sqrt(np.bincount(labels, (scores - shifts[labels]) ** 2) / np.maximum(counts, 1))
    name, show, dated = wording.quoted(column.name), Input.of(column).show, column.kind == "date"
    clusters = np.flatnonzero(counts).tolist()
    means = [float(f"{np.mean(values[labels == cluster]) * size:.12g}") for cluster in clusters]  # less rounding noise
    for cluster, mean, shown in zip(clusters, means, wording.told_apart(means, column.name), strict=True):
        shift, width = shifts[cluster], widths[cluster]
        about = f"(around {show(mean).split()[0]})" if dated else f"(mean {shown})"
        if not column.continuous:
            median = int(np.quantile(data[known][labels == cluster], 0.5, method="lower"))
            about = f"(median {wording.quoted(column.style.scale[median])})"
        if abs(shift) >= LEAST_SHIFT:
            side = (("low", "high"), ("early", "late"))[dated][int(shift > 0)]
            yield cluster, abs(shift), f"{'very ' * int(abs(shift) >= GREAT_SHIFT)}{side} {name} {about}"
        elif width <= NARROW:
            yield cluster, LEAST_SHIFT * (1 - width), f"middling {name} {about}"
        elif width >= WIDE:
            yield cluster, LEAST_SHIFT * (1 - 1 / width), f"widely spread {name}"


def _places(column: Column) -> np.ndarray:
    places = {step: place for place, step in enumerate(column.style.scale)}
    return np.array([*(places.get(label, np.nan) for label in column.levels), np.nan])[column.data]


def _is_amount(column: Column) -> bool:
    return column.continuous or (bool(column.style.scale) and not column.style.unranked)


def _of_labels(column: Column, labels: np.ndarray, weights: np.ndarray) -> Iterator[Trait]:
    """A gap is a label too, and the only one that an amount has."""
    codes = np.where(column.gaps, 0, 1 if _is_amount(column) else column.data + 1)
    overall = np.bincount(codes, weights) / weights.sum()
    for cluster in np.unique(labels).tolist():
        own = codes[labels == cluster]
        shares = np.bincount(own, minlength=len(overall)) / len(own)
        code = int(np.argmax(np.where(shares >= SHARES[-1][0], shares - overall, -1)))
        often = next((words for least, words in SHARES if shares[code] >= least), "")
        if often and (lead := shares[code] - overall[code]) >= LEAST_LEAD and not (code and _is_amount(column)):
            # A sample cannot vouch for every row.
            often = SHARES[1][1] if shares[code] == 1 and weights[labels == cluster][0] > 1 else often
            label = wording.quoted(column.levels[code - 1]) if code else "a gap"
            strength = lead / np.sqrt(overall[code] * (1 - overall[code]))
            yield cluster, strength, f"{wording.quoted(column.name)} {often} {label}"


def describe_clusters(columns: Sequence[Column], labels: np.ndarray, names: Sequence[str], work: Work) -> list[Note]:
    """A note for each cluster that has rows, in order."""
    sizes = np.bincount(labels, minlength=len(names))
    rows = np.flatnonzero(np.random.default_rng(0).random(len(labels)) * sizes[labels] < ROWS_PER_CLUSTER)
    some = labels[rows]
    weights = sizes[some] / np.bincount(some)[some]
    traits: list[list[tuple[float, str]]] = [[] for _ in names]
    for whole in columns:
        work.check()
        column = whole if len(rows) == len(labels) else whole.take(rows)
        found = [*_of_number(column, some, weights)] if _is_amount(column) else []
        found += _of_labels(column, some, weights) if column.gap_count or not _is_amount(column) else ()
        for cluster, strength, words in found:
            traits[cluster].append((strength, words))
    notes = []
    for name, size, own in zip(names, sizes.tolist(), traits, strict=True):
        best = [words for _, words in sorted(own, key=lambda trait: -trait[0])[:MOST_TRAITS]]
        if name == NOISE_NAME:
            said = "too scattered to join a cluster"
        elif size >= NEARLY_ALL * len(labels):
            said = "the whole table" if size == len(labels) else "nearly the whole table"
        else:
            said = ", ".join(best) or "no single input sets it apart from the table as a whole"
        if size:
            notes.append(Note.of("cluster_described", name=name, rows=size, traits=said))
    return notes
