"""The examples in the architecture page, followed to the letter."""

import re
import subprocess
import sys
import types

import engine
from desktop.platform.locations import DOCS
from engine.readers.registry import READERS, Reader, Suffix
from tests.invented import table_of
from tests.projects import assert_can_be_stored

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


def example(heading):
    section = (DOCS / "developing" / "architecture.md").read_text(encoding="utf-8").partition(f"## {heading}")[2]
    return re.search(r"```python\n(.*?)```", section, re.S)[1]


def module_of(heading):
    module = types.ModuleType("example")
    exec(example(heading), vars(module))
    return module


def test_a_reader_is_one_module_and_one_entry(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "example", module_of("Adding a reader"))
    entry = Reader("example", Suffix("log"))
    monkeypatch.setattr("engine.readers.registry.READERS", [READERS[0], entry, *READERS[1:]])
    (tmp_path / "visits.log").write_text("age=31 ward=A\nward=B age=47\nage=52 ward=\n")
    table = engine.read_table(tmp_path / "visits.log")
    assert list(table["age"].data) == [31, 47, 52] and table["ward"].gap_count == 1


def test_a_picture_is_one_module():
    chart = module_of("Adding a picture").ROW_ORDER.draw(table_of(dose=[3.0, 1.5, 2.0]))
    assert list(chart.layers[0].y) == [3.0, 1.5, 2.0]
    assert_can_be_stored(chart)


def test_a_method_is_one_module_and_one_entry(request, tmp_path):
    (tmp_path / "centroids.py").write_text(example("Adding a method"), encoding="utf-8")
    root = request.config.rootpath
    catalogue = (root / "engine" / "algorithms" / "catalogue.py").read_text(encoding="utf-8")
    entry = "from engine.algorithms.centroids import CENTROIDS\n_SINGLE = (CENTROIDS,"
    (tmp_path / "catalogue.py").write_text(catalogue.replace("_SINGLE = (", entry), encoding="utf-8")

    options = ["-k", "centroids", "-v", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'files'}"]
    command = [sys.executable, "-c", WITH_THE_NEW_METHOD, tmp_path, *options, *TESTS]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert [name for name in TESTS.values() if f"{name} PASSED" not in result.stdout] == []
