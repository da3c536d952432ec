"""Labels that seem to be spellings of one another. They are only ever pointed out, or suggested for merging."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

import numpy as np

from engine.tables.cells.remarks import Remark, Topic
from engine.tables.column import Column

MOST_COMPARED_LABELS = 2_000
LONGEST_CODE = 2
RARE_SHARE = 0.05
MOST_LABELS_BESIDE_A_PAIR = 3

ALIKE = Topic("alike_labels", warning=True, most_separate=6)
_PAIRS = (("yes", "no"), ("male", "female"), ("true", "false"), ("left", "right"))


def alike_labels(column: Column) -> dict[str, str]:
    """Each label that would change, commonest first, with the one that it would become."""
    return _meant(dict(zip(column.levels, column.label_counts().tolist(), strict=True)))


def _meant(counts: Mapping[str, int]) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    labels = sorted(counts, key=lambda label: -counts[label])
    for label in labels:
        groups.setdefault(_bare(label).casefold(), []).append(label)
    careless = any(len(key) > LONGEST_CODE and len(group) > 1 for key, group in groups.items())
    meant = {}
    for key, (usual, *others) in groups.items():
        for label in others:
            # In very short labels, such as the genotypes Aa and AA, capitals are meant.
            slip = careless or _bare(label) == _bare(usual) or counts[label] < RARE_SHARE * counts[labels[0]]
            if slip or len(key) > LONGEST_CODE:
                meant[label] = usual
    for pair in _PAIRS:
        meant |= _as_pair(pair, groups)
    return {label: meant[label] for label in labels if meant.get(label, label) != label}


def _bare(label: str) -> str:
    """Without spaces or a last full stop. The space of “1 12” stays, or that would be “11 2”."""
    text = " ".join(unicodedata.normalize("NFKC", label).split())
    return re.sub(r"(?<!\d) | (?!\d)", "", text).removesuffix(".")


def _as_pair(pair: Iterable[str], groups: dict[str, list[str]]) -> dict[str, str]:
    """N is “no” only in a column that has both answers, and little else that N could stand for."""
    sides = {word: [*groups.get(word, ()), *groups.get(word[0], ())] for word in pair}
    rest = groups.keys() - {key for word in sides for key in (word, word[0])}
    if not all(sides.values()) or len(rest) > MOST_LABELS_BESIDE_A_PAIR:
        return {}
    if any(key.startswith(word[0]) for key in rest for word in sides if word[0] in groups and key.isalpha()):
        return {}
    if not any(word in groups and word[0] in groups for word in sides):
        return {label: side[0] for side in sides.values() for label in side}
    written = {label for word in sides for label in groups.get(word, ())}
    case = next((case for case in (str.lower, str.upper) if all(case(each) == each for each in written)), str.title)
    return {label: case(word) for word, side in sides.items() for label in side}


def alike_rows(column: Column) -> np.ndarray:
    changing = alike_labels(column) if column.kind == "category" and column.level_count <= MOST_COMPARED_LABELS else {}
    if not changing:
        return np.zeros(len(column), bool)
    return np.array([*(label in changing for label in column.levels), False])[column.data]


def alike_remarks(column: Column) -> list[Remark]:
    all_differ = len({_bare(label).casefold() for label in column.levels}) == column.level_count
    if column.kind != "category" or (all_differ and not _meant(dict.fromkeys(column.levels, 1))):
        return []  # whatever the counts, which take a pass over the rows
    rows = alike_rows(column)
    return [Remark(ALIKE, column.name, int(rows.sum()), column.text_at(int(rows.argmax())))] if rows.any() else []
