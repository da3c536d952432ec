"""Asking for a run's pictures, and reading them."""

import numpy as np

import engine


def draw(run, key, **chosen):
    return engine.run_views(run)[key].draw(run, chosen)


def grid_points(surface):
    """The middles of its cells: all the x, then all the y."""
    sides = zip((surface.x_span, surface.y_span), surface.values.shape[::-1], strict=True)
    return (each.ravel() for each in np.meshgrid(*(np.linspace(*span, 2 * n + 1)[1::2] for span, n in sides)))
