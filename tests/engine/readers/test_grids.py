"""Headings that repeat one question, as a survey's grid has them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.tables.summary import summary_of
from tests.projects import project_with, reopened

QUESTION = "How much do you agree with these statements?"
PARTS = ("I like my job", "I sleep well", "I feel [very] calm")
WHOLE = tuple(f"{QUESTION} [{part}]" for part in PARTS)


def survey(headings=WHOLE):
    random = np.random.default_rng(0)
    answers = {each: random.choice(["Disagree", "Neutral", "Agree"], 40) for each in headings}
    return pd.DataFrame(answers | {"Age": random.integers(18, 70, 40)})


def test_a_grids_columns_are_named_by_their_own_parts_and_can_be_kept_whole(read):
    table = read(survey().to_csv(index=False))
    assert table.names[:3] == PARTS
    assert tuple(each.description for each in table.columns[:3]) == WHOLE
    (note,) = (each for each in table.notes if each.code == "grid_headings")
    assert engine.read_source(note.fixes[0].source).names[:3] == WHOLE
    assert read(survey().to_csv(index=False), kinds={WHOLE[0]: "text"})[WHOLE[0]].kind == "text"


@pytest.mark.parametrize(
    "headings",
    [
        ("Weight [kg]", "Weight [lb]", "Weight [st]"),
        WHOLE[:2],
        (*WHOLE, f"{QUESTION} [age]"),
        (*WHOLE, *(f"How much does each of these matter? [{part}]" for part in PARTS)),
        tuple(f"{QUESTION} [{year}]" for year in (2021, 2022, 2023)),
    ],
)
def test_parts_that_would_not_name_a_column_are_left_whole(read, headings):
    assert read(survey(headings).to_csv(index=False)).names[:-1] == headings


def test_a_model_finds_its_columns_by_either_name(read):
    tables = read(survey().to_csv(index=False)), read(survey().to_csv(index=False), keep=["headings"])
    for trained_on in tables:
        model = engine.train(trained_on, "Age", "ridge", validation=None).model
        assert len(model.inputs) == 3
        np.testing.assert_array_equal(*(model.predict(each).values for each in tables))


def test_a_project_with_whole_headings_reads_its_file_again_with_them(read, tmp_path):
    table = read(survey().to_csv(index=False), keep=["headings"])
    earlier = replace(table, source=table.source.changed(keep=()))
    assert engine.read_source(reopened(project_with(earlier), tmp_path).tables[0].source).names == table.names


def test_the_question_is_said_once_in_a_chart_of_ratings(read):
    codes, worded = ("Q1_1", "Q1_2", "Q1_3"), ",".join(f"{QUESTION} - {part}" for part in PARTS)
    names, answers = survey(codes).to_csv(index=False).split("\n", 1)
    imports = ",".join(["{'ImportId': 'Q'}"] * 4)
    qualtrics = read(f"{names}\n{worded},How old? - Selected Choice\n{imports}\n{answers}")
    assert [summary_of(qualtrics[name]).gloss for name in ("Q1_2", "Age")] == [PARTS[1], "How old?"]
    for table in (qualtrics, read(survey().to_csv(index=False))):
        chart = engine.TABLE_VIEWS["ratings"].draw(table, {"ranked": False})
        assert (chart.title, chart.y.ticks) == (QUESTION, PARTS)
