"""A distinct name for every column, and the part of a survey's long heading that is the column's own."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.core.notes import Note
from engine.tables.column import loose_name

# Fewer columns, or a shorter question, may be a measurement and its units.
FEWEST_IN_A_GRID, SHORTEST_QUESTION = 3, 20
_GRID_HEADING = re.compile(r"(?s)([^\[]*\S) +\[(.+)\]|(.*?[?:.]) - (.+)")


def question_and_part(heading: str) -> tuple[str, str]:
    """Of “Question [part]”, as Google Forms heads a grid, or Qualtrics' “Question? - part”. Or no question."""
    heading = heading.removesuffix(" - Selected Choice")  # Qualtrics' mark on a question with an “Other” box
    found = _GRID_HEADING.fullmatch(heading)
    return (found[1] or found[3], (found[2] or found[4]).strip()) if found else ("", heading)


def grid_names(headings: Sequence[str]) -> dict[str, str]:
    """The part in brackets, for each heading of a grid whose parts alone tell its columns from all others."""
    grids: dict[str, dict[str, str]] = {}
    for heading in headings:
        question, part = question_and_part(heading) if heading.endswith("]") else ("", heading)
        grids.setdefault(question, {})[heading] = part
    uses = Counter(loose_name(part) for grid in grids.values() for part in grid.values())
    return {
        heading: part
        for question, grid in grids.items()
        if len(question) >= SHORTEST_QUESTION and len(grid) >= FEWEST_IN_A_GRID
        if all(uses[loose_name(part)] == 1 and any(map(str.isalpha, part)) for part in grid.values())
        for heading, part in grid.items()
    }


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
