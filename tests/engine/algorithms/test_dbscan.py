import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.cluster import DBSCAN
from sklearn.metrics import adjusted_rand_score, silhouette_score

import engine
from desktop.platform.locations import SAMPLES
from engine.algorithms.clusters import dbscan
from engine.core.integrity import IntegrityError

CENTRES = [[0, 0], [6, 0], [0, 7], [8, 8]]
SHAPES = {
    "moons": datasets.make_moons(600, noise=0.06, random_state=3),
    "rings": datasets.make_circles(800, noise=0.04, factor=0.4, random_state=3),
    "blobs": datasets.make_blobs(600, centers=CENTRES, cluster_std=0.6, random_state=3),
    "unlike blobs": datasets.make_blobs(
        600, centers=[[0, 0], [5, 0], [2, 14]], cluster_std=[0.3, 0.6, 1.6], random_state=3
    ),
    "ten columns": datasets.make_blobs(600, 10, centers=5, random_state=3),
}


def table_from(matrix):
    return engine.Table.from_frame(pd.DataFrame(matrix).add_prefix("v"))


def cluster(matrix, **settings):
    return engine.train(table_from(matrix), target=None, algorithm="dbscan", settings=settings)


def with_noise(matrix):
    low, high = matrix.min(axis=0), matrix.max(axis=0)
    shape = len(matrix) // 20, matrix.shape[1]
    return np.vstack([matrix, np.random.default_rng(0).uniform(1.5 * low - high / 2, 1.5 * high - low / 2, shape)])


@pytest.mark.parametrize(("width", "radius", "fewest"), [(1, 0.02, 6), (2, 0.2, 5), (2, 0.25, 12), (6, 1.2, 4)])
@pytest.mark.parametrize("rounded", [False, True])
def test_a_given_radius_gives_what_scikit_learn_does(width, radius, fewest, rounded):
    matrix = np.random.default_rng(width).normal(size=(700, width))
    matrix = np.round(matrix * 8) / 8 if rounded else matrix
    run = cluster(matrix, radius=radius, min_rows=fewest, normalise=False)
    found, expected = run.model.predict(table_from(matrix)), DBSCAN(radius, min_samples=fewest).fit_predict(matrix)
    assert adjusted_rand_score(expected, found.values) == 1
    assert np.array_equal(found.values == "Noise", expected < 0)
    assert (np.diff(np.bincount(found.codes[expected >= 0])) <= 0).all()
    assert run.scores["silhouette"] == pytest.approx(
        silhouette_score(matrix[expected >= 0], expected[expected >= 0]), abs=1e-6
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_the_chosen_radius_finds_shapes_among_noise(shape):
    matrix, truth = SHAPES[shape]
    noisy = with_noise(matrix)
    found = cluster(noisy).model.predict(table_from(noisy))
    assert len(found.classes) == len(set(truth)) + 1 and found.classes[-1] == "Noise"
    assert adjusted_rand_score(truth, found.values[: len(truth)]) > 0.93
    assert np.mean(found.values[len(truth) :] == "Noise") > 0.6


@pytest.mark.parametrize("draw", [lambda r: r.normal(size=(600, 3)), lambda r: r.integers(1, 6, (600, 2)) * 1.0])
def test_one_mass_is_called_so_and_is_saved(draw, tmp_path):
    run = cluster(draw(np.random.default_rng(0)))
    assert run.model.classes == ("Cluster 1", "Noise") and "just one mass" in run.summary
    engine.save_model(run.model, tmp_path / "mass.fsmodel")
    assert engine.load_model(tmp_path / "mass.fsmodel").predictor.holds_training_rows
    for view in engine.run_views(run).values():
        assert not isinstance(view.attempt(run, {}, engine.Work()).picture, str), view.key


@pytest.mark.parametrize("sample", ["iris", "penguins", "wine", "auto_mpg", "simulated_trial"])
def test_most_rows_of_a_real_table_are_in_a_few_clusters(sample):
    table = engine.read_table(SAMPLES / f"{sample}.csv")
    found = engine.train(table, algorithm="dbscan").model.predict(table)
    assert len(found.classes) <= 10 and np.mean(found.values == "Noise") < 0.3


def test_rows_beyond_the_sample_and_new_rows_are_placed(monkeypatch):
    monkeypatch.setattr(dbscan, "MOST_ROWS_FOR_RADIUS", 300)
    matrix, truth = SHAPES["blobs"]
    run = cluster(matrix)
    found = run.model.predict(table_from(np.vstack([matrix, [[40.5, -40]]]))).values
    assert "density_sampled" in {note.code for note in run.notes}
    assert adjusted_rand_score(truth, found[:-1]) > 0.9 and found[-1] == "Noise"


def test_a_radius_that_reaches_every_row_needs_no_more_memory():
    matrix = np.random.default_rng(0).normal(size=(20_000, 2))
    dbscan.density_clusters(matrix[:50], 50, 5, engine.Work())
    tracemalloc.start()
    labels = dbscan.density_clusters(matrix, 50, 5, engine.Work())[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not labels.any() and peak < 20 * matrix.nbytes


@pytest.mark.parametrize(("radius", "fewest", "cause"), [(0.001, 5, "all are noise"), (0.05, 2, "the most is 100")])
def test_a_radius_that_is_too_small_is_refused(radius, fewest, cause):
    with pytest.raises(engine.InputError, match=cause):
        cluster(np.random.default_rng(0).normal(size=(1_000, 2)), radius=radius, min_rows=fewest)


def test_a_damaged_model_is_caught():
    predictor = cluster(SHAPES["moons"][0]).model.predictor
    predictor.verify(2, 3)
    for damage in ({"ranks": predictor.ranks + 1}, {"clusters": predictor.clusters - 1}, {"radius": float("nan")}):
        with pytest.raises(IntegrityError):
            replace(predictor, **damage).verify(2, 3)
