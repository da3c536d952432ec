#!/usr/bin/env python3
"""Runs the tests with the libraries at either end of what pyproject.toml allows, on the Python that runs this.

python3 packaging/other_versions.py oldest [ARG...]   further arguments go to pytest
python3 packaging/other_versions.py newest [ARG...]
"""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OF_THE_PINS = "tests/packaging/test_bundle.py"  # a bundle is only ever made of the pinned versions


def requirements(end: str) -> list[str]:
    """What the libraries themselves need, and the tools of the tests, are as new as they may be."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    oldest = [re.sub(r">=([^,]+).*", r"==\1", each) for each in project["dependencies"]]
    return [*(oldest if end == "oldest" else project["dependencies"]), *project["optional-dependencies"]["test"]]


def main(end: str = "", *arguments: str) -> int:
    if end not in ("oldest", "newest"):
        sys.exit(__doc__)
    folder = ROOT / "build" / end
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    environment = os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "--upgrade", "--no-compile", *requirements(end)], check=True)
    subprocess.run([python, "-m", "desktop", "--compile-kernels"], cwd=ROOT, env=environment, check=True)
    return subprocess.call([python, "-m", "pytest", f"--ignore={OF_THE_PINS}", *arguments], cwd=ROOT, env=environment)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
