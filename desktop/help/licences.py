"""Shows the licences of the software inside a bundle."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from desktop.platform import bundle
from desktop.widgets.layouts import column, size_within_screen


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
