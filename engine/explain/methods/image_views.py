"""What a convolutional network looks for, and the images or signals that it got wrong."""

from collections.abc import Sequence

import numpy as np

from engine.algorithms.networks.layout import gallery_of
from engine.core import wording
from engine.core.charts import Axis, Chart, Gallery, Scale
from engine.core.errors import InputError
from engine.core.settings import Setting, Values
from engine.core.views import View, pick
from engine.core.work import Work
from engine.explain.results.class_results import tested
from engine.predictors.network import Network
from engine.preprocessing.matching import find_columns, match_inputs
from engine.tables.table import Table
from engine.training.run import Run

HIDDEN = Axis(kind="hidden")
MOST_FILTERS = 64
MOST_MISJUDGED = 24
MOST_SIGNALS = 12
WEIGHTS = "weights"


def _network(run: Run) -> Network:
    if not isinstance(run.model.predictor, Network):
        raise InputError("The inputs gave this model nothing to learn, so it has no layers to show.")
    return run.model.predictor


def _convolutions(run: Run) -> list[int]:
    """Their places among the layers, from 1."""
    found = [place for place, layer in enumerate(_network(run).layers, 1) if layer.kind == "convolution"]
    if not found:
        raise InputError("This network has no convolution, and so no filters; add one to its layers.")
    return found


def _raw_rows(run: Run, table: Table, rows: np.ndarray) -> np.ndarray:
    inputs = run.model.inputs
    columns = find_columns([each.name for each in inputs], table)
    return match_inputs(inputs, Table(tuple(column.take(rows) for column in columns)))[0]


def _filter_options(run: Run) -> tuple[Setting, ...]:
    depths = _convolutions(run)
    shows = ((WEIGHTS, "The first filters"), *((depth, f"What layer {depth} finds") for depth in depths))
    return (
        Setting("show", "Show", "The filters, or where they respond.", kind="choice", default=WEIGHTS, choices=shows),
        Setting(
            "row",
            "In row",
            "The row of the table that is passed through the network.",
            kind="whole",
            default=1,
            low=1,
            high=len(run.dataset.table),
            when=("show", tuple(depths)),
        ),
    )


def _filters(run: Run, chosen: Values, work: Work) -> Chart:
    return _weights(run) if chosen["show"] == WEIGHTS else _responses(run, chosen["show"], chosen["row"])


def _weights(run: Run) -> Chart:
    network, depth = _network(run), _convolutions(run)[0]
    layer, signals = network.layers[depth - 1], len(network.image_columns) == 1
    filters = layer.weights.T.reshape(len(layer.biases), *layer.window, -1)
    count, channels = len(filters), filters.shape[-1]
    headings: tuple[str, ...] = ("Filter",)
    texts: list[tuple[str, ...]] = [(str(place + 1),) for place in range(count)]
    if channels > 1 and not signals:
        filters = np.moveaxis(filters, -1, 1).reshape(-1, *layer.window, 1)
        headings = ("Filter", "Channel")
        texts = [(*text, str(channel + 1)) for text in texts for channel in range(channels)]
    reach = float(np.abs(filters).max()) or 1.0
    gallery = Gallery(
        filters[:MOST_FILTERS],
        "Weight",
        (-reach, reach),
        headings,
        tuple(texts[:MOST_FILTERS]),
        tuple(f"{each.lower()} {{}}" for each in headings),
        signals,
    )
    caption = (
        "Each filter slides along the signal and responds where the signal has its shape."
        if signals
        else "Each filter slides over the image. It responds where high values lie under its red and low values "
        "under its blue, so red beside blue finds an edge."
    )
    return Chart(
        f"The {wording.count(count, 'filter')} learned by layer {depth}",
        *(HIDDEN, HIDDEN, (gallery,), caption),
        scale=None if signals else Scale("Weight", -reach, reach, diverging=True),
        footnote=_first_few(texts),
    )


