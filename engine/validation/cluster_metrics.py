"""How well clusters stand apart."""

import numpy as np

from engine.algorithms.clusters.kmeans import k_means
from engine.core import wording
from engine.core.sampling import sample_rows
from engine.core.work import Work, blocks

MOST_ROWS_EXACT = 5_000
ROWS_SAMPLED = 2_000
ROWS_PER_BLOCK = 256
# Where Kaufman and Rousseeuw draw their lines.
STRENGTHS = ((0.7, "stand well apart"), (0.5, "are fairly distinct"), (0.25, "overlap"), (-1.1, "largely overlap"))
CLEAR_LEAD = 0.04


def judged_rows(rows: int, seed: int) -> np.ndarray:
    return sample_rows(rows, rows if rows <= MOST_ROWS_EXACT else ROWS_SAMPLED, seed)


def silhouettes(matrix: np.ndarray, labels: np.ndarray, work: Work) -> np.ndarray:
    """For each row, how much nearer it is to its own cluster than to the next, from -1 to 1; 0 if it is alone."""
    labels = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(labels)
    if len(sizes) < 2:
        return np.zeros(len(labels))
    centred, members = matrix - matrix.mean(axis=0), np.eye(len(sizes))[labels]
    norms = np.einsum("ij,ij->i", centred, centred)

    def summed(block: slice) -> np.ndarray:
        squares = (-2 * centred[block]) @ centred.T
        squares += norms
        squares += norms[block, None]
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares) @ members

    totals = np.concatenate(work.map(summed, blocks(len(labels), ROWS_PER_BLOCK)))
    own = totals[members > 0] / np.maximum(sizes[labels] - 1, 1)
    other = np.where(members > 0, np.inf, totals / sizes).min(axis=1)
    return np.where(sizes[labels] > 1, (other - own) / np.maximum(np.maximum(own, other), 1e-300), 0)


def score_clusters(matrix: np.ndarray, labels: np.ndarray, seed: int, work: Work) -> dict[str, float]:
    sizes = np.maximum(np.bincount(labels), 1)
    total = between = 0.0
    for values in matrix.T:
        centred = values - values.mean()
        total += centred @ centred
        between += (np.bincount(labels, centred) ** 2 / sizes).sum()
    some = judged_rows(len(matrix), seed)
    return {
        "silhouette": float(silhouettes(matrix[some], labels[some], work).mean()),
        "explained": float(between / total) if total else 0.0,
        "within_squares": float(max(total - between, 0.0)),
    }


def formless_scores(matrix: np.ndarray, count: int, seed: int, work: Work) -> dict[str, float]:
    """What k-means gets on a single normal cloud with the same covariance, in which there is nothing to find."""
    some = matrix[sample_rows(len(matrix), ROWS_SAMPLED, seed)]
    spreads = np.linalg.svd(some - some.mean(axis=0), compute_uv=False)
    draws = []
    for draw in range(5 if len(some) < 500 else 1):
        cloud = np.random.default_rng([seed, draw]).normal(size=(len(some), len(spreads))) * spreads
        draws.append(score_clusters(cloud, k_means(cloud, count, 5, seed, work.quiet()).labels, seed, work.quiet()))
    return {name: float(np.mean([each[name] for each in draws])) for name in ("silhouette", "explained")}


def density_verdict(count: int, noise: int, rows: int, scores: dict[str, float]) -> str:
    """The silhouette rewards round clusters, so it does not decide the wording."""
    scattered = f"{wording.count(noise, 'row')} ({wording.percent(noise / rows)}) {'is' if noise == 1 else 'are'}"
    rest = f"{scattered if noise else 'No row is'} noise"
    if count == 1:
        return f"The rows form just one mass, with no separate groups at this radius. {rest}."
    silhouette = f"silhouette {scores['silhouette']:.2f}, which favours round clusters"
    return f"The rows crowd into {count} clusters with thinner space between them ({silhouette}). {rest}."


def cluster_verdict(count: int, scores: dict[str, float], formless: dict[str, float]) -> str:
    silhouette = scores["silhouette"]
    strength = next(words for lowest, words in STRENGTHS if silhouette > lowest)
    text = f"The {count} clusters {strength} (silhouette {silhouette:.2f})"
    if not formless:
        return f"{text}."
    doubt = "" if silhouette > formless["silhouette"] + CLEAR_LEAD else ", so these may not be natural groups"
    return f"{text}; cutting up one formless cloud gets {formless['silhouette']:.2f}{doubt}."
