"""The test that is chosen for a table. Names are in languages that Fitscope has no words for, so only values tell."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.training.train import run_training
from engine.validation.splitters import as_names

SEEDS = range(4)


def table(frame):
    return engine.Table.from_frame(frame.reset_index(drop=True))


def chosen(frame):
    return plan(TrainRequest(table(frame), "y"))[1]


def plain(random, rows=600):
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    return frame.assign(y=frame.a + 0.5 * frame.b + random.normal(size=rows))


def visits(random, subjects=120, each=6, label=None, traits="fine", shuffled=False, first=0):
    sizes = np.full(subjects, each) if each else random.integers(1, 9, subjects)
    who = np.repeat(np.arange(subjects), sizes)
    own = {
        "fine": {name: random.normal(size=subjects) for name in ("ika", "paino", "pituus")},
        "coarse": {
            "ika": random.integers(25, 80, subjects),
            "sukupuoli": random.choice(["m", "n"], subjects),
            "pituus": random.normal(170, 9, subjects).round(),
            "paino": random.normal(75, 12, subjects).round(),
        },
        "one": {"paino": random.normal(75, 12, subjects).round(3)},
        "none": {},
    }[traits]
    frame = pd.DataFrame({name: values[who] for name, values in own.items()} | {"annos": random.normal(size=len(who))})
    frame["y"] = frame.annos + random.normal(size=subjects)[who] + random.normal(0, 0.4, len(who))
    names = ["".join(random.choice(list("aeikmnostu"), 9)).title() for _ in range(subjects)]
    labels = {
        "numbers": np.arange(subjects) + 1 + first,
        "spread numbers": random.choice(900_000, subjects, replace=False) + 100_000,
        "codes": np.array([f"K-{first + each:04}" for each in range(subjects)]),
        "names": np.array(names),
    }
    frame = frame if label is None else frame.assign(henkilo=labels[label][who])
    return frame.sample(frac=1, random_state=random) if shuffled else frame, who


def parts_a_subject(frame, who):
    pipeline, test = plan(TrainRequest(table(frame), "y"))
    who = who[frame.index]
    splits = test.splits(pipeline.dataset, 0)
    return np.mean(np.concatenate([np.isin(who[each.test], who[each.training(len(who))]) for each in splits])) > 0.02


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("each", [2, 6, None])
@pytest.mark.parametrize(
    ("label", "traits"),
    [
        *((label, "fine") for label in ("numbers", "spread numbers", "codes", "names", None)),
        *((label, "coarse") for label in ("numbers", "names", None)),
        (None, "one"),
        ("codes", "none"),
    ],
)
def test_a_subjects_rows_stay_together(label, traits, each, shuffled):
    for seed in SEEDS:
        assert not parts_a_subject(*visits(np.random.default_rng(seed), 120, each, label, traits, shuffled)), seed


@pytest.mark.parametrize(("subjects", "each"), [(20, 10), (40, 30), (30, 50), (20_000, 3)])
@pytest.mark.parametrize("label", ["numbers", "names", None])
def test_few_subjects_with_many_rows_and_the_reverse(subjects, each, label):
    assert not parts_a_subject(*visits(np.random.default_rng(0), subjects, each, label))


def test_the_subjects_label_is_no_input_and_one_click_goes_back():
    asked = {"table": table(visits(np.random.default_rng(0), label="codes")[0]), "target": "y", "algorithm": "knn"}
    run = engine.train(**asked)
    assert run.validation == engine.KFold(group="henkilo") and "henkilo" not in [each.name for each in run.model.inputs]
    (note,) = (note for note in run.notes if note.code == "test_chosen")
    back = run_training(run.request.changed(note.fixes[0].changes))
    assert back.validation == engine.KFold() and "henkilo" in [each.name for each in back.model.inputs]
    assert back.scores["rmse"] < 0.8 * run.scores["rmse"]
    assert run.request.validation == engine.Automatic() and back.request.validation == engine.KFold()


def drifting(random, clock, moments=48, each=15, shape="walk"):
    when = np.repeat(np.arange(moments), each)
    frame = plain(random, len(when))
    levels = {"walk": np.cumsum(random.normal(size=moments)), "trend": np.arange(moments), "none": np.zeros(moments)}
    if shape == "slope":
        frame["y"] += frame.c * (when / moments - 0.5) * 6
    else:
        frame["y"] += 1.5 * (levels[shape] / (levels[shape].std() or 1))[when]
    clocks = {
        "date": {"pvm": pd.Timestamp("2020-01-01") + pd.to_timedelta(when * 7, "D")},
        "year": {"vuosi": 2024 - moments + when},
        "count": {"kk": when + 1},
        "year and month": {"vuosi": 2019 + when // 12, "kk": when % 12 + 1},
        "digits": {"jakso": (2019 + when // 12) * 100 + when % 12 + 1},
        "labels": {"jakso": [f"{2010 + each // 4}Q{each % 4 + 1}" for each in when]},
    }
    return frame.assign(**clocks[clock]), when


CLOCKS = ["date", "year", "count", "year and month", "digits", "labels"]


@pytest.mark.parametrize("shape", ["walk", "trend", "slope"])
@pytest.mark.parametrize("clock", CLOCKS)
def test_a_target_that_drifts_is_tested_on_later_rows(clock, shape):
    for seed in SEEDS:
        frame, when = drifting(np.random.default_rng(seed), clock, shape=shape)
        frame = frame.sample(frac=1, random_state=seed) if seed % 2 else frame
        pipeline, test = plan(TrainRequest(table(frame), "y"))
        assert isinstance(test, engine.TimeOrdered) and test.group is None, seed
        for split in test.splits(pipeline.dataset, 0):
            assert when[frame.index][split.train].max() < when[frame.index][split.test].min()


@pytest.mark.parametrize("clock", CLOCKS)
def test_a_time_with_which_nothing_drifts_changes_nothing(clock):
    for seed in SEEDS:
        assert chosen(drifting(np.random.default_rng(seed), clock, shape="none")[0]) == engine.KFold()


@pytest.mark.parametrize("clock", ["date", "year", "count"])
@pytest.mark.parametrize("label", ["numbers", "codes"])
def test_a_panel_is_tested_on_later_rows_of_other_subjects(clock, label):
    random = np.random.default_rng(0)
    frame, who = visits(random, 60, 24, label)
    times, when = drifting(random, clock, 24, 60, "trend")
    by_subject = np.argsort(np.tile(np.arange(60), 24), kind="stable")
    times, when = times.iloc[by_subject].reset_index(drop=True), when[by_subject]
    frame = frame.assign(y=frame.y + times.y, aika=times.iloc[:, -1])
    pipeline, test = plan(TrainRequest(table(frame), "y"))
    assert test == engine.TimeOrdered("aika", group="henkilo")
    for split in test.splits(pipeline.dataset, 0):
        assert when[split.train].max() < when[split.test].min() and not np.isin(who[split.test], who[split.train]).any()


def with_places(random, places, rows=900, order=None, traits=0, numbered=False):
    frame, place = plain(random, rows), random.integers(places, size=rows)
    frame["kauppa"] = place + 1 if numbered else [f"S{each:02}" for each in place]
    for trait in range(traits):
        frame[f"koko{trait}"] = random.integers(100, 900, places)[place]
    frame["y"] += 1.5 * random.normal(size=places)[place]
    return frame.sort_values(order) if order else frame


def with_amount(random, name, values, order=False):
    frame = plain(random, len(values)).assign(**{name: values})
    amounts = pd.to_numeric(frame[name]).astype(float)
    frame["y"] += 2 * np.sin((amounts - amounts.mean()) / amounts.std())
    return frame.sort_values(name) if order else frame


ORDINARY = {
    "numbers": plain,
    "sorted by the target": lambda r: plain(r).sort_values("y"),
    "sorted by an input": lambda r: plain(r).sort_values("a"),
    "sorted, with a row number": lambda r: plain(r).sort_values("y").assign(rivi=np.arange(600)),
    "rounded": lambda r: plain(r).round(1),
    "six wards": lambda r: with_places(r, 6),
    "twelve shops, in order": lambda r: with_places(r, 12, order="kauppa"),
    "twenty shops with traits": lambda r: with_places(r, 20, traits=2),
    "thirty numbered shops, in order": lambda r: with_places(r, 30, 1500, "kauppa", 1, True),
    "sixty cities with their size": lambda r: with_places(r, 60, 600, traits=1).assign(
        kauppa=lambda f: "by " + f.kauppa.map(lambda code: code.translate(str.maketrans("0123456789", "aeikmnostu")))
    ),
    "the seasons of one year": lambda r: (
        plain(r).assign(month=np.arange(600) // 50 + 1).eval("y = y + 3 * cos(month / 1.9)")
    ),
    "sorted by an area": lambda r: with_amount(r, "ala", np.sort(r.permutation(3_000)[:200]) + 400),
    "ages": lambda r: with_amount(r, "ika", r.integers(18, 90, 600)),
    "ages, in order": lambda r: with_amount(r, "ika", r.integers(18, 90, 600), True),
    "ages with their band": lambda r: with_amount(r, "ika", r.integers(18, 90, 600)).eval("ryhma = ika // 10"),
    "tenure": lambda r: with_amount(r, "kesto", r.integers(1, 73, 600)),
    "doses": lambda r: with_amount(r, "annos", np.repeat(np.arange(1, 11), 30)),
    "years of building": lambda r: with_amount(r, "rakennettu", r.integers(1900, 2020, 600)),
    "dates of birth": lambda r: with_amount(r, "syntynyt", pd.to_datetime(r.integers(-9000, 12000, 600), unit="D")),
    "a few labels": lambda r: pd.DataFrame({name: r.choice(list("abc"), 500) for name in ("p", "q", "r", "y")}),
    "rating scales": lambda r: plain(r).add(r.normal(size=600), axis=0).clip(-2, 2).round() + 3,
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_table_gets_plain_folds_and_keeps_its_inputs(kind):
    for seed in SEEDS:
        frame = ORDINARY[kind](np.random.default_rng(seed))
        pipeline, test = plan(TrainRequest(table(frame), "y"))
        assert test == engine.KFold(), seed
        assert [each.name for each in pipeline.dataset.columns] == [name for name in frame if name not in ("y", "rivi")]


def test_an_ordinary_table_scores_as_with_plain_folds():
    asked = table(plain(np.random.default_rng(0))), "y", "ridge"
    assert engine.train(*asked).scores == engine.train(*asked, validation=engine.KFold()).scores


def test_copies_stay_together():
    frame = plain(np.random.default_rng(0), 300)
    run = engine.train(table(pd.concat([frame] * 3)), "y", "knn", {"neighbours": 1})
    assert run.validation == engine.KFold(copies_together=True) and run.scores["rmse"] > 1


def test_a_copy_that_was_entered_on_another_day_is_a_copy():
    random = np.random.default_rng(0)
    frame = plain(random, 400).iloc[[*range(400), *range(150)]]
    assert chosen(frame.assign(pvm=pd.to_datetime(random.integers(19_000, 19_300, 550), unit="D"))).copies_together


@pytest.mark.parametrize(("subjects", "each"), [(60, 30), (20, 25)])
def test_two_traits_mark_subjects_whose_many_rows_stand_together(subjects, each):
    frame, who = visits(np.random.default_rng(0), subjects, each, "names")
    assert not parts_a_subject(frame.drop(columns="ika"), who)


def test_a_test_chosen_by_hand_is_obeyed_and_warned_of():
    data = table(visits(np.random.default_rng(0), label="codes")[0])
    run = engine.train(data, "y", "ridge", validation=engine.HoldOut())
    assert run.validation == engine.HoldOut() and run.dataset.structure.independent
    assert [note.fixes[0].changes for note in run.notes if note.warning] == [{"validation": engine.Automatic()}]


@pytest.mark.parametrize(
    ("name", "words"),
    [("PatientID", "On patients it had"), ("Pacjent", "On patients it"), ("chick", "subjects (“chick”) it had")],
)
def test_the_verdict_names_the_subjects(name, words):
    frame = visits(np.random.default_rng(0), label="codes")[0].rename(columns={"henkilo": name})
    assert words in engine.train(table(frame), "y", "ridge").summary


@pytest.mark.parametrize(("clock", "words"), [("year", "later years"), ("year and month", "later months")])
def test_the_verdict_names_the_time(clock, words):
    assert engine.train(table(drifting(np.random.default_rng(0), clock)[0]), "y", "ridge").summary.startswith(
        f"On {words},"
    )


def test_every_search_chooses_the_same_test():
    data = table(visits(np.random.default_rng(0), 40, label="codes")[0])
    runs = [*engine.compare(data, "y", ["ridge", "knn"]), engine.tune(data, "y", "knn"), engine.find_best(data, "y", 1)]
    assert {as_names(run.validation.group) for run in runs} == {("henkilo",)}


TUNING_ITSELF = ["cart", "knn", "gradient_boosting", "mlp", "kernel_ridge", "ridge", "lasso"]


@pytest.mark.parametrize("algorithm", TUNING_ITSELF)
def test_more_visits_of_the_same_subjects_do_not_make_a_model_worse(algorithm):
    errors = np.zeros(2)
    for seed in range(3):
        random, width = np.random.default_rng(seed), 60 if algorithm in ("ridge", "lasso") else 4
        people = pd.DataFrame(random.normal(size=(2_120, width))).add_prefix("x")
        people["y"] = people.x0 + 0.5 * people.x1 + random.normal(size=len(people))
        once, new = people[:120], people[120:]
        often = once.loc[once.index.repeat(6)].assign(y=lambda f, r=random: f.y + r.normal(0, 0.2, len(f)))
        for place, frame in enumerate([often, once]):
            model = engine.train(table(frame), "y", algorithm, validation=None).model
            errors[place] += np.sqrt(np.mean((model.predict(table(new)).values - new.y) ** 2))
    assert errors[0] < 1.1 * errors[1]


@pytest.mark.parametrize("algorithm", ["svm", "adaboost"])
def test_calibration_is_not_fooled_by_repeated_subjects(algorithm):
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.normal(size=(100, 12))).add_prefix("x").assign(y=random.choice(["a", "b"], 100))
    frame = people.loc[people.index.repeat(6)].assign(dose=random.normal(size=600))
    assert engine.train(table(frame), "y", algorithm).scores["log_loss"] < 0.8


def test_bags_hold_whole_subjects_and_say_nothing_of_time():
    run = engine.train(table(visits(np.random.default_rng(0), label="codes")[0]), "y")
    assert engine.out_of_bag(run).scores["rmse"] == pytest.approx(run.scores["rmse"], rel=0.1)
    run = engine.train(table(drifting(np.random.default_rng(0), "date")[0]), "y")
    assert "out_of_bag" not in engine.run_views(run)
    with pytest.raises(engine.InputError):
        engine.out_of_bag(run)


def test_a_number_of_few_values_in_a_long_table_marks_no_subjects():
    random = np.random.default_rng(0)
    assert chosen(plain(random, 60_000).assign(a=1.5 * random.integers(12, size=60_000))) == engine.KFold()


REMARKS = [f"{a} {b} and {c}" for a in ("I found it", "It was") for b in "abcdefg" for c in "vwxyz"]
WORDS = ["".join(np.random.default_rng(seed).choice(list("aeikmnostu"), 7)) for seed in range(70)]


@pytest.mark.parametrize(
    ("name", "labels", "planned", "subjects"),
    [
        ("muuta", REMARKS, False, False),
        ("Comments", WORDS, False, False),
        ("Diagnosis", WORDS, False, False),
        ("luokka", [f"{5 * each}-{5 * each + 4}" for each in range(70)], False, False),
        ("Week", [f"Week {each}" for each in range(70)], False, False),
        ("Reviewer", [f"{each} {each}nen".title() for each in WORDS], False, True),
        ("henkilo", [f"{each} van {each}" for each in WORDS], False, True),
        ("henkilo", [f"{each // 7 + 1}-{each % 7 + 11}" for each in range(70)], False, True),
        ("lause", REMARKS, True, True),
        ("lause", [f"{each}, or so it is said of {each}" for each in REMARKS], False, True),
    ],
)
def test_what_only_describes_rows_is_no_subject_however_alike_their_answers(name, labels, planned, subjects):
    random = np.random.default_rng(0)
    which = random.permutation(350) % 70 if planned else random.integers(0, 70, 350)
    frame = plain(random, 350).assign(**{name: np.array(labels)[which]})
    frame["y"] += 2 * random.normal(size=70)[which]
    assert parts_a_subject(frame, which) != subjects
