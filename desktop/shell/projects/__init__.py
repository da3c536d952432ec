"""Saving and opening projects, autosave and recovery."""
