import base64
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import docx
import pandas as pd
import pytest
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

import engine
from desktop.pages.pictures.pinning import PinDialog
from desktop.services import operations
from desktop.shell.report.dialog import ReportDialog
from desktop.shell.report.writing import ReportWriter, material_of
from engine.core.charts import Sheet
from engine.core.errors import Stopped
from engine.core.work import Work
from engine.edits.columns import RemoveColumns
from engine.edits.step import perform
from engine.export.report.blocks import ReportTable
from engine.export.report.contents import Material, compose
from engine.storage.project import Pin, lineage_of
from tests.invented import table_of, train_mixed

MARKUP = '<img src="http://example.invalid/a.png"><script>x</script> & {{ 1 }}'
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext (poppler-utils) is not installed")


class WebPage(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.drawings = [base64.b64decode(each.removeprefix("data:image/svg+xml;base64,")) for each in self.addresses]

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def poppler(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def pin(user, panel, caption):
    user.click(panel.pin)
    dialog = user.dialog(PinDialog)
    user.type(dialog.caption, caption)
    user.qtbot.keyClick(dialog.caption, Qt.Key.Key_Return)


def open_report(user):
    user.click(user.window.toolbar.report)
    return user.dialog(ReportDialog)


def save(user, path):
    dialog = open_report(user)
    user.click({".pdf": dialog.save_pdf, ".html": dialog.save_html, ".docx": dialog.save_word}[path.suffix])
    user.pick_file(path)


def ticks(dialog):
    items = map(dialog.parts.list.item, range(dialog.parts.list.count()))
    return {item.text(): item.checkState() == Qt.CheckState.Checked for item in items}


def tick(user, dialog, text):
    user.click_item(dialog.parts.list, text)
    user.qtbot.keyClick(dialog.parts.list, Qt.Key.Key_Space)


def saved_text(user, dialog, path):
    user.click(dialog.save_html)
    user.pick_file(path)
    page = WebPage(path)
    return page.text + b"".join(page.drawings).decode()


def written(material, path):
    owner = QObject()
    ReportWriter(owner).write(material, path, path.suffix[1:], Work())
    return path


def test_pins_are_captioned_moved_and_removed_and_outlive_their_run(penguins, tmp_path):
    explore = penguins.chart_builder()
    explore.chart.set_view_range(((35, 45), (15, 20)))
    pin(penguins, explore, "First")
    run, results = penguins.train(method="Linear discriminant"), penguins.window.workspace.model.pictures
    pin(penguins, results, "Second")
    penguins.look_at(results, "By class")
    pin(penguins, results, "Third")
    penguins.document.remove_run(run)
    assert penguins.window.toolbar.report.text() == "Report (3 pinned)…"
    assert penguins.document.pins[0].zoom[0] == pytest.approx((35, 45)) and penguins.document.pins[1].zoom is None

    dialog = open_report(penguins)
    penguins.click(dialog.parts.down)
    penguins.type(dialog.parts.caption, "Reworded")
    assert [each.caption for each in penguins.document.pins] == ["Second", "Reworded", "Third"]
    penguins.click_item(dialog.parts.list, penguins.document.pins[0].picture.title)
    penguins.click(dialog.parts.remove)
    dialog.reject()
    save(penguins, tmp_path / "report.html")
    page = WebPage(tmp_path / "report.html")
    assert "Figure 1. Reworded (penguins.csv)" in page.text and "Second" not in page.text
    assert "Third (Model 1. Linear discriminant (LDA); penguins.csv)" in page.text


def test_a_typed_title_heads_the_report_and_is_offered_again(penguins, tmp_path):
    dialog = open_report(penguins)
    penguins.type(dialog.title, "Birds <b>2025</b>")
    dialog.reject()
    save(penguins, tmp_path / "report.html")
    text = WebPage(tmp_path / "report.html").text
    assert "Birds <b>2025</b>" in text and "A look at" not in text


def test_another_tables_pins_and_models_stay_out_until_ticked(penguins, samples, tmp_path):
    first = penguins.train(method="Naive Bayes")
    pin(penguins, penguins.window.workspace.model.pictures, "Private")
    penguins.open(samples / "iris.csv")
    penguins.train(method="Linear discriminant")
    operations.apply_step(penguins.window.context, RemoveColumns(penguins.document.table.names[:1]))
    penguins.wait()
    penguins.train(method="Logistic")
    penguins.document.choose_run(first)
    text = saved_text(penguins, open_report(penguins), tmp_path / "own.html")
    assert "Model 3. Logistic" in text and "2. Linear discriminant" in text
    assert not any(word in text for word in ("penguins", "Adelie", "Private", "Naive Bayes"))

    dialog = open_report(penguins)
    left_out = [text for text, ticked in ticks(dialog).items() if not ticked]
    assert len(left_out) == 2 and all("penguins.csv" in text for text in left_out)
    for text in (*left_out, "Importance"):
        tick(penguins, dialog, text)
    text = saved_text(penguins, dialog, tmp_path / "all.html")
    assert "Private" in text and "species in penguins.csv" in text and "What predicts" not in text


def test_files_of_one_name_are_different_tables(tmp_path):
    for ward in "ab":
        (tmp_path / ward).mkdir()
        (tmp_path / ward / "data.csv").write_text("x,y\n1,2\n3,4\n")
    one, other = (engine.read_table(tmp_path / ward / "data.csv") for ward in "ab")
    assert lineage_of(perform(RemoveColumns(("x",)), one)[0]) == lineage_of(one) != lineage_of(other)


def test_a_usual_picture_is_previewed_and_gives_way_only_to_a_pin_of_the_same_run(penguins, tmp_path):
    penguins.train(method="Naive Bayes")
    results = penguins.window.workspace.model.pictures
    penguins.look_at(results, "Importance")
    pin(penguins, results, "Mine")
    dialog = open_report(penguins)
    penguins.click_item(dialog.parts.list, "Confusion")
    assert dialog.parts.chart.isVisible() and dialog.parts.caption.isReadOnly() and not dialog.parts.remove.isEnabled()
    caption = dialog.parts.caption.toPlainText()
    text = saved_text(penguins, dialog, tmp_path / "r.html")
    assert f"Figure 2. {caption}" in text and "Figure 1. Mine" in text and "It relies most on" not in text
    penguins.train(method="Linear discriminant")
    assert "importance" in [view.key for view in material_of(penguins.document).views]


@pytest.mark.parametrize(
    ("method", "task", "labels"),
    [
        ("logistic", "classification", ["Confusion", "Importance", "Dependence"]),
        ("ridge", "regression", ["Predicted", "Importance", "Dependence"]),
        ("survival_forest", "survival", ["Risk groups", "Importance", "Dependence"]),
        ("kmeans", "clustering", ["Clusters", "Dependence", "Profiles"]),
        ("baseline", "regression", ["Predicted"]),
    ],
)
def test_each_task_has_pictures_of_how_good_and_why(method, task, labels):
    run, steps = train_mixed(method, task), []
    material = Material(run.dataset.table, run)
    report = compose(replace(material, views=material.usual_views), Work(lambda _, text: steps.append(text)))
    tables = [block.words for block in report.blocks if getattr(block, "look", "") == "table_title"]
    assert len(report.plots) + len(tables) == len(labels) and all(each.startswith("Table 1. ") for each in tables)
    assert [view.label for view in material.usual_views] == labels and steps[0] == labels[0]


def test_a_pin_of_one_case_names_its_model(penguins):
    penguins.train(method="Naive Bayes")
    page = penguins.go_to("Predict")
    penguins.click(page.use_open)
    penguins.click(page.explain)
    pin(penguins, page.case.pictures, "Mine")
    assert penguins.document.pins[0].origin == "Model 1. Naive Bayes"


@needs_poppler
def test_a_pdf_holds_every_section_and_draws_its_charts_as_vectors(penguins, tmp_path):
    penguins.train(method="Naive Bayes")
    run = penguins.train(method="Linear discriminant")
    dialog = open_report(penguins)
    dialog.copy.click()
    dialog.reject()
    save(penguins, path := tmp_path / "report.pdf")
    text = " ".join(poppler("pdftotext", path, "-").split())
    sections = "Result.*Warnings.*Data.*Cleaning steps.*Method and settings.*How it was tested.*Leaderboard.*Pictures"
    assert re.search(sections, text) and run.summary in text and "1. Naive Bayes" in text
    assert "Figure 4." in text and "What predicts species" in text and "Models of species" in text
    assert QApplication.clipboard().text().startswith("The data (penguins.csv)") and "one of 2 models" in text
    assert len(poppler("pdfimages", "-list", path).splitlines()) <= 2 + 2, "only a matrix's shading is an image"


def test_a_word_file_holds_every_section_with_real_tables_and_sharp_pictures(penguins, tmp_path):
    penguins.train(method="Linear discriminant")
    save(penguins, tmp_path / "report.docx")
    document, report = docx.Document(tmp_path / "report.docx"), compose(material_of(penguins.document))
    headings = [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert headings == [each.words for each in report.blocks if getattr(each, "look", "") == "heading"]
    assert [cell.text for cell in document.tables[0].columns[0].cells] == ["Column", *penguins.document.table.names]
    pictures = [part.image for part in document.part.package.image_parts]
    assert [(each.horz_dpi, each.px_width) for each in pictures] == [(300, 2008)] * len(report.plots) != []
    drawn = QImage.fromData(pictures[0].blob)
    assert len({drawn.pixel(x, drawn.height() // 2) for x in range(drawn.width() // 2, drawn.width())}) > 2


def test_users_text_stays_text_and_nothing_is_loaded(application, tmp_path):
    frame = pd.DataFrame({"<b>x\x01": range(40), "<i>": [1.5, 2.5] * 20, MARKUP: ["<=50K"] * 20 + ["</td>\x02"] * 20})
    table, note = perform(RemoveColumns(("<i>",)), engine.Table.from_frame(frame, "<u>.csv"))
    run = engine.train(table, MARKUP, "lda", inputs=[table.names[0]])
    pins = [Pin(engine.run_views(run)["confusion"].draw(run), MARKUP), Pin(Sheet(MARKUP, (MARKUP,), ((MARKUP,),)), "")]
    page = WebPage(written(Material(table, run, {MARKUP: run}, pins, [(table.steps[0], note)]), tmp_path / "r.html"))
    assert not page.tags & {"script", "b", "i", "u", "link"} and f"Figure 1. {MARKUP}" in page.text
    assert f"{table.steps[0].title}. {note}" in page.text
    assert [each[:5] for each in page.addresses] == ["data:"]
    assert "<=50K" in ElementTree.fromstring(page.drawings[0]).itertext()


@needs_poppler
def test_nothing_is_cut_off_however_wide_or_long(application, tmp_path):
    table = engine.Table.from_frame(pd.DataFrame({"W" * 300: [1, 2, 3]}))
    cells = tuple(tuple(f"r{row}c{place}x" for place in range(30)) for row in range(70))
    story = " ".join(f"w{number}x" for number in range(2_500))
    pins = [Pin(Sheet("Wide", tuple(f"heading{place}" for place in range(30)), cells), story)]
    pins.append(Pin(Sheet("Tall", ("a", "b"), (("first", story.replace("w", "v")),)), MARKUP))
    boxes = poppler("pdftotext", "-bbox", written(Material(table, pins=pins), tmp_path / "r.pdf"), "-")
    width, height = map(float, re.search(r'width="(.+?)" height="(.+?)"', boxes).groups())
    words = re.findall(r'xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)<', boxes)
    expected = {*(cell for row in cells for cell in row), *story.split(), *story.replace("w", "v").split()}
    assert expected <= {word[4] for word in words}
    assert sum(word[4].count("W") for word in words if set(word[4]) == {"W"}) == 300
    for left, top, right, bottom, word in words:
        assert min(float(left), float(top), width - float(right)) > 50 and height - float(bottom) > 20, word
        assert word not in expected or height - float(bottom) > 50, word


def test_a_web_page_continues_a_table_that_is_too_wide_to_print(application, tmp_path):
    headings, cells = (tuple(f"{word}{place}x" for place in range(30)) for word in ("heading", "cell"))
    material = Material(table_of(a=[1, 2, 3]), pins=[Pin(Sheet("Wide", headings, (cells,)), "")])
    tables = written(material, tmp_path / "r.html").read_text(encoding="utf-8").split("<table>")[2:]
    bands = [re.findall(r"cell\d+x", table) for table in tables]
    assert {band[0] for band in bands} == {cells[0]} and max(map(len, bands)) <= 8
    assert tuple(cell for band in bands for cell in band[1:]) == cells[1:]


def test_an_empty_column_of_any_kind_is_said_to_have_no_values():
    table = table_of(number=[float("nan")] * 3, label=pd.Categorical([None] * 3), date=[pd.NaT] * 3)
    (grid,) = (block for block in compose(Material(table)).blocks if isinstance(block, ReportTable))
    assert [row[-1] for row in grid.rows] == ["none"] * 3


def test_a_long_sheet_says_that_it_was_shortened():
    table = engine.Table.from_frame(pd.DataFrame({"a": [1, 2, 3]}))
    pins = [Pin(Sheet("Rules", ("n",), tuple((number,) for number in range(1_000))), "Mine.")]
    grid = compose(Material(table, pins=pins)).blocks[-1]
    assert len(grid.rows) == 200 and grid.caption == "Mine. Only the first 200 of 1,000 rows are shown."


@pytest.mark.parametrize("extension", ["pdf", "html", "docx"])
def test_stopping_leaves_the_earlier_file(application, samples, tmp_path, extension):
    run = engine.train(engine.read_table(samples / "iris.csv"), "species", "lda")
    (path := tmp_path / f"r.{extension}").write_text("earlier")
    work, owner = Work(lambda fraction, _: fraction >= 0.5 and work.stop()), QObject()
    with pytest.raises(Stopped):
        ReportWriter(owner).write(Material(run.dataset.table, run), path, extension, work)
    assert path.read_text() == "earlier"
