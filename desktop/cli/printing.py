"""Tables for standard output, and notes for standard error."""

import sys
from collections.abc import Iterable, Sequence

import engine
from desktop.cli.reading_arguments import difference
from engine.tables.source import ReadAgain

LONGEST_HINT = 200


def print_table(rows: Sequence[Sequence[str]], on_right: Sequence[bool] = ()) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.rjust if each else str.ljust for each in on_right or [False] * len(widths)]
    for row in rows:
        print("  ".join(pad(cell, width) for cell, width, pad in zip(row, widths, pads, strict=True)).rstrip())


def print_notes(notes: Iterable[engine.Note], table: engine.Table | None = None) -> None:
    """Each with the arguments that give the other readings of the `table`."""
    sys.stdout.flush()
    for note in notes:
        others = [
            f" [{fix.label}: {added}]"
            for fix in note.fixes
            if table and table.source and isinstance(fix, ReadAgain)
            if 0 < len(added := difference(fix.source.options, table.source.options)) <= LONGEST_HINT
        ]
        print(f"{'Warning' if note.warning else 'Note'}: {note}{''.join(others)}", file=sys.stderr)
