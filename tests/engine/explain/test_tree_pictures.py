import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import engine
from engine.algorithms.trees import pruning
from engine.explain.trees import tree_views
from engine.explain.trees.pruning_view import pruning_path
from engine.explain.trees.tree_outline import tree_outline
from engine.preprocessing.matching import UNSEEN, match_inputs
from tests.invented import INPUTS, labels, matrix_table, mixed_frame, numbers, table_of, train_mixed


def meets(condition, model, row):
    value = row[condition.source]
    if np.isnan(value):
        return condition.gap
    if condition.labels is None:
        return condition.above < value <= condition.at_most
    return (
        condition.unseen if value == UNSEEN else model.inputs[condition.source].levels[int(value)] in condition.labels
    )


def follow(outline, row, node=0):
    branches = outline.branches(node)
    taken = [branch for branch in branches if meets(outline.condition(branch), outline.model, row)]
    assert len(taken) == 1 or (not taken and (outline.shares_rows or not branches))
    if taken or not branches:
        return follow(outline, row, taken[0]) if taken else outline.values[node]
    return sum(outline.shares[branch] * follow(outline, row, branch) for branch in branches)


@pytest.mark.parametrize(
    ("key", "task", "settings"),
    [
        ("cart", "classification", {"pruning": 0, "min_leaf": 3}),
        ("cart", "regression", {"criterion": "absolute"}),
        ("id3", "classification", {}),
        ("c45", "classification", {"confidence": None}),
        ("c45", "classification", {"confidence": None, "share_gaps": False}),
    ],
)
def test_following_the_outline_gives_the_models_predictions(key, task, settings):
    frame = mixed_frame()
    frame["outcome"] = labels((frame.amount + frame.weight.isna() * 4).to_numpy(), 4)
    model = train_mixed(key, task, frame, settings=settings, validation=None).model
    new = mixed_frame(150, seed=1)[INPUTS].astype({"ward": object})
    new.loc[:20, "ward"] = "never seen"
    new = new.mask(np.random.default_rng(0).random(new.shape) < 0.15)
    raw, outline = match_inputs(model.inputs, engine.Table.from_frame(new))[0], tree_outline(model)
    assert model.adjust(np.array([follow(outline, row) for row in raw])) == pytest.approx(
        model.outputs(raw, engine.Work())
    )
    assert outline.rows[outline.leaves].sum() == pytest.approx(len(frame))


def rules_of(key="cart", **columns):
    settings = {"pruning": 0} if key == "cart" else {}
    return engine.rules(
        engine.train(table_of(**columns), "y", key, settings, list(columns)[:-1], validation=None).model
    )


def test_rules_join_the_questions_on_one_input_and_put_the_commonest_first():
    assert rules_of(age=np.arange(12.0), y=list("aaabbbbbcccc")) == [
        "If age is over 2.5 but at most 7.5, then y is b (100% of 5 rows).",
        "If age is over 7.5, then y is c (100% of 4 rows).",
        "If age is at most 2.5, then y is a (100% of 3 rows).",
    ]


def test_rules_speak_of_gaps_dates_labels_and_large_numbers():
    assert rules_of(x=[1.0, 2, 3, None, None], y=list("aaabb")) == [
        "If x is not a gap, then y is a (100% of 3 rows).",
        "If x is a gap, then y is b (100% of 2 rows).",
    ]
    assert rules_of(x=[1.0, 2, 3, 4, None], y=list("aabbb"))[0].startswith("If x is over 2.5 or a gap,")
    days = np.array(["2024-01-01", "2024-01-02", "2024-01-04", "2024-01-05", "2024-01-06"], "datetime64[s]")
    assert rules_of(seen=days, y=list("aabbb"))[0].startswith("If seen is after 2024-01-03,")
    assert rules_of(ward=list("ppqqrrss"), y=list("aaaaaabb"))[0].startswith("If ward is not s,")
    assert rules_of(x=1.7e9 + np.arange(5.0), y=list("aabbb"))[0].startswith("If x is over 1,700,000,001.5,")


