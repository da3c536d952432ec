"""Applies a theme to the whole program."""

from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from desktop.platform.locations import ICONS, STYLE
from desktop.services import preferences
from desktop.services.icons import recolour_icons
from desktop.services.theme import DARK, LIGHT, Theme

Role = QPalette.ColorRole

# A button is as tall with an icon as without.
SMALL_ICON = 16

PALETTE = {
    "window": (Role.Window,),
    "paper": (Role.Base, Role.Button, Role.ToolTipBase),
    "stripe": (Role.AlternateBase,),
    "ink": (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText, Role.HighlightedText),
    "faint_ink": (Role.PlaceholderText,),
    "line": (Role.Mid, Role.Midlight, Role.Dark),
    "accent": (Role.Link, Role.LinkVisited, Role.Accent),
    "highlight": (Role.Highlight,),
}


class Appearance(QObject):
    """`choice` is 'light', 'dark', or 'system' to follow the desktop."""

    changed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.choice = preferences.text("theme", "system")
        self.theme = LIGHT
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def choose(self, choice: str) -> None:
        self.choice = choice
        preferences.store("theme", choice)
        self._apply()

    def _apply(self) -> None:
        desktop_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.theme = DARK if self.choice == "dark" or (self.choice != "light" and desktop_is_dark) else LIGHT
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        size = application.font().pointSizeF()
        sizes = {"small": size * 0.9, "large": size * 1.2, "huge": size * 2.4}
        line = max(QFontMetrics(application.font()).height(), SMALL_ICON)
        sizes |= {"text": line, "choice": line + 2, "card": round(6.5 * line)}
        recolour_icons(self.theme)
        application.setPalette(_palette(self.theme))
        application.setStyleSheet(
            Template(STYLE.read_text(encoding="utf-8")).substitute(vars(self.theme) | sizes, icons=ICONS.as_posix())
        )
        self.changed.emit(self.theme)


def _palette(theme: Theme) -> QPalette:
    palette = QPalette(QColor(theme.window))
    for name, roles in PALETTE.items():
        for role in roles:
            palette.setColor(role, QColor(getattr(theme, name)))
    for role in PALETTE["ink"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.neutral))
    return palette
