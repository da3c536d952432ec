import errno
import json
import os
import subprocess
import sys
import typing
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

import engine
from engine.core.charts import Axis, Cells, Chart, Layer, Points, Sheet
from engine.core.integrity import IntegrityError
from engine.core.notes import Note, Retrain
from engine.edits.history import History
from engine.export.chart_numbers import save_numbers
from engine.storage import archive
from engine.storage.project import Pin
from engine.storage.project_records import VALIDATION_KINDS
from engine.storage.schema import STEPS
from engine.training.leaderboard import ranked_groups
from engine.training.run import DeriveRun
from engine.training.train import run_training
from engine.validation.splitters import VALIDATIONS
from tests.archives import members, with_altered_array, with_altered_description, write_members
from tests.conftest import ROOT
from tests.engine.storage.stored.store_project import example
from tests.invented import INPUTS, cells_of, mixed_frame, table_of, train_mixed
from tests.projects import assert_can_be_stored, assert_same, digest_of, project_with, reopened

STORED = sorted((Path(__file__).parent / "stored").glob("*.fsproject"))
NEWEST = STORED[-1]
QUICK_VIEWS = ("scores", "confusion", "roc", "residuals", "worst", "tree", "out_of_bag")


@cache
def newest_members():
    return members(NEWEST)


def edited(folder, edit):
    contents = json.loads(newest_members()["contents.json"])
    edit(contents)
    return write_members(folder / "edited.fsproject", newest_members() | {"contents.json": json.dumps(contents)})


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_stored_projects_still_hold_what_they_did(path):
    found, wanted = digest_of(engine.load_project(path)), json.loads(path.with_suffix(".json").read_text())
    assert found.pop("numbers") == pytest.approx(wanted.pop("numbers"), abs=1e-6)
    assert found == wanted


def test_a_project_from_windows_predicts_as_it_did_there():
    path = Path(__file__).parent / "stored" / "windows" / "penguins.fsproject"
    run = engine.load_project(path).runs[1]
    table, there = run.dataset.table, json.loads(path.with_suffix(".json").read_text())
    assert table.source.path.startswith("C:\\") and table.source.name == "Pinguine ü.csv"
    assert run.model.predict(table).probabilities[:, 0] == pytest.approx(there, abs=1e-12)


def test_every_kind_of_step_test_and_layer_has_a_stored_example():
    projects = list(map(engine.load_project, STORED))
    assert {type(step) for each in projects for track in each.tracks for step in track.steps} == set(STEPS)
    tests = {type(run.validation) for each in projects for run in each.runs.values() if run.validation}
    tests |= {type(each.form["validation"]) for each in projects}
    assert tests == set(VALIDATIONS) == set(VALIDATION_KINDS.values())
    charts = [pin.picture for each in projects for pin in each.pins if isinstance(pin.picture, Chart)]
    assert {type(layer) for chart in charts for layer in chart.layers} == set(typing.get_args(Layer))


def test_everything_comes_back_and_what_was_shared_still_is(tmp_path):
    project = example()
    back = reopened(project, tmp_path)
    for name in ("runs", "models", "pins", "tables", "table_to_predict", "pages"):
        assert_same(getattr(back, name), getattr(project, name), name)
    assert back.form["validation"] == engine.Automatic()
    history = History.resumed(back.tracks[0])
    assert all(run.dataset.table is history.source for run in back.runs.values())
    assert back.table_to_predict is back.tables[1] is back.runs[4].validation.table
    assert [len(group) for group in ranked_groups(list(back.runs.values()))] == [1] * 9
    for position in (3, len(history.steps)):  # undo and redo need no file either
        assert cells_of(history.remaker(position)(engine.Work())) == cells_of(project.tracks[0].versions[position])


def test_searches_and_blends_come_back(tmp_path):
    table = engine.Table.from_frame(mixed_frame(60))
    weights = {"cart": 0.25, "ridge": 0.75}
    blend = {"members": [{"algorithm": key, "settings": {}, "weight": weight} for key, weight in weights.items()]}
    runs = [
        engine.train(table, "amount", "blend", blend, INPUTS, validation=engine.KFold(3, last_only=True)),
        engine.find_best(table, "outcome", 1, INPUTS, validation=engine.HoldOut()),
        engine.tune(table, algorithm="kmeans", inputs=INPUTS, vary={"clusters": [2, 3]}),
    ]
    assert_same(list(reopened(project_with(table, runs), tmp_path).runs.values()), runs)


