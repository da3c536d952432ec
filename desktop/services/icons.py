"""Icons, all from Material Design's set in QtAwesome, and in the theme's colours."""

from functools import cache
from pathlib import Path
from typing import TypeVar

import qtawesome
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QAbstractButton, QApplication

Iconed = TypeVar("Iconed", bound=QAbstractButton | QAction)

_NAME = "iconName"


@cache
def _font() -> qtawesome.IconicFont:
    """By default QtAwesome loads all its sets, and on Windows installs them among the user's fonts."""
    font, folder = qtawesome.IconicFont(), Path(qtawesome.__file__).with_name("fonts")
    glyphs, names = (next(folder.glob(f"materialdesignicons6*.{ending}")).name for ending in ("ttf", "json"))
    font.load_font("mdi6", glyphs, names, str(folder))
    return font


def icon(name: str) -> QIcon:
    """In the present theme. `name` is such as "chart-line"."""
    palette = QApplication.palette()
    colours = {"color": palette.text().color(), "color_on": palette.link().color()}
    return _font().icon(f"mdi6.{name}", color_disabled=palette.mid().color(), **colours)


def with_icon(target: Iconed, name: str) -> Iconed:
    """The button or action, with an icon that follows the theme."""
    target.setProperty(_NAME, name)
    target.setIcon(icon(name))
    return target


def recolour_icons() -> None:
    for window in QApplication.topLevelWidgets():
        targets: list[QAbstractButton | QAction] = [
            *window.findChildren(QAbstractButton),
            *window.findChildren(QAction),
        ]
        for target in targets:
            if name := target.property(_NAME):
                target.setIcon(icon(name))
