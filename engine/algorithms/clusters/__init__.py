"""Methods that find groups of similar rows, with no answer to learn from."""
