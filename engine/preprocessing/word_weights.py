"""Learning the weights of terms, by ridge regression on TF-IDF.

Each fold of the training rows is scored by weights from the others, so the method that follows sees scores as good as
those of new rows, and no better. New rows get the mean of the folds' weights.
"""

import hashlib
from dataclasses import replace

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.optimize import isotonic_regression

from engine.core.sampling import sample_rows
from engine.core.splitting import RowStructure
from engine.core.work import Work
from engine.preprocessing.inputs import Input, Raw
from engine.preprocessing.target_statistics import Supervision
from engine.preprocessing.text.corpus import Counter, recurring_terms
from engine.preprocessing.text.scores import Steps, WordScores, tf_idf
from engine.tables.cells.spellings import matches

# A rarer term may be somebody's name, and a saved model lists its terms.
FEWEST_ROWS = 3
# With this many subjects, one subject's rows count as one.
FEWEST_GROUPS = 30
MOST_TERMS, MOST_CLASSES, FOLDS = 50_000, 30, 5
# The rows that teach are limited in number, in their scores, and in their terms.
MOST_ROWS, MOST_SCORES, MOST_ENTRIES = 100_000, 600_000, 6_000_000
# Pairs outnumber words, and each says less.
PAIR_WEIGHT = 0.7
PENALTIES = (16.0, 4.0, 1.0, 0.25)
TOLERANCE, MOST_ITERATIONS = 0.02, 40
PRIOR_ROWS, LEAST_RELEVANCE = 5, 0.1
MOST_STEPS, ROWS_PER_STEP = 100, 10
MOST_REMEMBERED = 2_000_000


def fit_texts(
    raw: Raw, inputs: tuple[Input, ...], supervision: Supervision | None, stepped: bool, work: Work
) -> tuple[tuple[WordScores, ...], dict[int, np.ndarray]]:
    """For the inputs that are text. Also gives the scores of the training rows, by their source."""
    words, scores = [], {}
    for source in (place for place, each in enumerate(inputs) if each.kind == "text"):
        fitted, sums = _unlearned(source), np.zeros((len(raw), 1))
        if supervision:
            fitted, sums = _remembered(inputs[source], raw[:, source], source, supervision, work.quiet())
            fitted = _with_steps(fitted, sums, supervision) if stepped else fitted
        words.append(fitted)
        scores[source] = fitted.stepped(sums)
    return tuple(words), scores


def _remembered(
    text: Input, keys: np.ndarray, source: int, supervision: Supervision, work: Work
) -> tuple[WordScores, np.ndarray]:
    """A search or a blend fits many methods on the same rows, and the words are the same for all."""
    digest = hashlib.sha256(repr((source, supervision.classes, supervision.seed)).encode())
    for array in (keys, supervision.answers, supervision.structure.groups):
        digest.update(b"" if array is None else array.tobytes())
    if (fit := text.memo.get(digest.digest())) is None:
        fit = _fit_word_scores(keys, source, supervision, work)
        if sum(each.weights.size + sums.size for each, sums in (fit, *list(text.memo.values()))) > MOST_REMEMBERED:
            text.memo.clear()
        text.memo[digest.digest()] = fit
    return fit


def _unlearned(source: int) -> WordScores:
    """Gives every text 0."""
    nothing = pa.array([], pa.string()), np.zeros(0), np.zeros((0, 1))
    return WordScores(source, *nothing, np.zeros(1), np.zeros(0, np.int64), np.zeros(1))


def _fit_word_scores(
    keys: np.ndarray, source: int, supervision: Supervision, work: Work
) -> tuple[WordScores, np.ndarray]:
    """With the sums of the training rows, in which no row has seen its own answer."""
    targets, classes = _targets(supervision)
    rows = _teachers(keys, targets.shape[1], supervision.seed, work)
    groups = RowStructure(supervision.structure.groups).take(rows)
    terms = recurring_terms(keys[rows], FEWEST_ROWS, MOST_TERMS, work)
    counts = Counter(terms).counts(keys[rows], work)
    if groups.groups is not None and groups.groups.max() + 1 >= FEWEST_GROUPS:
        members = sparse.csr_array((np.ones(len(rows)), (groups.groups, np.arange(len(rows)))))
        shared = np.flatnonzero(np.bincount((members @ counts).indices, minlength=len(terms)) >= FEWEST_ROWS)
        terms, counts = terms.take(shared), counts[:, shared]
    if not len(terms):
        return _unlearned(source), np.zeros((len(keys), 1))
    rarities = 1 + np.log((1 + len(rows)) / (1 + np.bincount(counts.indices, minlength=len(terms))))
    rarities[matches(terms, " ")] *= PAIR_WEIGHT
    folds = np.empty(len(rows), np.int64)
    for fold, split in enumerate(replace(supervision, answers=targets[rows], structure=groups).folds(FOLDS)):
        folds[split.test] = fold
    weights, intercepts, unseen = _cross_fitted(tf_idf(counts, rarities), targets[rows], folds, work)
    fitted = WordScores(source, terms, rarities, weights, intercepts, classes, _correlations(unseen, targets[rows]))
    sums, others = np.empty(targets.shape), np.delete(np.arange(len(keys)), rows)
    sums[rows], sums[others] = unseen, fitted.sums(keys[others], work)
    return fitted, sums


