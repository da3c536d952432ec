import numpy as np
import pytest

import engine
from engine.core.charts import Chart, Points
from engine.core.tasks import Task
from engine.core.work import Work
from engine.explain.what_if.sliders import stops
from tests.engine.explain.drawing import grid_points
from tests.invented import table_of

LIVE = [
    (key, task)
    for key, each in engine.ALGORITHMS.items()
    for task in each.tasks
    if key not in ("baseline", "cnn", "hard_svm", "blend")
]
FEW = {"trees": 20, "copies": 15, "epochs": 30}


def trained(key, task=Task.CLASSIFICATION, rows=450):
    random = np.random.default_rng(0)
    side = np.arange(rows) % 2
    a, b = random.normal(size=(2, rows)) + 3 * side
    own = {each.name for each in engine.ALGORITHMS[key].settings_for(task)}
    given = {"algorithm": key, "settings": {name: FEW[name] for name in own & FEW.keys()}}
    if task == Task.CLUSTERING:
        return engine.train(table_of(a=a, b=b), **given)
    if task == Task.SURVIVAL:
        table = table_of(a=a, b=b, y=random.exponential(1 + 3 * side), ended=(np.arange(rows) % 5 > 0) * 1.0)
        return engine.train(table, "y", task=task, event="ended", validation=engine.HoldOut(), **given)
    table = table_of(a=a, b=b, y=np.array(["no", "yes"])[side] if task == Task.CLASSIFICATION else a + b)
    return engine.train(table, "y", validation=engine.HoldOut(), **given)


def attempt(run, key, draft, **wishes):
    return engine.run_views(run)[key].attempt(run, wishes, Work(), draft)


@pytest.mark.parametrize(("key", "task"), LIVE)
def test_every_method_has_a_draft_at_both_ends_of_each_slider(key, task):
    run = trained(key, task)
    first = attempt(run, "live", True)
    assert "draft" in first.picture.caption and "unseen" not in first.picture.caption
    for slider in (each for each in first.options if each.slider):
        for value in (stops(slider)[0], stops(slider)[-1]):
            wishes = {"setting": slider.name, slider.name: value}
            if not isinstance(refusal := attempt(run, "live", True, **wishes).picture, Chart):
                assert refusal == attempt(run, "live", False, **wishes).picture


@pytest.mark.parametrize("key", ["svm", "gradient_boosting", "mlp", "adaboost"])
def test_a_draft_looks_like_the_full_picture_and_leaves_no_trace_in_it(key):
    full, run = attempt(trained(key), "live", False).picture, trained(key)
    attempt(run, "live", False, x="b", y="a")
    draft, again = attempt(run, "live", True).picture, attempt(run, "live", False).picture
    assert again.caption == full.caption and np.array_equal(again.layers[0].values, full.layers[0].values)
    points = next(layer for layer in draft.layers if isinstance(layer, Points) and not layer.rings)

    def classes_under_points(surface):
        x, y = (np.ravel(each) for each in grid_points(surface))
        return surface.groups.ravel()[np.hypot(points.x[:, None] - x, points.y[:, None] - y).argmin(axis=1)]

    assert np.mean(classes_under_points(draft.layers[0]) == classes_under_points(full.layers[0])) > 0.93


def test_a_draft_of_the_regions_is_the_same_model_on_a_coarser_grid():
    run = trained("random_forest")
    draft, full = (attempt(run, "regions", each, x="a", y="b").picture.layers[0] for each in (True, False))
    assert draft.values.size < full.values.size / 3
    x, y = (np.ravel(each) for each in grid_points(draft))
    assert np.array_equal(run.model.outputs(np.column_stack([x, y]), Work()).argmax(axis=1), draft.groups.ravel())
