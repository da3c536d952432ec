"""The files of other programs, each written here by the library that those programs' users have."""

import datetime
import io
import json
import os
import sqlite3
import time
import zipfile
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

import engine
from engine.readers import limits
from engine.readers.apart import call_apart
from tests.invented import cells_of

RECORDS = [{"shop": "Añejo", "kg": 1.234, "n": 3}, {"shop": "Mill & Co", "kg": None, "n": 4}]
CELLS = {"shop": ["Añejo", "Mill & Co"], "kg": ["1.234", ""], "n": ["3", "4"]}
CSV = "shop,kg,n\nAñejo,1.234,3\nMill & Co,,4\n"
FRAME = pd.DataFrame(RECORDS)
SPREADSHEET = """<?xml version="1.0"?><Workbook xmlns="{0}" xmlns:ss="{0}"><Worksheet ss:Name="S"><Table>
<Row><Cell><Data ss:Type="String">shop</Data></Cell><Cell><Data ss:Type="String">kg</Data></Cell>
<Cell><Data ss:Type="String">n</Data></Cell></Row><Row><Cell><Data ss:Type="String">Añejo</Data></Cell>
<Cell><Data ss:Type="Number">1.234</Data></Cell><Cell><Data ss:Type="Number">3</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">Mill &amp; Co</Data></Cell><Cell ss:Index="3"><Data ss:Type="Number">4</Data></Cell>
</Row></Table></Worksheet></Workbook>""".format("urn:schemas-microsoft-com:office:spreadsheet")


