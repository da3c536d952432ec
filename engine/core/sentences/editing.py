"""Notes on edits, and on matching a table to a model's inputs."""

SENTENCES: dict[str, str] = {}
