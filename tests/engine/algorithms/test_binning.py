import numpy as np
import pytest

from engine.algorithms.trees.binning import MOST_BINS, bin_columns
from engine.core.work import Work


@pytest.mark.parametrize(("rows", "most"), [(1, 255), (513, 2), (3_000, 255), (40_000, MOST_BINS)])
def test_each_value_is_in_the_bin_that_a_plain_search_finds(rows, most):
    matrix = np.random.default_rng(0).normal(size=(rows, 3))
    matrix[:, 1] = matrix[:, 1].round()
    matrix[1::7, 2] = np.nan
    binned = bin_columns(matrix, np.zeros(3, np.int32), most, Work())
    for values, codes, first, count in zip(matrix.T, binned.codes, binned.offsets, binned.counts, strict=True):
        lows, highs = binned.lows[first : first + count], binned.highs[first : first + count]
        assert np.array_equal(codes, np.searchsorted(highs, values))  # which puts a gap after the last bin
        assert (lows <= highs).all() and (highs[:-1] < lows[1:]).all()
        assert count == min(len(np.unique(values[~np.isnan(values)])), most) or most // 2 <= count <= most


def test_a_column_of_mostly_zeros_still_gets_many_ordered_bins():
    random = np.random.default_rng(0)
    values = np.where(random.random(20_000) < 0.9, 0, random.lognormal(size=20_000))
    values[:5] = np.nan
    binned = bin_columns(values[:, None], np.zeros(1, int), 64, Work())
    codes = binned.codes[0]
    assert 16 < binned.counts[0] <= 64 and (codes[:5] == binned.counts[0]).all()
    assert (binned.highs[:-1] < binned.lows[1:]).all()
    assert ((binned.lows[codes[5:]] <= values[5:]) & (values[5:] <= binned.highs[codes[5:]])).all()
