"""Equations fitted to one number against another, with their parameters and intervals."""
