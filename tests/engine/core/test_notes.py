import ast
from pathlib import Path
from string import Formatter

import pytest

import engine
from engine.core.notes import Note
from engine.core.sentences import SENTENCES, STAGES

ROOT = Path(engine.__file__).parents[1]


def calls():
    for path in (*ROOT.glob("engine/**/*.py"), *ROOT.glob("desktop/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and (name := ast.unparse(node.func)) in ("Note", "Note.of", "sentence"):
                yield path, name, node


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (1, "1 row has no value for “age” and was left out."),
        (1200, "1,200 rows have no value for “age” and were left out."),
    ],
)
def test_a_sentence_agrees_with_its_numbers(rows, text):
    assert Note.of("rows_without_answer", ["age"], rows=rows, outcomes="“age”").text == text


def test_a_name_with_braces_stays_text():
    assert "“{rows} {0.__class__}”" in Note.of("redundant_inputs", ["{rows} {0.__class__}", "b"]).text


def test_no_code_is_used_twice():
    assert len(SENTENCES) == sum(len(each.SENTENCES) for each in STAGES)


def test_every_note_is_worded_from_a_code_and_is_given_what_its_sentence_names():
    """Many notes are rare, and a missing parameter would show only when one of them came up."""
    faults = []
    for path, name, call in calls():
        given = {each.arg for each in call.keywords} | ({"columns"} if name == "Note.of" else set())
        if name == "Note":
            faults += [] if path.name == "unpacking.py" else [(path.name, call.lineno)]
        elif isinstance(code := call.args[0], ast.Constant):
            named = {
                field.partition(".")[0].partition("[")[0]
                for _, field, _, _ in Formatter().parse(SENTENCES[code.value])
                if field
            }
            faults += [] if None in given or named <= given else [(code.value, named - given)]
    assert faults == []


def test_long_names_that_start_alike_are_told_apart_in_a_note():
    names = [f"How much do you agree with each of the following statements? [I am {end}]" for end in ("calm", "tense")]
    text = Note.of("columns_not_described", names).text
    assert "calm]”" in text and "tense]”" in text and text.count("…") == 2
