"""A table of an SQLite file. Views, virtual tables and computed columns would run the file's SQL, so none is read."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from engine.core.work import Work
from engine.readers import limits
from engine.readers.apart import call_apart
from engine.readers.grid import Grid
from engine.readers.sheets import chosen_sheet, other_sheets
from engine.readers.typed import cells_of_objects
from engine.tables.source import Source

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"
_STORED_COLUMNS = "SELECT name FROM pragma_table_xinfo(?) WHERE hidden IN (0, 3)"


def recognises(data: bytes, source: Source) -> bool:
    return data.startswith(b"SQLite format 3\0")


def read_grid(data: bytes, source: Source, work: Work, most_bytes: int | None) -> Grid:
    # From a copy, so that the user's file is neither locked nor changed. Its latest rows may be in the log beside it.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy, log = Path(folder, "copy"), Path(f"{source.path}-wal")
        copy.write_bytes(data)
        logged = log.stat().st_size if log.is_file() else 0
        if logged:
            limits.check_size(logged)
            shutil.copyfile(log, f"{copy}-wal")
        return call_apart(_read, copy, source, size=len(data) + logged, work=work)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _read(path: Path, source: Source) -> Grid:
    with closing(sqlite3.connect(path)) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        database.executescript("PRAGMA trusted_schema = OFF; PRAGMA query_only = ON")
        sizes = {
            name: database.execute(f"SELECT count(*) FROM {_quoted(name)}").fetchone()[0]
            for (name,) in database.execute(_TABLES).fetchall()
        }
        tables = sorted(sizes, key=lambda name: -sizes[name])
        table = chosen_sheet(tables, source, "table")
        names = [name for (name,) in database.execute(_STORED_COLUMNS, [table])]
        limits.check_shape(sizes[table], len(names), sizes[table] * len(names))
        rows = database.execute(f"SELECT {', '.join(map(_quoted, names))} FROM {_quoted(table)} NOT INDEXED").fetchall()
    columns = [(name, *cells_of_objects([row[place] for row in rows])) for place, name in enumerate(names)]
    notes = other_sheets(table, tables, source, "table")
    return Grid.of_columns(columns, form="SQLite", sheet=table, sheets=tuple(tables), notes=notes)
