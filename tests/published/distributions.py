"""Published figures for density estimates and principal components."""

from collections.abc import Callable
from pathlib import Path

import engine

BENCH = Path(__file__).parents[3] / "shared" / "data" / "bench"


def _faithful_kde():
    eruptions = engine.read_table(BENCH / "old_faithful.csv")["eruptions"]
    bandwidth = engine.kde_bandwidth(eruptions, rule="robust")
    return [bandwidth, float(engine.kde(eruptions, bandwidth)[1].max())]


def _arrests():
    return engine.pca(engine.read_table(BENCH / "us_arrests.csv"), ["Murder", "Assault", "UrbanPop", "Rape"])


FIGURES: dict[str, Callable[[], list[float]]] = {
    "faithful_kde": _faithful_kde,
    "usarrests_pca_variance": lambda: _arrests().shares.tolist(),
    "usarrests_pca_first_loading": lambda: _arrests().loadings[:, 0].tolist(),
}
SLOW: set[str] = set()
