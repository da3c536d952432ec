"""Texts cut into terms: words, their stems and pairs of neighbouring words, in any script."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.tables.cells.spellings import matches, rewritten
from engine.tables.column import Column

if TYPE_CHECKING:
    from scipy import sparse

MOST_CHARACTERS = 10_000
LONGEST_WORD = 40
STEM_LETTERS, STEM_MARK = 4, "…"
# Stands for any punctuation. No pair reaches across it.
BREAK = "."

# Where no spaces part the words, each character or Thai syllable is one, and most real words are then pairs.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_ALONE = rf"[\x{{1f1e6}}-\x{{1f1ff}}]{{2}}|[เ-ไເ-ໄ]?[{UNSPACED}\p{{So}}]\p{{M}}*[ะาະາ]*"
# Optional vowel points of Hebrew and Arabic, invisible joiners, and the variants of an emoji.
_IGNORED = (
    r"[\x{591}-\x{5bd}\x{5bf}\x{5c1}\x{5c2}\x{640}\x{64b}-\x{652}\x{670}\x{ad}\x{200c}-\x{200f}\x{fe00}-\x{fe0f}"
    r"\x{1f3fb}-\x{1f3ff}]"
)
_WEB_ADDRESS = r"\b(?:https?://|www\.)[!-~]+"
# A letter to Unicode, so that “don't” stays whole while “l'hôtel” parts.
_APOSTROPHE = "ʼ"


@dataclass(frozen=True, eq=False)
class Bags:
    """`counts[text, term]` says how often a text has one of the `terms`."""

    terms: pa.Array
    counts: sparse.csr_array


def is_cut_short(column: Column) -> bool:
    return (pc.max(pc.utf8_length(column.labels)).as_py() or 0) > MOST_CHARACTERS


def words_of(texts: pa.Array) -> pa.ListArray:
    """Each text's words and breaks, in lower case and one Unicode form. Some entries are empty."""
    texts = pc.utf8_slice_codeunits(texts.cast(pa.string()), 0, MOST_CHARACTERS)
    plain = pc.all(pc.string_is_ascii(texts)).as_py()
    if not plain:
        # Arrow can take letters apart, but does not put them together again.
        odd = matches(texts, r"[^\x00-\x7f]")
        texts = rewritten(texts, odd, lambda text: unicodedata.normalize("NFKC", text).replace("İ", "i").casefold())
        texts = pc.replace_substring_regex(texts, _IGNORED, "")
    texts = pc.replace_substring_regex(pc.ascii_lower(texts), _WEB_ADDRESS, " link ")
    texts = pc.replace_substring_regex(texts, r"['’](?:s|(t|re|ve|ll|d|m))\b", _APOSTROPHE + r"\1")
    texts = pc.replace_substring_regex(texts, rf"{_APOSTROPHE}\B|['’-]", " ")
    texts = pc.replace_substring_regex(texts, r"[^\p{L}\p{M}\p{N}\p{So} \t]+", f" {BREAK} ")
    return pc.ascii_split_whitespace(texts if plain else pc.replace_substring_regex(texts, _ALONE, r" \0 "))


def readable(words: pa.Array) -> pa.Array:
    return pc.replace_substring(words, _APOSTROPHE, "'")


def stems_of(words: pa.Array) -> pa.Array:
    """The first letters of each longer word, by which its rarer forms count too. Null for the rest."""
    stems = pc.binary_join_element_wise(pc.utf8_slice_codeunits(words, 0, STEM_LETTERS), STEM_MARK, "")
    return pc.if_else(pc.match_substring_regex(words, rf"^[\p{{L}}\p{{M}}]{{{STEM_LETTERS},}}$"), stems, None)


def bags_of(texts: pa.Array) -> Bags:
    from scipy import sparse  # a table with no free text shows without it

    lists = words_of(texts)
    encoded, owners = lists.flatten().dictionary_encode(), lists.value_parent_indices().to_numpy()
    words, codes = encoded.dictionary, encoded.indices.to_numpy().astype(np.int64)
    lengths = pc.utf8_length(words).to_numpy()
    filled = (lengths > 0)[codes]
    codes, owners = codes[filled], owners[filled]
    real = ((lengths <= LONGEST_WORD) & pc.not_equal(words, BREAK).to_numpy(zero_copy_only=False))[codes]
    paired = np.flatnonzero(real[:-1] & real[1:] & (owners[:-1] == owners[1:]))
    pairs = pa.array(codes[paired] * len(words) + codes[paired + 1]).dictionary_encode()
    first, second = np.divmod(pairs.dictionary.to_numpy(), max(len(words), 1))
    unspaced = matches(words, rf"^[{UNSPACED}]")
    gaps = pc.if_else(pa.array(unspaced[first] & unspaced[second]), "", " ")
    joined = pc.binary_join_element_wise(words.take(first), words.take(second), gaps)
    stems = stems_of(readable(words)).dictionary_encode()
    stem_codes = stems.indices.fill_null(-1).to_numpy()[codes]
    stemmed, terms = real & (stem_codes >= 0), pa.concat_arrays([words, joined, stems.dictionary])
    rows = np.concatenate([owners[real], owners[paired], owners[stemmed]]).astype(np.int32)
    places = codes[real], len(words) + pairs.indices.to_numpy(), len(words) + len(joined) + stem_codes[stemmed]
    columns = np.concatenate(places).astype(np.int32)
    counts = sparse.csr_array((np.ones(len(rows), np.uint16), (rows, columns)), shape=(len(texts), len(terms)))
    return Bags(readable(terms), counts)
