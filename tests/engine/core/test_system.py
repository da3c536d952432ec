import ctypes
import io
import os
import subprocess
import sys
import threading

import psutil
import pytest

import engine
from engine.core import system
from engine.readers.apart import call_apart
from engine.storage.destinations import is_source, write_whole

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this rule")


@pytest.fixture
def model_file(samples, tmp_path):
    run = engine.train(engine.read_table(samples / "penguins.csv"), "species", "lda", validation=None)
    engine.save_model(run.model, tmp_path / "penguins.fsmodel")
    return tmp_path / "penguins.fsmodel"


def write_new(file):
    file.write(b"new")


def test_a_model_opens_where_the_swap_cannot_be_measured(model_file, monkeypatch):
    def refuse():
        raise RuntimeError("PdhAddEnglishCounterW failed. Performance counters may be disabled.")

    monkeypatch.setattr(psutil, "swap_memory", refuse)
    assert engine.load_model(model_file).target == "species"


@pytest.mark.parametrize("folder", ["C:\\Users\\é\\", "\\\\server\\ward\\", "/home/é/", "/home/é/C:\\Users\\"])
def test_a_source_has_its_name_whichever_system_it_was_read_on(folder):
    assert engine.Source(f"{folder}audit.csv").name == "audit.csv"


def test_saving_asks_no_server_about_a_source_of_another_name(tmp_path, monkeypatch):
    asked, sources = [], ["//server/ward/audit.csv", "//server/ward/OUT.csv", "D:/audit.csv"]
    monkeypatch.setattr(system, "WINDOWS", True)
    monkeypatch.setattr(type(tmp_path), "samefile", lambda _, other: asked.append(other))
    assert not is_source(tmp_path / "out.csv", sources) and asked == sources[1:]


def test_a_disk_that_fails_is_not_called_damage(model_file, monkeypatch):
    class Disconnected(io.FileIO):
        def readinto(self, *_):
            raise OSError(22, "Invalid argument")

        readall = readinto

    monkeypatch.setattr(io, "FileIO", Disconnected)
    with pytest.raises(engine.InputError, match=r"penguins\.fsmodel cannot be opened.*connected"):
        engine.load_model(model_file)


def test_a_reader_that_cannot_run_is_not_called_damage(monkeypatch, tmp_path):
    with pytest.raises(engine.InputError, match="could not run"):
        call_apart(__import__, "a_library_that_was_quarantined", size=0, work=engine.Work())
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    with pytest.raises(engine.InputError, match="could not run"):
        call_apart(os.getpid, size=0, work=engine.Work())
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    with pytest.raises(engine.InputError, match="could not run"):
        call_apart(os.getpid, size=0, work=engine.Work())


def test_the_child_that_is_watched_is_python_itself_in_a_venv(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (tmp_path / "who.py").write_text("import os, sys; print(os.getpid(), sys.prefix != sys.base_prefix)")
    parent = (
        f"import runpy, subprocess; process = runpy.run_path({system.__file__!r})['module_process']('who');"
        "child = subprocess.Popen(**process, stdout=subprocess.PIPE);"
        "assert child.communicate()[0].decode().split() == [str(child.pid), 'True']"
    )
    python = tmp_path / "env" / ("Scripts/python.exe" if system.WINDOWS else "bin/python")
    assert subprocess.call([python, "-c", parent], env=os.environ | {"PYTHONPATH": str(tmp_path)}) == 0


@pytest.mark.parametrize("name", ["con.csv", "AUX", "nul.tar.gz", "Lpt1 .png", "ward 3: results.csv", "why?.csv"])
def test_names_that_windows_reserves_are_refused(name, tmp_path, monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)
    with pytest.raises(engine.InputError, match="cannot be used"):
        write_whole(tmp_path / name, write_new)
    for usable in ("control.csv", "com10.csv", "nul points.csv"):
        write_whole(tmp_path / usable, write_new)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_path_too_long_for_windows_is_not_called_a_missing_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(system, "WINDOWS", True)
    with pytest.raises(engine.InputError, match="too long"):
        write_whole(tmp_path.joinpath(*["folder" * 10] * 5, "a.csv"), write_new)


@on_windows
def test_a_file_that_excel_holds_is_read_but_not_replaced(tmp_path):
    path = tmp_path / "ward.csv"
    path.write_text("age,stay\n70,3\n81,5\n")
    read_write_delete, shared_for_reading, existing = 0xC0010000, 1, 3
    kernel = ctypes.windll.kernel32
    held = kernel.CreateFileW(str(path), ctypes.c_uint(read_write_delete), shared_for_reading, None, existing, 0, None)
    try:
        with pytest.raises(PermissionError):
            path.read_bytes()
        assert engine.read_table(path).names == ("age", "stay")
        with pytest.raises(engine.InputError, match="another program has it open"):
            write_whole(path, write_new)
    finally:
        kernel.CloseHandle(held)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "age,stay\n70,3\n81,5\n")


@on_windows
def test_a_file_that_a_scanner_holds_for_a_moment_is_replaced(tmp_path):
    path = tmp_path / "ward.csv"
    path.write_bytes(b"earlier")
    scanner = path.open("rb")
    write_whole(path, lambda file: (write_new(file), threading.Timer(0.1, scanner.close).start()))
    assert path.read_bytes() == b"new"
