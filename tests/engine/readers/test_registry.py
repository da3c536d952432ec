import subprocess
import sys

from engine.api.registries import table_suffixes
from engine.core.work import Work
from engine.readers.preview import preview
from engine.readers.registry import READERS, Reader, Suffix
from tests.conftest import ROOT
from tests.invented import cells_of

ARROWS = """
from engine.readers.delimited import split_cells


def recognises(data, source):
    return data.startswith(b"ARROWS\\n")


def read_grid(data, source, work, most_bytes):
    return split_cells(data.removeprefix(b"ARROWS\\n").replace(b" -> ", b"\\t"), work, "\\t")
"""


def test_a_new_reader_is_a_module_and_a_line(read, tmp_path, monkeypatch, request):
    (tmp_path / "arrows_reader.py").write_text(ARROWS)
    monkeypatch.syspath_prepend(tmp_path)
    READERS.append(Reader("arrows_reader", Suffix("arrows")))
    request.addfinalizer(READERS.pop)

    table = read("ARROWS\nward -> dose\nnorth -> 1.5\nsouth -> NA\neast -> 3\n", "doses.arrows")
    assert cells_of(table) == {"ward": ["north", "south", "east"], "dose": ["1.5", "", "3"]}
    assert [note.code for note in table.notes] == ["read_as_gaps"]
    assert cells_of(preview(table.source, Work()).table) == cells_of(table)
    assert Suffix("arrows") in table_suffixes()
    assert read("a,b\n1,2\n3,4\n").names == ("a", "b")


def test_listing_readers_and_edits_loads_no_library():
    code = "import sys, engine.api.registries as r; r.table_suffixes(); r.edit_labels(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True, capture_output=True, text=True).stdout
    assert "engine.edits.registry" in loaded and {"numpy", "pandas", "pyarrow"}.isdisjoint(loaded.split())
