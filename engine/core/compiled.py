"""How inner loops are compiled, and how BLAS is kept from competing with our own threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

import numba
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks for it)
from numba.core.caching import FunctionCache
from threadpoolctl import ThreadpoolController

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):
    def load_overload(self, *arguments: Any) -> Any:
        """numba unpickles an index before it looks at its date, and that of another release may name a lost class."""
        try:
            return super().load_overload(*arguments)
        except (AttributeError, ImportError):
            self.flush()
            return None


def _compiled(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compiled once, and run without the interpreter lock.

    Keep a kernel in one file with those that it calls: the cache notices changes to its own file only.
    """
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip the reference counting that dominates short calls."""
    return _compiled(function, _nrt=False)


_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


@cache
def _controller() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _free_blas_control() -> None:
    """threadpoolctl 3.8 silently ignores every thread but the first to set a limit, and each job has a new thread."""
    for library in _controller().lib_controllers:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread(force=True)


@contextmanager
def serial_blas() -> Iterator[None]:
    """One BLAS thread per call: our pool supplies the parallelism, and results do not depend on the core count."""
    with _blas_lock:
        # The limit is process-wide, so the first to enter sets it and the last to leave lifts it.
        _free_blas_control()
        _blas_limits.append(None if _blas_limits else _controller().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:
            if limit := _blas_limits.pop():
                _free_blas_control()
                limit.restore_original_limits()
                _free_blas_control()
