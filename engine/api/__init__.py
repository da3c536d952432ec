"""The door for the window: all that `desktop` may use of the engine, beside its public names and light modules."""
