"""Makes a Linux bundle smaller without changing any code that runs. Each step checks that for itself."""

import filecmp
import os
import re
import struct
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from contents import linked_by

TOOLS = ("as", "ld", "nm", "objdump", "strip")
# Each of Arrow's modules asks for these, though only those that the bundle leaves out call them.
NEVER_CALLED = re.compile(r"libarrow_(dataset|substrait)\.so")
# In a 64-bit ELF file: where the list of segments is, how many it has, and one of them.
ELF_HEADER, ELF_SEGMENT = struct.Struct("<32xQ16xH6x"), struct.Struct("<2I6Q")


def _segments(library: Path) -> list[tuple[tuple[int, ...], bytes]]:
    """All that the system reads of it. The file's header is left out, as it also says where the symbols are."""
    contents = library.read_bytes()
    start, count = ELF_HEADER.unpack_from(contents)
    segments = ELF_SEGMENT.iter_unpack(contents[start : start + count * ELF_SEGMENT.size])
    return [(each, contents[max(each[2], ELF_HEADER.size) : each[2] + each[5]]) for each in segments]


def strip(library: Path) -> None:
    """Unless that would move or change what is loaded, as it does in some libraries that were patched for a wheel."""
    stripped = library.with_name(f"{library.name}.stripped")
    subprocess.run(["strip", "--strip-unneeded", "-o", stripped, library], check=True, stderr=subprocess.DEVNULL)
    if _segments(stripped) == _segments(library):
        stripped.replace(library)
    else:
        stripped.unlink()


def _symbols(library: Path, which: str) -> set[str]:
    lines = subprocess.check_output(["nm", "--dynamic", "--portability", which, library], text=True).splitlines()
    return {re.split("[ @]", line)[0] for line in lines}


def empty(unused: list[Path], others: list[Path]) -> None:
    """An empty library of the same name satisfies those that ask for it."""
    offered = {library.name: _symbols(library, "--defined-only") for library in unused}
    for library in others:
        for name in offered.keys() & linked_by(str(library)):
            if offered[name] & _symbols(library, "--undefined-only"):
                sys.exit(f"{library.name} calls {name}; take that out of NEVER_CALLED in {__file__}.")
    with tempfile.TemporaryDirectory() as folder:
        nothing = Path(folder, "nothing.o")
        subprocess.run(["as", "--noexecstack", "-o", nothing, os.devnull], check=True)
        for library in unused:
            subprocess.run(["ld", "-shared", "-soname", library.name, "-o", library, nothing], check=True)


def link_copies(libraries: list[Path]) -> None:
    """Two wheels may bring the same library."""
    namesakes = defaultdict(list)
    for library in libraries:
        namesakes[library.name].append(library)
    for first, *others in namesakes.values():
        for other in others:
            if filecmp.cmp(first, other, shallow=False):
                other.unlink()
                other.symlink_to(os.path.relpath(first, other.parent))


def shrink(folder: Path) -> None:
    libraries = sorted(file for file in folder.rglob("*.so*") if ".so" in file.suffixes and not file.is_symlink())
    unused = [library for library in libraries if NEVER_CALLED.match(library.name)]
    empty(unused, [library for library in libraries if library not in unused])
    for library in libraries:
        strip(library)
    link_copies(libraries)
