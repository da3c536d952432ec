"""Notes on reading a file."""

SENTENCES: dict[str, str] = {}
