"""Which columns were made from which, through later changes of name."""

import numpy as np
import pytest

import engine
from engine.edits.columns import RemoveColumns, RenameColumn
from engine.edits.derivation import sources_of
from engine.edits.formulas.formula import AddFormula
from engine.edits.step import perform
from tests.invented import table_of

FIRST, SECOND = AddFormula("score", "a + b"), AddFormula("score", "c + d")


def edited(*steps):
    table = table_of(**dict(zip("abcd", np.random.default_rng(0).normal(size=(4, 80)), strict=True)))
    for step in steps:
        table = perform(step, table)[0]
    return table


@pytest.mark.parametrize(
    "freeing", [[RenameColumn("score", "warmth")], [AddFormula("warmth", "2 * score"), RemoveColumns(("score",))]]
)
def test_a_column_that_takes_a_freed_name_is_no_kin_of_its_first_owner(freeing):
    table = edited(FIRST, *freeing, SECOND)
    assert sources_of(table, "warmth").isdisjoint(sources_of(table, "score"))
    run = engine.train(table, "score", "ridge")
    assert "warmth" in [each.name for each in run.model.inputs]
    (note,) = (each for each in run.notes if each.code == "may_leak")
    assert (note.columns, note.params["how"]) == (("c", "d"), "parts")


def test_a_source_is_followed_to_its_new_name():
    assert sources_of(edited(FIRST, RenameColumn("a", "first")), "score") == {"score", "first", "b"}
