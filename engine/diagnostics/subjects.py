"""Several rows for one patient, customer or the like. Split at random, they test memory rather than prediction.

A subject has few rows, and new rows will bring new subjects. A shop or a ward has many, and is an ordinary input.
"""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from engine.core.sampling import fingerprints, sample_rows
from engine.core.work import Work
from engine.diagnostics.evidence import (
    clustering,
    encoded,
    is_rough,
    rank_correlations,
    residuals,
    telling_inputs,
    values_at,
)
from engine.preprocessing.screening import ID_WORDS, SERIAL_WORDS, are_years
from engine.preprocessing.text.recognising import holds_stock_remarks
from engine.preprocessing.ties import codes_of
from engine.tables.column import Column
from engine.validation.dataset import Dataset
from engine.validation.row_keys import names_periods
from engine.validation.vocabulary import CLOCKS, PLACES, SORTS, SUBJECTS, words_of

ROWS_GLANCED, ROWS_SAMPLED = 1_000, 3_000
MOST_KEYS, MOST_SEEDS, MOST_COMPARED, MOST_JOINED = 12, 4, 40, 4
FEWEST_NAMED, FEWEST, FEWEST_WITHOUT_COLUMN = 5, 8, 15
LARGEST_SHARE = 0.25
# The share of the rows that repeat an earlier subject.
REPEATS_IF_NAMED, REPEATS, REPEATS_WITHOUT_COLUMN = 0.05, 0.3, 0.4
# The mean rows of a subject: on any sign, on strong ones, and with three traits or more.
FEW_ROWS, SOME_ROWS, MANY_ROWS = 12, 25, 60
ALIKE, INPUTS_ALIKE, SIGNIFICANCE = 0.1, 0.5, 1e-3
# Agreement within groups, beyond chance, at which a column is a trait. Traits that meet by chance blur the second.
FIXED, NEARLY_FIXED = 0.95, 0.8
SAME_ORDER, UNEVEN = 0.8, 3
_BAND = re.compile(r"\W?(\d[\d.,:]*) ?(?:[-–]|to) ?\W?(\d[\d.,:]*)\D*")


@dataclass(frozen=True)
class Subjects:
    """Rows that agree in all of `columns` are one subject's. Those are traits, or else the one column `is_label`."""

    columns: tuple[str, ...]
    is_label: bool


@dataclass(frozen=True, eq=False)
class _Grouping:
    """Some whole groups: their places among the dataset's rows, in order, and each one's group."""

    rows: np.ndarray
    groups: np.ndarray
    # How many rows of the table each one here stands for.
    scale: float

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.groups)

    @property
    def count(self) -> float:
        return len(self.sizes) * self.scale

    @property
    def rows_each(self) -> float:
        return len(self.rows) / len(self.sizes)

    def recurs(self, fewest: int, repeats: float) -> bool:
        even = self.sizes.max() <= LARGEST_SHARE * len(self.rows) * self.scale
        return self.count >= fewest and even and len(self.sizes) <= (1 - repeats) * len(self.rows)

    def joined(self, codes: np.ndarray) -> "_Grouping":
        return _Grouping(self.rows, codes_of(self.groups * (codes.max() + 1) + codes), self.scale)

    def agreement(self, codes: np.ndarray) -> tuple[float, float]:
        """How often two rows of a group share a value, beyond chance: as Cohen's kappa, and as a ratio."""
        chance = _pairs(codes) / (len(codes) * (len(codes) - 1))
        both = np.unique(self.groups * (codes.max() + 1) + codes, return_counts=True)[1]
        found = int(both @ (both - 1)) / max(_pairs(self.groups), 1)
        return ((found - chance) / (1 - chance), found / chance) if 0 < chance < 0.95 else (0.0, 1.0)


