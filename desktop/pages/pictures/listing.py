"""The pictures on offer: a button for each group, over the thumbnails of the chosen one."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QListWidget, QListWidgetItem, QPushButton, QWidget

from desktop.pages.pictures import thumbnails
from desktop.services.appearance import Appearance
from desktop.widgets.layouts import column, empty
from desktop.widgets.text import button, named, tooltip
from engine.api.pictures import Thumbnail, View

GROUPS_ACROSS, THUMBNAILS_ACROSS = 2, 3
# It sets the width of a thumbnail's label, which may take two lines.
LONGEST_WORD = "Dependence"
SMALL = 0.9


class PictureList(QWidget):
    """`chosen` is emitted for the user's choices only. Without groups, it is one narrow column."""

    chosen = Signal()
    manual = ""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self.views: dict[str, View[Any]] = {}
        self.key = ""
        self.thumbnails: dict[str, Thumbnail] = {}
        self.groups: dict[str, QPushButton] = {}
        self.items: dict[str, QListWidgetItem] = {}
        self._last_seen: dict[str, str] = {}
        self._buttons, self._grid = QButtonGroup(self), QGridLayout()
        self._grid.setSpacing(3)
        self.tiles = tiles = named(QListWidget(), "Pictures")
        tiles.setProperty("look", "menu")
        tiles.setStyleSheet(
            f"QListView {{ font-size: {self.font().pointSizeF() * SMALL}pt; }} ::item {{ padding: 0; }}"
        )
        tiles.setViewMode(QListWidget.ViewMode.IconMode)
        tiles.setMovement(QListWidget.Movement.Static)
        tiles.setResizeMode(QListWidget.ResizeMode.Adjust)
        tiles.setWordWrap(True)
        tiles.setIconSize(thumbnails.SIZE)
        tiles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tiles.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tiles.currentItemChanged.connect(self._tile_chosen)
        self.setLayout(column(self._grid, tiles, None, spacing=5))
        self._fit()
        appearance.changed.connect(self._repaint)

    def show_views(self, views: Sequence[View[Any]], key: str) -> None:
        """With that one chosen, or else the first."""
        self.views, self.thumbnails = {view.key: view for view in views}, {}
        names = list(dict.fromkeys(view.section for view in views if view.section))
        if names != list(self.groups):
            self._show_groups(names)
        self._fit()
        self.tiles.blockSignals(True)
        self.tiles.clear()
        self.tiles.blockSignals(False)
        self.items, self.key = {}, ""
        if views:
            self.choose(key if key in self.views else views[0].key)

    def choose(self, key: str) -> None:
        self.key, section = key, self.views[key].section
        self._last_seen[section] = key
        self.tiles.blockSignals(True)
        if key not in self.items:
            self.tiles.clear()
            self.items = {view.key: self._tile(view) for view in self.views.values() if view.section == section}
            self._repaint()
        self.tiles.setCurrentItem(self.items[key])
        self.tiles.blockSignals(False)
        if section:
            self.groups[section].setChecked(True)

    def show_thumbnails(self, made: Mapping[str, Thumbnail]) -> None:
        self.thumbnails |= made
        for key in made:
            self._paint(key)

    def forget_thumbnails(self) -> None:
        """But for that of the chosen picture, which stays on show until the next is ready."""
        self.thumbnails = {key: marks for key, marks in self.thumbnails.items() if key == self.key}
        self._repaint()

    def _show_groups(self, names: Sequence[str]) -> None:
        for each in self.groups.values():
            self._buttons.removeButton(each)
        empty(self._grid)
        self.groups = {name: button(name, partial(self._group_chosen, name), "tool") for name in names}
        for place, each in enumerate(self.groups.values()):
            each.setStyleSheet("QPushButton { padding: 3px 2px; }")
            each.setCheckable(True)
            self._buttons.addButton(each)
            self._grid.addWidget(each, *divmod(place, GROUPS_ACROSS))
            each.show()  # at once, or the thumbnails would jump

    def _fit(self) -> None:
        """For the largest group, so that nothing moves as the user goes from one to another."""
        self.tiles.ensurePolished()
        letters = self.tiles.fontMetrics()
        width = max(letters.horizontalAdvance(LONGEST_WORD), thumbnails.SIZE.width()) + 10
        tile = QSize(width, thumbnails.SIZE.height() + 2 * letters.lineSpacing() + 10)
        sections = [view.section for view in self.views.values()]
        across = THUMBNAILS_ACROSS if self.groups or not sections else 1
        lines = math.ceil(max(map(sections.count, sections), default=0) / across)
        self.tiles.setGridSize(tile)
        self.tiles.setFixedSize(tile.width() * across + 2, tile.height() * lines + 2)
        self.setFixedWidth(self.tiles.width())

    def _tile(self, view: View[Any]) -> QListWidgetItem:
        item = QListWidgetItem(view.label, self.tiles)
        item.setToolTip(tooltip(view.help))
        item.setTextAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        item.setSizeHint(self.tiles.gridSize())
        return item

    def _paint(self, key: str) -> None:
        if key in self.items:
            marks, theme = self.thumbnails.get(key, ()), self._appearance.theme
            self.items[key].setIcon(thumbnails.thumbnail_icon(key, marks, theme, self.devicePixelRatioF()))

    def _repaint(self) -> None:
        for key in self.items:
            self._paint(key)

    def _group_chosen(self, name: str) -> None:
        keys = [view.key for view in self.views.values() if view.section == name]
        if self.key not in keys:
            self.choose(last if (last := self._last_seen.get(name, "")) in keys else keys[0])
            self.chosen.emit()

    def _tile_chosen(self, item: QListWidgetItem | None) -> None:
        if key := next((key for key, own in self.items.items() if own is item), ""):
            self.choose(key)
            self.chosen.emit()
