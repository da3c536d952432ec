"""Free text as an input: from texts to words, and from words to numbers."""
