"""Builds dist/fitscope and what is handed out: an archive, and a single file, an installer or a disk image."""

import hashlib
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
MOST_MEGABYTES = 500


def freeze() -> None:
    BUILD.mkdir(exist_ok=True)
    kernels.compile_sets()
    systems.write_icons(BUILD)
    options = ["--noconfirm", "--log-level=WARN", f"--distpath={DIST}", f"--workpath={BUILD}"]
    subprocess.run([sys.executable, "-P", "-m", "PyInstaller", *options, HERE / "fitscope.spec"], check=True)
    shutil.copy(BUILD / NOTICES.name, FOLDER)
    if SYSTEM == "linux":
        shrinking.shrink(FOLDER)


def write_single_file(archive: Path, program: Path) -> None:
    packed = archive.read_bytes()
    facts = [f'-DBUILD="{hashlib.sha256(packed).hexdigest()[:16]}"', f'-DARCHIVE_BYTES="{len(packed)}"']
    subprocess.run(["cc", "-Os", "-s", "-Wall", *facts, "-o", program, HERE / "single_file.c"], check=True)
    with program.open("ab") as file:
        file.write(packed)


def pack_linux() -> list[Path]:
    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(DIST / f"{NAME}.tar.gz", "w:gz", compresslevel=5) as archive:
        archive.add(FOLDER, FOLDER.name, filter=anonymous)
    write_single_file(DIST / f"{NAME}.tar.gz", DIST / NAME)
    return [DIST / f"{NAME}.tar.gz", DIST / NAME]


def pack_windows() -> list[Path]:
    archive = Path(shutil.make_archive(str(DIST / NAME), "zip", DIST, FOLDER.name))
    facts = systems.installer_facts(NAME=NAME, VERSION=__version__, KILOBYTES=size_of(FOLDER) // 1024)
    (BUILD / "installer.nsh").write_text(facts, encoding="utf-8")
    compiler = shutil.which("makensis") or shutil.which("makensis", path=r"C:\Program Files (x86)\NSIS")
    if compiler is None:
        print(f"NSIS was not found. For the installer, run its makensis on {HERE / 'windows.nsi'}.", file=sys.stderr)
        return [archive]
    subprocess.run([compiler, "-V2", "-WX", HERE / "windows.nsi"], check=True)
    return [archive, DIST / f"{NAME}-setup.exe"]


def pack_macos() -> list[Path]:
    stage, image = BUILD / "disk", DIST / f"{NAME}.dmg"
    # PyInstaller only warns where it could not sign, and macOS calls such an app damaged.
    subprocess.run(["codesign", "--verify", "--deep", "--strict", DIST / "Fitscope.app"], check=True)
    shutil.rmtree(stage, ignore_errors=True)
    subprocess.run(["ditto", DIST / "Fitscope.app", stage / "Fitscope.app"], check=True)
    shutil.copy(BUILD / NOTICES.name, stage)
    (stage / "Applications").symlink_to("/Applications")
    subprocess.run(["hdiutil", "create", "-ov", "-volname", "Fitscope", "-srcfolder", stage, image], check=True)
    return [image]


def main() -> None:
    if SYSTEM == "linux" and not all(map(shutil.which, ("cc", *shrinking.TOOLS))):
        sys.exit("Building needs the system's gcc and binutils packages; install them and try again.")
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
