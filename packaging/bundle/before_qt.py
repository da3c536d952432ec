"""Runs before PyInstaller's own start-up code, which imports Qt, so that what `desktop` sets for Qt is in time."""

import desktop  # noqa: F401
