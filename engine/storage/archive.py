"""The zip archive of versioned JSON and .npy arrays in which Fitscope stores things. Nothing in it is ever run."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any, BinaryIO, TypeVar

import numpy as np

from engine.core import system, wording
from engine.core.errors import InputError
from engine.core.integrity import IntegrityError, require
from engine.core.work import Work, blocks
from engine.storage import destinations
from engine.storage.destinations import write_whole
from engine.storage.records import ArrayAt, Arrays, flatten

Loaded = TypeVar("Loaded")
Build = Callable[[Any, ArrayAt], Loaded]

CONTENTS = "contents.json"
MOST_UNPACKED_BYTES = 16 * 2**30
MOST_JSON_BYTES = 512 * 2**20
# Parsed, JSON can take this many times its size.
JSON_GROWTH = 25
BYTES_PER_STEP = 2**22
KINDS = {"model": destinations.MODEL, "project": destinations.PROJECT}
UNREACHABLE = (
    "cannot be opened; check that it is a file that you may read, and that its disk, network or OneDrive is connected"
)
DAMAGE = (
    *(IntegrityError, zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, OverflowError),
    *(NotImplementedError, RuntimeError, OSError, SyntaxError, TokenError, IndexError, TypeError),
)


@dataclass(frozen=True)
class Format:
    """It writes `version`, and reads that and every earlier one."""

    noun: str
    version: int

    def write(
        self,
        path: Path,
        record: Any,
        work: Work,
        build: Build[object] | None = None,
        compress: bool = True,
        replace: bool = False,
    ) -> None:
        """With `build`, as for `read`, the record is first proved to open again, so no good file gives way to a bad."""
        KINDS[self.noun].check(path, replace)
        arrays = Arrays(work)
        contents = {"format": f"fitscope {self.noun}", "version": self.version, self.noun: flatten(record, arrays)}
        text = json.dumps(contents, allow_nan=False).encode()
        if arrays.unpacked_bytes + len(text) > MOST_UNPACKED_BYTES or len(text) > MOST_JSON_BYTES:
            raise InputError(
                f"Could not save {wording.quoted(path.name)} because it is more than a Fitscope {self.noun} may hold; "
                "use fewer rows or smaller models."
            )
        if build:
            build(json.loads(text)[self.noun], lambda place: arrays.distinct[place].view())
        total, done = max(sum(array.nbytes for array in arrays.distinct), 1), 0

        def fill(file: BinaryIO) -> None:
            nonlocal done
            method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
                with archive.open(CONTENTS, "w") as member:
                    member.write(text)
                for place, array in enumerate(arrays.distinct):
                    with archive.open(f"{place}.npy", "w", force_zip64=True) as member:
                        np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(array))
                        for piece in blocks(array.nbytes, BYTES_PER_STEP):
                            done += member.write(array.reshape(-1).view(np.uint8)[piece].data)
                            work.report(done / total)

        write_whole(path, fill)

    def read(self, path: Path, build: Build[Loaded], work: Work) -> Loaded:
        """`build` is given the stored record and a way to fetch its arrays, and refuses any fault."""
        free = system.free_memory_and_swap()
        try:
            file = _Stored(io.FileIO(path, opener=system.shared_opener))
        except FileNotFoundError:
            raise InputError(f"There is no file at {path}; check its name and folder.") from None
        except (OSError, ValueError):
            raise InputError(f"{path.name} {UNREACHABLE}.") from None
        try:
            with file, zipfile.ZipFile(file) as archive:
                return build(self._record(path, archive, free), self._fetcher(path, archive, free, work))
        except InputError:
            raise
        except MemoryError:
            raise InputError(
                f"{path.name} needs more memory than is free; close other programs, or open it on a larger computer."
            ) from None
        except DAMAGE:
            raise InputError(
                f"{path.name} is damaged or is not a Fitscope {self.noun}; use another copy, or save it again."
            ) from None

    def _record(self, path: Path, archive: zipfile.ZipFile, free: int) -> Any:
        members = archive.infolist()
        require(all(each.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members))
        unpacked, described = sum(each.file_size for each in members), archive.getinfo(CONTENTS).file_size
        if unpacked > MOST_UNPACKED_BYTES or described > MOST_JSON_BYTES:
            raise self._oversized(path)
        if unpacked + JSON_GROWTH * described > free:
            raise MemoryError
        with archive.open(CONTENTS) as member:  # asked for no size, zipfile inflates all before it looks at the claim
            contents = json.loads(member.read(described))
        require(isinstance(contents, dict) and contents.get("format") == f"fitscope {self.noun}")
        require(type(contents.get("version")) is int and contents["version"] >= 1)
        if contents["version"] > self.version:
            raise InputError(
                f"{path.name} is in {self.noun} format {contents['version']}, from a newer Fitscope, and this one "
                f"reads up to format {self.version}; update Fitscope to open it."
            )
        return contents[self.noun]

    def _fetcher(self, path: Path, archive: zipfile.ZipFile, free: int, work: Work) -> ArrayAt:
        """A member may be asked for many times, and each takes memory, so it is the asking that is counted."""
        total, fetched = sum(each.file_size for each in archive.infolist()), 0

        def fetch(place: int) -> np.ndarray:
            nonlocal fetched
            work.report(fetched / total)
            fetched += archive.getinfo(f"{place}.npy").file_size
            if fetched > MOST_UNPACKED_BYTES:
                raise self._oversized(path)
            if fetched > free:
                raise MemoryError
            return _read_array(archive, place, work)

        return fetch

    def _oversized(self, path: Path) -> InputError:
        return InputError(f"{path.name} unpacks to more than a Fitscope {self.noun} may hold; use another copy.")


class _Stored(io.BufferedReader):
    """zipfile would pass a disk that fails off as a damaged archive."""

    def read(self, size: int | None = -1, /) -> bytes:
        try:
            return super().read(size)
        except OSError:
            raise InputError(f"{Path(self.name).name} {UNREACHABLE}.") from None


def _read_array(archive: zipfile.ZipFile, place: int, work: Work) -> np.ndarray:
    """The header's claims are checked against the member's real size before any memory is set aside."""
    info = archive.getinfo(f"{place}.npy")
    with archive.open(info) as member:
        require(np.lib.format.read_magic(member) == (1, 0))
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(member)
        require(
            dtype.kind in "biuf" and not fortran and math.prod(shape) * dtype.itemsize == info.file_size - member.tell()
        )
        data = np.empty(info.file_size - member.tell(), np.uint8)
        for piece in blocks(len(data), BYTES_PER_STEP):
            work.check()
            data[piece] = np.frombuffer(member.read(piece.stop - piece.start), np.uint8)
    return data.view(dtype).reshape(shape)