def find_subjects(dataset: Dataset, work: Work) -> Subjects | None:
    """The columns need not be inputs. Of several that would do, the one with most groups is taken."""
    # Enough rows for some to share a subject, however many subjects there are.
    glance = sample_rows(len(dataset.rows), max(ROWS_GLANCED, math.isqrt(200 * len(dataset.rows))), 0)
    others = [each for each in dataset.table.columns if each.name not in (dataset.target, dataset.event)]
    variety = {each.name: _variety(each, dataset.rows[glance], work) for each in others}
    varied = sorted((each for each in others if variety[each.name]), key=lambda each: -variety[each.name])
    for column in filter(_named_as_subject, varied):
        if _could_be_label(dataset, column) and _grouping(dataset, column, work).recurs(FEWEST_NAMED, REPEATS_IF_NAMED):
            return Subjects((column.name,), True)
    found: list[tuple[float, Subjects]] = []
    keys, seeds = MOST_KEYS, MOST_SEEDS
    for column in varied[: 2 * MOST_COMPARED]:
        as_key, as_seed = keys and _could_be_label(dataset, column), seeds and column.continuous
        if not (as_key or as_seed) or not (grouping := _grouping(dataset, column, work)).recurs(FEWEST, REPEATS):
            continue
        keys, seeds = keys - bool(as_key), seeds - bool(as_seed)
        if len(grouping.sizes) == 1 or (grouping.rows_each > MANY_ROWS and not as_seed):
            continue
        rows = dataset.rows[grouping.rows]
        codes = {each.name: codes_of(values_at(each, rows)) for each in others[:MOST_COMPARED] if each is not column}
        if as_key and _labels_subjects(dataset, column, grouping, codes):
            # Traits part a subject's rows at any slip, so a label has the benefit of the doubt.
            found.append((1.2 * grouping.count, Subjects((column.name,), True)))
        if as_seed and (traits := _traits(dataset, column, grouping, codes)):
            found.append(traits)
    return max(found, key=lambda each: each[0])[1] if found else None


def _pairs(codes: np.ndarray) -> int:
    sizes = np.bincount(codes)
    return int(sizes @ (sizes - 1))


def _variety(column: Column, rows: np.ndarray, work: Work) -> int:
    """How many values these rows have, or 0 if it could not tell subjects apart."""
    work.check()
    values = values_at(column, rows)
    counts = np.unique(values[np.isfinite(values)], return_counts=True)[1]
    usable = counts.sum() >= len(rows) / 2 and len(counts) >= FEWEST_NAMED and 1 < counts.max() <= 0.3 * len(rows)
    return len(counts) if usable else 0


def _grouping(dataset: Dataset, column: Column, work: Work) -> _Grouping:
    """Values are drawn, not rows, as a sample of rows would part the groups."""
    own = Column(column.name, column.kind, column.data[dataset.rows])
    kept = ~own.gaps
    if (filled := int(np.count_nonzero(kept))) > ROWS_SAMPLED:
        prints = fingerprints([own.data + np.pi], work)
        kept &= prints <= np.partition(prints[kept] if column.gap_count else prints, ROWS_SAMPLED)[ROWS_SAMPLED]
    rows = np.flatnonzero(kept)
    return _Grouping(rows, codes_of(own.data[rows]), filled / len(rows))


def _named_as_subject(column: Column) -> bool:
    words = words_of(column.name)
    return not words.isdisjoint(SUBJECTS) and words <= {*SUBJECTS, *SERIAL_WORDS, "name", "de", "du", "del"}


def _named_as_id(column: Column) -> bool:
    return _named_as_subject(column) or not ID_WORDS.isdisjoint(words_of(column.name))


def _could_be_label(dataset: Dataset, column: Column) -> bool:
    """Text, or whole numbers that are named so, stand together in the file or leave few numbers out."""
    if column.kind == "date" or words_of(column.name) <= CLOCKS or column.style.unit:
        return False
    if column.kind != "number":
        return not (names_periods(column) or column.style.separator or _describes_rows(column))
    values = column.data[dataset.rows[: 10 * ROWS_SAMPLED]]
    values = values[~np.isnan(values)]
    if not len(values) or (values != np.round(values)).any():
        return False
    count = len(np.unique(values))
    numbered = np.count_nonzero(np.diff(values)) < 1.2 * count or count >= 0.8 * (np.ptp(values) + 1)
    return _named_as_id(column) or (bool(numbered) and not are_years(values))


