"""Saving a report as a Word file."""

from collections.abc import Callable

from engine.core.work import Work
from engine.export.report.blocks import Plot, Report
from engine.storage.destinations import AnyPath, write_whole


def write_word(report: Report, path: AnyPath, png_of: Callable[[Plot], bytes], work: Work) -> None:
    from engine.export.report.word_layout import laid_out  # here, so that nothing else waits for python-docx

    document = laid_out(report, png_of, work)
    work.check()
    write_whole(path, document.save)
