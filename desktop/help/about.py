"""The About box."""

from PySide6.QtWidgets import QMessageBox, QWidget

from engine import __version__

TEXT = "Explore a table, train models and see honestly how good they are.\nYour data never leaves this computer."


def show_about(window: QWidget) -> None:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About Fitscope", f"Fitscope {__version__}\n\n{TEXT}", parent=window)
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.finished.connect(box.deleteLater)
    box.open()