def test_other_models_have_no_rules():
    run = train_mixed("random_forest", "classification", settings={"trees": 1}, validation=None)
    for ask in (lambda: engine.rules(run.model), lambda: engine.rules(run), lambda: engine.first_question(run)):
        with pytest.raises(engine.InputError, match=";"):
            ask()


def test_a_saved_tree_keeps_its_rules(tmp_path):
    model = train_mixed("cart", "regression", settings={"date_parts": True}, validation=None).model
    engine.save_model(model, tmp_path / "tree.fsmodel")
    assert engine.rules(engine.load_model(tmp_path / "tree.fsmodel")) == engine.rules(model)


def test_a_huge_tree_is_cut_short_and_says_so(monkeypatch):
    monkeypatch.setattr(tree_views, "MOST_BOXES", 21)
    monkeypatch.setattr(tree_views, "MOST_RULES", 5)
    run = train_mixed("cart", "regression", settings={"pruning": 0}, validation=None)
    chart, sheet = tree_views.TREE.draw(run), tree_views.RULES.draw(run)
    (layer,) = chart.layers
    assert len(layer.parents) == 21 and "largest 21 of 479" in chart.caption
    assert layer.leaves[np.setdiff1d(np.arange(21), layer.parents)].sum() == 240
    assert [row[-1] for row in sheet.rows] == engine.rules(run.model)[:5] and "first 5 of 240" in sheet.caption


def test_the_pruning_path_matches_scikit_learn_fold_by_fold():
    matrix, signal = numbers(rows=300, width=1)
    run = engine.train(matrix_table(matrix, signal), "y", "cart", {"min_leaf": 5}, validation=None)
    path = pruning_path(run, engine.Work())
    folds = [split.masks(300)[1] for split in pruning.inner_splits(run.pipeline.training_problem(engine.Work()))]

    def reference(strength, rows):
        tree = DecisionTreeRegressor(min_samples_leaf=5, ccp_alpha=strength * signal[rows].var())
        return tree.fit(matrix[rows], signal[rows])

    for place in (0, 45, 55, path.own):
        strength, whole = path.values[place], reference(path.values[place], slice(None))
        losses = np.concatenate([(reference(strength, ~f).predict(matrix[f]) - signal[f]) ** 2 for f in folds])
        assert path.leaves[place] == whole.get_n_leaves()
        assert path.training[place] == pytest.approx(np.mean((whole.predict(matrix) - signal) ** 2))
        assert path.held_out.means[place] == pytest.approx(losses.mean())
        assert path.held_out.errors[place] == pytest.approx(losses.std() / np.sqrt(300))
    assert path.held_out.means[path.own] == pytest.approx(path.held_out.means.min())


def test_the_simplest_rule_takes_the_strongest_pruning_within_a_standard_error():
    means = np.full(len(pruning.CANDIDATES), 0.5)
    means[20:24] = 0.2, 0.21, 0.229, 0.231
    losses = pruning.Losses(means, np.full(len(means), 0.03))
    assert [pruning.best_strength(losses, simplest) for simplest in (False, True)] == list(pruning.CANDIDATES[[20, 22]])


@pytest.mark.parametrize(("key", "unpruned"), [("cart", {"pruning": 0}), ("c45", {"confidence": None})])
def test_the_pruning_picture_marks_the_model_and_its_offer_gives_the_tree_promised(key, unpruned):
    matrix, signal = numbers(rows=500)
    table = matrix_table(matrix, labels(signal, 3))
    run = engine.train(table, "y", key, unpruned, validation=None)
    chart = engine.run_views(run)["pruning"].draw(run)
    assert chart.layers[-1].x == [len(engine.rules(run.model))]
    (fix,) = chart.fixes
    smaller = engine.train(table, "y", validation=None, **fix.changes)
    assert fix.label == f"Prune to {len(engine.rules(smaller.model))} leaves"
