"""Compiling kernels in child processes: all of them on several cores, or the one that somebody is waiting for.

numba compiles on one core and holds the interpreter lock, so threads would not do. Importing this is quick.
"""

import gc
import hashlib
import importlib
import importlib.util
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.core import system
from engine.core.kernel_store import BUNDLED, ENGINE, Specialisation, StoredFile
from engine.core.work import THREADS

# Each takes about 300 MB, and with more, all would wait for the longest step anyway.
MOST_CHILDREN = 4
# The compiler makes millions of objects, and searching them for garbage as often as usual slows it.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


class ChildFailed(Exception):
    """The child has given its reason on standard error, unless it was ended from outside."""


class CompilingPool:
    """Each call takes an idle child, or starts one. Those in the `background` give way to all other work."""

    def __init__(self, background: bool = False, environment: Mapping[str, str] = {}) -> None:
        self._background, self._environment = background, environment
        self._lock, self._closed = threading.Lock(), False
        self._all: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []

    def compile(self, wanted: Specialisation) -> None:
        self._call(_compile, wanted)

    def warm_up(self, cores: int, on_progress: Callable[[int, int], None] = lambda done, steps: None) -> None:
        """Takes every step of the warm-up, each in whichever child is free, and then closes the pool."""
        places, done, failures = itertools.count(), itertools.count(1), []

        def drain() -> None:
            try:
                names = self._call(_step_names)
                while (place := next(places)) < len(names):
                    self._call(_take_step, names[place])
                    with self._lock:
                        on_progress(next(done), len(names))
            except ChildFailed as failure:
                failures.append(failure)

        count = min(max(cores, 1), MOST_CHILDREN)
        threads = [threading.Thread(target=drain, name="compiling", daemon=True) for _ in range(count)]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:
            self.close()
        if failures:
            raise failures[0]

    def dismiss_idle(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for child in idle:
            _end(child)

    def close(self) -> None:
        """Calls in progress fail, and so do later ones."""
        with self._lock:
            self._closed = True
        for child in self._all:
            child.kill()
            child.wait()
        self.dismiss_idle()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        request = pickle.dumps((function, arguments))
        with self._lock:
            if self._closed:
                raise ChildFailed
            child = self._idle.pop() if self._idle else self._start()
        assert child.stdin and child.stdout
        try:
            child.stdin.write(request)
            child.stdin.flush()
            answer = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            _end(child)
            raise ChildFailed from error
        with self._lock:
            self._idle.append(child)
        return answer

    def _start(self) -> "subprocess.Popen[bytes]":
        process = system.module_process("engine.compiling")
        process["env"] |= self._environment
        try:
            child = subprocess.Popen(**process, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise ChildFailed from error
        if self._background:
            system.give_way(child.pid)
        self._all.append(child)
        return child


def _end(child: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), child:  # which closes its pipes, and waits
        child.kill()


def _receipt() -> StoredFile:
    """Says that the warm-up was finished, by these sources and this numba."""
    numba = importlib.util.find_spec("numba")
    files = [*sorted(ENGINE.rglob("*.py")), Path(numba.origin if numba and numba.origin else sys.executable)]
    times = [(str(file), file.stat().st_mtime_ns) for file in files]
    return StoredFile(Path("complete"), hashlib.sha256(repr((sys.version, times)).encode()).digest())


def compile_all(
    pool: CompilingPool, spare_cores: int = 0, on_progress: Callable[[int, int], None] = lambda done, steps: None
) -> bool:
    """Tells whether they are all kept now. With no folder to keep them in, it does not begin."""
    if BUNDLED or (receipt := _receipt()).read():
        return True
    if not receipt.write(b""):
        return False
    pool.warm_up(THREADS - spare_cores, on_progress)
    return receipt.write(b"yes")


def load_method(key: str | None = None) -> None:
    """Brings a method's kernels into this process: the default method's, unless one is named."""
    from engine import warm_up

    warm_up.use_method(key or warm_up.DEFAULT_ALGORITHM)


def _compile(wanted: Specialisation) -> None:
    getattr(importlib.import_module(wanted.module), wanted.name).compile(wanted.signature)


def _step_names() -> list[str]:
    from engine.warm_up import STEPS

    return list(STEPS)


def _take_step(name: str) -> None:
    from engine.warm_up import STEPS

    STEPS[name]()


def _serve() -> None:
    """Both ends of the pipes are Fitscope's own. The child ends when its parent has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to answer
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    answers, sys.stdout = sys.stdout, sys.stderr
    with suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(function(*arguments), answers.buffer)
            answers.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
