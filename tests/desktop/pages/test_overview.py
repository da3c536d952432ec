import time

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

import engine
from desktop.pages.explore import overview_cards
from desktop.pages.explore.overview import HANDFUL, LOOKING, NOTHING, Overview
from desktop.pages.explore.overview_cards import HEADINGS, ColumnCards
from engine.api.pictures import ChartSpec
from engine.tables.summary import summarise
from tests.planted import PATTERNS, noise, planted


@pytest.fixture
def page(user, qtbot):
    """By itself, so that a click leaves it on show."""
    page = Overview(user.window.context)
    qtbot.addWidget(page)
    page.resize(1_100, 600)
    page.show()
    page.asked = []
    page.chart_asked.connect(page.asked.append)
    return page


def show(user, frame):
    user.document.open_table(engine.Table.from_frame(frame))
    user.wait()


def centre(cards, place):
    return cards.visualRect(cards.model().index(place, 0)).center()


def test_the_tab_shows_the_best_findings_and_every_column(penguins):
    explore = penguins.go_to("Explore")
    explore.show_tab("Overview")
    penguins.wait()
    page, found = explore.overview, engine.findings(penguins.document.table)
    assert page.findings.subjects == found[:HANDFUL] and len(page.columns.subjects) == 8
    assert page.findings.model().index(0, 0).data() == found[0].text
    penguins.click(page.more)
    assert page.findings.subjects == found
    for cards in (page.findings, page.columns):
        assert cards.viewport().rect().contains(cards.visualRect(cards.model().index(len(cards.subjects) - 1, 0)))
    assert page.findings.geometry().bottom() < page.columns.geometry().top()


def test_a_click_or_enter_asks_for_the_chart(user, page):
    show(user, planted(np.random.default_rng(0), 200, 40, ["u"])[0])
    user.click(page.findings.viewport(), centre(page.findings, 0))
    assert page.asked == [page.findings.subjects[0].spec]
    page.columns.setFocus()
    for key in (Qt.Key.Key_End, Qt.Key.Key_Return):
        QTest.keyClick(page.columns, key)
    assert page.asked[1:] == [ChartSpec(user.document.table.names[-1])]
    assert page.columns.viewport().visibleRegion().contains(centre(page.columns, 42))


def test_every_kind_of_card_is_painted(user, page):
    frame, _ = planted(np.random.default_rng(0), 400, 0, list(PATTERNS))
    show(user, frame.assign(**{"<b>none": np.nan, "same": 1, "words": [f"remark {each}" for each in range(400)]}))
    user.click(page.more)
    assert {each.kind for each in page.findings.subjects} == set(HEADINGS)
    for cards in (page.findings, page.columns):
        image = cards.grab().toImage()
        for place in range(len(cards.subjects)):
            card = image.copy(cards.visualRect(cards.model().index(place, 0)))
            assert len(np.unique(np.frombuffer(card.constBits(), np.uint32))) > 30


def test_noise_gets_a_sentence_and_only_cards_in_sight_are_painted(user, page, monkeypatch):
    painted, paint = set(), ColumnCards.paint_card
    monkeypatch.setattr(ColumnCards, "paint_card", lambda *given: (painted.add(given[-1].name), paint(*given)))
    show(user, noise(np.random.default_rng(0), 10, 400))
    page.grab()
    assert page.status.text() == NOTHING and not page.findings.isVisible()
    assert 0 < len(painted) <= 30


def test_notes_come_with_their_quick_fixes(user, page, tmp_path):
    path = tmp_path / "ages.csv"
    path.write_text("age,ward\n" + "".join(f"{20 + each},{'ab'[each % 2]}\n" for each in range(60)) + "old,a\n")
    user.open(path)
    taken = []
    user.window.context.messages.fix_taken.connect(lambda fix, run: taken.append(fix.label))
    assert page.notes.isVisible() and page.notes.notes == user.window.workspace.data.notes.notes != []
    fix = next(each for each in page.notes.findChildren(QPushButton) if each.isVisible())
    user.click(fix)
    assert taken == [fix.text()]


def test_it_works_only_while_on_show_and_can_be_stopped(user, page, monkeypatch):
    def endless(table, work):
        while True:
            work.check()
            time.sleep(0.01)

    page.hide()
    show(user, pd.DataFrame({"x": np.arange(50.0) % 7, "y": np.arange(50.0) % 7 * 2}))
    assert not page.columns.subjects
    with monkeypatch.context() as patch:
        patch.setattr("engine.interface.findings", endless)
        page.show()
        assert page.status.text() == LOOKING and len(page.columns.subjects) == 2
        page.hide()
        assert not user.jobs.running(page)
        page.show()
        user.jobs.stop(page)
        user.wait()
    assert page.status.text() == "Stopped."
    user.click(page.again)
    assert [each.columns for each in page.findings.subjects] == [("x", "y")]


def test_a_card_writes_years_without_a_comma():
    table = engine.Table.from_frame(pd.DataFrame({"year": [2007, 2008, 2009], "grams": [900, 2008, 4000]}))
    medians = [overview_cards._key_figures(summarise(column))[0] for column in table.columns]
    assert medians == ["Median 2008", "Median 2,008"]
