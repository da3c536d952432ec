"""Telling whether there is work to lose."""

import weakref
from collections.abc import Iterable
from pathlib import Path

from desktop.session.document import Document
from engine.core import wording

Mark = tuple[object, ...]


def mark_of(document: Document) -> Mark:
    """Equal to an earlier one while the work is the same, whatever is on show. It keeps no table or run alive."""
    tables = tuple((_weakly([each.source, *each.steps]), each.position) for each in document.histories)
    to_predict = [] if document.table_to_predict is None else [document.table_to_predict]
    return tables, _weakly([*document.runs, *document.opened_models, *document.pins, *to_predict])


def _weakly(things: Iterable[object]) -> Mark:
    return tuple(map(weakref.ref, things))


def work_in(document: Document) -> str:
    """What opening the same files again would not bring back, as in '2 steps and 1 run'. Empty if nothing."""
    counts = {
        "pasted table": sum(document.paths[each] is None for each in document.histories),
        "step": sum(each.position for each in document.histories),
        "run": len(document.runs),
        "pinned picture": len(document.pins),
    }
    return wording.listed(wording.count(count, noun) for noun, count in counts.items() if count)


def stamp_of(path: Path) -> str:
    """Changes when the file does. Empty if there is none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
