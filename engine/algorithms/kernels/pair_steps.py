"""The inner loop of sequential minimal optimisation, written so that the compiler can vectorise every pass."""

import numpy as np

from engine.core.compiled import lean_kernel

COLUMNS_PER_PASS = 4
NOWHERE = -1
FLATTEST = 1e-12
# A score's lowest bits give way to its place, so that one integer maximum finds both.
PLACE_BITS = (1 << 26) - 1
# Adding this to a float32 leaves the nearest whole number in its lowest bits.
ROUNDER = np.float32(1.5 * 2**23)
# The series of 2^x, highest term first. It is exact to float32 for x within a half of zero.
SERIES = tuple(np.float32(np.log(2) ** term / np.prod(np.arange(1.0, term + 1))) for term in range(7, -1, -1))


@lean_kernel
def fill_likeness(columns: np.ndarray, row: int, power: int, out: np.ndarray) -> None:
    """(x'z + 1) ^ power between one row and all; for a power of 0, 2 ^ -|x - z|^2. Gamma is already in `columns`."""
    count = len(out)
    for other in range(count):
        out[other] = 1 if power else 0
    for first in range(0, len(columns), COLUMNS_PER_PASS):
        a, b, c, d = columns[first], columns[first + 1], columns[first + 2], columns[first + 3]
        own_a, own_b, own_c, own_d = a[row], b[row], c[row], d[row]
        if power:
            for other in range(count):
                out[other] += (a[other] * own_a + b[other] * own_b) + (c[other] * own_c + d[other] * own_d)
        else:
            for other in range(count):
                p, q, r, s = a[other] - own_a, b[other] - own_b, c[other] - own_c, d[other] - own_d
                out[other] -= (p * p + q * q) + (r * r + s * s)
    if power:
        for other in range(count):
            base = value = out[other]
            for _ in range(power - 1):
                value *= base
            out[other] = value
        return
    for other in range(count):
        exponent = out[other] if out[other] > np.float32(-100) else np.float32(-100)
        rounded = np.float32(exponent + ROUNDER)
        rest = exponent - (rounded - ROUNDER)
        value = ((SERIES[0] * rest + SERIES[1]) * rest + SERIES[2]) * rest + SERIES[3]
        value = (((value * rest + SERIES[4]) * rest + SERIES[5]) * rest + SERIES[6]) * rest + SERIES[7]
        out[other] = value * np.int32((rounded.view(np.int32) + 127) << 23).view(np.float32)


@lean_kernel
def _slot_for(row: int, spared: int, slot_of: np.ndarray, owners: np.ndarray, hand: np.ndarray) -> int:
    """Hands the row the next slot in turn, other than `spared`."""
    slot = hand[0] % len(owners)
    if slot == spared:
        slot = (slot + 1) % len(owners)
    hand[0] = slot + 1
    if owners[slot] != NOWHERE:
        slot_of[owners[slot]] = NOWHERE
    owners[slot], slot_of[row] = row, slot
    return slot


@lean_kernel
def _ranked(score: float, place: int) -> int:
    bits = np.float64(score).view(np.int64)
    return ((bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)) & ~PLACE_BITS) | place  # type: ignore[return-value]


@lean_kernel
def take_steps(
    columns: np.ndarray,
    power: int,
    state: np.ndarray,
    epsilon: float,
    cache: np.ndarray,
    slot_of: np.ndarray,
    owners: np.ndarray,
    hand: np.ndarray,
    most: int,
    tolerance: float,
    stop_flag: np.ndarray,
) -> int:
    """Moves weight from one multiplier to another at most `most` times, and returns how many.

    A residual plus `rise` is the gain from raising its multiplier, and plus `fall` the loss from lowering it.
    """
    multipliers, residuals, rise, fall = state[0], state[1], state[2], state[3]
    low, high, own = state[4], state[5], state[6]
    count, lowest = len(multipliers), -(1 << 63) + 1
    best = lowest
    for row in range(count):
        best = max(best, _ranked(residuals[row] + rise[row], row))
    for done in range(most):
        up = best & PLACE_BITS
        gain = residuals[up] + rise[up]
        if stop_flag[0] or not gain > -np.inf:
            return done
        if slot_of[up] == NOWHERE:
            fill_likeness(columns, up, power, cache[_slot_for(up, len(owners), slot_of, owners, hand)])
        like_up, own_up = cache[slot_of[up]], own[up]

        # The partner is the one with which a step would gain most, judged by slope and curvature.
        best, unsettled = lowest, 0
        for row in range(count):
            slope = gain - residuals[row] - fall[row]
            slope = slope if slope > 0 else 0.0
            curve = own_up + own[row] - 2.0 * like_up[row]
            unsettled += slope > tolerance
            promise = np.float64(slope * slope / (curve if curve > FLATTEST else FLATTEST))
            best = max(best, (promise.view(np.int64) & ~PLACE_BITS) | row)  # type: ignore[assignment]
        if unsettled == 0:
            return done
        down = best & PLACE_BITS
        if slot_of[down] == NOWHERE:
            fill_likeness(columns, down, power, cache[_slot_for(down, slot_of[up], slot_of, owners, hand)])
        like_down = cache[slot_of[down]]

        # A step also ends at zero, where epsilon's share of the slope changes sign.
        ceiling = 0.0 if multipliers[up] < 0 else high[up]
        floor = 0.0 if multipliers[down] > 0 else low[down]
        headroom, legroom = ceiling - multipliers[up], multipliers[down] - floor
        curve = max(own_up + own[down] - 2.0 * like_up[down], FLATTEST)
        step = min((gain - residuals[down] - fall[down]) / curve, min(headroom, legroom))
        multipliers[up] = ceiling if step == headroom else multipliers[up] + step
        multipliers[down] = floor if step == legroom else multipliers[down] - step
        for row in (up, down):
            now = multipliers[row]
            rise[row] = -np.inf if now >= high[row] else epsilon if now < 0 else -epsilon
            fall[row] = np.inf if now <= low[row] else -epsilon if now > 0 else epsilon
        best = lowest
        for row in range(count):
            residuals[row] -= step * (np.float64(like_up[row]) - np.float64(like_down[row]))
            best = max(best, _ranked(residuals[row] + rise[row], row))
    return most
