"""Edits to a table. Each is a record of what to do, so that it can be listed, undone and done again."""
