import numpy as np
import pytest
from scipy import stats
from sklearn import model_selection, neighbors

import engine
from engine.core.charts import Line, Surface
from engine.core.work import Work
from engine.explain.what_if import refits, sliders
from engine.explain.what_if.refits import folds_of, with_settings
from engine.explain.what_if.sliders import sliders_for, stops
from engine.training.train import run_training
from tests.engine.explain.drawing import draw, grid_points
from tests.invented import labels, matrix_table, mixed_frame, numbers, table_of, train_mixed

PLAIN_NEIGHBOURS = {"neighbours": 5, "weights": "equal", "normalise": False}


def lines(chart):
    return {layer.name: layer for layer in chart.layers if isinstance(layer, Line)}


def wave(rows, noise=0.3, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-3, 3, rows)
    return table_of(dose=x, other=random.normal(size=rows), y=np.sin(2 * x) + noise * random.normal(size=rows))


def test_the_validation_curve_is_scikit_learns():
    matrix, signal = numbers(200)
    answers = labels(signal, 2)
    run = engine.train(matrix_table(matrix, answers), "y", "knn", PLAIN_NEIGHBOURS)
    found = lines(draw(run, "validation_curve"))
    counts = found["Unseen rows"].x.astype(int)
    folds = [(split.training(200), split.test) for split in run.validation.splits(run.dataset, 0)]
    seen, unseen = model_selection.validation_curve(
        neighbors.KNeighborsClassifier(), matrix, answers, param_name="n_neighbors", param_range=counts, cv=folds
    )
    odd = counts % 2 == 1  # a tied vote may go either way
    assert odd.sum() >= 3
    assert found["Training rows"].y[odd] == pytest.approx(seen.mean(axis=1)[odd])
    assert found["Unseen rows"].y[odd] == pytest.approx(unseen.mean(axis=1)[odd])


def test_the_validation_curve_names_both_faults_and_its_offer_gets_its_score():
    run = engine.train(wave(200, 0.6), "y", "knn", PLAIN_NEIGHBOURS, inputs=["dose"])
    chart = draw(run, "validation_curve")
    assert "neighbours 66 it misses real patterns" in chart.caption and "neighbours 1 it learns noise" in chart.caption
    better = run_training(run.request.changed(chart.fixes[0].changes))
    unseen = lines(chart)["Unseen rows"]
    assert [better.scores["r2"]] == pytest.approx(unseen.y[unseen.x == better.model.settings["neighbours"]])


def test_the_validation_curve_advises_the_lowest_power_that_is_as_good_as_the_best(samples):
    run = engine.train(engine.read_table(samples / "auto_mpg.csv"), "mpg", "least_squares", inputs=["horsepower"])
    chart = draw(run, "validation_curve")
    assert chart.caption.startswith("Take powers up to 2 (R² 0.682): it is the simplest") and "up to 7" in chart.caption
    assert "up to 1 it misses real patterns" in chart.caption and "up to 10 it learns noise" in chart.caption
    assert chart.fixes[0].changes["settings"]["degree"] == 2


@pytest.mark.parametrize("score", ["r2", "mae"])
def test_where_more_is_simpler_it_advises_the_most_that_a_paired_test_cannot_part_from_the_best(score):
    table = wave(300, 0.6)
    chart = draw(
        engine.train(table, "y", "knn", PLAIN_NEIGHBOURS | {"neighbours": 1}, ["dose"]), "validation_curve", score=score
    )
    losses = {}
    for count in lines(chart)["Unseen rows"].x:
        held_out = engine.train(table, "y", "knn", PLAIN_NEIGHBOURS | {"neighbours": count}, ["dose"]).held_out
        losses[count] = np.abs(held_out.predicted - held_out.actual) ** (2 if score == "r2" else 1)
    best = min(losses, key=lambda count: losses[count].mean())
    tied = [count for count in losses if count == best or stats.ttest_rel(losses[count], losses[best]).pvalue >= 0.05]
    assert chart.fixes[0].changes["settings"]["neighbours"] == max(tied) < max(losses)


def test_the_names_that_dials_go_by_are_real_settings():
    declared = {setting.name for each in engine.ALGORITHMS.values() for setting in each.settings}
    named = sliders.SIMPLER_WHEN_LOW | sliders.SIMPLER_WHEN_HIGH | sliders.COUNTS_OF_ROWS | sliders.COUNTS_OF_COLUMNS
    assert {*named, *sliders.USEFUL_UP_TO, *sliders.TELLING} <= declared


def test_a_value_that_the_method_refuses_leaves_a_gap_and_a_reason():
    x = np.linspace(-1, 1, 60)
    run = engine.train(table_of(dose=x, y=np.where(abs(x) < 0.5, "in", "out")), "y", "hard_svm", {"kernel": "rbf"})
    chart = draw(run, "validation_curve", setting="kernel")
    assert np.isnan(lines(chart)["Unseen rows"].y[0]) and "the method refused" in chart.footnote


def test_a_costly_sweep_uses_fewer_rows_and_says_so(monkeypatch):
    monkeypatch.setattr(refits, "SWEEP_SECONDS", 0)
    assert "only 400 training rows" in draw(engine.train(wave(2_000), "y", "ridge"), "validation_curve").footnote


def test_the_learning_curve_ends_at_the_runs_own_score():
    run = engine.train(wave(200), "y", "knn", PLAIN_NEIGHBOURS)
    unseen = lines(draw(run, "learning_curve", score="mae"))["Unseen rows"]
    assert (unseen.x[-1], unseen.y[-1]) == pytest.approx((160, run.scores["mae"]))


