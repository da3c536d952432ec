"""What a model remembers of each input by itself. No value is tied to another, so no row can be rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.integrity import require, require_array
from engine.core.sampling import sample_rows
from engine.preprocessing.inputs import Input
from engine.tables.column import Column

QUANTILES = 64
ROWS_SAMPLED = 2_048


@dataclass(frozen=True, eq=False)
class Summaries:
    """Each array has an entry for each input, but `label_shares`, which has one for each label of each in turn.

    `quantiles[input]` holds the middles of equal slices of the values. Like `lows` and `highs`, it is zero for a
    category and for an input that was empty. Of free text, only the share of gaps is known.
    """

    quantiles: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    gap_shares: np.ndarray
    label_shares: np.ndarray

    def shares_of(self, inputs: Sequence[Input]) -> list[np.ndarray]:
        """For each input, its labels' shares of the rows that had one."""
        return np.split(self.label_shares, np.cumsum([len(each.levels) for each in inputs])[:-1])

    def typical(self, inputs: Sequence[Input]) -> np.ndarray:
        """A raw row of medians and commonest labels, with a gap for text and for what was mostly gaps."""
        middles = self.quantiles[:, self.quantiles.shape[1] // 2].copy()
        for place, shares in enumerate(self.shares_of(inputs)):
            if not inputs[place].continuous:
                middles[place] = shares.argmax() if len(shares) else np.nan
        return np.where(self.gap_shares <= 0.5, middles, np.nan)

    def background(self, inputs: Sequence[Input], rows: int) -> np.ndarray:
        """A raw matrix of made-up rows, in which each input is spread as in training and paired at random."""
        raw, random = np.empty((rows, len(inputs)), order="F"), np.random.default_rng(0)
        for place, shares in enumerate(self.shares_of(inputs)):
            filled = 0 if inputs[place].kind == "text" else round(rows * (1 - self.gap_shares[place]))
            middles = (np.arange(filled) + 0.5) / max(filled, 1)
            if inputs[place].continuous:
                values = self.quantiles[place, (middles * self.quantiles.shape[1]).astype(int)]
            else:
                values = np.searchsorted(np.cumsum(shares)[:-1], middles)
            raw[:, place] = random.permutation(np.append(values, np.full(rows - filled, np.nan)))
        return raw

    def verify(self, inputs: Sequence[Input]) -> None:
        require_array(self.quantiles, np.float64, len(inputs), None)
        for array in (self.lows, self.highs, self.gap_shares):
            require_array(array, np.float64, len(inputs))
        require_array(self.label_shares, np.float64, sum(len(each.levels) for each in inputs))
        require(self.quantiles.shape[1] and (self.lows <= self.highs).all())
        require(all(((shares >= 0) & (shares <= 1)).all() for shares in (self.gap_shares, self.label_shares)))
        for each, gaps in zip(inputs, self.gap_shares, strict=True):
            require(not each.levels if each.kind != "category" else each.levels or gaps == 1)


def summarise(columns: Sequence[Column]) -> Summaries:
    """Ranges and shares are of every row. Quantiles are of a sample, so that this costs next to nothing."""
    rows = len(columns[0])
    some = sample_rows(rows, ROWS_SAMPLED, 0)
    quantiles, (lows, highs) = np.zeros((len(columns), QUANTILES)), np.zeros((2, len(columns)))
    middles, label_shares = (np.arange(QUANTILES) + 0.5) / QUANTILES, [np.zeros(0)]
    for place, column in enumerate(columns):
        filled = rows - column.gap_count
        if column.kind == "category":
            label_shares.append(column.label_counts() / max(filled, 1))
        elif filled and column.continuous:
            values = np.sort(column.data[some] if filled > ROWS_SAMPLED and 8 * filled > rows else column.data)
            quantiles[place] = values[(middles * np.count_nonzero(~np.isnan(values))).astype(int)]
            lows[place], highs[place] = np.fmin.reduce(column.data), np.fmax.reduce(column.data)
    gap_shares = np.array([column.gap_count / rows for column in columns])
    return Summaries(quantiles, lows, highs, gap_shares, np.concatenate(label_shares))
