"""Ordinary least squares by Householder QR."""

import numpy as np
from scipy import linalg

from engine.algorithms.algorithm import Algorithm, Fit, TrainingData
from engine.core.notes import Note
from engine.core.settings import Setting, Values
from engine.core.tasks import NUMBERS
from engine.core.work import Work, blocks
from engine.predictors.linear import Linear

# A column is redundant when the earlier ones explain all but this share of it.
REDUNDANT = 1e-10


def triangle(columns: list[np.ndarray], work: Work) -> np.ndarray:
    """R of the QR factorisation of these matrices side by side, taken a block of rows at a time."""
    width = sum(part.shape[1] for part in columns)
    pieces = blocks(len(columns[0]), max(4 * width, 100_000 // max(width, 1)))
    result = np.empty((0, width))
    for batch in blocks(len(pieces), 8):
        work.report(batch.start / len(pieces))
        parts = work.quiet().map(lambda rows: _r_factor(np.hstack([part[rows] for part in columns])), pieces[batch])
        result = _r_factor(np.vstack([result, *parts]))
    return result


def _r_factor(matrix: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def without_redundant(factor: np.ndarray, candidates: int, work: Work) -> tuple[np.ndarray, list[int]]:
    """Drop each of the first `candidates` columns that earlier ones explain. Gives the new R and those kept."""
    sizes = np.linalg.norm(factor, axis=0)
    kept: list[int] = []
    for column in range(candidates):
        place = len(kept)
        if place < len(factor) and abs(factor[place, place]) > REDUNDANT * sizes[column]:
            kept.append(column)
            continue
        work.check()
        corner = factor[place:, place:]
        factor = np.delete(factor, place, axis=1)
        if corner.shape[0] and corner.shape[1] > 1:
            factor[place:, place:] = linalg.qr_delete(np.eye(len(corner)), corner, 0, which="col")[1]
    return factor, kept


def fit_least_squares(data: TrainingData, settings: Values, work: Work) -> Fit:
    matrix, answers = data.matrix, data.answers
    rows, width = matrix.shape
    ones = np.ones((rows, int(settings["intercept"])))
    if rows < width + ones.shape[1]:
        return _smallest_exact_fit(data, settings["intercept"])
    factor, kept = without_redundant(triangle([ones, matrix, answers[:, None]], work), ones.shape[1] + width, work)
    rank, places = len(kept), np.array(kept, np.int64) + 1 - ones.shape[1]
    square = factor[:rank, :rank]

    solution = np.zeros(width + 1)
    solution[places] = linalg.solve_triangular(square, factor[:rank, rank])
    # One round of refinement wins back the digits that a large intercept costs.
    residuals = answers - matrix @ solution[1:] - solution[0]
    slope = np.append(residuals.sum(), residuals @ matrix)[places]
    if rank and np.abs(np.diag(square)).min() > 1e-4 * np.abs(square).max():
        solution[places] += linalg.cho_solve((square, False), slope)

    details = {"dropped": np.setdiff1d(np.arange(1, width + 1), places)}
    if rows > rank:
        spread = np.linalg.norm(factor[rank:, rank]) / np.sqrt(rows - rank)
        root = np.zeros((width + 1, 1, rank))
        root[places, 0] = spread * linalg.solve_triangular(square, np.eye(rank))
        details |= {"error_root": root, "freedom": np.array([rows - rank]), "residual_spread": np.array([spread])}
    predictor = Linear(solution[1:, None].copy(), solution[:1].copy())
    return Fit(predictor, details, redundancy_notes([data.names[place - 1] for place in details["dropped"]]))


def redundancy_notes(names: list[str]) -> tuple[Note, ...]:
    return (Note.of("redundant_terms_dropped", terms=names),) if names else ()


def _smallest_exact_fit(data: TrainingData, intercept: bool) -> Fit:
    """With fewer rows than coefficients, many fits are perfect; the one with the smallest weights is the tamest."""
    centre = data.matrix.mean(axis=0) * intercept
    level = data.answers.mean() * intercept
    weights = np.linalg.lstsq(data.matrix - centre, data.answers - level, rcond=REDUNDANT)[0]
    return Fit(Linear(weights[:, None], np.array([level - centre @ weights])))


LEAST_SQUARES = Algorithm(
    key="least_squares",
    label="Linear regression",
    family="Linear",
    tasks=NUMBERS,
    approach="direct",
    summary="Adds up the inputs, each times a coefficient, to make the squared errors least.",
    works_well="Choose it when effects are roughly straight lines and you want to report their size.",
    fit=fit_least_squares,
    coding=lambda settings: "reference" if settings["intercept"] else "uncentred",
    own_settings=(
        Setting(
            "intercept",
            "Intercept",
            "Turn it off only if the answer must be zero when all inputs are zero.",
            kind="flag",
            default=True,
        ),
    ),
    particulars="It is solved by QR. An input that earlier ones fully explain gets no coefficient; with fewer rows "
    "than inputs, the exact fit with the smallest coefficients is taken.",
    pictures=("coefficients",),
)
