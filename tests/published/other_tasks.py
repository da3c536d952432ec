"""Published figures for k-means and the survival forest."""

import numpy as np

import engine
from tests.published.figures import DATA, published


def iris_kmeans():
    table = engine.read_table(DATA / "samples" / "iris.csv")
    inputs = [name for name, kind in table.kinds.items() if kind == "number"]
    run = engine.train(table, algorithm="kmeans", inputs=inputs, settings={"clusters": 3, "normalise": False})
    return [run.scores["within_squares"], *sorted(np.bincount(run.model.predict(table).codes))]


def gbsg2_survival_forest():
    frame = engine.read_table(DATA / "bench" / "gbsg2.csv").frame
    frame = frame.assign(tgrade=frame.tgrade.astype(str).str.len() - 1)
    tested = np.isin(np.arange(len(frame)) + 1, published()["gbsg2_survival_forest"]["test_rows"])
    training, test = (engine.Table.from_frame(frame[rows]) for rows in (~tested, tested))
    settings = {"trees": 1_000, "min_leaf": 15}
    run = engine.train(training, "time_days", event="event", settings=settings, validation=engine.TestTable(test))
    return run.scores["concordance"]


FIGURES = {"iris_kmeans": iris_kmeans, "gbsg2_survival_forest": gbsg2_survival_forest}
SLOW = set()
