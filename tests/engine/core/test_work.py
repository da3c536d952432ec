import threading

import numpy as np
import pytest

import engine
from engine.algorithms.trees import growing
from engine.algorithms.trees.tree import Grower, random_state
from tests.invented import train_mixed


def test_maps_nest_and_keep_their_order():
    work = engine.Work()
    assert work.map(lambda a: work.map(lambda b: a * b, range(3)), range(4)) == [[0, a, 2 * a] for a in range(4)]


def test_a_failure_ends_the_queue():
    started = []

    def task(item):
        started.append(item)
        raise KeyError(item)

    with pytest.raises(KeyError):
        engine.Work().map(task, range(1_000))
    assert len(started) <= engine.core.work.THREADS


def test_every_thread_treats_overflow_as_the_caller_does(monkeypatch):
    monkeypatch.setattr(engine.core.work, "THREADS", 2)
    both = threading.Barrier(2, timeout=60)

    def on_overflow(_):
        both.wait()
        return np.geterr()["over"]

    with np.errstate(over="raise"):
        assert engine.Work().map(on_overflow, range(2)) == ["raise", "raise"]


def test_parts_report_within_their_stretch():
    reported = []
    engine.Work(lambda *report: reported.append(report)).part(0.5, 1, "Second half").part(0, 0.5).report(1)
    assert reported[-1] == (0.75, "Second half")


def test_a_stopped_kernel_grows_no_further(monkeypatch):
    pipeline, work, sizes = train_mixed("cart", "regression").pipeline, engine.Work(), []
    data = pipeline.prepare(pipeline.dataset.examples(), work)[1]
    grower, grow_nodes = Grower(data, pipeline.settings, work), growing.grow_nodes
    monkeypatch.setattr(growing, "grow_nodes", lambda *arguments: sizes.append(grow_nodes(*arguments)) or sizes[-1])
    work.stop()
    with pytest.raises(engine.Stopped):
        grower.grow(np.ones(len(data.matrix)), random_state(0, 0))
    assert sizes == [(1, 0)]


def test_a_deadline_ends_its_block_only_but_stop_ends_everything():
    work = engine.Work()
    with work.until(0) as limited:
        while True:
            limited.check()
    assert limited.stopped and not work.stopped
    with pytest.raises(engine.Stopped), work.until(float("inf")) as limited:
        work.stop()
        while True:
            limited.check()
