import numpy as np
import pytest
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import SurvfuncRight

import engine
from engine.validation.survival_metrics import risk_groups
from tests.invented import table_of


def trial(rows):
    """Treatment, which a third get, halves the hazard."""
    random = np.random.default_rng(0)
    treated = random.random(rows) < 0.35
    times, ends = random.exponential(100 * (1 + treated)), random.exponential(300, rows)
    return table_of(treated=np.where(treated, "yes", "no"), days=np.minimum(times, ends), died=(times < ends) * 1)


def train(table, **more):
    return engine.train(table, "days", event="died", settings={"trees": 10}, **more)


def draw(run, key="risk_groups"):
    return engine.run_views(run)[key].draw(run)


@pytest.fixture(scope="module")
def run():
    return train(trial(2_400))


def test_one_yes_or_no_input_scores_as_that_input_does(run):
    frame = run.dataset.table.frame
    days, died, untreated = frame.days.to_numpy(), frame.died.astype(int).to_numpy(), (frame.treated == "no").to_numpy()
    cox = PHReg(days, untreated[:, None] * 1.0, died).fit()
    assert run.scores["hazard_ratio"] == pytest.approx(np.exp(cox.params[0]), rel=0.05)
    judged = (died[:, None] == 1) & (days[:, None] < days)
    right = (untreated[:, None] > untreated) + (untreated[:, None] == untreated) / 2
    assert run.scores["concordance"] == pytest.approx(right[judged].mean(), abs=0.003)


def test_nothing_is_called_a_hazard_ratio(run):
    assert [row[0] for row in draw(run, "scores").rows] == ["Concordance", "Riskier vs safer half"]
    assert "hazard_ratio" not in run.task.headlines


@pytest.mark.parametrize("rows", [2_400, 90])
def test_one_yes_or_no_input_gives_two_risk_groups_with_every_row(run, rows):
    run = run if rows == 2_400 else train(trial(rows), validation=engine.LeaveOneOut())
    chart, frame = draw(run), run.dataset.table.frame
    observed = [line for line in chart.layers if not line.dashed]
    assert len(observed) == 2 and chart.caption.startswith(f"{rows:,} unseen rows")
    assert np.array_equal(chart.fixes[0].rows, np.flatnonzero(frame.treated == "no"))
    for line, arm in zip(observed, ("yes", "no"), strict=True):
        own = frame[frame.treated == arm]
        reference = SurvfuncRight(own.days, own.died.astype(int))
        at = np.searchsorted(reference.surv_times, line.x, "right")
        assert line.y == pytest.approx(100 * np.append(1, reference.surv_prob)[at])


@pytest.mark.parametrize("key", ["risk_groups", "scores"])
def test_rows_that_were_not_tested_are_accounted_for(key):
    table = engine.Table.from_frame(trial(404).frame.assign(days=lambda frame: frame.days.where(frame.index > 3)))
    caption = draw(train(table, validation=engine.HoldOut(0.25)), key).caption
    assert "holding out 25%, so the other 300 were not tested" in caption and "leaves out 4 rows" in caption


@pytest.mark.parametrize(
    ("sizes", "count", "expected"),
    [((1, 8, 1), 3, (0, 1, 2)), ((3, 7), 2, (0, 1)), ((1,) * 6, 3, (0, 0, 1, 1, 2, 2)), ((9, 1, 1), 2, (0, 1, 1))],
)
def test_equal_risks_stay_together(sizes, count, expected):
    assert risk_groups(np.repeat(np.arange(len(sizes)), sizes), count).tolist() == np.repeat(expected, sizes).tolist()


def test_a_rows_curve_owes_nothing_to_its_own_outcome():
    frame, curves = trial(100).frame.assign(age=np.random.default_rng(1).normal(size=100)), []
    frame.loc[1, "days"] = 1_000
    for days in (1, 500):
        frame.loc[0, "days"] = days
        run = train(engine.Table.from_frame(frame), inputs=["treated", "age"])
        curves.append(draw(run, "row_survival").layers[1].y)
    assert np.array_equal(*curves)
