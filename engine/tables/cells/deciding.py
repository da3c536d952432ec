"""Which kind a column of text is, judged from every row."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from engine.tables.cells.clock import CLOCK_SHAPE
from engine.tables.cells.dates import DAY_FIRST, MONTH_FIRST, Dates, look_like_dates, parse_dates
from engine.tables.cells.digits import with_plain_digits
from engine.tables.cells.gaps import MAYBE_ZERO, NONE, READ_AS_GAPS, gap_marks
from engine.tables.cells.labels import read_labels
from engine.tables.cells.lookalikes import lookalike
from engine.tables.cells.notations import NOTATION_SHAPE
from engine.tables.cells.numbers import INFINITE, NUMBER_SHAPE, Numbers, parse_numbers
from engine.tables.cells.periods import are_compact_dates, are_seasons, are_serial_dates, only_look_like_quarters
from engine.tables.cells.plain import comma_numbers, plain_numbers
from engine.tables.cells.remarks import AS_LABELS, Other, Remark, Topic
from engine.tables.cells.spellings import Spellings, first_cells, matches
from engine.tables.cells.units import fitted_to
from engine.tables.column import Column, Kind, Style
from engine.tables.source import ColumnOptions

MOST_STRAY_SHARE = 0.1
FEW_STRAY_WORDS = 3
MANY_VALUES = 12
SAMPLED_ROWS = 2_000
# Where the least value is no more than this, “none” may well be the next one down.
NEAR_ZERO = 2

STRAYS = {
    "number": Topic("not_numbers", warning=True, others=(AS_LABELS,)),
    "date": Topic("not_dates", warning=True, others=(AS_LABELS,)),
}
OTHER_ORDER = Topic("other_date_order", warning=True, others=(AS_LABELS,))
_TWO_ORDERS = Topic("two_date_orders", warning=True, others=(DAY_FIRST, MONTH_FIRST))
_MIXED = {
    kind: Topic(
        "mixed_with_text", warning=True, others=(Other(f"Read as {kind}s", {"kind": kind}),), params=(("kind", kind),)
    )
    for kind in ("number", "date")
}
_AS_NUMBERS = _MIXED["number"].others
_SEASONS = Topic("seasons_kept", others=(Other("Read as months", {"kind": "date"}),))
_FROM_DIGITS = Topic("digits_as_dates", others=_AS_NUMBERS)
_CODES = {
    r"^0\d+$": Topic("leading_zeros_kept", others=_AS_NUMBERS),
    r"^\+\d{9,}$": Topic("telephone_numbers", others=_AS_NUMBERS),
    r"^-?\d{16,}$": Topic("long_numbers_kept", others=_AS_NUMBERS),
}
# In capitals these are currencies, but Rm 101 is a room and Pen 3 holds sheep.
_NUMBERED_THING = r"^(?:[Rr]m|[Pp]en|[Tt]ry|[Cc]op|[Dd]es)\.?\pZ*\d+$"
_LETTERED_CODE = r"^[A-Za-z]{0,3}-?\d+(?:-?[A-Za-z]{1,2}|\+)?$"
_NUMBER_LIKE = f"{NUMBER_SHAPE}|{NOTATION_SHAPE}|{CLOCK_SHAPE}"
_PLAIN_STYLES = {mark: Style(decimal_mark=mark) for mark in ".,"}
_NOTHING_CHOSEN = ColumnOptions("")


@dataclass(frozen=True)
class Habits:
    """How a file writes things, as far as its cells show, and what was `chosen` for the column in hand.

    A `large` table repays the loading of kernels.
    """

    decimal_mark: str | None = None
    day_first: bool | None = None
    gap_marks: frozenset[str] = frozenset()
    semicolons: bool = False
    large: bool = False
    chosen: ColumnOptions = _NOTHING_CHOSEN

    @property
    def firm_mark(self) -> bool:
        return self.chosen.decimal_mark is not None

    @property
    def firm_order(self) -> bool:
        return self.chosen.day_first is not None


@dataclass(frozen=True, eq=False)
class Reading:
    """A column, the habits that it `shows`, and whether the habits of other columns could change it."""

    column: Column
    remarks: list[Remark]
    shows: Habits = field(default_factory=Habits)
    ambiguous: bool = False


def read_cells(name: str, cells: pa.ChunkedArray, habits: Habits) -> Reading:
    first = first_cells(cells)
    if not habits.firm_mark and (found := lookalike(name, cells, first, habits.semicolons)):
        remark = Remark(found[0], name, len(cells) - cells.null_count, found[1])
        return _label_reading(Spellings.of(name, cells), habits, [remark])
    digit_dates = are_compact_dates(name, cells, first)
    compact_dates = digit_dates or are_serial_dates(name, cells)
    for mark, quick in () if compact_dates else ((".", plain_numbers), (",", comma_numbers)):
        if habits.chosen.decimal_mark in (None, mark) and (plain := quick(name, cells, first, habits.large)):
            marks = frozenset(remark.example for remark in plain.remarks if remark.topic is READ_AS_GAPS)
            column = Column(name, "number", plain.values, cells=cells, style=_PLAIN_STYLES[mark])
            return Reading(column, plain.remarks, Habits(mark if plain.shows_point else None, None, marks))
    spellings = Spellings.of(name, cells)
    reading = _read_spellings(spellings, habits, compact_dates)
    if digit_dates and reading.column.kind == "date":
        reading.remarks.extend(spellings.remark(_FROM_DIGITS, matches(spellings.texts, r"\d")))
    return reading


def value_reading(spellings: Spellings, parsed: Numbers | Dates, marked: np.ndarray) -> Reading:
    """The column as numbers or dates, with a remark on every cell that becomes a gap."""
    values, kind = parsed.values, _kind_of(parsed)
    stray_topic = STRAYS[kind]
    if isinstance(parsed, Numbers):
        style = Style(decimal_mark=parsed.decimal_mark, unit=parsed.unit)
        shows = Habits(decimal_mark=parsed.decimal_mark if parsed.shows_mark else None)
    else:
        style = Style(day_first=parsed.day_first, first_year=parsed.first_year)
        shows = Habits(day_first=parsed.day_first if parsed.shows_order else None)
        stray_topic = OTHER_ORDER if parsed.two_orders else stray_topic
    near_zero = kind == "number" and marked.any() and 0 <= np.fmin.reduce(values) <= NEAR_ZERO
    zeros = matches(spellings.texts, NONE) if near_zero else np.zeros(len(values), bool)
    remarks = [
        *spellings.remarks,
        *parsed.remarks,
        *spellings.remark(stray_topic, np.isnan(values) & ~marked),
        *spellings.remark(INFINITE, np.isinf(values)),
        *spellings.remark(MAYBE_ZERO, zeros),
        *spellings.remark(READ_AS_GAPS, marked & ~zeros & matches(spellings.texts, ".")),
    ]
    data = spellings.spread(np.where(np.isinf(values), np.nan, values), np.nan)
    shows = replace(shows, gap_marks=frozenset(spellings.texts.filter(pa.array(marked)).to_pylist()))
    return Reading(Column(spellings.name, kind, data, style=style), remarks, shows, parsed.ambiguous)


def _kind_of(parsed: Numbers | Dates) -> Kind:
    return "number" if isinstance(parsed, Numbers) else "date"


def _read_spellings(spellings: Spellings, habits: Habits, compact_dates: bool) -> Reading:
    reasons: list[Remark] = []
    if not _plainly_words(spellings, habits) and (candidates := _candidates(spellings, habits, compact_dates)):
        best, marked = (
            max(candidates, key=lambda each: spellings.rows(~np.isnan(each.values))),
            gap_marks(spellings.texts),
        )
        accepted, reasons = _judge(spellings, best, marked)
        if accepted:
            return value_reading(spellings, best, marked)
    return _label_reading(spellings, habits, reasons)


def _label_reading(spellings: Spellings, habits: Habits, reasons: list[Remark]) -> Reading:
    column, remarks, ambiguous = read_labels(spellings, habits.gap_marks, literal=habits.chosen.literal)
    if not column.level_count:
        column = Column(spellings.name, "number", np.full(len(column), np.nan))
    return Reading(column, reasons + remarks, ambiguous=ambiguous)


def _candidates(spellings: Spellings, habits: Habits, compact_dates: bool) -> list[Numbers | Dates]:
    """The readings that at least half of the filled rows look fit for."""
    texts, found = with_plain_digits(spellings.texts), list[Numbers | Dates]()
    if not matches(texts, r"\d").any():
        return found
    marked = gap_marks(texts)
    filled = spellings.rows(~marked)
    if not compact_dates and spellings.rows(matches(texts, fitted_to(texts, _NUMBER_LIKE))) * 2 >= filled:
        found.append(parse_numbers(spellings, habits.decimal_mark, habits.semicolons, habits.firm_mark))
    complete = any(not np.isnan(parsed.values[~marked]).any() for parsed in found)
    if compact_dates or (not complete and spellings.rows(look_like_dates(texts)) * 2 >= filled):
        found.append(
            parse_dates(spellings, habits.day_first, compact_dates, habits.firm_order, habits.chosen.first_year)
        )
    return found


def _plainly_words(spellings: Spellings, habits: Habits) -> bool:
    """Numbers or dates take half of the filled rows. A long column with hardly any in a sample need not be read."""
    if len(spellings.texts) < 10 * SAMPLED_ROWS:
        return False
    codes = np.random.default_rng(0).choice(spellings.codes, SAMPLED_ROWS)
    sample = Spellings.of(spellings.name, pa.chunked_array([spellings.texts.take(codes[codes < len(spellings.texts)])]))
    words = ~gap_marks(sample.texts) & ~matches(sample.texts, r"^\d+$")
    for parsed in _candidates(sample, habits, False):
        words &= np.isnan(parsed.values)
    return sample.rows(words) > 0.9 * SAMPLED_ROWS


def _judge(spellings: Spellings, parsed: Numbers | Dates, marked: np.ndarray) -> tuple[bool, list[Remark]]:
    """Whether the column is of this kind and, where it nearly is, why not."""
    read = ~np.isnan(parsed.values)
    stray = ~read & ~marked
    fitting, strays = spellings.rows(read), spellings.rows(stray)
    mixed = spellings.remark(_MIXED[_kind_of(parsed)], stray)
    share, few_words = strays / max(fitting + strays, 1), np.count_nonzero(stray) <= FEW_STRAY_WORDS
    if isinstance(parsed, Dates):
        if parsed.two_orders and share > MOST_STRAY_SHARE:
            return False, spellings.remark(_TWO_ORDERS, stray)
        if parsed.months_only and matches(spellings.texts, r"^\d{4}\D\d\d$")[stray].any():
            return False, []  # such as the season 2012-13, or week 2021-53
        if only_look_like_quarters(spellings.name, spellings.texts):
            return False, []
        if are_seasons(spellings.texts):
            return False, spellings.remark(_SEASONS, read)
    if not fitting or fitting < strays:
        return False, []
    if isinstance(parsed, Numbers) and matches(spellings.texts, _NUMBERED_THING)[read].all():
        return False, []
    if isinstance(parsed, Numbers) and matches(spellings.texts, r"^[-+]?\d+$")[read].all():
        for pattern, topic in _CODES.items():
            if codes := spellings.remark(topic, matches(spellings.texts, pattern)):
                return False, codes
        if strays > 1 and matches(spellings.texts, _LETTERED_CODE)[stray].all():
            return False, mixed if share <= MOST_STRAY_SHARE else []
    if share <= MOST_STRAY_SHARE or (strays == 1 and fitting >= 4) or (few_words and read.sum() > MANY_VALUES):
        return True, []
    return False, mixed if few_words or share <= 2 * MOST_STRAY_SHARE or parsed.remarks or _fractional(parsed) else []


def _fractional(parsed: Numbers | Dates) -> bool:
    """Whole numbers among words may all be codes, such as tickets; fractions and dates hardly are."""
    return isinstance(parsed, Dates) or bool((parsed.values[np.isfinite(parsed.values)] % 1).any())
