"""Whether a name suits what is saved and may be written over, and writing a file whole or not at all."""

import codecs
import contextlib
import csv
import errno
import os
import re
import secrets
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO

from engine.core import system, wording
from engine.core.errors import InputError
from engine.core.wording import quoted

NO_FOLDER = "its folder does not exist; choose another folder"
NO_PERMISSION = (
    "it or its folder is read-only, or another program has it open; close it there, or choose another name or folder"
)
DISK_FULL = "the disk is full; free some space or choose another disk"
BAD_NAME = "that name cannot be used for a file here; choose another name"
CAUSES = {
    errno.ENOENT: NO_FOLDER,
    errno.ENOTDIR: NO_FOLDER,
    errno.EACCES: NO_PERMISSION,
    errno.EPERM: NO_PERMISSION,
    errno.EROFS: "the disk is read-only; choose a folder on another disk",
    errno.ENOSPC: DISK_FULL,
    errno.EDQUOT: DISK_FULL,
    errno.EFBIG: "it is too large for this disk; choose another disk",
    errno.EISDIR: "it is a folder; give the name of a file",
    errno.ENAMETOOLONG: "the name is too long; choose a shorter one, or a folder less deep",
    errno.EINVAL: BAD_NAME,
    errno.EILSEQ: BAD_NAME,
}
OTHER_CAUSE = "the disk did not accept it; check that the disk is connected, or choose another folder"


def write_whole(path: str | os.PathLike[str], write: Callable[[BinaryIO], object]) -> None:
    """Let `write` fill a new file, which replaces any at `path` only once it is complete and on the disk."""
    try:
        _write_and_rename(path, write)
    except OSError as error:
        cause = CAUSES.get(system.error_number(error), OTHER_CAUSE)
        raise InputError(f"Could not save {quoted(Path(path).name or path)} because {cause}.") from error


def _write_and_rename(path: str | os.PathLike[str], write: Callable[[BinaryIO], object]) -> None:
    system.check_name(path)
    # Through any link, so that the link survives and the file it leads to is the one replaced.
    target = Path(os.path.realpath(path))
    permissions = _permissions_of_replaceable(target)
    # Not derived from the target's name, which may already be as long as names can be.
    temporary = target.with_name(f".fitscope-{secrets.token_hex(6)}.tmp")
    try:
        with temporary.open("xb") as file:
            if permissions is not None:
                with contextlib.suppress(OSError):  # some disks keep no permissions
                    temporary.chmod(permissions)
            write(file)
            file.flush()
            os.fsync(file.fileno())
        system.replace(temporary, target)
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise


def _permissions_of_replaceable(target: Path) -> int | None:
    """None if nothing is there. A rename would replace even a read-only file or a device, so those are refused."""
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EISDIR if stat.S_ISDIR(mode) else errno.EINVAL, "")
    if not mode & 0o222 or not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "")
    return stat.S_IMODE(mode)


AnyPath = str | os.PathLike[str]

SNIFFED_BYTES = 2**20
PREDICTION_HEADING = r"prediction(_\d+)?"
FORMULA_SHEETS = ["Predict", "About", "Working", "Weights", "Tables"]
RESULT_SHEETS = ["Answer", "Estimates"]
# Word puts its own name here when it saves, and then the file may hold the user's writing.
OWN_WORD_MARK = "<Application>Fitscope</Application>"


class Content(StrEnum):
    """What a file holds, whatever its name. Each reads after 'It holds'."""

    MODEL = "a Fitscope model"
    PROJECT = "a Fitscope project"
    ONNX = "an ONNX model"
    FORMULAS = "a spreadsheet that predicts"
    PREDICTIONS = "predictions"
    RESULT = "the result of an analysis"
    TEXT = "a table or other text"
    SHEET = "a workbook"
    SHEETS = "a workbook of several sheets"
    PARQUET = "a Parquet table"
    SPSS = "an SPSS table"
    STATA = "a Stata table"
    PNG = "a PNG picture"
    TIFF = "a TIFF picture"
    SVG = "an SVG picture"
    PDF = "a PDF document"
    HTML = "a web page"
    WORD = "a Word document as Fitscope wrote it"
    WRITING = "a Word document that was written or edited elsewhere"
    OTHER = "something that Fitscope does not recognise"


SIGNATURES = {
    rb"PAR1\x15": Content.PARQUET,
    rb"\$FL[23]": Content.SPSS,
    rb"<stata_dta>": Content.STATA,
    rb"\x89PNG": Content.PNG,
    rb"II\*\0|MM\0\*": Content.TIFF,
    rb"%PDF-": Content.PDF,
    rb"(?is)\s*(<[?!][^>]*>\s*)*<svg": Content.SVG,
    rb"(?is)\s*(<[?!][^>]*>\s*)*<html": Content.HTML,
    rb"\x08[\x01-\x1f][\x12\x1a\x22\x28\x32\x3a]": Content.ONNX,
    rb'<\?xml|\{\\rtf|[\s\[]*\{\s*"|[^\0]*\0': Content.OTHER,
}


