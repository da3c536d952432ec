import re
import threading
from dataclasses import replace

import docx
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QScrollArea
from scipy import stats

import engine
from desktop.platform.locations import DOCS
from desktop.services import operations
from engine.api.analyses import ANALYSES
from engine.api.documents import Question
from engine.edits.columns import RemoveColumns, RenameColumn
from tests.desktop.shell.test_accessibility import faults
from tests.invented import table_of


@pytest.fixture
def trial(user):
    user.click(user.window.start.sample_buttons["simulated_trial.csv"])
    return user


def edit(user, step):
    operations.apply_step(user.window.context, step)
    user.wait()


def drag(user, control, *names):
    items = user.window.workspace.columns.items
    data = items.mimeData([items.index(user.document.table.names.index(name)) for name in names])
    held = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(control.parentWidget(), kind(QPointF(5, 5), *held))
    user.wait()


def cut_off(window):
    """Whatever would need scrolling sideways, and words that have less room than they need."""
    areas = [each for each in window.findChildren(QScrollArea) if each.isVisible()]
    labels = [each for each in window.workspace.page.findChildren(QLabel) if each.isVisible() and each.wordWrap()]
    return [each for each in areas if each.horizontalScrollBar().maximum()] + [
        each.text() for each in labels if each.heightForWidth(each.width()) > each.height()
    ]


def test_a_trial_reaches_one_word_file_in_at_most_30_actions(start, tmp_path):
    """The steps of analysing.md. A click is an action, as is typing a name; a drop-down list takes two."""
    user, actions = start(overview=True), []

    def do(action, *arguments, counts=1):
        actions.extend([action] * counts)
        return action(*arguments)

    def ask(key, **options):
        if not desk.questions.isVisible():
            do(user.click, desk.tabs.new)
        do(user.click, desk.questions.cards[key])
        for name, value in options.items():
            if isinstance(value, str):
                do(user.choose, desk.form.controls[name].box, value, counts=2)
            else:
                for each in value:
                    do(user.click_item, desk.form.controls[name].list, each)
        assert desk.answer.result and cut_off(user.window) == []
        assert not user.window.navigator.currentWidget().verticalScrollBar().maximum()
        return desk.answer.result

    assert not user.window.start.findChild(QScrollArea).verticalScrollBar().maximum()
    do(user.click, user.window.start.sample_buttons["simulated_trial.csv"])
    desk = do(user.go_to, "Analyse").desk
    assert len(desk.questions.found) == 9 and cut_off(user.window) == []
    results = [
        ask("table_one", columns=["responded", "months", "died"], group="arm"),
        ask("compare_groups", outcome="responded"),
        ask("regression", outcome="responded", inputs=["arm", "stage", "marker"]),
        ask("survival", time="months", event="died"),
    ]
    do(user.click, desk.word)
    do(user.pick_file, tmp_path / "trial.docx", counts=2)
    assert len(actions) == 28 and not user.problem

    file = docx.Document(tmp_path / "trial.docx")
    text = "\n".join(each.text for each in file.paragraphs)
    assert all(each.summary in text and each.methods in text for each in results)
    assert len(file.tables) == sum(len(each.tables) for each in results)
    assert len(file.inline_shapes) == sum(len(each.charts) for each in results) >= 3
    assert all(140 < each.width.mm < 171 for each in file.inline_shapes)
    assert all("placebo" in each.summary for each in results[1:])
    manual = (DOCS / "analysing.md").read_text(encoding="utf-8")
    assert all(re.search(r"\(95% CI .+?\)", each.summary)[0] in manual for each in results[1:3])


def test_textbook_names_find_their_questions_on_the_page_and_in_find_anything(trial):
    desk = trial.go_to("Analyse").desk
    for words, key in (("t-test", "compare_groups"), ("cox", "cox"), ("Kaplan Meier", "survival")):
        trial.type(desk.questions.search, words)
        assert desk.questions.found[0] == key and not desk.questions.cards["forecast"].isVisible()
    QTest.keyClick(desk.questions.search, Qt.Key.Key_Return)
    assert desk.question.key == "survival"
    for words, key in (("t-test", "compare_groups"), ("Cox", "cox")):
        trial.go_to("Data")
        trial.menu("Edit", "Find anything")
        trial.type(QApplication.focusWidget(), words)
        trial.wait()
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
        trial.wait()
        assert desk.isVisible() and desk.question.key == key


