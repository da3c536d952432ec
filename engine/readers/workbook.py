"""From a workbook (xlsx, xls or ods) to the grid of one sheet."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from engine.core import wording
from engine.core.notes import Note
from engine.core.work import Work
from engine.readers import limits
from engine.readers.delimited import split_cells
from engine.readers.grid import Grid
from engine.readers.limits import Unreadable
from engine.tables.cells.units import unit_in_format
from engine.tables.source import ReadAgain, Source

POLL_SECONDS = 0.05
MOST_MEMORY_SHARE = 0.8
MOST_SHEET_FIXES = 2

_DAMAGED = "is damaged, or is not a workbook that can be read; open it in a spreadsheet program and save it as CSV"
_VAST = "has a sheet beyond the limit of size or memory; delete stray cells far from the table, or save it as CSV"
_MAIN_PART = re.compile(rb"xl/workbook\.|opendocument\.spreadsheet")


def recognises(data: bytes, source: Source) -> bool:
    """By its contents, as many a file named .xls is text."""
    return data.startswith(b"\xd0\xcf\x11\xe0") or (data.startswith(b"PK\x03\x04") and bool(_MAIN_PART.search(data)))


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    _check_unpacked_size(data)
    options = source.options
    request = {"sheet": options.sheet, "most_cells": limits.MOST_SHEET_CELLS, "commas": options.expects_commas}
    answer, text = _ask(data, request, work.part(0, 0.9))
    sheets = tuple(answer["sheets"])
    if fault := answer.get("fault"):
        absent = f"has no sheet named {wording.quoted(options.sheet)}; choose among {wording.names(sheets)}"
        faults = {
            "absent": absent if sheets else "has no sheet of cells; save the table again",
            "locked": "is protected by a password; save a copy without one and open that",
            "vast": _VAST,
        }
        raise Unreadable(faults[fault], sheets=sheets)
    if not text.strip(b',"\r\n'):
        raise Unreadable(f"has nothing on the sheet {wording.quoted(answer['sheet'])}; choose another", sheets=sheets)
    grid = split_cells(text, work.part(0.9, 1), ",")
    notes = _notes(answer, source)
    units = {column: unit for column, code in answer["formats"] if (unit := unit_in_format(code))}
    return replace(grid, separator="", notes=tuple(notes), sheet=answer["sheet"], sheets=sheets, units=units)


def _check_unpacked_size(data: bytes) -> None:
    if data.startswith(b"PK"):
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                size = sum(member.file_size for member in archive.infolist())
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise Unreadable(_DAMAGED) from None
        limits.check_size(size, " when unpacked")


def _ask(data: bytes, request: dict[str, Any], work: Work) -> tuple[dict[str, Any], bytes]:
    paths = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
    most_memory = psutil.virtual_memory().available * MOST_MEMORY_SHARE
    with tempfile.TemporaryFile() as book, tempfile.TemporaryFile() as cells, tempfile.TemporaryFile() as progress:
        book.write(data)
        book.seek(0)
        with psutil.Popen(
            [sys.executable, "-P", "-m", "engine.readers.sheet_process", json.dumps(request)],
            stdin=book,
            stdout=cells,
            stderr=progress,
            env=os.environ | {"PYTHONPATH": paths},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as child:
            try:
                while child.poll() is None:
                    work.report(0.4 + 0.006 * os.fstat(progress.fileno()).st_size)
                    with contextlib.suppress(psutil.TimeoutExpired, psutil.NoSuchProcess):
                        if child.memory_info().rss > most_memory:
                            raise Unreadable(_VAST)
                        child.wait(POLL_SECONDS)
            finally:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()
        if child.returncode:
            progress.seek(0)
            raise Unreadable(_VAST if re.search(b"memory alloc|MemoryError", progress.read()) else _DAMAGED)
        cells.seek(0)
        return json.loads(cells.readline()), cells.read()


def _notes(answer: dict[str, Any], source: Source) -> list[Note]:
    notes = []
    if source.options.sheet is None and (others := [name for name in answer["visible"] if name != answer["sheet"]]):
        fixes = tuple(
            ReadAgain(f"Read {wording.quoted(name)}", Source(source.path).changed(sheet=name))
            for name in others[: MOST_SHEET_FIXES if len(others) <= MOST_SHEET_FIXES else 1]
        )
        if len(fixes) < len(others):
            fixes += (ReadAgain("Other sheets…", source.changed(), review=True),)
        notes.append(Note.of("other_sheets", fixes=fixes, sheet=answer["sheet"], others=others))
    if merged := answer["merged"]:
        row, column, _, example = merged[0]
        cells, letters = sum(each[2] for each in merged), column_letters(column)
        notes.append(Note.of("merged_cells", cells=cells, example=example, column=letters, row=row + 1))
    if uncalculated := answer["uncalculated"]:
        row, column = uncalculated[0]
        cell = f"{column_letters(column)}{row + 1}"
        notes.append(Note.of("uncalculated_formulas", warning=True, count=len(uncalculated), cell=cell))
    if not answer["errors_known"]:
        notes.append(Note.of("sheet_errors_unknown"))
    return notes


def column_letters(position: int) -> str:
    """A, B, ... Z, AA, as a spreadsheet heads its columns."""
    return (column_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)
