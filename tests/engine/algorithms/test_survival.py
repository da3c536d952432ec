import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

import engine
from engine.algorithms.trees.forest import bag
from engine.export.predictions import predict_table
from engine.validation import survival_metrics
from tests.invented import mixed_frame, table_of, train_mixed


def follow_up(rows=300, seed=0):
    random = np.random.default_rng(seed)
    dose = random.integers(12, size=rows).astype(float)
    due, left = np.ceil(random.exponential(np.where(dose > 6, 8, 30))), np.ceil(random.uniform(0, 60, rows))
    return dose, np.column_stack([np.minimum(due, left), due <= left])


def nelson_aalen(outcomes, weights, moments):
    times, events = outcomes.T
    jumps = {t: (weights * events)[times == t].sum() / weights[times >= t].sum() for t in set(times[weights > 0])}
    return np.array([sum(jump for time, jump in jumps.items() if time <= moment) for moment in moments])


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans(), st.integers(0, 4)), min_size=2, max_size=30))
def test_concordance_counts_the_pairs_that_harrell_does(rows):
    pairs = [(a[2] > b[2]) + (a[2] == b[2]) / 2 for a in rows for b in rows if a[1] and (a[0], 0) < (b[0], not b[1])]
    array = np.array(rows, float)
    scores = survival_metrics.score_risks(array[:, :2], array[:, 2])
    assert scores.get("concordance") == (pytest.approx(np.mean(pairs)) if pairs else None)


def test_the_standard_error_of_concordance_is_the_jackknife_s():
    dose, outcomes = follow_up(150)
    without = [
        survival_metrics.score_risks(np.delete(outcomes, row, 0), np.delete(dose, row))["concordance"]
        for row in range(150)
    ]
    losses = survival_metrics.discordance(outcomes, dose)
    assert losses.std() / np.sqrt(150) == pytest.approx(np.std(without) * np.sqrt(149), rel=0.03)


def test_kaplan_meier_matches_statsmodels():
    outcomes = follow_up()[1]
    curve, reference = survival_metrics.kaplan_meier(outcomes), SurvfuncRight(*outcomes.T)
    at = np.searchsorted(curve.times, reference.surv_times, "right") - 1
    assert curve.survival[at] == pytest.approx(reference.surv_prob)
    spread = reference.surv_prob_se[0] / (reference.surv_prob[0] * -np.log(reference.surv_prob[0]))
    assert curve.low[at[0]] == pytest.approx(reference.surv_prob[0] ** np.exp(1.959964 * spread))


def test_a_stump_takes_the_best_log_rank_split_and_holds_nelson_aalen_hazards():
    dose, outcomes = follow_up()
    table = table_of(dose=dose, time=outcomes[:, 0], died=outcomes[:, 1])
    run = engine.train(table, "time", event="died", settings={"trees": 1, "max_depth": 1}, validation=None)
    model, weights = run.model, bag(run.pipeline.training_problem(engine.Work()), 0)
    drawn = np.repeat(np.arange(len(dose)), weights.astype(int))
    best = max(np.arange(0.5, 11), key=lambda cut: survdiff(*outcomes[drawn].T, dose[drawn] > cut)[0])
    assert model.predictor.trees.thresholds[0] == best
    moments = [40, 0, 5, 12.5]
    expected = [np.exp(-nelson_aalen(outcomes, weights * side, moments)) for side in (dose < best, dose > best)]
    assert model.survival(table_of(dose=[0.0, 11.0]), moments) == pytest.approx(np.array(expected))
    risk = nelson_aalen(outcomes, weights * (dose > best), model.predictor.times).mean()
    assert model.predict(table_of(dose=[11.0])).values == pytest.approx([risk])


def test_categories_and_gaps_are_split_on():
    dose, outcomes = follow_up(600)
    labels = np.array(list("dkagbjhcfile"))[dose.astype(int)]
    for column in (labels, np.where(dose > 6, np.nan, np.arange(600) % 7)):
        table = table_of(x=column, time=outcomes[:, 0], died=outcomes[:, 1])
        run = engine.train(table, "time", event="died", settings={"trees": 20, "max_depth": 1})
        risks = run.model.predict(table).values
        assert risks[dose > 6].min() > risks[dose <= 6].max()


@pytest.mark.parametrize(
    ("name", "happened", "not_yet"),
    [("died", 1, 0), ("status", "Dead", "Alive"), ("status", 2, 1), ("censored", 0, 1), ("end", "relapse", "well")],
)
def test_the_event_may_be_spelt_in_the_usual_ways(name, happened, not_yet):
    dose, outcomes = follow_up()
    table = table_of(dose=dose, time=outcomes[:, 0], **{name: np.where(outcomes[:, 1] > 0, happened, not_yet)})
    run = engine.train(table, "time", event=name, settings={"trees": 2}, validation=None)
    assert np.array_equal(run.dataset.events, outcomes[:, 1])
    assert f"“{happened}” was taken as the event" in str(run.notes[0])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ended": ["red", "blue"] * 120}, "not clear which value"),
        ({"ended": "alive"}, "not clear which value"),
        ({"ended": np.arange(240)}, "cannot say whether"),
        ({"days": np.arange(240) - 2}, "below 0 in 2 rows"),
    ],
)
def test_doubtful_outcomes_are_refused(changes, words):
    with pytest.raises(engine.InputError, match=words):
        train_mixed("survival_forest", "survival", mixed_frame().assign(**changes))


def test_noise_is_not_called_better_than_chance():
    outcomes = follow_up()[1]
    table = table_of(x=np.random.default_rng(5).normal(size=300), time=outcomes[:, 0], died=outcomes[:, 1])
    run = engine.train(table, "time", event="died")
    assert "not clearly better" in run.summary and run.baseline_scores["concordance"] == 0.5


def test_saved_predictions_hold_falling_chances():
    model = train_mixed("survival_forest", "survival", validation=None).model
    risk, *chances = predict_table(model, engine.Table.from_frame(mixed_frame(30, seed=2))).added
    assert [each.name.rsplit("_", 1)[0] for each in chances] == ["event_free_at"] * 3
    assert (np.diff([each.data for each in chances], axis=0) <= 0).all()
    assert np.corrcoef(risk.data, chances[1].data)[0, 1] < -0.8