def test_offers_still_work_but_for_those_that_hold_a_function(tmp_path):
    run = train_mixed("lda", "classification", mixed_frame(40))
    fixes = Retrain("Again", {"validation": engine.KFold(2), "inputs": ["dose"]}), DeriveRun("Derive", print)
    run = replace(run, notes=(Note("Try this.", fixes=fixes),))
    back = reopened(project_with(run.dataset.table, [run]), tmp_path).runs[1]
    (fix,) = back.notes[0].fixes
    again = run_training(back.request.changed(fix.changes))
    assert again.scores == run_training(run.request.changed(fixes[0].changes)).scores


def test_every_picture_of_a_table_can_be_pinned_and_stored():
    table = engine.Table.from_frame(mixed_frame(50))
    for view in engine.TABLE_VIEWS.values():
        options = [option for option in view.attempt(table, {}, engine.Work()).options if option.kind == "choice"]
        for chosen in [{}, *({option.name: value} for option in options for value, _ in option.choices[-2:])]:
            if not isinstance(picture := view.attempt(table, chosen, engine.Work()).picture, str):
                assert_can_be_stored(picture)
    assert_can_be_stored(Sheet("Odd", ("a", "b", "c"), (("<b>", np.nan, -np.inf), ("nan", np.int64(3), 0.5))))


def test_runs_on_one_table_store_it_once(tmp_path):
    random = np.random.default_rng(0)
    table = table_of(**{f"x{place}": random.normal(size=2_000) for place in range(30)})
    runs = [engine.train(table, "x0", "baseline", validation=None, seed=seed) for seed in range(5)]
    engine.save_project(project_with(table, runs), tmp_path / "five.fsproject", compress=False)
    assert (tmp_path / "five.fsproject").stat().st_size < 1.5 * 30 * 2_000 * 8


def test_a_half_typed_setting_gives_way_to_its_default(tmp_path):
    form = {"algorithm": "random_forest", "task": "regression", "settings": {"trees": "1e", "max_depth": "4"}}
    settings = reopened(project_with(table_of(a=[1]), form=form), tmp_path).form["settings"]
    assert (settings["trees"], settings["max_depth"]) == (engine.ALGORITHMS["random_forest"].settings[0].default, 4)


def test_a_run_opens_after_its_method_has_gained_or_lost_a_setting(tmp_path):
    def edit(contents):
        settings = contents["project"]["runs"][0]["model"]["settings"]
        settings["since_removed"] = settings.pop("max_depth")

    run = engine.load_project(edited(tmp_path, edit)).runs[2]
    assert run.title == engine.load_project(NEWEST).runs[2].title


def use_or_refuse(path):
    """Whatever opens must work, or say plainly why not."""
    try:
        project = engine.load_project(path)
    except engine.InputError as refusal:
        assert str(refusal).startswith(path.name) and ";" in str(refusal)
        return
    for table in project.tables:
        assert len(table[table.names[-1]].texts()) == len(table)
    for run in project.runs.values():
        assert run.title and run.tested_by
        for key, view in engine.run_views(run).items():
            assert key not in QUICK_VIEWS or view.attempt(run, {}, engine.Work()).picture
    for pin in project.pins:
        save_numbers(pin.picture, path.with_name("numbers.csv"))


