import re
import runpy

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

import engine
from desktop.help import manual
from desktop.help.manual import picture_topic
from desktop.platform.locations import DOCS
from desktop.plots.layers.points import MOST_MARKERS
from desktop.widgets.grid import MOST_CELLS_COPIED
from engine.algorithms.clusters.hierarchical import MOST_ROWS_LINKED
from engine.algorithms.clusters.numbering import MOST_CLUSTERS
from engine.algorithms.networks.plan import MOST_WEIGHTS
from engine.core.layer_lists import MOST_LAYERS
from engine.explore.views import TABLE_VIEWS
from engine.export.report.blocks import MOST_ROWS
from engine.preprocessing.powers import MOST_TERMS
from engine.preprocessing.preprocessor import MOST_NATIVE_SLOTS, MOST_ONE_HOT_SLOTS
from engine.preprocessing.targets import MOST_CLASSES
from engine.training.search.candidates import MOST_COMBINATIONS
from engine.validation.splitters import MOST_ROWS_ONE_BY_ONE


def in_view(browser):
    """The text that is scrolled into view."""
    area = browser.viewport().rect()
    first, last = (browser.cursorForPosition(corner).position() for corner in (area.topLeft(), area.bottomRight()))
    return browser.toPlainText()[first:last]


@pytest.mark.parametrize(
    ("query", "page", "heading"),
    [
        ("overfitting", "glossary.md", "Training and testing"),
        ("What is AUC?", "glossary.md", "Scores"),
        ("RANDOM forests", "methods.md", "Random forest"),
        ("regularization", "glossary.md", "Training and testing"),
        ("pin a picture", "reports.md", "Pinning pictures"),
        ("which method", "choosing.md", "Which method should I use?"),
    ],
)
def test_search_puts_the_best_place_first(query, page, heading):
    best = manual.search(query)[0]
    assert (best.page, best.heading) == (page, heading)


def test_search_marks_its_words_and_takes_any_text(user):
    user.menu("Help", "Manual")
    window = user.window.navigator.help_window
    user.type(window.search, "silhouette")
    user.qtbot.waitUntil(window.count.isVisible)
    assert "Silhouette. How much nearer" in in_view(window.browser)
    assert {each.cursor.selectedText().lower() for each in window.browser.extraSelections()} == {"silhouette"}
    user.type(window.search, "zzz (*[\\ #?")
    user.qtbot.waitUntil(lambda: window.contents.count() == 0)
    assert window.count.text().startswith("Nothing")
    window.search.clear()
    assert window.contents.currentItem().text() == "Glossary" and not window.browser.extraSelections()


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("t-test", ["t-test", "T test"]),
        ("t test", ["t-test", "T test"]),
        ('"the table"', ["The table"]),
        ("table tests", ["table", "test", "test", "test"]),
        ("p", ["p"]),
        ("length", ["length"]),
    ],
)
def test_a_phrase_matches_only_as_a_whole(query, marked):
    text = "The table takes a t-test, or a T test with its p; don't test the pair by bill_length."
    assert re.findall("|".join(manual.patterns(query)), text, re.I) == marked


@pytest.mark.parametrize("query", ["p-value", "p value", "random forest", "“cross validation”"])
def test_the_window_marks_a_phrase_and_not_its_words(user, query):
    user.menu("Help", "Manual")
    window = user.window.navigator.help_window
    window.search.setText(query)
    user.qtbot.waitUntil(window.count.isVisible)
    marked = {
        tuple(re.findall("[a-z]+", each.cursor.selectedText().lower())) for each in window.browser.extraSelections()
    }
    assert {(first, second.removesuffix("s")) for first, second in marked} == {tuple(re.findall(r"\w+", query))}


def test_f1_goes_to_the_method_or_the_picture_at_hand(penguins):
    penguins.train(method="Linear discriminant")
    window, model = penguins.window, penguins.window.workspace.model
    penguins.look_at(model.pictures, "Ellipses")
    penguins.click(model.change_button)
    for widget, words in (
        (model.method.method, "lda predicts classes"),
        (model.pictures.list.tiles, "the outline of 95% of each class"),
        (model.testing.method, "Each row is its own fold"),
    ):
        window.activateWindow()
        widget.setFocus()
        penguins.qtbot.waitUntil(widget.hasFocus)
        QTest.keyClick(widget, Qt.Key.Key_F1)
        assert words in in_view(window.navigator.help_window.browser)
    window.leave()
    assert not window.navigator.help_window.isVisible()


def test_every_method_and_picture_is_explained_somewhere():
    labels = {(view.label, None) for view in TABLE_VIEWS.values()}
    frame = pd.DataFrame({"x": [1.5, 2, 3, 4] * 5, "y": ["a", "b"] * 10, "z": [n * 1.1 for n in range(1, 21)]})
    table = engine.Table.from_frame(frame)
    for target, method in (("y", "lda"), ("y", "cart"), ("z", "ridge"), (None, "kmeans")):
        run = engine.train(table, target, method)
        labels |= {(view.label, run.task) for view in engine.run_views(run).values()}
    assert [label for label, task in labels if not picture_topic(label, task)] == []
    for each in engine.ALGORITHMS.values():
        assert manual.about(each.label, ["methods.md"]) == f"methods.md#{manual.anchor(each.label)}"


def test_every_address_names_a_section(request):
    known = {section.address() for section in manual.sections()}
    sources = (*DOCS.glob("*.md"), *(request.config.rootpath / "desktop").rglob("*.py"))
    used = {each for path in sources for each in re.findall(r"[\w-]+\.md#[\w-]+", path.read_text(encoding="utf-8"))}
    assert len(used) > 10 and not used - known


def test_the_limits_are_those_of_the_program():
    text = (DOCS / "limits.md").read_text(encoding="utf-8")
    for what, most in {
        "Classes of a target": f"{MOST_CLASSES}",
        "Labels of an input": f"{MOST_ONE_HOT_SLOTS}; {MOST_NATIVE_SLOTS} for trees",
        "made by powers": f"{MOST_TERMS:,}",
        "*Leave one out*": f"{MOST_ROWS_ONE_BY_ONE:,}",
        "grid search": f"{MOST_COMBINATIONS:,}",
        "of a network": f"{MOST_LAYERS} and {MOST_WEIGHTS:,}",
        "Clusters": f"{MOST_CLUSTERS}",
        "hierarchical clustering": f"{MOST_ROWS_LINKED:,}",
        "one by one": f"{MOST_MARKERS:,}",
        "copied at once": f"{MOST_CELLS_COPIED:,}",
        "in a report": f"{MOST_ROWS}",
    }.items():
        assert f"{what} | {most} |" in text


def test_the_script_remakes_every_screenshot(start, request, tmp_path):
    user = start(overview=True)
    runpy.run_path(request.config.rootpath / "packaging" / "take_screenshots.py")["take"](user.window, tmp_path)
    made = {path.name: QImage(str(path)) for path in tmp_path.glob("*.png")}
    assert set(made) == {path.name for path in DOCS.glob("*.png")}
    assert len({bytes(image.constBits()) for image in made.values()}) == len(made)
