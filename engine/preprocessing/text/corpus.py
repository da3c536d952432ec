"""How texts travel in a raw matrix, which holds only numbers.

A text stands there as its key, a hash of its characters, so it is the same in every table, fold and process. The
text behind a key is in a `Corpus`, which lives as long as any column or input that has read it. None is ever saved.
"""

import threading
from collections.abc import Iterator
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from engine.core.work import Work, blocks
from engine.preprocessing.text.tokens import MOST_CHARACTERS, Bags, bags_of
from engine.tables.column import Column

# Cut into words at a time, between looks at Stop.
BYTES_IN_A_CHUNK = 1_000_000
# The one term of a gap, as leaving no comment can say something too.
NO_TEXT = "(no text)"
_GAP = Bags(pa.array([NO_TEXT]), sparse.csr_array(np.ones((1, 1), np.uint16)))


class Corpus:
    """Distinct texts. Each is cut into words once, when it or another of its chunk is first needed."""

    def __init__(self, texts: pa.Array, keys: np.ndarray) -> None:
        self.texts, self._order = texts, np.argsort(keys)
        self._keys = keys[self._order]
        sizes = np.minimum(pc.binary_length(texts).to_numpy(), 4 * MOST_CHARACTERS)
        firsts = np.flatnonzero(np.diff(np.cumsum(sizes) // BYTES_IN_A_CHUNK, prepend=-1))
        self._edges = np.append(firsts, len(texts))
        self._bags: dict[int, Bags] = {}
        self._lock = threading.Lock()
        _LIVE[id(self)] = self

    def places_of(self, keys: np.ndarray) -> np.ndarray:
        """-1 where it lacks the text."""
        at = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        return np.where(self._keys[at] == keys, self._order[at], -1)

    def chunks_at(self, places: np.ndarray) -> Iterator[tuple[np.ndarray, Bags, np.ndarray]]:
        """Some of the places, the bags that they are in, and their rows there."""
        chunks = np.searchsorted(self._edges, places, "right") - 1
        for chunk in np.unique(chunks).tolist():
            start, some = self._edges[chunk], np.flatnonzero(chunks == chunk)
            with self._lock:
                if chunk not in self._bags:
                    self._bags[chunk] = bags_of(self.texts[start : self._edges[chunk + 1]])
            yield some, self._bags[chunk], places[some] - start


_LIVE: WeakValueDictionary[int, Corpus] = WeakValueDictionary()


def _found(keys: np.ndarray) -> tuple[list[tuple[np.ndarray, Corpus, np.ndarray]], np.ndarray]:
    """Some of the keys, with their corpus and their places in it; and those that no corpus has."""
    found, left = [], np.flatnonzero(~np.isnan(keys))
    for reference in _LIVE.valuerefs():
        if len(left) and (corpus := reference()):
            places = corpus.places_of(keys[left])
            if (known := places >= 0).any():
                found.append((left[known], corpus, places[known]))
                left = left[~known]
    return found, left


def read_texts(column: Column) -> tuple[np.ndarray, list[Corpus]]:
    """Each row's key, or NaN. Whoever keeps the keys longer than the column must keep the corpora too."""
    if "texts" not in column.memo:
        # In the order of the rows, so that a block of rows needs few chunks.
        codes = pd.unique(column.data[~column.gaps])
        assert column.labels is not None
        texts, keys = column.labels.take(codes), np.full(column.level_count + 1, np.nan)
        for block in blocks(len(texts), 2_000):
            hashes = pd.util.hash_array(texts[block].to_numpy(zero_copy_only=False), categorize=False)
            keys[codes[block]] = hashes >> np.uint64(11)  # as many bits as a float holds
        found, new = _found(keys[codes])
        corpora = [corpus for _, corpus, _ in found]
        column.memo["texts"] = keys, corpora + ([Corpus(texts.take(new), keys[codes[new]])] if len(new) else [])
    keys, corpora = column.memo["texts"]
    return keys[column.data], corpora


def text_of(key: float) -> str:
    ((_, corpus, places),), _ = _found(np.array([key]))
    return corpus.texts[places[0]].as_py()


def _bags_behind(keys: np.ndarray, work: Work) -> Iterator[tuple[np.ndarray, Bags, np.ndarray]]:
    found, lost = _found(keys)
    assert not len(lost), "a corpus was let go before its keys"
    gaps = np.flatnonzero(np.isnan(keys))
    yield gaps, _GAP, np.zeros(len(gaps), np.int64)
    done = len(gaps)
    for own, corpus, places in found:
        for some, bags, rows in corpus.chunks_at(places):
            done += len(some)
            work.report(done / len(keys))
            yield own[some], bags, rows


def _stacked(parts: list[tuple[np.ndarray, sparse.csr_array]]) -> sparse.csr_array:
    """Each part's rows at their places. Terms are put in order, so that sums do not depend on the chunks."""
    order = np.argsort(np.concatenate([places for places, _ in parts]))
    whole = sparse.vstack([part for _, part in parts], format="csr")[order]
    whole.sort_indices()
    return whole


def _renumbered(counts: sparse.csr_array, places: np.ndarray, width: int) -> sparse.csr_array:
    """Terms whose place is -1 are dropped."""
    columns = places[counts.indices]
    kept = columns >= 0
    starts = np.append(0, np.cumsum(kept))[counts.indptr].astype(np.int32)
    return sparse.csr_array((counts.data[kept], columns[kept], starts), shape=(counts.shape[0], width))


def recurring_terms(keys: np.ndarray, fewest: int, most: int, work: Work) -> pa.Array:
    """Of the terms in at least `fewest` of these rows, the `most` commonest, in alphabetical order."""
    tables = []
    for _, bags, rows in _bags_behind(keys, work):
        tally = np.bincount(bags.counts[rows].indices, minlength=len(bags.terms))
        tables.append(pa.table({"term": bags.terms, "rows": tally}).filter(pa.array(tally > 0)))
    totals = pa.concat_tables(tables).group_by("term", use_threads=False).aggregate([("rows", "sum")])
    totals = totals.filter(pc.greater_equal(totals["rows_sum"], fewest))
    return totals.sort_by([("rows_sum", "descending"), ("term", "ascending")])["term"][:most].combine_chunks().sort()


class Counter:
    """Counts these terms in any texts."""

    def __init__(self, terms: pa.Array) -> None:
        self._terms = terms
        self._places: WeakKeyDictionary[Bags, np.ndarray] = WeakKeyDictionary()

    def counts(self, keys: np.ndarray, work: Work) -> sparse.csr_array:
        parts = []
        for some, bags, rows in _bags_behind(keys, work):
            if bags not in self._places:
                self._places[bags] = pc.index_in(bags.terms, value_set=self._terms).fill_null(-1).to_numpy()
            parts.append((some, _renumbered(bags.counts[rows], self._places[bags], len(self._terms))))
        return _stacked(parts)
