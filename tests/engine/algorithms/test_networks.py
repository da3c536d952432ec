import csv
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.algorithms.networks.entries import CNN, MLP
from engine.algorithms.networks.layout import LAYOUT_SETTINGS, fold, image_extent
from engine.core.integrity import IntegrityError
from engine.core.settings import resolve
from engine.core.tasks import Task
from engine.explain.methods.outline import outline
from engine.export.chart_numbers import save_numbers
from tests.engine.algorithms.noted import codes, params_of
from tests.invented import INPUTS, matrix_table, mixed_frame, numbers, table_of, train_mixed

QUICK = {"epochs": 3, "layers": "conv 4x3, pool 2"}


@pytest.fixture(scope="module")
def digits(request):
    return engine.read_table(request.config.rootpath / "resources" / "samples" / "digits.csv")


@pytest.fixture(scope="module")
def weak(digits):
    return engine.train(digits, "digit", "cnn", QUICK, validation=engine.HoldOut())


def layers_of(algorithm, value):
    return resolve(algorithm.settings, {"layers": value}, "")["layers"]


def layout(**given):
    return resolve(LAYOUT_SETTINGS, given, "")


def signals(rows=300, steps=40):
    """A peak or a dip, anywhere along the signal."""
    random = np.random.default_rng(0)
    up, centres = random.random(rows) < 0.5, random.uniform(4, steps - 4, (rows, 1))
    bumps = np.exp(-((np.arange(steps) - centres) ** 2) / 3) * np.where(up, 1, -1)[:, None]
    return matrix_table(bumps + random.normal(0, 0.2, bumps.shape), np.where(up, "peak", "dip"))


@pytest.mark.parametrize("value", [[64, 32], (64.0, 32), np.array([64, 32]), "64,32", "64 32", "[64, 32]", "64; 32"])
def test_layers_are_read_from_lists_and_text(value):
    assert layers_of(MLP, value) == (64, 32)


def test_layers_read_back_as_they_are_shown():
    setting = next(each for each in CNN.settings if each.name == "layers")
    for value in (setting.default, (), ("pool 3",)):
        assert setting.check(setting.show(value)) == value


@pytest.mark.parametrize(
    ("algorithm", "value", "words"),
    [
        (MLP, "64,0", "“0” for “units” in layer 2"),
        (MLP, [2.5], "“2.5”"),
        (MLP, [True], "“True”"),
        (MLP, "conv 8x3", "list of widths"),
        (MLP, [8] * 21, "at most 20"),
        (CNN, "32, pool 2", "put the dense layers last"),
        (CNN, "conv 8", "such as conv 16x3"),
    ],
)
def test_wrong_layers_are_refused_plainly(algorithm, value, words):
    with pytest.raises(engine.InputError, match=words):
        layers_of(algorithm, value)


def test_the_layers_asked_for_are_the_layers_fitted():
    shape = train_mixed("mlp", "classification", settings={"layers": "9,5"}, validation=None).model.predictor
    assert [layer.weights.shape[1] for layer in shape.layers] == [9, 5, 3]
    with pytest.raises(engine.InputError, match="use fewer units"):
        train_mixed("mlp", "regression", settings={"layers": [4096] * 3})


@pytest.mark.parametrize("settings", [{}, {"solver": "sgd"}, {"activation": "tanh"}, {"activation": "sigmoid"}])
def test_learns_what_no_line_can(settings):
    points = np.random.default_rng(0).uniform(-1, 1, (800, 2))
    table = matrix_table(points, np.where(points[:, 0] * points[:, 1] > 0, "same", "different"))
    assert engine.train(table, "y", "mlp", settings, validation=engine.HoldOut()).scores["accuracy"] > 0.93


def test_without_hidden_layers_it_is_least_squares_in_any_units():
    matrix, signal = numbers()
    table = matrix_table(matrix, 1e9 + 1e6 * signal)
    settings = {"layers": [], "early_stopping": False, "weight_decay": 0, "epochs": 400}
    ours, exact = (
        engine.train(table, "y", key, given, validation=None).model.predict(table).values
        for key, given in (("mlp", settings), ("least_squares", None))
    )
    assert np.abs(ours - exact).max() < 0.01 * exact.std()


@pytest.mark.parametrize(("loss", "aim"), [("squared", np.mean), ("absolute", np.median)])
def test_each_loss_aims_where_it_says(loss, aim):
    random = np.random.default_rng(0)
    table = table_of(x=random.normal(size=2_000), y=(answers := random.exponential(size=2_000)))
    model = engine.train(table, "y", "mlp", {"loss": loss, "layers": [4]}, validation=None).model
    assert model.predict(table).values.mean() == pytest.approx(aim(answers), abs=0.06)


def test_stopping_early_ends_the_learning_of_noise():
    random = np.random.default_rng(0)
    table = matrix_table(random.normal(size=(300, 20)), random.normal(size=300))
    stopped, full = (
        engine.train(table, "y", "mlp", {"early_stopping": flag}, validation=engine.HoldOut()) for flag in (True, False)
    )
    assert len(stopped.model.details["losses"]) < 40 and len(full.model.details["losses"]) == 200
    assert stopped.scores["r2"] > full.scores["r2"] + 0.1


def test_too_few_epochs_or_rows_are_noted(weak):
    (fix,) = (fix for note in weak.notes for fix in note.fixes)
    assert fix.changes == {"settings": {"epochs": 9}}
    assert "network_cannot_stop_early" in codes(train_mixed("mlp", "regression", mixed_frame(30)))


def test_weights_that_run_away_are_refused():
    settings = {"solver": "sgd", "learning_rate": 1, "momentum": 0.99, "weight_decay": 0}
    with pytest.raises(engine.InputError, match="lower the learning rate"):
        train_mixed("mlp", "regression", settings=settings)


