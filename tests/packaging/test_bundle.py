import ast
import ctypes
import importlib
import io
import os
import plistlib
import re
import shutil
import struct
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from PySide6.QtGui import QImageReader

from engine.tables.cells import locales

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "packaging" / "bundle"
with_binutils = pytest.mark.skipif(sys.platform != "linux" or not shutil.which("ld"), reason="needs Linux's binutils")


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module


def test_only_libraries_that_nothing_kept_needs_go_with_an_unused_file(load):
    needs = {
        "plugins/platformthemes/libqgtk3.so": {"libgtk.so", "libpng.so", "libffi.so"},
        "libgtk.so": {"libpng.so"},
        "plugins/platforms/libqxcb.so": {"libpng.so"},
        "libpng.so": {"libffi.so"},
        "libffi.so": set(),
        "llvmlite/loaded_by_name.so": set(),
    }
    links = [("libgtk.so", "elsewhere/libgtk.so", "SYMLINK"), ("resources/style.qss", "style.qss", "DATA")]
    binaries, data = load("contents").trimmed([(name, name, "BINARY") for name in needs], links, needs.get)
    assert [entry[0] for entry in binaries] == list(needs)[2:]
    assert data == links[1:]


def test_a_framework_of_macos_goes_whole_or_stays_whole(load):
    def framework(name):
        folder = f"PySide6/Qt/lib/{name}.framework"
        return [f"{folder}/{part}" for part in (f"Versions/A/{name}", "Versions/A/Resources/Info.plist", "Resources")]

    network, gui = framework("QtNetwork"), framework("QtGui")
    needs = {"plugins/generic/libqtuio.dylib": {"QtNetwork", "QtGui"}, "plugins/platforms/libqcocoa.dylib": {"QtGui"}}
    needs |= {network[0]: set(), gui[0]: set()}
    others = [(name, name, "DATA") for name in network[1:] + gui[1:]]
    binaries, data = load("contents").trimmed([(name, name, "BINARY") for name in needs], others, needs.get)
    assert [entry[0] for entry in binaries + data] == ["plugins/platforms/libqcocoa.dylib", *gui]


def test_an_abridged_locale_gives_the_same_words(load, tmp_path, monkeypatch):
    def words(name):
        found = locales.Vocabulary(name)
        return found.months, found.weekdays, found.fillers, found.magnitudes, found.symbols, found.currencies

    for name in ("ru", "de_CH", "ar"):
        whole, source = words(name), locales.resolve_locale_filename(name)
        _, copy, _ = load("contents").abridged((f"babel/locale-data/{name}.dat", source, "DATA"), tmp_path)
        with monkeypatch.context() as patch:
            patch.setattr(locales, "resolve_locale_filename", {name: copy}.get)
            assert words(name) == whole and Path(copy).stat().st_size < Path(source).stat().st_size


def test_of_the_fonts_and_picture_formats_only_those_in_use_stay(load):
    kept = ["qtawesome/fonts/materialdesignicons6-webfont-6.9.96.ttf", "PySide6/Qt/plugins/imageformats/libqtiff.so"]
    left = ["qtawesome/fonts/materialdesignicons5-webfont-5.9.55.ttf", "PySide6/Qt/plugins/imageformats/libqwebp.so"]
    assert [name for name in kept + left if load("contents").is_unused((name, name, "DATA"))] == left


def test_test_tools_stay_out_and_what_dependencies_need_stays_in(load):
    contents = load("contents")
    foreign = set(contents.foreign_modules(contents.needed_by(["numba", "pandas", "PySide6-Essentials"])))
    assert {"pytest", "sklearn", "mypy"} <= foreign
    assert not {"llvmlite", "dateutil", "shiboken6", "PySide6", "engine", "desktop"} & foreign
    assert {"desktop", "desktop.__main__", "engine.readers.child"} <= set(contents.own_modules())


def test_every_resource_is_taken_but_the_pages_for_developers(load, tmp_path, monkeypatch):
    contents = load("contents")
    monkeypatch.setattr(contents, "FOR_DEVELOPERS", tmp_path / contents.FOR_DEVELOPERS.relative_to(contents.ROOT))
    monkeypatch.setattr(contents, "ROOT", tmp_path)
    (tmp_path / "resources/docs/developing").mkdir(parents=True)
    for name in ("style.qss", "docs/index.md", "docs/developing/architecture.md"):
        (tmp_path / "resources" / name).touch()
    taken = {Path(folder, Path(file).name).as_posix() for file, folder in contents.resources()}
    assert taken == {"resources/style.qss", "resources/docs/index.md"}


