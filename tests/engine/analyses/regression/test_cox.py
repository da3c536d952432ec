"""Figures marked R are as R's survival package prints them for the call that is named."""

import numpy as np
import pytest

import engine
from tests.invented import table_of
from tests.projects import assert_can_be_stored

pytestmark = pytest.mark.filterwarnings("error")


def cox(table, time, event, *inputs, **options):
    result = engine.analyse(table, "cox", time=time, event=event, inputs=list(inputs), **options)
    for picture in (*result.charts, *result.tables):
        assert_can_be_stored(picture)
    return result


def test_hazard_ratio(from_r):
    """R: coxph(Surv(rfstime, status) ~ hormon, gbsg)."""
    table = from_r("survival", "gbsg")[0]
    result = cox(table, "rfstime", "status", "hormon")
    assert list(result.estimates.iloc[0, 1:4]) == pytest.approx([0.695, 0.544, 0.888], abs=5e-4)
    assert "686 rows, 299 events" in result.summary
    assert result.charts[0].x.log and result.charts[0].y.ticks == ("hormon: 0", "hormon: 1")
    turned = cox(table, "rfstime", "status", "hormon", reference={"hormon": 1})
    assert turned.estimates.estimate[0] == pytest.approx(1 / result.estimates.estimate[0])


def test_codes_of_1_and_2_and_the_check_of_proportional_hazards(from_r):
    """R: cox.zph(coxph(Surv(time, status) ~ age + sex + wt.loss, lung))."""
    result = cox(from_r("survival", "cancer")[0], "time", "status", "age", "sex", "wt.loss")
    assert list(np.log(result.estimates.estimate)) == pytest.approx([0.02009, -0.52103, 0.00076], abs=1e-5)
    assert [row[1] for row in result.tables[2].rows] == ["0.51", "2.55", "0.01", "3.01"]
    assert [row[4] for row in result.tables[2].rows] == ["0.95", "0.33", "0.95", ""]
    assert [note.code for note in result.notes] == ["rows_with_gaps_left_out", "event_taken"]


def test_heavy_ties_agree_with_statsmodels():
    from statsmodels.duration.hazard_regression import PHReg

    rng = np.random.default_rng(0)
    x, events = rng.normal(size=(400, 2)), rng.random(400) < 0.7
    times = np.ceil(3 * rng.exponential(np.exp(-x[:, 0])))
    table = table_of(t=times, state=np.where(events, "dead", "censored"), a=x[:, 0], b=1e9 * x[:, 1])
    found, wanted = cox(table, "t", "state", "a", "b").estimates, PHReg(times, x, events, ties="efron").fit()
    assert list(np.log(found.estimate) * [1, 1e9]) == pytest.approx(wanted.params, 1e-4)
    assert list(found.se * [1, 1e9]) == pytest.approx(wanted.bse, 1e-6)


def test_two_eyes_of_one_patient_get_robust_errors(from_r):
    """R: coxph(Surv(time, status) ~ trt, diabetic, cluster = id)."""
    table = from_r("survival", "diabetic")[0]
    found = cox(table, "time", "status", "trt").estimates
    assert [np.log(found.estimate[0]), found.se[0]] == pytest.approx([-0.7766, 0.1475], abs=1e-4)
    assert cox(table, "time", "status", "trt", independent=True).estimates.se[0] == pytest.approx(0.1688, abs=1e-4)


def test_a_ratio_that_changes_is_given_early_and_late(from_r):
    """The Karnofsky score in the veterans' trial is the textbook case."""
    table, frame = from_r("survival", "veteran")
    result = cox(table, "time", "status", "karno")
    assert result.notes[-1].code == "hazards_not_proportional" and result.notes[-1].columns == ("karno",)
    periods = result.tables[-1]
    later = frame[frame.time > float(periods.headings[2].split()[1])]
    assert periods.rows[0][2] == cox(engine.Table.from_frame(later), "time", "status", "karno").tables[0].rows[0][1]


@pytest.mark.parametrize(
    ("time", "event", "name", "words"),
    [
        ("t", "never", "x", "No row that is used had the event"),
        ("t", "cause", "x", "under Happened if"),
        ("x", "died", "t", "below 0"),
        ("t", "died", "rank", "does not converge"),
        ("t", "died", "fate", "Every row with “well” in “fate” has no event"),
        ("t", "died", "never", "in every row"),
    ],
)
def test_refusals(time, event, name, words):
    rng = np.random.default_rng(0)
    times, died = rng.exponential(size=60), np.tile([0, 1, 1], 20)
    others = {"never": 0, "cause": [0, 1, 2] * 20, "fate": np.where(died, "ill", "well")}
    table = table_of(t=times, died=died, x=rng.normal(size=60), rank=times.argsort().argsort(), **others)
    with pytest.raises(engine.InputError, match=words):
        cox(table, time, event, name)


def test_the_value_that_means_the_event_can_be_chosen(from_r):
    table = from_r("survival", "pbc", lambda frame: frame.assign(died=frame.status == 2))[0]
    chosen, plain = cox(table, "time", "status", "age", happened=2), cox(table, "time", "died", "age")
    assert chosen.estimates.equals(plain.estimates) and "161 events" in chosen.summary
