"""The pages, and the tabs that choose among them."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from desktop.services.icons import icon
from desktop.widgets.text import named

PAGE_ICONS = {
    "Data": "table",
    "Explore": "chart-scatter-plot",
    "Analyse": "scale-balance",
    "Model": "graph-outline",
    "Predict": "target",
}


class PageStack(QStackedWidget):
    """Like a QTabWidget, but its tabs stand apart, in the toolbar's row."""

    def __init__(self) -> None:
        super().__init__()
        self._bar = named(QTabBar(self, drawBase=False, expanding=False), "Pages")
        self._bar.currentChanged.connect(self.setCurrentIndex)
        self.currentChanged.connect(self._bar.setCurrentIndex)

    def tabBar(self) -> QTabBar:
        return self._bar

    def add_page(self, page: QWidget, name: str) -> None:
        self.addWidget(page)
        self._bar.addTab(icon(PAGE_ICONS[name]), name)

    def replace_page(self, old: QWidget, new: QWidget) -> None:
        with QSignalBlocker(self):
            self.insertWidget(self.indexOf(old), new)
            if self.currentWidget() is old:
                self.setCurrentWidget(new)
            self.removeWidget(old)
        old.deleteLater()