def test_nothing_that_we_import_is_left_out(load):
    """Even within a function, where loading every module would not show it."""
    imported = set()
    for file in (*(ROOT / "engine").rglob("*.py"), *(ROOT / "desktop").rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {f"{package}{each.name}." for each in node.names}
    left_out = tuple(f"{module}." for module in load("contents").UNUSED_MODULES)
    assert "scipy.spatial.distance.pdist." in imported
    assert [name for name in imported if name.startswith(left_out)] == ["onnx.onnx_ml_pb2."]
    assert Path(load("contents").onnx_schema()[0]).is_file()  # which goes in alone
    hollow = tuple(f".{name}." for names in load("stand_ins").STAND_INS.values() for name in names)
    assert [name for name in imported if name.endswith(hollow)] == []


@with_binutils
def test_a_library_is_stripped_only_if_what_is_loaded_stays_the_same(load, tmp_path):
    site = Path(np.__file__).parents[1]
    plain = Path(shutil.copy(next(site.glob("numba/_helperlib*.so")), tmp_path))
    patched = Path(shutil.copy(next(site.glob("numpy.libs/libgfortran*")), tmp_path))
    size, contents = plain.stat().st_size, patched.read_bytes()
    for library in (plain, patched):
        load("shrinking").strip(library)
    assert plain.stat().st_size < size and ctypes.CDLL(plain).PyInit__helperlib
    assert patched.read_bytes() == contents and sorted(tmp_path.iterdir()) == sorted([plain, patched])


@with_binutils
def test_a_library_is_emptied_only_if_nothing_calls_it(load, tmp_path):
    arrow = Path(pa.__file__).parent
    library = Path(shutil.copy(next(arrow.glob("libarrow_substrait.so.*")), tmp_path))
    with pytest.raises(SystemExit, match=r"_substrait.* calls libarrow_substrait"):
        load("shrinking").empty([library], list(arrow.glob("_substrait.*.so")))
    load("shrinking").empty([library], list(arrow.glob("_csv.*.so")))
    assert library.stat().st_size < 100_000
    subprocess.run([sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", library], check=True)


WITH_OTHER_ICU_DATA = """
import ctypes, sys
ctypes.CDLL(sys.argv[1])
from PySide6.QtCore import QCollator, QLocale, QStringDecoder
assert [line.split()[-1] for line in open("/proc/self/maps") if "libicudata" in line][-1] == sys.argv[1]
assert QCollator(QLocale("sv")).compare("ä", "z") > 0 > QCollator(QLocale("de")).compare("ä", "z")
assert QLocale("tr").toUpper("i") == "İ" and QStringDecoder("Shift_JIS").isValid()
"""


@with_binutils
def test_qt_sorts_and_converts_with_what_is_kept_of_icu(load, tmp_path):
    whole = next(Path(metadata.distribution("PySide6-Essentials").locate_file("PySide6/Qt/lib")).glob("libicudata.*"))
    library = Path(shutil.copy(whole, tmp_path))
    load("shrinking").abridge_icu(library)
    assert library.stat().st_size < whole.stat().st_size / 2
    subprocess.run([sys.executable, "-c", WITH_OTHER_ICU_DATA, library], check=True)


@with_binutils
def test_only_true_copies_become_links(load, tmp_path):
    libraries = [tmp_path / folder / "lib.so" for folder in "abc"]
    for library, contents in zip(libraries, ("same", "same", "else"), strict=True):
        library.parent.mkdir()
        library.write_text(contents)
    load("shrinking").link_copies(libraries)
    assert libraries[1].readlink() == Path("../a/lib.so") and libraries[2].read_text() == "else"


def test_the_notices_are_those_of_the_files_that_went_in(load):
    text = load("notices").text_for([np.__file__])
    assert f"numpy {metadata.version('numpy')}" in text and "NumPy Developers" in text
    assert "Thai Open Source Software Center" in text  # of expat, within Python
    assert "\npytest " not in text and "HarfBuzz" not in text


@pytest.mark.parametrize(
    ("name", "holders"),
    [
        ("PySide6-Essentials", ["GNU LESSER GENERAL", "International Business Machines", "Behdad Esfahbod", "Hazel"]),
        ("scipy", ["The OpenBLAS Project", "GCC RUNTIME LIBRARY EXCEPTION", "HiGHS", "Boost Software License"]),
        ("pandas", ["Keith Goodman", "Attractive Chaos"]),
        ("pyarrow", ["Daan Leijen", "Daniel Stenberg"]),
        ("python-calamine", ["Johann Tuffe", "WHATWG"]),
        ("pyqtgraph", ["Creative Commons"]),
        ("PySide6-Essentials", ["Sam Leffler"]),
        ("QtAwesome", ["Pictogrammers", "Apache License"]),
        ("pyreadstat", ["Evan Miller"]),
        ("lxml", ["Infrae", "Daniel Veillard", "Mark Adler", "Fredrik Lundh", "GNU LESSER GENERAL"]),
        ("statsmodels", ["Jonathan E. Taylor", "Roger Lew"]),
        ("Babel", ["Unicode, Inc."]),
    ],
)
def test_a_notice_covers_the_code_of_others_within_the_wheel(load, name, holders):
    _, text = load("notices").of_distribution(metadata.distribution(name), compiled=False)
    assert [holder for holder in holders if holder not in text] == []


def test_every_dependency_has_a_notice_and_was_checked_at_its_version(load):
    contents, notices = load("contents"), load("notices")
    for distribution in map(metadata.distribution, contents.needed_by(contents.requirements())):
        compiled = any(notices.LIBRARY.search(file.name) for file in distribution.files)
        assert len(notices.of_distribution(distribution, compiled)[1]) > 20


def test_a_library_without_a_notice_stops_the_build(load, tmp_path):
    with pytest.raises(SystemExit, match=r"libstray\.so\.2 has no notice"):
        load("notices").text_for([tmp_path / "libstray.so.2"])
    with pytest.raises(SystemExit, match=r"scikit-learn \S+ may hold compiled code of others"):
        load("notices").text_for(file.locate() for file in metadata.files("scikit-learn"))


@with_binutils
@pytest.mark.skipif(not Path("/usr/share/doc/libxcb-cursor0/copyright").is_file(), reason="needs Debian's notices")
def test_a_library_of_the_system_brings_its_packages_notice(load):
    text = load("notices").text_for([next(Path("/usr/lib").glob("*/libxcb-cursor.so.0"))])
    assert "\nlibxcb-cursor0\n" in text and "Michael Stapelberg" in text


def test_qt_reads_the_icons_for_windows_and_macos(load, qapp, tmp_path):
    systems = load("systems")
    systems.write_icons(tmp_path)
    for name, sizes in (("fitscope.ico", systems.ICO_SIZES), ("fitscope.icns", systems.ICNS_SIZES.values())):
        reader = QImageReader(str(tmp_path / name))
        images = [reader.jumpToImage(place) and reader.read() for place in range(reader.imageCount())]
        assert sorted(image.width() for image in images) == sorted(sizes)
        assert all(image.pixelColor(image.width() // 2, image.width() // 12).name() == "#1769aa" for image in images)
    contents = (tmp_path / "fitscope.icns").read_bytes()
    assert struct.unpack(">I", contents[4:8]) == (len(contents),)


def test_only_our_own_files_are_claimed_outright(load):
    systems = load("systems")
    claims = dict(re.findall(r'} (\w+) ".*" (\d)', systems.installer_facts()))
    assert [kind for kind, own in claims.items() if own == "1"] == ["fsmodel", "fsproject"] and "csv" in claims
    kinds = plistlib.loads(plistlib.dumps(systems.macos_properties()))["CFBundleDocumentTypes"]
    owned = [kind["CFBundleTypeExtensions"] for kind in kinds if kind["LSHandlerRank"] == "Owner"]
    assert owned == [["fsmodel"], ["fsproject"]]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux's C compiler")
def test_the_single_file_unpacks_once_and_clears_away_the_build_before(load, tmp_path):
    def build(version):
        (program := tmp_path / "fitscope" / "fitscope").parent.mkdir(exist_ok=True)
        program.write_text(f'#!/bin/sh\nprintf "%s|" {version} "$FITSCOPE_SINGLE_FILE" "$@"; exit 3')
        program.chmod(0o755)
        archive = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "fitscope")
        load("make").write_single_file(Path(archive), single)

    def run():
        environment = {"HOME": str(tmp_path / "my home"), "PATH": os.defpath}
        done = subprocess.run([single, "a b", "$HOME"], env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr[:9]

    single = tmp_path / "l'été $1"
    for version in ("old", "new"):
        build(version)
        assert run() == (3, f"{version}|{single}|a b|$HOME|", "Unpacking")
        assert run() == (3, f"{version}|{single}|a b|$HOME|", "")
        assert len(list(tmp_path.glob("my home/.cache/Fitscope/programs/*/*"))) == 1
    build("cut short")
    single.write_bytes(single.read_bytes()[:-20])
    assert run()[:2] == (1, "")


def test_the_entry_runs_a_module_as_python_would():
    rows = io.BytesIO()
    np.save(rows, np.array([[0.0], [1.0], [5.0]]))
    command = [sys.executable, FOLDER / "entry.py", "-P", "-m", "engine.algorithms.clusters.linkage", "single"]
    answer = subprocess.check_output(command, input=rows.getvalue(), env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert np.load(io.BytesIO(answer))[:, 2].tolist() == [1, 4]
