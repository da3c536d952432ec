import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets
from sklearn.ensemble import IsolationForest
from sklearn.manifold import _t_sne, trustworthiness
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import engine
from engine.explore.structure import embedding, tsne
from tests.invented import mixed_frame


def table_from(matrix):
    return engine.Table.from_frame(pd.DataFrame(matrix).add_prefix("v"))


def test_affinities_and_gradient_agree_with_the_exact_ones(monkeypatch):
    random = np.random.default_rng(0)
    matrix, places = random.normal(size=(90, 5)), random.normal(0, 4, (90, 2))
    exact = _t_sne._joint_probabilities(squareform(pdist(matrix, "sqeuclidean")), 89 / 3, 0)
    assert tsne.affinities(matrix, 30, engine.Work()).toarray() == pytest.approx(squareform(exact), abs=1e-6)
    expected = _t_sne._kl_divergence(places.ravel(), exact, 1, 90, 2)[1]
    monkeypatch.setattr(tsne, "_build", tsne._build.py_func)  # the compiled one has the angle built in
    monkeypatch.setattr(tsne, "ANGLE", 1e-6)
    found = tsne.Tsne(matrix, 30, 0, engine.Work()).gradient(places, 1, engine.Work()).ravel()
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_map_is_as_faithful_as_scikit_learns():
    matrix = datasets.load_digits().data[:300]
    ours, theirs = engine.embed(table_from(matrix), "tsne", normalise=False), _t_sne.TSNE().fit_transform(matrix)
    assert trustworthiness(matrix, ours) > trustworthiness(matrix, theirs) - 0.003


def test_the_map_is_seeded_and_ignores_ids_and_threads(monkeypatch):
    frame = mixed_frame(80)
    first = engine.embed(engine.Table.from_frame(frame))
    assert first.shape == (80, 2) and np.isfinite(first).all()
    monkeypatch.setattr(tsne, "ROWS_PER_BLOCK", 30)
    assert np.array_equal(engine.embed(engine.Table.from_frame(frame.assign(patient_id=range(80)))), first)
    assert not np.array_equal(engine.embed(engine.Table.from_frame(frame), seed=1), first)


def test_rows_beyond_the_sample_lie_among_their_likes(monkeypatch):
    monkeypatch.setattr(embedding, "MOST_ROWS_MAPPED", 100)
    matrix, truth = datasets.make_blobs(500, 6, centers=4, random_state=0)
    places = engine.embed(table := table_from(matrix))
    assert KNeighborsClassifier().fit(places[:250], truth[:250]).score(places[250:], truth[250:]) == 1
    assert "A sample of 100 rows" in engine.TABLE_VIEWS["tsne"].draw(table).caption


def test_a_map_moves_goes_on_after_a_stop_and_is_coloured_without_more_work():
    frame, view, sketches = mixed_frame(60), engine.TABLE_VIEWS["tsne"], []
    table = engine.Table.from_frame(frame)
    work = engine.Work(on_sketch=lambda draw: (sketches.append(draw), len(sketches) == 100 and work.stop()))
    with pytest.raises(engine.Stopped):
        view.draw(table, {}, work)
    for colour in ("ward", "dose"):
        (points,) = view.draw(table, {"colour": colour}, engine.Work(on_sketch=sketches.append)).layers
    assert len(sketches) == tsne.STEPS
    assert not np.allclose(sketches[0]().layers[0].x, points.x) and np.array_equal(sketches[-1]().layers[0].x, points.x)
    assert np.array_equal(points.x, engine.embed(engine.Table.from_frame(frame))[:, 0])


@pytest.mark.parametrize("function", [engine.embed, engine.unusual_rows])
def test_awkward_tables_get_numbers_or_a_sentence(function):
    for values in ([1.5, 2, 9], [1.0] * 60 + [2.0] * 2, [1e308, -1e308, 0, 5, np.nan], list("aabbbc")):
        result = function(engine.Table.from_frame(pd.DataFrame({"a": values, "empty": np.nan})))
        assert len(result) == len(values) and np.isfinite(result).all()
    for values in ([], [1.5], [2.5] * 9):
        with pytest.raises(engine.InputError, match=";"):
            function(engine.Table.from_frame(pd.DataFrame({"a": values})))


def planted():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(2_000, 10))
    matrix[np.arange(20), random.integers(10, size=20)] = 7
    return matrix


def malignant_among_benign():
    matrix, benign = datasets.load_breast_cancer(return_X_y=True)
    return np.vstack([matrix[benign == 0][:20], matrix[benign == 1]])


@pytest.mark.parametrize("make", [planted, malignant_among_benign])
def test_outliers_are_found_as_well_as_by_scikit_learn(make):
    matrix = make()
    ours, theirs = (
        engine.unusual_rows(table_from(matrix)),
        -IsolationForest(random_state=0).fit(matrix).score_samples(matrix),
    )
    odd = np.arange(len(matrix)) < 20
    assert roc_auc_score(odd, ours) > max(roc_auc_score(odd, theirs) - 0.01, 0.95)
    assert np.corrcoef(ours, theirs)[0, 1] > 0.9 and np.median(ours) == pytest.approx(np.median(theirs), abs=0.02)


def test_wild_values_rare_labels_and_odd_pairs_are_named_and_gaps_are_not():
    random = np.random.default_rng(0)
    height = random.normal(170, 10, 3_000)
    frame = pd.DataFrame({"patient_id": range(3_000), "height": height, "span": height + random.normal(0, 1.5, 3_000)})
    frame["ward"], frame["pulse"] = random.choice(["north", "south"], 3_000), random.normal(70, 8, 3_000)
    frame.loc[5, "pulse"], frame.loc[6, "ward"] = 700, "<attic>"
    frame.loc[7, ["height", "span"]] = 148, 192
    frame.loc[100:110, ["pulse", "ward"]] = None
    sheet = engine.TABLE_VIEWS["unusual"].draw(engine.Table.from_frame(frame), {"count": 60})
    reasons = dict(zip(sheet.table_rows, (line[-1] for line in sheet.rows), strict=True))
    assert sheet.headings[:2] == ("Row", "patient_id") and not set(reasons) & set(range(100, 111))
    assert reasons[5].startswith("“pulse” is 700, the highest of all")
    assert reasons[6].startswith("“ward” is “<attic>”, as in no other row")
    assert "“height” is 148" in reasons[7] and "“span” is 192" in reasons[7]