def zipped(**members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return data.getvalue()


def parquet(table):
    pq.write_table(table, data := io.BytesIO())
    return data.getvalue()


SAME_TABLE = {
    "records": json.dumps(RECORDS),
    "lines": "\n".join(map(json.dumps, RECORDS)),
    "wrapped": json.dumps({"status": "ok", "result": {"rows": RECORDS}}).encode("utf-16"),
    "columns": FRAME.to_json(),
    "split": FRAME.to_json(orient="split"),
    "page": (
        '<meta charset="macintosh"><table><tr><th>shop<th>kg<th>n<tr><td><b>Añejo</b><td>1.234<td>3'
        "<tr><td>Mill &amp;<br>Co<script>run()</script><td>&nbsp;<td>4</table>"
    ).encode("mac-roman"),
    "spreadsheet": SPREADSHEET,
    "xml": "<r><s shop='Añejo'><kg>1.234</kg><n>3</n></s><s shop='Mill &amp; Co'><n>4</n></s></r>",
    "arff": (
        "% about\n@RELATION r\n@attribute shop {Añejo, 'Mill & Co'}\n@attribute 'kg' real\n@attribute n integer\n"
        "@data\n{1 1.234, 2 3}\n'Mill & Co', ?, 4 % last\n"
    ),
    "orange": "shop\tkg\tn\nd\tcontinuous\tc\nclass\t\tmeta\nAñejo\t1.234\t3\nMill & Co\t?\t4\n",
    "parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "zip": zipped(readme_txt="About these data, at some length. " * 9, data_csv=CSV),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_the_type_is_told_by_the_contents(read, form):
    table = read(SAME_TABLE[form], "data.xls")
    assert cells_of(table) == CELLS and not any(note.warning for note in table.notes)


@pytest.mark.parametrize("form", ["records", "spreadsheet", "parquet", "zip"])
def test_a_file_that_is_cut_short_is_refused(read, form):
    with pytest.raises(engine.InputError, match="damaged"):
        read(SAME_TABLE[form][:-20])


def test_nested_records(read):
    table = read(json.dumps([{"id": 2**62, "at": {"town": "Ely"}, "tags": ["a", "b"], "ok": True}, {"id": 2**62 + 1}]))
    assert cells_of(table) == {
        "id": [str(2**62), str(2**62 + 1)],
        "at.town": ["Ely", ""],
        "tags": ["a; b", ""],
        "ok": ["true", ""],
    }


def test_a_page_with_spans_and_several_tables(read, noted):
    table = read(
        "<html><table><tr><td>Menu</td></tr></table><table><tr><td colspan=3>Report</td></tr>"
        "<tr><td>ward</td><td>a</td><td>b</td></tr><tr><td rowspan=2>N</td><td>1</td><td>2</td></tr>"
        "<tr><td>3</td><td>4</td></tr></table>"
    )
    assert cells_of(table) == {"ward": ["N", "N"], "a": ["1", "3"], "b": ["2", "4"]}
    assert noted(table)["other_sheets"]["others"] == ["Table 1"]


def test_no_entity_is_expanded_or_fetched(read, tmp_path):
    (tmp_path / "secret").write_text("secret")
    entity = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    with pytest.raises(engine.InputError, match="entities"):
        read(f'<?xml version="1.0"?>{entity}<r><s><a>&e;</a></s><s><a>1</a></s></r>')


def test_parquet_types(read, noted):
    columns = {
        "size": pa.DictionaryArray.from_arrays([1, 0], ["tiny", "big"], ordered=True),
        "at": pa.array([0, 5_400], pa.timestamp("s", "+02:00")),
        "small": pa.array([0.1, float("nan")], pa.float32()),
        "took": pa.array([1_500, None], pa.duration("ms")),
        "zip": ["01820", "90210"],
        "home": [{"town": "Ely"}, None],
        "blob": [b"\xff\xfe", b""],
    }
    table = read(parquet(pa.table(columns)))
    assert cells_of(table) == {
        "size": ["big", "tiny"],
        "at": ["1970-01-01", "1970-01-01 01:30:00"],
        "small": ["0.1", ""],
        "took": ["1.5", ""],
        "zip": ["01820", "90210"],
        "home.town": ["Ely", ""],
    }
    assert table["size"].style.scale == ("tiny", "big") and noted(table)["columns_without_text"]["names"] == ["blob"]


def test_spss_labels_and_missing_codes(tmp_path, noted):
    frame = pd.DataFrame({"q1": [3, 1, 2, 8], "nps": [0, 4, 10, 99], "age": [30, -1, 1.234, 50]}, dtype=float)
    frame["seen"] = [datetime.date(2024, 1, day) for day in (2, 3, 4, 5)]
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        column_labels={"q1": "How is <b>it</b>?"},
        variable_value_labels={
            "q1": {1: "Worse", 2: "N/A", 3: "Best", 8: "Skip"},
            "nps": {0: "No", 10: "Yes", 99: "Refused"},
        },
        missing_ranges={"q1": [8], "age": [{"lo": -9, "hi": -1}]},
        variable_measure={"q1": "ordinal"},
    )
    table = engine.read_table(tmp_path / "a.sav")
    assert cells_of(table) == {
        "q1": ["Best", "Worse", "N/A", ""],
        "nps": ["0", "4", "10", ""],
        "age": ["30", "", "1.234", "50"],
        "seen": [f"2024-01-0{day}" for day in (2, 3, 4, 5)],
    }
    assert (table["q1"].style.scale, table["q1"].description) == (("Worse", "N/A", "Best"), "How is <b>it</b>?")
    assert noted(table)["declared_missing"]["cells"] == 3
    (labelled,) = (note for note in table.notes if note.code == "value_labels")
    assert cells_of(engine.read_source(labelled.fixes[0].source))["q1"] == ["3", "1", "2", ""]
    (tmp_path / "a.sav").write_bytes((tmp_path / "a.sav").read_bytes()[:-30])
    with pytest.raises(engine.InputError, match="damaged"):
        engine.read_table(tmp_path / "a.sav")


def test_stata_as_pandas_writes_it_and_sas_transport(tmp_path):
    frame = FRAME.assign(shop=pd.Categorical(["Quay", "Mill"], ["Quay", "Mill"]))
    frame.to_stata(tmp_path / "a.dta", write_index=False, variable_labels={"kg": "Weight"})
    pyreadstat.write_xport(frame.astype({"shop": str}), tmp_path / "a.xpt", column_labels={"kg": "Weight"})
    for name in ("a.xpt", "a.dta"):
        table = engine.read_table(tmp_path / name)
        assert cells_of(table) == CELLS | {"shop": ["Quay", "Mill"]} and table["kg"].description == "Weight"
    assert table["shop"].levels == ("Quay", "Mill")


def test_sqlite_gives_stored_cells_only_and_is_left_unchanged(tmp_path, noted):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript(
            'PRAGMA journal_mode = WAL; CREATE TABLE few (a); CREATE TABLE "x""; DROP TABLE few" '
            "(shop, kg, n, big AS (zeroblob(1e9))); CREATE VIEW endless AS "
            "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c) SELECT x FROM c"
        )
        database.executemany('INSERT INTO "x""; DROP TABLE few" VALUES (:shop, :kg, :n)', RECORDS)
        database.commit()
        before = {each: each.read_bytes() for each in tmp_path.glob("a.db*") if "shm" not in each.name}
        table = engine.read_table(tmp_path / "a.db")
        assert before == {each: each.read_bytes() for each in before}
    assert cells_of(table) == CELLS and noted(table)["other_sheets"]["others"] == ["few"]
    with pytest.raises(engine.InputError, match="no table named"):
        engine.read_table(tmp_path / "a.db", sheet="endless")


def test_an_archive_offers_its_other_files(read):
    table = read(zipped(a_csv=CSV, b_csv="x\n1\n"))
    assert cells_of(engine.read_source(table.notes[0].fixes[0].source)) == {"x": ["1"]}


def test_what_would_unpack_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "FREELY_UNPACKED_BYTES", 0)
    with pytest.raises(engine.InputError, match="unpack into more"):
        read(zipped(a_csv="0\n" * 2_000_000))


