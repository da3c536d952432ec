"""What cells of text mean: gaps, numbers, dates or labels. Knows nothing of files."""
