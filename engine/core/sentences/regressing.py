"""Notes on regressions."""

SENTENCES: dict[str, str] = {}