@dataclass(frozen=True)
class FileKind:
    """`formats` has each extension, with the contents that count as an earlier file of the same kind."""

    noun: str
    formats: Mapping[str, tuple[Content, ...]]

    def format_of(self, path: AnyPath) -> str:
        """A name with no extension promises nothing, so it will do where there is no choice of format."""
        extension = Path(path).suffix.casefold().removeprefix(".")
        if extension in self.formats:
            return extension
        if not extension and len(self.formats) == 1:
            return next(iter(self.formats))
        endings = wording.listed((f".{each}" for each in self.formats), last="or")
        raise InputError(
            f"{self.noun} cannot be saved as {wording.quoted(Path(path).name)}; end the name in {endings}."
        )

    def loss(self, path: AnyPath, sources: Iterable[AnyPath | None] = ()) -> str:
        """What saving would destroy, other than an earlier file of this kind. It reads after the file's name."""
        if is_source(path, sources):
            return "is a file that your data was read from"
        content = content_of(path)
        return f"holds {content}" if content and content not in self.formats[self.format_of(path)] else ""

    def check(
        self, path: AnyPath, replace: bool, sources: Iterable[AnyPath | None] = (), consent: str = "replace=True"
    ) -> str:
        """The format to write. `consent` is how the user says that any file may be replaced."""
        extension = self.format_of(path)
        if not replace and (loss := self.loss(path, sources)):
            raise InputError(
                f"{wording.quoted(Path(path).name)} {loss}, so it was not replaced; choose another name, or add "
                f"{consent} to replace it."
            )
        return extension


MODEL = FileKind("A model", {"fsmodel": (Content.MODEL,)})
PROJECT = FileKind("A project", {"fsproject": (Content.PROJECT,)})
ONNX = FileKind("An ONNX model", {"onnx": (Content.ONNX,)})
SPREADSHEET = FileKind("A spreadsheet that predicts", {"xlsx": (Content.FORMULAS,)})
EXPORT = FileKind("An exported model", {**ONNX.formats, **SPREADSHEET.formats})
TABLE = FileKind(
    "A table",
    {
        "csv": (Content.TEXT, Content.PREDICTIONS),
        "xlsx": (Content.SHEET, Content.PREDICTIONS),
        "sav": (Content.SPSS,),
        "dta": (Content.STATA,),
        "parquet": (Content.PARQUET,),
    },
)
# Not any table, since a model does not know which one it was trained on.
PREDICTIONS = FileKind("Predictions", dict.fromkeys(("csv", "xlsx"), (Content.PREDICTIONS,)))
NUMBERS = FileKind("These numbers", {"csv": (Content.TEXT,)})
IMAGE = FileKind(
    "A picture",
    {
        "png": (Content.PNG,),
        "tiff": (Content.TIFF,),
        "tif": (Content.TIFF,),
        "svg": (Content.SVG,),
        "pdf": (Content.PDF,),
    },
)
PICTURE = FileKind("A picture", {**IMAGE.formats, **NUMBERS.formats})
WORD = FileKind("A Word document", {"docx": (Content.WORD,)})
RESULT_NUMBERS = FileKind("A result", {"csv": (Content.TEXT,), "xlsx": (Content.RESULT,)})
RESULT = FileKind("A result", {**WORD.formats, **RESULT_NUMBERS.formats})
REPORT = FileKind("A report", {"pdf": (Content.PDF,), "html": (Content.HTML,), **WORD.formats})


def is_source(path: AnyPath, sources: Iterable[AnyPath | None]) -> bool:
    """Also through a link, or by another spelling of the path."""
    for source in filter(None, sources):
        with suppress(OSError, ValueError):
            if (not system.is_on_network(source) or _are_namesakes(path, source)) and Path(path).samefile(source):
                return True
    return False


def _are_namesakes(path: AnyPath, source: AnyPath) -> bool:
    return system.file_name(source).casefold() == Path(os.path.realpath(path)).name.casefold()


def content_of(path: AnyPath) -> Content | None:
    """None where there is nothing to lose, or no ordinary file; writing refuses the latter."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return None
    try:
        with open(path, "rb", opener=system.shared_opener) as file:
            start = file.read(SNIFFED_BYTES)
        return _of_archive(path) if start.startswith(b"PK\x03\x04") else _of_plain(start) if start else None
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, csv.Error, zipfile.BadZipFile, zlib.error):
        return Content.OTHER


def _of_plain(start: bytes) -> Content:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return Content.TEXT
    start = start.removeprefix(codecs.BOM_UTF8)
    for signature, content in SIGNATURES.items():
        if re.match(signature, start):
            return content
    headings = next(csv.reader(start.decode(errors="replace").splitlines()), [])
    return Content.PREDICTIONS if any(re.fullmatch(PREDICTION_HEADING, each) for each in headings) else Content.TEXT


def _of_archive(path: AnyPath) -> Content:
    with zipfile.ZipFile(path) as archive:

        def start_of(name: str) -> str:
            with archive.open(name) as member:
                return member.read(SNIFFED_BYTES).decode(errors="replace")

        if "contents.json" in archive.namelist():
            named = re.search(r'"format":\s*"fitscope (model|project)"', start_of("contents.json"))
            return Content[named[1].upper()] if named else Content.OTHER
        if "word/document.xml" in archive.namelist():
            own = "docProps/app.xml" in archive.namelist() and OWN_WORD_MARK in start_of("docProps/app.xml")
            return Content.WORD if own else Content.WRITING
        sheets = re.findall(r'<(?:\w+:)?sheet [^>]*?name="([^"]*)"', start_of("xl/workbook.xml"))
        if sheets == [*RESULT_SHEETS, *(f"Table {number}" for number in range(1, len(sheets) - 1))]:
            return Content.RESULT
        if len(sheets) != 1:
            return Content.FORMULAS if sheets == FORMULA_SHEETS else Content.SHEETS
        # Once Excel has saved it, its text is elsewhere and it counts as the user's own workbook.
        headings = start_of("xl/worksheets/sheet1.xml").partition("</row>")[0]
        return Content.PREDICTIONS if re.search(f"<t>{PREDICTION_HEADING}</t>", headings) else Content.SHEET
