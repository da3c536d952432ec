import importlib.util
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from itertools import chain
from pathlib import Path

import pytest

from desktop.cli.main import COMMANDS
from desktop.cli.parsers import COMPILE_FLAG

ROOT = Path(__file__).parents[2]


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """The launcher, recording the commands that it would run."""
    spec = importlib.util.spec_from_file_location("launch", ROOT / "packaging" / "launch.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ran = []
    module.STAMP, module.PYTHON = tmp_path / "stamp", Path(sys.executable)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: module.ran.append(" ".join(command)) or 0)
    return module


def test_setting_up_happens_once_and_again_for_each_extra(launch):
    for extra in ("", "", "test", "test", "bundle", "test", ""):
        launch.provide_environment(extra)
    assert [command.split()[-1] for command in launch.ran] == [str(launch.ENVIRONMENT), ".", ".[test]", ".[bundle]"]


def test_a_failed_set_up_is_tried_again(launch, monkeypatch):
    monkeypatch.setattr(subprocess, "call", lambda command, **_: "pip" in command)
    with pytest.raises(SystemExit, match="internet connection"):
        launch.provide_environment()
    assert not launch.STAMP.exists()


def test_missing_system_libraries_are_installed_by_root_and_named_to_others(launch, monkeypatch):
    monkeypatch.setattr(launch.shutil, "which", lambda name: name == "apt-get")
    launch.has_library, launch.has_fonts = lambda name: "cursor" not in name, lambda: True
    monkeypatch.setattr(os, "geteuid", lambda: 1_000, raising=False)
    with pytest.raises(SystemExit, match="sudo sh -c 'apt-get update && apt-get install -y libxcb-cursor0'"):
        launch.provide_system_libraries()
    assert launch.ran == []
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    launch.provide_system_libraries()
    assert launch.ran == ["sh -c apt-get update && apt-get install -y libxcb-cursor0"]


@pytest.mark.parametrize(
    ("python", "built_for", "machine", "system", "words"),
    [
        ((3, 10), "linux-x86_64", "x86_64", (2, 36), "Python 3.11 to 3.14, and this is 3.10"),
        ((3, 15), "win-amd64", "AMD64", (), "this is 3.15"),
        ((3, 13), "win-arm64", "ARM64", (), "64-bit"),
        ((3, 13), "win32", "AMD64", (), "64-bit"),
        ((3, 13), "macosx-10.13-universal2", "arm64", (13, 6), "macOS 14"),
        ((3, 13), "macosx-10.13-universal2", "x86_64", (15, 1), "Apple silicon"),
        ((3, 11), "linux-x86_64", "x86_64", (2, 31), "glibc 2.34"),
        ((3, 11), "linux-x86_64", "x86_64", (2, 34), None),
        ((3, 14), "win-amd64", "AMD64", (), None),
        ((3, 13), "macosx-10.13-universal2", "arm64", (14, 0), None),
    ],
)
def test_a_system_with_no_wheels_is_told_why(launch, monkeypatch, python, built_for, machine, system, words):
    monkeypatch.setattr(launch.platform, "machine", lambda: machine)
    obstacle = launch.why_unsupported(python, built_for, system)
    assert words in obstacle if words else not obstacle


def test_no_command_asks_for_the_libraries_of_the_window(launch):
    assert set(COMMANDS) <= launch.COMMANDS_WITHOUT_WINDOW


def test_the_kernels_are_compiled_once_before_the_tests_run_in_parallel(launch):
    launch.run_tests(["-k", "report"])
    warm_up, tests = launch.ran
    assert warm_up.endswith(f"-m desktop {COMPILE_FLAG}")
    assert tests.endswith("-m pytest -n auto --maxprocesses=4 --dist worksteal -k report")


def test_installing_compiles_once_and_again_if_that_was_cut_short(launch, monkeypatch):
    statuses = iter([0, 0, 1, 0])
    monkeypatch.setattr(subprocess, "call", lambda command, **_: launch.ran.append(command[-1]) or next(statuses))
    for _ in range(3):
        launch.provide_environment()
        launch.provide_kernels()
    assert launch.ran == [str(launch.ENVIRONMENT), ".", COMPILE_FLAG, COMPILE_FLAG]


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = (ROOT / "packaging" / "constraints.txt").read_text().lower().replace("_", "-")
    for requirement in (*project["dependencies"], *chain(*project["optional-dependencies"].values())):
        assert f"\n{re.match(r'[A-Za-z0-9-]+', requirement)[0].lower()}==" in pins


def test_the_wheel_works_from_another_folder_with_its_resources(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert "fitscope = desktop.cli.main:main" in next(site.glob("*.dist-info/entry_points.txt")).read_text()
    for resource in (path for path in (ROOT / "resources").rglob("*") if path.is_file()):
        assert (site / "desktop" / resource.relative_to(ROOT)).is_file()
    code = "from desktop.cli import main as cli; from desktop.platform import locations; "
    code += "print(p := locations.samples()[0].path); cli.main(['describe', str(p)])"
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONIOENCODING": "utf-8"}
    out = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, encoding="utf-8")
    assert out.startswith(str(site.resolve())) and "344 rows" in out
