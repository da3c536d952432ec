"""How long the window stands still while a large table is looked through and edited.

    python -m tests.benchmarks.table [long] [wide] [--rows 1000000] [--columns 5000]

A timer ticks on the window's thread. The pause is the longest wait between two ticks, from an action until its jobs
have ended and the window is painted. `own` counts only that thread's processor time, which other programs do not
inflate. The exit status is 1 if a pause is over half a second.
"""

import argparse
import sys

import numpy as np
from PySide6.QtCore import Qt

import engine
from desktop.pages.data import commands
from desktop.pages.data.edit_dialog import EditDialog
from desktop.services import operations
from engine.edits.conditions import Condition
from engine.edits.formulas.formula import AddFormula
from engine.edits.picked import EditCell
from engine.edits.rows import FilterRows
from tests.benchmarks.pauses import measure, real_window
from tests.benchmarks.reading import mixed, numbers

LONGEST_PAUSE = 0.5
WIDE_ROWS = 1_000


def actions(window, table):
    context, document = window.context, window.context.document
    yield "open", lambda: context.jobs.start("open", "", lambda w: operations.surveyed(table, w), document.open_table)
    page, last = window.workspace.data, len(table.columns) - 1
    view, half = page.table, np.arange(len(table)) % 2 == 0
    yield "scroll to the end", lambda: view.scrollTo(view.cells.index(len(table) - 1, last))
    yield "choose a column", lambda: document.choose_column("x3")
    yield "select a column's cells", lambda: view.selectColumn(3)
    yield "select every cell", view.selectAll
    yield "sort by numbers", lambda: view.sortByColumn(3, Qt.SortOrder.AscendingOrder)
    yield "sort by the last column", lambda: view.sortByColumn(last, Qt.SortOrder.DescendingOrder)
    yield "select half the rows", lambda: document.select(half)
    yield "show only those", lambda: view.show_only_selected(True)
    yield "show all again", lambda: view.show_only_selected(False)
    yield "find", lambda: (page.find_bar.box.setText("12"), page.find_bar.box.returnPressed.emit())
    yield "next match", page.find_bar.box.returnPressed.emit
    page.find_bar.box.clear()
    for key in ("formula", "filter", "duplicates", "summarise"):
        yield f"open the {key} dialog", lambda key=key: commands.ask_for_edit(context, window, key)
        next(each for each in window.findChildren(EditDialog) if each.isVisible()).reject()
    steps = {
        "edit a cell": EditCell(table.names[last], 5, "1"),
        "add a formula": AddFormula("ratio", "x1 / x2"),
        "filter": FilterRows((Condition("x1", "over", "30"),)),
    }
    for name, step in steps.items():
        yield name, lambda step=step: operations.apply_step(context, step)
    yield "undo", lambda: commands.move(context, -1)
    document.select(half)
    yield "keep the selection", lambda: commands.keep_selection(context, True)
    assert document.history.position == len(steps)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shapes", nargs="*", default=["long", "wide"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=5_000)
    options, random, worst = parser.parse_args(), np.random.default_rng(0), 0.0
    with real_window() as window:
        window.navigator.show_page("Data")
        for shape in options.shapes:
            frame = mixed(options.rows, random) if shape == "long" else numbers(WIDE_ROWS, random, options.columns)
            table = engine.Table.from_frame(frame, shape)
            print(f"{f'{len(table):,} x {len(table.columns):,}':28}  pause    own  in all (seconds)")
            for name, action in actions(window, table):
                pause, own, total = measure(window, action)
                print(f"{name:28} {pause:6.2f} {own:6.2f} {total:7.2f}", flush=True)
                worst = max(worst, pause)
    return int(worst > LONGEST_PAUSE)


if __name__ == "__main__":
    sys.exit(main())
