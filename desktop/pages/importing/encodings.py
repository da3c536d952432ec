"""The same words of a file in each encoding, to choose by eye."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from desktop.widgets.text import one_line
from engine.api.tables import ENCODINGS

LINES_SHOWN = 6
_ENCODING = Qt.ItemDataRole.UserRole


class EncodingList(QTreeWidget):
    """Hidden while the file is plainly UTF-8."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._spellings: Mapping[str, str] = {}
        self.setAccessibleName("Encodings")
        self.setHeaderLabels(["Encoding", "Click the line whose letters are right"])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.currentItemChanged.connect(lambda item, _: self.chosen.emit(item.data(0, _ENCODING)))
        self.hide()

    def show_spellings(self, spellings: Mapping[str, str], used: str | None) -> None:
        self.blockSignals(True)
        if spellings != self._spellings:
            self._spellings = spellings
            self.clear()
            for encoding, words in spellings.items():
                QTreeWidgetItem(self, [ENCODINGS[encoding], one_line(words)]).setData(0, _ENCODING, encoding)
            self.setColumnWidth(0, self.sizeHintForColumn(0) + 24)
            self.setFixedHeight((min(len(spellings), LINES_SHOWN) + 1) * max(self.sizeHintForRow(0), 20) + 14)
        place = list(spellings).index(used) if used and used in spellings else -1
        self.setCurrentIndex(self.model().index(place, 0))
        self.blockSignals(False)
        self.setVisible(bool(spellings))
