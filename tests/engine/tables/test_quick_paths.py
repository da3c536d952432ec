"""Each shortcut that makes reading quick gives what the plain way gives."""

import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.readers import delimited
from engine.readers.quoting import is_regular
from engine.tables.cells import deciding
from engine.tables.cells.remarks import notes_of
from engine.tables.column import Column

CELLS = [
    "1,5",
    "-0,25",
    "1,234",
    "12",
    "0",
    "007",
    "01,5",
    ",5",
    "3,",
    "1,5e3",
    "2.5",
    "1.234",
    "1,234,567",
    "NA",
    None,
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5), st.booleans())
def test_plain_numbers_are_as_the_careful_way_reads_them(written, semicolons):
    cells = pa.chunked_array([["9.9", *written[:2]], written[2:]], pa.string()).slice(1)
    habits = deciding.Habits(semicolons=semicolons)
    quick = deciding.read_cells("x", cells, habits)
    careful = deciding._read_spellings(deciding.Spellings.of("x", cells), habits, False)
    np.testing.assert_array_equal(quick.column.data, careful.column.data)
    assert quick.column.kind == careful.column.kind
    assert quick.shows.decimal_mark == careful.shows.decimal_mark
    assert list(map(str, notes_of(quick.remarks))) == list(map(str, notes_of(careful.remarks)))


@settings(max_examples=300)
@given(st.text('"",a\n', max_size=9))
def test_regular_quoting(text):
    cell = r'(?:"(?:[^"]|"")*"|[^",\n]*)'
    regular = re.fullmatch(rf"(?:{cell}[,\n])*{cell}", text)
    assert is_regular(np.frombuffer(text.encode(), np.uint8), ",") == bool(regular)


@pytest.mark.parametrize("prefix", ["", "é", "a long prefix "])
def test_many_labels_are_sorted(prefix):
    written = [f"{prefix}{number}" for number in np.random.default_rng(0).permutation(6_000)]
    column = Column.from_distinct("x", pa.array(written))
    assert (list(column.levels), column.texts().to_pylist()) == (sorted(written), written)


def test_long_columns_are_judged_by_every_row(read):
    rows = [f'P{row},"{row},5 €",{row if row < 29_999 else 0.5}' for row in range(30_000)]
    table = read("id,cost,late\n" + "\n".join(rows))
    assert table.kinds == {"id": "text", "cost": "number", "late": "number"}
    assert (table["id"].text_at(29_999), table["cost"].data[-1], table["late"].data[-1]) == ("P29999", 29_999.5, 0.5)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_quoted_line_breaks_survive_the_cut_into_blocks(read, shown, monkeypatch, line_end):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 7)
    monkeypatch.setattr(delimited, "BLOCK_BYTES_PER_COLUMN", 1)
    remarks = [f"one{line_end}two, {row}{line_end}end" for row in range(9)]
    table = read(line_end.join(["n,remark", *(f'{row},"{remark}"' for row, remark in enumerate(remarks))]))
    assert shown(table["remark"]) == remarks
