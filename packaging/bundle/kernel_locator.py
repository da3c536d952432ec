"""Tells numba where a bundle's compiled kernels are kept.

numba's own rule goes by the path of the source file, which in a bundle depends on the working directory.
"""

from collections.abc import Callable
from typing import Any

from numba.core.caching import UserWideCacheLocator

from desktop.platform.bundle import build_id, kernel_cache


class KernelLocator(UserWideCacheLocator):
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._folder = kernel_cache() / function.__module__

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return build_id()
