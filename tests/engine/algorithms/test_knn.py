import tracemalloc

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import engine
from engine.predictors import neighbours
from engine.predictors.nearest import NearestSearch
from tests.invented import labels, matrix_table, numbers, table_of


@pytest.mark.parametrize(("weights", "theirs"), [("equal", "uniform"), ("distance", "distance")])
def test_matches_scikit_learn(weights, theirs):
    matrix, signal = numbers(rows=1_500)
    queries = np.vstack([numbers(seed=1)[0], matrix[:5]])
    new, settings = matrix_table(queries, 0), {"neighbours": 7, "weights": weights, "normalise": False}
    model = engine.train(matrix_table(matrix, signal), "y", "knn", settings, validation=None).model
    expected = KNeighborsRegressor(7, weights=theirs).fit(matrix, signal).predict(queries)
    assert model.predict(new).values == pytest.approx(expected)
    model = engine.train(
        matrix_table(matrix, labels(signal, 3)), "y", "knn", settings | {"calibrate": False}, validation=None
    ).model
    expected = KNeighborsClassifier(7, weights=theirs).fit(matrix, labels(signal, 3)).predict_proba(queries)
    assert model.predict(new).probabilities == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("rows", "width"), [(50, 2), (2_500, 12), (5_000, 3)])
@pytest.mark.parametrize("kind", ["ties", "smooth", "far from zero", "outlier"])
def test_search_agrees_with_sorting_every_distance(rows, width, kind):
    random = np.random.default_rng(0)
    matrix = (
        random.integers(4, size=(rows + 40, width)) * 1.0 if kind == "ties" else random.normal(size=(rows + 40, width))
    )
    matrix += 1.7e9 * (kind == "far from zero")
    matrix[50] *= 1e9 if kind == "outlier" else 1
    queries, stored = matrix[:40], matrix[40:]
    distances = ((queries[:, None] - stored) ** 2).sum(axis=2)
    found, _ = NearestSearch(stored).find(queries, 6, engine.Work())
    assert np.array_equal(found, np.argsort(distances, axis=1, kind="stable")[:, :6])


def test_a_tied_vote_goes_to_the_class_with_the_nearest_row():
    table = table_of(x=[0.0, 1.0, 10.0, 11.5], y=["a", "b", "b", "a"])
    model = engine.train(table, "y", "knn", {"neighbours": 2}, validation=None).model
    assert list(model.predict(table_of(x=[0.4, 0.6, 0.5, 11.0])).values) == ["a", "b", "a", "a"]


@pytest.mark.parametrize("classes", [0, 3])
def test_the_picture_of_errors_matches_scikit_learns_leave_one_out(classes):
    matrix, signal = numbers()
    answers = labels(signal, classes) if classes else signal
    run = engine.train(matrix_table(matrix, answers), "y", "knn", {"normalise": False}, validation=None)
    *lines, _ = engine.run_views(run)["neighbours_choice"].draw(run).layers
    for line, weights in zip(lines, ("uniform", "distance"), strict=True):
        for count, error in zip(line.x.astype(int), line.y, strict=True):
            if classes:
                chances = KNeighborsClassifier(count, weights=weights).fit(matrix, answers).predict_proba(None)
                assert error == pytest.approx(((chances - (answers[:, None] == list("abc"))) ** 2).sum(axis=1).mean())
            else:
                means = KNeighborsRegressor(count, weights=weights).fit(matrix, answers).predict(None)
                assert error**2 == pytest.approx(((means - answers) ** 2).mean())


def test_left_automatic_it_asks_more_neighbours_of_noisier_rows():
    random = np.random.default_rng(0)
    x, noise = random.uniform(0, 30, 400), random.normal(size=400)
    clean, noisy = (engine.train(table_of(x=x, y=np.sin(x) + n * noise), "y", "knn", validation=None) for n in (0, 1))
    assert clean.model.predictor.count <= 4 < 9 <= noisy.model.predictor.count
    assert any(note.params == {"neighbours": noisy.model.predictor.count} for note in noisy.notes)


def test_a_given_number_of_neighbours_votes_equally():
    table = table_of(x=[0.0, 1.0, 5.0, 20.0], y=[0.5, 3.5, 8.0, 100.25])
    model = engine.train(table, "y", "knn", {"neighbours": 3}, validation=None).model
    assert model.predict(table_of(x=[0.1])).values == pytest.approx([4])


def test_many_neighbours_of_many_rows_vote_in_bounded_memory(monkeypatch):
    matrix, signal = numbers(300, 2)
    settings, queries = {"neighbours": 200}, numbers(2_000, 2, seed=1)[0]
    model = engine.train(matrix_table(matrix, labels(signal, 2)), "y", "knn", settings, validation=None).model
    at_once = model.outputs(queries, engine.Work())
    monkeypatch.setattr(neighbours, "VOTES_PER_BLOCK", 10_000)
    tracemalloc.start()
    in_blocks = model.outputs(queries, engine.Work())
    optimum = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(in_blocks, at_once) and optimum < 8 * 200 * len(queries)
