import numpy as np
import pytest

from engine.validation.out_of_fold import OutOfFold
from engine.validation.significance import beats, can_be_told_apart

GROUPS = np.arange(400) // 10


def no_better_than_another(random, classes):
    """Its errors come a whole group at a time."""
    errors, zeros = random.normal(size=GROUPS.max() + 1)[GROUPS], np.zeros(len(GROUPS), int)
    outputs = np.eye(2)[(errors > 0.5).astype(int)] if classes else errors[:, None]
    return OutOfFold(np.arange(len(GROUPS)), zeros, outputs, zeros, classes, groups=GROUPS)


@pytest.mark.parametrize("test", [beats, can_be_told_apart])
@pytest.mark.parametrize("classes", [(), ("no", "yes")])
def test_rows_that_err_together_pass_for_skill_about_one_time_in_twenty(test, classes):
    random = np.random.default_rng(0)
    fooled = [test(*(no_better_than_another(random, classes) for _ in range(2))) for _ in range(600)]
    assert 0.02 <= np.mean(fooled) <= 0.08
