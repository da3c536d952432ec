import json

import numpy as np
import pandas as pd
import pytest

import engine
from engine.core.sentences.modelling import MAY_LEAK
from engine.diagnostics import design
from engine.training import checks
from engine.training.leaderboard import ranked_groups
from engine.training.request import TrainRequest
from engine.training.train import run_training
from tests.invented import table_of

ROWS = 300


def ward(rows=ROWS, seed=0):
    """A clean table, in which `ill` and `cost` each depend a little on every input."""
    random = np.random.default_rng(seed)
    age, pressure = random.normal(60, 12, rows), random.normal(130, 15, rows)
    unit = random.choice(["north", "south", "east"], rows)
    signal = (age - 60) / 12 + (pressure - 130) / 15 + (unit == "north") + random.normal(size=rows)
    frame = pd.DataFrame({"age": age, "pressure": pressure, "unit": unit})
    return frame.assign(ill=np.where(signal > 0.3, "yes", "no"), cost=np.exp(5 + signal / 3))


def asking(frame, target):
    other = {"ill": "cost", "cost": "ill"}.get(target, "")
    table = engine.Table.from_frame(frame.drop(columns=other, errors="ignore"))
    return {"table": table, "target": target, "algorithm": "ridge" if target == "cost" else "logistic"}


def found(asked, code):
    return [note for note in engine.check(**asked) if note.code == code]


def assert_remedied(asked, code):
    (note,) = found(asked, code)
    assert note.fixes and not found(vars(TrainRequest(**asked).changed(note.fixes[0].changes)), code)
    return note


@pytest.mark.parametrize("target", ["ill", "cost"])
@pytest.mark.parametrize("rows", [40, 300, 3_000])
def test_a_clean_table_raises_nothing(target, rows):
    for seed in range(5):
        assert engine.check(**asking(ward(rows, seed), target)) == []


def test_the_samples_raise_no_warning(samples):
    for sample in json.loads((samples / "samples.json").read_text(encoding="utf-8")):
        run = engine.train(engine.read_table(samples / sample["file"]), sample["target"], settings={"trees": 20})
        assert [note.text for note in run.notes if note.warning] == []


def inputs_of(run):
    return [each.name for each in run.model.inputs]


def marks(run):
    return [note.columns for note in run.notes if note.code in MAY_LEAK]


def with_slips(values, random):
    return np.where(random.random(len(values)) < 0.007, random.permutation(values), values)


RESTATING = {
    "a copy": ("cost", lambda f, r: f.cost),
    "a recoding": ("ill", lambda f, r: f.ill.map({"yes": "admitted", "no": "home"})),
    "ones and zeros": ("ill", lambda f, r: (f.ill == "no") * 1),
    "a finer recoding": ("ill", lambda f, r: np.where(f.ill == "yes", r.choice(["icu", "ward"], len(f)), "home")),
    "filled only for one class": ("ill", lambda f, r: np.where(f.ill == "yes", r.normal(size=len(f)), np.nan)),
    "another currency": ("cost", lambda f, r: (f.cost * 1.17).round(1)),
    "thousands, roughly": ("cost", lambda f, r: (f.cost / 1_000).round(2)),
    "another unit with gaps": ("cost", lambda f, r: (f.cost * 1.8 + 32).where(r.random(len(f)) < 0.6)),
    "another unit with slips": ("cost", lambda f, r: with_slips(f.cost * 2.2, r)),
    "a logarithm": ("cost", lambda f, r: np.log(f.cost)),
    "an inverse": ("cost", lambda f, r: 235 / f.cost),
    "a rank": ("cost", lambda f, r: f.cost.rank(pct=True)),
    "bands": ("cost", lambda f, r: pd.qcut(f.cost, 3, ["low", "mid", "high"])),
    "twenty bands": ("cost", lambda f, r: pd.qcut(f.cost, 20).astype(str)),
    "above a limit": ("cost", lambda f, r: np.where(f.cost > f.cost.quantile(0.9), "kyllä", "ei")),
}
SUSPECT = {
    "a copy with many slips": ("ill", lambda f, r: (f.ill == "yes") ^ (r.random(len(f)) < 0.03)),
    "zero for one class": ("ill", lambda f, r: np.where(f.ill == "yes", r.integers(9, size=len(f)), 0)),
    "a mark that decides": ("ill", lambda f, r: (f.ill == "yes") + r.random(len(f))),
    "a close estimate": ("cost", lambda f, r: f.cost * r.normal(1, 0.01, len(f))),
}
HONEST = {
    "a strong number": ("cost", lambda f, r: f.cost * r.normal(1, 0.15, len(f))),
    "a strong label": ("ill", lambda f, r: (f.ill == "yes") ^ (r.random(len(f)) < 0.1)),
    "bands of a strong number": ("cost", lambda f, r: pd.qcut(f.cost * r.normal(1, 0.15, len(f)), 3).astype(str)),
}


