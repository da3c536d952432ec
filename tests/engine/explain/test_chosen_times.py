from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import engine
from engine.explain.inspection.case import case_views, judge_case, typical_values
from tests.invented import table_of, train_mixed
from tests.projects import assert_can_be_stored

STORED = Path(__file__).parents[1] / "storage" / "stored"
MEANS = {"drug": 200, "placebo": 80}


def trial(rows, seed=0, speed=1):
    """About half are censored, and none is followed beyond 300 days."""
    random = np.random.default_rng(seed)
    arm = random.choice(list(MEANS), rows)
    times = random.exponential([MEANS[each] / speed for each in arm])
    ends = np.minimum(random.exponential(150, rows), 300)
    return table_of(arm=arm, days=np.minimum(times, ends), died=(times < ends) * 1)


def train(table, **more):
    return engine.train(table, "days", event="died", settings={"trees": 10}, **more)


def curve_of(run, arm):
    own = run.dataset.table.frame.query("arm == @arm")
    return stats.ecdf(stats.CensoredData.right_censored(own.days, own.died.astype(int) == 0))


def calibration(run, **options):
    return engine.run_views(run)["survival_calibration"].draw(run, options)


@pytest.fixture(scope="module")
def run():
    return train(trial(1_400))


def test_a_file_gets_its_arms_chances_at_the_times_asked_for(run):
    predicted = engine.predict_table(run.model, table_of(arm=list(MEANS)), times="100 30.5 300 301")
    assert [each.name for each in predicted.added[1:]] == [f"event_free_at_{time}" for time in (30.5, 100, 300)]
    seen = [curve_of(run, arm).sf.evaluate([30.5, 100]) for arm in MEANS]
    assert np.column_stack([each.data for each in predicted.added[1:3]]) == pytest.approx(np.array(seen), abs=0.02)
    assert [note.code for note in predicted.notes] == ["predicted_beyond_follow_up"]


def test_a_saved_model_knows_how_far_it_can_see(run, tmp_path):
    engine.save_model(run.model, tmp_path / "trial.fsmodel")
    chances = engine.load_model(tmp_path / "trial.fsmodel").survival(table_of(arm=["drug"]), [301, 0, 300])[0]
    assert np.isnan(chances[0]) and chances[1] == 1 and 0 < chances[2] < 0.5


def test_a_model_of_format_1_answers_up_to_its_last_event():
    model = engine.load_model(STORED / "survival_forest-survival.fsmodel")
    last = model.predictor.times.max()
    case = judge_case(model, typical_values(model), 90, engine.Work(), [last / 3, last, 10 * last])
    assert case.times == (last / 3, last) and case.notes[0].code == "predicted_beyond_last_event"
    dots = case_views(model)["curve"].draw(case).layers[-1]
    assert dots.y == pytest.approx(100 * model.survival(case.table, case.times)[0])


@pytest.mark.parametrize("times", [[-1], [np.nan], ["soon"]])
def test_what_is_no_time_is_refused(run, times):
    table = table_of(arm=["drug"])
    with pytest.raises(engine.InputError, match="numbers"):
        run.model.survival(table, times)
    with pytest.raises(engine.InputError, match="numbers"):
        engine.predict_table(run.model, table, times=times)


def test_other_models_take_no_times():
    other = train_mixed("ridge", "regression", validation=None)
    with pytest.raises(engine.InputError, match="time to an event"):
        engine.predict_table(other.model, other.dataset.table, times=[1])


def test_calibration_allows_for_censoring(run):
    chart, frame = calibration(run, time=100), run.dataset.table.frame
    points = chart.layers[-1]
    assert points.x == pytest.approx([100 * (1 - np.exp(-100 / mean)) for mean in MEANS.values()], abs=5)
    for mark, arm in enumerate(MEANS):
        assert np.array_equal(np.sort(points.members.rows_in(np.array([mark]))), np.flatnonzero(frame.arm == arm))
        assert points.y[mark] == pytest.approx(100 * curve_of(run, arm).cdf.evaluate(100))
    assert (points.low < points.x).all() and (points.x < points.high).all()
    assert_can_be_stored(chart)


def test_calibration_is_judged_on_the_test_table():
    run = train(trial(600), validation=engine.TestTable(trial(600, seed=1, speed=3)))
    points = calibration(run, time=50).layers[-1]
    assert (points.low > points.x).all()


@pytest.mark.parametrize(("time", "words"), [(301, "earlier time"), (0, "later time")])
def test_calibration_needs_a_time_that_the_rows_can_judge(run, time, words):
    with pytest.raises(engine.InputError, match=words):
        calibration(run, time=time)
