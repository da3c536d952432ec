"""Guard rails: what is wrong with a question, with its test or with its result. Each finding is a note."""