def test_a_child_is_held_to_its_limits_and_may_crash(monkeypatch):
    with pytest.raises(limits.Unreadable, match="damaged or incomplete"):
        call_apart(os.abort, size=0, work=engine.Work())
    monkeypatch.setattr(limits, "seconds_for", lambda size: 0.2)
    with pytest.raises(limits.Unreadable, match="memory or time"):
        call_apart(sum, range(10**13), size=0, work=engine.Work())
    monkeypatch.setattr(limits, "memory_for", lambda size: 1_000)
    with pytest.raises(limits.Unreadable, match="memory or time"):
        call_apart(time.sleep, 600, size=0, work=engine.Work())


def files(folder, *contents):
    for name, content in zip("abc", contents, strict=False):
        (folder / f"{name}.csv").write_text(content, encoding="utf-8")
    return sorted(folder.iterdir())


def test_several_files_settle_each_other_and_keep_their_own_marks(tmp_path):
    paths = files(
        tmp_path,
        "day,kg\n01/02/2024,1.250\n01/03/2024,2.5\n",
        "Monthly report\nKG;Day\n1.250;02/13/2024\n3,5;02/14/2024\n",
    )
    table = engine.read_table(paths)
    assert cells_of(table) == {
        "day": ["2024-01-02", "2024-01-03", "2024-02-13", "2024-02-14"],
        "kg": ["1.25", "2.5", "1250", "3.5"],
        "file": ["a.csv", "a.csv", "b.csv", "b.csv"],
    }
    assert table.name == "a.csv and 1 more" and any("b.csv" in note.text for note in table.notes)
    with pytest.raises(engine.InputError, match="read from"):
        engine.save_table(table, paths[1])


def test_files_with_other_columns_are_refused_by_name(tmp_path):
    with pytest.raises(engine.InputError, match=r"b\.csv.*“z” and “y”"):
        engine.read_table(files(tmp_path, "x,y\n1,2\n", "x,z\n1,2\n"))


@pytest.mark.parametrize("extension", ["sav", "dta", "parquet"])
def test_a_saved_table_reopens_the_same(tmp_path, extension):
    frame = pd.DataFrame(
        {
            "Größe (cm)": [1.234, np.nan, -3e-9, 4] * 4,
            "size": pd.Categorical(["vast", "wee", None, "N/A"] * 4, ["wee", "N/A", "vast"], ordered=True),
            "SIZE": ["1", "5", "5", "2"] * 4,
            "by": pd.to_datetime(["1890-01-02", None, "2024-02-29", "2024-03-01"] * 4),
            "1st at": pd.to_datetime(["2024-01-02 03:04:05", "2024-01-02 13:00:00", None, None] * 4),
            "名前": [f"+ve {row} é" if row else None for row in range(16)],
            "empty": [np.nan] * 16,
        }
    )
    table = engine.Table.from_frame(frame)
    table = table.with_columns([replace(table["Größe (cm)"], description="Height, standing")])
    engine.save_table(table, tmp_path / f"a.{extension}")
    again = engine.read_table(tmp_path / f"a.{extension}")
    assert (cells_of(again), again.kinds) == (cells_of(table), table.kinds)
    assert (again["size"].levels, again["Größe (cm)"].description) == (("wee", "N/A", "vast"), "Height, standing")
    other = {"dta": pd.read_stata, "parquet": pd.read_parquet, "sav": pd.read_spss}[extension](
        tmp_path / f"a.{extension}"
    )
    assert other.iloc[0, :2].tolist() == [1.234, "vast"]


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_guarded_labels_reopen_the_same(tmp_path, extension):
    labels = ["+ve", "-ve", "=1+1", "@home", "'70s", "plain"] + ["'+ve", "'007"] * (extension == "csv")
    table = engine.Table.from_frame(pd.DataFrame({"-x": labels, "n": range(len(labels))}))
    engine.save_table(table, tmp_path / f"a.{extension}")
    assert cells_of(engine.read_table(tmp_path / f"a.{extension}")) == cells_of(table)


def test_files_that_were_read_alike_share_a_note(tmp_path):
    for name, titles in {"a": 1, "b": 1, "c": 2}.items():
        (tmp_path / f"{name}.csv").write_text(f"Sales of shop {name}\n" * titles + "\nx,y,z\n1,2,3\n4,5,6\n7,8,2\n")
    table = engine.read_table(sorted(tmp_path.glob("*.csv")))
    texts = [note.text for note in table.notes if note.code == "rows_above_table"]
    assert [[name for name in "abc" if f"{name}.csv" in text] for text in texts] == [["a", "b"], ["c"]]
