import importlib
import sys
import threading

import pytest

from desktop.services.compiler import SETTING_UP, Compiler
from desktop.services.jobs import Jobs
from engine.api import compiling

PATIENCE_MS = 120_000


@pytest.fixture
def halving(tmp_path, monkeypatch):
    """A kernel that has never been compiled."""
    source = "from engine.core.compiled import kernel\n@kernel\ndef half(size):\n    return size / 2\n"
    (tmp_path / "halving.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kept"))
    yield importlib.import_module("halving").half
    del sys.modules["halving"]


@pytest.fixture
def jobs(application):
    return Jobs(application)  # with no parent, the last thread to let go of it would destroy it


@pytest.fixture
def finish(monkeypatch):
    """The background goes on compiling the rest until this is set."""
    finish = threading.Event()
    monkeypatch.setattr(compiling, "compile_all", lambda *_, **__: finish.wait())
    yield finish
    finish.set()


@pytest.fixture
def compiler(jobs, finish):
    compiler = Compiler(jobs, jobs)
    compiler.start()
    yield compiler
    compiler.shut_down()


def test_a_job_s_kernel_is_compiled_in_a_child_ahead_of_the_rest_and_the_wait_can_be_stopped(
    halving, compiler, jobs, qtbot
):
    told = []
    jobs.start("job", "Halving", lambda work: work.map(halving, [8, 6]), told.append, told.append)
    qtbot.waitUntil(lambda: jobs.active[0].stage == SETTING_UP, timeout=PATIENCE_MS)
    jobs.stop("job")
    qtbot.waitUntil(lambda: jobs.idle, timeout=PATIENCE_MS)
    assert not halving.signatures
    jobs.start("job", "Halving", lambda work: work.map(halving, [8, 6]), told.append, told.append)
    qtbot.waitUntil(lambda: jobs.idle, timeout=PATIENCE_MS)
    assert told == ["Stopped.", [4, 3]]
    assert compiler.busy and not compiler.failed and not halving.stats.cache_misses


def test_if_no_child_can_start_the_kernel_is_compiled_where_it_is_used(halving, compiler, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert halving(8) == 4 and compiler.failed and halving.stats.cache_misses


def test_the_default_method_is_loaded_once_the_rest_is_compiled(compiler, finish, qtbot, monkeypatch):
    loaded = []
    monkeypatch.setattr(compiling, "load_method", lambda: loaded.append(threading.current_thread()))
    finish.set()
    qtbot.waitUntil(lambda: bool(loaded), timeout=PATIENCE_MS)
    assert loaded != [threading.main_thread()]
