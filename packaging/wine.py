#!/usr/bin/env python3
"""Runs Fitscope on a Windows Python under Wine, on Debian. All that it sets up stays in ~/.cache/fitscope-wine.

python3 packaging/wine.py test [ARG...]    the tests, with no screen; arguments go to pytest
python3 packaging/wine.py self-test        the full self-test, in a window
python3 packaging/wine.py bundle           the bundle and its installer, in dist/
python3 packaging/wine.py installer        that installer, tried in a new prefix that has no Python
python3 packaging/wine.py python [ARG...]  the Windows Python itself
"""

import hashlib
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
HOME = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fitscope-wine")
PYTHON, ICU, PREFIX = HOME / "python", HOME / "icu", HOME / "prefix"
LIBRARIES = PYTHON / "Lib" / "site-packages"
PYTHON_VERSION, ICU_VERSION = "3.11.16", 78
WINE, LINKER = "/usr/lib/wine/wine64", "x86_64-w64-mingw32-ld"
DEBIAN_PACKAGES = "wine wine64 nsis binutils-mingw-w64-x86-64 xvfb xauth fonts-dejavu-core"
FONTS = Path("/usr/share/fonts/truetype/dejavu")
# pip judges a requirement's markers by the system that it runs on, and so would miss these.
ON_WINDOWS_ONLY = ("colorama", "pefile", "pywin32-ctypes", "tzdata")
# The user's folder holds the temporary files and the settings, so its name is a hard one.
USER = "Test é Ж 测试"
MOST_BYTES_A_PROCESS = 8 * 2**30


def wine(*arguments: str | Path, prefix: Path = PREFIX, **variables: str) -> None:
    """Through pipes, as Python cannot start on the handles that Wine makes of a file."""
    settings = {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=;ucrtbase,mscms=n,b",
        "USER": USER,
        "LC_ALL": "C.UTF-8",
    }
    command = ["bash", "-c", 'set -o pipefail; : | "$@" 2>&1 | cat', "-", WINE, *map(str, arguments)]
    if status := subprocess.call(command, cwd=ROOT, env=os.environ | settings | variables):
        sys.exit(status)


def python(*arguments: str | Path) -> None:
    caches = {"PYTHONPYCACHEPREFIX": f"Z:{HOME}/bytecode", "NUMBA_CACHE_DIR": f"Z:{HOME}/kernels"}
    # PyInstaller looks along the path for the libraries that conda-forge's Python needs.
    paths = {"PYTHONPATH": f"Z:{ROOT}", "WINEPATH": f"Z:{PYTHON}/Library/bin".replace("/", "\\")}
    wine(PYTHON / "python.exe", *arguments, prefix=PREFIX, **paths, **caches)


def from_conda_forge(folder: Path, package: str) -> None:
    options = ["--yes", "--quiet", "--platform=win-64", "--channel=conda-forge", "--override-channels"]
    subprocess.run(["micromamba", "create", *options, "--prefix", folder, package], check=True)


def provide_python() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [*project["dependencies"], *ON_WINDOWS_ONLY]
    wanted += [name for extra in project["optional-dependencies"].values() for name in extra]
    stamp = HOME / hashlib.sha256(f"{PYTHON_VERSION} {wanted} {CONSTRAINTS.read_text()}".encode()).hexdigest()
    if stamp.exists():
        return
    shutil.rmtree(HOME, ignore_errors=True)
    from_conda_forge(PYTHON, f"python={PYTHON_VERSION}")
    from_conda_forge(ICU, f"icu={ICU_VERSION}")
    for_windows = ["--platform=win_amd64", f"--python-version={PYTHON_VERSION}", "--only-binary=:all:", "--no-compile"]
    install = [sys.executable, "-m", "pip", "install", "--quiet", f"--constraint={CONSTRAINTS}"]
    subprocess.run([*install, *for_windows, f"--target={LIBRARIES}", *wanted], check=True)
    stamp.touch()


def write_forwarder(library: Path, forwards: dict[str, str]) -> None:
    """A DLL with no code, each of whose functions is one of another DLL."""
    with tempfile.TemporaryDirectory() as folder:
        exports = Path(folder, "exports.def")
        exports.write_text("EXPORTS\n" + "".join(f"{name} = {target}\n" for name, target in forwards.items()))
        subprocess.run([LINKER, "--shared", "--entry=0", "-o", library, exports], check=True)


