"""The clock here ticks with each attempt, so that results do not depend on the machine."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

import engine
from engine.training.planning import plan
from engine.training.request import TrainRequest
from engine.training.search import automl, find_best, inner_cv, portfolio
from engine.training.search.blending import Evidence
from engine.training.train import run_training
from engine.validation.out_of_fold import gather
from tests.invented import table_of

QUICK = tuple((key, {}, "") for key in ("logistic", "ridge", "knn", "cart", "naive_bayes", "qda"))
TICK = 0.1


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock, out_of_fold = SimpleNamespace(now=0.0), inner_cv.out_of_fold
    clock.monotonic = lambda: clock.now

    def ticking(*arguments):
        clock.now += TICK
        return out_of_fold(*arguments)

    for module in (inner_cv, find_best, automl):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(inner_cv, "out_of_fold", ticking)
    monkeypatch.setattr(automl, "map_fits", lambda fit, items, *_: list(map(fit, items)))
    monkeypatch.setattr(engine.Work, "until", lambda self, _: nullcontext(self.quiet()))
    return clock


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(portfolio, "PORTFOLIO", QUICK)


def test_the_result_is_an_ordinary_model(cars, tmp_path):
    run = engine.find_best(cars, "mpg", 5, validation=engine.HoldOut())
    assert run.scores["r2"] > engine.train(cars, "mpg", "ridge", validation=engine.HoldOut()).scores["r2"]
    assert run.algorithm == "blend" and run.notes[0].code == "blend_found" and run.title == "Find best: Blend"
    engine.save_model(run.model, tmp_path / "best.fsmodel")
    predicted = engine.load_model(tmp_path / "best.fsmodel").predict(cars).values
    members = [
        each["weight"]
        * engine.train(cars, "mpg", "blend", {"members": [each | {"weight": 1}]}, validation=None)
        .model.predict(cars)
        .values
        for each in run.model.settings["members"]
    ]
    assert predicted == pytest.approx(sum(members))
    assert run_training(run.request).scores == run.scores


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize("target", ["sex", "body_mass_g"])
def test_every_picture_of_a_search_and_of_a_blend_draws(penguins, target):
    run = engine.find_best(penguins, target, 2, validation=engine.HoldOut())
    members = [{"algorithm": key, "settings": {}, "weight": 0.5} for key in ("knn", "cart")]
    blend = engine.train(penguins, target, "blend", {"members": members})
    assert all(view.draw(each).title for each in (run, blend) for view in engine.run_views(each).values())


@pytest.mark.parametrize("seconds", [1, 3, 12])
def test_it_keeps_to_its_budget(cars, clock, seconds, monkeypatch):
    monkeypatch.setattr(portfolio, "PORTFOLIO", tuple(("ridge", {"penalty": size}, "") for size in range(1, 150)))
    engine.find_best(cars, "mpg", seconds)
    assert seconds / 2 < clock.now <= seconds


@pytest.mark.usefixtures("quick")
def test_the_search_never_sees_rows_that_the_user_keeps_back(noise, inner_cvs):
    run = engine.find_best(noise(200, 0), "coin", 10, list("abcd"), validation=engine.HoldOut())
    seen = np.concatenate([rows for cv in inner_cvs for each in cv.folds for rows in (each.train, each.test)])
    assert not np.isin(run.held_out.rows, seen).any()


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize("last_only", [False, True])
def test_no_row_or_group_sways_the_blend_that_predicts_it(noise, monkeypatch, last_only):
    chosen_by, blend, table = [], Evidence.blend, noise(200, 0)
    monkeypatch.setattr(Evidence, "blend", lambda *given: chosen_by.append(given[2]) or blend(*given))
    run = engine.find_best(table, "coin", 10, list("abcd"), validation=engine.KFold(group="who", last_only=last_only))
    *for_scores, final = (each.reshape(-1, len(run.held_out)) for each in chosen_by)
    left_out = ~np.array(for_scores).any(axis=1)
    assert final.all() and len(for_scores) == 5 and (left_out.sum(axis=0) == 1).all()
    assert (left_out.reshape(5, -1, 4).std(axis=2) == 0).all()  # each person has four rows in a run
    assert last_only or np.array_equal(left_out.argmax(axis=0), run.held_out.folds)


@pytest.mark.usefixtures("quick")
def test_a_small_table_is_dealt_again_and_an_untested_model_has_intervals(cars, inner_cvs):
    run = engine.find_best(cars, "mpg", 30, validation=None)
    assert len(inner_cvs) == find_best.MOST_DEALS and not run.scores and 90 in run.model.intervals.percents


@pytest.mark.usefixtures("quick")
def test_pure_noise_stays_at_chance(noise):
    runs = [engine.find_best(noise(80, seed), "coin", 4, list("abcd"), validation=engine.KFold(2)) for seed in range(8)]
    assert abs(np.mean([run.scores["accuracy"] for run in runs]) - 0.5) < 0.05  # 2.5 standard errors


@pytest.mark.usefixtures("quick")
def test_a_search_for_balanced_classes_tries_only_what_can_balance_them(penguins):
    run = engine.find_best(penguins, "sex", 2, settings={"class_weights": "balanced"})
    assert {each.settings.get("class_weights") for each in run.search.attempts} == {"balanced"}
    assert run.search.goal == "balanced_accuracy"


@pytest.mark.usefixtures("quick")
def test_a_first_method_that_is_slow_to_finish_does_not_end_the_search(cars, monkeypatch):
    slow = {"ridge": 100.0}
    monkeypatch.setattr(
        automl.AutoMLSearch, "_finishing_ratio", lambda _, pipeline: slow.get(pipeline.algorithm.key, 1.0)
    )
    run = engine.find_best(cars, "mpg", 2, validation=engine.HoldOut())
    first, *others = run.search.attempts
    assert (first.algorithm, first.weight) == ("ridge", 0) and others


@pytest.mark.parametrize(("sample", "target", "first"), [("digits.csv", "digit", False), ("penguins.csv", "sex", True)])
def test_pixels_are_tried_unscaled_first(samples, sample, target, first):
    table = engine.read_table(samples / sample)
    dataset = plan(TrainRequest(table, target))[0].dataset
    pipelines = [each.plain for each in portfolio.candidates(dataset, {}, 0)]
    tried = [each.settings["normalise"] for each in pipelines if each.algorithm.key == "svm"]
    assert tried[:2] == [first, True]


def test_stop_ends_it(penguins):
    work = engine.Work(lambda *_: work.stop())
    with pytest.raises(engine.Stopped):
        engine.find_best(penguins, "species", work=work)


def stopped_search(table, target, when, **named):
    work = engine.Work(lambda _, text: text.startswith(when) and work.stop())
    with pytest.raises(find_best.SearchStopped) as stopped:
        engine.find_best(table, target, 30, work=work, **named)
    return stopped.value


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize("validation", [engine.KFold(), engine.HoldOut()])
@pytest.mark.parametrize(("when", "tried"), [("2 tried", 2), ("Training the winner", 5)])
def test_stop_leaves_what_a_search_of_the_models_so_far_would_give(penguins, monkeypatch, validation, when, tried):
    monkeypatch.setattr(find_best, "MOST_DEALS", 1)
    run = stopped_search(penguins, "sex", when, validation=validation).best_so_far(engine.Work())
    assert len(run.search.attempts) == tried and run.notes[0].code in ("best_so_far", "blend_so_far")
    monkeypatch.setattr(portfolio, "PORTFOLIO", QUICK[: tried + 1])  # ridge is not for classes
    whole = engine.find_best(penguins, "sex", 30, validation=validation)
    assert run.scores == whole.scores and run.model.training_rows == whole.model.training_rows


def crossed(rows):
    """No straight line does better than chance."""
    a, b = np.random.default_rng(0).normal(size=(2, rows))
    return table_of(a=a, b=b, side=(a * b > 0).astype(float))


@pytest.mark.usefixtures("quick")
def test_after_stop_the_leader_is_trained_alone_if_it_is_slow(monkeypatch):
    stopped = stopped_search(crossed(400), "side", "2 tried")
    monkeypatch.setattr(automl, "SECONDS_AFTER_STOP", 0)
    run = stopped.best_so_far(engine.Work())
    assert run.algorithm == "knn" and run.scores["accuracy"] > 0.9


@pytest.mark.parametrize("rows", [400, 6_000])
def test_a_computer_too_slow_for_the_budget_still_gets_a_tree_ensemble(monkeypatch, rows):
    monkeypatch.setitem(globals(), "TICK", 100)
    monkeypatch.setattr(automl.AutoMLSearch, "_finishing_ratio", lambda _, each: 1 + (each.algorithm.key != "lda"))
    run = engine.find_best(crossed(rows), "side", 2)
    assert len(run.search.attempts) == 2 and run.algorithm in portfolio.TREE_ENSEMBLES
    assert run.scores["accuracy"] > 0.95


@pytest.mark.parametrize(("arguments", "cause"), [({"seconds": 0}, "from 1 to"), ({"task": "clustering"}, "use Tune")])
def test_refusals(penguins, arguments, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.find_best(penguins, "species", **arguments)


def weights_for(errors, seconds=None, allowed=np.inf):
    count, rows = np.shape(errors)
    evidence = Evidence([gather([(np.arange(rows), np.zeros(rows), each[:, None])], ()) for each in errors])
    seconds = np.ones(count) if seconds is None else np.array(seconds)
    return evidence.blend(np.ones(count, bool), np.ones(rows, bool), seconds, lambda some: some.sum() <= allowed)


def test_independent_errors_are_blended_by_their_precision_and_shared_ones_are_not():
    errors = np.random.default_rng(0).normal(size=(2, 5_000)) * [[1], [2]]
    assert weights_for(errors) == pytest.approx([0.8, 0.2], abs=0.04)
    assert weights_for([errors[0], errors[0] * 1.1]).tolist() == [1, 0]
    assert weights_for([errors[0] * 0, errors[1]]).tolist() == [1, 0]


def test_few_rows_spread_the_weight_among_models_that_they_cannot_tell_apart():
    random = np.random.default_rng(0)
    errors = random.normal(size=60) + random.normal(size=(6, 60)) / 20
    assert weights_for(errors).max() < 0.6


def test_a_member_that_there_is_no_time_to_fit_is_not_chosen():
    errors = np.random.default_rng(0).normal(size=(2, 500)) * [[1], [2]]
    assert weights_for(errors, [5.0, 1.0], 2).tolist() == [0, 1]


def test_bends_let_a_linear_member_follow_a_curve():
    x = np.random.default_rng(0).lognormal(size=600)
    table, member = table_of(x=x, y=np.sin(2 * np.log(x))), {"algorithm": "ridge", "settings": {}, "weight": 1}
    plain, bent = (engine.train(table, "y", "blend", {"members": [member | {"shape": it}]}) for it in ("", "bends"))
    assert plain.scores["r2"] < 0.2 and bent.scores["r2"] > 0.8
