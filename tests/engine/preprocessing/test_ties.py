import numpy as np
import pytest

from engine.preprocessing.ties import tally

WHOLE = np.random.default_rng(0).integers(-20, 20, 50)
CASES = {
    "integers": WHOLE,
    "sparse": WHOLE * 1_000,
    "whole floats": WHOLE * 1.0,
    "halves": WHOLE / 2,
    "minus infinity": np.where(WHOLE > 10, -np.inf, WHOLE),
    "only minus infinity": np.full(3, -np.inf),
    "both infinities": np.array([np.inf, 1, -np.inf]),
    "gaps": np.where(WHOLE > 10, np.nan, WHOLE),
    "huge": np.array([-np.inf, 1e300, 1e300]),
    "huge integers": np.array([2**63 + 1, 2**63, 2**63 + 1], np.uint64),
    "none": np.empty(0),
}


@pytest.mark.parametrize("case", CASES)
def test_a_tally_is_what_sorting_gives(case):
    _, places, counts = np.unique(CASES[case], return_inverse=True, return_counts=True)
    assert [each.tolist() for each in tally(CASES[case])] == [places.tolist(), counts.tolist()]
