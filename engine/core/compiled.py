"""How inner loops are compiled, and how BLAS is kept from competing with our own threads."""

import hashlib
import itertools
import pickle
import secrets
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks for it)
from numba import types
from numba.core import serialize
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import OmittedArg
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys
from threadpoolctl import ThreadpoolController

from engine.core import kernel_store
from engine.core.kernel_store import Specialisation, StoredFile

Function = TypeVar("Function", bound=Callable[..., Any])
Signature = tuple[Any, ...]

OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# numba tells closures apart by a count in their symbols, which must also differ between the processes that compile.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


def _fields(kinds: Any) -> list[Any]:
    """The type of a named tuple does not print them."""
    return [(getattr(kind, "fields", ()), _fields(kind)) for kind in kinds if isinstance(kind, types.BaseTuple)]


class _Cache(NullCache):
    """numba's own must be writable, is not safe between processes, and starts the whole compiler just to load."""

    def __init__(self, function: Callable[..., Any], options: dict[str, bool]) -> None:
        self._function, self._options = function, options
        target = _, self._processor, _ = cpu_target.target_context.codegen().magic_tuple()
        # Taken now, as the file may be edited while the program runs.
        sources = kernel_store.digest_of_sources(Path(function.__code__.co_filename))
        self._stamp = hashlib.sha256(repr((sys.version, numba.__version__, target, sources)).encode()).digest()

    def specialisation(self, signature: Signature) -> Specialisation:
        module, name = self._function.__module__, self._function.__name__
        digest = hashlib.sha256(repr((signature, _fields(signature), self._options)).encode()).hexdigest()[:16]
        path = Path(self._processor, f"{module}.{name}-{digest}{kernel_store.SUFFIX}")
        return Specialisation(module, name, signature, StoredFile(path, self._stamp))

    def load_overload(self, signature: Signature, context: Any) -> Any:
        if (stored := self.specialisation(signature).file.read()) is None:
            return None
        try:
            parts = pickle.loads(zlib.decompress(stored))
        except (zlib.error, AttributeError, ImportError):  # it is damaged, or names a class that has moved
            return None
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Signature, result: Any) -> None:
        if result.library.has_dynamic_globals:
            raise TypeError(f"{self._function.__name__} cannot be stored, as it holds an address; pass that in.")
        self.specialisation(signature).file.write(zlib.compress(serialize.dumps(result._reduce()), 1))


def _writable(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        return kind.copy(readonly=False)
    if isinstance(kind, types.BaseTuple):
        return types.BaseTuple.from_types([_writable(each) for each in kind], getattr(kind, "instance_class", None))
    return kind


class KernelDispatcher(CPUDispatcher):
    """Only what Python calls is stored, each with its callees inside it."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        if function.__qualname__ != function.__name__:
            raise TypeError(f"{function.__qualname__} is stored by its name, so it must be at the top of its module.")
        super().__init__(function, targetoptions=OPTIONS | options)
        self._cache = _Cache(function, options)
        self._read_only: set[Signature] = set()

    @cached_property
    def _callee(self) -> Any:
        """What other kernels call. The code that unpacks Python's arguments would often be most of it."""
        return CPUDispatcher(self.py_func, targetoptions=self.targetoptions | {"no_cpython_wrapper": True})

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)

    def _compile_for_args(self, *arguments: Any) -> Any:
        """numba calls this for types that it has not met. Read-only arrays share the code of writable ones."""
        given = tuple(
            types.Omitted(each.value) if isinstance(each, OmittedArg) else self.typeof_pyval(each) for each in arguments
        )
        signature = tuple(map(_writable, given))
        wanted = self._cache.specialisation(signature)
        if kernel_store.before_compiling and signature not in self.overloads and wanted.file.read() is None:
            for listener in list(kernel_store.before_compiling):
                listener(wanted)
        with global_compiler_lock:
            entry = self.compile(signature)
            if given != signature and given not in self._read_only:
                self._read_only.add(given)
                self._insert([each._code for each in given], entry, False)
        return entry


def kernel(function: Function) -> Function:
    """Compiled once, and run without the interpreter lock. It checks no bounds, nor whether an array may be written."""
    return cast(Function, KernelDispatcher(function))


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip the reference counting that dominates short calls."""
    return cast(Function, KernelDispatcher(function, _nrt=False))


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