def test_the_live_picture_grows_into_the_loss_picture():
    sketches = []
    run = train_mixed("mlp", "regression", validation=None, work=engine.Work(on_sketch=sketches.append))
    assert [len(draw().layers[1].y) for draw in sketches] == list(range(1, len(sketches) + 1))
    final = engine.run_views(run)["loss"].draw(run)
    for live, kept in zip(sketches[-1]().layers, final.layers[:2], strict=True):
        assert live.name == kept.name and np.array_equal(live.y, kept.y)


@pytest.mark.parametrize(
    ("count", "given", "extent"),
    [
        (784, {}, (28, 28, 1)),
        (3_072, {}, (32, 32, 3)),
        (60, {}, (1, 60, 1)),
        (60, {"height": 6}, (6, 10, 1)),
        (60, {"height": 4, "width": 5}, (4, 5, 3)),
        (64, {"layout": "signal", "channels": 2, "height": 8}, (1, 32, 2)),
    ],
)
def test_the_layout_is_guessed_from_what_is_given(count, given, extent):
    assert image_extent(count, layout(**given)) == extent


def test_a_layout_that_does_not_fit_names_some_that_do():
    with pytest.raises(engine.InputError, match="6 × 10"):
        image_extent(60, layout(layout="image"))


def test_channels_may_come_one_after_another():
    assert fold(np.arange(8), layout(channels=2))[0, 1].tolist() == [2, 3]
    assert fold(np.arange(8), layout(channels=2, channel_order="apart"))[0, 1].tolist() == [1, 5]


def test_blank_pixels_are_kept_and_all_share_one_scale(digits, weak):
    pixels = digits.frame.drop(columns="digit").to_numpy(float)
    assert (pixels.std(axis=0) == 0).any() and weak.model.predictor.image_columns.shape == (8, 8, 1)
    assert weak.model.preprocessor.centres == pytest.approx(np.full(64, pixels.mean()))
    assert weak.model.preprocessor.scales == pytest.approx(np.full(64, pixels.std()))


def test_the_default_cnn_reads_digits(digits):
    assert engine.train(digits, "digit", "cnn", validation=engine.HoldOut()).scores["accuracy"] > 0.97


def test_the_cnn_finds_a_shape_anywhere_in_a_signal():
    run = engine.train(signals(), "y", "cnn", validation=engine.HoldOut())
    assert run.scores["accuracy"] > 0.95 and params_of(run, "read_as_signal")["width"] == 40
    assert engine.run_views(run)["filters"].draw(run).layers[0].values.shape == (16, 1, 3, 1)


@pytest.mark.parametrize("separate", [False, True])
def test_misjudged_images_are_the_rows_that_they_name(digits, weak, separate, tmp_path):
    table = digits.take(np.arange(500, 200, -1)) if separate else digits
    run = engine.train(digits, "digit", "cnn", QUICK, validation=engine.TestTable(table)) if separate else weak
    chart = engine.run_views(run)["misjudged"].draw(run)
    (gallery,) = chart.layers
    for image, (actual, predicted, row, _) in zip(gallery.values, gallery.texts, strict=True):
        cells = table.frame.iloc[int(row) - 1]
        assert actual == str(int(cells["digit"])) != predicted
        assert image.ravel().tolist() == cells.drop("digit").tolist()
    save_numbers(chart, tmp_path / "numbers.csv")
    with (tmp_path / "numbers.csv").open(encoding="utf-8-sig") as file:
        saved = list(csv.DictReader(file))
    assert [float(line["Value"]) for line in saved] == gallery.values.ravel().tolist()
    assert (saved[10]["Pixels down"], saved[10]["Pixels across"], saved[10]["Table row"]) == (
        "2",
        "3",
        gallery.texts[0][2],
    )


def test_the_filters_shown_are_those_applied(weak):
    (gallery,) = engine.run_views(weak)["filters"].draw(weak).layers
    layer, patch = weak.model.predictor.layers[0], np.arange(9.0).reshape(1, 3, 3, 1)
    assert (gallery.values * patch).sum(axis=(1, 2, 3)) + layer.biases == pytest.approx(layer.apply(patch)[0, 1, 1])


@pytest.mark.parametrize("algorithm", [MLP, CNN])
def test_the_outline_counts_the_weights_that_are_trained(algorithm):
    table = engine.Table.from_frame(mixed_frame())
    drawn = outline(table, "outcome", Task.CLASSIFICATION, INPUTS, algorithm, {}, engine.Work())
    layers = train_mixed(
        algorithm.key, "classification", settings={"epochs": 1}, validation=None
    ).model.predictor.layers
    sizes = [layer.weights.size + layer.biases.size for layer in layers]
    for text, size in zip((*drawn.layers, drawn.output, drawn.total), (*sizes, sum(sizes)), strict=True):
        assert f" {size:,} weights" in text if size else "no weights" in text


def test_a_network_whose_parts_do_not_fit_is_unsound(weak):
    shape = weak.model.predictor
    first, pooling, last = shape.layers
    shape.verify(64, 10)
    for change in (
        {"image_columns": shape.image_columns + 1},
        {"image_columns": shape.image_columns[:3]},
        {"activation": "other"},
        {"layers": ()},
        {"layers": (first, last)},
        {"layers": (last, first, pooling)},
        {"layers": (first, replace(pooling, window=(0, 2)), last)},
        {"layers": (replace(first, weights=first.weights * np.nan), pooling, last)},
    ):
        with pytest.raises(IntegrityError):
            replace(shape, **change).verify(64, 10)
