from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import engine
import engine.core.work
from engine.algorithms.trees.forest import bag
from engine.algorithms.trees.proximity import groups_in, main_directions, memberships
from engine.explain.forests.bags import unseen_rows
from tests.invented import labels, matrix_table, mixed_frame, numbers, train_mixed

TASKS = ("classification", "regression")
WORK = engine.Work()


def one_tree(trees, index, matrix):
    alone = replace(trees, roots=trees.roots[[index]], weights=np.ones(1), first_scores=trees.first_scores[:1])
    return alone.predict(matrix, WORK)


def small_forest(task, trees):
    """With gaps, a category, a date that makes several columns, and rows that have no answer."""
    frame = mixed_frame(150)
    frame.loc[[0, 7], ["outcome", "amount"]] = None
    settings = {"trees": trees, "date_parts": True, "columns_per_split": 1}
    run = train_mixed("random_forest", task, frame, settings=settings, validation=None)
    return run, run.pipeline.training_problem(WORK)


def noise(rows, width, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(size=(rows, width)), random.choice(["a", "b"], rows)


@pytest.mark.parametrize("task", TASKS)
def test_out_of_bag_asks_only_the_trees_that_never_drew_a_row(task):
    run, data = small_forest(task, 5)
    said = np.array([one_tree(run.model.predictor, index, data.matrix) for index in range(5)])
    unseen = np.array([bag(data, index) == 0 for index in range(5)])
    judged, found = unseen.any(axis=0), engine.out_of_bag(run)
    assert not judged.all() and np.array_equal(found.held_out.rows, run.dataset.rows[judged])
    expected = (said * unseen[..., None]).sum(axis=0)[judged] / unseen.sum(axis=0)[judged, None]
    assert found.held_out.outputs == pytest.approx(run.model.adjust(expected))
    assert found.errors[-1] == pytest.approx(found.scores["misclassification_rate" if data.classes else "rmse"])
    assert found.errors[2] == pytest.approx(engine.out_of_bag(small_forest(task, 3)[0]).errors[-1])
    assert f"{(~judged).sum()} rows that every tree drew" in engine.run_views(run)["out_of_bag"].draw(run).caption


@pytest.mark.parametrize(("classes", "reference"), [(3, RandomForestClassifier), (0, RandomForestRegressor)])
def test_out_of_bag_score_and_impurity_importance_match_scikit_learn(classes, reference):
    matrix, signal = numbers(600)
    answers = labels(signal, classes) if classes else signal
    run = engine.train(matrix_table(matrix, answers), "y", settings={"columns_per_split": 2}, validation=None)
    peer = reference(max_features=2, oob_score=True, random_state=0).fit(matrix, answers)
    assert engine.out_of_bag(run).scores["accuracy" if classes else "r2"] == pytest.approx(peer.oob_score_, abs=0.025)
    assert engine.forest_importance(run).impurity == pytest.approx(peer.feature_importances_, abs=0.025)


@pytest.mark.parametrize("task", TASKS)
def test_local_importance_matches_shuffling_each_input_for_each_tree(task):
    run, data = small_forest(task, 6)
    owners = run.model.preprocessor.expanded_sources()
    rises, judges = np.zeros((len(data.matrix), 5)), np.zeros(len(data.matrix))

    def loss(tree, matrix, actual):
        said = one_tree(run.model.predictor, tree, matrix)
        return (said.argmax(axis=1) != actual) * 1.0 if data.classes else (said[:, 0] - actual) ** 2

    for tree in range(6):
        rows, lenders = unseen_rows(data, tree)
        judges[rows] += 1
        own, actual = data.matrix[rows], data.answers[rows]
        for source in range(5):
            shuffled = np.where(owners == source, data.matrix[lenders], own)
            rises[rows, source] += loss(tree, shuffled, actual) - loss(tree, own, actual)
    expected = rises[judges > 0] / judges[judges > 0, None] / (1 if data.classes else data.answers.var())
    found = engine.forest_importance(run)
    assert len(owners) > 5 and expected.any(axis=0).all()
    assert found.local == pytest.approx(expected) and found.permutation == pytest.approx(expected.mean(axis=0))
    assert np.array_equal(found.rows, run.dataset.rows[judges > 0])
    sampled = engine.forest_importance(run, most_rows=20)
    assert np.array_equal(sampled.local, found.local[np.isin(found.rows, sampled.rows)])

    view = engine.run_views(run)["forest_importance"]
    bars = view.draw(run, {"measure": "local", "row": found.rows[30] + 1}).layers[0]
    assert bars.lengths == pytest.approx(np.sort(expected[30])[::-1])
    with pytest.raises(engine.InputError, match="Row 8 has no value"):
        view.draw(run, {"measure": "local", "row": 8})


def test_local_importance_shows_where_an_input_matters_and_shuffling_ignores_noise():
    matrix, _ = noise(500, 4)
    left = matrix[:, 0] < 0
    run = engine.train(
        matrix_table(matrix, np.where(left, 5 + 3 * matrix[:, 1], 3 * matrix[:, 2])), "y", validation=None
    )
    found = engine.forest_importance(run)
    assert found.local[left, 1].mean() > 5 * abs(found.local[~left, 1].mean())
    assert found.local[~left, 2].mean() > 5 * abs(found.local[left, 2].mean())
    assert abs(found.permutation[3]) < 0.01 < found.impurity[3]


def test_elimination_keeps_the_inputs_that_matter_and_offers_them(monkeypatch):
    matrix, _ = noise(250, 8)
    table = matrix_table(matrix, np.where(matrix[:, 2] + matrix[:, 5] > 0, "a", "b"))
    run = engine.train(table, "y", settings={"trees": 25}, validation=engine.KFold(3))
    found = engine.select_inputs(run)
    assert [len(subset) for subset in found.subsets] == [8, 6, 5, 4, 3, 2, 1]
    assert found.scores[0] == pytest.approx(run.scores["accuracy"])
    (fix,) = engine.run_views(run)["fewer_inputs"].draw(run).fixes
    assert [each.name for each in fix.derive(run, work=WORK).model.inputs] == ["x2", "x5"]
    monkeypatch.setattr(engine.core.work, "THREADS", 1)
    assert np.array_equal(engine.select_inputs(replace(run)).scores, found.scores)


def test_elimination_finds_no_pattern_in_wide_noise_where_the_out_of_bag_score_does():
    table = matrix_table(*noise(60, 300))
    # On 60 rows, the luck of one seed is as large as the flattery.
    runs = [engine.train(table, "y", settings={"trees": 40}, validation=engine.KFold(3), seed=n) for n in range(4)]
    fewer = [engine.run_views(run)["fewer_inputs"].draw(run).fixes[0].derive(run, work=WORK) for run in runs]
    expected, tested = np.mean([(each.selection.score, each.scores["accuracy"]) for each in fewer], axis=0)
    assert expected < min(0.6, tested)
    found = [engine.select_inputs(run) for run in runs]
    chosen = [next(subset for subset in each.subsets if len(subset) < 12) for each in found]
    flattered = [engine.out_of_bag(engine.train(table, "y", inputs=each, validation=None)) for each in chosen]
    assert np.mean([each.scores for each in found]) < 0.6
    assert np.mean([each.scores["accuracy"] for each in flattered]) > 0.7


@pytest.mark.parametrize("rows", [60, 260])
def test_main_directions_are_the_classical_scaling_of_the_proximities(rows):
    matrix, signal = numbers(rows)
    trees = engine.train(
        matrix_table(matrix, labels(signal, 3)), "y", settings={"trees": 20}, validation=None
    ).model.predictor
    leaves = np.column_stack([trees.leaves(matrix, tree) for tree in range(20)])
    assert np.array_equal(groups_in(trees, 19, matrix, 0)[1], leaves[:, 19])
    assert set(groups_in(trees, 3, matrix, rows)[1]) == {trees.roots[3]}
    centring = np.eye(rows) - 1 / rows
    values, vectors = np.linalg.eigh(centring @ (leaves[:, None] == leaves).mean(axis=2) @ centring)
    expected = vectors[:, -2:] * np.sqrt(values[-2:])
    found = main_directions(memberships(leaves, np.ones(leaves.shape, bool)), np.ones(rows), 2, WORK)
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=1e-6)


def test_the_map_parts_real_classes_but_not_random_ones():
    matrix, random_labels = noise(300, 4)

    def share_beside_their_like(answers):
        found = engine.row_map(engine.train(matrix_table(matrix, answers), "y", validation=None))
        distances = np.linalg.norm(found.positions[:, None] - found.positions, axis=2)
        return np.mean(answers[found.rows[distances.argsort(axis=1)[:, 1]]] == answers[found.rows])

    assert share_beside_their_like(np.where(matrix[:, 0] > matrix[:, 1], "a", "b")) > 0.9
    assert share_beside_their_like(random_labels) < 0.6


@pytest.mark.parametrize("name", ["out_of_bag", "forest_importance", "select_inputs", "row_map"])
def test_other_methods_are_refused_and_stop_is_heeded(name):
    function, run = getattr(engine, name), small_forest("regression", 20)[0]
    for wrong in (train_mixed("cart", "regression", validation=None), run.model):
        with pytest.raises(engine.InputError, match=";"):
            function(wrong)
    work = engine.Work(lambda *_: work.stop())
    with pytest.raises(engine.Stopped):
        function(run, work=work)
