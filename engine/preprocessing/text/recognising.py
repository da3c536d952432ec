"""Telling free text from names, addresses and codes."""

import re
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.sampling import sample_rows
from engine.preprocessing.text.tokens import STEM_MARK, UNSPACED, bags_of
from engine.tables.cells.spellings import matches
from engine.tables.column import Column

TEXTS_SAMPLED, CHARACTERS_SAMPLED = 600, 200
FEWEST_TEXTS = 20
# A category with more labels than this, most of them used once, may be comments among which “none” is common.
MOST_LABELS = 100
FEWEST_ROWS, FEWEST_RECURRING, LEAST_COVERED = 3, 3, 0.3
# The mean number of words that makes it prose. Names have capitals, where the script has any, and are short.
WORDS_IF_HEADED_SO, WORDS_IN_LOWER_CASE, WORDS_WITHOUT_CASE, WORDS_IN_CAPITALS, WORDS_IF_NAMES = 1.5, 2.5, 3.5, 6, 10
LONG_NAME_MARGIN, WORDS_NEVER_SHARED = 1.5, 10

_PROSE = re.compile(
    r"(?i)comment|komment|coment|review|descri|beschreib|text|note|remark|feedback|message|tweet|complaint|"
    r"summary|reason|headline|avis|评论|評論|コメント"
)
_WRITERS = re.compile(r"(?i)(?:review|comment|tweet)er")
_NAMES = re.compile(
    r"(?i)(?:names?|\bnom|nombre|\bnome|naam|address|adresse|street|mail|url|姓名|氏名|地址|住所)[\W\d]*$"
)


def wordiness(column: Column) -> Literal["prose", "words", ""]:
    """Prose is an input unless it is unticked. Other text with recurring words is read by them if it is ticked."""
    if "wordiness" not in column.memo:
        column.memo["wordiness"] = _judge(column)
    return column.memo["wordiness"]


def is_free_text(column: Column) -> bool:
    return wordiness(column) == "prose"


def holds_stock_remarks(column: Column) -> bool:
    """Comments rather than names, and short enough for different people to write the same."""
    if column.labels is None or not column.level_count or _NAMES.search(column.name) or _WRITERS.search(column.name):
        return False
    words, needed = _mean_words(column.name, _some_texts(column.labels))
    needed = 0 if _PROSE.search(column.name) else needed + LONG_NAME_MARGIN * ("?" not in column.name)
    return needed <= words < WORDS_NEVER_SHARED


def _some_texts(labels: pa.Array) -> pa.Array:
    return pc.utf8_slice_codeunits(labels.take(sample_rows(len(labels), TEXTS_SAMPLED, 0)), 0, CHARACTERS_SAMPLED)


def _judge(column: Column) -> Literal["prose", "words", ""]:
    labelled = column.kind == "category"
    if column.labels is None or column.style.separator or column.level_count <= MOST_LABELS * labelled:
        return ""
    if labelled and np.mean(column.label_counts() == 1) < 0.5:
        return ""
    texts = _some_texts(column.labels)
    if labelled and not matches(texts, r" |[^\x00-\x7f]").any():
        return ""
    words, needed = _mean_words(column.name, texts)
    if words < WORDS_IF_HEADED_SO and not (_PROSE.search(column.name) and not labelled):
        return ""
    if not _words_recur(texts):
        return ""
    return "prose" if words >= needed and column.level_count >= FEWEST_TEXTS else "" if labelled else "words"


def _mean_words(name: str, texts: pa.Array) -> tuple[float, float]:
    """How many they have, and how many prose of their look would."""
    pieces = pc.utf8_split_whitespace(texts).flatten()
    lower, upper = (np.count_nonzero(matches(pieces, rf"^\p{{{case}}}")) for case in ("Ll", "Lu"))
    words = np.count_nonzero(matches(pieces, r"^[^@/\d]*[\p{L}\p{So}]")) + 0.0
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        unspaced = pc.sum(pc.count_substring_regex(texts, f"[{UNSPACED}]")).as_py()
        thai = pc.sum(pc.count_substring_regex(texts, r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")).as_py()
        words = max(words, (unspaced - thai) / 2 + thai / 5)
    if _NAMES.search(name):
        needed: float = WORDS_IF_NAMES
    elif _PROSE.search(name):
        needed = WORDS_IF_HEADED_SO
    elif lower + upper < words / 2:
        needed = WORDS_WITHOUT_CASE
    else:
        needed = WORDS_IN_LOWER_CASE if lower >= upper else WORDS_IN_CAPITALS
    return words / len(texts), needed


def _words_recur(texts: pa.Array) -> bool:
    """Words that all have, as in “Order number 17”, tell no two apart."""
    bags = bags_of(texts)
    rows = np.bincount(bags.counts.indices, minlength=len(bags.terms))
    telling = (rows >= FEWEST_ROWS) & (rows < len(texts)) & matches(bags.terms, rf"^[^\d {STEM_MARK}]+$")
    return bool(telling.sum() >= FEWEST_RECURRING and np.mean(bags.counts @ (1.0 * telling) > 0) >= LEAST_COVERED)
