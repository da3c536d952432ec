"""Where a grid of values crosses a level, as lines to draw (marching squares)."""

from collections import defaultdict

import numpy as np


def level_lines(x: np.ndarray, y: np.ndarray, values: np.ndarray, level: float) -> np.ndarray:
    """Rows of (x, y), with a row of NaN after each line. All three grids have one shape, and are finite."""
    heights, corners = values.ravel() - level, np.arange(values.size).reshape(values.shape)
    above = heights > 0
    around = np.stack([corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]], axis=-1).reshape(-1, 4)
    following = np.roll(around, -1, axis=1)
    # Going round a square, the level is crossed an even number of times, so the crossings pair off in order.
    crossed = above[around] != above[following]
    sides = np.minimum(around, following)[crossed] * values.size + np.maximum(around, following)[crossed]
    chain = np.array(_chained(sides.reshape(-1, 2).tolist()), np.int64)
    start, end = np.divmod(chain[chain >= 0], values.size)
    share, places = heights[start] / (heights[start] - heights[end]), np.column_stack([x.ravel(), y.ravel()])
    points = np.full((len(chain), 2), np.nan)
    points[chain >= 0] = places[start] + share[:, None] * (places[end] - places[start])
    return points


def _chained(pieces: list[list[int]]) -> list[int]:
    """The pieces' ends in order along each line, then -1. Dashes would not show on separate short pieces."""
    joined = defaultdict(list)
    for one, other in pieces:
        joined[one].append(other)
        joined[other].append(one)
    chain = []
    for place in sorted(joined, key=lambda place: len(joined[place])):  # loose ends first; the rest are loops
        if not joined[place]:
            continue
        chain.append(place)
        while joined[place]:
            previous, place = place, joined[place].pop()
            joined[place].remove(previous)
            chain.append(place)
        chain.append(-1)
    return chain
