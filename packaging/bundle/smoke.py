"""Tries what is handed out as its user would: away from the checkout, in a new home folder, under an awkward path.

python3 packaging/bundle/smoke.py bundle   the one in dist/, with no Python to be found
python3 packaging/bundle/smoke.py wheel    built now, and installed in a new environment
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DIST = ROOT / "dist"
WORKBOOKS = ROOT / "tests" / "engine" / "readers" / "workbooks"
WINDOWS = sys.platform == "win32"
PATIENCE_SECONDS = 1_800
CREDITED = (
    *("Python 3", "GNU LESSER GENERAL PUBLIC LICENSE", "HarfBuzz", "libtiff", "numpy", "llvmlite", "pyinstaller"),
    *("babel", "beautifulsoup4", "ReadStat", "QtAwesome", "QtPy", "Pictogrammers", "Thrift"),
    *("statsmodels", "patsy", "formulaic", "python-docx", "libxml2"),
)
PASSED_ON = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "TEMP", "TMP", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def expect(fact: object, otherwise: str) -> None:
    if not fact:
        sys.exit(f"The smoke test failed: {otherwise}")


def stamps(folder: Path, pattern: str = "*") -> dict[Path, int]:
    return {file: file.lstat().st_mtime_ns for file in folder.rglob(pattern)}


def set_writable(folder: Path, writable: bool) -> None:
    for place in (folder, *folder.rglob("*")):
        if place.is_dir():
            place.chmod(0o755 if writable else 0o555)


class User:
    def __init__(self, program: Path, home: Path) -> None:
        self.program, self.home = program, home
        home.mkdir()
        self.environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self.environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "PATH"), str(home))
        self.environment["LANG"] = "C.UTF-8"
        if sys.platform == "linux" and "DISPLAY" not in os.environ:
            self.environment["QT_QPA_PLATFORM"] = "offscreen"

    def run(self, *arguments: str | Path, folder: Path | None = None) -> str:
        started = time.monotonic()
        done = subprocess.run(
            [self.program, *arguments],
            cwd=folder or self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )
        expect(done.returncode == 0, f"{arguments} ended with {done.returncode}.\n{done.stdout}{done.stderr}")
        print(f"fitscope {arguments[0]}: {time.monotonic() - started:.0f} s", flush=True)
        return done.stdout

    def do_the_job(self, depth: str, kernels: Path) -> None:
        print(self.run("--self-test", depth), flush=True)

        for workbook in ("wards.xls", "wards.ods"):  # the self-test can write neither
            expect(json.loads(self.run("describe", WORKBOOKS / workbook, "--json"))["rows"], f"{workbook} seems empty.")

        table = Path(shutil.copy(ROOT / "resources" / "samples" / "penguins.csv", self.home / "mes données.csv"))
        question = ("analyse", table, "compare_groups", "--set", "outcome=body_mass_g", "--set", "group=sex")
        expect("Welch" in self.run(*question, "--out", "résultat.docx"), "two groups were not compared.")
        expect(b"word/media/" in (self.home / "résultat.docx").read_bytes(), "the Word file holds no picture.")
        training = ("train", table, "--target", "species", "--json")
        first = json.loads(self.run(*training, "--save", "modèle.fsmodel"))
        expect(first["scores"]["accuracy"] > 0.95, f"the scores are {first['scores']}.")
        self.run("predict", "modèle.fsmodel", table, "--out", "result.csv")
        expect(len((self.home / "result.csv").read_bytes().splitlines()) == 345, "rows are missing from the result.")
        self.run("export", "modèle.fsmodel", "--out", "model.onnx")
        expect(b"TreeEnsemble" in (self.home / "model.onnx").read_bytes(), "the ONNX file holds no trees.")

        compiled = stamps(kernels, "*.nbc")
        expect(compiled, f"no kernels were kept in {kernels}.")
        again = json.loads(self.run(*training, folder=self.home.parent))
        expect(again == first, "the same seed gave another result.")
        expect(stamps(kernels, "*.nbc") == compiled, "the kernels were compiled a second time.")


def unpack(folder: Path) -> Path:
    """Gives the program."""
    if sys.platform == "darwin":
        subprocess.run(["ditto", DIST / "Fitscope.app", folder / "Fitscope.app"], check=True)
        return folder / "Fitscope.app" / "Contents" / "MacOS" / "fitscope"
    archives = list(DIST.glob("fitscope-*.zip" if WINDOWS else "fitscope-*.tar.gz"))
    expect(archives, "there is no bundle; run packaging/launch.py --bundle first.")
    shutil.unpack_archive(max(archives, key=os.path.getmtime), folder)
    notices = (folder / "fitscope" / "LICENCES.txt").read_text(encoding="utf-8")
    for name in CREDITED:
        expect(name in notices, f"the licences do not mention {name}.")
    expect(any(folder.rglob("*qtiff.*")), "Qt's plugin for TIFF pictures is missing.")
    expect(len(list(folder.rglob("qtawesome/fonts/*.ttf"))) == 1, "there is not exactly one font of icons.")
    return folder / "fitscope" / ("fitscope-cli.exe" if WINDOWS else "fitscope")


def try_bundle(folder: Path, home: Path) -> None:
    program = unpack(folder)
    set_writable(folder, False)
    before = stamps(folder)  # permissions do not hold root back
    try:
        User(program, home).do_the_job("full", kernels=home)
        expect(stamps(folder) == before, "the program wrote in its own folder.")
    finally:
        set_writable(folder, True)


def try_wheel(folder: Path, home: Path) -> None:
    programs = folder / "environment" / ("Scripts" if WINDOWS else "bin")
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    pip: list[str | Path] = [programs / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    pins = ROOT / "packaging" / "constraints.txt"
    subprocess.run([*pip, "install", "--no-compile", "--constraint", pins, *folder.glob("*.whl")], check=True)
    User(programs / "fitscope", home).do_the_job("quick", kernels=folder)


if __name__ == "__main__":
    trial = {"bundle": try_bundle, "wheel": try_wheel}.get(" ".join(sys.argv[1:])) or sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="fitscope-", ignore_cleanup_errors=True) as scratch:
        programs = Path(scratch, "Programmes à moi")
        programs.mkdir()
        trial(programs, Path(scratch, "dossier privé"))
    print(f"The {sys.argv[1]} works.")
