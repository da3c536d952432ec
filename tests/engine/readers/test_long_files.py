"""A long file goes through kernels and is decoded in pieces. It reads as a short one would."""

import csv
import io
import re
from contextlib import contextmanager
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.errors import InputError, Stopped
from engine.core.work import Work
from engine.edits.combining import looked_up
from engine.edits.values import overwritten
from engine.readers import columns, contents, delimited, limits, text, tokenising
from engine.storage.records import Arrays, flatten, rebuild
from engine.tables.cells.plain import plain_numbers
from engine.tables.cells.scanning import read_decimals
from engine.tables.cells.spellings import MOST_CODES, is_coded, raw_chunks
from engine.tables.column import Column

GROUPS = [
    ["1", "-20", "0", "007", "NA", "", "99"],
    ["1.5", "1.234", "-0.25", "250", "1e3", ".5", "nan", "<5"],
    ["1,5", "12,25", "3", "?", "1,10"],
    ["2024-01-31", "01/02/2024", "20240131", "", "n/a"],
    ["ward", "Ward", " ward ", "é", "\u00a0", "  ", 'a "b"', "two\nlines", "x", "a label of many bytes"],
]


@contextmanager
def as_if_long(block_bytes=2**20, rows_per_code=1):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "FEWEST_BYTES_FOR_KERNELS", 0)
        patch.setattr(delimited, "BLOCK_BYTES", block_bytes)
        patch.setattr(delimited, "BLOCK_BYTES_PER_COLUMN", 0)
        patch.setattr(columns, "FEWEST_CELLS_FOR_KERNELS", 0)
        patch.setattr(tokenising, "FEWEST_CODED_ROWS", 1)
        patch.setattr(tokenising, "ROWS_PER_CODE", rows_per_code)
        patch.setattr(text, "PIECE", 5)
        patch.setattr(contents, "PIECE", 64)
        yield


def as_csv(rows, **style):
    csv.writer(written := io.StringIO(), **style).writerows(rows)
    return written.getvalue()


def described(column):
    return column.name, column.kind, column.style, column.texts().to_pylist(), column.spelling().to_pylist()


def outcome(read, content, **options):
    try:
        table = read(content, **options)
    except InputError as refusal:
        return str(refusal)
    return list(map(described, table.columns)), list(map(str, table.notes))


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.text('ab",\n é', max_size=19), min_size=3, max_size=3), min_size=3, max_size=12),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
)
def test_cells_are_those_that_python_wrote(rows, line_end, quoting, coded):
    rows *= 2
    block = as_csv(rows, lineterminator=line_end, quoting=quoting).encode()
    with as_if_long(rows_per_code=1 if coded else 100):
        found = tokenising.tokenise(np.frombuffer(block, np.uint8), ",", 3).columns
    for column, cells in zip(found, zip(*rows, strict=True), strict=True):
        column.validate(full=True)
        assert is_coded(column) == coded
        assert column.to_pylist() == [cell if cell.strip() else None for cell in cells]


@pytest.mark.parametrize("block", [b"a,b\n1\n2,3,4\n", b"a,b\n1,2,3\n", b"a,b\r1,2\n3,4\n", b"a,b\n1,2\n3,4"])
def test_uneven_rows_are_left_to_the_careful_way(block):
    assert tokenising.tokenise(np.frombuffer(block, np.uint8), ",", 2) is None


@settings(max_examples=300)
@given(st.from_regex(r"-?(0|[1-9][0-9]{0,13})(\.[0-9]{1,18})?", fullmatch=True))
def test_a_decimal_is_the_nearest_float(written):
    cells = pa.chunked_array([["0.25"] * 4, [None, written]])
    assert plain_numbers("x", cells, compiled=True).values[-1].hex() == float(written).hex()


def test_every_short_cell_is_read_rightly_or_left():
    written = ["".join(each) for size in range(6) for each in product("019.-/:é", repeat=size)]
    ((starts, letters),) = raw_chunks(pa.chunked_array([written], pa.string()))
    read_decimals(starts, letters, values := np.empty(len(written)))
    simple = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
    np.testing.assert_array_equal(values, [float(each) if simple.fullmatch(each) else np.nan for each in written])


@settings(max_examples=60)
@given(st.data(), st.sampled_from([40, 150, 2**20]), st.sampled_from([1, 2]))
def test_the_table_is_the_same(read, data, block_bytes, rows_per_code):
    count = data.draw(st.integers(3, 30))
    pools = [data.draw(st.lists(st.sampled_from(data.draw(st.sampled_from(GROUPS))), min_size=1)) for _ in range(3)]
    rows = [[data.draw(st.sampled_from(pool)) for pool in pools] for _ in range(count)]
    odd = data.draw(st.sampled_from([[], ["# note"], ["x", "y", "z"], ["1", "2", "3", "4"], rows[0]]))
    rows.insert(data.draw(st.integers(0, count)), odd)
    content = as_csv([["x", "y", "z"], *rows], delimiter=data.draw(st.sampled_from(",;")))
    short = outcome(read, content)
    with as_if_long(block_bytes, rows_per_code):
        assert outcome(read, content) == short


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("chosen", [False, True])
def test_letters_survive_the_cut_into_pieces(read, shown, encoding, chosen):
    names = [f"{'a' * row}é€ñ" for row in range(12)]
    with as_if_long():
        table = read(as_csv([["n", "name"], *enumerate(names)]).encode(encoding), encoding=encoding if chosen else None)
    assert (table.names, shown(table["name"])) == (("n", "name"), names)


def test_more_labels_than_codes_stay_strings(read, shown):
    labels = [f"w{row // 4}" for row in range(4 * MOST_CODES + 8)]
    with as_if_long(100_000):
        column = read(as_csv([["n", "label"], *enumerate(labels)]))["label"]
    assert not is_coded(column.cells) and column.texts().to_pylist() == labels


def test_coded_cells_are_edited_and_stored_as_strings_are(read):
    content = "n,dose\n" + "".join(f"{row},{('1.50', 'NA', '', '2')[row % 4]}\n" for row in range(12))

    def uses(table):
        dose, arrays = table["dose"], Arrays(Work())
        return [
            table.with_kind("dose", "category").with_kind("dose", "number")["dose"],
            table.take(np.array([5, 3])).with_kind("dose", "text")["dose"],
            overwritten(dose, np.arange(12) == 1, "7"),
            looked_up(dose, np.array([0, -1, 3])),
            rebuild(Column, flatten(dose, arrays), arrays.distinct.__getitem__),
        ]

    with as_if_long():
        coded = read(content)
    assert is_coded(coded["dose"].cells)
    assert list(map(described, uses(coded))) == list(map(described, uses(read(content))))


def test_a_cell_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_CELL", 5)
    with as_if_long(), pytest.raises(InputError, match="cell longer"):
        read("a,b\n1,too long\n2,x\n")


@pytest.mark.parametrize("at", [0.02, 0.3, 0.7])
def test_stop_is_heeded_at_every_stage(read, at):
    seen = []
    work = Work(lambda fraction, _: (seen.append(fraction), fraction > at and work.stop()))
    with as_if_long(100), pytest.raises(Stopped):
        read(as_csv([list("abcdefghijklmnopqrstuvwxyz")] + [range(26)] * 60), work=work)
    assert max(seen) < at + 0.15
