"""From what is typed on the Predict sheet to a model's raw values, and a note on whatever is amiss.

Columns are found by their headings and rows by their numbers, never by a reference to a single cell. So a table may
be pasted with its own headings, and rows may be cut, sorted or deleted, without any formula losing its place.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core import wording
from engine.export.spellings import GAP_MARKS, label_spellings, numbers_for_gaps
from engine.export.spreadsheet.book import ROW, WORKING, Book, literal
from engine.preprocessing.inputs import Input
from engine.preprocessing.labels import separators_for
from engine.tables.cells.dates import SERIAL_OF_1970
from engine.tables.cells.gaps import ZERO_WORDS
from engine.tables.cells.units import PERCENT
from engine.tables.cells.words import NONE_CHOSEN
from engine.tables.column import DAY
from engine.tables.table import loose_name

# The workbook's name for the part of the Predict sheet that takes rows, with its headings.
TYPED = "Typed"
HEADINGS = f"INDEX({TYPED},1,0)"
UNREADABLE = '"unreadable"'
NUMBER_GAP_MARKS = (*GAP_MARKS, "NA", "none", "missing", "unknown", "-", "–", ".")
UNSEEN_CODE = 0


class Formula(str):
    """A formula among the stored values, as opposed to text."""


@dataclass(frozen=True)
class Typed:
    """`cells` hold a number, Unix seconds or a label, by column name. `trouble` is a formula for the row's note."""

    cells: dict[str, str]
    in_use: str
    trouble: str
    has_gaps: str


def read_row(book: Book, columns: Sequence[Input]) -> Typed:
    """Leaves the book guarded, so that nothing more is worked out for a row that is empty or in trouble."""
    columns = sorted(columns, key=lambda each: not each.continuous)
    names = book.table("Column", [each.name for each in columns])
    found = [_place(_entry(names, place), book.text(loose_name(each.name))) for place, each in enumerate(columns)]
    places = book.table("Place among the headings", found)
    lost = f'"Head one column “"&INDEX({names},MATCH(0,{places},0))&"”."'
    in_use = book.add("Row in use", f"COUNTA(INDEX({TYPED},{ROW},0))>0")
    book.guard = book.add("Headings found", f"AND({in_use},MIN({places})>0)")
    own_marks = [mark for each in columns if each.continuous for mark in each.style.gap_marks]
    marks = book.table("Mark for a gap", sorted({mark.lower() for mark in (*NUMBER_GAP_MARKS, *own_marks)}))
    cells = [
        book.add(each.name, _value(each, f"INDEX({TYPED},{ROW},{_entry(places, place)})", marks))
        for place, each in enumerate(columns)
    ]
    trouble = '""'
    if numbers := [each for each in columns if each.continuous]:
        advice = [f"{wording.quoted(each.name)} must be a {each.kind}." for each in numbers]
        first = f"MATCH({UNREADABLE},{book.span(cells[: len(numbers)])},0)"
        trouble = f'IFERROR(INDEX({book.table("Advice", advice)},{first}),"")'
    headed, book.guard = book.guard, in_use
    trouble = book.add("Trouble", f"IF({headed},{trouble},{lost})")
    book.guard = ""
    book.guard = book.add("Ready", f'AND({in_use},{trouble}="")')
    by_name = {each.name: cell for each, cell in zip(columns, cells, strict=True)}
    meant = [f'({by_name[each.name]}="")' for each in columns if each.style.blank]
    return Typed(by_name, in_use, trouble, f'SUMPRODUCT(--({book.span(cells)}=""))>{"+".join(meant) or 0}')


def _entry(table: str, place: int) -> str:
    """One cell of a table."""
    return f"{table.partition(':')[0].removesuffix('2')}{place + 2}"


def _place(name: str, loose: str) -> Formula:
    """0 unless just one heading has the name: exactly, or else but for capitals and spaces, or else in brackets."""
    numbering = f"(COLUMN({TYPED})-MIN(COLUMN({TYPED}))+1)"
    formula = "0"
    in_grid = f'EXACT(RIGHT(TRIM({HEADINGS}),LEN({name})+3)," ["&{name}&"]")'
    for fits in (in_grid, f"EXACT(LOWER(TRIM({HEADINGS})),{loose})", f"EXACT({HEADINGS},{name})"):
        formula = f"IF(SUMPRODUCT(--{fits})=1,SUMPRODUCT({fits}*{numbering}),{formula})"
    return Formula(formula)


