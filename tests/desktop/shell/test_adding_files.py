"""A table that grows by a file each month."""

import pytest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from desktop.services import operations
from engine.edits.combining import AppendTable
from engine.edits.formulas.formula import AddFormula
from engine.edits.picked import EditCell


@pytest.fixture
def months(tmp_path):
    (folder := tmp_path / "till").mkdir()
    paths = [folder / f"month {month}.csv" for month in (1, 2, 3)]
    for month, path in enumerate(paths, 1):
        rows = (f"{day}/{month:02}/2024,{'tea' if day % 2 else 'jam'},{month}.50,{day}" for day in range(13, 23))
        path.write_text("\n".join(["date,product,price,qty", *rows]))
    return paths


def edit(user, step):
    operations.apply_step(user.window.context, step)
    user.wait()


def pick_files(user, paths):
    dialog = user.dialog(QFileDialog)
    dialog.setDirectory(str(paths[0].parent))
    dialog.findChild(QLineEdit, "fileNameEdit").setText(" ".join(f'"{path.name}"' for path in paths))
    dialog.accept()
    user.wait()


@pytest.mark.parametrize("entry", [("File", "Add rows from files"), ("Table", "Append a table")])
def test_added_rows_go_through_the_steps_and_reach_the_chart_and_the_pivot(user, months, entry):
    user.open(months[0])
    edit(user, EditCell("qty", 0, "2"))
    edit(user, AddFormula("revenue", "price * qty"))
    user.build(user.chart_builder(), x="product", y="revenue")
    explore = user.go_to("Explore")
    explore.show_tab("Pivot")
    user.wait()
    user.choose(explore.pivot.slots["rows"].picker, "product")
    user.menu(*entry)
    pick_files(user, months[1:])
    assert user.document.table["revenue"].data[::10].tolist() == [2 * 1.5, 13 * 2.5, 13 * 3.5]
    assert user.chart_builder().picture.title == "revenue by product"
    explore.show_tab("Pivot")
    user.wait()
    assert [each.column for each in explore.pivot.spec.rows] == ["product"]


def test_a_file_is_not_added_twice(user, months):
    user.drop(*months[:2])
    user.menu("File", "Add rows from files")
    user.pick_file(months[1])
    assert len(user.document.table) == 20 and "month 2.csv" in user.problem


def test_reloading_from_other_files_reads_just_those_chosen(user, months):
    user.drop(*months[:2])
    for chosen in (months, months[:1]):
        user.menu("File", "Reload from another file")
        pick_files(user, chosen)
        assert len(user.document.table) == 10 * len(chosen)


def test_files_that_moved_together_are_found_together(user, months, tmp_path):
    user.drop(*months)
    moved = months[0].parent.rename(tmp_path / "archive")
    user.menu("File", "Reload from file")
    user.pick_file(moved / months[0].name)
    assert user.document.table.source.paths == tuple(str(moved / each.name) for each in months)


def test_appending_after_a_formula_names_the_way_that_fills_it(user, months):
    user.open(months[1])
    other = user.document.table
    user.open(months[0])
    edit(user, AddFormula("revenue", "price * qty"))
    edit(user, AppendTable(other.name, other.columns))
    assert "Add rows from files" in str(user.document.history.notes[-1])


def test_a_worked_out_number_is_shown_without_its_last_bits(user, months):
    user.open(months[0])
    edit(user, AddFormula("tax", "0.1 * 3"))
    assert user.go_to("Data").table.cells.index(0, 4).data() == "0.3"


def test_a_table_from_before_a_reload_is_an_earlier_version(user, months):
    user.open(months[0])
    edit(user, AddFormula("revenue", "price * qty"))
    before = user.document.table
    user.menu("File", "Reload from file")
    assert user.document.origin_of(before) == "earlier version"
