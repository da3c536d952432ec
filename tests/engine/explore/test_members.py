"""Marks name the rows behind them."""

import numpy as np

import engine
from engine.explain.results.class_results import CONFUSION
from tests.invented import table_of


def test_a_confusion_cell_names_the_rows_of_the_table_that_was_tested():
    doses = np.r_[np.arange(10.0), 100 + np.arange(10.0)]
    table = table_of(dose=doses, ward=["a"] * 10 + ["b"] * 10)
    other = table_of(dose=[1.0, 1, 105, 105], ward=[None, "a", "a", "b"])
    run = engine.train(table, "ward", "lda", validation=engine.TestTable(other))
    chart = CONFUSION.draw(run)
    assert chart.rows_of is other
    assert [chart.layers[0].members.rows_in([cell]).tolist() for cell in range(4)] == [[1], [2], [], [3]]
