"""The manual's window: its pages, a search, and the Markdown files that ship with the program."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from PySide6.QtCore import QRegularExpression, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QImage, QKeySequence, QShortcut, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QTextEdit, QWidget

from desktop.help import manual
from desktop.platform.locations import DOCS
from desktop.services.icons import with_icon
from desktop.services.theme import LIGHT
from desktop.widgets.layouts import boxed, column, row, size_within_screen
from desktop.widgets.text import button, label, named
from engine.core import wording

FIRST_SIZE = 1100, 700
MARGIN = 18
TYPING_PAUSE_MS = 150
WIDEST_PICTURE = 900
MARKER_PEN = "#ffe38a"
NOTHING_FOUND = "Nothing has all those words. Try fewer, or look in the Glossary."


def topic_of(widget: QWidget | None) -> str:
    """What F1 opens: the widget's own `manual`, an address in the manual, or that of its nearest parent with one."""
    while widget is not None:
        if topic := getattr(widget, "manual", ""):
            return topic
        widget = widget.parentWidget()
    return ""


class _Browser(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.setAccessibleName("Page of the manual")
        self.document().setDocumentMargin(MARGIN)
        self.sourceChanged.connect(self._arrived)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        ratio, width = self.devicePixelRatioF(), min(self.width() - 3 * MARGIN, WIDEST_PICTURE)
        image = QImage(str(DOCS / QUrl(name).fileName()))
        image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.document().begin()
        while block.isValid():
            yield block
            block = block.next()

    def _arrived(self, source: QUrl) -> None:
        self._loosen()
        self.point_out(source)

    def _loosen(self) -> None:
        """Qt sets Markdown very tight."""
        edit = QTextCursor(self.document())
        edit.beginEditBlock()
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                look = frame.format()
                look.setCellPadding(5)
                look.setBorderBrush(self.palette().mid())
                frame.setFormat(look)
        for block in self._blocks():
            spacing = block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(16)
                spacing.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(spacing)
        edit.endEditBlock()

    def point_out(self, source: QUrl) -> None:
        """Marks the address's words, and scrolls to its section, or to the line there that is most about them."""
        patterns = manual.patterns(source.query(QUrl.ComponentFormattingOption.FullyDecoded))
        self.setExtraSelections(list(self._marks(patterns)))

        def elsewhere(block: QTextBlock) -> bool:
            return not block.blockFormat().headingLevel() or manual.anchor(block.text()) != source.fragment()

        blocks = dropwhile(elsewhere, self._blocks())
        if (heading := next(blocks, None)) is None:
            return
        section = [heading, *takewhile(lambda block: not block.blockFormat().headingLevel(), blocks)]
        holding = [each for each in section if all(re.search(word, each.text(), re.I) for word in patterns)]
        opening = (each for each in holding if patterns and re.match(patterns[0], each.text(), re.I))
        best = next(opening, holding[0] if holding else heading)
        self.setTextCursor(QTextCursor(best))
        layout = self.document().documentLayout()
        layout.blockBoundingRect(self.document().lastBlock())  # lays out the rest, so that it can be scrolled to
        top, line = (layout.blockBoundingRect(each).top() for each in (heading, best))
        self.verticalScrollBar().setValue(round(max(top - MARGIN, line - self.viewport().height() / 2)))

    def _marks(self, patterns: list[str]) -> Iterator[QTextEdit.ExtraSelection]:
        any_script = QRegularExpression.PatternOption.UseUnicodePropertiesOption
        wanted, cursor = QRegularExpression("|".join(rf"{each}\w*" for each in patterns), any_script), QTextCursor()
        while patterns and not (cursor := self.document().find(wanted, cursor)).isNull():
            mark = QTextEdit.ExtraSelection()
            mark.cursor = cursor
            mark.format.setBackground(QColor(MARKER_PEN))
            mark.format.setForeground(QColor(LIGHT.ink))
            yield mark


class HelpWindow(QWidget):
    """It has no parent, so that it can be used while a dialog is open."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Fitscope manual")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.addresses: list[str] = []
        self.search = named(QLineEdit(placeholderText="Search the manual…", clearButtonEnabled=True), "Search")
        self._typing = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._typing.timeout.connect(self._list)
        self.search.textChanged.connect(lambda text: self._typing.start() if text else self._list())
        self.contents, self.count = named(QListWidget(), "Pages"), label(look="help", wrap=True)
        self.contents.setProperty("look", "menu")
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self._chosen)
        self.search.returnPressed.connect(self.contents.setFocus)
        self.browser = _Browser()
        self.browser.sourceChanged.connect(self._follow)
        self.back = with_icon(
            button("Back", self.browser.backward, help="To where you were before (Alt+Left)."), "arrow-left"
        )
        self.back.setEnabled(False)
        self.browser.backwardAvailable.connect(self.back.setEnabled)
        side = boxed(column(self.search, self.count, (self.contents, 1), self.back))
        side.setFixedWidth(16 * self.fontMetrics().height())
        self.setLayout(row(side, (self.browser, 1), margin=8))
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        size_within_screen(self, *FIRST_SIZE)
        self._list()

    def show_topic(self, address: str) -> None:
        self.search.clear()
        self.showNormal() if self.isMinimized() else self.show()
        self.raise_()
        self.activateWindow()
        self._load(address)
        self.search.setFocus()

    def _list(self) -> None:
        self._typing.stop()
        query, titles = self.search.text().strip(), manual.titles()
        found = manual.search(query)
        self.contents.clear()
        self.count.setVisible(bool(query))
        if query:
            self.addresses = [manual.marked_address(each, query) for each in found]
            self.contents.addItems([" ▸ ".join(dict.fromkeys((titles[each.page], each.heading))) for each in found])
            self.count.setText(f"Found in {wording.count(len(found), 'place')}" if found else NOTHING_FOUND)
            self.contents.setCurrentRow(0)
        else:
            self.addresses = list(titles)
            self.contents.addItems(list(titles.values()))
            self.browser.setExtraSelections([])
            self._follow(self.browser.source())

    def _chosen(self, place: int) -> None:
        if place >= 0:
            self._load(self.addresses[place])

    def _load(self, address: str) -> None:
        source = QUrl.fromLocalFile(DOCS / manual.FIRST_PAGE).resolved(QUrl(address))
        if source == self.browser.source():
            self.browser.point_out(source)
        else:
            self.browser.setSource(source)

    def _follow(self, source: QUrl) -> None:
        if source.fileName() in self.addresses:
            self.contents.blockSignals(True)
            self.contents.setCurrentRow(self.addresses.index(source.fileName()))
            self.contents.blockSignals(False)