def _value(column: Input, cell: str, marks: str) -> str:
    if not column.continuous:
        # TRIM would also close up the spaces within a label.
        text = f'{cell}&""' if any("  " in label for label in column.levels) else f"TRIM({cell})"
        number = f'SUBSTITUTE({cell}&"",",",".")'
        return f'IFERROR(IF(ISLOGICAL({cell}),IF({cell},"TRUE","FALSE"),IF(ISNUMBER({cell}),{number},{text})),"")'
    value, otherwise = cell, UNREADABLE
    if stand_ins := numbers_for_gaps(column):
        value = f'IF(OR({",".join(f"{cell}={literal(each)}" for each in stand_ins)}),"",{cell})'
    if column.style.unit == PERCENT:  # a cell that shows 45% holds 0.45
        value = f'IF(IFERROR(LEFT(CELL("format",{cell}),1)="P",FALSE),ROUND(100*{cell},10),{value})'
    if column.kind == "date":  # as text, only the order that means the same in every country
        value, from_text = (f"ROUND(({day}-{SERIAL_OF_1970})*{DAY},3)" for day in (cell, f"VALUE({cell})"))
        otherwise = f'IF(MID({cell},5,1)="-",IFERROR({from_text},{UNREADABLE}),{UNREADABLE})'
    gap = f'OR(TRIM({cell})="",SUMPRODUCT(--EXACT({marks},LOWER(TRIM({cell}))))>0)'
    text = f'IF({gap},"",{otherwise})'
    if column.style.none_is_zero:
        zero = ",".join(f'LOWER(TRIM({cell}))="{word}"' for word in ZERO_WORDS)
        text = f"IF(OR({zero}),0,{text})"
    return f'IF(ISNUMBER({cell}),{value},IF(ISERROR({cell}),"",{text}))'


def raw_row(book: Book, inputs: Sequence[Input], cells: dict[str, str]) -> tuple[list[str], str]:
    """A cell for each input, and a formula for the note on a label that training never saw.

    A label becomes its place from 1, the place after the last for a gap, or `UNSEEN_CODE`. Choices become the sum of
    their bits.
    """
    categories = [each for each in inputs if not each.continuous]
    mixes = {each.name: _mix(book, each, cells[each.name]) for each in categories if each.choices}
    formulas = {
        each.name: mixes[each.name][1] if each.choices else _code(book, each, cells[each.name]) for each in categories
    }
    codes = {name: book.add(f"{name}: which label", formula) for name, formula in formulas.items()}
    unseen = '""'
    if codes:
        notes = [f"{wording.quoted(name)} has an unseen label." for name in codes]
        first = f"MATCH({UNSEEN_CODE},{book.span(list(codes.values()))},0)"
        unseen = f'IFERROR(INDEX({book.table("Note", notes)},{first}),"")'
    raw = cells | codes | {name: mask for name, (mask, _) in mixes.items()}
    return [raw[each.name] for each in inputs], unseen


def _mix(book: Book, column: Input, label: str) -> tuple[str, str]:
    """A cell for the sum of the bits, and a formula that gives `UNSEEN_CODE` if the cell holds anything else."""
    mark, *others = list(separators_for(column.choices, column.style.separator))
    between, text = book.text(mark), f"LOWER({label})"
    for other in others:
        text = f'SUBSTITUTE({text},"{other}",{between})'
    text = f'SUBSTITUTE(SUBSTITUTE(TRIM({text})," "&{between},{between}),{between}&" ",{between})'
    text = book.add(f"{column.name}: choices", f"{between}&{text}&{between}")
    keys = book.table(
        f"{column.name}: choice", [f"{mark}{' '.join(each.split()).lower()}{mark}" for each in column.choices]
    )
    bits = book.table(f"{column.name}: bit", [2.0**bit for bit in range(len(column.choices))])
    found = f"ISNUMBER(FIND({keys},{text}))"
    known = f'SUMPRODUCT({found}*(LEN({keys})-2))>=LEN(SUBSTITUTE({text},{between},""))'
    mask = book.add(f"{column.name}: mix", f"SUMPRODUCT({found}*{bits})")
    return mask, f'IF(OR({label}="{NONE_CHOSEN}",{known}),1,{UNSEEN_CODE})'


def _code(book: Book, column: Input, label: str) -> str:
    """Not by MATCH, which takes * and ? for wildcards and cannot tell capitals apart."""
    spellings = {spelling: place + 1 for spelling, place in label_spellings(column).items() if spelling}
    for word, digit in (("true", "1"), ("false", "0")):  # LibreOffice holds these as numbers
        if word in spellings:
            spellings.setdefault(digit, spellings[word])
    keys = book.table(f"{column.name}: spelling", list(spellings))
    codes = book.table(f"{column.name}: which label", list(spellings.values()))
    exact, loose = (f"SUMPRODUCT(EXACT({keys},{text})*{codes})" for text in (label, f"LOWER(TRIM({label}))"))
    return f'IF(TRIM({label})="",{len(column.levels) + 1},IF({exact}>0,{exact},{loose}))'


def shown(cell: str, rows: int) -> str:
    """For the Predict sheet: the value of this cell in the same row of the Working sheet.

    Inserting a row pushes the last of these below the end of that sheet, where it would otherwise show 0.
    """
    column = cell.removesuffix(ROW)
    return f'IF(ROW()>{rows + 1},"",INDEX({WORKING}!${column}:${column},ROW()))'
