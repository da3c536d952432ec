"""Whole files: samples, reference data, refusals, limits, progress and Stop."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from engine.core.errors import InputError, Stopped
from engine.core.work import Work
from engine.readers import limits
from engine.readers.read import read_table


def test_samples_agree_with_pandas_and_have_no_notes(samples):
    for path in samples.glob("*.csv"):
        table, frame = read_table(path), pd.read_csv(path)
        assert (table.name, table.notes, table.names) == (path.name, (), tuple(frame))
        for name in frame.select_dtypes("number"):
            np.testing.assert_allclose(table[name].data, frame[name], rtol=1e-14)
    assert read_table(samples / "auto_mpg.csv")["car"].kind == "text"


def test_titanic_names_and_codes_are_text(shared):
    table = read_table(shared / "data/bench/titanic.csv")
    assert [name for name, kind in table.kinds.items() if kind == "text"] == ["Name", "Ticket", "Cabin"]
    assert table.notes == ()


def test_csv_spectrum(shared):
    folder = shared / "data/csv-spectrum"
    for path in (folder / "csvs").iterdir():
        rows = json.loads((folder / "json" / f"{path.stem}.json").read_text(encoding="utf-8"))
        cells = {column.name: column.cells.fill_null("").to_pylist() for column in read_table(path).columns}
        assert cells == {name: [row[name] for row in rows] for name in rows[0]}


@pytest.mark.parametrize("folder", ["cases/reading", "data/wild"])
def test_awkward_files(shared, folder):
    for name, expected in json.loads((shared / folder / "expected.json").read_text(encoding="utf-8")).items():
        table = read_table(shared / folder / name)
        assert len(table) == expected["rows"], name
        for column, wanted in zip(table.columns, expected["columns"], strict=True):
            assert wanted["name"] in (None, column.name)
            assert column.gap_count == wanted.get("missing", column.gap_count)
            assert set(column.levels) == set(wanted.get("levels", column.levels))
            if "mean" in wanted:
                assert np.nanmean(column.data) == pytest.approx(wanted["mean"])


def test_western_european_text(read):
    table = read("Pâtisserie;Prix (€)\ncrème brûlée;24\néclair;7\n".encode("cp1252"))
    assert table.names == ("Pâtisserie", "Prix (€)")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b",,\n,,\n", "empty cells"),
        (b"a,b,c\n", "no rows"),
        (b"Title\na,b,c\n\n", "no rows"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "damaged"),
        (b"PK\x03\x04....data.csv", "damaged"),
        (b"Rar!\x1a....", "archive"),
        (b"%PDF-1.7", "document"),
        (b'[{"a": 1', "JSON"),
        (b"<!DOCTYPE html>", "no table"),
        (bytes(range(256)) * 9, "not text"),
        (bytes(500), "not text"),
        ("a,b\né,1\n東".encode()[:-1], "damaged"),
        (gzip.compress(b"a,b\n1,2\n" * 50, mtime=0)[:-9], "incomplete"),
    ],
)
def test_refusals_name_the_file_the_cause_and_a_remedy(read, content, cause):
    with pytest.raises(InputError, match=rf"^data\.csv .*{cause}.*; .+\.$"):
        read(content)


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(InputError, match="not found"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS", "LONGEST_CELL"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="limit"):
        read("a,b,c\n1,2,long\n4,5,6\n")


def test_unpacked_size_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="unpacked"):
        read(gzip.compress(b"1,2\n" * 1000))


def test_one_long_row_cannot_make_a_vast_grid(read):
    with pytest.raises(InputError, match="far shorter"):
        read("a," * 9_000 + "b\n" + "1,2\n" * 9_000)


def test_progress_reaches_the_end_and_stop_is_honoured(read):
    fractions = []
    read("a\n1\n", work=Work(lambda fraction, text: fractions.append(fraction)))
    assert fractions[-1] == pytest.approx(1)
    work = Work(lambda fraction, text: fraction > 0.3 and work.stop())
    with pytest.raises(Stopped):
        read("a,b\n1,2\n", work=work)
