"""What Windows and macOS need to know of the program: its icon, and the files that it opens."""

import struct
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

from desktop.platform.locations import ICONS
from desktop.platform.system_links import OWN_TYPES, TABLE_TYPES
from engine.version import __version__

ICO_SIZES = (16, 24, 32, 48, 64, 256)
ICNS_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}
IDENTIFIER = "org.fitscope.Fitscope"


def png(size: int) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICONS / "fitscope.svg")).render(painter)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def write_icons(folder: Path) -> None:
    """Qt writes both formats, but with one size only, which blurs at the others."""
    pictures = [png(size) for size in ICO_SIZES]
    index, offset = struct.pack("<3H", 0, 1, len(pictures)), 6 + 16 * len(pictures)
    for size, picture in zip(ICO_SIZES, pictures, strict=True):
        index += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    (folder / "fitscope.ico").write_bytes(index + b"".join(pictures))

    def chunk(kind: bytes, body: bytes) -> bytes:
        return kind + struct.pack(">I", len(body) + 8) + body

    chunks = b"".join(chunk(kind, png(size)) for kind, size in ICNS_SIZES.items())
    (folder / "fitscope.icns").write_bytes(chunk(b"icns", chunks))


def installer_facts(**facts: object) -> str:
    """What windows.nsi includes: the `facts` as constants, and a macro that goes through the types of file."""
    constants = [f'!define {name} "{value}"' for name, value in facts.items()]
    kinds = [
        f'  !insertmacro ${{action}} {kind.extension} "{kind.name}" {int(kind in OWN_TYPES)}'
        for kind in (*OWN_TYPES, *TABLE_TYPES)
    ]
    return "\n".join([*constants, "!macro ForEachType action", *kinds, "!macroend", ""])


def macos_properties() -> dict[str, Any]:
    return {
        "CFBundleVersion": __version__,
        "LSMinimumSystemVersion": "14.0",
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": kind.name,
                "CFBundleTypeExtensions": [kind.extension],
                "CFBundleTypeIconFile": "fitscope.icns",
                "CFBundleTypeRole": "Editor" if kind in OWN_TYPES else "Viewer",
                "LSHandlerRank": "Owner" if kind in OWN_TYPES else "Alternate",
            }
            for kind in (*OWN_TYPES, *TABLE_TYPES)
        ],
    }
