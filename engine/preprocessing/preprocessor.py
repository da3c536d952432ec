"""From the raw matrix to the one that an algorithm sees. Everything here is learned from training rows only."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from engine.core.settings import Setting, Values
from engine.core.work import Work
from engine.preprocessing.categories import (
    DATE_PARTS,
    NO_SLOT,
    Category,
    Ranking,
    fit_category,
    fit_choices,
    fit_hours,
    labels_of,
    ranking_of,
)
from engine.preprocessing.inputs import Input, Raw
from engine.preprocessing.pca import Components, principal_components
from engine.preprocessing.powers import fill_powers, power_terms, term_name
from engine.preprocessing.target_statistics import Supervision, TargetStatistic, fit_target_statistics
from engine.preprocessing.text.scores import WordScores
from engine.preprocessing.word_weights import fit_texts

# native:    gaps stay NaN and a category stays one column of slots, for methods that handle both themselves
# one_hot:   gaps are filled and each slot is a column of 0 and 1
# reference: as one_hot without the commonest slot, for methods that redundant columns would upset
# uncentred: as one_hot with no number shifted, for a fit that must pass through the origin
# image:     as one_hot with all numbers but dates on one common scale, as the pixels of an image must be
# raw:       nothing is done, for a blend whose members prepare for themselves
Coding = Literal["native", "one_hot", "reference", "uncentred", "image", "raw"]

MOST_NATIVE_SLOTS = 255
MOST_ONE_HOT_SLOTS = 100
# With this many rows for each, an effect of its own for every step of a scale or hour of the day costs little.
ROWS_PER_EFFECT = 20
ROWS_PER_NATIVE_HOUR = 8

NORMALISE = Setting(
    "normalise",
    "Normalise numbers",
    "Puts numbers on one scale, so that none dominates just through its units.",
    kind="flag",
    default=True,
    advanced=True,
)
DEGREE = Setting(
    "degree",
    "Powers up to",
    "Adds squares, cubes and so on of each number, so that a straight model can bend.",
    kind="whole",
    default=1,
    low=1,
    high=10,
    advanced=True,
    tries=(1, 2, 3),
)
PRODUCTS = Setting(
    "products",
    "Products of inputs",
    "Also multiplies numbers by each other, for effects that depend on two at once.",
    kind="flag",
    default=False,
    when=("degree", tuple(range(2, 11))),
    advanced=True,
)
COMPONENTS = Setting(
    "components",
    "Principal components",
    "Replaces the inputs by this many of their main directions (PCA).",
    kind="whole",
    default=None,
    low=1,
    high=1_000,
    auto="off",
    advanced=True,
)
DATE_PARTS_SETTING = Setting(
    "date_parts",
    "Month, weekday and hour",
    "Lets a date count by its season and time too, not only as time passed.",
    kind="flag",
    default=False,
    advanced=True,
)
NATIVE_PREPARATION = (DATE_PARTS_SETTING,)
NUMERIC_PREPARATION = (NORMALISE, DEGREE, PRODUCTS, COMPONENTS, DATE_PARTS_SETTING)


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Prepared columns are the numbers, then their powers, then the categories, then any target `statistics`; or else
    the components of all those.

    `sources` are the raw columns that hold numbers and dates, or scales that have `rankings`, or texts that have
    `words`. A text is listed once for each of its scores.
    `centres` and `scales` cover numbers, then powers.
    """

    coding: Coding
    sources: np.ndarray
    fills: np.ndarray
    centres: np.ndarray
    scales: np.ndarray
    powers: np.ndarray
    categories: tuple[Category, ...]
    components: Components | None = None
    rankings: tuple[Ranking, ...] = ()
    statistics: tuple[TargetStatistic, ...] = ()
    words: tuple[WordScores, ...] = ()

    @property
    def first_slot(self) -> int:
        """Slots below this one have no column."""
        return int(self.coding == "reference")

    def _category_width(self, category: Category) -> int:
        return 1 if self.coding == "native" else len(category.names) - self.first_slot

    @property
    def expanded_width(self) -> int:
        return len(self.centres) + sum(map(self._category_width, self.categories)) + len(self.statistics)

    @property
    def width(self) -> int:
        return self.expanded_width if self.components is None else self.components.loadings.shape[1]

    @property
    def slot_counts(self) -> np.ndarray:
        """For each prepared column, how many slots it holds; 0 for a number."""
        counts = np.zeros(self.width, np.int32)
        if self.coding == "native":
            counts[len(self.centres) :][: len(self.categories)] = [len(each.names) for each in self.categories]
        return counts

    def pixels(self, inputs: tuple[Input, ...]) -> np.ndarray:
        """The prepared columns that form an image."""
        return np.flatnonzero([self.coding == "image" and inputs[source].kind == "number" for source in self.sources])

    def expanded_sources(self) -> np.ndarray:
        """The input behind each column before any PCA; for a product, its first factor."""
        owners = [category.source for category in self.categories for _ in range(self._category_width(category))]
        owners += [each.source for each in self.statistics]
        return np.array([*self.sources, *self.sources[self.powers[:, 0]], *owners], np.int64)

    def number_names(self, inputs: tuple[Input, ...], classes: tuple[str, ...] = ()) -> list[str]:
        """Those of the `sources`. Without the `classes`, a text's scores are numbered."""
        names = [inputs[source].name for source in self.sources]
        for place, part in self.score_names(classes).items():
            names[place] += f" ({part})"
        return names

    def score_names(self, classes: tuple[str, ...]) -> dict[int, str]:
        """By their places among the `sources`."""
        names = {}
        for each in self.words:
            whose = [f" for {classes[code]}" if classes else f" {code + 1}" for code in each.classes] or [""]
            for place, ending in enumerate(whose, int(np.searchsorted(self.sources, each.source))):
                names[place] = f"word score{ending}"
        return names

    def expanded_names(self, inputs: tuple[Input, ...]) -> list[str]:
        numbers = self.number_names(inputs)
        names = [*numbers, *(term_name(term, numbers) for term in self.powers)]
        for category in self.categories:
            title = category.title(inputs)
            slots = category.names[self.first_slot :]
            names += [title] if self.coding == "native" else [f"{title} = {slot}" for slot in slots]
        return names + [f"{inputs[each.source].name} (usual answer)" for each in self.statistics]

    def names(self, inputs: tuple[Input, ...]) -> list[str]:
        if self.components is None:
            return self.expanded_names(inputs)
        return [f"Component {place + 1}" for place in range(self.width)]

    def number(self, raw: Raw, place: int, scores: Mapping[int, np.ndarray]) -> np.ndarray:
        """The values of the source at this place, given the `scores` of these rows' texts."""
        source = self.sources[place]
        if source in scores:
            return scores[source][:, place - np.searchsorted(self.sources, source)]
        return self._ranked[source].of(raw) if source in self._ranked else raw[:, source]

    def scores(self, raw: Raw) -> dict[int, np.ndarray]:
        return {each.source: each.of(raw[:, each.source]) for each in self.words}

    @cached_property
    def _ranked(self) -> dict[int, Ranking]:
        return {each.source: each for each in self.rankings}

    def apply(self, raw: Raw, scores: Mapping[int, np.ndarray] | None = None, work: Work | None = None) -> np.ndarray:
        """The training rows come with `scores` of their own, which are out of fold."""
        if (
            self.coding in ("native", "raw")
            and self.expanded_width == len(self.sources) == raw.shape[1]
            and not (self.rankings or self.words)
        ):
            return np.asarray(raw)
        check = work.check if work else lambda: None
        out = np.empty((len(raw), self.expanded_width), order="F")
        count, place = len(self.sources), len(self.centres)
        scores = scores or self.scores(raw)
        for column in range(count):
            check()
            values = out[:, column]
            values[:] = self.number(raw, column, scores)
            if self.coding != "native":
                values[np.isnan(values)] = self.fills[column]
                values -= self.centres[column]
                values /= self.scales[column]
        fill_powers(out, self.powers, out[:, count:place])
        out[:, count:place] -= self.centres[count:]
        out[:, count:place] /= self.scales[count:]
        for category in self.categories:
            check()
            slots = category.slot_of(raw)
            if self.coding == "native":
                out[:, place] = np.where(slots == NO_SLOT, np.nan, slots)
                place += 1
            else:
                for slot in range(self.first_slot, len(category.names)):
                    out[:, place] = slots == slot
                    place += 1
        for column, statistic in enumerate(self.statistics, place):
            check()
            out[:, column] = statistic.of(raw)
        return out if self.components is None else self.components.project(out)


