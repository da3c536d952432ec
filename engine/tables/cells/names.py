"""A distinct name for every column."""

from collections.abc import Sequence

from engine.core.notes import Note


def distinct_names(written: Sequence[str]) -> tuple[list[str], list[Note]]:
    """Blank names are numbered by position and repeats get a suffix, never taking a name that another column has."""
    taken = set(written)
    used: set[str] = set()
    last_suffix: dict[str, int] = {}
    names: list[str] = []
    blank: list[str] = []
    repeated: list[str] = []
    for position, original in enumerate(written, 1):
        name = stem = original or f"Column {position}"
        if not original or original in used:
            while name in taken:
                last_suffix[stem] = last_suffix.get(stem, 1) + 1
                name = f"{stem} ({last_suffix[stem]})"
            taken.add(name)
            (repeated if original else blank).append(name)
        used.add(name)
        names.append(name)
    groups = {"unnamed_columns": blank, "repeated_names": repeated}
    return names, [Note.of(code, group, count=len(group)) for code, group in groups.items() if group]
