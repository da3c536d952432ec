"""A file that memory cannot hold is refused, and a random sample of it can be read."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.core.errors import InputError, Stopped
from engine.core.work import Work
from engine.readers import limits, sampling, sizing
from engine.readers import read as reading
from engine.readers.preview import preview
from engine.readers.read import read_source, read_table
from engine.tables.source import Source

ROWS = 6_000


def lines(remark="fine", count=ROWS, start=0):
    return ["n,remark", *(f"{row},{remark if row % 7 == 0 else 'ok'}" for row in range(start, start + count))]


def expected(size, seed=0, above=1, count=ROWS):
    """The rows with the least keys."""
    return np.sort(np.argsort(np.random.default_rng(seed).random(above + count)[above:])[:size]).tolist()


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(sampling, "PIECE", 3_001)
    monkeypatch.setattr(sampling, "FIRST_ROWS", 450)
    monkeypatch.setattr(limits, "LONGEST_CELL", 100)


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(limits, "free_memory", lambda: 400_000)
    monkeypatch.setattr(sizing, "SURELY_SMALL", 0)


FILES = {
    "plain": "\n".join(lines()).encode(),
    "windows": "\r\n".join(lines("é")).encode("cp1252") + b"\r\n\x1a",
    "returns": "\r".join(lines()).encode(),
    "broken lines": "\n".join(lines('"one\n2,""two""\n"')).encode("utf-8-sig"),
    "stray quotes": "\n".join(lines('5" pipe')).encode(),
    "both": "\n".join(lines('"one\ntwo"')).replace("5,ok", '5,5" pipe').encode(),
    "utf-16": "\r\n".join(lines('"Ċ\nĢ"')).encode("utf-16"),
    "packed": gzip.compress("\n".join(lines()).encode()),
    "empty rows after": "\n".join([*lines(), *[","] * ROWS]).encode(),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_sample_is_those_rows_of_the_whole_table(read, noted, shown, kind):
    sample, whole = read(FILES[kind], sample_rows=300), read(FILES[kind])
    assert sample["n"].data.tolist() == expected(300)
    assert shown(sample["remark"]) == shown(whole["remark"].take(np.array(expected(300))))
    assert noted(sample)["file_sampled"] == {"rows": 300, "among": ROWS}


def test_every_part_of_the_file_is_as_likely(read):
    drawn = [read(FILES["plain"], sample_rows=500, sample_seed=seed)["n"].data for seed in range(8)]
    assert len({each.tobytes() for each in drawn}) == 8
    assert stats.kstest(np.concatenate(drawn) / ROWS, "uniform").pvalue > 0.01


def test_the_table_is_found_first_and_notes_keep_the_files_numbers(read, noted):
    rows = lines()
    short = next(row for row in expected(200, above=3, count=5_000) if row > 3_000)
    rows[short + 1] = str(short)
    table = read("\n".join(["Visits", "", *rows]), sample_rows=200, last_row=5_003)
    assert table.names == ("n", "remark") and table["n"].data.tolist() == expected(200, above=3, count=5_000)
    assert (noted(table)["short_rows"]["first"], noted(table)["file_sampled"]["among"]) == (short + 4, 5_000)


def test_a_sample_of_more_rows_than_there_are_is_the_table(read):
    table = read(FILES["plain"], sample_rows=ROWS)
    assert (len(table), table.notes) == (ROWS, ())


def test_other_files_are_sampled_alike(read):
    assert read(pd.DataFrame({"n": range(ROWS)}).to_parquet(), sample_rows=50)["n"].data.tolist() == expected(50)


def test_several_files_give_their_shares(tmp_path, noted):
    paths = [tmp_path / "a.csv", tmp_path / "b.csv"]
    paths[0].write_text("\n".join(lines(count=1_000)) + "\n")
    paths[1].write_text("\n".join(lines(count=3_000, start=1_000)) + "\n")
    table = read_table(paths, sample_rows=400)
    assert table["file"].label_counts().tolist() == [100, 300]
    assert noted(table)["file_sampled"] == {"rows": 400, "among": 4_000}


@pytest.mark.parametrize("kind", ["plain", "packed", "utf-16"])
def test_what_will_not_fit_is_refused_unread_with_a_sample_that_will(read, little_memory, monkeypatch, kind):
    monkeypatch.setattr(reading, "load", lambda *_: pytest.fail("the file was loaded"))
    with pytest.raises(InputError, match="GB of memory") as refused:
        read(FILES[kind])
    (fix,) = refused.value.fixes
    rows = fix.source.options.sample_rows
    assert 100 <= rows < ROWS / 2 and read_source(fix.source)["n"].data.tolist() == expected(rows)
    with pytest.raises(InputError, match="GB of memory"):
        read(FILES[kind], sample_rows=ROWS - 1)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_ROWS", "MOST_CELLS"])
def test_a_file_past_a_limit_can_be_sampled(read, monkeypatch, limit):
    monkeypatch.setattr(sizing, "SURELY_SMALL", 0)
    monkeypatch.setattr(sizing, "PROBED_BYTES", 4_000)
    monkeypatch.setattr(limits, limit, {"MOST_BYTES": 9_000, "MOST_ROWS": 5_000, "MOST_CELLS": 10_000}[limit])
    with pytest.raises(InputError, match="limit") as refused:
        read(FILES["plain"])
    assert len(read_source(source := refused.value.fixes[0].source)) == source.options.sample_rows


def test_no_sample_is_offered_where_it_would_not_help(read, little_memory):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("visits.csv", FILES["plain"] * 9)
    for content, reason in ((packed.getvalue(), "unpack it"), (b"%PDF-" + FILES["plain"], "document")):
        with pytest.raises(InputError, match=reason) as refused:
            read(content)
        assert not refused.value.fixes


def test_a_long_text_is_previewed_without_being_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(sizing, "LONGEST_PREVIEWED_WHOLE", 100)
    monkeypatch.setattr(reading, "load", lambda *_: pytest.fail("the file was loaded"))
    (path := tmp_path / "long.csv").write_bytes(FILES["plain"])
    made = preview(Source(str(path)).changed(sample_rows=5), Work())
    assert made.partial and made.table["n"].data[:9].tolist() == list(range(9))


def test_drawing_can_be_stopped(read):
    work = Work(lambda fraction, _: fraction > 0.1 and work.stop())
    with pytest.raises(Stopped):
        read(FILES["plain"], sample_rows=5, work=work)


@pytest.mark.parametrize("wrong", [{"sample_rows": 0}, {"sample_rows": 0.5}, {"sample_seed": -1}, {"sample_seed": "a"}])
def test_wrong_choices_are_refused(read, wrong):
    with pytest.raises(InputError, match="whole number"):
        read("a\n1\n", **wrong)


def test_an_empty_file_is_refused_as_that(read):
    with pytest.raises(InputError, match="empty"):
        read("", sample_rows=5)
