"""Builds dist/fitscope and what is handed out: an archive, and on Windows and macOS an installer or disk image."""

import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import kernels
import shrinking
import systems
from contents import ROOT, size_of

from desktop.platform.bundle import NOTICES
from engine.version import __version__

HERE = Path(__file__).resolve().parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
FOLDER = DIST / "fitscope"
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
NAME = f"fitscope-{__version__}-{SYSTEM}-{platform.machine().lower()}"
MOST_MEGABYTES = 600


def freeze() -> None:
    BUILD.mkdir(exist_ok=True)
    kernels.compile_sets()
    systems.write_icons(BUILD)
    options = ["--noconfirm", "--log-level=WARN", f"--distpath={DIST}", f"--workpath={BUILD}"]
    subprocess.run([sys.executable, "-P", "-m", "PyInstaller", *options, HERE / "fitscope.spec"], check=True)
    shutil.copy(BUILD / NOTICES.name, FOLDER)
    if SYSTEM == "linux":
        shrinking.shrink(FOLDER)


def pack_linux() -> list[Path]:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(DIST / f"{NAME}.tar.gz", "w:gz", compresslevel=5) as archive:
        archive.add(FOLDER, FOLDER.name, filter=anonymous)
    return [DIST / f"{NAME}.tar.gz"]


def pack_windows() -> list[Path]:
    archive = Path(shutil.make_archive(str(DIST / NAME), "zip", DIST, FOLDER.name))
    compiler = shutil.which("iscc") or shutil.which("iscc", path=r"C:\Program Files (x86)\Inno Setup 6")
    if compiler is None:
        print("Inno Setup was not found, so there is no installer.", file=sys.stderr)
        return [archive]
    (BUILD / "file-types.iss").write_text(systems.windows_registry(), encoding="utf-8")
    subprocess.run([compiler, "/Q", f"/DVersion={__version__}", f"/F{NAME}-setup", HERE / "windows.iss"], check=True)
    return [archive, DIST / f"{NAME}-setup.exe"]


def pack_macos() -> list[Path]:
    stage, image = BUILD / "disk", DIST / f"{NAME}.dmg"
    shutil.rmtree(stage, ignore_errors=True)
    subprocess.run(["ditto", DIST / "Fitscope.app", stage / "Fitscope.app"], check=True)
    shutil.copy(BUILD / NOTICES.name, stage)
    (stage / "Applications").symlink_to("/Applications")
    subprocess.run(["hdiutil", "create", "-ov", "-volname", "Fitscope", "-srcfolder", stage, image], check=True)
    return [image]


def main() -> None:
    if SYSTEM == "linux" and not all(map(shutil.which, shrinking.TOOLS)):
        sys.exit("Building needs the system's binutils package; install it and try again.")
    kernels.check_builder()
    print("Building the bundle. This takes a few minutes.", flush=True)
    freeze()
    megabytes = size_of(FOLDER) / 1e6
    print(f"{FOLDER}: {megabytes:.0f} MB", flush=True)
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"That is over the limit of {MOST_MEGABYTES} MB; leave something out in {HERE / 'contents.py'}.")
    for file in {"linux": pack_linux, "windows": pack_windows, "macos": pack_macos}[SYSTEM]():
        print(f"{file}: {file.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
