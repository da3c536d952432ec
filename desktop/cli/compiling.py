"""What the command line says of compiling."""

import sys
from contextlib import suppress

from desktop.cli.parsers import COMPILE_FLAG
from engine.api import compiling
from engine.core.errors import InputError


def compile_kernels() -> None:
    try:
        kept = compiling.compile_all(compiling.CompilingPool(), on_progress=_show_progress)
    except compiling.ChildFailed:
        raise InputError("Compiling was cut short; check that there is memory to spare, and try again.") from None
    if not kept:
        raise InputError("There is no folder to keep the compiled methods in; name one in NUMBA_CACHE_DIR.")


def _show_progress(done: int, steps: int) -> None:
    same_line = sys.stderr.isatty() and done < steps
    print(f"Compiling the methods: {done} of {steps}", end="\r" if same_line else "\n", file=sys.stderr, flush=True)


def explain_any_wait() -> None:
    """To a person at a terminal, and only once."""
    if sys.stderr.isatty():
        compiling.before_compiling.append(_explain)


def _explain(_: compiling.Specialisation) -> None:
    with suppress(ValueError):  # another thread has said it
        compiling.before_compiling.remove(_explain)
        print(f"Compiling this for its first use. To compile everything now: fitscope {COMPILE_FLAG}", file=sys.stderr)
