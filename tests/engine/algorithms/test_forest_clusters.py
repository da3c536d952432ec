import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import engine
import engine.core.work
from engine.algorithms.clusters import forest_clustering as module
from engine.algorithms.clusters.forest_clustering import clustering_trees


def forest_clusters(matrix, *arguments):
    return clustering_trees(matrix, *arguments).predict(matrix, engine.Work()).argmax(axis=1)


def mixed_groups(rows, seed=0):
    """Unequal groups in three numbers on wild scales, with gaps, a useless number and a category."""
    random = np.random.default_rng(seed)
    group = random.choice(3, rows, p=[0.55, 0.3, 0.15])
    values = np.array([[0, 0, 6, 0], [6, 0, 0, 0], [0, 6, 0, 0]])[group] + random.normal(size=(rows, 4))
    values[random.random(values.shape) < 0.02] = np.nan
    label = np.where(random.random(rows) < 0.9, group, 3)
    return np.column_stack([values * [1, 1e6, 1e-6, 1e9], label]), np.int32([0, 0, 0, 0, 4]), group


@pytest.mark.parametrize("rows", [150, 600])
def test_finds_planted_groups_largest_first_on_any_number_of_threads(rows, monkeypatch):
    matrix, slots, group = mixed_groups(rows)
    found = forest_clusters(matrix, slots, 3, 60, 0, engine.Work())
    assert np.mean(found == group) > 0.97
    monkeypatch.setattr(engine.core.work, "THREADS", 1)
    assert np.array_equal(forest_clusters(matrix, slots, 3, 60, 0, engine.Work()), found)


def test_rows_outside_the_sample_are_placed_by_a_sound_shape(monkeypatch):
    monkeypatch.setattr(module, "MOST_ROWS", 300)
    matrix, slots, group = mixed_groups(3_000)
    shape = clustering_trees(matrix, slots, 3, 60, 0, engine.Work())
    shape.verify(5, 3)
    shares = shape.predict(matrix, engine.Work())
    assert shares.sum(axis=1) == pytest.approx(1)
    assert adjusted_rand_score(group, shares.argmax(axis=1)) > 0.95


@pytest.mark.parametrize("repeats", [1, 5, 150])
@pytest.mark.parametrize(("kinds", "asked"), [(1, 1), (4, 1), (4, 4), (2, 2)])
def test_repeated_rows_stay_together(kinds, asked, repeats):
    matrix = np.repeat(np.arange(kinds * 2.0).reshape(-1, 2), repeats, axis=0)
    found = forest_clusters(matrix, np.zeros(2, np.int32), asked, 30, 0, engine.Work()).reshape(kinds, repeats)
    assert (found == found[:, :1]).all() and set(found[:, 0]) == set(range(asked))


@pytest.mark.parametrize("kinds", [1, 2])
def test_alike_rows_make_fewer_clusters_than_asked(kinds):
    matrix = np.repeat(np.arange(kinds * 2.0).reshape(-1, 2), 250, axis=0)
    assert set(forest_clusters(matrix, np.zeros(2, np.int32), 5, 20, 0, engine.Work())) == set(range(kinds))


def test_refuses_what_cannot_be_done_and_stops_when_asked():
    matrix, slots, _ = mixed_groups(20)
    with pytest.raises(engine.InputError, match="at least two"):
        forest_clusters(matrix[:, :1], slots[:1], 2, 10, 0, engine.Work())
    with pytest.raises(engine.InputError, match="ask for fewer"):
        forest_clusters(matrix, slots, 21, 10, 0, engine.Work())
    work = engine.Work(lambda *_: work.stop())
    with pytest.raises(engine.Stopped):
        forest_clusters(matrix, slots, 2, 10, 0, work)
