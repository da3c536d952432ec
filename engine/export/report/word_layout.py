"""A report as a Word document, with real tables in a journal's form."""

import io
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.image.image import Image
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt
from docx.text.paragraph import Paragraph

from engine.core.work import Work
from engine.export.report.blocks import LEVEL, Items, Plot, Report, ReportTable, Text, column_bands
from engine.storage.destinations import OWN_WORD_MARK

FONT, DPI = "Times New Roman", 300
# In millimetres. The text also fits on US Letter.
PAGE, MARGIN, TEXT_WIDTH, TALLEST_PICTURE, INDENT = (210, 297), 20, 170, 200, 4
# In millimetres: a figure or an average letter of a table, and the space between columns.
LETTER, PADDING = 1.7, 4.2
# In letters: a cell kept on one line, one of figures, and a word kept whole.
LONGEST_LINE, LONGEST_FIGURES, LONGEST_WORD = 18, 30, 24
MOST_ROWS_ON_ONE_PAGE = 30
# In eighths of a point.
THICK, THIN = 8, 4
# In points: the letters, and the space before and after. Then whether it is bold.
STYLES = {
    "Normal": (11, 0, 8, False),
    "Title": (18, 0, 6, True),
    "Heading 1": (14, 18, 6, True),
    "Heading 2": (11, 12, 4, True),
    "Caption": (10, 8, 6, False),
    "Note": (9, 4, 10, False),
    "Table Text": (9, 1.5, 1.5, False),
}
LOOKS = {"title": "Title", "heading": "Heading 1", "subheading": "Heading 2", "faint": "Note"}
NUMBERED = re.compile(r"(Table|Figure) (\d+)\.")
# XML cannot hold these, so each becomes the sign that Unicode has for it.
SIGNS = (
    {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
    | dict.fromkeys(b"\v\f", ord("\n"))
    | dict.fromkeys((*range(0xD800, 0xE000), 0xFFFE, 0xFFFF), 0xFFFD)
)
MAKER = '<Properties xmlns="http://schemas.openxmlformats.org/officeDocument/2006/extended-properties">{}</Properties>'


def laid_out(report: Report, png_of: Callable[[Plot], bytes], work: Work) -> Any:
    document = _blank(report.title)
    for place, block in enumerate(report.blocks):
        work.report(place / len(report.blocks), "Writing the pages")
        if isinstance(block, Text):
            _text(document, block, leads=any(isinstance(each, ReportTable) for each in report.blocks[place + 1 :][:1]))
        elif isinstance(block, Items):
            _items(document, block)
        elif isinstance(block, Plot):
            _figure(document, block, png_of(block))
        else:
            _table(document, block, work)
    return document


def _legal(text: str) -> str:
    return text.replace("\r\n", "\n").translate(SIGNS)


def _add(parent: Any, tag: str, **attributes: object) -> Any:
    """For what python-docx has no property for."""
    parent.append(child := OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(each) for name, each in attributes.items()}))
    return child


def _blank(title: str) -> Any:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN)
    for name, (size, before, after, bold) in STYLES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Normal"]
        style = document.styles[name]
        for themed in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
            themed.getparent().remove(themed)
        font, spacing = style.font, style.paragraph_format
        font.size, font.bold = Pt(size), bold
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    document.styles["Normal"].font.name = FONT  # the others follow it
    document.styles["Normal"].paragraph_format.widow_control = True
    document.styles["Note"].paragraph_format.keep_together = True
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _field(footer, "PAGE", "1")
    # Or Word would open it as a file of 2010, in Compatibility Mode.
    for mode in document.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    _set_properties(document, title)
    return document


def _set_properties(document: Any, title: str) -> None:
    """The template's own, and its thumbnail, describe another document."""
    properties, package = document.core_properties, document.part.package
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.title = _legal(title)[:255]
    properties.created = properties.modified = datetime.now(UTC)
    for key, link in list(package.rels.items()):
        if link.reltype in (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES):
            del package.rels[key]
    maker = MAKER.format(OWN_WORD_MARK).encode()
    part = Part(PackURI("/docProps/app.xml"), CONTENT_TYPE.OFC_EXTENDED_PROPERTIES, maker, package)
    package.relate_to(part, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES)


def _field(paragraph: Paragraph, instruction: str, shown: str, bold: bool = False) -> None:
    for stage in ("begin", "instruction", "separate", "shown", "end"):
        run = paragraph.add_run(shown if stage == "shown" else "")
        run.bold = bold or None
        if stage == "instruction":
            _add(run.element, "instrText").text = instruction
        elif stage != "shown":
            _add(run.element, "fldChar", fldCharType=stage)


def _caption(document: Any, text: str) -> Paragraph:
    """Its number is Word's own kind, which can be referred to, and follows when it is pasted into a paper."""
    paragraph = document.add_paragraph(style="Caption")
    paragraph.paragraph_format.keep_together = True
    if numbered := NUMBERED.match(text):
        paragraph.add_run(f"{numbered[1]} ").bold = True
        _field(paragraph, rf"SEQ {numbered[1]} \* ARABIC", numbered[2], bold=True)
        paragraph.add_run(".").bold = True
    paragraph.add_run(_legal(text[numbered.end() if numbered else 0 :]))
    return paragraph


