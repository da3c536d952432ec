import os
import subprocess
import sys
from pathlib import Path
from threading import Thread

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from engine.core import kernel_store
from engine.core.compiled import kernel, serial_blas
from engine.core.kernel_store import StoredFile

DOUBLING = """
from typing import NamedTuple
import numpy as np
from engine.core.compiled import kernel
class Box(NamedTuple):
    sizes: np.ndarray
@kernel
def twice(size):
    return 2 * size
@kernel
def double(box):
    return twice(box.sizes[0])
"""


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kept"))
    return tmp_path / "kept"


@pytest.fixture
def doubling(kept, tmp_path):
    """Gives a function that imports the module afresh."""

    def load(source=DOUBLING):
        (tmp_path / "doubling.py").write_text(source)
        kernel_store.digest_of_sources.cache_clear()
        module = sys.modules["doubling"] = type(sys)("doubling")
        exec(compile(source, str(tmp_path / "doubling.py"), "exec"), vars(module))
        return module

    yield load
    sys.modules.pop("doubling", None)


def doubled(module):
    """The answer, and whether it had to be compiled."""
    return module.double(module.Box(np.array([21]))), bool(module.double.stats.cache_misses)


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


def test_a_kernel_is_stored_with_its_callees_and_loaded_by_another_process(doubling, kept, tmp_path):
    assert doubled(doubling()) == (42, True)
    (file,) = kept.rglob("*.kernel")
    stored = file.stat().st_mtime_ns
    code = "from doubling import *; print(double(Box(np.array([4]))))"
    paths = os.pathsep.join([str(tmp_path), str(kernel_store.ENGINE.parent)])
    said = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": paths}, text=True)
    assert said == "8\n" and file.stat().st_mtime_ns == stored


def test_an_edit_or_damage_has_a_kernel_compiled_afresh(doubling, kept):
    assert [doubled(doubling()) for _ in range(2)] == [(42, True), (42, False)]
    (file,) = kept.rglob("*.kernel")
    file.write_bytes(file.read_bytes()[:-50])
    assert doubled(doubling()) == (42, True)
    assert doubled(doubling(DOUBLING.replace("2 *", "3 *"))) == (63, True)


def test_read_only_arrays_need_no_specialisation_of_their_own(doubling):
    module, sizes = doubling(), np.array([5])
    sizes.flags.writeable = False
    assert [module.double(module.Box(each)) for each in (sizes, sizes.copy(), sizes)] == [10] * 3
    assert len(module.double.signatures) == 1


def test_a_kernel_that_its_name_does_not_identify_is_refused():
    with pytest.raises(TypeError, match="top of its module"):
        kernel(lambda: 1)


def test_a_change_to_an_imported_constant_or_callee_is_noticed(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_store, "ENGINE", tmp_path / "engine")
    sources = {
        "growing": "from engine.core.compiled import kernel\nfrom engine import (\n    steps,\n)",
        "steps": "from numba import types\nfrom engine.sizes import MOST",
        "sizes": "from engine.words import SENTENCE\nMOST = 8",
        "words": "SENTENCE = ''",
    }

    def digest(edited=None):
        (tmp_path / "engine").mkdir(exist_ok=True)
        for name, source in sources.items():
            (tmp_path / "engine" / f"{name}.py").write_text(source + "\n" * (name == edited))
        kernel_store.digest_of_sources.cache_clear()
        return kernel_store.digest_of_sources(tmp_path / "engine" / "growing.py")

    assert [name for name in sources if digest(name) != digest()] == ["growing", "steps", "sizes"]


def test_the_home_folder_serves_where_the_program_s_own_cannot_be_written(tmp_path, monkeypatch):
    (tmp_path / "engine").touch()  # so that no folder can be made in it
    monkeypatch.setattr(kernel_store, "ENGINE", tmp_path / "engine")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    for name in ("HOME", "LOCALAPPDATA", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    file = StoredFile(Path("a.kernel"), bytes(kernel_store.STAMP_BYTES))
    assert file.write(b"code") and file.read() == b"code" and any((tmp_path / "home").rglob("a.kernel"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "engine"))
    assert not file.write(b"code") and file.read() is None


@pytest.mark.parametrize(("lacking", "level"), [("avx512f", "x86-64-v3"), ("avx2", "x86-64-v2"), ("bmi2", "x86-64-v2")])
def test_a_bundle_takes_the_best_kernels_that_the_processor_can_run(lacking, level, monkeypatch):
    features = dict.fromkeys(kernel_store.X86_LEVELS["x86-64-v3"], True) | {lacking: False}
    monkeypatch.setattr("llvmlite.binding.get_process_triple", lambda: "x86_64-pc-windows-msvc")
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_features", lambda: features)
    assert kernel_store.best_shipped_processor.__wrapped__() == level
