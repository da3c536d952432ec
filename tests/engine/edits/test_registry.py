import json
import subprocess
import sys

from tests.conftest import ROOT

FIRST_ROWS = """
from dataclasses import dataclass

import numpy as np

from engine.core.settings import Setting
from engine.edits.rows import RowStep


@dataclass(frozen=True)
class FirstRows(RowStep):
    rows: int

    @classmethod
    def from_form(cls, form):
        return cls(form.ask(Setting("rows", "Rows", "From the top.", "whole", 2, 1, len(form.table))))

    @property
    def title(self):
        return f"Keep the first {self.rows} rows"

    def kept(self, table, work):
        return np.arange(len(table)) < self.rows
"""
# In a process of its own, since the storage schema reads the registry once, as it is imported.
USE = """
import json, sys
import engine.edits
from engine.edits.registry import EDITS, Edit

engine.edits.__path__.append(sys.argv[1])
EDITS["first"] = Edit("Keep the first rows", "Rows", "first_rows:FirstRows", "first_rows", "rows")

from engine.api.edits import Form, perform
from engine.api.registries import edit_labels
from engine.edits.history import History
from engine.storage.project import Project
from engine.tables.source import Source

table = engine.read_source(Source(text="dose\\n5\\n6\\n7\\n"))
history, file = History(table), sys.argv[1] + "/edited.fsproject"
history.add(*perform(EDITS["first"].step.from_form(Form(table)), table))
engine.save_project(Project((history.track(),)), file)
(track,) = engine.load_project(file).tracks
again = perform(track.steps[0], track.source)[0]
print(json.dumps([edit_labels("Rows")["first"], track.steps[0].title, track.notes[0].code, list(again["dose"].data)]))
"""


def test_a_new_edit_is_a_module_and_a_line(tmp_path):
    (tmp_path / "first_rows.py").write_text(FIRST_ROWS)
    done = subprocess.run([sys.executable, "-c", USE, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == ["Keep the first rows", "Keep the first 2 rows", "rows_removed", [5, 6]]
