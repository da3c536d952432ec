"""What a run is judged and ranked by, and that its chances are chances."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

import engine
from engine.training.leaderboard import figures, ranked_groups
from engine.training.thresholds import adopt_threshold
from engine.training.train import run_training
from tests.invented import table_of

WEIGHING = [key for key, each in engine.ALGORITHMS.items() if "class_weights" in [s.name for s in each.settings]]
BALANCED = {"class_weights": "balanced"}


def uneven(rows=1_500, seed=0, edges=(1.5,), names=("no", "yes")):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows))
    return table_of(a=a, b=b, c=c, y=np.take(names, np.digitize(a + 0.5 * b + random.normal(size=rows), edges)))


def test_the_verdict_on_uneven_classes_counts_the_rare_ones_found_and_the_false_alarms():
    run = engine.train(uneven(), "y", "logistic")
    (_, alarms), (missed, found) = confusion_matrix(run.held_out.actual, run.held_out.predicted)
    assert f"finds {found} of the {found + missed} “yes”" in run.summary and f"{alarms} false alarms" in run.summary
    assert figures([run]).runs[0][1] == f"{found / (found + missed):.3f}"


def test_the_rare_class_is_the_one_counted_even_if_it_is_not_the_positive_one():
    run = engine.train(uneven(names=("yes", "no")), "y", "logistic")
    assert run.model.positive == "yes" and "“no” (" in run.summary
    assert figures([run]).runs[0][1] == f"{run.scores['specificity']:.3f}"


@pytest.mark.parametrize(("edge", "winner"), [(1.5, 1), (0, 0)])
def test_accuracy_ranks_only_where_the_classes_are_even(edge, winner):
    plain = engine.train(uneven(edges=(edge,)), "y", "logistic")
    runs = [plain, engine.with_threshold(plain, 0.17)]
    assert runs[0].scores["accuracy"] > runs[1].scores["accuracy"] and ranked_groups(runs)[0][0] is runs[winner]


def test_a_run_with_a_cost_threshold_is_ranked_by_that_cost():
    plain = engine.train(uneven(edges=(0,)), "y", "logistic")
    careful = adopt_threshold(0.1, plain, miss=10)
    group = ranked_groups([plain, careful])[0]
    assert group == [careful, plain]
    counts = [confusion_matrix(run.held_out.actual, run.held_out.predicted) for run in group]
    assert [float(row[0].replace(",", "")) for row in figures(group).runs] == [10 * m[1, 0] + m[0, 1] for m in counts]


def test_the_cost_of_the_cheapest_threshold_allows_for_its_being_picked():
    shown, real = [], []
    for seed in range(30):
        plain, new = engine.train(uneven(80, seed, (0.5,)), "y", "lda"), uneven(2_000, seed + 100, (0.5,))
        chart = engine.run_views(plain)["threshold"].draw(plain, {"threshold": None, "miss": 3})
        run = adopt_threshold(dict(chart.automatic)["threshold"], plain, miss=3)
        counts = confusion_matrix(new.frame.y.astype(str), run.model.predict(new).values)
        shown.append(run.costs.total / 80)
        real.append((3 * counts[1, 0] + counts[0, 1]) / 2_000)
    assert np.mean(shown) > 0.95 * np.mean(real)


def test_a_model_that_is_clearly_worse_than_guessing_is_called_so():
    random = np.random.default_rng(0)
    run = engine.train(table_of(a=random.normal(size=300), y=random.normal(size=300)), "y", "knn", {"neighbours": 1})
    assert run.summary.endswith("so it is worse than that.") and run.notes[0].code == "worse_than_baseline"


def test_the_winner_of_a_comparison_on_noise_is_expected_to_guess():
    won, expected = [], []
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = table_of(**dict(zip("abcd", random.normal(size=(4, 60)), strict=True)), y=["p", "q"] * 30)
        winner = engine.compare(table, "y", ["lda", "qda", "knn", "cart", "perceptron", "svm", "id3"])[0]
        won.append(winner.scores["accuracy"])
        expected.append(winner.selection.score)
        if won[-1] - expected[-1] > 0.005:
            assert f"{expected[-1]:.3f}" in winner.summary and figures([winner]).runs[0][0].startswith(
                f"{expected[-1]:.3f}"
            )
    assert np.mean(won) > 0.55 and np.mean(expected) == pytest.approx(0.5, abs=0.03)


def test_a_clear_winner_keeps_its_score():
    winner = engine.compare(uneven(edges=(0,)), "y", ["lda", "baseline"])[0]
    assert winner.selection.score == pytest.approx(winner.scores["accuracy"])


@pytest.mark.parametrize("edges", [(1.2,), (0.7, 2)])
@pytest.mark.parametrize("key", [key for key in WEIGHING if key != "cnn"])
def test_equal_weights_move_the_decision_and_leave_the_chances_at_the_base_rate(key, edges):
    table, new = (uneven(rows, seed, edges, ("low", "mid", "top")) for rows, seed in ((1_500, 0), (4_000, 1)))
    plain, weighed = (
        engine.train(table, "y", key, own, validation=None).model.predict(new) for own in (None, BALANCED)
    )
    actual = new["y"].data
    assert weighed.probabilities.mean(axis=0) == pytest.approx(np.bincount(actual) / len(actual), abs=0.05)
    assert np.mean(weighed.codes == len(edges)) > np.mean(plain.codes == len(edges)) or key in ("id3", "c45")


def test_the_threshold_that_equal_weights_imply_goes_when_they_do():
    run = engine.train(uneven(), "y", "logistic", BALANCED)
    assert run.model.threshold == pytest.approx(run.dataset.answer_column.data.mean(), rel=0.01)
    assert run_training(replace(run.request, settings={})).model.threshold is None
    assert engine.with_threshold(engine.with_threshold(run, 0.9), None).scores == run.scores
