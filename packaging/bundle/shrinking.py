"""Makes a Linux bundle smaller without changing any code that runs."""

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

from desktop.platform.bundle import NOTICES

TOOLS = ("as", "ld", "nm", "objcopy", "objdump", "strip")
# Each of Arrow's modules asks for these, though only those that the bundle leaves out call them.
NEVER_CALLED = re.compile(r"libarrow_(dataset|substrait)\.so")
# Qt asks ICU to sort and to convert text. These are its rules for breaking lines, and each locale's words.
UNUSED_BY_QT = re.compile(rb"\w+/(brkitr|curr|lang|rbnf|region|translit|unit|zone)/|\w+/[a-z]{2,3}(_[A-Z\d]\w*)?\.res")
ICU_ENTRY, ICU_ALIGNMENT = struct.Struct("<2I"), 16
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


def _assemble(library: Path, source: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        part = Path(folder, "part.o")
        subprocess.run(["as", "--noexecstack", "-o", part], input=f"{source}\n", text=True, check=True)
        subprocess.run(["ld", "-shared", "-soname", library.name, "-o", library, part], check=True)


def empty(unused: list[Path], others: list[Path]) -> None:
    """An empty library of the same name satisfies those that ask for it."""
    offered = {library.name: _symbols(library, "--defined-only") for library in unused}
    for library in others:
        for name in offered.keys() & linked_by(str(library)):
            if offered[name] & _symbols(library, "--undefined-only"):
                sys.exit(f"{library.name} calls {name}; take that out of NEVER_CALLED in {__file__}.")
    for library in unused:
        _assemble(library, "")


def _icu_items(package: bytes) -> tuple[bytes, dict[bytes, bytes]]:
    """Its header, and its items by name. After the header come their count, and where each name and item starts."""
    start = struct.unpack_from("<H", package)[0]
    body = package[start:]
    entries = list(ICU_ENTRY.iter_unpack(body[4 : 4 + ICU_ENTRY.size * struct.unpack_from("<I", body)[0]]))
    ends = [*(item for _, item in entries[1:]), len(body)]
    spans = zip(entries, ends, strict=True)
    return package[:start], {body[name : body.index(0, name)]: body[item:end] for (name, item), end in spans}


def _icu_package(header: bytes, items: dict[bytes, bytes]) -> bytes:
    index, first_name = struct.pack("<I", len(items)), 4 + ICU_ENTRY.size * len(items)
    names = b"".join(name + b"\0" for name in items)
    names += bytes(-(first_name + len(names)) % ICU_ALIGNMENT)
    name_at, item_at = first_name, first_name + len(names)
    for name, item in items.items():
        index += ICU_ENTRY.pack(name_at, item_at)
        name_at, item_at = name_at + len(name) + 1, item_at + len(item)
    return b"".join([header, index, names, *items.values()])


def abridge_icu(library: Path) -> None:
    """The library of ICU's data is one symbol, which holds a package of files."""
    (symbol,) = _symbols(library, "--defined-only")
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "package")
        subprocess.run(["objcopy", "-O", "binary", "--only-section=.rodata", library, package], check=True)
        header, items = _icu_items(package.read_bytes())
        used = {name: item for name, item in items.items() if not UNUSED_BY_QT.match(name)}
        package.write_bytes(_icu_package(header, used))
        place = f".section .rodata; .balign {ICU_ALIGNMENT}; .globl {symbol}; .type {symbol}, %object"
        _assemble(library, f'{place}; {symbol}: .incbin "{package}"; .size {symbol}, . - {symbol}')


def link_copies(files: list[Path]) -> None:
    """Two wheels may bring the same library."""
    namesakes = defaultdict(list)
    for file in files:
        namesakes[file.name].append(file)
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
        if library.name.startswith("libicudata."):
            abridge_icu(library)
        strip(library)
    link_copies([*libraries, *sorted(folder.rglob(NOTICES.name))])
