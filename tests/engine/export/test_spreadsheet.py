import re
import tempfile
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine.export.spreadsheet import book
from engine.export.spreadsheet.plan import plan_workbook
from tests.exported import CASES, assert_agrees, model_of, new_rows
from tests.invented import table_of, train_mixed
from tests.libreoffice import answers, cells_of, needs_libreoffice, paste, read, recalculated

FITTING = [case for case in CASES if case != "neighbours"]
AWKWARD = [
    '=1+"1',
    "a*",
    "ab",
    "A?",
    "AB",
    "~",
    "<r>&</r>",
    "it's",
    "07",
    "TRUE",
    "@x",
    "{=1}",
    "x" * 300,
    "a  b",
    "a b",
]
NAME = '=SUM("a";*)'
# A value typed for each of dose, seen and ward; the same as the engine is given it; and what the note must say.
TYPED = [
    ([1.5, "2024-03-05", " North "], [1.5, "2024-03-05", "north"], ""),
    (["NA", "#N/A", "south"], [None, None, "south"], "Has gaps"),
    ([9999, 45_356.5, "?"], [None, "2024-03-05 12:00", None], "Has gaps"),
    ([" None", 45_356, "north"], [0, "2024-03-05", "north"], ""),
    ([2, 45_356, "n*"], [2, "2024-03-05", "n*"], "“ward” has an unseen label"),
    (["2,5 mg", 45_356, "north"], None, "“dose” must be a number"),
    ([2, "03/05/2024", "north"], None, "“seen” must be a date"),
    ([None, None, None], None, ""),
]


def awkward_model():
    labels = pd.Categorical(AWKWARD * 3)
    return engine.train(
        table_of(**{NAME: labels, "=y": labels}), "=y", "naive_bayes", inputs=[NAME], validation=None
    ).model


def typing_model():
    model = train_mixed("ridge", "regression", inputs=["dose", "seen", "ward"], validation=None).model
    dose, *others = model.inputs
    return replace(
        model, inputs=(replace(dose, style=replace(dose.style, gap_marks=("9999",), none_is_zero=True)), *others)
    )


def close_call():
    """Each new value is halfway between two old ones, and so within a rounding error of a threshold."""
    old, new = np.arange(1, 60) / 10, (np.arange(15, 595, 10) / 100).round(2)
    table = table_of(x=old, y=np.arange(59) ** 2.0)
    model = engine.train(table, "y", "cart", {"pruning": 0}, inputs=["x"], task="regression", validation=None).model
    return model, table_of(x=new)


@pytest.fixture(scope="module")
def workbooks(tmp_path_factory):
    folder, pasted = tmp_path_factory.mktemp("workbooks"), cells_of(new_rows())
    jobs = {case: (model_of(case), [row[::-1] for row in pasted]) for case in FITTING}
    jobs["awkward"] = awkward_model(), [[NAME], *([label] for label in AWKWARD), [7], [True]]
    jobs["typed"] = typing_model(), [[" DOSE", "seen", "ward"], *(row for row, _, _ in TYPED)]
    jobs["no heading"] = typing_model(), [["dose", "when", "ward"], [1, 45_356, "north"]]
    jobs["two headings"] = typing_model(), [["dose", "seen", "ward", "dose"], [1, 45_356, "north", 2]]
    jobs["grid"] = typing_model(), [["Which? [ward]", "seen", "How much? [dose]"], ["north", 45_356, 1]]
    jobs["close call"] = close_call()[0], cells_of(close_call()[1])
    paths = [folder / f"{place}.xlsx" for place in range(len(jobs))]
    for path, (model, rows) in zip(paths, jobs.values(), strict=True):
        engine.export_spreadsheet(model, path, rows=len(rows))
        paste(path, rows)
    return dict(zip(jobs, recalculated(paths, folder), strict=True))


@needs_libreoffice
@pytest.mark.parametrize("case", FITTING)
def test_agrees_with_the_engine_on_a_table_pasted_with_other_columns_in_another_order(case, workbooks):
    model, (values, chances, _) = model_of(case), answers(workbooks[case], len(new_rows()))
    if chances and model.classes:
        places = [read(workbooks[case])[0].index(f"probability of {label}") - 1 for label in model.classes]
        chances = np.array(chances)[:, places]
    assert_agrees(model.predict(new_rows()), values, chances, model.intervals)


@needs_libreoffice
def test_a_grid_may_be_pasted_with_its_whole_headings(workbooks):
    case = engine.one_case(typing_model(), {"dose": 1, "seen": "2024-03-05", "ward": "north"})
    assert answers(workbooks["grid"], 1)[0] == pytest.approx(typing_model().predict(case).values)


def test_the_headings_state_a_threshold_and_lead_with_the_positive_class(tmp_path):
    model = replace(model_of("threshold"), positive='b "2"', threshold=0.115)
    engine.export_spreadsheet(model, path := tmp_path / "cut.xlsx", rows=1)
    rule = 'prediction: “b "2"” if its probability is 11.5% or more'
    assert read(path)[0][:3] == [rule, 'probability of b "2"', "probability of a"]
    engine.export_spreadsheet(replace(model, threshold=None), path, rows=1)
    assert read(path)[0][0] == "prediction"