def _with_steps(fitted: WordScores, sums: np.ndarray, supervision: Supervision) -> WordScores:
    """Trees would chase the noise along a score, so it is cut only where the answers do rise (isotonic regression)."""
    steps = []
    for scores, target in zip(sums.T, _targets(supervision)[0].T, strict=False):
        count = int(np.clip(len(scores) // ROWS_PER_STEP, 2, MOST_STEPS))
        cuts = np.unique(np.quantile(scores, np.arange(1, count) / count, method="lower"))
        cuts = cuts[cuts < scores.max()]
        bins = np.searchsorted(cuts, scores)
        sizes = np.bincount(bins)
        starts = isotonic_regression(np.bincount(bins, target) / sizes, weights=sizes).blocks[:-1]
        values = np.add.reduceat(np.bincount(bins, scores), starts) / np.add.reduceat(sizes, starts)
        above = np.sort(scores)[np.cumsum(sizes)[starts[1:] - 1]]
        steps.append(Steps((cuts[starts[1:] - 1] + above) / 2, values))
    return replace(fitted, steps=tuple(steps))


def _targets(supervision: Supervision) -> tuple[np.ndarray, np.ndarray]:
    """Standardised columns, and the class of each if there are several."""
    answers, classes = supervision.answers, np.zeros(0, np.int64)
    if supervision.classes > 2:
        classes = np.sort(np.argsort(-np.bincount(answers), kind="stable")[:MOST_CLASSES])
        columns = 1.0 * (answers[:, None] == classes)
    elif answers.ndim == 2:  # each event less the hazard that its row had run up: the martingale residual
        places = np.unique(answers[:, 0], return_inverse=True)[1]
        at_risk = np.cumsum(np.bincount(places)[::-1])[::-1]
        columns = (answers[:, 1] - np.cumsum(np.bincount(places, answers[:, 1]) / at_risk)[places])[:, None]
    else:
        columns = answers[:, None] / (np.abs(answers).max() or 1.0)
    spreads = columns.std(axis=0)
    return (columns - columns.mean(axis=0)) / np.where(spreads > 0, spreads, 1), classes


def _teachers(keys: np.ndarray, scores: int, seed: int, work: Work) -> np.ndarray:
    most = min(MOST_ROWS, MOST_SCORES // scores)
    if len(keys) > (few := 2_000):
        some = keys[:few]
        entries = Counter(recurring_terms(some, 2, MOST_TERMS, work)).counts(some, work).nnz
        most = min(most, max(few, MOST_ENTRIES * few // (entries + 1)))
    return sample_rows(len(keys), most, seed)


def _cross_fitted(
    matrix: sparse.csr_array, targets: np.ndarray, folds: np.ndarray, work: Work
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean weights and intercepts, and out-of-fold scores, under the penalty that makes those best.

    Every fold and target is one column of the same few sparse products.
    """
    (rows, width), count = targets.shape, folds.max() + 1
    taught = np.repeat(folds[:, None] != np.arange(count), width, axis=1).astype(np.float32)
    matrix, sizes = matrix.astype(np.float32), taught.sum(axis=0)
    means = (np.tile(targets, count) * taught).sum(axis=0) / sizes
    centred = ((np.tile(targets, count) - means) * taught).astype(np.float32)
    scales = _relevance(matrix, centred, taught)

    def product(weights: np.ndarray) -> np.ndarray:
        work.check()
        sums = matrix @ (weights * scales)
        return scales * (matrix.T @ (taught * (sums - (sums * taught).sum(axis=0) / sizes)))

    wanted = scales * (matrix.T @ centred)
    solution, enough = np.zeros_like(wanted), TOLERANCE**2 * _dots(wanted, wanted)
    tried: list[tuple[float, np.ndarray, np.ndarray, np.ndarray]] = []
    for penalty in PENALTIES:
        residual = wanted - product(solution) - penalty * solution if tried else wanted
        direction, size = residual, _dots(residual, residual)
        for _ in range(MOST_ITERATIONS):  # conjugate gradients
            if not (going := size > enough).any():
                break
            moved = product(direction) + penalty * direction
            step = np.divide(size, _dots(direction, moved), out=np.zeros_like(size), where=going)
            solution, residual = solution + step * direction, residual - step * moved
            before, size = size, _dots(residual, residual)
            direction = residual + np.divide(size, before, out=np.zeros_like(size), where=going) * direction
        weights = (solution * scales).astype(float)
        sums = matrix @ (solution * scales)
        # The folds' own means are left out, as they would run against the answers that were held back.
        intercepts = -(sums * taught).sum(axis=0, dtype=float) / sizes
        unseen = (sums + intercepts).reshape(rows, count, width)[np.arange(rows), folds]
        merit = float(_correlations(unseen, targets).mean())
        if tried and merit <= tried[-1][0]:
            break
        tried = [(merit, weights.reshape(-1, count, width).mean(1), intercepts.reshape(count, width).mean(0), unseen)]
    return tried[0][1:]


def _relevance(matrix: sparse.csr_array, centred: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """A term that tells the answers apart by itself is penalised less, as in Wang and Manning's NBSVM."""
    present = sparse.csr_array((np.ones_like(matrix.data), matrix.indices, matrix.indptr), matrix.shape).T
    rows = present @ taught
    told = np.sqrt(np.abs(present @ centred) / (rows + PRIOR_ROWS) + LEAST_RELEVANCE)
    typical = np.sqrt((told**2 * rows).sum(axis=0) / np.maximum(rows.sum(axis=0), 1))
    return told / np.where(typical > 0, typical, 1)


def _dots(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", one, other)


def _correlations(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    scores, targets = scores - scores.mean(axis=0), targets - targets.mean(axis=0)
    sizes = np.sqrt(_dots(scores, scores) * _dots(targets, targets))
    return _dots(scores, targets) / np.where(sizes > 0, sizes, 1)
