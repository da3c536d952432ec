import numpy as np
import pytest

import engine
from engine.core import wording
from engine.explain.trees.tree_wording import rules
from engine.preprocessing.inputs import Input
from tests.invented import table_of


def test_a_number_alone_is_never_taken_for_a_year():
    assert [wording.number(value) for value in (1_371, 2_018, 2_018.4)] == ["1,371", "2,018", "2,018"]
    assert [wording.number(value, 6, year=True) for value in (2_018, 2_018.5, 52_000)] == ["2018", "2018.5", "52,000"]


@pytest.mark.parametrize(
    ("name", "values", "shown"),
    [
        ("time", (8, 1_371, 2_018, 2_659), "2,018"),
        ("time", (1_371, 2_018), "2,018"),
        ("cost per year", (1_371, 2_018), "2,018"),
        ("vuosi", (1_990, 2_018), "2018"),
        ("YearBuilt", (1_371, 2_018), "2018"),
        ("year_of_birth", (0, 2_018), "2018"),
    ],
)
def test_the_column_decides_what_is_a_year(name, values, shown):
    assert Input.of(table_of(**{name: np.array(values, float)})[name]).show(2_018) == shown


def test_values_listed_together_take_one_form():
    assert wording.told_apart([1_371, 2_018]) == ["1,371", "2,018"]
    assert wording.told_apart([1_971, 2_018]) == ["1971", "2018"]


@pytest.mark.parametrize(("low", "cut"), [(1_990, "2018.5"), (1_371, "2,018.5")])
def test_a_trees_rules_follow_the_column(low, cut):
    values = np.tile([low, 2_018.0, 2_019.0], 10)
    run = engine.train(
        table_of(x=values, y=np.where(values > 2_018, "late", "soon")), "y", "cart", validation=engine.KFold(3)
    )
    assert f"x is at most {cut}," in rules(run.model)[0]
