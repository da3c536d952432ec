"""Progress, Stop, and the thread pool on which kernels run."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from typing import TypeVar

import numpy as np

from engine.core.charts import Chart
from engine.core.errors import Stopped

Item = TypeVar("Item")
Result = TypeVar("Result")
Sketch = Callable[[], Chart]

THREADS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

WATCH_SECONDS = 0.02

_pool = ThreadPoolExecutor(max(THREADS - 1, 1), "fitscope")


class Work:
    """Handed to everything slow. It carries progress out, and the request to stop in.

    `on_progress(fraction, text)` may be called from any thread, and often. So may `on_sketch(draw)`, where
    `draw()` makes a picture of the work so far.
    """

    def __init__(
        self,
        on_progress: Callable[[float, str], None] | None = None,
        on_sketch: Callable[[Sketch], None] | None = None,
    ) -> None:
        # An array, so that compiled kernels can watch it too.
        self.stop_flag = np.zeros(1, np.uint8)
        self._on_progress, self._on_sketch = on_progress, on_sketch

    def stop(self) -> None:
        self.stop_flag[0] = 1

    @property
    def stopped(self) -> bool:
        return bool(self.stop_flag[0])

    def check(self) -> None:
        if self.stopped:
            raise Stopped

    def report(self, fraction: float, text: str = "") -> None:
        """Say how much of this work is done, and stop here if asked to."""
        self.check()
        if self._on_progress:
            self._on_progress(min(max(fraction, 0.0), 1.0), text)

    def sketch(self, draw: Sketch) -> None:
        """Offer a live picture. `draw` is called only if someone looks, later and on another thread."""
        if self._on_sketch:
            self._on_sketch(draw)

    def part(self, start: float, end: float, text: str = "") -> "Work":
        """The stretch of this work from `start` to `end`, which reports from 0 to 1 itself."""
        self.report(start, text)
        part = self.quiet()
        part._on_progress = lambda fraction, inner: self.report(start + fraction * (end - start), text or inner)
        part._on_sketch = self._on_sketch
        return part

    def shares(self, count: int, text: Callable[[int], str]) -> list["Work"]:
        """Equal shares of this work that may advance at the same time. `text` is given how many are complete."""
        done = [0.0] * count

        def share(index: int) -> Work:
            def advance(fraction: float, _: str) -> None:
                done[index] = fraction
                self.report(sum(done) / count, text(done.count(1)))

            def sketch(draw: Sketch) -> None:
                if done[:index].count(1) == index:  # one at a time, or the picture would flicker between them
                    self.sketch(draw)

            part = self.quiet()
            part._on_progress, part._on_sketch = advance, sketch
            return part

        return [share(index) for index in range(count)]

    def quiet(self) -> "Work":
        """Stops with this work but reports nothing."""
        quiet = Work()
        quiet.stop_flag = self.stop_flag
        return quiet

    def relay(self, on_progress: Callable[[float, str], None]) -> "Work":
        """Stops with this work, tells its progress to `on_progress`, and offers no live picture."""
        relayed = self.quiet()
        relayed._on_progress = on_progress
        return relayed

    @contextmanager
    def until(self, deadline: float) -> Iterator["Work"]:
        """Quiet work that also stops at this `time.monotonic()`, which ends the block and nothing more."""
        limited, over = Work(), threading.Event()

        def watch() -> None:
            while not over.wait(WATCH_SECONDS):
                if self.stopped or time.monotonic() >= deadline:
                    limited.stop()

        threading.Thread(target=watch, name="deadline", daemon=True).start()
        try:
            yield limited
        except Stopped:
            self.check()
        finally:
            over.set()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`function` over `items` on the pool, in order. Worthwhile only where it releases the interpreter lock."""
        queue = list(enumerate(items))
        results: dict[int, Result] = {}
        pending = iter(queue)

        def drain() -> None:
            try:
                for index, item in pending:
                    self.check()
                    results[index] = function(item)
                    self.report(len(results) / len(queue))
            finally:
                for _ in pending:  # after a failure, the other threads must find nothing left
                    pass

        # The caller works too and never waits for a free thread, so maps can nest,
        # and a small job does not queue behind a long one that fills the pool.
        # The context carries numpy's `errstate`, so an overflow has the same result on every thread.
        helpers = [_pool.submit(copy_context().run, drain) for _ in range(min(THREADS, len(queue)) - 1)]
        try:
            drain()
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
        for helper in started:
            helper.result()
        return [results[index] for index in range(len(queue))]


def blocks(total: int, size: int) -> list[slice]:
    """`range(total)` cut into slices of at most `size`."""
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
