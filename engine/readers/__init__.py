"""From a file to a table: its text cells, the table among them, and its columns."""
