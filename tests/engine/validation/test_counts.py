from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import engine
from engine.training.train import run_training


def tally(name="lkm", counts=None):
    frame = pd.DataFrame(product([0, 1], ["a", "b", "c"], ["no", "yes"]), columns=["dose", "ward", "y"])
    return frame.assign(**{name: [90, 10, 40, 25, 7, 0, 30, 60, 12, 80, 5, 200] if counts is None else counts})


@pytest.mark.parametrize("name", ["Freq", "lkm"])
def test_a_column_of_counts_weighs_the_rows_as_in_statsmodels(name, tmp_path):
    frame = tally(name)
    table = engine.Table.from_frame(frame)
    run = engine.train(table, "y", "logistic", {"regularisation": "none"}, ["dose"])
    reference = sm.GLM(frame.y == "yes", sm.add_constant(frame.dose), sm.families.Binomial(), freq_weights=frame[name])
    found, expected = engine.coefficients(run.model, "yes"), reference.fit()
    assert found.values == pytest.approx(expected.params.to_numpy(), rel=1e-5)
    assert found.errors == pytest.approx(expected.bse.to_numpy(), rel=1e-4)
    assert len(run.held_out) == frame[name].sum() and run.validation == engine.KFold()


def test_every_picture_of_a_counted_table_draws_and_one_click_goes_back():
    run = engine.train(engine.Table.from_frame(tally()), "y", settings={"trees": 10})
    assert all(view.draw(run) for view in engine.run_views(run).values())
    (fix,) = (fix for note in run.notes if note.columns == ("lkm",) for fix in note.fixes)
    assert run_training(run.request.changed(fix.changes)).model.training_rows == 12


def test_huge_counts_keep_their_proportions():
    frame = tally()
    model = engine.train(engine.Table.from_frame(frame.assign(lkm=frame.lkm * 10**6)), "y", "baseline").model
    share = frame.lkm[frame.y == "yes"].sum() / frame.lkm.sum()
    assert model.training_rows < 201_000 and model.predictor.outputs[1] == pytest.approx(share, abs=1e-4)


def test_a_measurement_in_a_designed_experiment_is_no_count():
    frame = tally("paino", np.random.default_rng(0).integers(60, 90, 12))
    assert engine.train(engine.Table.from_frame(frame), "y", "baseline").model.training_rows == 12
