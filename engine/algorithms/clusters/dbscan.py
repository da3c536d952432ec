"""DBSCAN: clusters are the crowded regions, of any shape, and the rows between them are noise."""

import numpy as np

from engine.algorithms.algorithm import Algorithm, Cost, Fit, Size, TrainingData
from engine.algorithms.clusters.numbering import ALL_ALIKE, MOST_CLUSTERS
from engine.algorithms.clusters.radius import choose_radius
from engine.core import wording
from engine.core.errors import InputError
from engine.core.notes import Note
from engine.core.sampling import sample_rows
from engine.core.settings import Setting, Values
from engine.core.tasks import CLUSTERS
from engine.core.work import Work
from engine.predictors.reach import CoreRows, RadiusSearch

MOST_ROWS_FOR_RADIUS = 10_000
USUAL_FEWEST, MOST_FEWEST = 5, 30


def density_clusters(rows: np.ndarray, radius: float, fewest: int, work: Work) -> tuple[CoreRows, np.ndarray]:
    """With each row's cluster, the largest first and noise last."""
    keys, reach = np.zeros(len(rows), np.int64), f"a radius of {wording.number(radius)}"
    core = RadiusSearch(rows, keys, radius, work).counts(rows, fewest, work.part(0, 0.5)) >= fewest
    if not core.any():
        raise InputError(
            f"No row has {fewest:,} rows within {reach}, so all are noise; raise Radius, or leave it automatic."
        )
    cores = np.ascontiguousarray(rows[core])
    firsts = RadiusSearch(cores, keys, radius, work).components(work.part(0.5, 0.8))
    ranks = np.unique(firsts, return_inverse=True)[1].astype(np.int32)
    if (count := int(ranks.max()) + 1) > MOST_CLUSTERS:
        raise InputError(
            f"With {reach} the rows fall into {count:,} clusters, and the most is {MOST_CLUSTERS}; raise Radius or "
            "Rows within reach."
        )
    found = np.empty(len(rows), np.int64)
    found[core] = ranks
    found[~core] = RadiusSearch(cores, ranks, radius, work).lowest_keys(rows[~core], count, work.part(0.8, 1))
    clusters = np.argsort(np.argsort(-np.bincount(found)[:count], kind="stable")).astype(np.int32)
    return CoreRows(cores, ranks, clusters, float(radius)), np.append(clusters, count)[found]


def fit_dbscan(data: TrainingData, settings: Values, work: Work) -> Fit:
    rows, radius, fewest = data.matrix, settings["radius"], settings["min_rows"]
    if radius is None:
        rows = np.ascontiguousarray(rows[sample_rows(len(rows), MOST_ROWS_FOR_RADIUS, data.seed)])
    if not np.ptp(rows, axis=0).any():
        raise InputError(ALL_ALIKE)
    fewest = fewest or min(int(np.clip(round(len(rows) ** 0.5 / 3), USUAL_FEWEST, MOST_FEWEST)), len(rows))
    if fewest > len(rows):
        raise InputError(f"There are only {wording.count(len(rows), 'row')}; lower Rows within reach.")
    if radius is None:
        radius, work = choose_radius(rows, fewest, work.part(0, 0.7, "Choosing the radius")), work.part(0.7, 1)
    predictor, labels = density_clusters(rows, radius, fewest, work)
    units = "standard deviations" if settings["normalise"] else "the inputs' own units"
    code = "radius_given" if settings["radius"] else "radius_chosen"
    notes, tuned = (Note.of(code, radius=radius, rows=fewest, units=units),), {"radius": radius, "min_rows": fewest}
    if len(rows) == len(data.matrix):
        return Fit(predictor, notes=notes, labels=labels, tuned=tuned)
    return Fit(predictor, notes=(*notes, Note.of("density_sampled", rows=len(rows))))


def _cost(size: Size, settings: Values) -> Cost:
    stored = size.rows if settings["radius"] else min(size.rows, MOST_ROWS_FOR_RADIUS)
    searching = size.rows * (1e-5 + 3e-10 * stored * size.width * min(size.width / 12, 1) ** 4)
    choosing = 0 if settings["radius"] else stored**2 * (size.width + 5) * 3e-10
    return Cost(searching + choosing, 40 * stored * size.width + 16 * size.rows * MOST_FEWEST, keeps_rows=True)


DBSCAN = Algorithm(
    key="dbscan",
    label="Density clustering (DBSCAN)",
    family="Clustering",
    tasks=CLUSTERS,
    approach="groups",
    summary="Finds the regions where rows crowd together, however many there are, and calls the other rows noise.",
    works_well="It follows groups of any shape, and suits a few inputs that are numbers.",
    fit=fit_dbscan,
    coding="one_hot",
    particulars="Distances are Euclidean. A core row has enough rows within the radius, itself included. A row that "
    "several clusters reach goes to the one whose first core row comes first. With an automatic radius, beyond "
    f"{MOST_ROWS_FOR_RADIUS:,} rows a sample is clustered. Other rows, and new ones, join a cluster if one of its core "
    "rows is within the radius.",
    own_settings=(
        Setting(
            "radius",
            "Radius",
            "How near rows must be to count as neighbours (epsilon). A smaller one gives more clusters and more noise.",
            kind="number",
            default=None,
            low=0.001,
            high=1e6,
            log=True,
            auto="automatic",
        ),
        Setting(
            "min_rows",
            "Rows within reach",
            "A place is crowded if it has this many rows within the radius (minPts). Automatic grows with the table.",
            kind="whole",
            default=None,
            low=2,
            high=500,
            log=True,
            auto="automatic",
            tries=(5, 10, 20),
        ),
    ),
    cost=_cost,
)
