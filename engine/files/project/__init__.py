""".fsproject files: all of the work in a window."""
