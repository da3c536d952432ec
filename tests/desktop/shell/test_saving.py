"""What the window asks before a file is lost, and that the name decides the format."""

import shutil

import pytest
from PySide6.QtWidgets import QFileDialog

import engine
from tests import libreoffice
from tests.desktop.shell.test_projects import answer, save_as
from tests.invented import mixed_frame


@pytest.fixture
def clinic(user, tmp_path):
    mixed_frame(60).to_csv(path := tmp_path / "clinic.csv", index=False)
    user.open(path)
    return path


def predict(user, path):
    user.train("amount", "Ridge")
    page = user.go_to("Predict")
    user.click(page.choose_file)
    user.pick_file(path)
    return page


def test_predictions_replace_neither_the_training_file_nor_the_predicted_one_unasked(user, clinic, tmp_path):
    page, original = predict(user, new := shutil.copy(clinic, tmp_path / "new.csv")), clinic.read_bytes()
    user.click(page.save_button)
    for path in (clinic, new):
        user.pick_file(path)
        assert "was read from" in answer(user, "Choose another name")
        assert path.read_bytes() == original
    user.pick_file(tmp_path / "out.xlsx")
    assert "prediction" in libreoffice.read(tmp_path / "out.xlsx")[0]
    user.click(page.save_button)
    user.pick_file(new)
    answer(user, "Replace the original")
    assert "prediction" in engine.read_table(new)


def test_the_sources_of_a_project_are_known_when_it_is_opened_again(user, start, clinic, tmp_path):
    predict(user, new := shutil.copy(clinic, tmp_path / "new.csv"))
    save_as(user, tmp_path / "work.fsproject")
    later = start()
    later.open(tmp_path / "work.fsproject")
    later.menu("File", "Save table as CSV")
    for path in (clinic, new):
        later.pick_file(path)
        assert "was read from" in answer(later, "Choose another name")
    later.dialog(QFileDialog).reject()


def test_a_model_does_not_take_a_projects_place(user, clinic, tmp_path):
    user.train("amount", "Ridge")
    save_as(user, project := tmp_path / "work.fsproject")
    disguised = shutil.copy(project, tmp_path / "work.fsmodel")
    user.menu("File", "Save model")
    user.pick_file(project)
    assert "end the name in .fsmodel" in answer(user, "Choose another name")
    user.pick_file(disguised)
    assert "holds a Fitscope project" in answer(user, "Replace it anyway")
    assert engine.load_model(disguised).target == "amount" and engine.load_project(project).runs


def test_a_pictures_name_decides_its_format_and_its_numbers_spare_the_source(user, clinic, tmp_path):
    panel, original = user.chart_builder(), clinic.read_bytes()
    user.export(panel, "PNG", tmp_path / "picture.pdf")
    assert (tmp_path / "picture.pdf").read_bytes().startswith(b"%PDF")
    user.export(panel, "PNG", clinic)
    assert "was read from" in answer(user, "Cancel") and clinic.read_bytes() == original
