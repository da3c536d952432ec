import io
import struct
import zipfile
import zlib
from dataclasses import replace

import docx
import numpy as np
import pytest
from docx.enum.text import WD_ALIGN_PARAGRAPH

import engine
from engine.analyses.analysis import estimates_of
from engine.api.analyses import Result, pins_of, save_word
from engine.api.documents import write_word
from engine.core.charts import Axis, Chart, Points, Sheet
from engine.core.notes import Note
from engine.core.work import Work
from engine.export.report.blocks import Text
from engine.export.report.contents import Material, compose
from engine.storage.project import lineage_of
from tests.invented import table_of

SHEET = Sheet(
    "Who took part",
    ("", "Placebo (n = 307)", "p", "Test"),
    (("Age", "46.0 (13.1)", "0.15", "Welch"), ("Sex", "", "<0.001", "Fisher"), ("  female", "247 (80%)", "", "")),
    "Mean (SD), or n (%).",
)
CHART = Chart("Age by arm", Axis("arm"), Axis("age"), (Points(np.ones(2), np.ones(2)),), "Each dot is a row.")
RESULT = Result(
    "Age by arm",
    "They differ by 1.5 years.",
    estimates_of([]),
    (Note("Two rows were left out."), Note("One group is tiny.", warning=True)),
    (CHART, replace(CHART, title="Residuals")),
    (SHEET,),
    "Welch's test was used.",
)


def png(_, dots=(1890, 1181)):
    """160 by 100 mm at 300 dpi. Only its header is read."""
    chunks = (b"IHDR" + struct.pack(">2I5B", *dots, 8, 0, 0, 0, 0), b"pHYs" + struct.pack(">2IB", 11811, 11811, 1))
    parts = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in (*chunks, b"IEND")
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


@pytest.fixture
def written(tmp_path):
    def write(*results, draw=png):
        save_word(results, tmp_path / "results.docx", draw)
        return docx.Document(tmp_path / "results.docx")

    return write