def _describes_rows(column: Column) -> bool:
    """Those who make the same comment, or fall in the same band, answer alike without being one subject."""
    if _named_as_id(column) or _looks_coded(column):
        return False
    counts = column.label_counts()
    planned = counts.var() < counts.mean() / 4  # as when each text is given to three raters
    return (not planned and holds_stock_remarks(column)) or _are_bands(column)


def _are_bands(column: Column) -> bool:
    """Such as 20-24 and 25-29, where codes such as 1-7 and 1-8 would overlap. The first and last may be open."""
    labels = [] if column.labels is None else column.labels[:ROWS_GLANCED].to_pylist()
    found = filter(None, map(_BAND.fullmatch, labels))
    bands = sorted([int(re.sub(r"\D", "", end)[:18]) for end in each.groups()] for each in found)
    ends = [end for band in bands for end in band]
    return len(bands) >= len(labels) - 2 and all(low <= high for low, high in pairwise(ends))


def _labels_subjects(dataset: Dataset, column: Column, grouping: _Grouping, codes: dict[str, np.ndarray]) -> bool:
    count, each, sizes = grouping.count, grouping.rows_each, grouping.sizes
    words = words_of(column.name)
    place = bool(words & PLACES or (words & SORTS and not _named_as_id(column)))
    if each > (FEW_ROWS if place else MANY_ROWS):
        return False
    table, rows = dataset.table, dataset.rows[grouping.rows]
    traits = [table[name] for name, values in codes.items() if grouping.agreement(values)[0] >= FIXED]
    if column.continuous and not _named_as_id(column):
        varying = (encoded(trait, rows) for trait in traits)
        if not any(
            is_rough(values, grouping.groups) for values in (_leftover(dataset, grouping, (column.name,)), *varying)
        ):
            return False
    # Another name for the same groups says nothing about them.
    traits = [trait for trait in traits if trait.continuous or codes[trait.name].max() < len(sizes) - 1]
    together = np.count_nonzero(np.diff(grouping.groups)) < 1.2 * len(sizes)
    coded = _named_as_id(column) or _looks_coded(column)
    occasions = any(
        table[name].continuous and values.max() < 4 * each and grouping.agreement(values)[1] < 0.05
        for name, values in codes.items()
    )
    if sizes.var() > UNEVEN * sizes.mean() and not (coded or together or occasions):
        return False  # as jobs and makes are
    designed = (traits or occasions) if _named_as_id(column) else (traits and occasions and together)
    if not (designed or _target_clusters(dataset, grouping, (column.name,))):
        return False
    if len(traits) >= 3 and count >= max(FEWEST_WITHOUT_COLUMN, each / 3):
        return True
    if len(traits) >= 2 and (together or occasions):
        return each <= max(1.5 * count, FEW_ROWS)
    if len(traits) >= 2 or (occasions and (together or coded or traits)):
        return each <= min(max(count, FEW_ROWS), SOME_ROWS)
    numbered = bool(traits) and column.continuous
    if place or each > FEW_ROWS or count < max(20, 3 * each):
        return False
    evenly = count >= 50 and sizes.var() <= 1.5 * sizes.mean() and each <= FEW_ROWS / 2 and not column.continuous
    # One fixed trait is no sign by itself, as a city or a product has its size or its price.
    return bool(occasions or together or coded or evenly or numbered) or _inputs_cluster(dataset, grouping, column)


def _looks_coded(column: Column) -> bool:
    labels = [] if column.labels is None else column.labels[:20].to_pylist()
    return bool(labels) and all(re.fullmatch(r"[^\W\d]+[-_. #]?\d[\w-]*", label) for label in labels)


