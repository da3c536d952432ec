import zipfile

import pandas as pd
import pytest

import engine
from tests.invented import cells_of, table_of

TABLE = table_of(
    code=["007", "0012", None],
    dose=[0.1, -1e-9, None],
    seen=pd.to_datetime(["2024-02-29 08:30", "1970-01-01 00:00", None]),
    remark=['a, "b"\nc', "<r>x</r>", "Öz"],
)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_saved_table_reads_back_the_same(tmp_path, name):
    engine.save_table(TABLE, tmp_path / name)
    assert cells_of(engine.read_table(tmp_path / name)) == cells_of(TABLE)


def test_a_cell_that_starts_like_a_formula_stays_text(tmp_path):
    table = table_of(**{"=name": ["=1+1", "@x"], "n": [-1, 2]})
    engine.save_table(table, tmp_path / "t.csv")
    engine.save_table(table, tmp_path / "t.xlsx")
    written = pd.read_csv(tmp_path / "t.csv", dtype=str, encoding="utf-8-sig").to_dict("list")
    assert written == {"'=name": ["'=1+1", "'@x"], "n": ["-1", "2"]}
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert "<t>=1+1</t>" in sheet and "<f>" not in sheet


def test_a_refusal_leaves_the_old_file(tmp_path):
    (tmp_path / "t.xlsx").write_text("old")
    with pytest.raises(engine.InputError, match="save as CSV"):
        engine.save_table(table_of(x=["a" * 40_000, "b"]), tmp_path / "t.xlsx", replace=True)
    assert (tmp_path / "t.xlsx").read_text() == "old"
