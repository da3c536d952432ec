"""Inputs and targets, matching another file, and what is fitted on training rows before an algorithm sees them."""
