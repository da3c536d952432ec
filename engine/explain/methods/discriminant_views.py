"""The classes as discriminant analysis sees them: along its own axes, and as ellipses over two inputs."""

import numpy as np
from scipy.special import logit

from engine.algorithms.discriminant import LDA, discriminant_axes
from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Layer, Line, Points
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values, choices
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explore import density
from engine.explore.columns import axis_of
from engine.predictors.decision import EVEN, moved
from engine.predictors.linear import Linear
from engine.predictors.model import Model
from engine.predictors.predictor import apply_link
from engine.training.run import Run

MOST_POINTS, MOST_BINS, MOST_CLASSES_WITH_BOTH = 2_500, 50, 5
# The circle that holds 95% of a standard normal cloud in two dimensions.
_ANGLES = np.linspace(0, 2 * np.pi, 121)
CIRCLE = np.sqrt(-2 * np.log(0.05)) * np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def _ellipses(plane: np.ndarray, answers: np.ndarray, shared: bool, dashed: bool = False) -> list[Line]:
    """One for each class, around its mean: from its own covariance, or from that pooled over the classes."""
    unit = np.abs(plane).max(axis=0)
    unit[unit == 0] = 1
    codes, counts = np.unique(answers, return_counts=True)
    clouds = [plane[answers == code] / unit for code in codes]
    covariances = [np.cov(cloud.T, ddof=0) for cloud in clouds]
    if shared:
        covariances = [np.average(covariances, axis=0, weights=counts)] * len(codes)
    lines = []
    for code, cloud, covariance in zip(codes, clouds, covariances, strict=True):
        variances, directions = np.linalg.eigh(covariance)
        x, y = (cloud.mean(axis=0)[:, None] + directions * np.sqrt(np.maximum(variances, 0)) @ CIRCLE) * unit[:, None]
        lines.append(Line(x, y, colour=int(code), dashed=dashed))
    return lines


def _points(plane: np.ndarray, answers: np.ndarray, rows: np.ndarray) -> tuple[Points, str]:
    some = sample_rows(len(plane), MOST_POINTS, 0)
    remark = f" The points are {MOST_POINTS:,} rows drawn at random." if len(some) < len(plane) else ""
    return Points(plane[some, 0], plane[some, 1], groups=answers[some], rows=rows[some]), remark


def _projection(run: Run, chosen: Values, work: Work) -> Chart:
    model = run.model
    if not isinstance(model.predictor, Linear):
        raise InputError("No input varies, so there is no axis that parts the classes; choose other inputs.")
    data = run.pipeline.training_problem(work)
    centre, directions, shares = discriminant_axes(data, run.pipeline.settings, work)
    if not len(shares):
        raise InputError("The classes have the same mean on every input, so no axis parts them; choose other inputs.")
    places = data.matrix @ directions[:, :2] - centre @ directions[:, :2]
    if len(shares) == 1:
        boundary = None
        if data.classes == 2:
            weights = model.predictor.weights[:, 0]
            stretch = weights @ directions[:, 0] / (directions[:, 0] @ directions[:, 0])
            boundary = float(
                (_log_odds_at_boundary(model) - centre @ weights - model.predictor.intercepts[0]) / stretch
            )
        return _histograms(run, places[:, 0], data.answers, boundary)
    points, remark = _points(places, data.answers, run.dataset.rows)
    x, y = (Axis(f"Discriminant {axis + 1} ({wording.percent(shares[axis])} of the separation)") for axis in (0, 1))
    caption = (
        "The training rows, seen from the direction that parts the classes best. Each ellipse would hold 95% of a "
        "bell-shaped class; classes whose ellipses overlap are easily confused."
    )
    if len(shares) > 2:
        caption += f" The model also uses {wording.count(len(shares) - 2, 'further axis', 'further axes')}."
    layers: tuple[Layer, ...] = (points, *_ellipses(places, data.answers, shared=False))
    title = f"{model.target} on the discriminant axes"
    return Chart(title, x, y, layers, caption, model.classes, model.target, footnote=remark.strip())


def _log_odds_at_boundary(model: Model) -> float:
    """Of the second class, before calibration."""
    positive, threshold = moved(model.cut) or (1, EVEN)
    wanted = threshold if positive else 1 - threshold
    if model.calibration is None or wanted == EVEN:
        return float(logit(wanted))
    scores = np.sinh(np.linspace(-6, 6, 2_001))
    return float(np.interp(wanted, model.adjust(apply_link("sigmoid", scores[:, None]))[:, 1], scores))


