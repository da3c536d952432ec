import numpy as np
import pandas as pd
import pytest

import engine
from engine.training.search.inner_cv import InnerCV
from engine.validation.pipeline import Pipeline


@pytest.fixture(scope="session")
def penguins(samples):
    return engine.read_table(samples / "penguins.csv")


@pytest.fixture(scope="session")
def cars(samples):
    return engine.read_table(samples / "auto_mpg.csv")


@pytest.fixture
def noise():
    def noise(rows, seed):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
        frame["who"] = [f"p{place // 4}" for place in range(rows)]
        frame["when"] = random.permutation(rows)
        return engine.Table.from_frame(frame.assign(coin=random.permutation(["heads", "tails"] * (rows // 2))))

    return noise


@pytest.fixture
def inner_cvs(monkeypatch):
    """Each bench on which something was tried, in order."""
    used, attempt = [], InnerCV.attempt

    def watched(self, pipeline: Pipeline, work):
        if self not in used:
            used.append(self)
        return attempt(self, pipeline, work)

    monkeypatch.setattr(InnerCV, "attempt", watched)
    return used