def make_prefix(prefix: Path) -> None:
    """With four parts of Windows 10 that Wine 8 lacks. They go into the prefix, and so never into a bundle."""
    wine("wineboot", "--init", prefix=prefix)
    wine("winecfg", "-v", "win10", prefix=prefix)
    system, icu = prefix / "drive_c" / "windows" / "system32", f"icuuc{ICU_VERSION}"
    (system / "ucrtbase.dll").unlink()
    for file in (PYTHON / "ucrtbase.dll", *(ICU / "Library" / "bin").glob(f"icu[du][tc]{ICU_VERSION}.dll")):
        shutil.copy(file, system)
    for font in ("Sans", "Sans-Bold", "Serif"):  # off the screen, Qt takes the first in Windows' own folder
        shutil.copy(FONTS / f"DejaVu{font}.ttf", system.parent / "Fonts")
    offered = re.findall(rf"(?i)\0(ucnv_\w+)_{ICU_VERSION}(?=\0)", (system / f"{icu}.dll").read_text("latin-1"))
    write_forwarder(system / "icuuc.dll", {name: f"{icu}.{name}_{ICU_VERSION}" for name in offered})
    # Qt asks for the screen's colour profile, and does without when the answer is 0.
    colour_calls = ("OpenColorProfileW", "CloseColorProfile", "GetColorProfileFromHandle", "WcsCreateIccProfile")
    write_forwarder(system / "mscms.dll", dict.fromkeys(colour_calls, "kernel32.IsDebuggerPresent"))
    write_forwarder(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})


def try_installer(prefix: Path) -> None:
    def expect(fact: object, otherwise: str) -> None:
        if not fact:
            sys.exit(f"The installer failed: {otherwise}")

    def registry() -> str:
        subprocess.run([Path(WINE).with_name("wineserver"), "--wait"], env={"WINEPREFIX": str(prefix)}, check=True)
        return (prefix / "user.reg").read_text()

    make_prefix(prefix)
    setup, user = max(ROOT.glob("dist/*-setup.exe"), key=os.path.getmtime), prefix / "drive_c" / "users" / USER
    folder = user / "AppData" / "Local" / "Programs" / "Fitscope"
    wine(setup, "/S", prefix=prefix)
    earlier, users_own = folder / "_internal" / "earlier.dll", folder / "ward.csv"
    earlier.touch()
    users_own.touch()
    wine(setup, "/S", prefix=prefix)
    expect(users_own.exists() and not earlier.exists(), "an upgrade must replace the program, and nothing else.")
    expect(any(user.rglob("Start Menu/Programs/Fitscope.lnk")), "there is no entry in the Start menu.")
    expect(all(f'@="Fitscope.{kind}"' in registry() for kind in ("fsmodel", "fsproject")), "a type is not ours.")
    wine(folder / "fitscope-cli.exe", "--self-test", prefix=prefix)
    expect(not any(user.glob("AppData/Local/Fitscope/kernels/*")), "the program had to compile.")
    wine(folder / "uninstall-fitscope.exe", "/S", prefix=prefix)
    expect("Fitscope." not in registry(), "uninstalling left types of file behind.")
    expect([*folder.iterdir(), *user.rglob("Fitscope.lnk")] == [users_own], "only the user's files may stay.")
    print("The installer works.")


def main(job: str = "", *arguments: str) -> None:
    if job not in ("test", "self-test", "bundle", "installer", "python"):
        sys.exit(__doc__)
    if not all(map(shutil.which, (WINE, LINKER, "makensis", "micromamba"))):
        sys.exit(f"This needs micromamba, and Debian's {DEBIAN_PACKAGES}.")
    if "DISPLAY" not in os.environ:
        os.execvp("xvfb-run", ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", sys.executable, *sys.argv])
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES_A_PROCESS, MOST_BYTES_A_PROCESS))
    provide_python()
    if not (PREFIX / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll").exists():
        make_prefix(PREFIX)
    match job:
        case "test":
            python("-m", "pytest", "-p", "no:cacheprovider", *arguments)
        case "self-test":
            python("-m", "desktop", "--self-test", "full")
        case "bundle":
            python("packaging/bundle/make.py")
            subprocess.run(["makensis", "-V2", "-WX", ROOT / "packaging" / "bundle" / "windows.nsi"], check=True)
        case "installer":
            with tempfile.TemporaryDirectory(dir=HOME) as folder:
                try_installer(Path(folder))
        case "python":
            python(*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
