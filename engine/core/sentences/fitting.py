"""Notes on fits, predictions and pictures."""

SENTENCES: dict[str, str] = {}
