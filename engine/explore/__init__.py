"""Pictures of the data, as arrays ready to draw."""