def with_extra(target, make, rows=ROWS):
    frame = ward(rows)
    return asking(frame.assign(extra=make(frame, np.random.default_rng(1))), target)


@pytest.mark.parametrize("rows", [120, 3_000])
@pytest.mark.parametrize("kind", RESTATING)
def test_an_input_that_restates_the_target_is_left_out_until_it_is_ticked(kind, rows):
    asked = with_extra(*RESTATING[kind], rows)
    run = engine.train(**asked)
    assert inputs_of(run) == ["age", "pressure", "unit"] and not marks(run)
    (note,) = (note for note in run.notes if note.columns == ("extra",))
    for changes in (note.fixes[0].changes, {"inputs": {"extra": True}}):
        ticked = run_training(TrainRequest(**asked).changed(changes))
        assert "extra" in inputs_of(ticked) and marks(ticked) == [("extra",)]
    assert ranked_groups([run, ticked]) == [[run, ticked]]


@pytest.mark.parametrize("kind", SUSPECT)
def test_an_input_that_only_the_user_can_judge_stays_and_marks_the_run(kind):
    asked = with_extra(*SUSPECT[kind])
    assert marks(engine.train(**asked)) == [assert_remedied(asked, "may_leak").columns] == [("extra",)]


@pytest.mark.parametrize("kind", HONEST)
def test_a_strong_honest_input_stays_unmarked(kind):
    run = engine.train(**with_extra(*HONEST[kind]))
    assert "extra" in inputs_of(run) and not marks(run)


def test_groups_that_lie_far_apart_are_no_bands():
    frame = ward()
    frame["cost"] += 5_000 * (frame.unit == "north") + 9_000 * (frame.unit == "east")
    run = engine.train(**asking(frame, "cost"))
    assert "unit" in inputs_of(run) and not marks(run)


@pytest.mark.parametrize(
    ("name", "make", "used"),
    [
        ("pid", lambda r: np.cumsum(r.integers(1, 6, ROWS)), False),
        ("tunnus", lambda r: np.cumsum(r.integers(1, 20, ROWS)), False),
        ("tunnus", lambda r: np.sort(r.choice(9_000_000, ROWS, replace=False)) + 1_000_000, False),
        ("rivi", lambda r: r.permutation(ROWS), False),
        ("tulot", lambda r: r.choice(9_000_000, ROWS, replace=False), True),
        ("tulot", lambda r: np.unique(r.lognormal(13, 1, ROWS + 9).astype(int))[:ROWS], True),
        ("annos", lambda r: np.arange(ROWS) * 5, True),
    ],
)
def test_whole_numbers_that_only_label_the_rows_are_left_out(name, make, used):
    run = engine.train(**asking(ward().assign(**{name: make(np.random.default_rng(0))}), "ill"))
    assert (name in inputs_of(run)) == used


