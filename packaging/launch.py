#!/usr/bin/env python3
"""Runs Fitscope from a clone, in an environment of its own that is made on first use.

python3 packaging/launch.py [FILE]           the window (other arguments go to `fitscope` too)
python3 packaging/launch.py --test [ARG...]  the tests, in parallel and with no screen
python3 packaging/launch.py --lint           style, types and import rules
python3 packaging/launch.py --bundle         the program for people without Python, in dist/
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = ENVIRONMENT / "fitscope-installed.txt"
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)

# What Qt's wheels expect of Linux, with the package that has it for apt-get, dnf, pacman and zypper.
SYSTEM_LIBRARIES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd", "libglvnd"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2", "libglib-2_0-0"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus", "libdbus-1-3"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig", "fontconfig"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon", "libxkbcommon0"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11", "libxkbcommon-x11-0"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11", "libX11-xcb1"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor", "libxcb-cursor0"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm", "libxcb-icccm4"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image", "libxcb-image0"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms", "libxcb-keysyms1"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", *["xcb-util-renderutil"] * 2, "libxcb-render-util0"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util", "xcb-util", "libxcb-util1"),
    **{
        f"libxcb-{part}.so.{version}": (f"libxcb-{part}{version}", "libxcb", "libxcb", f"libxcb-{part}{version}")
        for part, version in {"randr": 0, "render": 0, "shape": 0, "shm": 0, "sync": 1, "xfixes": 0, "xkb": 1}.items()
    },
}
FONTS = ("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu", "dejavu-fonts")
INSTALLERS = {
    "apt-get": "apt-get update && apt-get install -y",
    "dnf": "dnf install -y",
    "pacman": "pacman -S --needed --noconfirm",
    "zypper": "zypper install -y",
}
COMMANDS_WITHOUT_WINDOW = {
    *("describe", "analyse", "train", "predict", "explain", "export"),
    *("--help", "-h", "--version", "--compile-kernels", "--lint"),
}
EXTRAS = {"--test": "test", "--lint": "test", "--bundle": "bundle"}
# Each holds its own copy of the libraries, and its kernels use several threads.
MOST_TEST_WORKERS = 4
LINTERS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def system_version() -> tuple[int, ...]:
    """Of macOS or glibc, or nothing."""
    return tuple(map(int, re.findall(r"\d+", platform.mac_ver()[0] or platform.libc_ver()[1])))


def why_unsupported(python: tuple[int, ...], built_for: str, system: tuple[int, ...]) -> str:
    """Where a pinned library has no wheel, pip's own message would not name the cause."""
    if not OLDEST_PYTHON <= python <= NEWEST_PYTHON:
        oldest, newest, found = ("{}.{}".format(*each) for each in (OLDEST_PYTHON, NEWEST_PYTHON, python))
        return f"Fitscope needs Python {oldest} to {newest}, and this is {found}; get {newest} from python.org."
    if built_for in ("win32", "win-arm64"):
        return "Fitscope needs the Python that python.org calls Windows installer (64-bit), also on an ARM computer."
    if built_for.startswith("macosx") and (platform.machine() != "arm64" or system < (14,)):
        return "On a Mac, Fitscope needs macOS 14 or newer, Apple silicon, and a Python that is made for it."
    if built_for.startswith("linux") and system < (2, 34):
        return "Fitscope needs a Linux with glibc 2.34 or newer, such as Ubuntu 22.04 or Debian 12."
    return ""


