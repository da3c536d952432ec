"""Cells that list several choices, as the answers to “tick all that apply” do."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.tables.cells.spellings import matches
from engine.tables.cells.words import NONE_CHOSEN
from engine.tables.column import Column, loose_name

SEPARATORS = (";", "|", "\n", ",", "+", "/")
SAMPLED_LABELS = 400
FEWEST_LISTS = 3
MOST_WORDS = 8
# A row's choices are the bits of one number, which a spreadsheet must hold exactly.
MOST_CHOICES = 48


def split(label: str, separators: str) -> list[str]:
    pieces = () if label == NONE_CHOSEN else re.split(f"[{re.escape(separators)}]", label)
    return [piece.strip() for piece in pieces if piece.strip()]


def separator_of(column: Column) -> str:
    """What stands between the choices in a cell, if the column holds any."""
    assert column.labels is not None
    labels = column.labels.take(np.arange(0, column.level_count, column.level_count // SAMPLED_LABELS + 1))
    listing = matches(labels, r"[;|\n,+/]")
    if listing.sum() < FEWEST_LISTS or matches(labels, r"[.!?]$").mean() > 0.5:
        return ""
    texts = labels.to_pylist()
    return next((mark for mark in SEPARATORS if _are_choices([split(text, mark) for text in texts], mark)), "")


def _are_choices(cells: Sequence[list[str]], mark: str) -> bool:
    """A few choices combine freely. In “Smith, Ann” or “Yes, often”, each piece keeps to its own place."""
    lists = [cell for cell in cells if len(cell) > 1]
    if (
        len(lists) < max(FEWEST_LISTS, len(cells) / 4)
        or sum(len(set(cell)) < len(cell) for cell in lists) > len(lists) / 20
    ):
        return False
    if mark in "+/" and len({len(cell) for cell in cells}) == 1:  # a ratio, a route or a genotype
        return False
    counts = Counter(piece for cell in cells for piece in cell)
    first, later = {cell[0] for cell in cells if cell}, {piece for cell in lists for piece in cell[1:]}
    usual = counts.most_common(MOST_CHOICES)
    free = sum(count for piece, count in usual if piece in first and piece in later)
    short = np.median([len(piece.split()) for piece in counts]) <= MOST_WORDS
    numbers = all(piece.isdecimal() for piece in counts)
    if numbers and (mark in "+/" or any(len(piece) > 2 for piece in counts)):
        return False
    return bool(short and len(counts) < len(cells) and free >= 0.4 * counts.total())


def choices_of(column: Column) -> tuple[str, ...]:
    """The commonest first, each as it is most often spelt."""
    if not column.style.separator or column.continuous:
        return ()
    counts: Counter[str] = Counter()
    for label, rows in zip(column.levels, column.label_counts().tolist(), strict=True):
        counts.update(dict.fromkeys(split(label, column.style.separator), rows))
    spelt: dict[str, str] = {}
    for choice, _ in counts.most_common():
        spelt.setdefault(loose_name(choice), choice)
    return tuple(spelt.values())[:MOST_CHOICES]
