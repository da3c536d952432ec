"""A map of a table's rows, on which similar rows lie together."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.core import wording
from engine.core.charts import Axis, Chart, Points
from engine.core.errors import InputError
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.views import View
from engine.core.work import Work, blocks
from engine.explore.columns import colour_option, coloured
from engine.explore.structure.basis import compared_columns, made_from, without_option
from engine.explore.structure.tsne import Tsne, place_beside
from engine.predictors.nearest import NearestSearch
from engine.preprocessing.inputs import Input, raw_matrix
from engine.preprocessing.preprocessor import NORMALISE, Preprocessor, fit_preprocessor
from engine.tables.cache import remembered_for
from engine.tables.column import Column
from engine.tables.table import Table

MOST_ROWS_MAPPED = 20_000
MOST_CELLS_MAPPED = 40_000_000
MOST_ROWS_SKETCHED = 4_000
CELLS_PER_BLOCK = 2_000_000
LARGEST_UNSCALED = 1e100
TITLE = "Map of similar rows (t-SNE)"
AXES = Axis("t-SNE 1", "hidden"), Axis("t-SNE 2", "hidden")
PERPLEXITY = Setting(
    "perplexity",
    "Neighbours (perplexity)",
    "About how many rows each row tries to stay near. Fewer show fine detail, and more show broad groups.",
    kind="whole",
    default=30,
    low=2,
    high=100,
)
SEED = Setting("seed", "The seed", "Fixes the random choices.", kind="whole", default=0, high=2**32 - 1)


def _mapped_rows(columns: Sequence[Column], seed: int) -> np.ndarray:
    width = sum(min(max(each.level_count, 1), 100) for each in columns)
    return sample_rows(len(columns[0]), min(MOST_ROWS_MAPPED, max(MOST_CELLS_MAPPED // width, 1_000)), seed)


def _raw(columns: Sequence[Column], rows: np.ndarray) -> np.ndarray:
    return raw_matrix([replace(each, data=each.data[rows], cells=None) for each in columns], len(rows))


def _prepared(
    columns: Sequence[Column], rows: np.ndarray, normalise: bool, work: Work
) -> tuple[Preprocessor, np.ndarray]:
    if not normalise and any(np.nanmax(np.abs(each.data)) > LARGEST_UNSCALED for each in columns):
        raise InputError("Some numbers are too large to compare as they are; turn on Normalise numbers.")
    inputs = tuple(map(Input.of, columns))
    preprocessor, matrix = fit_preprocessor(_raw(columns, rows), inputs, "one_hot", {"normalise": normalise}, work)
    if not matrix.size or not np.ptp(matrix, axis=0).any():
        raise InputError("These rows are all alike, so there is nothing to map; use columns that vary.")
    return preprocessor, matrix


def _places(
    table: Table,
    columns: Sequence[Column],
    perplexity: int,
    normalise: bool,
    seed: int,
    show: Callable[[np.ndarray], None],
    work: Work,
) -> np.ndarray:
    """`show` is given the places of the `_mapped_rows` at each step."""
    key, rows = (tuple(each.name for each in columns), perplexity, normalise, seed), _mapped_rows(columns, seed)
    settled = 1 / (1 + (len(table) - len(rows)) / 500_000)
    # Kept until it has settled, so that choosing a colour meanwhile does not start it again.
    unfinished: dict[object, Tsne] = remembered_for(table, "unfinished map", dict)

    def find() -> np.ndarray:
        preprocessor, matrix = _prepared(columns, rows, normalise, work)
        if (tsne := unfinished.get(key)) is None:
            unfinished.clear()
            tsne = unfinished[key] = Tsne(matrix, perplexity, seed, work.part(0, settled / 10, "Finding neighbours"))
        places = np.empty((len(table), 2))
        places[rows] = mapped = tsne.settle(show, work.part(settled / 10, settled, "Letting the map settle"))
        if len(others := np.delete(np.arange(len(table)), rows)):
            search, placing = NearestSearch(matrix), work.part(settled, 1, "Placing the other rows")
            for block in blocks(len(others), CELLS_PER_BLOCK // max(matrix.shape[1], 20)):
                part = placing.part(block.start / len(others), block.stop / len(others))
                with np.errstate(over="ignore"):
                    some = preprocessor.apply(_raw(columns, others[block])).clip(-LARGEST_UNSCALED, LARGEST_UNSCALED)
                places[others[block]] = place_beside(search, mapped, some, part)
        unfinished.pop(key, None)
        return places

    places = remembered_for(table, ("map", key), find)
    work.report(1)
    return places


def embed(
    table: Table,
    method: str = "tsne",
    columns: Sequence[str] | None = None,
    *,
    perplexity: int = 30,
    normalise: bool = True,
    seed: int = 0,
    work: Work | None = None,
) -> np.ndarray:
    """Two numbers for each row. By default it uses every column but IDs, free text and constants."""
    if str(method).casefold().replace("-", "") != "tsne":
        raise InputError(f"There is no map named {wording.quoted(method)}; choose tsne.")
    options = PERPLEXITY.check(perplexity), NORMALISE.check(normalise), SEED.check(seed)
    return _places(table, compared_columns(table, columns), *options, lambda _: None, work or Work()).copy()


def _options(table: Table) -> tuple[Setting, ...]:
    return colour_option(table), without_option(table), PERPLEXITY, replace(NORMALISE, advanced=False)


def _picture(table: Table, chosen: Values, work: Work) -> Chart:
    columns, colour = compared_columns(table, without=chosen["without"]), chosen["colour"]
    rows = _mapped_rows(columns, 0)
    shown = sample_rows(len(rows), MOST_ROWS_SKETCHED, 0)
    blank = Chart(TITLE, *AXES, (), "The map is settling: similar rows are drawing together.", equal_axes=True)
    sketch = coloured(blank, Points(shown, shown, rows=rows[shown]), table, colour)

    def show(places: np.ndarray) -> None:
        (points,) = sketch.layers
        assert isinstance(points, Points)
        work.sketch(lambda: replace(sketch, layers=(replace(points, x=places[shown, 0], y=places[shown, 1]),)))

    x, y = _places(table, columns, chosen["perplexity"], chosen["normalise"], 0, show, work).T.copy()
    warning = "Distances between groups mean little."
    caption = f"Each point is a row, and rows that lie close together are alike. {warning}"
    caption += f" So do the groups' sizes and the directions.{made_from(table, columns)}"
    if gaps := sum(each.gap_count for each in columns if each.continuous):
        caption += f" The median stands in for {wording.count(gaps, 'gap')}."
    if len(rows) < len(table):
        caption += f" A sample of {len(rows):,} rows was mapped; each other row lies among its nearest of those."
    if any(each.name == colour for each in columns):
        caption += f" {wording.quoted(colour)} helped to place the rows; leave it out to see if they part unaided."
    chart = replace(blank, caption=caption, footnote=warning)
    return coloured(chart, Points(x, y, rows=np.arange(len(table))), table, colour)


TSNE = View("tsne", "t-SNE map", "Every row as a point, with similar rows close together.", _picture, _options)
