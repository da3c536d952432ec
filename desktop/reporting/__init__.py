"""Pinning pictures, and writing the report."""
