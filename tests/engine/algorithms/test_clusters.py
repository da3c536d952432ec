import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, silhouette_samples, silhouette_score

import engine
from engine.algorithms.clusters import hierarchical, linkage
from engine.validation.cluster_metrics import silhouettes
from tests.engine.algorithms.noted import params_of
from tests.invented import table_of


def blobs(rows=300, centres=4, spread=2.0):
    matrix, truth = make_blobs(rows, 5, centers=centres, cluster_std=spread, random_state=1)
    return matrix, truth, table_of(**{f"x{place}": column for place, column in enumerate(matrix.T)})


def cluster(table, key, **settings):
    run = engine.train(table, algorithm=key, settings={"normalise": False} | settings)
    return run, run.model.predict(table).codes


@pytest.mark.parametrize("rows", [300, 12_000])
def test_kmeans_is_as_tight_as_scikit_learn_s(rows):
    matrix, _, table = blobs(rows, 7, 3.0)
    run, labels = cluster(table, "kmeans", clusters=7)
    assert run.scores["within_squares"] == pytest.approx(
        KMeans(7, n_init=10, random_state=0).fit(matrix).inertia_, 2e-3
    )
    assert (np.diff(np.bincount(labels)) <= 0).all()


def test_silhouettes_match_scikit_learn():
    matrix, _, table = blobs()
    run, labels = cluster(table, "kmeans", clusters=5)
    assert run.scores["silhouette"] == pytest.approx(silhouette_score(matrix, labels))
    labels[0] = 9
    assert silhouettes(matrix, labels, engine.Work()) == pytest.approx(silhouette_samples(matrix, labels), abs=1e-7)


@pytest.mark.parametrize("method", ["ward", "average", "complete", "single"])
def test_hierarchical_matches_scikit_learn(method):
    matrix, _, table = blobs(spread=4.0)
    labels = cluster(table, "hierarchical", clusters=5, linkage=method)[1]
    assert adjusted_rand_score(AgglomerativeClustering(5, linkage=method).fit_predict(matrix), labels) == 1


def test_a_child_process_joins_the_same_and_can_be_stopped(monkeypatch):
    matrix = blobs()[0]
    here = linkage.link(matrix, "ward", engine.Work())
    monkeypatch.setattr(linkage, "MOST_STEPS_IN_PROCESS", 0)
    assert np.array_equal(linkage.link(matrix, "ward", engine.Work()), here)
    work = engine.Work(lambda *_: work.stop())
    with pytest.raises(engine.Stopped):
        linkage.link(matrix, "ward", work)


def test_rows_beyond_the_sample_join_their_nearest(monkeypatch):
    monkeypatch.setattr(hierarchical, "MOST_ROWS_LINKED", 80)
    _, truth, table = blobs(spread=0.5)
    run, labels = cluster(table, "hierarchical", clusters=4)
    assert adjusted_rand_score(truth, labels) == 1 and params_of(run, "linkage_sampled") == {"rows": 80}


@pytest.mark.parametrize("key", ["kmeans", "hierarchical"])
def test_identical_rows_are_never_parted(key):
    run, labels = cluster(table_of(x=[1.5, 1.5, 4.0] * 20), key, clusters=4)
    assert list(labels[:3]) == [0, 0, 1] and any("Only 2 clusters" in str(note) for note in run.notes)


def test_only_a_formless_cloud_is_doubted():
    assert "may not be natural" in cluster(blobs(centres=1)[2], "kmeans")[0].summary
    assert "may not be natural" not in cluster(blobs()[2], "kmeans", clusters=4)[0].summary


def test_the_elbow_offers_the_number_that_suits():
    run = cluster(blobs(centres=3, spread=0.6)[2], "kmeans", clusters=6)[0]
    assert engine.run_views(run)["elbow"].draw(run).fixes[0].changes == run.changes_for({"clusters": 3})