def test_inputs_that_add_up_to_the_target():
    frame = ward()
    frame["paid"] = np.random.default_rng(1).uniform(0, 300, ROWS)
    frame["owed"] = frame.cost - frame.paid
    assert assert_remedied(asking(frame, "cost"), "may_leak").columns == ("paid", "owed")


def followed(time, target="died", labels=("no", "yes"), means=(300, 100)):
    frame = ward()
    ill = (frame.pop("ill") == "yes").astype(int)
    times = np.random.default_rng(1).exponential(np.take(means, ill))
    return asking(frame.drop(columns="cost").assign(**{time: times, target: np.take(labels, ill)}), target)


@pytest.mark.parametrize(
    ("time", "target", "labels"),
    [
        ("follow_up_days", "died", ("no", "yes")),
        ("time", "DEATH_EVENT", (0, 1)),
        ("Time (months)", "Status", (1, 2)),
        ("futime", "vital", ("Alive", "Dead")),
        ("OS", "censored", (1, 0)),
    ],
)
def test_a_time_of_follow_up_is_left_out_and_leads_to_a_survival_model(time, target, labels):
    asked = followed(time, target, labels)
    run = engine.train(**asked)
    (note,) = (note for note in run.notes if time in note.columns)
    assert note.code == "follow_up_left_out" and [each.name for each in run.model.inputs] == ["age", "pressure", "unit"]
    survival, anyway = (vars(TrainRequest(**asked).changed(fix.changes)) for fix in note.fixes)
    model = engine.train(**survival | {"settings": {"trees": 10}}).model
    assert (model.task, model.target, model.event, model.positive) == ("survival", time, target, str(labels[1]))
    warning = assert_remedied(anyway, "follow_up_may_leak")
    assert warning.columns == (time,) and warning.fixes[1].changes == note.fixes[0].changes


@pytest.mark.parametrize(
    ("time", "target", "means"),
    [("survival_score", "died", (300, 100)), ("days", "cancelled", (100, 100))],
)
def test_a_time_that_is_only_suspect_is_kept_and_warned_of(time, target, means):
    run = engine.train(**followed(time, target, means=means))
    assert time in [each.name for each in run.model.inputs]
    assert [note.columns for note in run.notes if note.code == "follow_up_may_leak"] == [(time,)]


def test_tenure_is_an_honest_input_for_churn():
    run = engine.train(**followed("tenure", "churn"))
    assert "tenure" in inputs_of(run) and not any(note.warning for note in run.notes)


@pytest.mark.parametrize(
    ("time", "means", "warned"),
    [
        ("call duration", (100, 900), True),
        ("length_of_stay", (900, 100), True),
        ("duration", (100, 160), False),
        ("previous_duration", (100, 900), False),
    ],
)
def test_a_duration_that_says_more_than_any_other_input_is_suspect(time, means, warned):
    assert bool(found(followed(time, "bought", means=means), "duration_may_leak")) == warned


@pytest.mark.parametrize(
    "make", [lambda age: age * 12, lambda age: (age * 0.3).round(2), np.log, lambda age: 2024 - age]
)
def test_columns_that_say_the_same_thing(make):
    frame = ward()
    frame["again"] = make(frame.age)
    assert assert_remedied(asking(frame, "ill"), "redundant_inputs").columns == ("age", "again")


def test_an_id_is_left_out_and_warned_of_if_chosen():
    asked = asking(ward().assign(patient_id=np.arange(ROWS) + 1000), "ill")
    assert [note.columns for note in engine.check(**asked)] == [("patient_id",)]
    assert assert_remedied(asked | {"inputs": ["age", "patient_id"]}, "id_may_leak").warning


