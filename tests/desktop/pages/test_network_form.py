"""The layer editor, the pictures of a network, and the list of methods."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint

from desktop.pages.model import method_form
from desktop.pages.model.inputs_dialog import InputsDialog
from engine import ALGORITHMS


@pytest.fixture
def digits(user):
    user.click(user.window.start.sample_buttons["digits.csv"])
    page = user.go_to("Model")
    user.choose(page.method.method, "Convolutional")
    return user, page, page.method.settings.layer_editor


def shapes(editor):
    return [card.shape.text() for card in editor.cards]


def test_layers_are_edited_and_trained_as_shown(digits, tmp_path):
    user, page, editor = digits
    assert page.dataset.inputs_button.text().startswith("64 of 64")
    assert editor.inputs.text() == "In: an image of 8 × 8" and editor.preview.gallery.values.shape == (5, 8, 8, 1)
    assert page.form.area.widget().width() <= page.form.area.viewport().width()
    for _ in range(3):
        user.click(editor.cards[1].remove)
    user.click(editor.adders["pool"])
    user.type(editor.cards[0].boxes[0], "4")
    user.type(page.method.settings.control("epochs").box, "2")
    user.wait()
    assert shapes(editor) == [
        "Gives 8 × 8 × 4; 40 weights",
        "Gives 4 × 4 × 4; no weights",
        "Gives 64 values; 4,160 weights",
    ]
    assert user.train().model.settings["layers"] == ("conv 4x3", "pool 2", 64)
    for name in ("Loss", "Filters", "Misjudged"):
        assert user.look_at(page.pictures, name).layers
    user.export(page.pictures, "SVG", tmp_path / "wrong.svg")
    assert (tmp_path / "wrong.svg").read_text(encoding="utf-8").count("<image") == 24


def test_tab_goes_down_the_layers(digits):
    user, page, editor = digits
    user.click(editor.adders["pool"])
    expected = [each for card in editor.cards for each in (*card.boxes, card.remove)] + list(editor.adders.values())
    met, at = [], page.method.settings.control("height").box
    while (at := at.nextInFocusChain()) is not page.method.settings.control("epochs").box:
        met.append(at)
    assert [each for each in met if each in expected] == expected


def test_mistakes_are_explained_and_kept_for_later(digits):
    user, page, editor = digits
    user.type(page.method.settings.control("height").box, "5")
    user.wait()
    assert "such as 8 × 8" in editor.problem.text() and not editor.preview.isVisible()
    user.type(editor.cards[0].boxes[0], "x,")
    user.wait()
    assert set(shapes(editor)) == {"…"} and user.train() is None and "Layers cannot" in user.problem
    user.type(editor.cards[0].boxes[0], "0")
    user.choose(page.method.method, "Neural")
    assert page.method.settings.layer_editor.inputs.text() == "In: 61 values for each row"
    user.choose(page.method.method, "Convolutional")
    assert page.method.settings.layer_editor.value[0] == "conv 0x3"


def test_an_unticked_column_leaves_the_blank_pixels_in(digits):
    user, page, editor = digits
    user.click(page.dataset.inputs_button)
    dialog = user.dialog(InputsDialog)
    user.click_item(dialog.list, "pixel_0_1")
    user.confirm(dialog)
    assert editor.inputs.text() == "In: a signal of 63 steps"


def test_a_long_list_of_methods_is_grouped_and_stays_on_the_screen(start, monkeypatch):
    many = dict(ALGORITHMS)
    for place in range(26):
        entry = ALGORITHMS["least_squares" if place % 4 == 0 else "knn"]
        many[f"m{place}"] = replace(entry, key=f"m{place}", label=f"Method {place}", family=f"Family {place % 3}")
    monkeypatch.setattr(method_form, "ALGORITHMS", many)
    user = start()
    user.click(user.window.start.sample_buttons["penguins.csv"])
    box = user.go_to("Model").method.method
    headings = [box.itemText(row) for row, key in enumerate(box.values) if key is None]
    assert len(set(headings)) == len(headings) and headings[-1] == "Not for this task"
    assert {key for key in box.values if key} == set(many)
    box.showPopup()
    assert box.screen().geometry().contains(box.view().mapToGlobal(QPoint(0, box.view().height() - 1)))
    box.hidePopup()
    user.choose(box, "Method 25")
    assert box.value == "m25"
