"""Choosing how a file is read: the import dialog, pasted cells, and the same options on the command line."""
