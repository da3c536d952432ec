import itertools
from functools import cache

import numpy as np
import pytest
from sklearn.inspection import partial_dependence
from sklearn.neighbors import KNeighborsRegressor

import engine
from engine.core.charts import Bars
from engine.explain.inspection.case import case_views, judge_case, typical_values, values_of_row
from engine.explain.inspection.pictures import shapley_chart
from engine.explain.inspection.shapley import exact_effects, sampled_effects
from tests.invented import INPUTS, QUESTIONS, matrix_table, numbers, table_of, train_mixed

METHODS = {
    "classification": ("logistic", {}),
    "regression": ("ridge", {}),
    "survival": ("survival_forest", {"trees": 10}),
    "clustering": ("kmeans", {"clusters": 3}),
}


@cache
def run_of(task):
    key, settings = METHODS[task]
    return train_mixed(key, task, settings=settings)


def by_every_order(predict, row, background):
    """Shapley's own definition: what an input adds when its turn comes, averaged over all the orders of turns."""
    orders, effects = list(itertools.permutations(range(len(row)))), np.zeros(len(row))
    for order in orders:
        rows = background.copy()
        for place in order:
            before = predict(rows).mean()
            rows[:, place] = row[place]
            effects[place] += predict(rows).mean() - before
    return effects / len(orders)


def tangled(rows):
    return rows[:, 0] * rows[:, 1] * rows[:, 2] + np.maximum(rows[:, 1], rows[:, 3]) + np.sin(rows[:, 0])


@pytest.fixture
def row_and_background():
    drawn = np.random.default_rng(0).normal(size=(17, 5))
    return drawn[0] + 1, drawn[1:]


def test_exact_effects_match_the_definition(row_and_background):
    effects = exact_effects(tangled, *row_and_background, engine.Work())
    assert effects == pytest.approx(by_every_order(tangled, *row_and_background), abs=1e-12)
    assert effects[4] == 0


def test_sampled_effects_add_up_and_lie_within_their_errors(row_and_background):
    row, background = row_and_background
    effects, errors = sampled_effects(tangled, row, background, 16, engine.Work())
    assert effects.sum() == pytest.approx(tangled(row[None])[0] - tangled(background).mean(), abs=1e-12)
    assert (np.abs(effects - by_every_order(tangled, row, background)) <= 3 * errors + 1e-12).all()
    assert 0 < errors.max() < 0.05 * np.abs(effects).max()


def test_sampling_is_exact_where_inputs_act_in_pairs(row_and_background):
    def paired(rows):
        return rows[:, 0] * rows[:, 1] + np.maximum(rows[:, 2], rows[:, 3])

    effects, _ = sampled_effects(paired, *row_and_background, 1, engine.Work())
    assert effects == pytest.approx(by_every_order(paired, *row_and_background), abs=1e-12)


def test_a_models_reasons_match_the_definition_with_gaps_labels_and_dates():
    run = run_of("classification")
    model, table = run.model, run.dataset.table
    row = int(np.flatnonzero(table["weight"].gaps)[0])
    reasons = engine.prediction_reasons(model, table, row, "mid")

    def chance(rows):
        return model.outputs(rows, engine.Work())[:, model.classes.index("mid")]

    every_row = model.read_inputs(table)[0]
    assert reasons.effects == pytest.approx(by_every_order(chance, every_row[row], every_row))
    assert (reasons.inputs, reasons.values[2], reasons.errors) == (tuple(INPUTS), "a gap", None)


@pytest.mark.parametrize("width", [3, 25])
def test_a_straight_lines_reasons_are_slope_times_distance_from_the_mean(width):
    matrix, slopes = numbers(2_000, width)[0], np.arange(1.0, width + 1)
    table = matrix_table(matrix, matrix @ slopes)
    reasons = engine.prediction_reasons(engine.train(table, "y", "least_squares", validation=None).model, table, 7)
    assert (reasons.errors is None) == (width == 3)
    wrong_by = reasons.effects - slopes * (matrix[7] - matrix.mean(axis=0))
    assert np.abs(wrong_by / slopes / matrix.std(axis=0)).max() < 0.02


@pytest.mark.parametrize("task", QUESTIONS)
@pytest.mark.parametrize("seconds", [None, 0.0])
def test_reasons_add_up_to_the_prediction_whatever_the_time_allowed(task, seconds):
    run = run_of(task)
    table, predicted = run.dataset.table, run.model.predict(run.dataset.table)
    reasons = engine.prediction_reasons(run.model, table, 3, seconds=seconds)
    assert reasons.base + reasons.effects.sum() == pytest.approx(reasons.prediction, abs=1e-9)
    assert (reasons.errors is None) == (seconds is None)
    if run.model.classes:
        assert reasons.label == predicted.values[3]
    else:
        assert reasons.prediction == pytest.approx(predicted.values[3])


def test_a_saved_model_gives_the_same_reasons(tmp_path):
    run = run_of("regression")
    engine.save_model(run.model, tmp_path / "m.fsmodel")
    models = run.model, engine.load_model(tmp_path / "m.fsmodel")
    kept, loaded = (engine.prediction_reasons(model, run.dataset.table, 5) for model in models)
    assert (kept.effects == loaded.effects).all()


def test_the_waterfall_runs_from_the_average_to_the_prediction():
    matrix, signal = numbers(100, 14)
    run = engine.train(matrix_table(matrix, signal), "y", "least_squares")
    chart = engine.run_views(run)["reasons"].draw(run, {"row": 8})
    average, predicted = (line.x[0] for line in chart.layers[:2])
    assert predicted == pytest.approx(run.held_out.predicted[7])
    steps = sum(layer.lengths.sum() for layer in chart.layers if isinstance(layer, Bars))
    assert (average + steps, chart.y.ticks[-1]) == (pytest.approx(predicted), "5 other inputs")


