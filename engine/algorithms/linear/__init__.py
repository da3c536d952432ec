"""Weighted sums of the inputs."""
