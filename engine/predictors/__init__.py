"""The fitted forms that algorithms share, and `Model`."""
