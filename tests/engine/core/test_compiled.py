import subprocess
import sys
from threading import Thread

from threadpoolctl import threadpool_info, threadpool_limits

from engine.core.compiled import serial_blas


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_blas_is_held_to_one_thread_whichever_thread_asks():
    seen = []

    def job():
        with serial_blas():
            seen.append(blas_threads())
        seen.append(blas_threads())

    with threadpool_limits(2, "blas"):
        usual = blas_threads()
        for thread in (Thread(target=job), Thread(target=job)):
            thread.start()
            thread.join()
    assert seen == [{1}, usual] * 2


def test_a_cache_that_names_a_class_since_renamed_is_compiled_afresh(tmp_path):
    source = """
from typing import NamedTuple
from engine.core.compiled import kernel
class {0}(NamedTuple):
    size: int
@kernel
def double(box):
    return 2 * box.size
print(double({0}(21)))
"""
    for name in ("Old", "Renamed"):
        (tmp_path / "doubling.py").write_text(source.format(name))
        code = f"import sys; sys.path.append({str(tmp_path)!r}); import doubling"
        assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "42\n"
