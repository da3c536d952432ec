"""The Analyse page: from a question to its answer."""
