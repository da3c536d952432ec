"""From a row's raw values to its prepared ones, as `Preprocessor.apply` does it."""

from collections.abc import Sequence

from engine.export.spreadsheet.book import Book, literal
from engine.preprocessing.categories import NO_SLOT, Category, Ranking
from engine.preprocessing.inputs import Input
from engine.preprocessing.powers import factors_of
from engine.preprocessing.preprocessor import Preprocessor
from engine.preprocessing.target_statistics import TargetStatistic
from engine.tables.cells.dates import SERIAL_OF_1970
from engine.tables.column import DAY

# Of Unix seconds. Each counts from 0.
DATE_CODES = {
    "month": f"MONTH(INT({{}}/{DAY})+{SERIAL_OF_1970})-1",
    "weekday": f"MOD(INT({{}}/{DAY})+3,7)",
    "hour": "MOD(INT({}/3600),24)",
}


def prepare(book: Book, preprocessor: Preprocessor, inputs: tuple[Input, ...], raw: Sequence[str]) -> list[str]:
    """The cells are side by side."""
    book.expect(steps=preprocessor.expanded_width)
    names = iter(preprocessor.expanded_names(inputs))
    slots = [_slot(book, category, category.title(inputs), raw) for category in preprocessor.categories]
    ranks = {each.source: _rank(book, each, inputs[each.source].name, raw) for each in preprocessor.rankings}
    numbers = [ranks.get(source, raw[source]) for source in preprocessor.sources]
    if preprocessor.coding == "native":
        categories = [f'IF({slot}={NO_SLOT},"",{slot})' for slot in slots]
        statistics = [_statistic(book, each, inputs[each.source].name, raw) for each in preprocessor.statistics]
        return [book.add(next(names), formula) for formula in (*numbers, *categories, *statistics)]

    cells: list[str] = []

    def add_scaled(formula: str) -> None:
        centre, scale = literal(preprocessor.centres[len(cells)]), literal(preprocessor.scales[len(cells)])
        cells.append(book.add(f"{next(names)}, scaled", f"({formula}-{centre})/{scale}"))

    for number, fill in zip(numbers, preprocessor.fills, strict=True):
        add_scaled(f'IF({number}="",{literal(fill)},{number})')
    for term in preprocessor.powers:
        add_scaled("*".join(cells[factor] for factor in factors_of(term)))
    for category, cell in zip(preprocessor.categories, slots, strict=True):
        own = range(preprocessor.first_slot, len(category.names))
        cells += [book.add(next(names), f"IF({cell}={slot},1,0)") for slot in own]
    if (components := preprocessor.components) is None:
        return cells
    centred = f"{book.span(cells)}-{book.weights('Centre of the components', components.centre)}"
    directions = (book.weights("Component", direction) for direction in components.loadings.T)
    return book.add_all("Component", (f"SUMPRODUCT({centred},{direction})" for direction in directions))


def _rank(book: Book, ranking: Ranking, name: str, raw: Sequence[str]) -> str:
    ranks = book.table(f"{name}: step", [ranking.ranks[-1], *ranking.ranks[:-1]])
    rank = f"INDEX({ranks},{raw[ranking.source]}+1)"
    return book.add(f"{name}: step", f'IF({rank}=0,"",{rank})')


def _statistic(book: Book, statistic: TargetStatistic, name: str, raw: Sequence[str]) -> str:
    values = book.table(f"{name}: usual answer", [statistic.values[-1], *statistic.values[:-1]])
    return f"INDEX({values},{raw[statistic.source]}+1)"


def _slot(book: Book, category: Category, title: str, raw: Sequence[str]) -> str:
    """The table starts with the slot of an unseen label, and ends with that of a gap."""
    slots, value = book.table(f"{title}: slot", [category.slots[-1], *category.slots[:-1]]), raw[category.source]
    if category.masks is not None:  # not by MOD, which Excel cannot do for large numbers
        value = f"INT({value}/2^{category.bit})-2*INT({value}/2^{category.bit + 1})+1"
    elif category.part:
        value = f'IF({value}="",{len(category.slots) - 1},{DATE_CODES[category.part].format(value)}+1)'
    return book.add(f"{title}: slot", f"INDEX({slots},{value}+1)")
