import json
import subprocess
import sys

import onnx
import pandas as pd
import pytest

import engine
from desktop.cli.main import main
from tests import libreoffice


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run


def test_describe(run, samples):
    status, out, _ = run("describe", samples / "penguins.csv", "--json")
    described, frame = json.loads(out), pd.read_csv(samples / "penguins.csv")
    mass = next(column for column in described["columns"] if column["name"] == "body_mass_g")
    assert (status, described["rows"], mass["kind"], mass["gaps"]) == (0, 344, "number", 2)
    assert mass["mean"] == pytest.approx(frame.body_mass_g.mean())
    assert "“Adelie” (152)" in run("describe", samples / "penguins.csv")[1]


def test_train_save_and_predict(run, samples, tmp_path):
    penguins, model, result = samples / "penguins.csv", tmp_path / "m.fsmodel", tmp_path / "out.csv"
    options = "--target", "species", "--algorithm", "knn", "--set", "neighbours=3", "--save", model
    status, out, err = run("train", penguins, *options, "--json")
    expected = engine.train(engine.read_table(penguins), "species", "knn", {"neighbours": 3})
    notes = list(map(str, expected.notes))
    assert (status, err) == (0, "")
    assert json.loads(out) == {"task": "classification", "algorithm": "knn", "scores": expected.scores, "notes": notes}

    status, _, err = run("predict", model, penguins, "--out", result)
    saved = pd.read_csv(result)
    assert status == 0 and "Gaps in" in err
    pd.testing.assert_frame_equal(saved.iloc[:, :8], pd.read_csv(penguins))
    assert list(saved.prediction) == list(expected.model.predict(engine.read_table(penguins)).values)


def test_export(run, samples, tmp_path):
    model = tmp_path / "m.fsmodel"
    run("train", samples / "iris.csv", "--target", "species", "--algorithm", "lda", "--save", model)
    assert run("export", model, "--out", tmp_path / "m.ONNX")[0] == 0
    assert onnx.load(tmp_path / "m.ONNX", format="protobuf").graph.output[0].name == "prediction"
    assert run("export", model, "--out", tmp_path / "m.xlsx", "--rows", 7)[0] == 0
    assert libreoffice.read(tmp_path / "m.xlsx")[8][0] == "The formulas end here, after 7 rows."
    for wrong, words in {"m.csv": ".onnx or .xlsx", "m.xlsx --rows 0": "from 1 to", "no/m.xlsx": "folder"}.items():
        name, *more = wrong.split()
        status, out, err = run("export", model, "--out", tmp_path / name, *more)
        assert (status, out, err.count("\n")) == (2, "", 1) and words in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("describe {folder}/absent.csv", "absent.csv"),
        ("describe {folder}/empty.csv", "empty"),
        ("describe {folder}/binary.csv", "binary.csv"),
        ("train {iris}", "needs a target"),
        ("train {iris} --target kind", "no column named “kind”"),
        ("train {iris} --target species --set trees=0", "from 1 to 5,000"),
        ("train {iris} --target species --set trees", "NAME=VALUE"),
        ("train {iris} --target species --save {folder}/absent/m.fsmodel", "folder does not exist"),
        ("train {iris} --target species --save {iris}", "end the name in .fsmodel"),
        ("train {iris} --wrong", "--help"),
        ("predict {folder}/binary.csv {iris} --out {folder}/out.csv", "not a Fitscope model"),
    ],
)
def test_a_refusal_is_one_line_and_status_two(run, samples, tmp_path, arguments, words):
    (tmp_path / "empty.csv").write_bytes(b"")
    (tmp_path / "binary.csv").write_bytes(bytes(range(256)) * 8)
    (tmp_path / "iris.csv").write_bytes((samples / "iris.csv").read_bytes())
    status, out, err = run(*(word.format(folder=tmp_path, iris=tmp_path / "iris.csv") for word in arguments.split()))
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


@pytest.mark.parametrize(
    ("module", "absent"),
    [("desktop.shell.app", {"pandas", "scipy", "numba"}), ("desktop.cli.commands", {"PySide6", "sklearn"})],
)
def test_heavy_libraries_load_only_where_needed(module, absent, request):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=request.config.rootpath).split()
    assert not absent & set(loaded)