def test_a_result_follows_its_options_and_the_edits_of_the_table(trial):
    desk = trial.ask("compare_groups", outcome="age", group="arm")
    table = trial.document.table
    ages = [table["age"].data[table["arm"].data == code] for code in (0, 1)]
    p = stats.ttest_ind(*ages, equal_var=False).pvalue
    difference, first = desk.answer.result.estimates.estimate[0], desk.answer.summary.text()
    assert desk.answer.result.estimates.p[0] == pytest.approx(p)
    trial.choose(desk.form.controls["reference.arm"].box, "drug")
    assert desk.answer.result.estimates.estimate[0] == pytest.approx(-difference)
    edit(trial, RenameColumn("arm", "<b>given"))
    assert desk.question.options == {"outcome": "age", "group": "<b>given", "reference.<b>given": "drug"}
    assert desk.answer.result.estimates.estimate[0] == pytest.approx(-difference)
    edit(trial, RemoveColumns(("age",)))
    assert desk.answer.result is None and "“age”" in desk.answer.message.text() and not desk.to_report.isEnabled()
    for _ in range(2):
        trial.menu("Edit", "Undo")
    trial.choose(desk.form.controls["reference.arm"].box, "placebo")
    assert desk.answer.summary.text() == first


def test_a_rename_leaves_alone_an_option_that_only_reads_like_the_column():
    question = Question("forecast", {"date": "month", "period": "month"}, naming=("date",))
    assert question.renamed({"month": "when"}).options == {"date": "when", "period": "month"}
    with pytest.raises(engine.InputError):
        Question("forecast", {"date": {"a": 1}})


def test_columns_are_dragged_or_ticked_in_a_run_and_a_lost_one_can_be_done_without(trial):
    desk = trial.ask("table_one")
    columns = desk.form.controls["columns"]
    trial.click(columns.none)
    drag(trial, desk.form.controls["group"], "arm")
    drag(trial, columns, "months", "died")
    trial.click_item(columns.list, "age")
    place = columns.list.visualItemRect(columns.list.findItems("smoker", Qt.MatchFlag.MatchExactly)[0]).center()
    QTest.mouseClick(columns.list.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier, place)
    trial.wait()
    assert desk.question.options == {"group": "arm", "columns": ("months", "died", "age", "sex", "smoker")}
    drag(trial, desk.form.controls["group"], "months")
    assert "cannot take “months”" in trial.problem
    edit(trial, RemoveColumns(("sex",)))
    trial.click(desk.without)
    assert desk.answer.sheet.cells.text(desk.answer.sheet.cells.rowCount() - 1, 0).startswith("smoker")
    trial.fill(desk.form, columns=["stage"])
    assert desk.answer.sheet.cells.text(desk.answer.sheet.cells.rowCount() - 1, 0) == "\u2003early"
    assert desk.answer.result and desk.question.options["columns"] == ("months", "died", "age", "smoker", "stage")


def test_a_subject_is_followed_through_a_rename_and_is_not_quietly_dropped(penguins):
    desk = penguins.ask("compare_groups", outcome="body_mass_g", group="sex", subject="island")
    edit(penguins, RenameColumn("island", "place"))
    assert desk.form.controls["subject"].value == "place"
    edit(penguins, RemoveColumns(("place",)))
    assert desk.answer.result is None and "“place”" in desk.answer.message.text()
    penguins.click(desk.without)
    assert desk.answer.result


def test_a_mistyped_option_gives_no_result(trial):
    desk = trial.ask("survival", time="months", event="died")
    trial.type(desk.form.controls["times"].box, "12 2x")
    trial.wait()
    assert desk.answer.result is None and "2x" in desk.answer.message.text()
    trial.type(desk.form.controls["times"].box, "12 24")
    trial.wait()
    expected = engine.analyse(trial.document.table, "survival", time="months", event="died", times=[12, 24])
    assert desk.answer.result.estimates.equals(expected.estimates)


