"""Every way of saving from Python and the command line, set against every kind of file that could be in its way."""

import os
import shutil
from datetime import date

import pandas as pd
import pytest
from xlsxwriter import Workbook

import engine
from desktop.cli.main import main
from engine.edits.history import History
from engine.storage.archive import Format
from engine.storage.destinations import Content, content_of
from engine.storage.project import Project
from tests import libreoffice
from tests.invented import mixed_frame

FILES = {
    "model": ("fsmodel", Content.MODEL),
    "project": ("fsproject", Content.PROJECT),
    "onnx": ("onnx", Content.ONNX),
    "spreadsheet": ("xlsx", Content.FORMULAS),
    "table": ("csv", Content.TEXT),
    "table workbook": ("xlsx", Content.SHEET),
    "predictions": ("csv", Content.PREDICTIONS),
    "predictions workbook": ("xlsx", Content.PREDICTIONS),
}
PATIENTS = "id,dose,seen,ill\n" + "".join(
    f"{row:03},{row % 17}.5,2024-03-{row % 28 + 1:02},{'yes' if row % 17 > 11 else 'no'}\n" for row in range(60)
)


@pytest.fixture(scope="module")
def savers():
    table = engine.Table.from_frame(mixed_frame(60))
    model = engine.train(table, "amount", "ridge", inputs=["dose"], validation=None).model
    project, predicted = Project((History(table).track(),)), engine.predict_table(model, table)
    return {
        "model": lambda path, **more: engine.save_model(model, path, **more),
        "project": lambda path, **more: engine.save_project(project, path, **more),
        "onnx": lambda path, **more: engine.export_onnx(model, path, **more),
        "spreadsheet": lambda path, **more: engine.export_spreadsheet(model, path, rows=2, **more),
        "table": lambda path, **more: engine.save_table(table, path, **more),
        "predictions": predicted.save,
    }


