import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict

import engine
from engine.preprocessing.screening import unsuitable
from engine.preprocessing.targets import judge_task
from engine.training.leaderboard import ranked_groups
from engine.validation.events import event_labels
from tests.invented import matrix_table, mixed_frame, numbers, table_of, train_mixed


@pytest.mark.parametrize("validation", [engine.KFold(4), engine.LeaveOneOut()], ids=str)
def test_held_out_predictions_match_scikit_learns_on_the_same_folds(validation):
    matrix, signal = numbers(rows=50)
    held_out = engine.train(matrix_table(matrix, signal), "y", "least_squares", validation=validation).held_out
    folds = LeaveOneOut() if validation == engine.LeaveOneOut() else PredefinedSplit(held_out.folds)
    assert held_out.predicted == pytest.approx(cross_val_predict(LinearRegression(), matrix, signal, cv=folds))


def test_noise_scores_at_chance_and_says_so():
    random = np.random.default_rng(0)
    run = engine.train(matrix_table(random.normal(size=(400, 10)), random.choice(["a", "b"], 400)), "y")
    assert abs(run.scores["accuracy"] - 0.5) < 0.08
    assert "not clearly better" in run.summary


def test_the_sentence_gives_the_score_beside_the_baseline(samples):
    run = engine.train(engine.read_table(samples / "penguins.csv"), "species", "lda")
    right = round(run.scores["accuracy"] * 100)
    assert run.summary == (
        f"Right on {right} of 100 rows it had not seen (likely 97 to 99); always guessing “Adelie” gets 44."
    )
    assert run.baseline_scores["accuracy"] == pytest.approx(152 / 344)


@pytest.mark.parametrize(
    ("rows", "wrong", "right"), [(344, 1, "99.7"), (344, 4, "99"), (30, 3, "90"), (4_000, 1, "99.9")]
)
def test_the_sentence_counts_out_of_100_however_many_rows_were_tested(rows, wrong, right):
    side = np.arange(rows) % 2
    answers = np.where(side ^ (np.arange(rows) < wrong), "a", "b")
    x = side + np.random.default_rng(0).normal(size=rows) / 100
    run = engine.train(table_of(x=x, y=answers), "y", "lda", validation=engine.KFold())
    assert run.summary.startswith(f"Right on {right} of 100 rows it had not seen")
    assert run.baseline_summary.endswith(" of 100 rows.")


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["a", "b"] * 30, "classification"),
        ([0, 1] * 30, "classification"),
        (list(range(10)) * 6, "classification"),
        (list(range(20)) * 3, "regression"),
        ([0.5, 1.5, 2.5] * 20, "regression"),
        ([1, 2, 3, 4, 5, 6], "regression"),
    ],
)
def test_the_task_is_judged_from_the_target(values, task):
    assert judge_task(table_of(y=values)["y"]) == task


def test_the_algorithm_or_the_caller_can_settle_the_task():
    table = table_of(x=np.arange(60) * 0.5, y=[1, 2, 3] * 20)
    assert engine.train(table, "y", "least_squares").task == "regression"
    assert engine.train(table, "y", "cart", task="regression").task == "regression"
    assert any(note.code == "numbers_as_classes" for note in engine.train(table, "y", "cart").notes)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("PassengerId", np.arange(30), "an ID"),
        ("case no", np.arange(30)[::-1] * 7, "an ID"),
        ("anything", np.arange(30) + 100, "an ID"),
        ("Year", np.arange(30) + 1990, None),
        ("paid", np.arange(30) ** 2, None),
        ("voltage", [230] * 30, "constant"),
        ("ticked", ["x", None] * 15, None),
        ("remarks", [np.nan] * 30, "empty"),
        ("name", [f"person {n}" for n in range(30)], "text"),
    ],
)
def test_columns_that_teach_nothing_are_recognised(name, values, reason):
    assert unsuitable(table_of(**{name: values})[name]) == reason


def test_what_is_left_out_is_named_and_can_be_asked_for():
    frame = mixed_frame(60).assign(record_id=range(60))
    frame.loc[:6, "amount"] = np.nan
    run = train_mixed("cart", "regression", frame, inputs=None)
    assert [note.columns for note in run.notes[:2]] == [("amount",), ("record_id",)]
    assert run.notes[0].params["rows"] == 7 and run.model.training_rows == 53
    asked = train_mixed("cart", "regression", frame, inputs=["record_id"])
    assert [each.name for each in asked.model.inputs] == ["record_id"]


