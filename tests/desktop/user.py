"""Works the real window with mouse and keyboard, as a person would."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog, QLineEdit

from desktop.pages.pictures.export_dialog import ExportDialog

PATIENCE_MS = 180_000


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.document, self.jobs = window.context.document, window.context.jobs

    @property
    def problem(self):
        return self.window.banner.text.text() if self.window.banner.isVisible() else ""

    def wait(self):
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: self.jobs.idle, timeout=PATIENCE_MS)
        QApplication.processEvents()

    def click(self, widget, at=None, wait=True):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        if wait:
            self.wait()

    def click_item(self, view, text):
        model = view.model()
        (index,) = model.match(model.index(0, 0), Qt.ItemDataRole.DisplayRole, text, 1, Qt.MatchFlag.MatchStartsWith)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center())

    def choose(self, box, text):
        """Opens a drop-down list and picks the first entry that starts with this text and can be picked."""
        assert box.isVisible() and box.isEnabled()
        model = box.model()
        rows = [row for row in range(box.count()) if box.itemText(row).startswith(text) and model.item(row).isEnabled()]
        box.showPopup()
        box.view().setCurrentIndex(model.index(rows[0], 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)
        self.wait()

    def type(self, field, text):
        assert field.isVisible()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)

    def menu(self, title, entry):
        bar = self.window.menuBar()
        menu = next(action.menu() for action in bar.actions() if action.text().replace("&", "") == title)
        menu.popup(bar.mapToGlobal(bar.rect().bottomLeft()))
        action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(entry))
        assert action.isEnabled()
        self.click(menu, menu.actionGeometry(action).center())

    def dialog(self, kind):
        (dialog,) = (each for each in self.window.findChildren(kind) if each.isVisible())
        return dialog

    def confirm(self, dialog):
        buttons = dialog.findChild(QDialogButtonBox)
        self.click(
            next(each for each in buttons.buttons() if buttons.buttonRole(each) == buttons.ButtonRole.AcceptRole)
        )

    def pick_file(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.wait()

    def open(self, path):
        self.menu("File", "Open…")
        self.pick_file(path)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        held = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.window, kind(QPointF(50, 50), *held))
        self.wait()

    def go_to(self, name):
        workspace = self.window.workspace
        bar = workspace.tabs.tabBar()
        self.click(bar, bar.tabRect([bar.tabText(tab) for tab in range(bar.count())].index(name)).center())
        return workspace.page

    def explore(self, name):
        tabs = self.go_to("Explore").tabs
        bar = tabs.tabBar()
        self.click(bar, bar.tabRect([bar.tabText(tab) for tab in range(bar.count())].index(name)).center())
        return tabs.currentWidget()

    def chart_builder(self):
        return self.explore("Chart")

    def build(self, builder, label=None, **options):
        """Picks a kind from All charts, and then fills slots and options."""
        if label:
            next(each for each in builder.kinds.every.menu().actions() if each.text().startswith(label)).trigger()
            self.wait()
        for name, text in options.items():
            self.choose(builder.slots.boxes.get(name) or builder.options.controls[name].box, text)
        return builder.picture

    def ask(self, key, **options):
        """Starts an analysis, and fills in its form."""
        desk = self.go_to("Analyse").desk
        self.click(desk.tabs.new)
        self.click(desk.questions.cards[key])
        self.fill(desk.form, **options)
        return desk

    def fill(self, form, **options):
        for name, value in options.items():
            if isinstance(value, str):
                self.choose(form.controls[name].box, value)
            else:
                for each in value:
                    self.click_item(form.controls[name].list, each)

    def train(self, target=None, method=None, task=None):
        page = self.go_to("Model")
        if (target or task or method) and not page.form.isVisible():
            self.click(page.change_button)
        if target:
            self.choose(page.dataset.target, target)
        if task:
            self.choose(page.dataset.task, task)
        if task and task.startswith("Time"):
            self.choose(page.dataset.event_column, "ended")
        if method:
            self.choose(page.method.method, method)
        self.click(page.train_button)
        return self.document.run

    def look_at(self, panel, label, **options):
        view = next(view for view in panel.list.views.values() if view.label.startswith(label))
        view = next((each for each in panel.list.views.values() if each.label == label), view)
        if view.key not in panel.list.items:
            self.click(panel.list.groups[view.section], wait=False)
        if view.key != panel.list.key:
            tiles = panel.list.tiles
            self.click(tiles.viewport(), tiles.visualItemRect(panel.list.items[view.key]).center())
        self.wait()
        for name, text in options.items():
            self.choose(panel.options.controls[name].box, text)
        return panel.picture

    def export(self, panel, format_name, path):
        self.click(panel.export)
        if panel.stack.currentWidget() is not panel.sheet:
            dialog = self.dialog(ExportDialog)
            self.choose(dialog.format_box, format_name)
            self.confirm(dialog)
        self.pick_file(path)
