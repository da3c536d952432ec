"""Trying several methods or settings: Compare all, Tune and Find best."""
