"""Writing a file whole or not at all."""

import contextlib
import errno
import os
import secrets
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError
from engine.wording import quoted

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