def fit_preprocessor(
    raw: Raw,
    inputs: tuple[Input, ...],
    coding: Coding,
    settings: Values,
    work: Work,
    supervision: Supervision | None = None,
) -> tuple[Preprocessor, np.ndarray]:
    """The preparation that these training rows teach, and their prepared matrix."""
    rankings = _rankings(len(raw), inputs, coding, settings)
    ranked = {each.source for each in rankings}
    words, scores = ((), {}) if coding == "raw" else fit_texts(raw, inputs, supervision, coding == "native", work)
    sources = sources_of(inputs, coding, rankings, words)
    dates = settings.get("date_parts", False)
    categories = () if coding == "raw" else _fit_categories(raw, inputs, ranked, coding, dates, work)
    fills, centres, scales = np.zeros(len(sources)), np.zeros(len(sources)), np.ones(len(sources))
    no_powers = np.empty((0, 1), np.int32)
    preprocessor = Preprocessor(
        coding, sources, fills, centres, scales, no_powers, categories, None, rankings, words=words
    )
    if coding in ("native", "raw"):
        if settings.get("share_gaps"):
            preprocessor = replace(preprocessor, categories=tuple(each.keeping_gaps() for each in categories))
        if supervision and settings.get("target_statistics"):
            return _with_statistics(preprocessor, raw, scores, inputs, supervision, work)
        return preprocessor, preprocessor.apply(raw, scores, work)

    normalise, centred = settings.get("normalise", True), coding != "uncentred"
    measured = work.quiet().map(
        lambda at: _fill_centre_scale(preprocessor.number(raw, at, scores)), range(len(sources))
    )
    fills, means, spreads = np.array(measured).reshape(-1, 3).T.copy()
    if len(pixels := preprocessor.pixels(inputs)):
        varies = work.quiet().map(
            lambda source: np.fmin.reduce(raw[:, source]) < np.fmax.reduce(raw[:, source]), sources[pixels]
        )
        means[pixels], spreads[pixels] = _common_centre_scale(means[pixels], spreads[pixels] * varies)
    preprocessor = replace(
        preprocessor,
        fills=fills,
        centres=means if normalise and centred else centres,
        scales=spreads if normalise else scales,
    )
    if (degree := settings.get("degree", 1)) > 1:
        numbers = replace(preprocessor, categories=()).apply(raw, scores)
        preprocessor = _with_powers(preprocessor, numbers, degree, settings.get("products", False), normalise)
    matrix = preprocessor.apply(raw, scores, work)
    if settings.get("components") and matrix.shape[1]:
        components = principal_components(matrix, settings["components"], work)
        if not centred:
            components = replace(components, centre=np.zeros(matrix.shape[1]))
        return replace(preprocessor, components=components), components.project(matrix)
    return preprocessor, matrix


