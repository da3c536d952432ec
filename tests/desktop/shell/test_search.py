import threading

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import engine
from desktop.pages.data.edit_dialog import EditDialog
from desktop.shell.search.ranking import ranked
from desktop.shell.search.sources import findables

Key = Qt.Key


def press(key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.activePopupWidget() or QApplication.focusWidget(), key, modifier)


def find(user, words):
    """From the keyboard alone. Gives the names that are listed."""
    window, box = user.window, user.window.toolbar.search
    window.activateWindow()
    user.qtbot.waitUntil(lambda: window.isActiveWindow() and QApplication.focusWidget() is not None)
    press(Key.Key_K, Qt.KeyboardModifier.ControlModifier)
    assert box.list.isVisible()
    QTest.keyClicks(box.list, words)
    return [thing.name for thing in box.found]


def take(user, words, name=None):
    names = find(user, words)
    for _ in range(names.index(name) if name else 0):
        press(Key.Key_Down)
    press(Key.Key_Return)
    user.wait()


def test_everyday_words_find_what_they_mean(penguins):
    things = findables(penguins.window.shell)
    for words, expected in {
        "graph": {"Chart"},
        "average": {"Group and summarise…", "Pivot"},
        "merge": {"Join a table…", "Merge or rename categories…"},
        "excel": {"Save table for Excel…", "Open…"},
        "dark mode": {"Dark"},
        "tsne": {"t-SNE map"},
        "similar rows": {"t-SNE map"},
        "outliers": {"Unusual rows"},
        "isolation forest": {"Unusual rows"},
        "dbscan": {"Density clustering (DBSCAN)"},
        "natural groups": {"Density clustering (DBSCAN)"},
        "t-test": {"Box plot"},
        "missing values": {"Fill gaps…", "Gaps"},
        "delete a column": {"Remove columns…"},
        "length": {"bill_length_mm", "flipper_length_mm"},
        "xgboost": {"Gradient boosting"},
    }.items():
        assert expected <= {thing.name for thing in ranked(things, words)[:4]}, words
    for thing in things:
        assert ranked(things, thing.name)[0].name.casefold().rstrip("…") == thing.name.casefold().rstrip("…")


def test_each_kind_of_thing_opens_from_the_keyboard(penguins):
    window, workspace = penguins.window, penguins.window.workspace
    take(penguins, "night")
    assert window.context.appearance.choice == "dark"
    take(penguins, "histgram")
    assert workspace.page_name == "Explore"
    take(penguins, "body mass")
    assert penguins.document.column == "body_mass_g" and workspace.page_name == "Explore"
    take(penguins, "lda")
    assert workspace.model.method.algorithm.key == "lda" and workspace.page_name == "Model"
    penguins.go_to("Data")
    take(penguins, "train")
    assert penguins.document.run.model.algorithm == "lda"
    penguins.go_to("Data")
    take(penguins, "auc", "ROC")
    assert workspace.page_name == "Model" and workspace.model.pictures.view_key == "roc"
    take(penguins, "impute")
    penguins.dialog(EditDialog).reject()
    take(penguins, "overfitting", "Training and testing")
    assert window.navigator.help_window.browser.source().fileName() == "glossary.md"
    assert not penguins.problem


def test_what_cannot_be_done_yet_says_why(user):
    take(user, "filter")
    assert user.problem == "Open a table first."
    take(user, "penguins")
    assert len(user.document.table) == 344
    take(user, "keep the selected rows")
    assert user.problem == "Select some rows first."
    take(user, "lasso")
    assert user.problem.startswith("Lasso only predicts numbers;")


def test_escape_goes_back_and_stops_no_work(penguins):
    table, ended = penguins.window.workspace.data.table, threading.Event()
    table.setFocus()
    penguins.jobs.start("test", "Testing", lambda _: ended.wait(60), lambda _: None)
    assert find(penguins, "zzzz (*[\\") == ["Nothing has all those words"]
    penguins.window.toolbar.search.list.hide()
    press(Key.Key_Escape)
    stopped = any(job.work.stopped for job in penguins.jobs.active if job.label == "Testing")
    ended.set()
    assert table.hasFocus() and not stopped and not penguins.window.toolbar.search.text()


def test_any_name_of_a_column_is_found_as_it_is_written(user):
    names = ["<b>a&b</b>", "%", "体重kg", "x"]
    user.document.open_table(engine.Table.from_frame(pd.DataFrame({name: [1.5, 2.5] for name in names})))
    user.wait()
    things = findables(user.window.shell)
    assert [ranked(things, words)[0].name for words in ("a&b", "%", "重", "x")] == names


def test_a_method_of_clustering_turns_the_form_to_groups(penguins):
    take(penguins, "k-means", "k-means")
    assert not penguins.problem and penguins.go_to("Model").form.request().algorithm == "kmeans"