@given(st.data())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_altered_array_is_refused_or_harmless(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "altered.fsproject"
    use_or_refuse(write_members(path, with_altered_array(newest_members(), data.draw)))


@given(st.data())
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_altered_description_is_refused_or_harmless(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "altered.fsproject"
    use_or_refuse(write_members(path, with_altered_description(newest_members(), "project", data.draw)))


@hypothesis_settings(max_examples=15)
@given(st.floats(0, 0.999))
def test_damaged_bytes_are_refused_or_change_nothing(tmp_path_factory, where):
    data, path = bytearray(NEWEST.read_bytes()), tmp_path_factory.getbasetemp() / "damaged.fsproject"
    path.write_bytes(data[: int(where * len(data))])
    with pytest.raises(engine.InputError, match=r"damaged\.fsproject is damaged"):
        engine.load_project(path)
    data[int(where * len(data))] ^= 0x10
    path.write_bytes(data)
    try:
        project = engine.load_project(path)
    except engine.InputError:
        return
    assert_same(project, engine.load_project(NEWEST))  # the byte was a date in the archive, or the like


@pytest.mark.parametrize(
    "edit",
    [
        lambda project: project["runs"][0].update(dataset=6),
        lambda project: project["runs"][0].update(dataset=-1),
        lambda project: project["runs"][0].update(held_out=project["runs"][2]["held_out"]),
        lambda project: project["runs"][0]["model"]["settings"].update(trees=10**9),
        lambda project: project["tables"][0]["columns"].append(project["tables"][1]["columns"][-1]),
        lambda project: project["tracks"][0].update(position=1),
        lambda project: project["pages"].update(run=9),
        lambda project: next(each for each in project["steps"] if each["step"] == "add_predictions")["fields"][
            "model"
        ].update(shape=project["runs"][0]["model"]["shape"]),
    ],
)
def test_parts_that_do_not_belong_together_are_refused(tmp_path, edit):
    with pytest.raises(engine.InputError, match="damaged"):
        engine.load_project(edited(tmp_path, lambda contents: edit(contents["project"])))


@pytest.mark.parametrize(
    "layer",
    [
        Points(np.zeros(3), np.zeros(2)),
        Points(np.zeros(1), np.zeros(1), groups=np.array([7])),
        Cells(np.zeros((0, 0)), "Rows", "{0.__class__}"),
        Cells(np.zeros((0, 0)), "Rows", "{:999999999}"),
    ],
)
def test_a_project_that_would_not_open_never_replaces_one_that_does(tmp_path, layer):
    (path := tmp_path / "kept.fsproject").write_bytes(b"earlier")
    with pytest.raises(IntegrityError):
        engine.save_project(
            project_with(table_of(a=[1]), pins=(Pin(Chart("", Axis(), Axis(), (layer,)), ""),)), path, replace=True
        )
    assert path.read_bytes() == b"earlier"


def test_a_newer_format_or_method_is_refused_by_name(tmp_path):
    with pytest.raises(engine.InputError, match="project format 99, from a newer Fitscope"):
        engine.load_project(edited(tmp_path, lambda contents: contents.update(version=99)))
    with pytest.raises(engine.InputError, match=r"“oracle”.*update Fitscope"):
        engine.load_project(
            edited(tmp_path, lambda each: each["project"]["runs"][0]["model"].update(algorithm="oracle"))
        )
    with pytest.raises(engine.InputError, match="is not a Fitscope project"):
        engine.load_project(NEWEST.with_name("kmeans-clustering.fsmodel"))


def test_what_is_too_large_is_neither_opened_nor_saved(tmp_path, monkeypatch):
    wide = project_with(table_of(**{f"x{place}": np.arange(10_000.0) for place in range(20)}))
    engine.save_project(wide, path := tmp_path / "wide.fsproject")
    with zipfile.ZipFile(path) as file:  # one array, named twenty times
        assert sum(each.file_size for each in file.infolist()) < 100_000
    with monkeypatch.context() as patched:
        patched.setattr(archive.system, "free_memory_and_swap", lambda: 1_000_000)
        with pytest.raises(engine.InputError, match="needs more memory than is free"):
            engine.load_project(path)
    monkeypatch.setattr(archive, "MOST_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(engine.InputError, match="unpacks to more than a Fitscope project may hold"):
        engine.load_project(path)
    with pytest.raises(engine.InputError, match="more than a Fitscope project may hold; use fewer rows"):
        engine.save_project(wide, path)


SAVER = """
import signal, sys
import engine
project = engine.load_project(sys.argv[1])
if sys.platform != "win32":
    import resource
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        engine.save_project(project, sys.argv[2])
    except engine.InputError as refusal:
        print(refusal, flush=True)
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
def wait_half_way(fraction, text):
    if fraction > 0.5:
        print("half way", flush=True)
        sys.stdin.read()
engine.save_project(project, sys.argv[2], work=engine.Work(wait_half_way))
"""


def test_running_out_of_room_or_being_killed_in_mid_save_leaves_the_earlier_file(tmp_path):
    engine.save_project(project_with(table_of(a=[1, 2])), path := tmp_path / "work.fsproject")
    earlier, command = path.read_bytes(), [sys.executable, "-X", "utf8", "-c", SAVER, NEWEST, path]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as child:
        if sys.platform != "win32":
            assert child.stdout.readline().startswith("Could not save “work.fsproject” because it is too large")
        assert child.stdout.readline() == "half way\n"
        child.kill()
    (unfinished,) = set(tmp_path.iterdir()) - {path}
    assert 0 < unfinished.stat().st_size < NEWEST.stat().st_size
    assert path.read_bytes() == earlier
    assert cells_of(engine.load_project(path).tables[0]) == {"a": ["1", "2"]}


def test_a_full_disk_is_named_and_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "")

    (path := tmp_path / "work.fsproject").write_bytes(b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(engine.InputError, match="the disk is full; free some space"):
        engine.save_project(project_with(table_of(a=[1])), path, replace=True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"earlier"]
