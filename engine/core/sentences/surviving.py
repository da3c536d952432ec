"""Notes on the time to an event."""

SENTENCES: dict[str, str] = {}