def test_several_analyses_are_unsaved_work_and_come_back_with_the_project(trial, start, tmp_path):
    desk = trial.ask("compare_groups", outcome="age", group="arm")
    trial.ask("compare_groups", outcome="responded")
    trial.ask("regression", outcome="age", inputs=["arm", "sex"], interactions=["arm"])
    trial.ask("paired")
    trial.click(desk.remove)
    names, summary = [each.text() for each in desk.tabs.buttons], desk.answer.summary.text()
    assert len(set(names)) == 3 and trial.document.work_done() == "3 analyses"
    assert "unsaved" in trial.window.windowTitle() and faults(trial, trial.window) == set()
    trial.menu("File", "Save project")
    trial.pick_file(tmp_path / "trial.fsproject")
    assert not trial.window.project.unsaved

    other = start()
    other.open(tmp_path / "trial.fsproject")
    again = other.window.workspace.page.desk
    assert other.document.questions == trial.document.questions and again.answer.summary.text() == summary
    assert not other.window.project.unsaved
    other.fill(again.form, inputs=["sex"])
    assert other.window.project.unsaved and again.answer.result
    first = other.document.history
    other.menu("View", "Start")
    other.click(other.window.start.sample_buttons["iris.csv"])
    assert other.go_to("Analyse").desk.tabs.buttons == [] and again.questions.isVisible()
    other.document.switch_to(first)
    other.go_to("Analyse")
    assert len(again.tabs.buttons) == 3 and again.answer.result

    other.ask("paired")  # the others have not been looked at since the table came back
    other.click(again.word)
    other.pick_file(tmp_path / "all.docx")
    assert "without 1 analysis" in other.problem and len(docx.Document(tmp_path / "all.docx").tables) >= 3


def test_one_press_puts_a_result_in_the_report_once_and_its_methods_can_be_copied(trial):
    desk = trial.ask("compare_groups", outcome="responded", group="arm")
    result = desk.answer.result
    for _ in range(2):
        trial.click(desk.to_report)
    assert len(trial.document.pins) == len(result.tables) + 1 and result.summary in trial.document.pins[0].caption
    trial.click(desk.answer.buttons[-1])
    trial.click(desk.answer.copy)
    assert QGuiApplication.clipboard().text() == result.methods


def test_a_slow_analysis_shows_its_form_and_can_be_stopped_and_tried_again(trial, monkeypatch, qtbot):
    analysis, begun, slow = ANALYSES["table_one"], threading.Event(), [True]

    def answer(table, values, work):
        begun.set()
        while slow:
            work.check()
            threading.Event().wait(0.01)
        return analysis.answer(table, values, work)

    monkeypatch.setitem(
        ANALYSES, "table_one", replace(analysis, answer=answer, needs=("columns",), usual_columns=lambda _: ())
    )
    desk = trial.ask("table_one")
    desk.form.controls["columns"].tick(["age", "months"])
    qtbot.waitUntil(begun.is_set)
    trial.menu("Edit", "Stop")
    assert desk.answer.message.text() == "Stopped." and desk.form.controls["columns"].value == ("age", "months")
    slow.clear()
    trial.click(desk.again)
    assert desk.answer.result


def test_a_method_asked_for_by_name_is_the_one_used(trial):
    desk = trial.go_to("Analyse").desk
    for words, options in (("wilcoxon", {"ranks": True}), ("poisson", {"family": "poisson"}), ("regression", {})):
        trial.click(desk.tabs.new)
        trial.type(desk.questions.search, words)
        trial.click(desk.questions.cards[desk.questions.found[0]])
        assert desk.question.options == options
    trial.menu("Edit", "Find anything")
    trial.type(QApplication.focusWidget(), "Mann-Whitney")
    trial.wait()
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    trial.wait()
    trial.fill(desk.form, outcome="age", group="arm")
    assert "Mann-Whitney" in desk.answer.result.summary
    assert [each.text() for each in desk.answer.buttons] == ["Picture", "Effects", "Table", "Methods"]
    assert all(set(each.presets) <= set(each.textbook) for each in ANALYSES.values())