def cells_of(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def test_results_are_numbered_through_the_file_with_all_their_words(written):
    drawn = []
    document = written(RESULT, RESULT, draw=lambda chart: drawn.append(chart) or png(chart))
    texts = [each.text for each in document.paragraphs]
    labels = [each.text.partition(".")[0] for each in document.paragraphs if each.style.name == "Caption"]
    assert labels == ["Table 1", "Figure 1", "Figure 2", "Table 2", "Figure 3", "Figure 4"]
    wanted = [RESULT.summary, RESULT.methods, SHEET.caption, "Two rows were left out.", "Warning: One group is tiny."]
    assert [texts.count(each) for each in wanted] == [2] * len(wanted)
    assert "Figure 3. Age by arm. Each dot is a row." in texts and drawn == [*RESULT.charts] * 2
    assert [(round(each.width.mm), round(each.height.mm)) for each in document.inline_shapes] == [(160, 100)] * 4


def test_a_table_has_a_journals_form(written):
    (table,) = written(RESULT).tables
    headings = ["", "Placebo (n\u00a0=\u00a0307)", "p", "Test"]
    assert cells_of(table) == [headings, *([cell.strip() for cell in row] for row in SHEET.rows)]
    rules = [[each.tag.rpartition("}")[2] for each in row._tr.xpath("w:tc[1]//w:tcBorders/*")] for row in table.rows]
    assert rules == [["top", "bottom"], [], [], ["bottom"]]
    assert [bool(row._tr.xpath(".//w:tblHeader")) for row in table.rows] == [True, False, False, False]
    on_right = [cell.paragraphs[0].alignment == WD_ALIGN_PARAGRAPH.RIGHT for cell in table.rows[1].cells]
    assert on_right == [False, True, True, False]
    indented = [bool(cell.paragraphs[0].paragraph_format.left_indent) for cell in table.columns[0].cells]
    assert indented == [False, False, False, True]


def test_a_table_keeps_its_introduction_and_its_whole_footnote(tmp_path):
    write_word(compose(Material(table_of(a=[1, 2, 3]))), tmp_path / "report.docx", png, Work())
    document = docx.Document(tmp_path / "report.docx")
    (held,) = (each.text for each in document.paragraphs if each.paragraph_format.keep_with_next)
    assert "3 rows" in held and document.styles["Note"].paragraph_format.keep_together


def test_wide_long_and_empty_tables_and_large_pictures_fit_the_page(written):
    wide = Sheet("Wide", tuple(f"group {n}" for n in range(70)), (("Age", *(f"{n}.5 (1.25)" for n in range(69))),))
    long = Sheet("Long", ("Day",), tuple((str(n),) for n in range(365)))
    result = replace(RESULT, tables=(wide, long, Sheet("Empty", ("Term",), ()), Sheet("Nothing", (), ())))
    document = written(result, draw=lambda chart: png(chart, (4000, 1000)))
    *bands, days, empty = document.tables
    assert [cell for band in bands for cell in cells_of(band)[1][1:]] == list(wide.rows[0][1:])
    assert {cells_of(band)[1][0] for band in bands} == {"Age"}
    assert {round(sum(column.width.mm for column in table.columns)) for table in document.tables} == {170}
    assert (len(days.rows), cells_of(empty)) == (366, [["Term"]])
    assert document.inline_shapes[0].width.mm == pytest.approx(170)


def test_text_stays_text_and_the_properties_name_nobody(written, tmp_path):
    odd = "<w:p>&amp; {x} \x00\x1b\ud800\uffff 年\ttwo\r\nlines"
    shown = "<w:p>&amp; {x} ␀␛\ufffd\ufffd 年\ttwo\nlines"
    sheet, chart = Sheet(odd, (odd,), ((odd,),), odd), replace(CHART, title=odd)
    document = written(Result(odd * 9, odd, estimates_of([]), (Note(odd),), (chart,), (sheet,), odd))
    assert cells_of(document.tables[0]) == [[shown], [" ".join(shown.split())]]
    assert [each.text for each in document.paragraphs].count(shown) == 4
    with zipfile.ZipFile(tmp_path / "results.docx") as archive:
        properties = {name: archive.read(name).decode() for name in archive.namelist() if name.startswith("docProps")}
    assert sorted(properties) == ["docProps/app.xml", "docProps/core.xml"]
    assert not any(word in text for text in properties.values() for word in ("python-docx", "2013", tmp_path.name))
    assert document.core_properties.author == document.core_properties.last_modified_by == ""


def test_only_a_file_as_fitscope_wrote_it_is_replaced_unasked(written, tmp_path):
    written(RESULT)
    assert written(replace(RESULT, title="Again")).paragraphs[0].text == "Again"
    docx.Document().save(paper := io.BytesIO())
    (path := tmp_path / "paper.docx").write_bytes(paper.getvalue())
    with pytest.raises(engine.InputError, match="written or edited elsewhere"):
        save_word([RESULT], path, png)
    assert path.read_bytes() == paper.getvalue()
    save_word([RESULT], path, png, replace=True)
    assert len(docx.Document(path).tables) == 1
    with pytest.raises(engine.InputError, match=r"end the name in \.docx"):
        save_word([RESULT], tmp_path / "results.pdf", png)


def test_pins_hold_the_tables_the_main_chart_and_each_sentence_once():
    table = engine.read_source(engine.Source(text="a,b\n1,2\n3,4"))
    pins = pins_of(replace(RESULT, charts=(replace(CHART, rows_of=table), CHART)), table)
    assert [pin.picture.title for pin in pins] == [SHEET.title, CHART.title]
    assert pins[1].picture.rows_of is None and {pin.lineage for pin in pins} == {lineage_of(table)}
    captions = " ".join(pin.caption for pin in pins)
    wanted = (RESULT.summary, RESULT.methods, SHEET.caption, CHART.caption, *map(str, RESULT.notes))
    assert [captions.count(each) for each in wanted] == [1] * len(wanted)
    assert Text("One group is tiny.", "warning") in compose(Material(table, pins=pins)).blocks


def test_a_report_leads_with_its_findings_and_ends_with_their_methods():
    table = engine.read_source(engine.Source(text="a,b\n1,2\n3,4"))
    pins = [*pins_of(RESULT, table), *pins_of(replace(RESULT, summary="No more."), table)]
    blocks = compose(Material(table, pins=pins)).blocks
    assert blocks[3].lines == (f"{RESULT.summary} See Table 1.", "No more. See Table 2.")
    assert blocks[-1] == Text(RESULT.methods)
    captions = " ".join(getattr(each, "caption", "") for each in blocks)
    assert SHEET.caption in captions and RESULT.summary not in captions and RESULT.methods not in captions


def test_directions_for_the_window_stay_out_of_a_paper(tmp_path):
    note = Note.of("subjects_modelled", ["patient"], rows=40, subjects=10)
    result = replace(RESULT, notes=(note,), charts=(replace(CHART, title="Why?"),))
    save_word([result], tmp_path / "paper.docx", png)
    paper = " ".join(each.text for each in docx.Document(tmp_path / "paper.docx").paragraphs)
    pinned = pins_of(result, engine.read_source(engine.Source(text="a,b\n1,2\n3,4")))[0].caption
    assert "tick" in note.text and "Why? Each" in paper
    assert all("10 subjects" in each and "tick" not in each for each in (paper, pinned))
