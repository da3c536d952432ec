"""Notes on datasets, tests, runs and exports."""

SENTENCES: dict[str, str] = {}
