import numpy as np
import pytest
from sklearn.linear_model import Perceptron

import engine
from tests.invented import labels, matrix_table, numbers

IN_ORDER = {"shuffle": False, "normalise": False, "epochs": 4}


def fit(matrix, answers, work=None, **settings):
    return engine.train(matrix_table(matrix, answers), "y", "perceptron", settings, validation=None, work=work)


def unit(values):
    return values / np.linalg.norm(values)


def test_classic_matches_scikit_learn_but_for_its_scale():
    matrix, signal = numbers()
    reference = Perceptron(shuffle=False, max_iter=4, tol=None).fit(matrix, labels(signal, 2))
    found = engine.coefficients(fit(matrix, labels(signal, 2), variant="classic", **IN_ORDER).model, "b")
    assert unit(found.values) == pytest.approx(unit(np.append(reference.intercept_, reference.coef_)))


def test_averaged_weights_and_mistakes_match_a_plain_loop():
    matrix, signal = numbers()
    codes = np.unique(labels(signal, 3), return_inverse=True)[1]
    weights, history, mistakes = np.zeros((3, 6)), [], [0] * 4
    for done in range(4):
        for row, right in zip(np.column_stack([np.ones(200), matrix]), codes, strict=True):
            scores = weights @ row
            rival = np.where(np.arange(3) == right, -np.inf, scores).argmax()
            if scores[rival] >= scores[right]:
                weights[right] += row
                weights[rival] -= row
                mistakes[done] += 1
            history.append(weights.copy())
    run = fit(matrix, labels(signal, 3), **IN_ORDER)
    shape = run.model.predictor
    assert unit(np.vstack([shape.intercepts, shape.weights]).T) == pytest.approx(unit(np.mean(history, axis=0)))
    assert list(engine.run_views(run)["mistakes"].draw(run).layers[0].y) == mistakes


def test_separable_rows_end_with_a_clean_pass_that_is_drawn_live():
    matrix, _ = numbers()
    matrix = matrix[np.abs(matrix[:, 0] - 3) > 0.3]
    answers, sketches = np.where(matrix[:, 0] > 3, "b", "a"), []
    run = fit(matrix, answers, engine.Work(on_sketch=sketches.append), variant="classic")
    mistakes = list(run.model.details["mistakes"])
    assert mistakes[-1] == 0 and all(mistakes[:-1]) and not run.notes
    assert list(run.model.predict(matrix_table(matrix, 0)).values) == list(answers)
    assert [list(draw().layers[0].y) for draw in sketches] == [mistakes[: n + 1] for n in range(len(mistakes))]


def test_a_classic_one_that_never_settles_offers_averaging():
    matrix, signal = numbers()
    (note,) = fit(matrix, labels(signal, 2), variant="classic").notes
    assert note.warning and note.fixes[0].changes == {"settings": {"variant": "averaged"}}
