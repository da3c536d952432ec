"""Tries what is handed out as its user would: away from the checkout, in a new home folder, under an awkward path.

python3 packaging/bundle/smoke.py bundle   the one in dist/, with no Python to be found
python3 packaging/bundle/smoke.py wheel    built now, and installed in a new environment
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DIST = ROOT / "dist"
WORKBOOKS = ROOT / "tests" / "engine" / "readers" / "workbooks"
WINDOWS = sys.platform == "win32"
COMPILED = "*.kernel"
METHODS_ON_EACH_PROCESSOR = ("random_forest", "gradient_boosting", "svm", "mlp")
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
        self.table = Path(shutil.copy(ROOT / "resources" / "samples" / "penguins.csv", home / "mes données.csv"))
        self.environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self.environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA", "PATH"), str(home))
        self.environment["LANG"] = "C.UTF-8"
        if sys.platform == "linux" and "DISPLAY" not in os.environ:
            self.environment["QT_QPA_PLATFORM"] = "offscreen"

    def run(self, *arguments: str | Path, folder: Path | None = None, processor: str = "") -> str:
        started = time.monotonic()
        done = subprocess.run(
            [self.program, *arguments],
            cwd=folder or self.home,
            env=self.environment | {"FITSCOPE_PROCESSOR": processor},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )
        expect(done.returncode == 0, f"{arguments} ended with {done.returncode}.\n{done.stdout}{done.stderr}")
        print(f"fitscope {arguments[0]}: {time.monotonic() - started:.0f} s", flush=True)
        return done.stdout

    def train(self, *arguments: str, processor: str = "") -> Any:
        said = self.run("train", self.table, "--target", "species", "--json", *arguments, processor=processor)
        return json.loads(said)

    def do_the_job(self, depth: str) -> None:
        print(self.run("--self-test", depth), flush=True)

        for workbook in ("wards.xls", "wards.ods"):  # the self-test can write neither
            expect(json.loads(self.run("describe", WORKBOOKS / workbook, "--json"))["rows"], f"{workbook} seems empty.")

        table = self.table
        question = ("analyse", table, "compare_groups", "--set", "outcome=body_mass_g", "--set", "group=sex")
        expect("Welch" in self.run(*question, "--out", "résultat.docx"), "two groups were not compared.")
        expect(b"word/media/" in (self.home / "résultat.docx").read_bytes(), "the Word file holds no picture.")
        first = self.train("--save", "modèle.fsmodel")
        expect(first["scores"]["accuracy"] > 0.95, f"the scores are {first['scores']}.")
        self.run("predict", "modèle.fsmodel", table, "--out", "result.csv")
        expect(len((self.home / "result.csv").read_bytes().splitlines()) == 345, "rows are missing from the result.")
        self.run("export", "modèle.fsmodel", "--out", "model.onnx")
        expect(b"TreeEnsemble" in (self.home / "model.onnx").read_bytes(), "the ONNX file holds no trees.")

        again = self.run("train", table, "--target", "species", "--json", folder=self.home.parent)
        expect(json.loads(again) == first, "the same seed gave another result.")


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


def try_shipped_kernels(user: User, processors: list[str]) -> None:
    """Whatever the bundle compiles, it keeps in the home folder. Asking for a set that it lacks shows that."""
    expect(processors, "the bundle holds no kernels.")
    for method in METHODS_ON_EACH_PROCESSOR:
        first, *others = (user.train("--algorithm", method, processor=each) for each in processors)
        expect(all(each == first for each in others), f"{method} gives other results on another processor.")
    compiled = [file.name for file in user.home.rglob(COMPILED)]
    expect(not compiled, f"these were compiled, so engine/warm_up.py must miss them: {compiled}")
    print(f"Nothing was compiled, and the kernels for {' and '.join(processors)} agree.", flush=True)
    user.train("--algorithm", "knn", processor="none")
    expect(any(user.home.rglob(COMPILED)), "a kernel that the bundle lacks was not compiled and kept.")


def try_bundle(folder: Path, home: Path) -> None:
    program = unpack(folder)
    set_writable(folder, False)
    before = stamps(folder)  # permissions do not hold root back
    try:
        user = User(program, home)
        user.do_the_job("full")
        try_shipped_kernels(user, sorted({file.parent.name for file in folder.rglob(COMPILED)}))
        expect(stamps(folder) == before, "the program wrote in its own folder.")
    finally:
        set_writable(folder, True)
    if sys.platform == "linux":
        user.program = max(DIST.glob(f"fitscope-*-{platform.machine()}"), key=os.path.getmtime)
        user.environment["PATH"] = os.defpath  # it unpacks itself with the system's tar
        expect(user.train()["scores"]["accuracy"] > 0.95, "the single file does not train.")


def try_wheel(folder: Path, home: Path) -> None:
    programs = folder / "environment" / ("Scripts" if WINDOWS else "bin")
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    pip: list[str | Path] = [programs / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    pins = ROOT / "packaging" / "constraints.txt"
    subprocess.run([*pip, "install", "--no-compile", "--constraint", pins, *folder.glob("*.whl")], check=True)
    user = User(programs / "fitscope", home)
    user.do_the_job("quick")
    compiled = stamps(folder, COMPILED)
    expect(compiled, f"no kernels were kept in {folder}.")
    user.train()
    expect(stamps(folder, COMPILED) == compiled, "the kernels were compiled a second time.")


if __name__ == "__main__":
    trial = {"bundle": try_bundle, "wheel": try_wheel}.get(" ".join(sys.argv[1:])) or sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="fitscope-", ignore_cleanup_errors=True) as scratch:
        programs = Path(scratch, "Programmes à moi")
        programs.mkdir()
        trial(programs, Path(scratch, "dossier privé"))
    print(f"The {sys.argv[1]} works.")
