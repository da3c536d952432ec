"""A table written in any style reads back the same, and damaged bytes give only a refusal."""

import contextlib
import csv
import datetime
import gzip
import io

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.core.errors import InputError
from engine.tables.column import KINDS
from engine.tables.kinds import convert

LABELS = ["oak", "elm, young", 'the "old" ash', "two\nlines", "a;b", "None", "Forêt"]
ROWS = st.tuples(
    st.sampled_from(LABELS),
    st.none() | st.integers(-(10**9), 10**9).map(lambda cents: cents / 100),
    st.dates(datetime.date(1900, 1, 1), datetime.date(2100, 1, 1)),
    st.integers(0, 99_999).map("{:05}".format),
)
NUMBER_STYLES = [
    "{:.2f}".format,
    "{:,.2f}".format,
    "{:.12e}".format,
    lambda value: f"{value:.2f}".replace(".", ","),
    lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,")),
    lambda value: f"(${-value:,.2f})" if value < 0 else f" ${value:,.2f} ",
]


@settings(max_examples=60)
@given(
    rows=st.lists(ROWS, min_size=3, max_size=12),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    number=st.sampled_from(NUMBER_STYLES),
    date=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]),
    gap=st.sampled_from(["", "NA", "n/a", "#N/A", "-"]),
    above=st.sampled_from([[], [["Tree survey"]], [["Tree survey", "", "", ""], ["Batch:", "7"], []]]),
    below=st.sampled_from([[], [[], ["Source: the park"]], [["Total", "5", "", ""]]]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    packed=st.booleans(),
    quirks=st.sets(st.sampled_from(["sep line", "margin", "trailing separator", "empty row", "names again"])),
)
def test_any_style_reads_back_the_same(
    read, shown, rows, separator, line_end, quoting, number, date, gap, above, below, encoding, packed, quirks
):
    # One row that leaves no doubt about the order of day and month, or the leading zeros.
    rows = [*rows, ("oak", 0.25, datetime.date(2024, 3, 25), "00042")]
    written = [
        [tree, gap if cost is None else number(cost), day.strftime(date), code] for tree, cost, day, code in rows
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\r\n", quoting=quoting)
    names = ["tree", "cost", "day", "code"]
    between = [[]] * ("empty row" in quirks) + [names] * ("names again" in quirks)
    left, right = [""] * ("margin" in quirks), [""] * ("trailing separator" in quirks)
    text.write(f"sep={separator}\r\n" * ("sep line" in quirks))
    writer.writerows([*left, *row, *right] for row in [*above, names, *written[:2], *between, *written[2:], *below])
    data = text.getvalue().replace("\r\n", line_end).encode(encoding)

    table = read(gzip.compress(data) if packed else data)

    trees, costs, days, codes = map(list, zip(*rows, strict=True))
    assert table.names == ("tree", "cost", "day", "code")
    assert shown(table["tree"]) == trees
    assert [float(cost) if cost else None for cost in shown(table["cost"])] == costs
    assert shown(table["day"]) == [day.isoformat() for day in days]
    assert shown(table["code"]) == codes


def survives(read, data):
    with contextlib.suppress(InputError):
        table = read(data)
        assert len(table) > 0
        assert table.frame.shape == (len(table), len(table.columns))
        for column in table.columns:
            for kind in KINDS:
                with contextlib.suppress(InputError):
                    assert len(convert(column, kind)[0]) == len(table)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@given(edits=st.lists(st.tuples(st.integers(0, 150), st.integers(0, 20), st.binary(max_size=6)), max_size=5))
def test_damaged_bytes(read, pack, edits):
    data = bytearray(pack(b"name,cost,day\n" + b'"a, b",$1.50,25/03/2024\nc,(2),26/03/2024 10:00\n' * 3))
    for start, length, replacement in edits:
        data[start : start + length] = replacement
    survives(read, bytes(data))


PIECES = [*',,,;\t\n\n\n\r"" #.-%$()0129e\\', "a", "NA", "Total", "1/2/2024", "Mar", "1e999", "2020", "é", "٣", "sep="]


@settings(max_examples=80)
@example(text='"\n"')
@example(text="\f\n1")
@given(text=st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text(read, text):
    survives(read, text)
