import numpy as np
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

import engine
from engine.analyses.survival.event_words import EventWords
from engine.explain.inspection.case import judge_case
from tests.invented import table_of


@pytest.mark.parametrize(
    ("event", "positive", "spared"),
    [
        ("DEATH_EVENT", "1", "alive"),
        ("status", "Dead", "alive"),
        ("survived", "no", "alive"),
        ("died", "0", "free of “died” = “0”"),
        ("death_or_relapse", "yes", "free of “death_or_relapse”"),
        ("status", "2", "free of “status” = “2”"),
        ("event", "1", "free of “event”"),
    ],
)
def test_only_a_death_is_spoken_of_as_one(event, positive, spared):
    assert EventWords("time", event, positive).spared == spared


@pytest.mark.parametrize(
    ("target", "time", "said"),
    [
        ("time_days", 180, "180 days"),
        ("OS (years)", 1, "1 year"),
        ("futime", 2.5, "time 2.5"),
        ("days_per_week", 3, "time 3"),
    ],
)
def test_a_time_takes_the_one_unit_in_its_columns_name(target, time, said):
    assert EventWords(target, "died", "1").moment(time) == said


def test_the_words_give_the_curves_numbers():
    random = np.random.default_rng(0)
    arm = np.repeat(["drug", "placebo"], 150)
    times = random.exponential(np.where(arm == "drug", 900, 100)).round() + 1
    days, died = np.minimum(times, 300), (times < 300).astype(float)
    run = engine.train(table_of(arm=arm, days=days, died=died), "days", event="died", settings={"trees": 10})
    late = run.model.landmarks[-1]
    drug, placebo = (SurvfuncRight(days[arm == each], died[arm == each]) for each in ("drug", "placebo"))
    shares = [each.surv_prob[each.surv_times <= late][-1] for each in (drug, placebo)]
    assert (
        engine.run_views(run)["survival_by"]
        .draw(run)
        .caption.endswith(
            f"Still alive at {late:g} days: {shares[0]:.0%} of “drug” and {shares[1]:.0%} of “placebo”. "
            f"Half were left at {placebo.quantile(0.5):g} days for “placebo” (the median)."
        )
    )
    case = judge_case(run.model, {"arm": "drug"}, 90, engine.Work())
    assert case.answer == f"Chance of death: {1 - run.model.survival(case.table, [late])[0, 0]:.0%} by {late:g} days"
