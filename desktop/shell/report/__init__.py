"""Choosing the parts of the report, and writing it."""
