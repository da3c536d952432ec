"""Splits, scores, checks, and the training of a run."""
