"""Pictures of a run: how good it is, and why."""
