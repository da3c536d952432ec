"""The table in which the levels and the legend's entries are renamed and given colours."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QColorDialog, QHeaderView, QTableView

from desktop.plots.styling import MAIN_COLOUR, Name, colour_of, words_of
from desktop.services.theme import LIGHT
from desktop.session.style import ChartStyle, Key
from desktop.widgets.text import one_line, tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

HEADINGS = ("Name", "Shown as", "Colour")
OWN, SHOWN, COLOUR = range(3)
LONGEST = 200
NOWHERE = QModelIndex()


class NameRows(QAbstractTableModel):
    """`wordings` and `colours` are the style's, as edited."""

    edited = Signal()

    def __init__(self, names: list[Name], style: ChartStyle) -> None:
        super().__init__()
        self.names, self.wordings, self.colours = names, dict(style.wordings), dict(style.colours)

    def rowCount(self, parent: Index = NOWHERE) -> int:
        return 0 if parent.isValid() else len(self.names)

    def columnCount(self, parent: Index = NOWHERE) -> int:
        return len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return HEADINGS[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        worded = index.column() == SHOWN and self.names[index.row()].key != MAIN_COLOUR
        return usual | Qt.ItemFlag.ItemIsEditable if worded else usual

    def colour(self, name: Name) -> QColor:
        assert name.colour is not None
        return QColor(colour_of(name, ChartStyle(colours=self.colours)) or LIGHT.colour(name.colour))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name, column = self.names[index.row()], index.column()
        if column == COLOUR:
            if name.colour is None:
                return None
            shown: Mapping[int, object] = {Role.DisplayRole: "Change…", Role.DecorationRole: self.colour(name)}
            return shown.get(role)
        texts = ("(the marks)", "") if name.key == MAIN_COLOUR else (name.key[1], words_of(name, self.wordings))
        if role == Role.ToolTipRole:
            return tooltip(texts[column])
        return one_line(texts[column]) if role in (Role.DisplayRole, Role.EditRole) else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        """An emptied entry is left out of the legend, but a level must have a name, and takes its own again."""
        name, text = self.names[index.row()], value.strip()
        if text != self.data(index):
            self.wordings.pop(name.key, None)
            if text != one_line(words_of(name, self.wordings)) and (text or not name.is_level):
                self.wordings[name.key] = text[:LONGEST]
            self._changed()
        return True

    def recolour(self, key: Key, colour: QColor) -> None:
        self.colours[key] = colour.name()
        self._changed()

    def restore(self) -> None:
        for name in self.names:
            self.wordings.pop(name.key, None)
            if name.colour is not None:
                self.wordings.pop(name.colour_key, None)
                self.colours.pop(name.colour_key, None)
        self._changed()

    def _changed(self) -> None:
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.names) - 1, COLOUR))
        self.edited.emit()


class NameTable(QTableView):
    def __init__(self, names: list[Name], style: ChartStyle) -> None:
        super().__init__(wordWrap=False)
        self.setTabKeyNavigation(False)
        self.rows = NameRows(names, style)
        self.rows.setParent(self)
        self.setModel(self.rows)
        self.setAccessibleName("Names and colours")
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(COLOUR, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(COLOUR, self.fontMetrics().horizontalAdvance("Change…") + 44)
        header.setSectionsClickable(False)
        self.clicked.connect(self._open)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def finish_editing(self) -> None:
        """On a Mac a button takes no focus, so the editor would not learn that it was left."""
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)

    def _open(self, index: QModelIndex) -> None:
        name = self.rows.names[index.row()]
        if index.column() != COLOUR and name.key != MAIN_COLOUR:
            self.setCurrentIndex(shown := index.siblingAtColumn(SHOWN))
            if not self.indexWidget(shown):
                self.edit(shown)
        elif name.colour is not None and not self.isColumnHidden(COLOUR):
            for place, colour in enumerate(LIGHT.classes):
                QColorDialog.setCustomColor(place, QColor(colour))
            dialog = QColorDialog(self.rows.colour(name), self)
            dialog.colorSelected.connect(lambda colour: self.rows.recolour(name.colour_key, colour))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()
