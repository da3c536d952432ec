import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.core.tasks import Task
from engine.validation.dataset import make_dataset
from tests.invented import table_of


def dataset(sizes):
    rows = sum(sizes)
    table = table_of(x=np.arange(rows) % 7 * 1.5, y=np.repeat(list("abcde")[: len(sizes)], sizes))
    return make_dataset(table, "y", Task.CLASSIFICATION, None, None)


@given(st.lists(st.integers(2, 40), min_size=2, max_size=5), st.integers(2, 12), st.integers(0, 99))
def test_folds_test_every_row_once_and_share_each_class_fairly(sizes, folds, seed):
    asked = dataset(sizes)
    splits = engine.KFold(folds).splits(asked, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(sum(sizes)))
    assert all(not set(split.test) & set(split.training(sum(sizes))) for split in splits)
    counts = [np.bincount(asked.answer_column.data[split.test], minlength=len(sizes)) for split in splits]
    assert np.ptp(counts, axis=0).max() <= 1


def test_the_seed_changes_the_shuffle():
    first, second = (engine.KFold().splits(dataset([30, 30]), seed)[0].test for seed in (0, 1))
    assert set(first) != set(second)


def test_hold_out_keeps_back_its_share_of_each_class():
    (split,) = engine.HoldOut(0.25).splits(dataset([80, 20]), 0)
    assert ((split.test < 80).sum(), (split.test >= 80).sum()) == (20, 5)


def test_train_validate_and_test_are_three_separate_parts():
    (split,) = engine.TrainValidateTest(0.2, 0.3).splits(dataset([50, 50]), 0)
    assert [len(part) for part in (split.train, split.validate, split.test)] == [50, 20, 30]
    assert len({*split.train, *split.validate, *split.test}) == 100


def test_a_group_stays_in_one_fold():
    asked = dataset([35, 35])
    groups = [set(asked.table["x"].data[split.test]) for split in engine.KFold(3, group="x").splits(asked, 0)]
    assert sum(map(len, groups)) == len(set().union(*groups)) == 7


def test_time_order_trains_only_on_the_past():
    asked = dataset([35, 35])
    times, splits = asked.table["x"].data, engine.TimeOrdered("x", 4).splits(asked, 0)
    assert len(splits) == 3 and all(times[split.train].max() < times[split.test].min() for split in splits)


@pytest.mark.parametrize(
    "make", [lambda: engine.KFold(1), lambda: engine.HoldOut(25), lambda: engine.TrainValidateTest(0.6, 0.5)]
)
def test_impossible_splits_are_refused(make):
    with pytest.raises(engine.InputError):
        make()
