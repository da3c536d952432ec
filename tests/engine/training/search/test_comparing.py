from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar

import engine
from engine.explain.results.comparison_views import comparison_views, leaders
from engine.training.request import TrainRequest
from engine.training.search import compare

FEW = ["knn", "naive_bayes", "lda", "baseline"]


def test_every_suitable_method_runs_on_the_same_folds_and_the_best_is_first(cars):
    runs = engine.compare(cars, "mpg", validation=engine.KFold(2))
    suited = {key for key, each in engine.ALGORITHMS.items() if "regression" in each.tasks}
    assert {run.algorithm for run in runs} == suited - {"baseline", "cnn"}
    assert [run.scores["r2"] for run in runs] == sorted((run.scores["r2"] for run in runs), reverse=True)
    assert all(np.array_equal(run.held_out.folds, runs[0].held_out.folds) for run in runs)
    assert runs[0].scores == engine.train(cars, "mpg", runs[0].algorithm, validation=engine.KFold(2)).scores


def test_the_quickest_comes_first_and_stop_keeps_what_is_done(penguins):
    work, done = engine.Work(), []
    with pytest.raises(engine.Stopped):
        engine.compare(
            penguins, "species", ["mlp", "lda"], on_run=lambda run: (done.append(run), work.stop()), work=work
        )
    assert [run.algorithm for run in done] == ["lda"]


def test_a_known_run_stands_in_only_for_one_just_like_it(penguins):
    def reused(run):
        found = []
        compare.run_comparison(TrainRequest(penguins, "sex"), engine.Work(), ["knn"], on_run=found.append, known=[run])
        return found[0] is run

    assert reused(engine.train(penguins, "sex", "knn"))
    changes = {
        "algorithm": "lda",
        "target": "species",
        "settings": {"neighbours": 3},
        "inputs": {"island": False},
        "validation": engine.KFold(3),
        "seed": 1,
        "positive": "male",
        "sample": 100,
        "threshold": 0.3,
    }
    for name, value in changes.items():
        assert not reused(engine.train(penguins, **{"target": "sex", "algorithm": "knn", name: value})), name


@pytest.mark.parametrize("error", [engine.InputError("It cannot."), MemoryError(), ZeroDivisionError()])
def test_one_failure_does_not_end_the_rest(penguins, monkeypatch, error):
    run_pipeline = compare.run_pipeline

    def failing(pipeline, *others):
        if pipeline.algorithm.key == "lda":
            raise error
        return run_pipeline(pipeline, *others)

    monkeypatch.setattr(compare, "run_pipeline", failing)
    runs = engine.compare(penguins, "species", FEW)
    assert {run.algorithm for run in runs} == set(FEW) - {"lda"}
    assert [note.params["method"] for note in runs.notes] == [engine.ALGORITHMS["lda"].label]


def test_a_slow_method_is_left_out_with_an_offer(penguins):
    runs = engine.compare(penguins, "species", ["lda", "mlp"], patience=0.05)
    assert [run.algorithm for run in runs] == ["lda"]
    assert runs.notes[0].fixes[0].changes["algorithm"] == "mlp"


def test_clusterings_compare_by_silhouette(penguins):
    scores = [run.scores["silhouette"] for run in engine.compare(penguins, algorithms=["kmeans", "hierarchical"])]
    assert len(scores) == 2 and scores[0] >= scores[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"algorithms": ["ridge"]}, "leave it out"),
        ({"algorithms": []}, "No methods"),
        ({"validation": None}, "way to test"),
        ({"settings": {"depht": 3}}, "depht"),
    ],
)
def test_refusals(penguins, arguments, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.compare(penguins, "species", **arguments)


@pytest.mark.parametrize("target", ["species", "sex", "body_mass_g"])
def test_leaders_are_those_that_a_paired_test_cannot_part(penguins, target):
    def chance(one, other):
        if target == "body_mass_g":
            return stats.ttest_rel(one, other).pvalue
        return mcnemar([[0, np.sum(one > other)], [np.sum(one < other), 0]]).pvalue

    keys = ["ridge", "lasso", "knn", "cart", "baseline"] if target == "body_mass_g" else [*FEW, "cart"]
    runs = {run.algorithm: run for run in engine.compare(penguins, target, keys)}
    (first, best), *others = runs.items()
    tied = [name for name, run in others if chance(run.held_out.losses(), best.held_out.losses()) >= 0.05]
    assert leaders(runs, engine.Work()) == [first, *tied] and "baseline" not in tied
    redundant = {"One": best, "Twin": replace(best)}
    assert "cannot be told apart from “Twin”" in comparison_views(redundant)["comparison"].draw(best).caption
    assert (
        "better than the rest"
        in comparison_views({"One": best, "B": runs["baseline"]})["comparison"].draw(best).caption
    )


def test_the_overlay_has_each_model_s_curve(penguins):
    runs = {run.algorithm: run for run in engine.compare(penguins, "sex", FEW[:3])}
    chart = comparison_views(runs)["roc_overlay"].draw(runs["lda"], {"class": "male"})
    for line, run in zip(chart.layers[:-1], runs.values(), strict=True):
        male = run.model.classes.index("male")
        area = roc_auc_score(run.held_out.actual == male, run.held_out.outputs[:, male])
        assert np.trapezoid(line.y, line.x) == pytest.approx(area)