def _responses(run: Run, depth: int, row: int) -> Chart:
    network, signals = _network(run), len(_network(run).image_columns) == 1
    matrix = run.model.preprocessor.apply(_raw_rows(run, run.dataset.table, np.array([row - 1])))
    maps = np.moveaxis(network.responses(matrix, depth), -1, 0)[:, 0, ..., None]
    texts = [(str(place + 1),) for place in range(len(maps))]
    low = float(maps.min())
    span = low, float(maps.max()) if maps.max() > low else low + 1
    gallery = Gallery(
        maps[:MOST_FILTERS], "Response", span, ("Filter",), tuple(texts[:MOST_FILTERS]), ("filter {}",), signals
    )
    return Chart(
        f"What layer {depth} finds in row {row:,}",
        *(HIDDEN, HIDDEN, (gallery,)),
        f"Each picture is {'high' if signals else 'bright'} where one filter found its pattern in this row.",
        scale=None if signals else Scale("Response", *span),
        footnote=_first_few(texts),
    )


def _first_few(pictures: Sequence[object]) -> str:
    return f"The first {MOST_FILTERS} of {len(pictures):,} are shown." if len(pictures) > MOST_FILTERS else ""


def _misjudged_options(run: Run) -> tuple[Setting, ...]:
    if not run.model.classes:
        return ()
    return (pick("actual", "Really", "Shows only the mistakes on one class.", run.model.classes, none="Any class"),)


def _misjudged(run: Run, chosen: Values, work: Work) -> Chart:
    network, held_out, preprocessor = _network(run), tested(run), run.model.preprocessor
    signals = len(network.image_columns) == 1
    noun, most = ("signal", MOST_SIGNALS) if signals else ("image", MOST_MISJUDGED)
    classes = held_out.classes
    if chosen.get("actual") is not None:
        held_out = held_out.take(held_out.actual == classes.index(chosen["actual"]))
    judged = wording.count(len(held_out), f"test {noun}")
    if classes:
        wrong, sureness = (
            np.flatnonzero(held_out.losses()),
            held_out.outputs[np.arange(len(held_out)), held_out.predicted],
        )
        if not len(wrong):
            among = "" if chosen["actual"] is None else f" of {wording.quoted(chosen['actual'])}"
            raise InputError(
                f"No test {noun}{among} was misjudged; {wording.count(len(held_out), 'was', 'were')} tested."
            )
        worst = wrong[np.argsort(-sureness[wrong], kind="stable")[:most]]
        answers: list[tuple[str, ...]] = [
            (classes[actual], classes[predicted], wording.percent(sure))
            for actual, predicted, sure in zip(
                held_out.actual[worst], held_out.predicted[worst], sureness[worst], strict=True
            )
        ]
        title = f"Misjudged {noun}s"
        caption = (
            f"{len(wrong):,} of {judged} went wrong, shown with the surest mistake "
            "first. Where you agree with the model, the label in the table may be wrong."
        )
        footnote = f"The {len(worst)} surest of {len(wrong):,} mistakes are shown." if len(worst) < len(wrong) else ""
    else:
        worst = np.argsort(-held_out.losses(), kind="stable")[:most]
        years = wording.are_years(held_out.actual.min(), held_out.actual.max(), run.model.target)
        answers = [
            (wording.number(actual, year=years), wording.number(predicted, year=years))
            for actual, predicted in zip(held_out.actual[worst], held_out.predicted[worst], strict=True)
        ]
        title, footnote = f"The {noun}s missed by most", ""
        caption = f"The {len(worst):,} largest misses among {judged}, the largest first."
    rows = held_out.rows[worst]
    images = _raw_rows(run, run.tested_table, rows)[:, preprocessor.sources[network.image_columns]]
    texts = tuple((*answer[:2], str(row + 1), *answer[2:]) for answer, row in zip(answers, rows, strict=True))
    patterns = {"Actual": "is {}", "Predicted": "said {}", "Table row": "row {}"}
    gallery = gallery_of(images, (*patterns, "Probability")[: len(texts[0])], texts, tuple(patterns.values()))
    return Chart(title, HIDDEN, HIDDEN, (gallery,), caption, footnote=footnote)


FILTERS = View("filters", "Filters", "The patterns that the network learned to look for.", _filters, _filter_options)
MISJUDGED = View(
    "misjudged", "Misjudged", "The images or signals that the model got most wrong.", _misjudged, _misjudged_options
)
