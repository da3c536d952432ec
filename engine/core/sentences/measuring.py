"""Notes on scales and forecasts."""

SENTENCES: dict[str, str] = {}
