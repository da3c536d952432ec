"""Times a report that pins every picture of a run, and the longest that it keeps the window waiting.

python -m tests.benchmarks.report TABLE TARGET FOLDER [METHOD]
"""

import sys
import time
import traceback
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import engine
from desktop.services.jobs import Jobs
from desktop.shell.app import set_up
from desktop.shell.report.writing import ReportWriter
from engine.core.work import Work
from engine.export.report.contents import Material
from engine.storage.project import pinned


def timed(jobs, write):
    loop, ticks = QEventLoop(), [time.perf_counter()]
    timer = QTimer(loop, interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    jobs.start("report", "", write, lambda _: loop.quit(), lambda _: loop.quit())
    loop.exec()
    ticks.append(time.perf_counter())
    return ticks[-1] - ticks[0], max(map(float.__sub__, ticks[1:], ticks))


def main(file, target, folder, method=None):
    application = QApplication([])
    set_up(application)
    jobs, writer = Jobs(application), ReportWriter(application)
    jobs.crashed.connect(traceback.print_exception)
    run = engine.train(engine.read_table(file), target, method)
    pictures = (view.attempt(run, {}, Work()).picture for view in engine.run_views(run).values())
    pins = [pinned(each, each.caption, "") for each in pictures if not isinstance(each, str)]
    material = Material(run.dataset.table, run, {run.title: run}, pins)
    for extension in ("pdf", "html"):
        path = Path(folder, f"report.{extension}")
        seconds, stall = timed(jobs, partial(writer.write, material, path, extension))
        size = path.stat().st_size / 1e6
        print(f"{extension}: {len(pins)} pins, {seconds:.1f} s, {size:.1f} MB, longest wait {stall * 1e3:.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
