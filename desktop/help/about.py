"""The About box, and the licences of the software inside a bundle."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QMessageBox, QPlainTextEdit, QWidget

from desktop.platform import bundle
from desktop.widgets.layouts import column, size_within_screen
from engine import __version__

TEXT = "Explore a table, train models and see honestly how good they are.\nYour data never leaves this computer."


def show_about(window: QWidget) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About Fitscope", f"Fitscope {__version__}\n\n{TEXT}", parent=window)
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.finished.connect(box.deleteLater)
    box.open()


def show_licences(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Licences")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    text = QPlainTextEdit(readOnly=True)
    text.setAccessibleName("Licences")
    text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    text.setPlainText(bundle.NOTICES.read_text(encoding="utf-8"))
    dialog.setLayout(column(text, margin=8))
    size_within_screen(dialog, 860, 600)
    dialog.show()
