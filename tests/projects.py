"""Making projects, and comparing what comes back from a file with what went in."""

import dataclasses
import json
from collections.abc import Mapping

import numpy as np
import pyarrow as pa

import engine
from engine.algorithms.algorithm import Algorithm
from engine.edits.history import History
from engine.storage.integrity import verify_picture
from engine.storage.project import Pin, Project, pinned
from engine.storage.records import Arrays, flatten, rebuild
from engine.storage.schema import STEPS
from tests.invented import cells_of


def project_with(table, runs=(), **more):
    """`table` may be a history."""
    history = table if isinstance(table, History) else History(table)
    return Project((history.track(),), dict(enumerate(runs, 1)), **more)


def reopened(project, folder):
    engine.save_project(project, folder / "saved.fsproject")
    return engine.load_project(folder / "saved.fsproject")


def assert_can_be_stored(picture):
    pin, arrays = pinned(picture, "A caption", "A run"), Arrays(engine.Work())
    back = rebuild(Pin, json.loads(json.dumps(flatten(pin, arrays), allow_nan=False)), arrays.distinct.__getitem__)
    verify_picture(back.picture)
    assert_same(back, pin)


def assert_same(found, wanted, where="", seen=None):
    """Field by field, so that a field which a record gains cannot be left out of the file unnoticed."""
    seen = set() if seen is None else seen
    if isinstance(wanted, np.ndarray):
        assert found.dtype == wanted.dtype and np.array_equal(found, wanted, equal_nan=True), where
    elif isinstance(wanted, pa.Array | pa.ChunkedArray):
        assert found.to_pylist() == wanted.to_pylist(), where
    elif dataclasses.is_dataclass(wanted) and not isinstance(wanted, Algorithm):
        assert type(found) is type(wanted), where
        if (id(found), id(wanted)) not in seen:
            seen.add((id(found), id(wanted)))
            for name in (field.name for field in dataclasses.fields(wanted) if field.name != "params"):  # see Note
                assert_same(getattr(found, name), getattr(wanted, name), f"{where}.{name}", seen)
    elif isinstance(wanted, Mapping):
        assert found.keys() == wanted.keys(), where
        for key in wanted:
            assert_same(found[key], wanted[key], f"{where}[{key}]", seen)
    elif isinstance(wanted, tuple | list):
        assert len(found) == len(wanted), where
        for place, pair in enumerate(zip(found, wanted, strict=True)):
            assert_same(*pair, f"{where}[{place}]", seen)
    else:
        assert found == wanted or (found != found and wanted != wanted), where


def digest_of(project):
    """What a user would look for, as plain data: the cells, the steps, the pins, and each run's scores and answers."""

    def answers(model):
        result = model.predict(project.table_to_predict)
        return next(each for each in (result.probabilities, result.codes, result.values) if each is not None)

    return {
        "cells": [cells_of(table) for table in project.tables],
        "steps": [[STEPS[type(step)].tag for step in track.steps] for track in project.tracks],
        "pins": [[pin.picture.title, pin.caption] for pin in project.pins],
        "runs": [[number, run.algorithm, run.summary] for number, run in project.runs.items()],
        "numbers": [
            float(value) for run in project.runs.values() for value in (*run.scores.values(), *answers(run.model).flat)
        ],
    }
