"""Principal components of a table's numbers: scores, loadings and scree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Bars, Chart, Labels, Line, Points
from engine.core.compiled import serial_blas
from engine.core.errors import InputError
from engine.core.settings import Setting, Values, choices
from engine.core.views import View
from engine.core.work import Work
from engine.explore.columns import colour_option, coloured
from engine.preprocessing.inputs import Input, raw_matrix
from engine.preprocessing.pca import Components, principal_components
from engine.preprocessing.preprocessor import Preprocessor, fit_preprocessor
from engine.preprocessing.screening import unsuitable
from engine.tables.column import Column
from engine.tables.table import Table

MOST_COMPONENTS = 30
MOST_ARROWS = 12


@dataclass(frozen=True, eq=False)
class Projection:
    """`matrix` holds the named columns with gaps filled and, if asked, normalised."""

    names: tuple[str, ...]
    preprocessor: Preprocessor
    matrix: np.ndarray
    components: Components

    @property
    def loadings(self) -> np.ndarray:
        return self.components.loadings

    @property
    def shares(self) -> np.ndarray:
        return self.components.shares

    @property
    def scores(self) -> np.ndarray:
        return self.components.project(self.matrix)

    def scores_on(self, place: int) -> np.ndarray:
        return self.matrix @ self.loadings[:, place] - self.components.centre @ self.loadings[:, place]

    def axis_label(self, place: int) -> str:
        return f"Component {place + 1} ({wording.percent(self.shares[place])} of the variation)"


def project(columns: Sequence[Column], normalise: bool, most: int, work: Work) -> Projection:
    raw, inputs = raw_matrix(columns, len(columns[0])), tuple(map(Input.of, columns))
    try:
        with serial_blas(), np.errstate(over="raise"):
            preprocessor, matrix = fit_preprocessor(raw, inputs, "one_hot", {"normalise": normalise}, work)
            components = principal_components(matrix, most, work)
    except FloatingPointError:
        raise InputError("Some numbers are too large to compare as they are; turn on Normalise.") from None
    return Projection(tuple(column.name for column in columns), preprocessor, matrix, components)


def pca(table: Table, columns: Sequence[str] | None = None, normalise: bool = True) -> Projection:
    """Every component of the named number columns; by default, of all but IDs and constants. Gaps take the median."""
    chosen = _measurements(table) if columns is None else [table[name] for name in columns]
    if not chosen or not all(column.continuous for column in chosen):
        raise InputError("Principal components need columns of numbers; choose only those.")
    return project(chosen, normalise, len(chosen), Work())


def _measurements(table: Table, without: str | None = None) -> list[Column]:
    columns = [column for column in table.columns if column.kind == "number" and not unsuitable(column)]
    if len(columns) < 2 or len(table) < 3:
        raise InputError("Principal components need at least two columns of numbers that vary, and three rows.")
    others = [column for column in columns if column.name != without]
    return others if len(others) >= 2 else columns


def _options(table: Table) -> tuple[Setting, ...]:
    places = tuple(
        (place, f"Component {place}") for place in range(1, min(len(_measurements(table)), len(table), 10) + 1)
    )
    on_plane = ("show", ("scores", "loadings"))
    return (
        Setting(
            "show",
            "Show",
            "Scores place the rows; loadings, the columns; the scree, what each component holds.",
            kind="choice",
            default="scores",
            choices=choices(scores="Scores (rows)", loadings="Loadings (columns)", scree="Scree (shares)"),
        ),
        Setting(
            "across",
            "Across",
            "The component on the horizontal axis.",
            kind="choice",
            default=1,
            choices=places,
            when=on_plane,
        ),
        Setting(
            "up", "Up", "The component on the vertical axis.", kind="choice", default=2, choices=places, when=on_plane
        ),
        colour_option(table, when=("show", ("scores",))),
        Setting(
            "normalise",
            "Normalise",
            "Without it, the column with the largest numbers dominates.",
            kind="flag",
            default=True,
        ),
    )


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    # A column that colours the points must not also place them, or it would seem to be explained.
    columns = _measurements(table, without=chosen["colour"])
    projection = project(columns, chosen["normalise"], MOST_COMPONENTS, work)
    basis = f" Made from {wording.names(projection.names, most=8)}."
    if gaps := sum(column.gap_count for column in columns):
        basis += f" The median stands in for {wording.count(gaps, 'gap')}."
    if chosen["show"] == "scree":
        return _scree(projection, basis)
    across, up = (min(chosen[side], len(projection.shares)) - 1 for side in ("across", "up"))
    axes = Axis(projection.axis_label(across)), Axis(projection.axis_label(up))
    if chosen["show"] == "loadings":
        x, y = projection.loadings[:, across], projection.loadings[:, up]
        longest = np.argsort(-np.hypot(x, y), kind="stable")[:MOST_ARROWS]
        some = f" The {MOST_ARROWS} longest are shown." if len(x) > MOST_ARROWS else ""
        arrows = Labels(x[longest], y[longest], tuple(projection.names[place] for place in longest), "accent", True)
        caption = f"Columns whose arrows point the same way rise together; a longer arrow counts for more.{some}"
        return Chart("Principal components: loadings", *axes, (arrows,), caption + basis, equal_axes=True)
    chart = Chart(
        "Principal components: scores", *axes, (), f"Rows that lie close together have similar numbers.{basis}"
    )
    points = Points(projection.scores_on(across), projection.scores_on(up), rows=np.arange(len(table)))
    return coloured(chart, points, table, chosen["colour"])


def _scree(projection: Projection, basis: str) -> Chart:
    places, shares = np.arange(1.0, len(projection.shares) + 1), projection.shares * 100
    return Chart(
        "Principal components: scree",
        Axis("Component", "whole"),
        Axis("Share of the variation (%)", span=(0, 104)),
        (Bars(places, shares, name="Each"), Line(places, np.cumsum(shares), "Together", 1, dots=True)),
        f"The first two components hold {wording.percent(projection.shares[:2].sum())} of the variation.{basis}",
    )


PCA = View("pca", "PCA", "All the numbers at once, along their main directions.", _picture, _options)
