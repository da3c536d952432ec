import numpy as np
import pandas as pd
import pytest

import engine
from engine.training.refits import model_without

FOREST = {"settings": {"trees": 30}}


@pytest.fixture(scope="module")
def customers():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(600, 4)), columns=list("abcd"))
    return frame.assign(left=np.where(frame.a + random.normal(size=600) > 0.3, "yes", "no"))


def chances(run, frame):
    table = frame if isinstance(frame, engine.Table) else engine.Table.from_frame(frame)
    return engine.predict_table(run.model, table, run=run).prediction.probabilities[:, 1]


def test_the_training_table_gets_the_predictions_behind_the_scores(customers):
    run = engine.train(engine.Table.from_frame(customers), "left", **FOREST)
    predicted = engine.predict_table(run.model, run.dataset.table, run=run)
    assert (predicted.prediction.probabilities == run.held_out.outputs).all()
    assert predicted.scores["accuracy"] == run.scores["accuracy"] < 0.8
    assert engine.predict_table(run.model, run.dataset.table).scores["accuracy"] > 0.98
    model = model_without(run, run.dataset.table, 7, engine.Work())
    assert model.predict(run.dataset.table).probabilities[7] == pytest.approx(run.held_out.outputs[7])


def test_so_do_some_of_its_rows_in_another_order_and_without_the_answer(customers):
    run = engine.train(engine.Table.from_frame(customers), "left", **FOREST)
    current = customers[customers.left == "no"].drop(columns="left")[::-1]
    assert (chances(run, current) == run.held_out.outputs[current.index, 1]).all()


@pytest.mark.parametrize("validation", [engine.HoldOut(), engine.TimeOrdered(), None], ids=repr)
def test_rows_that_the_run_never_tested_are_not_recalled_either(customers, validation):
    run = engine.train(engine.Table.from_frame(customers), "left", validation=validation, **FOREST)
    assert np.mean((chances(run, run.dataset.table) > 0.5) == (customers.left == "yes")) < 0.8


def test_new_rows_and_rows_with_no_answer_get_the_model_itself(customers):
    table = engine.Table.from_frame(customers.assign(left=customers.left.where(customers.index >= 100)))
    run = engine.train(table, "left", **FOREST)
    assert (chances(run, table)[:100] == run.model.predict(table).probabilities[:100, 1]).all()
    new = engine.Table.from_frame(customers.assign(a=customers.a + 1))
    assert (chances(run, new) == run.model.predict(new).probabilities[:, 1]).all()


def test_chances_of_survival_come_from_fits_that_never_saw_the_row(customers):
    times = np.random.default_rng(1).exponential(size=600)
    table = engine.Table.from_frame(customers.assign(time=times, left=[1] * 590 + [0] * 10))
    run = engine.train(table, "time", event="left", positive="1", settings={"trees": 20, "min_leaf": 2})
    own, unseen = (engine.predict_table(run.model, table, run=each).added[2].data for each in (None, run))
    assert np.corrcoef(own, times)[0, 1] > 0.5 > 0.15 > np.corrcoef(unseen, times)[0, 1]