def sources_of(
    inputs: tuple[Input, ...], coding: Coding, rankings: tuple[Ranking, ...], words: tuple[WordScores, ...]
) -> np.ndarray:
    widths = {each.source: 1 for each in rankings} | {each.source: each.width for each in words}
    repeats = [widths.get(place, int(each.continuous or coding == "raw")) for place, each in enumerate(inputs)]
    return np.repeat(np.arange(len(inputs), dtype=np.int64), np.array(repeats, np.int64))


def _with_statistics(
    plain: Preprocessor,
    raw: Raw,
    scores: Mapping[int, np.ndarray],
    inputs: tuple[Input, ...],
    supervision: Supervision,
    work: Work,
) -> tuple[Preprocessor, np.ndarray]:
    sources = [each.source for each in plain.categories if not each.part]
    fitted = fit_target_statistics(raw, inputs, sources, supervision, work)
    preprocessor = replace(plain, statistics=tuple(statistic for statistic, _ in fitted))
    matrix = preprocessor.apply(raw, scores, work)
    for place, (_, column) in enumerate(fitted, plain.width):
        matrix[:, place] = column
    return preprocessor, matrix


def _rankings(rows: int, inputs: tuple[Input, ...], coding: Coding, settings: Values) -> tuple[Ranking, ...]:
    """Scales count by their order, unless the method does as well by their labels and can then follow any shape.

    A single tree's rules and naive Bayes's shares read best by label. A weighted sum needs enough rows to.
    """
    found = tuple(ranking for place, each in enumerate(inputs) if (ranking := ranking_of(place, each)))
    if coding in ("native", "raw"):
        return found if coding == "native" and "trees" in settings else ()
    weighted_sum = coding in ("reference", "uncentred") or "penalty" in settings
    steps = sum(int(each.ranks.max()) - 1 for each in found)
    return () if weighted_sum and rows >= ROWS_PER_EFFECT * steps else found


