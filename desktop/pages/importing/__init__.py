"""Choosing how a file is read: the import dialog, and pasted cells."""
