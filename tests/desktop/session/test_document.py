"""The session's state, with no window and no Qt."""

import gc
import subprocess
import sys
import weakref
from dataclasses import replace

import numpy as np
import pytest

import engine
from desktop.session.document import Document, Event
from engine.api.edits import KeepSelection, perform
from engine.edits.columns import RemoveColumns


@pytest.fixture
def iris(samples):
    return engine.read_table(samples / "iris.csv")


@pytest.fixture
def document(iris, samples):
    document = Document()
    document.open_table(iris, samples / "iris.csv")
    return document


def edit(document, step):
    document.add_step(document.history, *perform(step, document.table))


def move(document, by):
    history, position = document.history, document.history.position + by
    document.move_to(history, position, history.remaker(position)(engine.Work()))


def train(document, **options):
    run = engine.train(document.table, "species", "baseline")
    document.add_run(run, **options)
    return run


def first_rows(count):
    return np.arange(150) < count


def test_a_table_is_opened_without_loading_qt(samples):
    code = "import sys, engine; from desktop.session.document import Document; "
    code += "Document().open_table(engine.read_table(sys.argv[1])); print('PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, samples / "iris.csv"], text=True).strip() == "False"


def test_steps_are_undone_and_redone_and_a_new_one_forgets_those_undone(document, iris):
    seen = []
    document.table_changed.connect(lambda: seen.append((len(document.table), len(document.table.names))))
    assert not document.can_move(-1) and not document.can_move(1)
    edit(document, RemoveColumns(iris.names[:1]))
    edit(document, KeepSelection(first_rows(10), True))
    move(document, -2)
    assert document.table is iris and document.can_move(1) and not document.can_move(-1)
    move(document, 1)
    edit(document, KeepSelection(first_rows(10), False))
    assert seen == [(150, 4), (10, 4), (150, 5), (150, 4), (140, 4)]
    assert len(document.history.steps) == 2 and document.can_move(-1) and not document.can_move(1)


def test_the_selection_lasts_while_the_rows_are_the_same(document, iris):
    document.select(first_rows(0))
    assert document.selection is None
    document.select(first_rows(3))
    edit(document, RemoveColumns(iris.names[:1]))
    assert list(np.flatnonzero(document.selection)) == [0, 1, 2] and document.has_rows_of(iris)
    edit(document, KeepSelection(first_rows(10), True))
    assert document.selection is None and not document.has_rows_of(iris)


def test_a_removed_column_gives_way_to_its_neighbour(document, iris):
    document.choose_columns(list(iris.names[:2]))
    edit(document, RemoveColumns(iris.names[1:2]))
    assert document.chosen_columns == [iris.names[2]]


def test_runs_keep_their_numbers_and_removing_the_chosen_one_chooses_the_last(document):
    first, second, third = train(document), train(document), train(document, choose=False)
    assert document.run is second
    document.remove_run(second)
    assert document.runs == [first, third] and document.run is third
    train(document)
    assert list(map(document.number_of, document.runs)) == [1, 3, 4]


def test_each_table_has_its_own_steps_and_shows_its_own_run(document, iris):
    edit(document, RemoveColumns(iris.names[:1]))
    edited, run = document.history, train(document)
    document.select(first_rows(3))
    document.open_table(iris)
    assert document.table.name == "iris (2).csv" and not document.can_move(-1)
    assert (document.run, document.selection, document.runs) == (None, None, [run])
    document.close_table(document.history)
    document.close_table(edited)
    assert document.histories == [edited] and document.run is run and document.can_move(-1)


def test_opening_an_unedited_table_again_replaces_it(document, iris, samples):
    document.open_table(again := replace(iris), samples / "iris.csv")
    assert [each.table for each in document.histories] == [again]


def test_the_mark_follows_the_work_not_the_view_and_keeps_nothing_alive(document, iris):
    edit(document, RemoveColumns(iris.names[:1]))
    run = weakref.ref(train(document))
    mark = document.mark()
    document.select(first_rows(3))
    assert document.mark() == mark and document.work_done() == "1 step and 1 run"
    move(document, -1)
    assert document.mark() != mark
    move(document, 1)
    assert document.mark() == mark
    document.remove_run(run())
    gc.collect()
    assert document.mark() != mark and run() is None


def test_a_listener_that_fails_is_reported_and_the_rest_still_hear(monkeypatch):
    event, heard = Event(), []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: heard.append(kind))
    event.connect(lambda: 1 / 0)
    event.connect(lambda: heard.append("second"))
    event.emit()
    assert heard == [ZeroDivisionError, "second"]
