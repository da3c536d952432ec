"""Runs before PyInstaller's own start-up code, which imports Qt, so that what `desktop` sets for Qt is in time."""

import stand_ins

import desktop  # noqa: F401

stand_ins.install()
