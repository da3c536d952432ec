"""An outcome of a few in 100, whose chances all lie near 0 and never tip the answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.calibration import calibration_curve

import engine
from engine.core import wording
from engine.core.charts import Bars
from engine.explain.inspection.case import judge_case
from engine.export.chart_numbers import save_numbers
from tests.engine.explain.drawing import draw


@pytest.fixture(scope="module")
def ward():
    random = np.random.default_rng(0)
    age = random.uniform(60, 90, 3_000)
    died = random.random(len(age)) < expit((age - 75) / 10 - 4.3)
    kind, days = random.choice(["planned", "urgent"], len(age)), random.integers(1, 30, len(age))
    return pd.DataFrame({"age": age, "kind": kind, "days": days, "outcome": np.where(died, "Died", "Discharged")})


def read(frame):
    return engine.read_source(engine.Source(text=frame.to_csv(index=False)))


@pytest.fixture(scope="module")
def run(ward):
    return engine.train(read(ward[["age", "outcome"]]), "outcome", "logistic", positive="Died")


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1e-5, "under 0.1%"), (0.006, "0.6%"), (0.0996, "10%"), (0.994, "99.4%"), (0.9999, "over 99.9%")],
)
def test_a_chance_has_a_decimal_near_either_end(share, text):
    assert wording.chance(share) == text


def test_the_verdict_says_that_the_chances_are_useful(run):
    assert "finds 0 of" in run.summary and "not clearly better" not in run.summary
    assert run.summary.endswith(f"above another {100 * run.scores['roc_auc']:.0f} times in 100.")


def test_one_case_leads_with_its_risk(run):
    case = judge_case(run.model, {"age": 62}, 90, engine.Work())
    risk = case.prediction.probabilities[0, run.model.classes.index("Died")]
    assert risk < 0.01 and case.answer == f"Chance that outcome is Died: {risk:.1%}"
    assert case.uncertainty.endswith("its answer is “Discharged”.")


def test_calibration_and_dependence_spread_out_small_chances(run):
    chart, died = draw(run, "calibration"), run.model.classes.index("Died")
    expected = calibration_curve(
        run.held_out.actual == died, run.held_out.outputs[:, died], n_bins=10, strategy="quantile"
    )
    assert np.array([chart.layers[0].y, chart.layers[0].x]) == pytest.approx(np.array(expected))
    assert np.max(expected) < chart.x.span[1] < 1.5 * np.max(expected)
    chart = draw(run, "dependence")
    assert chart.layers[0].y.max() < chart.y.span[1] < 3 * chart.layers[0].y.max()


def test_rates_by_group_are_drawn_alone(ward):
    chart = engine.analyse(read(ward), "compare_groups", outcome="outcome", group="kind").charts[0]
    (bars,) = (each for each in chart.layers if isinstance(each, Bars))
    assert bars.lengths == pytest.approx(100 * (ward.outcome == "Died").groupby(ward.kind).mean().to_numpy())
    assert bars.lengths.max() < chart.x.span[1] <= 3 * bars.lengths.max()


def test_discharge_is_named_as_a_rival_of_death_but_being_alive_is_not(ward):
    for other, warned in (("Discharged", True), ("Alive", False)):
        result = engine.analyse(read(ward.replace("Discharged", other)), "survival", time="days", event="outcome")
        assert ("rival_ending_censored" in [note.code for note in result.notes]) == warned


def test_a_survival_figure_saves_its_numbers_at_risk(ward, tmp_path):
    chart = engine.analyse(read(ward), "survival", time="days", event="outcome", group="kind").charts[0]
    save_numbers(chart, tmp_path / "curves.csv")
    saved = pd.read_csv(tmp_path / "curves.csv")
    expected = [((ward.kind == row.Series) & (ward.days >= row.days)).sum() for row in saved.itertuples()]
    assert saved["Number at risk"].tolist() == expected
