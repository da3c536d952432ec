"""Having kernels compiled in child processes. It imports no library but numpy, so the window can start with it."""

from engine.compiling import ChildFailed, CompilingPool, compile_all, load_method
from engine.core.kernel_store import Specialisation, before_compiling
