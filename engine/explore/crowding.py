"""Where the rows crowd together on two columns: a 2-D density."""

import numpy as np
from scipy import ndimage

from engine.core import wording
from engine.core.charts import Chart, Points, Scale, Surface
from engine.core.errors import InputError
from engine.core.settings import Setting, Values
from engine.core.views import View
from engine.core.work import Work
from engine.explore.columns import continuous_columns, left_out, pair_options
from engine.explore.interest import best_first
from engine.explore.scales import drawable, log_options, restored, scaled_axis, straightened
from engine.tables.table import Table

CELLS = 256
NAME = "Density (% of the peak)"


def _options(table: Table) -> tuple[Setting, ...]:
    columns = continuous_columns(table, 2)
    return (
        *pair_options([each.name for each in columns], best_first(columns)),
        Setting(
            "smoothing",
            "Bandwidth ×",
            "As a multiple of the usual one. Wider bumps give a smoother picture.",
            kind="number",
            default=1.0,
            low=0.1,
            high=4,
            log=True,
            slider=True,
        ),
    )


def _cells(values: np.ndarray, smoothing: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Each value's cell, the span of the cells, and Scott's bandwidth in cells."""
    low, extent = values.min(), np.ptp(values)
    shares = (values - low) / extent
    bandwidth = shares.std(ddof=1) * len(values) ** (-1 / 6) * smoothing
    margin = max(2 * bandwidth, 0.02)
    cells = ((shares + margin) / (1 + 2 * margin) * CELLS).astype(np.intp)
    return cells, low + np.array([-margin, 1 + margin]) * extent, bandwidth / (1 + 2 * margin) * CELLS


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    sides = [(table[chosen[side]], bool(chosen.get(f"log_{side}"))) for side in "xy"]
    rows, gaps, footnote = drawable(*sides)
    cells, spans, bandwidths = [], [], []
    for column, log in sides:
        values = straightened(column.data[rows], log)
        if values.min() == values.max():
            raise InputError(f"{wording.quoted(column.name)} does not vary in these rows; choose another column.")
        cell, span, bandwidth = _cells(values, chosen["smoothing"])
        low, high = restored(span, log).tolist()
        cells.append(cell)
        spans.append((low, high))
        bandwidths.append(bandwidth)
    counts = np.bincount(cells[1] * CELLS + cells[0], minlength=CELLS**2).reshape(CELLS, CELLS)
    heights = ndimage.gaussian_filter(counts.astype(float), bandwidths[::-1], mode="constant")
    (across, _), (up, _) = sides
    return Chart(
        f"Density of {up.name} against {across.name}",
        scaled_axis(*sides[0]),
        scaled_axis(*sides[1]),
        (
            Surface(100 * heights / heights.max(), spans[0], spans[1], NAME, even_as_drawn=True),
            Points(across.data[rows], up.data[rows], colour=1, rows=rows, latent=True),
        ),
        f"The lighter the colour, the more of the {wording.count(len(rows), 'row')} lie there.",
        scale=Scale(NAME, 0, 100),
        footnote=(footnote + left_out(gaps)).strip(),
    )


DENSITY = View("density", "2-D density", "Where rows crowd together on two numbers.", _picture, _options, log_options)