@pytest.fixture(scope="module")
def earlier(savers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    paths = {name: folder / f"{name}.{extension}" for name, (extension, _) in FILES.items()}
    for name, path in paths.items():
        savers[name.split()[0]](path)
    paths["two sheets"], paths["photo"] = folder / "two.xlsx", folder / "photo.jpg"
    with Workbook(paths["two sheets"]) as book:
        book.add_worksheet("2023"), book.add_worksheet("2024")
    paths["photo"].write_bytes(b"\xff\xd8\xff\xe0\0\x10JFIF\0")
    return paths


@pytest.fixture
def patients(tmp_path):
    (path := tmp_path / "patients.csv").write_text(PATIENTS)
    return path


def classifier(path, **more):
    return engine.train(engine.read_table(path), "ill", "logistic", inputs=["dose"], **more).model


@pytest.mark.parametrize("new", FILES)
def test_only_a_file_of_the_same_kind_is_replaced_unasked_whatever_its_name(savers, earlier, tmp_path, new):
    (extension, content), save = FILES[new], savers[new.split()[0]]
    path, replaced = tmp_path / f"result.{extension}", set()
    for old, original in earlier.items():
        shutil.copy(original, path)
        try:
            save(path)
            replaced.add(old)
        except engine.InputError as refusal:
            assert "replace=True" in str(refusal) and path.read_bytes() == original.read_bytes()
            save(path, replace=True)
        assert content_of(path) == content
    predictions = {"predictions", "predictions workbook"}
    assert replaced == {new} | (predictions if new.startswith(("table", "predictions")) else set())


@pytest.mark.parametrize("new", FILES)
def test_an_extension_of_another_format_is_refused_even_with_consent(savers, tmp_path, new):
    own = {extension for name, (extension, _) in FILES.items() if name.split()[0] == new.split()[0]}
    for extension in {"tsv", "pdf", *(extension for extension, _ in FILES.values())} - own:
        with pytest.raises(engine.InputError, match="end the name in"):
            savers[new.split()[0]](tmp_path / f"result.{extension}", replace=True)
    assert not list(tmp_path.iterdir())


def test_an_empty_file_capitals_and_a_bare_name_will_do(savers, tmp_path):
    for name in ("empty.FSMODEL", "bare"):
        (tmp_path / name).touch()
        savers["model"](tmp_path / name)
        assert engine.load_model(tmp_path / name).target == "amount"


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_a_tables_own_file_is_kept_by_any_of_its_names(patients, tmp_path):
    table = engine.read_table(patients).take([0, 1])
    (tmp_path / "soft.csv").symlink_to(patients)
    (tmp_path / "hard.csv").hardlink_to(patients)
    for name in ("patients.csv", "soft.csv", "hard.csv", f"../{tmp_path.name}/./patients.csv"):
        with pytest.raises(engine.InputError, match="was read from"):
            engine.save_table(table, f"{tmp_path}/{name}")
    assert patients.read_text() == PATIENTS
    engine.save_table(table, patients, replace=True)
    assert len(pd.read_csv(patients)) == 2


def test_predictions_are_not_saved_over_the_earlier_predictions_that_they_are_made_from(patients, tmp_path):
    model, path = classifier(patients), tmp_path / "out.csv"
    engine.predict_table(model, engine.read_table(patients)).save(path)
    with pytest.raises(engine.InputError, match="was read from"):
        engine.predict_table(model, engine.read_table(path)).save(path)


def test_a_workbook_of_predictions_has_numbers_dates_and_the_cells_as_they_came(patients, tmp_path):
    new = tmp_path / "new.csv"
    new.write_text(PATIENTS + "060,<5,,=1+1\n")
    predicted = engine.predict_table(classifier(patients), engine.read_table(new))
    predicted.save(tmp_path / "out.xlsx")
    headings, *rows = libreoffice.read(tmp_path / "out.xlsx")
    assert rows[1][:5] == ["001", 1.5, date(2024, 3, 2), "no", "no"] and rows[-1][:4] == ["060", "<5", "", "=1+1"]
    chances = [row[headings.index("probability_yes")] for row in rows]
    assert chances == pytest.approx(predicted.prediction.probabilities[:, 1])


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_saved_predictions_state_the_threshold_that_made_them(patients, tmp_path, name):
    engine.predict_table(classifier(patients, threshold=0.002), engine.read_table(patients)).save(tmp_path / name)
    saved = engine.read_table(tmp_path / name, kinds={"threshold_yes": "number"}).frame
    assert set(saved.threshold_yes) == {0.002}
    assert ((saved.probability_yes >= saved.threshold_yes) == (saved.prediction == "yes")).all()


def test_the_command_line_destroys_nothing_unless_told(patients, earlier, tmp_path, capsys):
    model, project, new = tmp_path / "m.fsmodel", tmp_path / "p.fsproject", tmp_path / "new.csv"
    workbook, disguised = tmp_path / "data.xlsx", tmp_path / "p.fsmodel"
    for original, copy in ((earlier["project"], project), (earlier["project"], disguised), (patients, new)):
        shutil.copy(original, copy)
    shutil.copy(earlier["table workbook"], workbook)
    train = ["train", patients, "--target", "ill", "--algorithm", "logistic", "--input", "dose", "--save"]

    def status(*arguments):
        return main(list(map(str, arguments)))

    assert status(*train, model) == status(*train, model) == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert status(*train, project) == status(*train, project, "--replace") == 2
    capsys.readouterr()
    guarded = [
        [*train, disguised],
        ["export", model, "--out", workbook],
        ["predict", model, new, "--out", patients],
        ["predict", model, new, "--out", new],
    ]
    for arguments in guarded:
        assert status(*arguments) == 2 and "add --replace" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    for arguments in guarded:
        assert status(*arguments, "--replace") == 0 and arguments[-1].read_bytes() != before[arguments[-1]]


def test_every_version_up_to_the_current_one_is_read(tmp_path):
    path, reader = tmp_path / "m.fsmodel", Format("model", 2)
    for version in (1, 2):
        Format("model", version).write(path, [version], engine.Work())
        assert reader.read(path, lambda record, _: record, engine.Work()) == [version]
    Format("model", 3).write(path, [], engine.Work())
    with pytest.raises(engine.InputError, match=r"format 3, from a newer Fitscope.*up to format 2"):
        reader.read(path, lambda record, _: record, engine.Work())
