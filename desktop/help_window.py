"""The manual, shown from the Markdown files that ship with the program."""

import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from desktop.locations import DOCS
from desktop.widgets.layouts import row

FIRST_PAGE = "index.md"
PICTURE_WIDTH = 700


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(str(DOCS / QUrl(name).fileName()))
        ratio = self.devicePixelRatioF()
        image = image.scaledToWidth(round(PICTURE_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


class HelpWindow(QDialog):
    """Its list of pages is the links of the first page, in their order."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Fitscope manual")
        links = re.findall(r"\[([^\]]+)\]\((\w[\w-]*\.md)\)", (DOCS / FIRST_PAGE).read_text(encoding="utf-8"))
        titles = {FIRST_PAGE: "First steps"} | {file: title for title, file in links}
        self.pages = list(titles)
        self.contents = QListWidget()
        self.contents.setProperty("look", "menu")
        self.contents.setFixedWidth(190)
        self.contents.addItems(list(titles.values()))
        self.contents.currentRowChanged.connect(lambda place: self._load(self.pages[place]))
        self.browser = _Browser(openExternalLinks=True)
        self.browser.document().setDocumentMargin(18)
        self.browser.sourceChanged.connect(self._arrived)
        self.setLayout(row(self.contents, (self.browser, 1), margin=8))
        self.resize(1000, 640)

    def show_page(self, file: str) -> None:
        self._load(file)
        self.show()
        self.raise_()

    def _load(self, file: str) -> None:
        if self.browser.source().fileName() != file:
            self.browser.setSource(QUrl.fromLocalFile(DOCS / file))

    def _arrived(self, source: QUrl) -> None:
        if source.fileName() in self.pages:
            self.contents.setCurrentRow(self.pages.index(source.fileName()))
        # Qt sets Markdown very tight.
        document = self.browser.document()
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                look = frame.format()
                look.setCellPadding(5)
                look.setBorderBrush(self.palette().mid())
                frame.setFormat(look)
        block = document.begin()
        while block.isValid():
            spacing = block.blockFormat()
            if spacing.headingLevel():
                spacing.setTopMargin(16)
                spacing.setBottomMargin(6)
                QTextCursor(block).setBlockFormat(spacing)
            block = block.next()
