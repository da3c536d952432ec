"""The training kernels against finite differences, and against the plain formulas."""

import numpy as np
import pytest
from scipy.signal import correlate

from engine import Work
from engine.algorithms.networks.assembly import assemble, first_weights, fitted_layers
from engine.algorithms.networks.fitting import LOSSES
from engine.algorithms.networks.plan import NO_IMAGE, plan_layers
from engine.algorithms.networks.propagation import Lesson, Optimiser, _drop, sweep, take_step
from engine.predictors.network import Network, NetworkLayer

ROWS, OTHERS = 7, 2
DESIGNS = {
    "no hidden layer": ("", NO_IMAGE),
    "dense": ("5, 4", NO_IMAGE),
    "image": ("conv 3x3, pool 2, conv 2x2, 4", (5, 4, 1)),
    "colour": ("pool 2, conv 2x4, conv 2x1, pool 3", (7, 8, 3)),
    "signal": ("conv 3x5, pool 3, conv 2x3, 3", (1, 11, 2)),
}


class Case:
    def __init__(self, design, activation, loss, dropout=0.0):
        layers, image = DESIGNS[design]
        random, pixels, outputs = np.random.default_rng(1), np.prod(image), 3 if loss == "log" else 1
        self.plan = plan_layers(layers, image, pixels + OTHERS, outputs)
        self.image_columns, self.activation, self.loss = np.arange(pixels).reshape(image), activation, loss
        self.machine = assemble(self.plan, activation, dropout)._replace(chunk=3)  # the last chunk is short
        answers = random.integers(3, size=ROWS).astype(float) if loss == "log" else random.normal(size=ROWS)
        matrix = random.standard_normal((ROWS, pixels + OTHERS), np.float32)
        self.lesson = Lesson(matrix, answers, random.uniform(0.5, 1.5, ROWS), LOSSES[loss])
        self.weights = first_weights(self.plan, activation, random)
        self.weights += 0.1 * random.standard_normal(len(self.weights), np.float32)

    def by_kernel(self, weights):
        slopes, losses = np.zeros(len(weights), np.float32), np.zeros(ROWS)
        weights = weights.astype(np.float32)
        sweep(self.machine, self.lesson, np.arange(ROWS), weights, slopes, losses, 5, Work().stop_flag)
        return losses.mean(), slopes

    def by_predictor(self, weights):
        """The fitted shape shares no code with the kernels, and works in float64."""
        link, (matrix, answers, row_weights, _) = "softmax" if self.loss == "log" else "identity", self.lesson
        network = Network(self.image_columns, fitted_layers(self.plan, weights), self.activation, link)
        outputs = network.predict(matrix.astype(float), Work())
        if self.loss == "log":
            return (row_weights * -np.log(outputs[np.arange(ROWS), answers.astype(int)])).mean()
        return (row_weights * np.abs(outputs[:, 0] - answers) ** (2 if self.loss == "squared" else 1)).mean()


def differences(loss, weights, step):
    return np.array(
        [(loss(weights + each) - loss(weights - each)) / (2 * step) for each in step * np.eye(len(weights))]
    )


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid"])
@pytest.mark.parametrize("design", DESIGNS)
def test_every_slope_matches_finite_differences(design, activation, loss):
    case = Case(design, activation, loss)
    value, slopes = case.by_kernel(case.weights)
    assert value == pytest.approx(case.by_predictor(case.weights), rel=1e-5)
    expected = differences(case.by_predictor, case.weights, 1e-6)
    assert np.count_nonzero(expected) > len(expected) / 3
    assert slopes == pytest.approx(expected, rel=1e-4, abs=3e-6)


def test_slopes_under_dropout_match_finite_differences():
    case = Case("dense", "tanh", "log", dropout=0.4)
    value, slopes = case.by_kernel(case.weights)
    assert abs(value - case.by_predictor(case.weights)) > 0.01
    assert slopes == pytest.approx(differences(lambda at: case.by_kernel(at)[0], case.weights, 0.005), abs=1e-4)


def test_dropout_silences_its_share_and_keeps_the_mean():
    kept = np.empty(100_000, np.float32)
    _drop(np.ones_like(kept), kept, 0.3, 12)
    assert (kept == 0).mean() == pytest.approx(0.3, abs=0.005) and kept.mean() == pytest.approx(1, abs=0.01)


def test_convolution_matches_scipy():
    random = np.random.default_rng(0)
    image, filters = random.normal(size=(6, 7, 2)), random.normal(size=(3, 5, 2, 4))
    layer = NetworkLayer("convolution", (3, 5), filters.reshape(-1, 4), np.arange(4.0))
    padded = np.pad(image, ((1, 1), (2, 2), (0, 0)))
    expected = np.dstack([correlate(padded, filters[..., unit], "valid") + unit for unit in range(4)])
    assert layer.apply(image[None])[0] == pytest.approx(expected)


@pytest.mark.parametrize("adam", [True, False])
def test_steps_follow_the_formulas(adam):
    random, decays = np.random.default_rng(0), np.float32([1, 1, 1, 0])
    weights, velocity, square = random.normal(size=4), 0, 0
    descent = Optimiser(*np.float32([weights, weights]), *np.zeros((3, 4), np.float32), decays, adam, 0.05, 0.9, 0.2)
    for step in range(1, 20):
        descent.slopes[:] = slope = random.normal(size=4)
        take_step(descent, step)
        velocity, square = 0.9 * velocity + slope * (0.1 if adam else 1), 0.999 * square + 0.001 * slope**2
        move = velocity / (1 - 0.9**step) / np.sqrt(square / (1 - 0.999**step)) if adam else velocity
        weights = weights - 0.05 * (move + 0.2 * decays * weights)
    assert descent.weights == pytest.approx(weights, abs=1e-5)
