"""Asking before something is lost."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def ask(
    parent: QWidget,
    title: str,
    text: str,
    choices: Mapping[str, Callable[[], object]],
    safe: str = "",
    details: str = "",
) -> None:
    """Cancel is always offered, and Enter presses it unless one of the choices is named as `safe`."""
    box = QMessageBox(QMessageBox.Icon.Warning, title, text, QMessageBox.StandardButton.Cancel, parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText(details)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    for name, then in choices.items():
        role = QMessageBox.ButtonRole.AcceptRole if name == safe else QMessageBox.ButtonRole.DestructiveRole
        made = box.addButton(name, role)
        made.clicked.connect(lambda _=False, then=then: then())
        if name == safe:
            box.setDefaultButton(made)
    box.finished.connect(box.deleteLater)
    box.open()
