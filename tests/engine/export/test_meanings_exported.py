"""Ticks, scales, choices, hours and percentages mean the same in a saved model and in both exports."""

import json
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import engine
from tests.archives import write_members
from tests.exported import assert_agrees, open_onnx
from tests.libreoffice import FIRST_SHEET, answers, needs_libreoffice, paste, recalculated

METHODS = {"least_squares": {}, "knn": {"neighbours": 3}, "random_forest": {"trees": 4}, "cart": {"pruning": 0}}
NAMES = ["tick", "cross", "pain", "rating", "signs", "zip", "seen"]
NOON = 45_356.5
# As a spreadsheet would hold them.
NEW = [
    [None, "x", "mild", 99, "rash;cough;fever;dry skin", 10115, NOON],
    [1, None, "Don't know", 2, "FEVER, rash", 80331, NOON + 0.25],
    [0, None, None, 5, None, 20095, NOON - 0.5],
    [1, "x", "severe", 1, "cough;hiccups", 10115, None],
]


@pytest.fixture(scope="module")
def models(read, tmp_path_factory):
    random, rows = np.random.default_rng(0), 100
    signs = [random.choice(["rash", "cough", "fever", "dry skin"], size, replace=False) for size in [0, 1, 2, 2] * 25]
    frame = pd.DataFrame(
        {
            "tick": random.choice(["1", ""], rows),
            "cross": random.choice(["x", ""], rows),
            "pain": random.choice(
                ["none", "minimal", "mild", "moderate", "marked", "severe", "extreme", "Don't know"], rows
            ),
            "rating": random.choice([1, 2, 3, 4, 5, 99], rows),
            "signs": list(map(";".join, signs)),
            "zip": random.choice([10115, 20095, 80331], rows),
            "seen": pd.Timestamp("2024-03-01") + pd.to_timedelta(random.integers(200, size=rows), "h"),
            "y": random.normal(size=rows),
        }
    )
    table, path = read(frame.to_csv(index=False)), tmp_path_factory.mktemp("models") / "model.fsmodel"
    found = {}
    for key, settings in METHODS.items():
        engine.save_model(engine.train(table, "y", key, settings, NAMES, validation=None).model, path)
        found[key] = engine.load_model(path)
    assert found["least_squares"].preprocessor.rankings and found["random_forest"].preprocessor.rankings
    return found


@pytest.fixture(scope="module")
def new(read):
    frame = pd.DataFrame(NEW, columns=NAMES, dtype=object)
    seen = pd.to_datetime(frame.seen.astype(float), unit="D", origin="1899-12-30")
    return read(frame.assign(seen=seen).to_csv(index=False))


def test_a_model_that_took_such_columns_as_written_still_does():
    folder = Path(__file__).parents[1] / "storage" / "stored" / "as_written"
    table = engine.read_table(folder / "rows.csv")
    assert table["rating"].style.gap_codes and table["signs"].style.separator and table.kinds["zip"] == "category"
    expected = json.loads((folder / "ridge.json").read_text())
    assert engine.load_model(folder / "ridge.fsmodel").predict(table).values == pytest.approx(expected, abs=1e-9)
    project = engine.load_project(folder / "ridge.fsproject")
    run = project.runs[1]
    assert run.model.predict(project.table_to_predict).values == pytest.approx(expected, abs=1e-9)
    assert run.pipeline.prepare(run.dataset.examples(), engine.Work())[0].width == run.model.preprocessor.width


@pytest.mark.parametrize("key", METHODS)
def test_onnx(models, new, key, tmp_path):
    session, feed = open_onnx(models[key], tmp_path), {}
    for each in session.get_inputs():
        cells = [[row[NAMES.index(each.name)]] for row in NEW]
        texts = np.array([[str(cell or "")] for (cell,) in cells], object)
        feed[each.name] = texts if each.type == "tensor(string)" else np.array(cells, float)
    feed["seen"] = (feed["seen"] - 25_569) * 86_400
    assert_agrees(models[key].predict(new), session.run(None, feed)[0], None)


@needs_libreoffice
def test_spreadsheets(models, new, tmp_path):
    paths = {key: tmp_path / f"{key}.xlsx" for key in METHODS if key != "knn"}
    for key, path in paths.items():
        engine.export_spreadsheet(models[key], path, rows=10)
        paste(path, [NAMES, *NEW])
    for key, path in zip(paths, recalculated(list(paths.values()), tmp_path), strict=True):
        values, _, notes = answers(path, len(NEW))
        assert_agrees(models[key].predict(new), values, None)
        assert notes[1] == "" and notes[3] == "“signs” has an unseen label."


@needs_libreoffice
def test_a_cell_that_shows_a_percentage_is_one_in_the_spreadsheet(read, tmp_path):
    table = read("x,y\n" + "".join(f"{share}%,{share}\n" for share in range(0, 60, 5)))
    path = tmp_path / "shares.xlsx"
    engine.export_spreadsheet(
        engine.train(table, "y", "least_squares", inputs=["x"], validation=None).model, path, rows=5
    )
    paste(path, [["x"], [45], [0.45]])
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    styles = ElementTree.fromstring(members["xl/styles.xml"])
    (looks,) = styles.iterfind("{*}cellXfs")
    style = len(looks)
    ElementTree.SubElement(looks, looks[0].tag, looks[0].attrib, numFmtId="9", applyNumberFormat="1")
    members["xl/styles.xml"] = ElementTree.tostring(styles)
    members[FIRST_SHEET] = members[FIRST_SHEET].replace(b'r="C3"', b'r="C3" s="%d"' % style)
    write_members(path, members)
    assert answers(recalculated([path], tmp_path)[0], 2)[0] == pytest.approx([45, 45])
