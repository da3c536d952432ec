"""Keeping the work in a window: project files, autosave and recovery."""
