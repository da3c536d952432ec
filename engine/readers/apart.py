"""Calling a library in a child process, where it can be stopped, held to limits, and crash without harm."""

import contextlib
import os
import pickle
import re
import tempfile
from collections.abc import Callable
from typing import Any, TypeVar

import psutil

from engine.core.errors import InputError
from engine.core.system import module_process
from engine.core.work import Work
from engine.readers import limits
from engine.readers.child import MARK
from engine.readers.limits import Unreadable

Result = TypeVar("Result")

POLL_SECONDS = 0.05
MOST_MEMORY_SHARE = 0.8

DAMAGED = "is damaged or incomplete; get a new copy, or export the table again as CSV"
TOO_MUCH = "needs more memory or time than the limit for its size, and may be damaged; export the table again as CSV"
NOT_RUN = (
    "A part of Fitscope could not run; check that the disk has free space, and that no security program blocks it."
)


def call_apart(function: Callable[..., Result], *arguments: Any, size: int, work: Work) -> Result:
    """The limits grow with the `size` of the job in bytes. Any failure of the `function` is `Unreadable`."""
    try:
        return _call(function, arguments, size, work)
    except OSError as error:
        raise InputError(NOT_RUN) from error


def _call(function: Callable[..., Result], arguments: tuple[Any, ...], size: int, work: Work) -> Result:
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as made, tempfile.TemporaryFile() as progress:
        pickle.dump((function, arguments), given, pickle.HIGHEST_PROTOCOL)
        given.seek(0)
        with psutil.Popen(**module_process("engine.readers.child"), stdin=given, stdout=made, stderr=progress) as child:
            try:
                _watch(child, size, lambda: work.report(0.4 + 0.006 * os.fstat(progress.fileno()).st_size))
            finally:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
        if child.returncode:
            progress.seek(0)
            said = progress.read().decode(errors="replace")
            if re.search("memory alloc|MemoryError", said):
                raise Unreadable(TOO_MUCH) from RuntimeError(said)
            raise (Unreadable(DAMAGED) if said.count(MARK) == 1 else InputError(NOT_RUN)) from RuntimeError(said)
        made.seek(0)
        result = pickle.load(made)
    if isinstance(result, Unreadable):
        raise result
    return result


def _watch(child: psutil.Popen, size: int, report: Callable[[], None]) -> None:
    """Time is processor time, so that a busy or sleeping computer refuses nothing."""
    most_memory = min(psutil.virtual_memory().available * MOST_MEMORY_SHARE, limits.memory_for(size))
    most_seconds = 0.0
    while child.poll() is None:
        report()
        with contextlib.suppress(psutil.TimeoutExpired, psutil.NoSuchProcess):
            seconds = sum(child.cpu_times()[:2])
            most_seconds = most_seconds or seconds + limits.seconds_for(size)  # under Wine it does not start from 0
            if child.memory_info().rss > most_memory or seconds > most_seconds:
                raise Unreadable(TOO_MUCH)
            child.wait(POLL_SECONDS)