@pytest.mark.parametrize(
    ("changes", "options", "words"),
    [
        ({"outcome": "same"}, {}, "“outcome” has only one value"),
        ({"outcome": ["a", "b"] + [None] * 28}, {}, "only 2 rows"),
        ({}, {"target": "Outcome "}, "did you mean “outcome”"),
        ({}, {"target": "seen"}, "holds dates"),
        ({}, {"algorithm": "magic"}, "no method named “magic”"),
        ({}, {"algorithm": "least_squares"}, "only predicts numbers"),
        ({}, {"task": "regression"}, "holds labels"),
        ({}, {"target": "amount", "algorithm": "lda"}, "only predicts classes"),
        ({}, {"settings": {"tree": 5}}, "no setting named “tree”"),
        ({}, {"settings": {"trees": 0}}, "from 1 to 5,000"),
        ({}, {"inputs": []}, "No inputs"),
        ({}, {"inputs": ["dose", "outcome"]}, "is the target"),
        ({}, {"positive": "maybe"}, "no class “maybe”"),
        ({}, {"seed": -1}, "Seed"),
    ],
)
def test_refusals_name_the_cause(changes, options, words):
    with pytest.raises(engine.InputError, match=words):
        engine.train(engine.Table.from_frame(mixed_frame(30).assign(**changes)), **{"target": "outcome"} | options)


def test_a_test_table_is_scored_by_the_final_model_with_unknown_classes_wrong():
    test = mixed_frame(50, seed=1)
    test.loc[:4, "outcome"], test.loc[5, "outcome"] = "unheard of", None
    table = engine.Table.from_frame(test)
    run = train_mixed("lda", "classification", validation=engine.TestTable(table))
    right = run.model.predict(table).values == test.outcome
    assert run.scores["accuracy"] == pytest.approx(right.sum() / 49)
    assert any(
        note.code == "in_test_file" and note.params["note"].params == {"example": "unheard of", "rows": 5}
        for note in run.notes
    )


def test_a_test_table_with_other_spellings_is_refused():
    test = mixed_frame(50, seed=1)
    validation = engine.TestTable(engine.Table.from_frame(test.assign(outcome=test.outcome + ".")))
    with pytest.raises(engine.InputError, match="spell them alike"):
        train_mixed("lda", "classification", validation=validation)


def test_only_runs_on_the_same_folds_are_ranked_together():
    table = engine.Table.from_frame(mixed_frame())
    weak, strong = (engine.train(table, "amount", key) for key in ("baseline", "least_squares"))
    other = engine.train(table, "amount", "knn", validation=engine.HoldOut())
    assert ranked_groups([weak, strong, other]) == [[other], [strong, weak]]


def test_the_frame_is_a_copy():
    table = table_of(x=[1.0, 2.0, None], day=pd.to_datetime(["2024-01-02", None, "1950-06-07"]))
    table.frame.loc[0, "x"] = 9
    assert table["x"].data[0] == 1 and table.frame.day[2] == pd.Timestamp("1950-06-07")


def test_runs_that_take_other_values_for_the_event_are_not_ranked_together():
    table = engine.Table.from_frame(mixed_frame(60))
    died, alive = (
        engine.train(table, "days", settings={"trees": 5}, event="ended", positive=each) for each in ("died", "alive")
    )
    assert ranked_groups([died, alive]) == [[alive], [died]]


def test_a_test_table_with_a_negative_time_is_refused():
    validation = engine.TestTable(engine.Table.from_frame(mixed_frame(50, seed=1).assign(days=np.arange(-2, 48))))
    with pytest.raises(engine.InputError, match="below 0 in 2 rows"):
        train_mixed("survival_forest", "survival", validation=validation)


@pytest.mark.parametrize(("name", "event"), [("died", "1"), ("is_alive", "0"), ("isAlive", "0"), ("WasCensored", "0")])
def test_a_columns_name_can_say_that_1_means_no_event(name, event):
    assert event_labels(table_of(**{name: [0, 1] * 5})[name])[0] == event