@pytest.mark.parametrize(
    ("method", "remedy"), [("random_forest", "train fewer trees or a linear model, or choose"), ("ridge", "choose")]
)
def test_too_many_rows_are_refused_with_what_would_allow_more(method, remedy, tmp_path):
    model = train_mixed(method, "regression", validation=None).model
    with pytest.raises(engine.InputError, match=f"at most [0-9,]+ rows. For more, {remedy} .* Predict page"):
        engine.export_spreadsheet(model, tmp_path / "many.xlsx", rows=100_001)


@needs_libreoffice
def test_a_value_on_a_threshold_goes_the_engines_way(workbooks):
    model, table = close_call()
    assert_agrees(model.predict(table), *answers(workbooks["close call"], len(table))[:2])


@needs_libreoffice
def test_awkward_labels_and_names_stay_text(workbooks):
    labels, _, notes = answers(workbooks["awkward"], len(AWKWARD) + 2)
    assert labels == [*AWKWARD, "07", "TRUE"] and not any(notes)
    assert ["Predicts", "=y", ""] in read(workbooks["awkward"], 1)


@needs_libreoffice
def test_what_is_typed_is_understood_or_remarked_on(workbooks):
    values, _, notes = answers(workbooks["typed"], len(TYPED))
    for value, note, (_, meant, words) in zip(values, notes, TYPED, strict=True):
        assert note.startswith(words) and bool(note) == bool(words)
        if meant is None:
            assert value == ("(see note)" if words else "")
        else:
            row = table_of(dose=np.array(meant[:1], float), seen=pd.to_datetime(meant[1:2]), ward=meant[2:])
            assert value == pytest.approx(typing_model().predict(row).values[0])


@needs_libreoffice
@pytest.mark.parametrize(("case", "name"), [("no heading", "seen"), ("two headings", "dose")])
def test_a_heading_in_doubt_gives_no_prediction(case, name, workbooks):
    assert answers(workbooks[case], 1) == (["(see note)"], None, [f"Head one column “{name}”."])


def test_the_workbook_has_lists_a_description_and_none_of_the_users_text_in_a_formula(tmp_path):
    engine.export_spreadsheet(awkward_model(), path := tmp_path / "awkward.xlsx", rows=2)
    with zipfile.ZipFile(path) as archive:
        assert not any("vba" in name for name in archive.namelist())
        sheets = "".join(archive.read(name).decode() for name in archive.namelist() if "worksheets/sheet" in name)
    assert not re.search(r"<f[ >][^<]*(SUM\(\"a|1\+\"1|it's|\{=1)", sheets)
    column = re.search(r'<dataValidation type="list".*?<formula1>Tables!\$([A-Z])\$2:', sheets)[1]
    assert {row[ord(column) - ord("A")] for row in read(path, 4)[1:]} - {""} == set(AWKWARD)
    assert read(path)[0][-1] == NAME

    run = train_mixed("lda", "classification")
    engine.export_spreadsheet(run.model, path, rows=2)
    described = {row[0]: row[1] for row in read(path, 1)}
    assert described["How good it is"] == run.summary
    assert described["Log loss"] == pytest.approx(run.scores["log_loss"])


def test_a_long_sum_is_spread_over_cells_within_excels_limits():
    model = train_mixed(
        "random_forest", "classification", settings={"trees": 400, "max_depth": 1}, validation=None
    ).model
    steps = plan_workbook(model, engine.Work()).book.steps
    assert max(len(formula.replace("@", "100000")) for _, formula in steps) <= 8_192
    assert sum(formula.count("0.0025*") for _, formula in steps) == 400 * 3


@pytest.mark.parametrize(("limit", "words"), [("MOST_COLUMNS", "columns that Excel has"), ("MOST_STORED", "numbers")])
def test_a_model_too_large_is_refused_with_others_that_fit(limit, words, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(book, limit, 50)
        with pytest.raises(engine.InputError, match=f"{words}.*ONNX") as refusal:
            engine.export_spreadsheet(model_of("forest"), tmp_path / "large.xlsx")
    assert not list(tmp_path.iterdir()) and len(refusal.value.fixes) == 3
    for fix in refusal.value.fixes:
        changes = fix.changes
        model = train_mixed(
            changes["algorithm"], "classification", settings=changes.get("settings"), validation=None
        ).model
        assert plan_workbook(model, engine.Work()).rows.default >= 20


def test_nearest_neighbours_are_refused_with_the_reason(tmp_path):
    with pytest.raises(engine.InputError, match="your whole table"):
        engine.export_spreadsheet(model_of("neighbours"), tmp_path / "knn.xlsx")


def test_stopping_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    work = engine.Work(lambda fraction, _: fraction > 0.3 and work.stop())
    with pytest.raises(engine.Stopped):
        engine.export_spreadsheet(model_of("lda"), tmp_path / "stopped.xlsx", rows=50, work=work)
    assert not list(tmp_path.iterdir())
