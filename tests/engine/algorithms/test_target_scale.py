from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

import engine
from engine.algorithms.algorithm import Fit
from engine.algorithms.fitting import fit_or_guess
from engine.predictors.linear import Linear
from tests.exported import assert_onnx_agrees, open_onnx
from tests.invented import fit_all, table_of

REGRESSORS = [key for key, entry in engine.ALGORITHMS.items() if "regression" in entry.tasks and entry.rescales]


def costs(rows, seed=0, zeros=False):
    random = np.random.default_rng(seed)
    a, b = random.uniform(-2, 2, (2, rows))
    mean = np.exp(3 + 0.9 * a + 0.5 * b)
    return table_of(a=a, b=b, cost=1.0 * random.poisson(mean / 10) if zeros else mean * random.lognormal(0, 0.4, rows))


def rmse(model, table):
    return np.sqrt(np.mean((model.predict(table).values - table["cost"].data) ** 2))


@pytest.mark.parametrize("rows", [400, 12_000])
def test_effects_that_multiply_are_fitted_on_the_log_with_the_true_mean(rows):
    table, new = costs(rows), costs(20_000, 1)
    model = fit_all(table, "least_squares").model
    reference = sm.OLS(np.log(table["cost"].data), sm.add_constant(table.frame[["a", "b"]].to_numpy())).fit()
    assert engine.coefficients(model).values == pytest.approx(reference.params)
    assert model.predict(table).values.mean() == pytest.approx(table["cost"].data.mean(), rel=1e-3)
    assert rmse(model, new) < 0.75 * rmse(fit_all(table, "least_squares", target_scale="plain").model, new)


@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.parametrize(("key", "scale"), [("ridge", "auto"), ("knn", "log"), ("knn", "root")])
def test_new_rows_get_the_true_mean_and_nothing_below_zero(key, scale, zeros):
    new = costs(5_000, 99, zeros)
    models = [fit_all(costs(600, seed, zeros), key, target_scale=scale).model for seed in range(12)]
    predicted = np.array([model.predict(new).values for model in models])
    assert all(model.scale for model in models) and predicted.min() >= 0
    assert predicted.mean() == pytest.approx(new["cost"].data.mean(), rel=0.03)


def test_a_skewed_target_that_is_a_straight_line_stays_as_it_is():
    x = np.random.default_rng(0).lognormal(size=300)
    run = fit_all(table_of(x=x, y=5 + 3 * x + np.sin(np.arange(300))), "least_squares")
    assert run.model.scale is None and not run.notes


def test_far_inputs_do_not_explode():
    table = costs(400)
    predicted = fit_all(table, "ridge").model.predict(table_of(a=[50.0, 1e6, -1e6], b=[0.0] * 3)).values
    assert 0 <= predicted.min() <= predicted.max() <= 1.5 * table["cost"].data.max()


@pytest.mark.parametrize("key", ["ridge", "blend"])
def test_a_note_says_so_and_one_click_goes_back(key, tmp_path):
    members = [{"algorithm": each, "settings": {}, "weight": 0.5} for each in ("ridge", "cart")]
    run = engine.train(costs(200), "cost", key, {"members": members} if key == "blend" else {})
    (fix,) = next(note for note in run.notes if note.code in ("target_rescaled", "members_rescaled")).fixes
    back = engine.train(**vars(run.request.changed(fix.changes)))
    assert back.scores["rmse"] > run.scores["rmse"] and not any("rescaled" in note.code for note in back.notes)
    engine.save_model(run.model, tmp_path / "saved.fsmodel")
    loaded = engine.load_model(tmp_path / "saved.fsmodel")
    assert rmse(loaded, costs(50, 1)) == rmse(run.model, costs(50, 1))
    assert_onnx_agrees(loaded, costs(50, 1), tmp_path)


def test_a_fixed_scale_refuses_numbers_below_zero():
    with pytest.raises(engine.InputError, match="goes down to -1"):
        fit_all(table_of(x=np.arange(40.0) % 7, y=np.arange(40.0) - 1), "ridge", target_scale="log")


def test_a_methods_own_out_of_fold_outputs_spare_it_further_fits():
    pipeline, sizes = fit_all(costs(200), "least_squares").pipeline, []

    def fit(data, settings, work):
        sizes.append(len(data.answers))
        predictor = pipeline.algorithm.fit(data, settings, work).predictor
        return Fit(predictor, out_of_fold=(np.arange(200), predictor.predict(data.matrix, work)))

    data = pipeline.training_problem(engine.Work())
    found = fit_or_guess(replace(pipeline.algorithm, fit=fit), data, pipeline.settings, engine.Work())
    assert sizes == [200] * 3 and isinstance(found.predictor.predictor, Linear)
    assert found.out_of_fold[1].mean() == pytest.approx(data.answers.mean(), rel=1e-3)


@pytest.mark.parametrize("scale", ["log", "root"])
def test_the_equation_gives_the_predictions(scale):
    table = costs(100, zeros=True)
    model = fit_all(table, "ridge", target_scale=scale).model
    score, rest = (line.partition(" = ")[2].replace("×", "*") for line in engine.equation(model).splitlines()[:2])
    formula, ceiling = rest.replace("²", "**2").split(", kept between 0 and ")
    names = {"score": eval(score, dict(table.frame)), "exp": np.exp, "max": np.maximum}
    assert np.clip(eval(formula, names), 0, float(ceiling)).tolist() == pytest.approx(
        model.predict(table).values, abs=1e-4
    )


def test_a_trees_rules_give_its_predictions():
    table = costs(200)
    model = fit_all(table, "cart", target_scale="log", max_depth=2).model
    said = [float(rule.split("about ")[1].split()[0]) for rule in engine.rules(model)]
    assert sorted(said) == pytest.approx(np.unique(model.predict(table).values), rel=1e-3)


@pytest.mark.parametrize("key", [key for key in REGRESSORS if key != "cnn"])
def test_every_method_learns_on_the_log_and_draws_its_own_pictures(key):
    run = engine.train(costs(120), "cost", key, {"target_scale": "log"}, validation=engine.KFold(2))
    assert run.scores["r2"] > 0.2
    views = engine.run_views(run)
    for name in (*engine.ALGORITHMS[key].pictures, "live", "method"):
        assert not isinstance(views[name].attempt(run, {}, engine.Work()).picture, str), name


@pytest.mark.parametrize("key", ["random_forest", "knn", "cart"])
def test_an_untested_model_has_intervals_from_rows_that_it_left_out(key, tmp_path):
    model = fit_all(costs(1_000), key, target_scale="auto" if key == "cart" else "plain").model
    assert 0.88 < engine.predict_table(model, costs(5_000, 1)).scores["coverage"] < 0.95
    assert [each.name for each in open_onnx(model, tmp_path).get_outputs()] == ["prediction", "lower_90", "upper_90"]
