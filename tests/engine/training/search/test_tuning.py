import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

import engine
from engine.training.jobs import TrainingJob
from engine.training.search import candidates, tune

INPUTS = list("abcd")
NEIGHBOURS = {"neighbours": [1, 3, 5, 9, 15, 31]}


def pairs(inner_cv):
    return [(fold.train, fold.test) for fold in inner_cv.folds]


def test_a_grid_gives_the_scores_of_scikit_learn_on_the_same_folds(noise, inner_cvs):
    table = noise(120, 0)
    run = engine.tune(
        table, "coin", "knn", {"normalise": False, "weights": "equal"}, INPUTS, None, None, vary=NEIGHBOURS
    )
    peer = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": NEIGHBOURS["neighbours"]}, cv=pairs(inner_cvs[0]))
    peer.fit(table.frame[INPUTS], table.frame["coin"].astype(str))
    assert [each.score for each in run.search.attempts] == pytest.approx(peer.cv_results_["mean_test_score"])
    assert run.model.settings["neighbours"] == peer.best_params_["n_neighbors"]


@pytest.mark.parametrize(
    "validation",
    [
        engine.KFold(3),
        engine.KFold(3, "who"),
        engine.HoldOut(),
        engine.TrainValidateTest(),
        engine.TimeOrdered("when", 3),
    ],
    ids=repr,
)
@pytest.mark.parametrize("nested_seconds", [0, 60])
def test_no_search_sees_the_rows_that_test_its_choice(noise, inner_cvs, monkeypatch, validation, nested_seconds):
    monkeypatch.setattr(tune, "NESTED_SECONDS", nested_seconds)
    table = noise(80, 1)
    run = engine.tune(table, "coin", "knn", None, INPUTS, None, validation, vary={"neighbours": [1, 3]})
    tests = run.held_out.folds.max() + 1
    assert (tests > 1) == (validation.several and nested_seconds > 0)
    for fold in range(tests):
        tested = run.held_out.rows[run.held_out.folds == fold]
        for train, judged in pairs(inner_cvs[fold]):
            assert not np.isin(tested, [*train, *judged]).any() and not np.isin(train, judged).any()
            if getattr(validation, "group", None):
                assert not np.isin(table["who"].data[train], table["who"].data[judged]).any()
            if isinstance(validation, engine.TimeOrdered):
                assert table["when"].data[train].max() < table["when"].data[judged].min()
    assert TrainingJob.that_made(run).request.validation == validation


def test_pure_noise_stays_at_chance_though_the_search_s_own_score_flatters(noise):
    vary = {**NEIGHBOURS, "components": [1, 2, 3, 4]}
    runs = [engine.tune(noise(60, n), "coin", "knn", None, INPUTS, None, engine.KFold(2), vary=vary) for n in range(12)]
    assert abs(np.mean([run.scores["accuracy"] for run in runs]) - 0.5) < 0.045  # 2.4 standard errors
    assert np.mean([max(each.score for each in run.search.attempts) for run in runs]) > 0.55


def test_a_goal_that_is_an_error_is_made_small(cars):
    run = engine.tune(cars, "mpg", "ridge", vary={"penalty": "1000000; 0,5"}, goal="mae")
    assert run.model.settings["penalty"] == 0.5 and run.notes[0].params["chosen"] == ["penalty 0.5"]


def test_random_search_is_seeded_and_keeps_within_the_ends(cars):
    arguments = {"vary": {"penalty": [0.01, 100]}, "search": "random", "attempts": 8, "validation": engine.HoldOut()}
    run = engine.tune(cars, "mpg", "ridge", **arguments)
    drawn = [each.settings["penalty"] for each in run.search.attempts]
    assert len(set(drawn)) == 8 and 0.01 <= min(drawn) < 1 < max(drawn) <= 100
    again = TrainingJob.that_made(run).run(engine.Work())
    assert [each.settings["penalty"] for each in again.search.attempts] == drawn
    chart = engine.run_views(run)["tuning"].draw(run)
    assert chart.x.log and chart.layers[-1].x == run.model.settings["penalty"]
    assert engine.run_views(run)["attempts"].draw(run).rows[0][1] == "100%"


def test_clusters_are_tuned_by_silhouette(samples):
    table = engine.read_table(samples / "iris.csv")
    run = engine.tune(table, None, "kmeans", vary={"clusters": [5, 3, 4]})
    assert run.scores["silhouette"] == max(each.score for each in run.search.attempts)


@pytest.mark.parametrize("algorithm", engine.ALGORITHMS.values(), ids=lambda each: each.key)
def test_every_setting_suggests_values_that_it_accepts_as_text(algorithm):
    for setting in algorithm.settings:
        values = tuple(map(setting.check, candidates.suggested(setting)))
        text = candidates.as_text(setting, values)
        assert candidates.checked_ranges([setting], {setting.name: text}, "") == {setting.name: values}


def test_settings_that_do_not_apply_add_no_combinations(penguins):
    run = engine.tune(penguins, "species", "svm", validation=None, vary={"kernel": "linear, rbf", "gamma": [0.1, 1]})
    assert len(run.search.attempts) == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"vary": {"nearness": [1]}}, "no setting named"),
        ({"vary": {"neighbours": "0; 3"}}, "from 1 to"),
        ({"vary": {"neighbours": ""}}, "no values"),
        ({"vary": {}}, "no setting to vary"),
        ({"vary": {"neighbours": range(1, 1000), "degree": [1, 2, 3]}}, "limit is 2,000"),
        ({"goal": "r2"}, "Judge by"),
        ({"patience": 0}, "may take about"),
    ],
)
def test_refusals(penguins, arguments, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.tune(penguins, "species", "knn", **arguments)
