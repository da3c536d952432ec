import os

import pytest

from desktop.cli.main import REFUSED, main
from engine import compiling
from engine.compiling import ChildFailed, CompilingPool


@pytest.fixture
def pool():
    pool = CompilingPool()
    yield pool
    pool.close()


@pytest.fixture
def steps(tmp_path, monkeypatch):
    """In place of the warm-up's own, a step makes a folder, and so fails if it is taken twice."""
    names, call = [str(tmp_path / name) for name in "abcde"], CompilingPool._call

    def stand_in(pool, function, *arguments):
        return names if function is compiling._step_names else call(pool, os.mkdir, *arguments)

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kept"))
    monkeypatch.setattr(CompilingPool, "_call", stand_in)
    return names


def test_a_child_is_used_again_and_one_that_dies_is_replaced(pool):
    first = pool._call(os.getpid)
    assert pool._call(os.getpid) == first != os.getpid()
    with pytest.raises(ChildFailed):
        pool._call(os._exit, 1)
    assert pool._call(os.getpid) != first
    pool.close()
    with pytest.raises(ChildFailed):
        pool._call(os.getpid)


def test_the_command_takes_each_step_once_with_progress_and_then_has_nothing_to_do(steps, capsys):
    assert main(["--compile-kernels"]) == 0 and all(map(os.path.isdir, steps))
    assert [line.partition(": ")[2] for line in capsys.readouterr().err.splitlines()] == [
        f"{done} of 5" for done in range(1, 6)
    ]
    assert main(["--compile-kernels"]) == 0 and not capsys.readouterr().err


def test_compiling_that_fails_is_not_taken_for_complete(steps, capsys):
    steps.append(steps[0])
    assert [main(["--compile-kernels"]) for _ in range(2)] == [REFUSED] * 2
    assert "cut short" in capsys.readouterr().err


def test_nothing_is_compiled_with_no_folder_to_keep_it_in(steps, tmp_path, capsys):
    (tmp_path / "kept").touch()
    assert main(["--compile-kernels"]) == REFUSED and not any(map(os.path.isdir, steps))
    assert "no folder" in capsys.readouterr().err
