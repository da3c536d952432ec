"""The learning methods and their catalogue."""