def _inputs_cluster(dataset: Dataset, grouping: _Grouping, key: Column) -> bool:
    """Whether two measurements or more stay near a level that is the subject's own."""
    numbers = [each for each in dataset.columns if each.kind == "number" and each.name != key.name][:MOST_COMPARED]
    values = (encoded(each, grouping.rows) for each in numbers)
    own = (each for each in values if not key.continuous or is_rough(each, grouping.groups))
    return sum(clustering(each, grouping.groups).share >= INPUTS_ALIKE for each in own) >= 2


def _leftover(dataset: Dataset, grouping: _Grouping, without: tuple[str, ...]) -> np.ndarray:
    return residuals(dataset, grouping.rows, telling_inputs(dataset, without))


def _target_clusters(dataset: Dataset, grouping: _Grouping, without: tuple[str, ...]) -> bool:
    """As it stands, or once the other inputs are allowed for: growth hides how alike one animal's weights are."""
    targets = encoded(dataset.answer_column, grouping.rows), _leftover(dataset, grouping, without)
    return any(
        each.share >= ALIKE and each.p < SIGNIFICANCE for each in (clustering(t, grouping.groups) for t in targets)
    )


def _traits(
    dataset: Dataset, seed: Column, grouping: _Grouping, codes: dict[str, np.ndarray]
) -> tuple[float, Subjects] | None:
    """Joins to `seed` the columns that agree with it far more often than by chance, until they fix another."""
    table, names, by_seed = dataset.table, [seed.name], grouping
    # A band or another unit of the seed agrees with it in any table.
    orders = zip(codes, rank_correlations(codes.values(), grouping.groups), strict=True)
    codes = {name: codes[name] for name, correlation in orders if abs(correlation) < SAME_ORDER}
    while codes and len(names) <= MOST_JOINED:
        agreements = {name: grouping.agreement(each) for name, each in codes.items()}
        # What only seldom changes would part a subject's rows, so it serves only where nothing is quite fixed.
        least = FIXED if max(agreements.values())[0] >= FIXED else NEARLY_FIXED
        fixed = [name for name, (kappa, _) in agreements.items() if kappa >= least]
        likely = [name for name, (_, ratio) in agreements.items() if ratio >= 1.5]
        for name in fixed or sorted(likely, key=lambda name: -agreements[name][0])[:1]:
            names.append(name)
            grouping = grouping.joined(codes.pop(name))
        if fixed or not likely:
            break
    else:
        fixed = []
    if not fixed:
        names, grouping = [seed.name], by_seed
    # Towns, and rows that meet by chance, make groups of very uneven size.
    if (
        not grouping.recurs(FEWEST_WITHOUT_COLUMN, REPEATS_WITHOUT_COLUMN)
        or grouping.sizes.var() > UNEVEN * grouping.sizes.mean()
    ):
        return None
    if any(table[name].level_count >= 0.9 * grouping.count for name in names):  # their label has been judged as one
        return None
    most = MANY_ROWS if sum(table[name].continuous for name in names) > 2 else SOME_ROWS
    most = FEW_ROWS if any(words_of(name) & PLACES for name in names) else most
    if grouping.rows_each > most or _are_copies(dataset, grouping, codes):
        return None
    if not (fixed or _finely_measured(seed, dataset.rows[grouping.rows])):
        return None
    left = _leftover(dataset, grouping, ())
    if not (fixed or is_rough(left, grouping.groups)):
        return None
    found = clustering(left, grouping.groups)
    if found.share < ALIKE or found.p >= SIGNIFICANCE:
        return None
    return grouping.count, Subjects(tuple(name for name in table.names if name in names), False)


def _finely_measured(column: Column, rows: np.ndarray) -> bool:
    steps = np.diff(np.unique(column.data[rows]))
    return column.kind == "number" and bool(np.median(steps) > 10 * steps.min())


def _are_copies(dataset: Dataset, grouping: _Grouping, rest: dict[str, np.ndarray]) -> bool:
    """Whether a group's rows are alike in everything, which is for the search for copies to report."""
    inputs = (rest[each.name] for each in dataset.columns if each.name in rest)
    varying = (codes_of(dataset.answer_column.data[grouping.rows]), *inputs)
    return all(len(grouping.joined(each).sizes) == len(grouping.sizes) for each in varying)
