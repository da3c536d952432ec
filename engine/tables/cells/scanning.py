"""Kernels that pass over the cells of a large table. Small ones do without them, and so never wait for numba."""

import numpy as np
from numpy import uint64

from engine.core.compiled import lean_kernel

# Up to here both the digits and the power of ten are exact, so their quotient is the nearest float.
MOST_DIGITS = 15

_POWERS = np.array([float(10**power) for power in range(MOST_DIGITS + 1)])
_MINUS, _DOT, _ZERO = b"-.0"
_ONE, _TEN = uint64(1), uint64(10)


@lean_kernel
def read_decimals(starts: np.ndarray, text: np.ndarray, values: np.ndarray) -> tuple[int, bool]:
    """Reads cells such as -12.5, with no leading zero. Gives how many others it left NaN, and whether it met a dot."""
    others, dotted = 0, False
    for row in range(len(values)):
        start, end = uint64(starts[row]), uint64(starts[row + 1])
        negative = start < end and text[start] == _MINUS
        start += uint64(negative)
        at, dot, whole = start, end, uint64(0)
        while at < end:
            digit = uint64(text[at]) - uint64(_ZERO)
            if digit < _TEN:
                whole = whole * _TEN + digit
            elif text[at] == _DOT and dot == end:
                dot = at
            else:
                break
            at += _ONE
        padded = dot > start + _ONE and text[start] == _ZERO
        if at < end or dot == start or dot + _ONE == end or padded or end - start > MOST_DIGITS + (dot < end):
            values[row] = np.nan
            others += 1
        else:
            values[row] = (1 - 2 * negative) * (np.int64(whole) / _POWERS[end - min(dot + _ONE, end)])
            dotted |= bool(dot < end)
    return others, dotted


@lean_kernel
def look_up(values: np.ndarray, codes: np.ndarray, found: np.ndarray) -> None:
    """As `np.take`, which would first widen the codes."""
    for row in range(len(codes)):
        found[row] = values[uint64(codes[row])]


@lean_kernel
def renumber(codes: np.ndarray, places: np.ndarray, counts: np.ndarray, renumbered: np.ndarray) -> None:
    """In order of first appearance. `places` holds the new number of each code, and -1 until it is met."""
    met = 0
    for row in range(len(codes)):
        code = uint64(codes[row])
        if places[code] < 0:
            places[code] = met
            met += 1
        counts[code] += 1
        renumbered[row] = places[code]
