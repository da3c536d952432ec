"""Trying many methods or settings, and judging the winner on rows that the search never saw."""
