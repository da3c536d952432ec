"""Icons, all from Material Design's set in QtAwesome, and in the theme's colours."""

from functools import cache
from pathlib import Path
from typing import TypeVar

import qtawesome
from PySide6.QtGui import QAction, QColor, QIcon
from PySide6.QtWidgets import QAbstractButton

from desktop.services.theme import LIGHT, Theme

Iconed = TypeVar("Iconed", bound=QAbstractButton | QAction)

# QtAwesome leaves a margin that these glyphs already have.
FULL_SIZE = 8 / 7
_COLOUR_BY_LOOK = {"primary": "on_accent", "link": "accent"}
# Icons read these each time that they are painted, so changing them in place recolours every icon.
_COLOURS = {
    name: QColor(getattr(LIGHT, name)) for name in ("ink", "faint_ink", "neutral", "accent", "on_accent", "warning")
}


@cache
def _font() -> qtawesome.IconicFont:
    """By default QtAwesome loads all its sets, and on Windows installs them among the user's fonts."""
    font, folder = qtawesome.IconicFont(), Path(qtawesome.__file__).with_name("fonts")
    glyphs, names = (next(folder.glob(f"materialdesignicons6*.{ending}")).name for ending in ("ttf", "json"))
    font.load_font("mdi6", glyphs, names, str(folder))
    return font


@cache
def icon(name: str, colour: str = "ink") -> QIcon:
    """It follows the theme. `name` is such as "chart-line", and `colour` names one of the theme's."""
    usual, checked = _COLOURS[colour], _COLOURS["accent" if colour == "ink" else colour]
    colours: dict[str, QColor] = {"color": usual, "color_active": usual, "color_disabled": _COLOURS["neutral"]}
    colours |= dict.fromkeys(("color_on", "color_on_active"), checked)
    return _font().icon(f"mdi6.{name}", scale_factor=FULL_SIZE, **colours)


def with_icon(target: Iconed, name: str) -> Iconed:
    """The button or action, with an icon in the colour of its text."""
    target.setIcon(icon(name, _COLOUR_BY_LOOK.get(target.property("look"), "ink")))
    return target


def recolour_icons(theme: Theme) -> None:
    for name, colour in _COLOURS.items():
        colour.setRgba(QColor(getattr(theme, name)).rgba())