@pytest.mark.parametrize("key", ["table_one", "correlation"])
def test_the_columns_that_a_new_question_uses_start_ticked(trial, key):
    desk = trial.ask(key)
    assert "age" in desk.form.controls["columns"].value
    assert desk.answer.result.tables[0].rows == engine.analyse(trial.document.table, key).tables[0].rows
    trial.fill(desk.form, columns=["age"])
    assert desk.answer.result and not any(term.startswith("age") for term in desk.answer.result.estimates.term)


def test_the_outcome_cannot_be_ticked_as_an_input_and_the_main_input_is_marked(trial):
    desk = trial.ask("regression", outcome="responded", inputs=["stage", "responded", "arm"])
    inputs = desk.form.controls["inputs"]

    def marked():
        return [each.text() for each in inputs.list.findItems("(main)", Qt.MatchFlag.MatchEndsWith)]

    assert inputs.value == ("stage", "arm") and marked() == ["stage (main)"]
    inputs.lead.trigger()
    trial.wait()
    assert marked() == ["arm (main)"] and "placebo" in desk.answer.result.summary
    trial.click(inputs.all)
    assert "age" in inputs.value and "responded" not in inputs.value


def test_the_value_that_means_the_event_goes_with_its_column_to_the_next_question(trial):
    desk = trial.ask("survival", time="months", event="died")
    usual, other = (value for value, _ in desk.form.controls["positive"].setting.choices[1:])
    trial.fill(desk.form, positive=other)
    assert f"died = {other}" in trial.ask("cox", inputs=["arm"]).answer.result.title
    assert desk.form.controls["positive"].box.itemText(0) == f"{usual} (automatic)"
    assert f"“died” = “{other}”" in trial.ask("survival").answer.result.summary


def test_two_tables_of_the_same_columns_are_named_by_their_groups(trial):
    trial.ask("table_one", group="arm")
    desk = trial.ask("table_one", group="sex")
    assert [each.text().split()[-1] for each in desk.tabs.buttons] == ["arm", "sex"]


@pytest.mark.parametrize(
    ("key", "selected", "wanted"),
    [
        ("compare_groups", ["arm", "months"], {"outcome": "months", "group": "arm"}),
        ("compare_groups", ["responded", "arm"], {"outcome": "responded", "group": "arm"}),
        ("regression", ["responded", "arm", "stage"], {"outcome": "responded", "inputs": ("arm", "stage")}),
        ("cox", ["died", "months", "arm"], {"time": "months", "event": "died", "inputs": ("arm",)}),
        ("table_one", ["stage", "months"], {"columns": ("stage", "months")}),
        ("compare_groups", ["months"], {}),
    ],
)
def test_a_new_question_starts_with_the_selected_columns(trial, key, selected, wanted):
    trial.document.choose_columns(selected)
    desk = trial.ask(key)
    assert desk.question.options == wanted and bool(desk.answer.result) == bool(wanted)


def test_selected_columns_replace_the_groups_that_were_carried_over(trial):
    trial.ask("compare_groups", outcome="months", group="arm")
    trial.document.choose_columns(["months", "stage"])
    assert trial.ask("compare_groups").question.options == {"outcome": "months", "group": "stage"}


def test_all_passes_over_ids_and_constants(user):
    user.document.open_table(table_of(record_no=[7, 3, 9, 4], a=[1, 2, 2, 5], same=[2] * 4, b=[3, 1, 4, 4]))
    ticks = user.ask("reliability").form.controls["items"]
    user.click(ticks.all)
    assert ticks.value == ("a", "b")


def test_ranks_are_offered_only_where_they_change_something(trial):
    form = trial.ask("compare_groups", outcome="months", group="arm").form
    assert form.controls["ranks"].isVisible() and form.more.isVisible()
    trial.fill(form, outcome="responded")
    assert not form.controls["ranks"].isVisible() and not form.more.isVisible()