def _fit_categories(
    raw: Raw, inputs: tuple[Input, ...], ranked: set[int], coding: Coding, dates: bool, work: Work
) -> tuple[Category, ...]:
    most = MOST_NATIVE_SLOTS if coding == "native" else MOST_ONE_HOT_SLOTS
    rare = min(max(2, len(raw) // 1_000), 5)
    fitted: list[Category] = []
    for source, each in enumerate(inputs):
        work.check()
        if each.choices:
            fitted += fit_choices(raw, source, each, rare)
        elif each.kind == "category" and source not in ranked:
            fitted.append(fit_category(raw, source, "", each.levels, most, rare))
        elif each.kind == "date" and dates:
            parts = (fit_category(raw, source, part, labels_of(each, part), most, rare) for part in DATE_PARTS)
            fitted += (part for part in parts if len(part.names) > 1)
        elif each.kind == "date" and each.style.hourly:
            fitted += fit_hours(raw, source, ROWS_PER_NATIVE_HOUR if coding == "native" else ROWS_PER_EFFECT)
    return tuple(fitted)


def _fill_centre_scale(values: np.ndarray) -> tuple[float, float, float]:
    """The median, and the mean and standard deviation once gaps hold it."""
    gaps = np.isnan(values)
    known = values[~gaps]
    if len(known) == 0:
        return 0.0, 0.0, 1.0
    known.sort()  # quicker than np.median, and releases the interpreter lock
    median = float(known[(len(known) - 1) // 2] / 2 + known[len(known) // 2] / 2)
    if known[0] == known[-1]:
        return median, median, 1.0
    filled = known if len(known) == len(values) else np.where(gaps, median, values)
    size = 2.0 ** np.floor(np.log2(max(-known[0], known[-1])))  # exact to divide by, and squares cannot overflow
    filled /= size
    return median, float(filled.mean() * size), float(filled.std() * size)


def _common_centre_scale(means: np.ndarray, spreads: np.ndarray) -> tuple[float, float]:
    """The mean and standard deviation of all the cells of columns that have these."""
    size = max(np.abs(means).max(), spreads.max()) or 1.0
    spread = np.sqrt((means / size).var() + ((spreads / size) ** 2).mean())
    return float((means / size).mean() * size), float(spread * size) or 1.0


def _with_powers(
    plain: Preprocessor, numbers: np.ndarray, degree: int, products: bool, normalise: bool
) -> Preprocessor:
    terms = power_terms(numbers, degree, products)
    centres, scales = np.zeros(len(terms)), np.ones(len(terms))
    column = np.empty((len(numbers), 1))
    for place in range(len(terms) if normalise else 0):
        fill_powers(numbers, terms[place : place + 1], column)
        centres[place] = 0.0 if plain.coding == "uncentred" else column.mean()
        scales[place] = column.std() or 1.0
    return replace(
        plain, powers=terms, centres=np.append(plain.centres, centres), scales=np.append(plain.scales, scales)
    )
