"""The kernel's settings, which all three methods share."""

import numpy as np

from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.predictors.kernels import HIGHEST_POWER, Kernel

LARGEST_LIKENESS = 1e30


def kernel_settings(default: str) -> tuple[Setting, ...]:
    return (
        Setting(
            "kernel",
            "Kernel",
            "The shapes that the model can take: straight, gently curved, or any smooth shape.",
            kind="choice",
            default=default,
            choices=choices(linear="Linear (straight)", polynomial="Polynomial (curved)", rbf="RBF (any shape)"),
        ),
        Setting(
            "gamma",
            "Detail (gamma)",
            "More lets the model bend around single rows; less keeps it smooth.",
            kind="number",
            default=None,
            low=1e-9,
            high=1e4,
            log=True,
            auto="automatic",
            when=("kernel", ("rbf", "polynomial")),
            tries=(None, 0.003, 0.01, 0.03, 0.1, 0.3, 1),
        ),
        Setting(
            "kernel_degree",
            "Polynomial degree",
            "2 allows one bend, 3 allows two, and so on.",
            kind="whole",
            default=3,
            low=1,
            high=HIGHEST_POWER,
            when=("kernel", ("polynomial",)),
        ),
    )


def choose_kernel(matrix: np.ndarray, settings: Values) -> Kernel:
    name, gamma = settings["kernel"], settings["gamma"]
    if name == "linear":
        return Kernel(name)
    if gamma is None:
        spread = sum(float(column.var() if name == "rbf" else np.square(column).mean()) for column in matrix.T)
        gamma = 1 / spread if spread > 1e-300 else 1.0
    kernel = Kernel(name, gamma, settings["kernel_degree"] if name == "polynomial" else 1)
    with np.errstate(over="ignore"):
        if not kernel.own(matrix).max() < LARGEST_LIKENESS:
            raise InputError(
                "The polynomial kernel gives numbers too large to compute with; lower its degree or gamma, or turn on "
                "Normalise numbers."
            )
    return kernel


KERNEL_PARTICULARS = (
    "The kernels are x'z, (gamma x'z + 1) to the power of the degree, and exp(-gamma |x - z|²). Automatic gamma is 1 "
    "over the summed variances of the prepared columns, or over their summed mean squares for the polynomial kernel."
)
