"""The Predict page: a file, or one case."""
