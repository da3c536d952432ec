"""Which labels of a category get a slot of their own, learned from training rows."""

from dataclasses import dataclass, replace

import numpy as np

from engine.prepare.inputs import UNSEEN, Input
from engine.tables.column import DAY

NO_SLOT = -1
GAP_NAME = "(gap)"
RARE_NAME = "(rare labels)"
# Not from the calendar module, whose names follow the computer's language.
DATE_PARTS = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "hour": tuple(f"{hour:02}:00" for hour in range(24)),
}


@dataclass(frozen=True, eq=False)
class Category:
    """One category input, or one `part` of a date input.

    `slots` has an entry for each label, then one for a gap, then one for an unseen label.
    `names` names the slots; the commonest is slot 0.
    """

    source: int
    part: str
    slots: np.ndarray
    names: tuple[str, ...]

    def slot_of(self, raw: np.ndarray) -> np.ndarray:
        return self.slots[_entries(raw[:, self.source], self.part, len(self.slots) - 2)]

    def keeping_gaps(self) -> "Category":
        """The same, but a gap has no slot and so stays a gap."""
        return replace(self, slots=np.array([*self.slots[:-2], NO_SLOT, self.slots[-1]], np.int32))

    def title(self, inputs: tuple[Input, ...]) -> str:
        name = inputs[self.source].name
        return f"{name} ({self.part})" if self.part else name


def labels_of(source: Input, part: str) -> tuple[str, ...]:
    return DATE_PARTS[part] if part else source.levels


def fit_category(raw: np.ndarray, source: int, part: str, labels: tuple[str, ...], most: int, rare: int) -> Category:
    """Labels in fewer than `rare` rows, or beyond the `most` commonest, share one slot with unseen labels."""
    counts = np.bincount(_entries(raw[:, source], part, len(labels)), minlength=len(labels) + 2)[:-1]
    commonest_first = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    own = min(int(np.count_nonzero(counts >= rare)), most - 1)
    pooled = len(commonest_first) - own > 1
    kept = commonest_first[:own] if pooled else commonest_first
    slots = np.full(len(labels) + 2, len(kept) if pooled else NO_SLOT, np.int32)
    slots[kept] = np.arange(len(kept))
    names = [labels[entry] if entry < len(labels) else GAP_NAME for entry in kept]
    return Category(source, part, slots, (*names, RARE_NAME) if pooled else tuple(names))


def _entries(values: np.ndarray, part: str, labels: int) -> np.ndarray:
    gaps = np.isnan(values)
    codes = np.floor(np.where(gaps, 0, values)).astype(np.int64)
    if part == "month":
        codes = codes.view("datetime64[s]").astype("datetime64[M]").astype(np.int64) % 12
    elif part == "weekday":
        codes = (codes // DAY + 3) % 7  # 1 January 1970 was a Thursday
    elif part == "hour":
        codes = codes // 3_600 % 24
    codes[codes == UNSEEN] = labels + 1
    codes[gaps] = labels
    return codes
