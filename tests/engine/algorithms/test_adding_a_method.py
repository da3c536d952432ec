"""The example in the architecture page, followed to the letter."""

import re
import subprocess
import sys

from desktop.platform.locations import DOCS

# The folder with the new module and the edited catalogue is searched before the real one.
WITH_THE_NEW_METHOD = """
import sys, pytest, engine.algorithms
engine.algorithms.__path__.insert(0, sys.argv[1])
sys.exit(pytest.main(sys.argv[2:]))
"""
TESTS = {
    "tests/engine/algorithms/test_battery.py": "test_onnx_gives_the_same_predictions[centroids-classification]",
    "tests/engine/algorithms/test_bagging.py": "survives_saving[centroids-classification]",
    "tests/desktop/test_main_job.py": "test_every_method_trains_and_shows_all_its_pictures[centroids]",
}


def test_one_module_and_one_catalogue_entry_are_enough(request, tmp_path):
    section = (DOCS / "architecture.md").read_text(encoding="utf-8").partition("## Adding a method")[2]
    (tmp_path / "centroids.py").write_text(re.search(r"```python\n(.*?)```", section, re.S)[1], encoding="utf-8")
    root = request.config.rootpath
    catalogue = (root / "engine" / "algorithms" / "catalogue.py").read_text(encoding="utf-8")
    entry = "from engine.algorithms.centroids import CENTROIDS\n_SINGLE = (CENTROIDS,"
    (tmp_path / "catalogue.py").write_text(catalogue.replace("_SINGLE = (", entry), encoding="utf-8")

    options = ["-k", "centroids", "-v", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'files'}"]
    command = [sys.executable, "-c", WITH_THE_NEW_METHOD, tmp_path, *options, *TESTS]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert [name for name in TESTS.values() if f"{name} PASSED" not in result.stdout] == []
