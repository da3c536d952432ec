"""Comparing groups, pairs and columns, and describing a sample."""
