"""Format 1 stored a note's text alone. Edits still know such a note, by the code that it gets on opening."""

import pytest

import engine
from engine.edits.picked import EditCell
from engine.edits.quick_fixes import notes_with_edits
from engine.edits.recoding import MergeCategories
from engine.edits.rows import RemoveDuplicates
from engine.edits.step import perform
from engine.storage import packing
from engine.storage.project_records import StoredNote
from tests.projects import project_with, reopened

AGES = [str(age) for age in range(30, 70)]
DAYS = [f"{day}/03/2024" for day in range(13, 31)]
CLEAR_FIRST = EditCell("x", 0, "")


def with_x(*cells):
    return "n\tx\n" + "".join(f"r{row}\t{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("content", "code", "step"),
    [
        (with_x("about 9", *AGES), "not_numbers", CLEAR_FIRST),
        (with_x("soon", *DAYS), "not_dates", CLEAR_FIRST),
        (with_x("03/25/2024", *DAYS), "other_date_order", CLEAR_FIRST),
        (with_x("none", *"0123"), "maybe_zero", CLEAR_FIRST),
        (with_x("inf", *AGES), "infinite_cells", CLEAR_FIRST),
        (with_x("3,5", "1.5", "2.5"), "mixed_decimal_marks", CLEAR_FIRST),
        (with_x("778", *AGES), "outlying_cells", CLEAR_FIRST),
        (with_x("North", "North", "North Total", "South"), "total_rows_kept", EditCell("x", 2, "")),
        (with_x("MALE", "male", "male"), "alike_labels", MergeCategories("x", ("MALE",), ("male",))),
        ("id,x\n" + "".join(f"{age},1\n" for age in (*AGES, 30)), "copied_rows", RemoveDuplicates(("id", "x"))),
    ],
)
def test_a_note_stored_without_a_code_has_its_fixes_and_is_cleared(read, tmp_path, monkeypatch, content, code, step):
    monkeypatch.setattr(packing, "StoredNote", lambda *fields: StoredNote(*fields[:-1]))
    table = read(content)
    (stored,) = reopened(project_with(table, []), tmp_path).tables
    assert [note.code for note in stored.notes if note.warning] == [code]
    assert fix_labels(stored) == fix_labels(table)
    assert not any(note.warning for note in perform(step, stored, engine.Work())[0].notes)


def fix_labels(table):
    return [[fix.label for fix in note.fixes] for note in notes_with_edits(table)]
