"""From a path to the file's bytes."""

import gzip
import io
import stat
import zlib
from pathlib import Path

from engine.core.system import shared_opener
from engine.core.work import Work
from engine.readers import limits
from engine.readers.limits import Unreadable

PIECE = 16 * 2**20


def load(file: Path, work: Work) -> bytes:
    """The file's bytes, unpacked if gzipped."""
    try:
        status = file.stat()
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable("is a folder; choose a file inside it")
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("is not an ordinary file; save the table to a file and open that")
        limits.check_size(status.st_size)
        with open(file, "rb", opener=shared_opener) as stream:
            data = stream.read()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise Unreadable("was not found; check its name and folder") from None
    except OSError:
        raise Unreadable("could not be opened; close it in other programs and check that you may read it") from None
    return _unpack(data, work) if data.startswith(b"\x1f\x8b") else data


def _unpack(packed: bytes, work: Work) -> bytes:
    source, unpacked = io.BytesIO(packed), io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=source) as stream:
            while piece := stream.read(PIECE):
                limits.check_size(unpacked.tell() + len(piece), " when unpacked")
                unpacked.write(piece)
                done = source.tell() / len(packed)
                if unpacked.tell() >= 8 * PIECE:
                    # At this rate it would far exceed the limit: say so before filling the memory.
                    limits.check_size(int(unpacked.tell() / done / 2), " when unpacked")
                    limits.check_packing(len(packed), int(unpacked.tell() / done / 2))
                work.report(done)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("is damaged or incomplete and cannot be unpacked; get a new copy") from None
    return unpacked.getvalue()