def _histograms(run: Run, places: np.ndarray, answers: np.ndarray, boundary: float | None) -> Chart:
    model = run.model
    edges = density.bin_edges(places, min(density.rule_bins(places, "root"), MOST_BINS))
    width, centres = float(edges[1] - edges[0]), edges[:-1] / 2 + edges[1:] / 2
    counts = np.array([density.bin_counts(places[answers == code], edges) for code in range(len(model.classes))])
    percents = 100 * counts / counts.sum(axis=1, keepdims=True)
    layers: list[Layer] = [
        Bars(centres, percents[code], width, label, code, translucent=True) for code, label in enumerate(model.classes)
    ]
    caption = "The training rows along the one axis that parts the classes best. The less they overlap, the better."
    if boundary is not None and edges[0] <= boundary <= edges[-1]:
        layers.append(Line(np.full(2, boundary), np.array([0, percents.max()]), "Boundary", "ink", dashed=True))
        caption += f" To the right of the boundary the model answers {wording.quoted(model.classes[1])}."
    return Chart(
        f"{model.target} on the discriminant axis",
        Axis("Discriminant (standard deviations within a class)"),
        Axis("Share of the class (%)"),
        tuple(layers),
        caption,
        model.classes,
        model.target,
    )


def _ellipse_options(run: Run) -> tuple[Setting, ...]:
    names = [each.name for each in run.dataset.columns if each.continuous]
    if len(names) < 2:
        raise InputError("Ellipses need two inputs that are numbers; add some to the inputs.")
    # A number with two values, such as yes and no, has no bell shape to show.
    two_valued = {each.name for each in run.dataset.columns if len(np.unique(each.data[:1_000])) <= 2}
    ranked = sorted(names, key=lambda name: (name in two_valued, -run.dataset.associations[name]))
    own = "shared" if run.algorithm == LDA.key else "separate"
    return (
        pick("x", "Across", "The input on the horizontal axis.", names, ranked[0]),
        pick("y", "Up", "The input on the vertical axis.", names, ranked[1]),
        Setting(
            "shapes",
            "Shapes",
            "LDA gives all classes one shape, and QDA gives each its own.",
            kind="choice",
            default="both" if len(run.model.classes) <= MOST_CLASSES_WITH_BOTH else own,
            choices=choices(both="Both", shared="Shared (LDA)", separate="Separate (QDA)"),
        ),
    )


def _class_ellipses(run: Run, chosen: Values, work: Work) -> Chart:
    dataset, model = run.dataset, run.model
    across, up = (next(each for each in dataset.columns if each.name == chosen[side]) for side in ("x", "y"))
    if across is up:
        raise InputError("Both axes show the same input; choose two different ones.")
    placed = ~(across.gaps | up.gaps)
    if not placed.any():
        raise InputError("No row has a value for both of these inputs; choose others.")
    plane, answers = np.column_stack([across.data, up.data])[placed], dataset.answer_column.data[placed]
    points, remark = _points(plane, answers, dataset.rows[placed])
    both = chosen["shapes"] == "both"
    shared = run.algorithm == LDA.key if both else chosen["shapes"] == "shared"
    meanings = {True: "one shape shared by all classes, as in LDA", False: "each class's own shape, as in QDA"}
    lines, key = _ellipses(plane, answers, shared), f"Ellipses: {meanings[shared]}."
    caption = "Each ellipse would hold 95% of a bell-shaped class."
    if both:
        lines += _ellipses(plane, answers, not shared, dashed=True)
        key = f"Solid: {meanings[shared]}. Dashed: {meanings[not shared]}."
        caption += " Where solid and dashed agree, LDA is enough; where they differ much, QDA may do better."
    if hidden := int(np.count_nonzero(~placed)):
        remark += f" Left out for a gap: {wording.count(hidden, 'row')}."
    return Chart(
        f"The shape of each class of {model.target}",
        axis_of(across),
        axis_of(up),
        (points, *lines),
        caption,
        model.classes,
        model.target,
        footnote=key + remark,
    )


DISCRIMINANTS = View("discriminants", "Projection", "The rows along the axes that part the classes best.", _projection)
CLASS_ELLIPSES = View(
    "class_ellipses", "Ellipses", "Each class's cloud over two inputs.", _class_ellipses, _ellipse_options
)