def _text(document: Any, text: Text, leads: bool) -> None:
    """One that `leads` to a table stays on its page."""
    if text.look == "table_title":
        _caption(document, text.words).paragraph_format.keep_with_next = True
        return
    paragraph = document.add_paragraph(style=LOOKS.get(text.look))
    paragraph.paragraph_format.keep_with_next = leads or None
    if text.look == "warning":
        paragraph.add_run("Warning: ", "Strong")
    paragraph.add_run(_legal(text.words), "Strong" if text.look == "strong" else None)


def _items(document: Any, items: Items) -> None:
    for line in items.lines:
        document.add_paragraph(_legal(line), "List Number" if items.numbered else "List Bullet")


def _figure(document: Any, plot: Plot, png: bytes) -> None:
    paragraph = document.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    paragraph.paragraph_format.space_after = 0
    image = Image.from_blob(png)
    dot = min(Inches(1) / DPI, Mm(TEXT_WIDTH) / image.px_width, Mm(TALLEST_PICTURE) / image.px_height)
    paragraph.add_run().add_picture(io.BytesIO(png), round(image.px_width * dot), round(image.px_height * dot))
    paragraph.runs[0].element.xpath(".//wp:docPr")[0].set("descr", _legal(plot.chart.title))  # for screen readers
    _caption(document, plot.caption)


def _widths(grid: ReportTable) -> list[dict[int, float]]:
    """For each band of the table, the width of each of its columns."""
    least, most = [], []
    for (heading, *cells), figures in zip(zip(grid.headings, *grid.rows, strict=True), grid.figures, strict=True):
        line = max(map(len, cells), default=0)
        word = max((len(each) + 1 for text in (heading, *cells) for each in text.split()), default=1)
        letters = max(min(line, LONGEST_FIGURES if figures else LONGEST_LINE), min(word, LONGEST_WORD))
        least.append(letters * LETTER + PADDING)
        most.append(max(letters, line, len(heading) + 1) * LETTER + PADDING)
    bands = []
    for band in column_bands(least, TEXT_WIDTH):
        widths = {place: least[place] for place in band}
        # Short columns get all that they want first, so that only long ones wrap.
        for done, place in enumerate(sorted(band, key=lambda each: most[each] - least[each])):
            widths[place] += min(most[place] - least[place], (TEXT_WIDTH - sum(widths.values())) / (len(band) - done))
        bands.append({place: each * TEXT_WIDTH / sum(widths.values()) for place, each in widths.items()})
    return bands


def _table(document: Any, grid: ReportTable, work: Work) -> None:
    for place, widths in enumerate(_widths(grid)):
        if place:  # Word joins tables that touch
            document.add_paragraph("Continued", "Note").paragraph_format.keep_with_next = True
        _band(document, grid, widths, work)
    document.add_paragraph(_legal(grid.caption), "Note")


def _band(document: Any, grid: ReportTable, widths: dict[int, float], work: Work) -> None:
    """With three rules: above and below the headings, and at the foot."""
    table, style = document.add_table(0, len(widths)), document.styles["Table Text"].style_id
    table.autofit = False
    for column, width in zip(table.columns, widths.values(), strict=True):
        column.width = Mm(width)
    last = len(grid.rows)
    headings = [each.replace("(n = ", "(n\u00a0=\u00a0") for each in grid.headings]  # a long one breaks before it
    for number, texts in enumerate((headings, *grid.rows)):
        work.check()
        cells = table.add_row().cells
        rules = {"top": THICK, "bottom": THIN} if number == 0 else {"bottom": THICK} if number == last else {}
        # A short table stays whole. In a long one, neither the headings nor the footnote is left alone on a page.
        held = last <= MOST_ROWS_ON_ONE_PAGE or number in (0, last)
        for cell, place in zip(cells, widths, strict=True):
            paragraph, text = cell.paragraphs[0], _legal(texts[place])
            element = paragraph.paragraph_format.element
            element.style = style  # by name, each cell would search all the styles
            paragraph.add_run(text.removeprefix(LEVEL)).bold = number == 0 or number - 1 == grid.marked or None
            paragraph.paragraph_format.keep_with_next = held or None
            if grid.figures[place]:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            elif text.startswith(LEVEL):
                paragraph.paragraph_format.left_indent = Mm(INDENT)
            if rules:
                _rule(element.getparent().get_or_add_tcPr(), rules, at_foot=number == 0)
        row = element.getparent().getparent().get_or_add_trPr()
        for flag in ("cantSplit", "tblHeader") if number == 0 else ("cantSplit",):
            _add(row, flag)


def _rule(cell: Any, rules: dict[str, int], at_foot: bool) -> None:
    borders = _add(cell, "tcBorders")
    for side, weight in rules.items():
        _add(borders, side, val="single", sz=weight, space=0, color="000000")
    if at_foot:
        _add(cell, "vAlign", val="bottom")
