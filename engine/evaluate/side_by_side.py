"""When several fits run at the same time."""

from collections.abc import Callable, Iterable

from engine.work import THREADS, Item, Result, Work

# Each fit has its own copy of the raw matrix, so they run side by side only while that is small.
MOST_CELLS = 5_000_000


def fits_at_once(cells: int) -> int:
    return THREADS if cells <= MOST_CELLS else 1


def map_fits(fit: Callable[[Item], Result], items: Iterable[Item], cells: int, work: Work) -> list[Result]:
    """`cells` is the size of the largest raw matrix among them."""
    return work.map(fit, items) if fits_at_once(cells) > 1 else list(map(fit, items))
