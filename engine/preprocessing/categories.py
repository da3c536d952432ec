"""Which labels of a category get a slot of their own, learned from training rows; and the ranks of a scale."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.wording import MONTHS, WEEKDAYS
from engine.preprocessing.inputs import Input, Raw
from engine.preprocessing.labels import FIRST_MIX, UNSEEN
from engine.tables.cells.words import folded, is_no_answer
from engine.tables.column import DAY
from engine.tables.meanings.scales import FEWEST_STEPS

NO_SLOT = -1
GAP_NAME = "(gap)"
RARE_NAME = "(rare labels)"
CHOSEN = ("no", "yes")
HOURS_TOGETHER = (1, 2, 3, 4, 6)
DATE_PARTS = {
    "month": tuple(name[:3] for name in MONTHS),
    "weekday": WEEKDAYS,
    "hour": tuple(f"{hour:02}:00" for hour in range(24)),
}


@dataclass(frozen=True, eq=False)
class Category:
    """One category input, or one `part` of a date input, or one choice of an input that lists several.

    `slots` has an entry for each label, then one for a gap, then one for an unseen label.
    `names` names the slots; the commonest is slot 0.
    A choice is the `bit` at that place in the `masks` of the input's labels, and its labels are `CHOSEN`.
    """

    source: int
    part: str
    slots: np.ndarray
    names: tuple[str, ...]
    masks: np.ndarray | None = None
    bit: int = 0

    def slot_of(self, raw: Raw) -> np.ndarray:
        if self.masks is not None:
            return self.slots[_masks_of(raw[:, self.source], self.masks) >> self.bit & 1]
        return self.slots[entries_of(raw[:, self.source], self.part, len(self.slots) - 2)]

    def keeping_gaps(self) -> "Category":
        """The same, but a gap has no slot and so stays a gap."""
        return replace(self, slots=np.array([*self.slots[:-2], NO_SLOT, self.slots[-1]], np.int32))

    def title(self, inputs: tuple[Input, ...]) -> str:
        name = inputs[self.source].name
        return f"{name} ({self.part})" if self.part else name


@dataclass(frozen=True, eq=False)
class Ranking:
    """A scale used as a number. `ranks` has entries as `Category.slots` has, and 0 for what is off the scale."""

    source: int
    ranks: np.ndarray

    @property
    def values(self) -> np.ndarray:
        return np.where(self.ranks > 0, self.ranks, np.nan)

    def of(self, raw: Raw) -> np.ndarray:
        return self.values[entries_of(raw[:, self.source], "", len(self.ranks) - 2)]


def ranking_of(source: int, each: Input) -> Ranking | None:
    """None unless every label is on the input's scale, or means no answer."""
    if not each.style.scale or each.style.unranked:
        return None
    steps = list(dict.fromkeys(map(_step, each.style.scale)))
    ranks = [steps.index(_step(label)) + 1 if _step(label) in steps else 0 for label in each.levels]
    whole = all(rank or is_no_answer(label) for rank, label in zip(ranks, each.levels, strict=True))
    return Ranking(source, np.array([*ranks, 0, 0], np.int32)) if whole and len({0, *ranks}) > FEWEST_STEPS else None


def _step(label: str) -> str:
    """Capitals make no new step, but the signs of <5 and 5 do."""
    return label if any(map(str.isdigit, label)) else folded(label)


def labels_of(source: Input, part: str) -> tuple[str, ...]:
    return source.levels if not part else CHOSEN if source.choices else DATE_PARTS[part]


def fit_choices(raw: Raw, source: int, each: Input, rare: int) -> list[Category]:
    """One for each choice that at least `rare` rows have, and as many lack."""
    masks, slots = _masks_of(raw[:, source], each.masks), np.array([0, 1, 0, 0], np.int32)
    return [
        Category(source, choice, slots, CHOSEN, each.masks, bit)
        for bit, choice in enumerate(each.choices)
        if rare <= np.count_nonzero(masks >> bit & 1) <= len(masks) - rare
    ]


def _masks_of(values: np.ndarray, masks: np.ndarray) -> np.ndarray:
    codes = np.nan_to_num(values, nan=UNSEEN).astype(np.int64)
    return np.where(codes >= 0, masks[np.maximum(codes, 0)], np.maximum(FIRST_MIX - codes, 0))


def fit_hours(raw: Raw, source: int, rows_each: int) -> list[Category]:
    """Neighbouring hours share a slot as far as is needed for so many rows in each. Too few rows give none."""
    counts = np.bincount(entries_of(raw[:, source], "hour", 24), minlength=24)[:24]
    for width in HOURS_TOGETHER:
        blocks = counts.reshape(-1, width).sum(axis=1)
        kept = np.argsort(-blocks, kind="stable")[: np.count_nonzero(blocks)]
        if len(kept) > 1 and counts.sum() >= rows_each * len(kept):
            # An hour that training lacks counts as the nearest that it has.
            apart = np.abs(np.arange(24)[:, None] - (kept * width + (width - 1) / 2))
            slots = np.append(np.minimum(apart, 24 - apart).argmin(axis=1), [NO_SLOT, NO_SLOT]).astype(np.int32)
            names = tuple(f"{start:02}:00 to {start + width - 1:02}:59" for start in kept * width)
            return [Category(source, "hour", slots, names)]
    return []


def fit_category(raw: Raw, source: int, part: str, labels: tuple[str, ...], most: int, rare: int) -> Category:
    """Labels in fewer than `rare` rows, or beyond the `most` commonest, share one slot with unseen labels."""
    counts = np.bincount(entries_of(raw[:, source], part, len(labels)), minlength=len(labels) + 2)[:-1]
    commonest_first = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    own = min(int(np.count_nonzero(counts >= rare)), most - 1)
    pooled = len(commonest_first) - own > 1
    kept = commonest_first[:own] if pooled else commonest_first
    slots = np.full(len(labels) + 2, len(kept) if pooled else NO_SLOT, np.int32)
    slots[kept] = np.arange(len(kept))
    names = [labels[entry] if entry < len(labels) else GAP_NAME for entry in kept]
    return Category(source, part, slots, (*names, RARE_NAME) if pooled else tuple(names))


def entries_of(values: np.ndarray, part: str, labels: int) -> np.ndarray:
    if not part:
        codes = np.fmin(values, labels).astype(np.int64)  # a gap is NaN, which fmin passes over
        codes[codes == UNSEEN] = labels + 1
        return codes
    gaps = np.isnan(values)
    codes = np.floor(np.where(gaps, 0, values)).astype(np.int64)
    if part == "month":
        codes = codes.view("datetime64[s]").astype("datetime64[M]").astype(np.int64) % 12
    elif part == "weekday":
        codes = (codes // DAY + 3) % 7  # 1 January 1970 was a Thursday
    elif part == "hour":
        codes = codes // 3_600 % 24
    codes[gaps] = labels
    return codes
