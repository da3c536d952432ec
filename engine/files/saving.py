"""Writing a file whole or not at all, and CSV files that are safe to open in a spreadsheet."""

import contextlib
import errno
import os
import secrets
import stat
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from engine.errors import InputError
from engine.wording import quoted
from engine.work import Work, blocks

Values: TypeAlias = pa.Array | pa.ChunkedArray

# Without it, Excel reads the file in the computer's old code page.
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
CELLS_AT_A_TIME = 500_000
FORMULA_START = r"^[=+\-@\t\r]"
HARMLESS = r"^(-|[+-](\d+([.,]\d+|[ \x{a0}\x{202f}]\d{3})*[.,]?|[.,]\d+)([eE][+-]?\d+)?[ \x{a0}]?%?)$"
LARGEST_EXACT_WHOLE = 2**53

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
    errno.ENAMETOOLONG: "the name is too long; choose a shorter one",
    errno.EINVAL: BAD_NAME,
    errno.EILSEQ: BAD_NAME,
}
OTHER_CAUSE = "the disk did not accept it; check that the disk is connected, or choose another folder"


def write_whole(path: str | os.PathLike[str], write: Callable[[BinaryIO], object]) -> None:
    """Let `write` fill a new file, which replaces any at `path` only once it is complete and on the disk."""
    try:
        _write_and_rename(path, write)
    except OSError as error:
        cause = CAUSES.get(error.errno or 0, OTHER_CAUSE)
        raise InputError(f"Could not save {quoted(Path(path).name or path)} because {cause}.") from error


def _write_and_rename(path: str | os.PathLike[str], write: Callable[[BinaryIO], object]) -> None:
    if "\0" in os.fspath(path):
        raise OSError(errno.EINVAL, "")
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
        temporary.replace(target)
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


def write_csv(path: str | os.PathLike[str], columns: Sequence[tuple[str, Values]], work: Work | None = None) -> None:
    """Gaps and NaN are empty. Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    work = work or Work()
    headings = _defused(pa.array([heading for heading, _ in columns], pa.string())).to_pylist()
    rows = len(columns[0][1]) if columns else 0

    def write(file: BinaryIO) -> None:
        file.write(BYTE_ORDER_MARK)
        for block in blocks(rows, CELLS_AT_A_TIME // max(len(columns), 1)) or [slice(0, 0)]:
            work.report(block.start / max(rows, 1))
            cells = [_cells(values[block]) for _, values in columns]
            if len(cells) == 1:
                # A lone gap would be a blank line, which readers skip.
                cells = [cells[0].cast(pa.string()).fill_null("")]
            # Arrow would hide why a write failed, so it fills a buffer and we write that.
            buffer = pa.BufferOutputStream()
            options = pyarrow.csv.WriteOptions(include_header=block.start == 0)
            pyarrow.csv.write_csv(pa.Table.from_arrays(cells, headings), buffer, options)
            file.write(buffer.getvalue())
        work.report(1)

    write_whole(path, write)


def _cells(values: Values) -> Values:
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if pa.types.is_integer(values.type):
        return values
    if pa.types.is_floating(values.type):
        values = pc.if_else(pc.is_nan(values), None, values)
        largest = pc.max(pc.abs(values)).as_py() or 0
        if largest <= LARGEST_EXACT_WHOLE and pc.all(pc.equal(pc.floor(values), values)).as_py():
            # Arrow would write a long whole number with an exponent.
            return values.cast(pa.int64(), safe=False)
        if largest < float("inf"):
            return values
    return _defused(values.cast(pa.large_string()))


def _defused(texts: Values) -> Values:
    risky = pc.match_substring_regex(texts, FORMULA_START)
    if not pc.any(risky).as_py():
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def as_spreadsheet_text(cells: Iterable[str]) -> list[str]:
    """For the clipboard: the same guard against formulas that a CSV gets."""
    return _defused(pa.array(list(cells), pa.string())).to_pylist()


def refuse_to_replace(path: Path, sources: Iterable[Path | None]) -> None:
    """Where nobody can be asked first, a result may not take the place of a file that it is made from."""
    for source in sources:
        with contextlib.suppress(OSError):
            if source is not None and path.samefile(source):
                raise InputError(f"Saving to {path.name} would replace a file that is being read; choose another name.")
