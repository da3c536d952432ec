import threading
import time

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

import engine
from desktop.pages.model.run_notes import RunNotes
from desktop.pages.model.search_dialogs import BudgetDialog, TuningDialog
from engine.core.charts import Bars
from engine.core.notes import Note, QuickFix
from engine.training.search import compare, portfolio
from engine.training.search.automl import AutoMLSearch
from tests.desktop.user import User

MOST_ACTIONS = 15


def test_tune_varies_what_is_ticked_and_draws_the_scores(penguins):
    page = penguins.go_to("Model")
    penguins.choose(page.method.method, engine.ALGORITHMS["knn"].label)
    penguins.click(page.search_buttons["tune"])
    dialog = penguins.dialog(TuningDialog)
    penguins.type(dialog.values["neighbours"], "1; many")
    assert "many" in dialog.count.text() and not dialog.start.isEnabled()
    penguins.type(dialog.values["neighbours"], "1; 5; 150")
    assert dialog.count.text() == "6 combinations will be tried."
    penguins.confirm(dialog)
    assert len(penguins.document.run.search.attempts) == 6 and penguins.document.run.model.settings["neighbours"] < 150
    assert [layer.x.tolist() for layer in page.pictures.picture.layers[:2]] == [[1, 5, 150]] * 2


def test_find_best_says_what_it_chose(penguins):
    page = penguins.go_to("Model")
    penguins.click(page.search_buttons["find_best"])
    dialog = penguins.dialog(BudgetDialog)
    penguins.type(dialog.form.control("seconds").box, "2")
    QTest.keyClick(dialog.form.control("seconds").box, Qt.Key.Key_Return)
    penguins.wait()
    run = penguins.document.run
    assert run.search.options["seconds"] == 2 and str(run.notes[0]).startswith("Find best tried")
    assert len(page.pictures.picture.rows) == len(run.search.attempts)


def test_stopping_find_best_keeps_the_best_so_far(penguins, qtbot, monkeypatch):
    waiting = threading.Event()

    def wait_for_stop(search, inner_cv, work):
        waiting.set()
        while True:
            work.check()
            time.sleep(0.01)

    monkeypatch.setattr(portfolio, "PORTFOLIO", (("lda", {}, ""), ("random_forest", {}, "")))
    monkeypatch.setattr(AutoMLSearch, "repeat", wait_for_stop)
    page = penguins.go_to("Model")
    penguins.click(page.search_buttons["find_best"])
    penguins.click(penguins.dialog(BudgetDialog).start, wait=False)
    qtbot.waitUntil(waiting.is_set, timeout=180_000)
    penguins.click(page.train_button)
    (run,) = penguins.document.runs
    assert run.notes[0].code in ("best_so_far", "blend_so_far") and run.scores["accuracy"] > 0.95
    assert len(page.pictures.picture.rows) == 2 and page.train_button.text() == "Train" and not penguins.problem


def test_compare_all_lists_no_run_twice(penguins, monkeypatch):
    monkeypatch.setattr(compare, "ALGORITHMS", {key: engine.ALGORITHMS[key] for key in ("lda", "random_forest")})
    penguins.train()
    page, first = penguins.go_to("Model"), penguins.document.run
    for _ in range(2):
        penguins.click(page.search_buttons["compare"])
        assert [run.algorithm for run in penguins.document.runs] == ["random_forest", "lda"]
        assert penguins.document.runs[0].held_out is first.held_out and len(page.pictures.picture.y.ticks) == 2


def test_stopping_a_comparison_keeps_the_finished_runs(penguins, qtbot):
    page = penguins.go_to("Model")
    penguins.click(page.search_buttons["compare"], wait=False)
    qtbot.waitUntil(lambda: len(penguins.document.runs) >= 2, timeout=180_000)
    penguins.click(page.train_button)
    assert len(penguins.document.runs) == len(page.leaderboard.items) >= 2
    assert len(page.pictures.picture.y.ticks) == len(penguins.document.runs)
    assert page.search_buttons["compare"].isEnabled() and not penguins.problem


def test_the_standard_job_takes_few_actions(start, samples, tmp_path, monkeypatch):
    """A click, a choice from a menu or list, and a typed entry each count once."""
    user, actions, second = start(overview=True), [], tmp_path / "second.csv"
    pd.read_csv(samples / "auto_mpg.csv").drop(columns="origin").tail(20).to_csv(second, index=False)

    def counting(act):
        return lambda *given, **named: (actions.append(act), act(*given, **named))[1]

    for owner, name in ((QTest, "mouseClick"), (User, "choose"), (User, "type"), (User, "pick_file")):
        monkeypatch.setattr(owner, name, counting(getattr(owner, name)))

    user.open(samples / "auto_mpg.csv")
    user.click_item(user.window.workspace.columns.list, "mpg")
    assert isinstance(user.window.workspace.explore.builder.picture.layers[0], Bars)
    user.menu("File", "Save picture as PNG")
    user.pick_file(tmp_path / "distribution")
    page = user.go_to("Model")
    user.choose(page.dataset.target, "origin")
    user.click(page.search_buttons["compare"])
    assert len(page.pictures.picture.y.ticks) == len(user.document.runs) >= 3
    assert user.look_at(page.pictures, "Confusion").title == "Confusion matrix of origin"
    user.click(page.predict_button)
    user.pick_file(second)
    user.click(user.window.workspace.predict.save_button)
    user.pick_file(tmp_path / "predictions")
    user.menu("File", "Save model")
    user.pick_file(tmp_path / "model")

    model = engine.load_model(tmp_path / "model.fsmodel")
    assert model.scores["accuracy"] == max(run.scores["accuracy"] for run in user.document.runs)
    assert list(pd.read_csv(tmp_path / "predictions.csv").prediction) == list(
        engine.predict_table(model, engine.read_table(second), run=user.document.run).prediction.values
    )
    assert (tmp_path / "distribution.png").stat().st_size > 1_000
    assert 0 < len(actions) <= MOST_ACTIONS


def test_what_a_search_chose_stays_in_sight_beside_notes_with_buttons(qtbot):
    scale = Note("The target was logged.", fixes=(QuickFix("Undo"),))
    qtbot.addWidget(shown := RunNotes(print))
    shown.show_notes([Note("Find best tried 9.", code="blend_found"), scale, scale])
    assert [each.text() for each in shown.findChildren(QLabel)] == ["Find best tried 9.", scale.text]