def has_library(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


def has_fonts() -> bool:
    folders = (Path("/usr/share/fonts"), Path("/usr/local/share/fonts"), Path.home() / ".local/share/fonts")
    return any(next(folder.rglob("*.[ot]t[fc]"), None) for folder in folders)


def provide_system_libraries() -> None:
    missing = [name for name in SYSTEM_LIBRARIES if not has_library(name)]
    wanted = [SYSTEM_LIBRARIES[name] for name in missing] + ([] if has_fonts() else [FONTS])
    if not wanted:
        return
    manager = next((name for name in INSTALLERS if shutil.which(name)), None)
    if manager is None:
        if missing:
            sys.exit(f"The window needs these system libraries; install them and try again: {' '.join(missing)}")
        return
    packages = dict.fromkeys(names[list(INSTALLERS).index(manager)] for names in wanted)
    command = " ".join([INSTALLERS[manager], *packages])
    if os.geteuid() != 0:
        sys.exit(f"The window needs some system libraries. Run this, then try again:\n\n    sudo sh -c '{command}'\n")
    say("Installing the system libraries that the window needs...")
    if subprocess.call(
        ["sh", "-c", command], stdout=sys.stderr, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    ):
        sys.exit(f"They could not be installed. Check the internet connection, and run:\n\n    {command}\n")


def provide_environment(extra: str = "") -> None:
    """The stamp is written last, so an interrupted set-up is done again. It also notices a moved clone."""
    inputs = [CONSTRAINTS.read_bytes(), (ROOT / "pyproject.toml").read_bytes(), os.fsencode(ROOT), sys.version.encode()]
    fingerprint = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    stamp = STAMP.read_text().split() if STAMP.is_file() and PYTHON.exists() else []
    if fingerprint in stamp and (extra in stamp or not extra):
        return
    say("Setting up Fitscope. This takes a few minutes, needs the internet, and happens only once.")
    if fingerprint not in stamp:
        stamp = [fingerprint]
        say(f"Step 1 of 3: making a private Python environment in {ENVIRONMENT}")
        if subprocess.call([sys.executable, "-m", "venv", "--clear", str(ENVIRONMENT)], stdout=sys.stderr):
            sys.exit(
                "It could not be made. Check that the folder can be written; on Debian or Ubuntu, install python3-venv."
            )
    say("Step 2 of 3: downloading and installing the libraries")
    install = ["-m", "pip", "install", "--disable-pip-version-check", "-c", str(CONSTRAINTS.relative_to(ROOT)), "-e"]
    if subprocess.call([str(PYTHON), *install, f".[{extra}]" if extra else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("They could not be installed, for the reason above. It may be the internet connection or a full disk.")
    STAMP.write_text(" ".join([*stamp, extra]))


def compile_kernels() -> bool:
    return not subprocess.call([str(PYTHON), "-P", "-m", "desktop", "--compile-kernels"])


def provide_kernels() -> None:
    """Once for each version. Whatever this or a later edit leaves uncompiled, the program compiles as it runs."""
    mark = hashlib.sha256((ROOT / "engine" / "version.py").read_bytes()).hexdigest()
    if mark not in (stamp := STAMP.read_text().split()):
        say("Step 3 of 3: compiling the methods for this computer, which takes about a minute")
        if compile_kernels():
            STAMP.write_text(" ".join([*stamp, mark]))


def run_tests(arguments: list[str]) -> int:
    """The kernels are compiled first, or each worker would compile them. Later arguments win, as in `-n 0`."""
    say("Compiling the kernels, if they are not compiled already...")
    compile_kernels()
    in_parallel = ["-n", "auto", f"--maxprocesses={MOST_TEST_WORKERS}", "--dist", "worksteal"]
    return subprocess.call([str(PYTHON), "-m", "pytest", *in_parallel, *arguments], cwd=ROOT)


def main(arguments: list[str]) -> int:
    if obstacle := why_unsupported(sys.version_info[:2], sysconfig.get_platform(), system_version()):
        sys.exit(obstacle)
    first = arguments[0] if arguments else ""
    if sys.platform == "linux" and first not in COMMANDS_WITHOUT_WINDOW:
        provide_system_libraries()
    provide_environment(EXTRAS.get(first, ""))
    if first == "--bundle":
        return subprocess.call([str(PYTHON), str(ROOT / "packaging" / "bundle" / "make.py")])
    if first == "--lint":
        return max(subprocess.call([str(PROGRAMS / tool), *rest], cwd=ROOT) for tool, *rest in LINTERS)
    if first == "--test":
        return run_tests(arguments[1:])
    provide_kernels()
    command = [str(PYTHON), "-P", "-m", "desktop", *arguments]
    if os.name != "nt":
        os.execv(command[0], command)  # so that signals meant for the program reach it
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