def test_copies_across_folds_flatter_until_they_are_kept_together():
    frame = ward(150).assign(ill=np.random.default_rng(1).choice(["yes", "no"], 150))
    asked = asking(pd.concat([frame] * 3), "ill") | {"algorithm": "knn", "settings": {"neighbours": 1}}
    asked["validation"] = engine.KFold()
    note = assert_remedied(asked, "copies_across_folds")
    assert note.params["rows"] == 300
    assert engine.train(**asked).scores["accuracy"] > 0.9
    assert run_training(TrainRequest(**asked).changed(note.fixes[0].changes)).scores["accuracy"] < 0.62


def test_rows_of_a_few_labels_repeat_by_coincidence():
    random = np.random.default_rng(0)
    table = table_of(**{name: random.choice(list("abc"), 500) for name in ("one", "two", "three", "y")})
    assert engine.check(table, "y") == []


def test_a_test_file_that_repeats_training_rows():
    frame = ward()
    validation = engine.TestTable(engine.Table.from_frame(pd.concat([frame[:40], ward(60, 1)])))
    note = assert_remedied(asking(frame, "ill") | {"validation": validation}, "copies_in_test_file")
    assert (note.params["shared"], note.params["rows"]) == (40, 100)


def test_a_sorted_file_is_not_taken_for_a_series():
    assert engine.check(**asking(ward().sort_values("cost"), "cost")) == []


def test_uneven_classes_are_offered_equal_weights():
    frame = ward()
    asked = asking(frame.assign(ill=np.where(frame.cost > frame.cost.quantile(0.95), "yes", "no")), "ill")
    note = assert_remedied(asked, "uneven_classes")
    assert not note.warning and note.params["label"] == "yes" and round(note.params["share"], 2) == 0.05


def test_too_few_rows_and_too_many_columns():
    assert found(asking(ward(20), "cost"), "few_rows")
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 61)), columns=[*map(str, range(60)), "cost"])
    assert [note.code for note in engine.check(**asking(wide, "cost"))] == ["more_inputs_than_rows"]


def test_noise_is_called_no_better_than_the_baseline():
    frame = ward().assign(cost=np.random.default_rng(1).normal(size=ROWS))
    (note,) = engine.train(**asking(frame, "cost")).notes[:1]
    assert note.warning and note.code == "no_better"


def test_learning_by_heart_is_named_and_its_remedy_narrows_the_gap():
    asked = asking(ward(), "ill") | {"algorithm": "knn", "settings": {"neighbours": 1}}
    run = engine.train(**asked)
    (note,) = (note for note in run.notes if note.code == "overfits")
    simpler = run_training(TrainRequest(**asked).changed(note.fixes[0].changes))
    gaps = [each.training_scores["accuracy"] - each.scores["accuracy"] for each in (run, simpler)]
    assert run.training_scores["accuracy"] == 1 and gaps[1] < 0.7 * gaps[0]


def test_a_method_that_always_knows_its_own_rows_is_not_blamed_for_it():
    run = engine.train(**asking(ward(), "ill") | {"algorithm": "knn"}, settings={"weights": "distance"})
    assert run.training_scores["accuracy"] == 1 and not any(note.warning for note in run.notes)


def test_a_fit_that_did_not_settle_says_so():
    run = engine.train(**asking(ward(), "ill"), settings={"iterations": 1, "solver": "gradient"})

    assert any("settled" in note.text and note.fixes for note in run.notes if note.warning)


def test_a_second_method_does_not_pay_for_the_checks_again(monkeypatch):
    asked = asking(ward(), "ill")
    engine.check(**asked)
    for module, name in [
        (checks, "leak_notes"),
        (checks, "redundancy_notes"),
        (design, "find_subjects"),
        (design, "find_drift"),
    ]:
        monkeypatch.delattr(module, name)
    assert engine.train(**asked | {"algorithm": "lda"}).scores["accuracy"] > 0.7


def test_a_forest_that_ranks_a_rare_class_well_is_not_warned_of_overfitting(shared):
    table = engine.read_table(shared / "data" / "bench" / "bank_marketing_semicolon.csv")
    assert [note.columns for note in engine.train(table, "y").notes if note.warning] == [("duration",)]
