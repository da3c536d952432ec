"""From a path to the file's bytes."""

import gzip
import io
import stat
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.core.system import shared_opener
from engine.core.work import Work, blocks
from engine.readers import limits
from engine.readers.limits import Unreadable

PIECE = 8 * 2**20

_GZIP = b"\x1f\x8b"


def size_of(file: Path) -> int:
    with _opening():
        status = file.stat()
    if stat.S_ISDIR(status.st_mode):
        raise Unreadable("is a folder; choose a file inside it")
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("is not an ordinary file; save the table to a file and open that")
    return status.st_size


def is_packed(file: Path) -> bool:
    with _opened(file) as stream:
        return stream.read(len(_GZIP)) == _GZIP


def pieces_of(file: Path, size: int = PIECE) -> Generator[tuple[bytes, float], None, None]:
    """The file's bytes, unpacked if gzipped, each piece with the share of the file that has been read."""
    whole, packed = max(size_of(file), 1), is_packed(file)
    with _opened(file) as raw:
        stream = gzip.GzipFile(fileobj=raw) if packed else raw
        try:
            while piece := stream.read(size):
                yield piece, raw.tell() / whole
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise Unreadable("is damaged or incomplete and cannot be unpacked; get a new copy") from None


def load(file: Path, work: Work) -> bytes:
    """The file's bytes, unpacked if gzipped."""
    limits.check_size(size := size_of(file))
    if is_packed(file):
        return _unpack(file, size, work)
    if size <= PIECE:
        with _opened(file) as stream:
            return stream.read()
    whole = io.BytesIO(bytes(size))  # which is filled in place, and gives up its bytes without a copy

    def fill(span: slice) -> bool:
        with _opened(file) as stream, whole.getbuffer() as view:
            stream.seek(span.start)
            return stream.readinto(view[span]) == span.stop - span.start

    if not all(work.map(fill, blocks(size, PIECE))):
        raise Unreadable("changed while it was being read; wait until it is saved, and open it again")
    return whole.getvalue()


@contextmanager
def _opened(file: Path) -> Iterator[io.BufferedReader]:
    with _opening(), open(file, "rb", opener=shared_opener) as stream:
        yield stream


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise Unreadable("was not found; check its name and folder") from None
    except OSError:
        raise Unreadable(
            "could not be opened; close it in other programs, and check that you may read it and that its disk, "
            "network or OneDrive is connected"
        ) from None


def _unpack(file: Path, size: int, work: Work) -> bytes:
    unpacked = io.BytesIO()
    for piece, done in pieces_of(file):
        limits.check_size(unpacked.tell() + len(piece), " when unpacked")
        unpacked.write(piece)
        if unpacked.tell() >= 16 * PIECE:
            # At this rate it would far exceed the limit: say so before filling the memory.
            limits.check_size(int(unpacked.tell() / done / 2), " when unpacked")
            limits.check_packing(size, int(unpacked.tell() / done / 2))
        work.report(done)
    return unpacked.getvalue()