@pytest.mark.parametrize("seed", range(3))
def test_the_learning_curve_says_whether_more_rows_help(seed):
    hungry = engine.train(wave(150, 0.1, seed), "y", "knn", PLAIN_NEIGHBOURS)
    assert draw(hungry, "learning_curve").caption.startswith("More rows would probably help")
    straight = engine.train(wave(1_000, 0.1, seed), "y", "least_squares")
    assert draw(straight, "learning_curve").caption.endswith("a more flexible method.")


def test_the_variance_of_a_mean_of_k_neighbours_is_the_noise_over_k():
    random = np.random.default_rng(0)
    run = engine.train(
        matrix_table(random.random((3_000, 2)), random.normal(0, 2, 3_000)), "y", "knn", PLAIN_NEIGHBOURS
    )
    found = lines(draw(run, "bias_variance"))
    counts = found["Variance"].x
    assert found["Variance"].y[counts < 12] == pytest.approx(4 / counts[counts < 12], rel=0.2)
    assert found["Bias² and noise"].y == pytest.approx(np.full(len(counts), 4), rel=0.12)


def test_a_straight_line_through_a_wave_is_all_bias():
    run = engine.train(wave(600, 0), "y", "least_squares", inputs=["dose"])
    found = lines(draw(run, "bias_variance"))
    bias, variance = found["Bias² and noise"].y, found["Variance"].y
    assert variance[0] < 0.03 * bias[0] and bias[-1] < 0.01 * bias[0]


@pytest.mark.parametrize(
    ("validation", "kept_apart"),
    [
        (engine.KFold(3, "ward"), lambda f, a, b: not set(f.ward[a].dropna()) & set(f.ward[b].dropna())),
        (engine.TimeOrdered("seen"), lambda f, a, b: f.seen[a].max() < f.seen[b].min()),
        (engine.LeaveOneOut(), lambda f, a, b: not set(a) & set(b)),
    ],
)
def test_the_folds_keep_apart_what_the_runs_test_did(validation, kept_apart):
    frame = mixed_frame(90)
    folds = folds_of(train_mixed("least_squares", "regression", frame, validation=validation))
    assert folds and all(kept_apart(frame, fold.training().rows, fold.unseen().rows) for fold in folds)


def test_a_final_test_part_is_never_used():
    run = train_mixed("least_squares", "regression", validation=engine.TrainValidateTest())
    (fold,) = folds_of(run)
    assert not set(run.held_out.rows) & {*fold.training().rows, *fold.unseen().rows}


def test_the_live_curve_is_a_model_of_that_input_alone():
    table = wave(120)
    run = engine.train(table, "y", "least_squares")
    chart = draw(run, "live", x="dose", degree=5)
    curve = lines(chart)["Model"]
    assert curve.y == pytest.approx(np.polyval(np.polyfit(table["dose"].data, table["y"].data, 5), curve.x))
    assert chart.title == "y from “dose” alone" and chart.fixes[0].changes["settings"]["degree"] == 5
    assert chart.y == draw(run, "live", x="dose", degree=1).y


def test_the_live_regions_are_a_model_of_those_inputs_alone():
    matrix, signal = numbers(150)
    answers = labels(signal, 3)
    run = engine.train(matrix_table(matrix, answers), "y", "knn", PLAIN_NEIGHBOURS)
    surface = draw(run, "live", x="x3", y="x1", neighbours=1).layers[0]
    grid = np.column_stack(list(grid_points(surface)))
    expected = neighbors.KNeighborsClassifier(1).fit(matrix[:, [3, 1]], answers).predict(grid)
    assert np.mean(np.array(run.model.classes)[surface.groups.ravel()] == expected) > 0.999


def test_a_setting_that_has_no_effect_says_why():
    run = train_mixed("svm", "classification", settings={"kernel": "linear"})
    assert "no effect while Kernel is Linear" in draw(run, "live", setting="gamma").caption


@pytest.mark.parametrize("key", [key for key in engine.ALGORITHMS if key not in ("baseline", "cnn")])
def test_every_method_is_live_and_every_stop_is_allowed(key):
    task = engine.ALGORITHMS[key].tasks[0]
    run = train_mixed(key, task, mixed_frame(60), validation=None)
    for slider in sliders_for(run, run.dataset):
        assert (
            len({with_settings(run.pipeline, **{slider.name: each}).settings[slider.name] for each in stops(slider)})
            > 1
        )
    drawing = engine.run_views(run)["live"].attempt(run, {"x": "dose", "y": "level"}, Work())
    assert isinstance(drawing.picture.layers[0], Surface)


def test_equal_training_scores_do_not_tell_which_fault_it_is():
    run = engine.train(wave(200, 0.6), "y", "knn", {"weights": "distance"}, inputs=["dose"])
    caption = draw(run, "validation_curve").caption
    assert "does clearly worse" in caption and "fitting" not in caption


def test_bias_is_not_drawn_where_wild_fits_swamp_it(samples):
    chart = draw(engine.train(engine.read_table(samples / "auto_mpg.csv"), "mpg", "least_squares"), "bias_variance")
    bias = lines(chart)["Bias² and noise"].y
    assert np.isfinite(bias[:5]).all() and np.isnan(bias[-1]) and "swamps" in chart.footnote