def test_dependence_matches_scikit_learn():
    matrix, signal = numbers(128, 3)
    table = matrix_table(matrix, signal)
    model = engine.train(table, "y", "knn", {"neighbours": 5, "normalise": False}, validation=None).model
    found = engine.dependence(model, "x1", table)
    peer = KNeighborsRegressor(5).fit(matrix, signal)
    expected = partial_dependence(peer, matrix, [1], custom_values={1: found.places})["average"][0]
    assert found.mean[:, 0] == pytest.approx(expected)


def test_dependence_on_a_category_is_in_its_labels_and_the_targets_units():
    found = engine.dependence(run_of("regression").model, "ward")
    heights = dict(zip(found.texts, found.mean[:, 0], strict=True))
    assert heights["<east>"] - heights["north"] == pytest.approx(3, abs=0.25)


@pytest.mark.parametrize("task", QUESTIONS)
def test_a_row_as_a_typed_case_gets_the_same_prediction_and_every_picture(task):
    run = run_of(task)
    model, table = run.model, run.dataset.table
    case = judge_case(model, values_of_row(model, table, 11), 90, engine.Work())
    assert case.prediction.values[0] == pytest.approx(model.predict(table).values[11])
    unknown = judge_case(model, {"ward": "moon"}, 90, engine.Work())
    for key, view in case_views(model).items():
        for options in [{"input": name} for name in INPUTS] if key == "what_if" else [{}]:
            assert view.draw(case, options).layers and view.draw(unknown, options).layers


def test_a_case_starts_typical_and_warns_of_a_far_value():
    model = engine.train(
        table_of(x=np.arange(101.0), y=np.arange(101.0) * 2 + 0.5), "y", "least_squares", inputs=["x"]
    ).model
    assert float(typical_values(model)["x"]) == pytest.approx(50, abs=1)
    case = judge_case(model, {" X ": "1000"}, 90, engine.Work())
    assert case.prediction.values[0] == pytest.approx(2000.5)
    assert "far outside its training range (0 to 100)" in str(case.notes[0])


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"dose": "lots"}, "type a number"),
        ({"dose": "inf"}, "type a number"),
        ({"seen": "soon"}, "type a date"),
        ({"height": 1}, "no column “height”"),
    ],
)
def test_a_case_that_cannot_be_read_is_refused(values, said):
    with pytest.raises(engine.InputError, match=said):
        engine.one_case(run_of("regression").model, values)


@pytest.mark.parametrize(
    ("arguments", "said"), [((240,), "no such row"), ((-1,), "no such row"), ((0, "z"), "no class")]
)
def test_reasons_for_what_is_not_there_are_refused(arguments, said):
    run = run_of("classification")
    with pytest.raises(engine.InputError, match=said):
        engine.prediction_reasons(run.model, run.dataset.table, *arguments)


@pytest.fixture(scope="module")
def falls():
    """Weight follows age and undoes its effect, so cases that pair them at random fall far more often."""
    random = np.random.default_rng(0)
    age = random.normal(60, 12, 1_500)
    weight, ward = age / 2 + random.normal(0, 3, 1_500), random.choice(list("ABC"), 1_500)
    chance = 1 / (1 + np.exp(2.6 - 0.25 * (age - 60) + 0.45 * (weight - 30) - (ward == "C")))
    return table_of(age=age, weight=weight, ward=ward, fell=np.where(random.random(1_500) < chance, "yes", "no"))


@pytest.mark.parametrize("key", ["logistic", "random_forest"])
def test_the_average_is_of_real_rows_with_or_without_them_and_the_reasons_add_up(falls, key, tmp_path):
    # Calibration suits new rows, and a forest knows these by heart.
    settings = {"calibrate": False} if key == "random_forest" else {}
    engine.save_model(engine.train(falls, "fell", key, settings, positive="yes").model, tmp_path / "m.fsmodel")
    model = engine.load_model(tmp_path / "m.fsmodel")
    mean = model.predict(falls).probabilities[:, model.classes.index("yes")].mean()
    assert (
        mean == pytest.approx((falls.frame.fell == "yes").mean(), abs=0.01) and not model.predictor.holds_training_rows
    )
    for table in (falls, falls.take(np.array([0]))):
        reasons = engine.prediction_reasons(model, table)
        assert reasons.base == pytest.approx(mean) and reasons.average_of
        assert reasons.base + reasons.effects.sum() == pytest.approx(reasons.prediction, abs=1e-9)


def test_a_weighted_sample_of_the_rows_gives_nearly_the_reasons_that_all_of_them_do(falls):
    model = engine.train(falls, "fell", "logistic", positive="yes", validation=None).model
    rows, place = model.read_inputs(falls)[0], model.classes.index("yes")
    for row in range(5):
        expected = by_every_order(lambda some: model.outputs(some, engine.Work())[:, place], rows[row], rows)
        assert engine.prediction_reasons(model, falls, row).effects == pytest.approx(expected, abs=0.01)


def test_made_up_cases_are_not_called_the_average(falls):
    model = engine.train(falls, "fell", "logistic", validation=None).model
    case = falls.take(np.array([0]))
    alone, among = (shapley_chart(model, case, 0, {}, "it", engine.Work(), rows) for rows in (None, falls))
    assert alone.layers[0].name.startswith("Starting point") and "made-up" in alone.footnote
    assert among.layers[0].name.startswith("Average") and "1,500 rows" in among.footnote
