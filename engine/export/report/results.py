"""The results of analyses as pins for the report, and as a Word file of their own."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

from engine.analyses.analysis import Result
from engine.core.charts import Chart, Picture
from engine.core.work import Work
from engine.export.report.blocks import (
    FINDING,
    METHODS,
    WARNING,
    Block,
    Items,
    Plot,
    Report,
    Text,
    grid_of,
    written_today,
)
from engine.export.report.word import write_word
from engine.storage.destinations import WORD, AnyPath
from engine.storage.project import Pin, lineage_of, pinned
from engine.tables.table import Table

MOST_ROWS_IN_WORD = 2_000


def pins_of(result: Result, table: Table) -> tuple[Pin, ...]:
    """Its tables and its main chart. The first caption has the answer and the notes, and the last the methods."""
    pictures: list[Picture] = [*result.tables, *result.charts[:1]]
    notes = [WARNING * note.warning + note.statement for note in result.notes]
    pins = []
    for picture in pictures:
        lines = [picture.caption]
        lines += [FINDING + result.summary, *notes] if picture is pictures[0] else []
        lines += [METHODS + result.methods] if picture is pictures[-1] and result.methods else []
        caption = "\n".join(filter(None, dict.fromkeys(lines)))
        pins.append(pinned(picture, caption, table.name, lineage=lineage_of(table)))
    return tuple(pins)


def save_word(
    results: Sequence[Result],
    path: AnyPath,
    draw: Callable[[Chart], bytes],
    work: Work | None = None,
    *,
    replace: bool = False,
) -> None:
    """`draw` gives a PNG, which is printed at 300 dpi, or smaller to fit the page.

    It is called on this thread, for each of the results' `charts`, so it may look up pictures drawn beforehand.
    """
    WORD.check(path, replace)
    write_word(_report_of(results), path, lambda plot: draw(plot.chart), work or Work())


def _report_of(results: Sequence[Result]) -> Report:
    title, tables, figures = results[0].title if len(results) == 1 else "Results", count(1), count(1)
    blocks: list[Block] = [Text(title, "title"), written_today()]
    for result in results:
        blocks += [Text(result.title, "heading")] if len(results) > 1 else []
        blocks += _blocks(result, tables, figures)
    return Report(title, tuple(blocks))


def _blocks(result: Result, tables: Iterator[int], figures: Iterator[int]) -> Iterator[Block]:
    yield Text(result.summary)
    yield from (Text(note.statement, "warning") for note in result.notes if note.warning)
    for sheet in result.tables:
        yield Text(f"Table {next(tables)}. {sheet.title}", "table_title")
        yield grid_of(sheet, sheet.caption, most=MOST_ROWS_IN_WORD)
    for chart in result.charts:
        stop = "" if chart.title.endswith((".", "?", "!")) else "."
        yield Plot(chart, f"Figure {next(figures)}. {chart.title}{stop} {chart.caption}".strip())
    if remarks := tuple(note.statement for note in result.notes if not note.warning):
        yield from (Text("Notes", "subheading"), Items(remarks))
    if result.methods:
        yield from (Text("Methods", "subheading"), Text(result.methods))
