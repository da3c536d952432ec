"""Compiles the kernels that a bundle ships: a set for each processor, side by side."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from contents import ROOT

from engine.compiling import CompilingPool
from engine.core import kernel_store
from engine.core.work import THREADS

FOLDER = ROOT / "build" / kernel_store.SHIPPED.name
PROCESSORS = list(kernel_store.shipped_processors())


def check_builder() -> None:
    """The warm-up runs each kernel that it compiles."""
    if kernel_store.best_shipped_processor() != PROCESSORS[0]:
        sys.exit(f"Building needs a processor that can run {PROCESSORS[0]}.")


def _compile_set(processor: str) -> None:
    # Neither the builder's own features nor its libraries may find their way into the code.
    target = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": "", "NUMBA_DISABLE_INTEL_SVML": "1"}
    CompilingPool(environment=target | {"NUMBA_CACHE_DIR": str(FOLDER)}).warm_up(THREADS // len(PROCESSORS))


def compile_sets() -> None:
    print(f"Compiling the kernels for {' and '.join(PROCESSORS)}.", flush=True)
    shutil.rmtree(FOLDER, ignore_errors=True)
    with ThreadPoolExecutor(len(PROCESSORS)) as pool:
        list(pool.map(_compile_set, PROCESSORS))
    sets = [{file.name for file in (FOLDER / processor).glob("*")} for processor in PROCESSORS]
    if not sets[0] or any(each != sets[0] for each in sets):
        sys.exit(f"The sets of kernels in {FOLDER} are not whole; check that the disk has room.")
