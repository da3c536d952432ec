# PyInstaller's specification, for all three systems. make.py runs it, once it has made the icons and the kernels.
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)
import contents
import kernels
import notices
import systems

from desktop.platform.bundle import NOTICES
from engine.version import __version__

ROOT = contents.ROOT
MADE = ROOT / "build"

found = Analysis(
    [str(Path(SPECPATH, "entry.py"))],
    pathex=[str(ROOT), SPECPATH],
    datas=[*contents.resources(), contents.onnx_schema(), (str(kernels.FOLDER), kernels.FOLDER.name)],
    hiddenimports=[*contents.own_modules(), *contents.HIDDEN_MODULES],
    runtime_hooks=[str(Path(SPECPATH, "before_qt.py"))],
    # python-docx reaches its templates through docx/parts/.., so that folder must exist.
    module_collection_mode={"docx.parts.hdrftr": "pyz+py"},
    optimize=2,  # the libraries' docstrings would take 5 MB
    excludes=[*contents.UNUSED_MODULES, *contents.foreign_modules(contents.needed_by(contents.requirements()))],
)
binaries, data = contents.trimmed(found.binaries, found.datas, contents.linked_by)
sources = [source for _, source, kind in (*binaries, *data, *found.pure, *found.scripts) if kind != "SYMLINK"]
(MADE / NOTICES.name).write_text(notices.text_for(sources), encoding="utf-8")
data = [*(contents.abridged(entry, MADE) for entry in data), (NOTICES.name, str(MADE / NOTICES.name), "DATA")]

modules = PYZ(found.pure)
icon = {"win32": str(MADE / "fitscope.ico"), "darwin": str(MADE / "fitscope.icns")}.get(sys.platform)
# A Windows program has either a console or none, so the command line is a second program there.
consoles = {"fitscope": sys.platform == "linux"} | ({"fitscope-cli": True} if sys.platform == "win32" else {})
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)
    for name, console in consoles.items()
]
folder = COLLECT(*programs, binaries, data, name="fitscope", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Fitscope.app",
        icon=icon,
        version=__version__,
        bundle_identifier=systems.IDENTIFIER,
        info_plist=systems.macos_properties(),
    )
