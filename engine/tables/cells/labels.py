"""Columns of labels: which cells are gaps, which are the same label, and whether they are categories or text."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells import gaps
from engine.tables.cells.alike import MOST_COMPARED_LABELS, alike_remarks
from engine.tables.cells.remarks import Other, Remark, Topic
from engine.tables.cells.spellings import Spellings, blanked, mask, matches, rewritten
from engine.tables.column import GAP_CODE, Column, Kind, Style

HANDFUL = 7
FEW_LABELS = 12

_LITERALLY = Other("Read as labels, not gaps", {"literal": True})
_TRIMMED = Topic("spaces_trimmed")
_UNBROKEN = Topic("no_break_spaces")
_NO_BREAK_SPACE = "[\u00a0\u2007\u202f]"
_KEPT = Topic("gap_mark_kept")
TOTALS = Topic("total_rows_kept", warning=True)
TOTAL = re.compile(r"(?i)(?:sub-? ?|grand )?totals?:?|.+ (?:sub-?)?total|(?:sub-?)?total (?:for|of) .+")


def label_kind(distinct: int, filled: int) -> Kind:
    """Text is for names, free text and IDs, where most values occur once."""
    return "text" if (distinct > FEW_LABELS and distinct * 2 > filled) or distinct == filled > HANDFUL else "category"


def label_column(spellings: Spellings, labels: pa.Array, kind: Kind | None = None) -> Column:
    """`labels` holds a label, or null for a gap, for each spelling."""
    if not labels.null_count and labels.equals(spellings.written) and not spellings.remarks:
        distinct = Column.from_distinct(spellings.name, labels)
    else:
        distinct = Column.from_labels(spellings.name, "category", labels)
    kind = kind or label_kind(distinct.level_count, spellings.rows(~distinct.gaps))
    return replace(distinct, kind=kind, data=spellings.spread(distinct.data, GAP_CODE))


def read_labels(
    spellings: Spellings, file_gaps: frozenset[str] = frozenset(), kind: Kind | None = None, literal: bool = False
) -> tuple[Column, list[Remark], bool]:
    """Also says whether `file_gaps`, the marks that mean a gap in the file's other columns, could matter."""
    texts, unbroken = spellings.texts, []
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        unbroken = spellings.remark(_UNBROKEN, matches(texts, _NO_BREAK_SPACE))
        texts = _composed(pc.replace_substring_regex(texts, _NO_BREAK_SPACE, " ") if unbroken else texts)
    empty = mask(pc.equal(texts, ""))
    marked, ambiguous = gaps.label_gap_marks(texts)
    if literal:
        marked = ambiguous = np.zeros(len(texts), bool)
    if ambiguous.any():
        ambiguous = ambiguous & ~_at_home(texts, ~(empty | marked | ambiguous))
        marked = marked | (ambiguous & mask(pc.is_in(texts, value_set=pa.array(file_gaps, pa.string()))))
    column = label_column(spellings, blanked(texts, empty | marked), kind)
    if (ambiguous & marked).any():
        column = replace(column, style=Style(gap_marks=_listed(texts, ambiguous & marked)))
    kept = ambiguous & ~marked
    remarks = [
        *spellings.remarks,
        *unbroken,
        *spellings.remark(gaps.READ_AS_GAPS, marked, _LITERALLY),
        *spellings.remark(_KEPT, kept, Other("Read as gaps", {"gap_marks": _listed(texts, kept)})),
        *spellings.remark(_TRIMMED, mask(pc.not_equal(spellings.texts, spellings.written)) & ~empty & ~marked),
    ]
    if column.level_count <= MOST_COMPARED_LABELS:
        remarks += alike_remarks(column) + _totals(column)
    return column, remarks, bool(ambiguous.any())


def _listed(texts: pa.Array, which: np.ndarray) -> tuple[str, ...]:
    return tuple(sorted(set(texts.filter(pa.array(which)).to_pylist()))) if which.any() else ()


def _at_home(texts: pa.Array, ordinary: np.ndarray) -> np.ndarray:
    """NA among codes such as EU, and a minus beside a plus, are labels like the others."""
    among_codes = ordinary.any() and matches(texts, r"^[A-Z]{2,5}$")[ordinary].mean() > 0.5
    beside_plus = matches(texts, r"^\++$").any()
    return (mask(pc.equal(texts, "NA")) & among_codes) | (matches(texts, "^-+$") & beside_plus)


def _composed(texts: pa.Array) -> pa.Array:
    """macOS stores é as e and an accent; both spellings are one label."""
    split = matches(texts, r"[\x{300}-\x{36f}\x{3099}\x{309a}\x{1160}-\x{11ff}]")
    return rewritten(texts, split, lambda text: unicodedata.normalize("NFC", text))


def _totals(column: Column) -> list[Remark]:
    at = [code for code, label in enumerate(column.levels) if TOTAL.fullmatch(label)]
    return [Remark(TOTALS, column.name, int(column.label_counts()[at].sum()), column.levels[at[0]])] if at else []
